//! What the path of an output stands for, through any links.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub enum Destination {
    /// What the program was started with, as `-`, `/dev/stdout` or `/dev/fd/3`. It is written from where it stands, so
    /// that `>>` appends.
    Inherited(File),
    /// With no link in it. There may be no such file yet.
    Path(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        if path == "-" {
            return duplicate(libc::STDOUT_FILENO).map(Self::Inherited);
        }
        let descriptors = ["/proc/self/fd", "/proc/thread-self/fd"].map(|folder| fs::canonicalize(folder).ok());
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let is_folder = path.as_os_str().as_bytes().ends_with(b"/");
            let (folder, name) =
                path.parent().zip(path.file_name()).filter(|_| !is_folder).ok_or(ErrorKind::IsADirectory)?;
            let folder = folder.canonicalize()?;
            if descriptors.iter().flatten().any(|descriptors| *descriptors == folder) {
                let number = name.to_str().and_then(|name| name.parse().ok()).ok_or(ErrorKind::NotFound)?;
                return duplicate(number).map(Self::Inherited);
            }
            match fs::read_link(folder.join(name)) {
                Ok(target) => path = folder.join(target),
                Err(_) => return Ok(Self::Path(folder.join(name))),
            }
        }
        Err(io::Error::from_raw_os_error(libc::ELOOP))
    }
}

/// Another handle on a descriptor that is open for writing, with the same position.
#[expect(unsafe_code, reason = "the standard library has handles for the first three descriptors only")]
fn duplicate(descriptor: RawFd) -> io::Result<File> {
    // SAFETY: `fcntl` takes any number, and fails for one that is not open.
    let flags = unsafe { libc::fcntl(descriptor, libc::F_GETFL) };
    if flags < 0 || flags & libc::O_ACCMODE == libc::O_RDONLY {
        return Err(io::Error::from_raw_os_error(libc::EBADF));
    }
    // SAFETY: as above.
    let copy = unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 0) };
    // SAFETY: the copy is new, so nothing else owns it.
    if copy < 0 { Err(io::Error::last_os_error()) } else { Ok(unsafe { File::from_raw_fd(copy) }) }
}
