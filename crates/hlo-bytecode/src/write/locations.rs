//! Locations. An op that states none has its place in the text that it was read from.

use std::sync::Arc;

use hlo_ir::{Location, OriginKind, Version};

use super::buffer::Buffer;
use super::tables::Spelling;
use super::{Flavor, Writer};
use crate::codes::builtin_attribute as builtin;

/// Earlier releases were built on an MLIR that had no ranges.
const FILE_RANGES: Version = Version::new(1, 9);

impl Writer<'_> {
    pub fn location(&mut self, location: &Location) -> usize {
        let Some(origin) = &location.origin else {
            let Some(place) = self.line_starts.line_and_column(location.span) else { return self.unknown_location() };
            let name = match self.source_name {
                Some(known) => known,
                None => self.string_attribute(self.file, Flavor::Builtin),
            };
            self.source_name = Some(name);
            return self.file_location(name, place);
        };
        let address = Arc::as_ptr(origin).addr();
        let is_shared = Arc::strong_count(origin) > 1;
        if let Some(known) = is_shared.then(|| self.locations.get(&address)).flatten() {
            return *known;
        }
        let index = self.origin(&origin.kind);
        self.locations.extend(is_shared.then_some((address, index)));
        index
    }

    fn unknown_location(&mut self) -> usize {
        self.intern_attribute("builtin", Buffer::with_code(builtin::UNKNOWN))
    }

    /// Most ops have one of their own, so a search for an equal one would be wasted.
    fn file_location(&mut self, name: usize, (line, column): (u32, u32)) -> usize {
        self.tables.attributes.data.varint(builtin::FILE).count(name).varint(line.into()).varint(column.into());
        self.tables.attributes.close(self.builtin, Spelling::Encoded)
    }

    fn location_name(&mut self, name: &Arc<[u8]>) -> usize {
        let address = Arc::as_ptr(name).addr();
        let index =
            self.locations.get(&address).copied().unwrap_or_else(|| self.string_attribute(name, Flavor::Builtin));
        self.locations.insert(address, index);
        index
    }

    fn origin(&mut self, kind: &OriginKind) -> usize {
        let mut entry = Buffer::default();
        match kind {
            OriginKind::Unknown => return self.unknown_location(),
            OriginKind::File { name, start, end } => {
                let name = self.location_name(name);
                if start == end || self.portable.is_some_and(|version| version < FILE_RANGES) {
                    return self.file_location(name, *start);
                }
                let numbers =
                    if start.0 == end.0 { &[start.0, start.1, end.1][..] } else { &[start.0, start.1, end.0, end.1] };
                entry
                    .varint(builtin::FILE_RANGE)
                    .count(name)
                    .indices(&Vec::from_iter(numbers.iter().map(|it| *it as usize)))
            }
            OriginKind::Name { name, child } => {
                let child = self.location(child.as_ref().unwrap_or(&Location::default()));
                entry.varint(builtin::NAME).count(self.location_name(name)).count(child)
            }
            OriginKind::CallSite { callee, caller } => {
                entry.varint(builtin::CALL_SITE).count(self.location(callee)).count(self.location(caller))
            }
            OriginKind::Fused { metadata, parts } => {
                let parts = Vec::from_iter(parts.iter().map(|part| self.location(part)));
                match metadata {
                    Some(it) => entry
                        .varint(builtin::FUSED_WITH_METADATA)
                        .indices(&parts)
                        .count(self.attribute(it, Flavor::Builtin)),
                    None => entry.varint(builtin::FUSED).indices(&parts),
                }
            }
        };
        self.intern_attribute("builtin", entry)
    }
}
