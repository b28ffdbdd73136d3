//! After an internal error, saves the input and a command that runs into the error again.

use std::backtrace::Backtrace;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::{env, fs, io, panic};

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use tempfile::SpooledTempFile;

use crate::note;

/// The arguments that write or remove files, which a replay must not.
const LEFT_OUT: [&str; 6] = ["output", "outputs", "named_outputs", "trace", "dump_dir", "cache_reset"];

/// A longer input from a pipe waits in a file that has no name.
const MOST_IN_MEMORY: usize = 16 << 20;

/// The definition of the program's arguments, and those that it was given.
static ARGUMENTS: OnceLock<(fn() -> Command, ArgMatches)> = OnceLock::new();
static PROGRAM: OnceLock<Option<OsString>> = OnceLock::new();
static INPUT: OnceLock<io::Result<Input>> = OnceLock::new();
static REPORTED: Once = Once::new();
static SAVED: Once = Once::new();

enum Input {
    File(PathBuf),
    /// What came through a pipe, which cannot be read twice.
    Copy(Mutex<SpooledTempFile>),
}

/// From here on, a panic on any thread leaves a reproducer.
pub fn arm(program: Option<OsString>, command: fn() -> Command, matches: ArgMatches) {
    let _ = PROGRAM.set(program);
    let _ = ARGUMENTS.set((command, matches));
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" (at {place})")).unwrap_or_default();
        let error = format!("{}{place}", panic.payload_as_str().unwrap_or("a panic"));
        // Several threads may meet the same fault.
        REPORTED.call_once(|| {
            note(format_args!("Internal error: {error}"));
            leave(format_args!("{error}\n\n{}", Backtrace::force_capture()));
        });
    }));
}

pub fn keep_input(path: &Path, bytes: &[u8]) {
    let copy = || {
        let mut copy = SpooledTempFile::new(MOST_IN_MEMORY);
        copy.write_all(bytes).map(|()| Input::Copy(copy.into()))
    };
    // A full disk costs only the reproducer.
    let _ = INPUT.set(if path != "-" && path.is_file() { Ok(Input::File(path.to_owned())) } else { copy() });
}

/// Only the first internal error of a run is saved.
pub fn leave(error: impl Display) {
    SAVED.call_once(|| match save(&error.to_string()) {
        Ok((folder, replay)) => note(format_args!(
            "This is a fault in the compiler. A reproducer is in {}. To replay it:\n  {}",
            folder.display(),
            String::from_utf8_lossy(&replay),
        )),
        Err(failure) => note(format_args!("This is a fault in the compiler. No reproducer could be saved: {failure}")),
    });
}

pub fn was_needed() -> bool {
    SAVED.is_completed()
}

/// Gives the folder and the command.
fn save(error: &str) -> io::Result<(PathBuf, Vec<u8>)> {
    let private = fs::Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix("hlo-reproducer-").permissions(private).tempdir()?;
    let input = folder.path().join("input.mlir");
    match INPUT.get() {
        Some(Ok(Input::File(path))) => fs::write(&input, fs::read(path)?)?,
        Some(Ok(Input::Copy(copy))) => {
            let mut copy = copy.lock().unwrap_or_else(PoisonError::into_inner);
            copy.rewind()?;
            io::copy(&mut *copy, &mut fs::File::create(&input)?)?;
        }
        Some(Err(error)) => return Err(error.kind().into()),
        None => fs::write(&input, "")?,
    }
    let words = Vec::from_iter(PROGRAM.get().cloned().flatten().into_iter().chain(flags()).chain([input.into()]));
    let replay = shell_words(&words)?;
    // Paths in the command may be relative, and the driver may be the simulator.
    let mut script = vec![shell_words(&["cd".into(), env::current_dir()?.into()])?];
    if let Some(path) = env::var_os("LD_LIBRARY_PATH") {
        script.push(shell_words(&["export".into(), assignment("LD_LIBRARY_PATH", &path)])?);
    }
    script.extend([replay.clone(), Vec::new()]);
    fs::write(folder.path().join("replay.sh"), script.join(&b'\n'))?;
    fs::write(folder.path().join("error.txt"), format!("version {}\n{error}\n", env!("CARGO_PKG_VERSION")))?;
    Ok((folder.keep(), replay))
}

/// The flags that were given, each as one word.
fn flags() -> Vec<OsString> {
    let (Some((command, matches)), mut words) = (ARGUMENTS.get(), Vec::new()) else { return Vec::new() };
    for argument in command().get_arguments() {
        let id = argument.get_id().as_str();
        let long = argument.get_long().map(|long| format!("--{long}"));
        let Some(flag) = long.or(argument.get_short().map(|short| format!("-{short}"))) else { continue };
        if LEFT_OUT.contains(&id) || matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        if argument.get_action().takes_values() {
            words.extend(matches.get_raw(id).into_iter().flatten().map(|value| assignment(&flag, value)));
        } else {
            words.push(flag.into());
        }
    }
    words
}

fn assignment(name: &str, value: &OsStr) -> OsString {
    OsString::from_iter([name.as_ref(), "=".as_ref(), value])
}

fn shell_words(words: &[OsString]) -> io::Result<Vec<u8>> {
    shlex::bytes::try_join(words.iter().map(|word| word.as_bytes())).map_err(io::Error::other)
}
