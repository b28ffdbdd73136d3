//! The bytes of one file: the format and its version, a checksum, and the contents.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Key;

const FORMAT: &[u8] = b"hlo kernel cache, format 1\n";

pub(super) fn encode(key: Key, value: &impl Serialize) -> Vec<u8> {
    let contents = postcard::to_allocvec(value).expect("an entry is plain data");
    [FORMAT, &key.checksum(&contents), &contents].concat()
}

/// Gives `None` for any bytes but those that [`encode`] gave for this key.
pub(super) fn decode<T: DeserializeOwned>(key: Key, bytes: &[u8]) -> Option<T> {
    let (checksum, contents) = bytes.strip_prefix(FORMAT)?.split_first_chunk()?;
    (*checksum == key.checksum(contents)).then(|| postcard::from_bytes(contents).ok())?
}
