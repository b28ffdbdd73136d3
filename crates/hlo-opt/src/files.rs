//! Reading input and writing results.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use hlo::files::{check_replaceable, replace};
use miette::{Result, miette};

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| miette!("cannot read {}: {error}", path.display()))
}

/// The name and the bytes of a file, or of standard input for `-`.
pub(crate) fn read_input(path: &Path) -> Result<(String, Vec<u8>)> {
    if path != "-" {
        return Ok((path.display().to_string(), read_file(path)?));
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(|error| miette!("cannot read standard input: {error}"))?;
    Ok(("<stdin>".to_owned(), bytes))
}

/// Writes to a file, wholly or not at all, or to standard output for `-` or no path. A closed pipe is no error.
pub fn write_output(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    let (name, written) = match path.filter(|path| !is_standard_output(path)) {
        Some(path) => (path, write_file(path, bytes)),
        None => (Path::new("standard output"), io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())),
    };
    report(name, written)
}

/// Fails where [`write_output`] could not start, and changes nothing.
pub(crate) fn check_output(path: &Path) -> Result<()> {
    let checked = match fs::metadata(path) {
        _ if is_standard_output(path) => Ok(()),
        // To open a pipe and close it would end its reader.
        Ok(metadata) if !metadata.is_file() && !metadata.is_dir() => Ok(()),
        Ok(_) => File::options().write(true).open(path).and_then(|_| check_replaceable(&path.canonicalize()?)),
        Err(_) => check_replaceable(path),
    };
    report(path, checked)
}

fn is_standard_output(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

fn report(name: &Path, written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(miette!("cannot write {}: {error}", name.display())),
        _ => Ok(()),
    }
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut existing = match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return replace(path, bytes, None),
        opened => opened?,
    };
    let metadata = existing.metadata()?;
    // A device or a pipe has no contents to keep, and must stay what it is. A link must stay a link.
    if metadata.is_file() {
        replace(&path.canonicalize()?, bytes, Some(metadata.permissions()))
    } else {
        existing.write_all(bytes)
    }
}
