//! Writes files wholly or not at all. `hlo-opt` and `hlo-run` share it, and it is no API.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::RwLock;

use tempfile::{Builder, NamedTempFile};

/// Shared by all who have a temporary file.
static WRITERS: RwLock<()> = RwLock::new(());

/// Puts `bytes` at `path` by a rename. Without `permissions`, the file gets those of any new one.
pub fn replace(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    replace_through(&Builder::new(), path, bytes, permissions)
}

/// As [`replace`], with a temporary file that `namer` names.
pub(crate) fn replace_through(
    namer: &Builder,
    path: &Path,
    bytes: &[u8],
    permissions: Option<Permissions>,
) -> io::Result<()> {
    let _writing = WRITERS.read();
    let mut file = temporary_for(namer, path, permissions)?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Fails if [`replace`] could not start, and changes nothing.
pub fn check_replaceable(path: &Path) -> io::Result<()> {
    let _writing = WRITERS.read();
    tempfile::tempfile_in(path.parent().unwrap_or(path)).map(drop)
}

/// Runs `action` at a moment when there is no temporary file.
pub fn between_writes<T>(action: impl FnOnce() -> T) -> T {
    let _alone = WRITERS.write();
    action()
}

fn temporary_for(namer: &Builder, path: &Path, permissions: Option<Permissions>) -> io::Result<NamedTempFile> {
    let mode = permissions.as_ref().map_or(0o666, Permissions::mode);
    // The errors of `tempfile_in` would give the temporary name.
    let create = |temporary: &Path| File::options().write(true).create_new(true).mode(mode).open(temporary);
    let file = namer.make_in(path.parent().unwrap_or(path), create)?;
    permissions.into_iter().try_for_each(|exact| file.as_file().set_permissions(exact))?;
    Ok(file)
}

/// Whether a dump could give this name to a file, or to a folder of kernels.
pub fn is_dump_name(name: &OsStr) -> bool {
    let Some((number, rest)) = name.to_str().and_then(|name| name.split_once('-')) else { return false };
    let is_stage =
        rest.split_once('.').is_none_or(|(_, extension)| ["mlir", "kernel", "ll", "ptx"].contains(&extension));
    is_stage && number.len() >= 3 && number.bytes().all(|digit| digit.is_ascii_digit())
}
