//! The files of a cache. Any number of processes share them, with no lock.
//!
//! An entry appears by a rename, so it is whole or absent. Its time of modification is that of its last use.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Key;
use crate::files::replace_through;

/// The folder may hold the user's own files. Only those that end in this are counted or removed.
const SUFFIX: &str = ".hlo-kernel";
/// Starts the name of an entry that is being written, or whose writer was killed.
const PARTIAL: &str = "partial-";
/// Has a byte for each block that the entries take, so that a write need not list the folder to know its size.
const TALLY: &str = "hlo-kernel-tally";
const BLOCK_BYTES: u64 = 4096;

#[derive(Clone, Debug)]
pub(super) struct Folder {
    pub path: PathBuf,
    pub limit_bytes: u64,
}

pub(super) struct Listed {
    path: PathBuf,
    last_used: SystemTime,
    /// In whole blocks, as a disk counts them.
    pub bytes: u64,
    pub is_whole: bool,
}

impl Folder {
    pub fn read(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        let Some(folder) = if_present(fs::metadata(&self.path))? else { return Ok(None) };
        check_private(&folder)?;
        // An entry that cannot be read, or that may be another user's work, is replaced like a damaged one.
        Ok(read_and_touch(&self.entry(key)).ok())
    }

    pub fn write(&self, key: Key, bytes: &[u8]) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.path)?;
        let folder = fs::metadata(&self.path)?;
        check_private(&folder)?;
        // The system would let root write all the same.
        if folder.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let (mut namer, private) = (tempfile::Builder::new(), Some(Permissions::from_mode(0o600)));
        // Another process may evict it before it has its name.
        if_present(replace_through(namer.prefix(PARTIAL).suffix(SUFFIX), &self.entry(key), bytes, private))?;
        self.count(bytes.len() as u64)
    }

    pub fn list(&self) -> io::Result<Vec<Listed>> {
        let mut listed = Vec::new();
        for file in if_present(fs::read_dir(&self.path))?.into_iter().flatten() {
            let file = file?;
            if let Some(name) = file.file_name().to_str().filter(|name| name.ends_with(SUFFIX))
                && let Some(metadata) = if_present(file.metadata())?.filter(Metadata::is_file)
            {
                listed.push(Listed {
                    path: file.path(),
                    last_used: metadata.modified()?,
                    bytes: metadata.len().next_multiple_of(BLOCK_BYTES),
                    is_whole: !name.starts_with(PARTIAL),
                });
            }
        }
        Ok(listed)
    }

    pub fn clear(&self) -> io::Result<()> {
        let mut paths = self.list()?.into_iter().map(|file| file.path).chain([self.path.join(TALLY)]);
        paths.try_for_each(|path| if_present(fs::remove_file(path)).map(drop))
    }

    fn entry(&self, key: Key) -> PathBuf {
        self.path.join(format!("{key}{SUFFIX}"))
    }

    /// Adds an entry of this size to the tally. If that passes the limit, or had been lost, it is made exact.
    fn count(&self, bytes: u64) -> io::Result<()> {
        let path = self.path.join(TALLY);
        let mut tally =
            File::options().append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW).open(path)?;
        let added = bytes.div_ceil(BLOCK_BYTES);
        tally.write_all(&vec![0; added as usize])?;
        let blocks = tally.metadata()?.len();
        if blocks == added || blocks > self.limit_bytes / BLOCK_BYTES {
            // Others may add to the tally meanwhile. To count their entries twice only brings the next listing forward.
            let kept = self.evict()? / BLOCK_BYTES;
            tally.set_len(kept + tally.metadata()?.len().saturating_sub(blocks))?;
        }
        Ok(())
    }

    /// Removes the entries that were used longest ago, and gives the size of the rest.
    fn evict(&self) -> io::Result<u64> {
        let mut files = self.list()?;
        files.sort_by_key(|file| file.last_used);
        let mut total: u64 = files.iter().map(|file| file.bytes).sum();
        // Some room is left, or else a full cache would be listed at every write.
        let wanted = self.limit_bytes - self.limit_bytes / 8;
        for file in files {
            if total <= wanted {
                break;
            }
            if_present(fs::remove_file(&file.path))?;
            total -= file.bytes;
        }
        Ok(total)
    }
}

fn read_and_touch(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::options().read(true).custom_flags(libc::O_NOFOLLOW).open(path)?, Vec::new());
    check_private(&file.metadata()?)?;
    file.read_to_end(&mut bytes)?;
    // A cache on a read-only disk still serves.
    let _ = file.set_modified(SystemTime::now());
    Ok(bytes)
}

/// Entries are executed, so whoever can write one can act as this user.
fn check_private(metadata: &Metadata) -> io::Result<()> {
    if metadata.uid() != nix::unistd::geteuid().as_raw() {
        return Err(io::Error::other("it belongs to another user"));
    }
    if metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users may write to it; `chmod go-w` stops them"));
    }
    Ok(())
}

fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
