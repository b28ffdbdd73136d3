//! The name of an entry: a cryptographic hash of all that its contents depend on.

use std::fmt;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy)]
pub(crate) struct Key(blake3::Hash);

impl Key {
    /// `Hash` may write other bytes in another build, as the compiler may write other code. So the build is in the key.
    pub fn of(recipe: &impl Hash) -> Self {
        Self(digest(&(buildid::build_id(), recipe)))
    }

    /// Covers the key too, so that an entry is void under any other name.
    pub(super) fn checksum(&self, contents: &[u8]) -> [u8; blake3::OUT_LEN] {
        blake3::keyed_hash(self.0.as_bytes(), contents).into()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub(crate) fn digest(contents: &impl Hash) -> blake3::Hash {
    let mut digest = Digest(blake3::Hasher::new());
    contents.hash(&mut digest);
    digest.0.finalize()
}

struct Digest(blake3::Hasher);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key takes the whole digest")
    }
}
