//! The files of one run, checked before it starts: each output can be written, and is no other file of the run.

use std::fs::{self, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use hlo::files::{check_replaceable, is_dump_name};
use miette::{Result, bail};

use crate::destination::Destination;
use crate::files::{cannot_write, check_output, standard_input};

/// What a program reads and writes, beside the files that both programs have.
#[derive(Default)]
pub struct FileUses {
    pub inputs: Vec<PathBuf>,
    /// `-` is standard output.
    pub outputs: Vec<PathBuf>,
    /// Whether an output holds all that the module's own file does, and so may take its place.
    pub may_rewrite_module: bool,
}

/// The same for every spelling of a file, and every link to it.
#[derive(PartialEq, Eq)]
enum Identity {
    Existing { device: u64, inode: u64 },
    New(PathBuf),
}

struct UsedFile {
    description: String,
    /// `None` for a device such as a terminal or `/dev/null`, which any number of streams may share.
    identity: Option<Identity>,
    /// Where a rename will put it, if one will.
    replaces: Option<PathBuf>,
}

impl FileUses {
    pub(crate) fn check(&self, module: &Path, trace: Option<&Path>, dump: Option<&Path>) -> Result<()> {
        // An output may be meant for that folder.
        let dump = dump.map(|folder| open_dump(folder).map_err(|error| cannot_write(folder, &error))).transpose()?;
        let module = UsedFile::module(module);
        let inputs = Vec::from_iter(self.inputs.iter().map(|path| UsedFile::input(path)));
        let outputs = self.outputs.iter().map(|path| UsedFile::output("the output", path));
        let outputs =
            outputs.chain(trace.map(|path| UsedFile::output("the trace", path))).collect::<Result<Vec<_>>>()?;
        let messages = UsedFile::output("", Path::new("/dev/stderr")).ok();
        let messages = messages.map(|file| UsedFile { description: "standard error".to_owned(), ..file });
        for (place, output) in outputs.iter().enumerate() {
            let is_rewrite = self.may_rewrite_module && place < self.outputs.len() && output.replaces.is_some();
            let module = [&module].into_iter().filter(|_| !is_rewrite);
            let messages = messages.iter().filter(|_| output.replaces.is_some());
            let mut others = module.chain(&inputs).chain(&outputs[..place]).chain(messages);
            if let Some(other) = others.find(|other| other.is(output)) {
                bail!(
                    help = "give each a file of its own",
                    "{} is the same file as {}",
                    output.description,
                    other.description
                );
            }
        }
        let Some(folder) = dump else { return Ok(()) };
        let stages = stages_in(&folder);
        let is_stage = |file: &&UsedFile| {
            let name = file.replaces.as_ref().and_then(|path| path.strip_prefix(&folder).ok()?.iter().next());
            name.is_some_and(is_dump_name) || file.identity.as_ref().is_some_and(|identity| stages.contains(identity))
        };
        match [&module].into_iter().chain(&inputs).chain(&outputs).find(is_stage) {
            Some(file) => bail!(
                help = "give --dump-dir another folder",
                "a stage of the dump in {} could replace {}",
                folder.display(),
                file.description
            ),
            None => Ok(()),
        }
    }
}

/// Whether `output` will take the place of the module's own file.
pub(crate) fn is_module(output: &Path, module: &Path) -> bool {
    output != "-" && UsedFile::input(output).is(&UsedFile::module(module))
}

impl UsedFile {
    fn module(path: &Path) -> Self {
        if path != "-" {
            return Self::input(path);
        }
        let identity = standard_input().and_then(|file| file.metadata()).ok().and_then(Identity::of);
        Self { description: "standard input".to_owned(), identity, replaces: None }
    }

    fn input(path: &Path) -> Self {
        let identity = fs::metadata(path).ok().and_then(Identity::of);
        Self { description: format!("the input {}", path.display()), identity, replaces: None }
    }

    fn output(role: &str, path: &Path) -> Result<Self> {
        let (identity, replaces) = match check_output(path)? {
            Destination::Inherited(file) => (file.metadata().ok().and_then(Identity::of), None),
            Destination::Path(path) => match fs::metadata(&path) {
                Ok(metadata) if metadata.is_file() => (Identity::of(metadata), Some(path)),
                Ok(metadata) => (Identity::of(metadata), None),
                Err(_) => (Some(Identity::New(path.clone())), Some(path)),
            },
        };
        Ok(Self { description: format!("{role} {}", name_of(path)), identity, replaces })
    }

    fn is(&self, other: &Self) -> bool {
        self.identity.is_some() && self.identity == other.identity
    }
}

fn name_of(path: &Path) -> String {
    if path == "-" { "on standard output".to_owned() } else { path.display().to_string() }
}

impl Identity {
    fn of(metadata: Metadata) -> Option<Self> {
        let holds_data = metadata.is_file() || metadata.file_type().is_fifo();
        holds_data.then(|| Self::Existing { device: metadata.dev(), inode: metadata.ino() })
    }
}

/// Makes the folder, and gives its path with no link in it.
fn open_dump(folder: &Path) -> std::io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    check_replaceable(&folder.join("stage"))?;
    folder.canonicalize()
}

/// The files that a dump may replace: those with its names, in the folder and in its folders of kernels.
fn stages_in(folder: &Path) -> Vec<Identity> {
    let named_like_stages = |folder: &Path| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        Vec::from_iter(entries.filter(|entry| is_dump_name(&entry.file_name())).map(|entry| entry.path()))
    };
    let stages = named_like_stages(folder);
    let kernels = Vec::from_iter(stages.iter().flat_map(|stage| named_like_stages(stage)));
    stages.iter().chain(&kernels).filter_map(|path| Identity::of(fs::metadata(path).ok()?)).collect()
}
