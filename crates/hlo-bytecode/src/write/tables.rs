//! The tables that ops refer to, and the file that holds them.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::buffer::Buffer;
use crate::codes::{MAGIC, section, since};

type Set<T> = IndexSet<T, FxBuildHasher>;

/// An entry is in its dialect's own encoding, or is the text that MLIR would print.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spelling {
    Encoded,
    Text,
}

/// Attributes, or types.
#[derive(Default)]
pub struct Entries {
    pub data: Buffer,
    /// The dialect and the length of each.
    index: Vec<(usize, usize, Spelling)>,
    /// Where the last one ends in `data`.
    end: usize,
    known: FxHashMap<(usize, Spelling, Buffer), usize>,
}

impl Entries {
    /// Makes an entry of what has been added to `data`, with no search for an equal one.
    #[inline]
    pub fn close(&mut self, dialect: usize, spelling: Spelling) -> usize {
        self.index.push((dialect, self.data.len() - self.end, spelling));
        self.end = self.data.len();
        self.index.len() - 1
    }

    pub fn intern(&mut self, dialect: usize, spelling: Spelling, entry: Buffer) -> usize {
        let key = (dialect, spelling, entry);
        if let Some(known) = self.known.get(&key) {
            return *known;
        }
        self.data.append(&key.2);
        let index = self.close(dialect, spelling);
        self.known.insert(key, index);
        index
    }

    fn write_offsets(&self, offsets: &mut Buffer) {
        for run in self.index.chunk_by(|a, b| a.0 == b.0) {
            offsets.count(run[0].0).count(run.len());
            run.iter().for_each(|(_, length, spelling)| _ = offsets.flagged(*length, *spelling == Spelling::Encoded));
        }
    }
}

#[derive(Default)]
pub struct Tables {
    strings: Set<Box<[u8]>>,
    /// Each is a string.
    dialects: Set<usize>,
    /// A dialect, a string, and whether a reader has code for the op.
    op_names: Set<(usize, usize, bool)>,
    pub attributes: Entries,
    pub types: Entries,
    pub properties: Set<Buffer>,
}

/// The two sections of resources.
pub struct Resources {
    pub offsets: Buffer,
    pub data: Buffer,
    pub alignment: usize,
}

impl Tables {
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> usize {
        self.strings.get_index_of(text.as_ref()).unwrap_or_else(|| self.strings.insert_full(text.as_ref().into()).0)
    }

    pub fn dialect(&mut self, name: &str) -> usize {
        let name = self.string(name);
        self.dialects.insert_full(name).0
    }

    pub fn op_name(&mut self, dialect: &str, own: &str, is_registered: bool) -> usize {
        let name = (self.dialect(dialect), self.string(own), is_registered);
        self.op_names.insert_full(name).0
    }

    pub fn into_file(self, version: u64, producer: &str, ir: &Buffer, resources: &Resources) -> Vec<u8> {
        let (mut file, mut offsets) = (Buffer::default(), Buffer::default());
        file.bytes(MAGIC).varint(version).bytes(producer.as_bytes()).byte(0);
        file.section(section::DIALECTS, &self.dialect_section(version));
        offsets.count(self.attributes.index.len()).count(self.types.index.len());
        [&self.attributes, &self.types].into_iter().for_each(|entries| entries.write_offsets(&mut offsets));
        file.section(section::ENTRY_OFFSETS, &offsets);
        file.byte(section::ENTRIES).count(self.attributes.data.len() + self.types.data.len());
        file.append(&self.attributes.data).append(&self.types.data).section(section::IR, ir);
        file.section(section::RESOURCE_OFFSETS, &resources.offsets);
        match resources.alignment {
            1 => file.section(section::RESOURCES, &resources.data),
            alignment => file.aligned_section(section::RESOURCES, &resources.data, alignment),
        };

        let mut strings = Buffer::with_code(self.strings.len() as u64);
        self.strings.iter().rev().for_each(|string| _ = strings.count(string.len() + 1));
        self.strings.iter().for_each(|string| _ = strings.bytes(string).byte(0));
        file.section(section::STRINGS, &strings);
        if version >= since::PROPERTIES {
            let mut properties = Buffer::with_code(self.properties.len() as u64);
            self.properties.iter().for_each(|list| _ = properties.count(list.len()).append(list));
            file.section(section::PROPERTIES, &properties);
        }
        file.into_bytes()
    }

    fn dialect_section(&self, version: u64) -> Buffer {
        let mut data = Buffer::with_code(self.dialects.len() as u64);
        let name = |data: &mut Buffer, string, flag, first_version| {
            if version >= first_version {
                data.flagged(string, flag)
            } else {
                data.count(string)
            };
        };
        self.dialects.iter().for_each(|dialect| name(&mut data, *dialect, false, since::DIALECT_VERSIONS));
        if version >= since::OPTIONAL_ARGUMENT_LOCATIONS {
            data.count(self.op_names.len());
        }
        for &(dialect, own, is_registered) in &self.op_names {
            name(data.count(dialect).count(1), own, is_registered, since::PROPERTIES);
        }
        data
    }
}
