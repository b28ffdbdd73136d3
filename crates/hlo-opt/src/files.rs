//! Reading input and writing results.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::fd::AsFd;
use std::path::Path;

use hlo::files::{check_replaceable, replace};
use miette::{Result, miette};

use crate::destination::Destination;

/// The parser counts bytes in 32 bits.
const LONGEST_TEXT: u64 = u32::MAX as u64;

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| miette!("cannot read {}: {error}", path.display()))
}

/// The name and the bytes of a module's file, or of standard input for `-`.
pub(crate) fn read_input(path: &Path) -> Result<(String, Vec<u8>)> {
    let name = if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
    let bytes = open_input(path).and_then(read_text).map_err(|error| miette!("cannot read {name}: {error}"))?;
    Ok((name, bytes))
}

pub(crate) fn standard_input() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

fn open_input(path: &Path) -> io::Result<File> {
    if path == "-" { standard_input() } else { File::open(path) }
}

fn read_text(mut file: File) -> io::Result<Vec<u8>> {
    let too_long = || io::Error::other("the text is larger than 4 GiB");
    let metadata = file.metadata()?;
    let size = if metadata.is_file() { metadata.len().saturating_sub(file.stream_position()?) } else { 0 };
    if size > LONGEST_TEXT {
        return Err(too_long());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    // A pipe does not tell its length, and may never end.
    if file.take(LONGEST_TEXT + 1).read_to_end(&mut bytes)? as u64 > LONGEST_TEXT { Err(too_long()) } else { Ok(bytes) }
}

/// Writes to a file, wholly or not at all, or to standard output for `-` or no path. A closed pipe is no error.
pub fn write_output(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    let path = path.unwrap_or(Path::new("-"));
    let written = Destination::of(path).and_then(|destination| match destination {
        Destination::Inherited(mut file) => file.write_all(bytes),
        Destination::Path(path) => write_file(&path, bytes),
    });
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(cannot_write(path, &error)),
        _ => Ok(()),
    }
}

/// Fails where [`write_output`] could not start, and changes nothing.
pub(crate) fn check_output(path: &Path) -> Result<Destination> {
    let checked = Destination::of(path).and_then(|destination| {
        let Destination::Path(path) = &destination else { return Ok(destination) };
        match fs::metadata(path) {
            // To open a pipe and close it would end its reader.
            Ok(metadata) if !metadata.is_file() && !metadata.is_dir() => {}
            Ok(_) => File::options().write(true).open(path).and_then(|_| check_replaceable(path))?,
            Err(error) if error.kind() == ErrorKind::NotFound => check_replaceable(path)?,
            Err(error) => return Err(error),
        }
        Ok(destination)
    });
    checked.map_err(|error| cannot_write(path, &error))
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> miette::Report {
    let name = if path == "-" { Path::new("standard output") } else { path };
    miette!("cannot write {}: {error}", name.display())
}

/// `path` has no link in it.
fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut existing = match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return replace(path, bytes, None),
        opened => opened?,
    };
    let metadata = existing.metadata()?;
    // A device or a pipe has no contents to keep, and must stay what it is.
    if metadata.is_file() { replace(path, bytes, Some(metadata.permissions())) } else { existing.write_all(bytes) }
}
