//! The blobs that `dense_resource` names, and the resources of other tools.

use hlo_ir::{Attribute, Literal, Resource, ResourceValue, Type};

use super::buffer::Buffer;
use super::tables::Resources;
use super::{Flavor, Writer};
use crate::codes::{builtin_attribute, resource};

const OPENING: &str = "dense_resource<";
const ALIGNMENT_BYTES: usize = 4;
/// A page. More would only add padding.
const GREATEST_ALIGNMENT: u32 = 1 << 12;

impl Writer<'_> {
    /// For the text of a `dense_resource` whose data is absent, or of a type that we do not compute with.
    pub fn unread_resource(&mut self, text: &str) -> Option<Buffer> {
        let (spelling, ty) = text.split_at(text.find("> : ").filter(|_| text.starts_with(OPENING))? + 1);
        self.resource_entry(spelling, &hlo_syntax::parse_type(&ty[" : ".len()..]).ok()?, None)
    }

    /// `None` unless `spelling` names a resource.
    pub fn resource_entry(&mut self, spelling: &str, ty: &Type, literal: Option<&Literal>) -> Option<Buffer> {
        let name = spelling.strip_prefix(OPENING)?.strip_suffix('>')?.trim();
        let Ok(Attribute::Symbol(key)) = hlo_syntax::parse_attribute(&format!("@{name}")) else { return None };
        let mut entry = Buffer::with_code(builtin_attribute::RESOURCE);
        entry.count(self.ty(ty, Flavor::Builtin)).count(self.blobs.insert_full(key, literal.cloned()).0);
        Some(entry)
    }

    pub fn resources(&mut self, all: &[Resource]) -> Resources {
        let mut out = Resources { offsets: Buffer::default(), data: Buffer::default(), alignment: 1 };
        let (blobs, others): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| Resource::holds_blobs(&it.section, &it.group));
        let (of_dialects, external): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|it| &*it.section == "dialect_resources");
        let same_group = |a: &&Resource, b: &&Resource| a.group == b.group;

        out.offsets.count(external.chunk_by(same_group).count());
        for group in external.chunk_by(same_group) {
            out.offsets.count(self.tables.string(&*group[0].group)).count(group.len());
            group.iter().for_each(|it| self.resource(&it.key, Some(&it.value), None, &mut out));
        }
        // Handles count from the first resource of any dialect.
        let by_key = rustc_hash::FxHashMap::from_iter(blobs.into_iter().map(|it| (&it.key, &it.value)));
        if !self.blobs.is_empty() {
            out.offsets.count(self.builtin).count(self.blobs.len());
        }
        for (key, literal) in std::mem::take(&mut self.blobs) {
            self.resource(&key, by_key.get(&key).copied(), literal.as_ref(), &mut out);
        }
        for group in of_dialects.chunk_by(same_group) {
            out.offsets.count(self.tables.dialect(&group[0].group)).count(group.len());
            group.iter().for_each(|it| self.resource(&it.key, Some(&it.value), None, &mut out));
        }
        out
    }

    /// `literal` has the bytes of `value`, if they have been decoded.
    fn resource(&mut self, key: &str, value: Option<&ResourceValue>, literal: Option<&Literal>, out: &mut Resources) {
        let start = out.data.len();
        let kind = match (value, literal) {
            (None, _) => resource::BLOB,
            (Some(ResourceValue::Elements { alignment, literal }), _) => elements(*alignment, literal, out),
            (Some(ResourceValue::Written(text)), Some(literal)) => {
                elements(alignment_in(text).unwrap_or(1), literal, out)
            }
            (Some(ResourceValue::Written(text)), None) => self.written_resource(text, out),
        };
        out.offsets.count(self.tables.string(key)).count(out.data.len() - start).byte(kind);
    }

    fn written_resource(&mut self, text: &str, out: &mut Resources) -> u8 {
        if let Some(alignment) = alignment_in(text)
            && let Ok(bytes) = const_hex::decode(text.trim_matches('"'))
        {
            open_blob(alignment, bytes.len() - ALIGNMENT_BYTES, out).bytes(&bytes[ALIGNMENT_BYTES..]);
            return resource::BLOB;
        }
        if let Ok(Attribute::String(bytes)) = hlo_syntax::parse_attribute(text) {
            out.data.count(self.tables.string(bytes));
            return resource::STRING;
        }
        out.data.byte((text == "true").into());
        resource::BOOL
    }
}

fn alignment_in(text: &str) -> Option<u32> {
    const_hex::decode_to_array(text.strip_prefix("\"0x")?.get(..2 * ALIGNMENT_BYTES)?).ok().map(u32::from_le_bytes)
}

fn open_blob(alignment: u32, length: usize, out: &mut Resources) -> &mut Buffer {
    let alignment = alignment.min(GREATEST_ALIGNMENT).next_power_of_two() as usize;
    out.alignment = out.alignment.max(alignment);
    out.data.count(alignment).count(length).align(alignment)
}

fn elements(alignment: u32, literal: &Literal, out: &mut Resources) -> u8 {
    let blob = open_blob(alignment, literal.ty().byte_size().unwrap_or_default(), out);
    if literal.as_splat().is_some() {
        blob.bytes(&literal.to_bytes())
    } else {
        blob.constant(literal)
    };
    resource::BLOB
}
