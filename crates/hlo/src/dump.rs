//! Saves each stage of a compilation as a file.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, ErrorKind, Result, files};

/// Leaves room for a number and an extension in the 255 bytes of a file's name.
const MAX_NAME: usize = 100;

/// A folder that gets every stage of a compilation: the input, the module after each pass, and each kernel as kernel
/// IR, LLVM IR and PTX. Stages are numbered in order, and clones go on with the same count.
#[derive(Clone, Debug)]
pub struct Dump {
    folder: Arc<Path>,
    stages: Arc<AtomicUsize>,
}

impl Dump {
    /// The folder is made when it is first written. A file of an earlier dump is replaced if it has the same name.
    pub fn in_folder(path: impl Into<PathBuf>) -> Self {
        Self { folder: path.into().into(), stages: Arc::default() }
    }

    pub(crate) fn module(&self, stage: &str, module: &hlo_ir::Module) -> Result<()> {
        self.next(stage).write("mlir", &hlo_syntax::print(module))
    }

    pub(crate) fn next(&self, stage: &str) -> Stem {
        Stem(self.folder.to_path_buf()).inner(self.stages.fetch_add(1, Ordering::Relaxed), stage)
    }
}

/// A path in a dump, less its extension.
pub(crate) struct Stem(PathBuf);

impl Stem {
    /// `name` may be any symbol. It only labels the file, which `number` tells from the others.
    pub fn inner(&self, number: usize, name: &str) -> Self {
        let safe = name.chars().take(MAX_NAME).map(|it| if it.is_ascii_alphanumeric() || it == '-' { it } else { '_' });
        Self(self.0.join(format!("{number:03}-{}", String::from_iter(safe))))
    }

    pub fn write(&self, extension: &str, text: &str) -> Result<()> {
        let path = self.0.with_extension(extension);
        let written = path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| files::replace(&path, text.as_bytes(), None));
        written.map_err(|error| Error::new(ErrorKind::Usage, format!("cannot write {}: {error}", path.display())))
    }
}
