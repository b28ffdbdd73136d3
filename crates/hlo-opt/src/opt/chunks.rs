//! `--split-input-file`: one file that holds several modules.

use std::borrow::Cow;

pub const DEFAULT_MARKER: &str = "// -----";
pub const OUTPUT_SEPARATOR: &str = "\n// -----\n";

pub struct Chunk {
    lines_before: usize,
    bytes: Vec<u8>,
}

impl Chunk {
    /// The text after blank lines, so that its errors and locations have the line numbers of the file.
    pub fn in_place(&self) -> Vec<u8> {
        [&vec![b'\n'; self.lines_before][..], &self.bytes].concat()
    }

    fn is_blank(&self) -> bool {
        let mut lines = self.bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
        lines.all(|line| line.is_empty() || line.starts_with(b"//"))
    }
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// What is not text stays whole, for the parser to say what it is.
pub fn split(bytes: Vec<u8>, marker: &str) -> Vec<Chunk> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || hlo::JaxArtifact::is_one(&bytes) {
        return vec![Chunk { lines_before: 0, bytes }];
    }
    let (mut chunks, mut current) = (Vec::new(), Chunk { lines_before: 0, bytes: Vec::new() });
    for (lines_before, line) in (1..).zip(text.replace("\r\n", "\n").replace('\r', "\n").split_inclusive('\n')) {
        if line.trim() == marker {
            chunks.push(std::mem::replace(&mut current, Chunk { lines_before, bytes: Vec::new() }));
        } else {
            current.bytes.extend(line.as_bytes());
        }
    }
    chunks.push(current);
    // Tests leave chunks with only comments. A whole file of them is for the parser to refuse.
    if !chunks.iter().all(Chunk::is_blank) {
        chunks.iter_mut().filter(|chunk| chunk.is_blank()).for_each(|chunk| chunk.bytes.extend(b"\nmodule {}"));
    }
    chunks
}
