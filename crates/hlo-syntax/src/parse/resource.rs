//! `{-# ... #-}`, which holds the data of each `dense_resource<name>` and usually ends the file.

use hlo_ir::{Literal, Resource, ResourceValue, TensorType};
use nom::branch::alt;
use nom::error::context;
use nom::sequence::{delimited, terminated};
use rustc_hash::FxHashMap;

use super::literal::from_hex;
use super::token::{self, identifier, punctuation, raw_string};
use super::{Parser, Result, counted};

/// The quoted hex digits of each blob, by its name.
pub(super) type Blobs<'a> = FxHashMap<String, &'a str>;

/// A section, a group in it, a key and its value.
type Entry<'a> = (&'a str, String, String, &'a str);

/// A blob opens with its alignment.
const ALIGNMENT_BYTES: usize = 4;

impl<'a> Parser<'a> {
    pub(super) fn resources(&mut self) -> Result<Vec<Resource>> {
        let owned = |(section, group, key, value): Entry| Resource {
            section: section.into(),
            group: group.into(),
            key: key.into(),
            value: ResourceValue::Written(value.into()),
        };
        Ok(self.resource_entries()?.into_iter().map(owned).collect())
    }

    fn resource_entries(&mut self) -> Result<Vec<Entry<'a>>> {
        let mut entries = Vec::new();
        let section = |parser: &mut Self| {
            let section = parser.read(terminated(identifier, punctuation(":")))?;
            let group = |parser: &mut Self| {
                let group = parser.read(terminated(token::name, punctuation(":")))?;
                let entry = |parser: &mut Self| {
                    let key = parser.read(terminated(token::name, punctuation(":")))?;
                    let value = parser.read(context("a string", token::token(alt((raw_string, token::word)))))?;
                    entries.push((section, group.clone(), key, value));
                    Ok(())
                };
                parser.list::<(), ()>("{", entry, "}")
            };
            parser.list::<(), ()>("{", group, "}")
        };
        self.list::<(), ()>("{-#", section, "#-}")?;
        Ok(entries)
    }

    /// `<name>`. Gives `None` when the file has no data for it, as after `--mlir-elide-elementsattrs-if-larger`.
    pub(super) fn resource_elements(&mut self, ty: TensorType) -> Result<Option<Literal>> {
        let name = self.read(delimited(punctuation("<"), token::name, punctuation(">")))?;
        if self.blobs.is_none() {
            self.blobs = Some(self.look_ahead_for_blobs());
        }
        let Some(&blob) = self.blobs.as_ref().and_then(|blobs| blobs.get(&name)) else { return Ok(None) };
        let bytes = from_hex(blob.trim_matches('"').as_bytes()).filter(|bytes| bytes.len() >= ALIGNMENT_BYTES);
        let mut bytes =
            bytes.ok_or_else(|| self.error(&blob[..1], "expected `0x`, an alignment and pairs of hex digits"))?;
        bytes.drain(..ALIGNMENT_BYTES);
        let (found, needed) = (bytes.len(), ty.byte_size().unwrap_or(0));
        if found != needed {
            let message = format!("{ty} takes {}, but the resource `{name}` has {found}", counted(needed, "byte"));
            return Err(self.error(&blob[..1], message));
        }
        Ok(Literal::from_bytes(ty, bytes))
    }

    /// A fault in a section is reported later, when the parser comes to it.
    fn look_ahead_for_blobs(&mut self) -> Blobs<'a> {
        let (source, mut blobs) = (self.source, Blobs::default());
        for line in source.split(['\n', '\r']) {
            let Some((before, _)) = line.split_once("{-#").filter(|(before, _)| !before.contains("//")) else {
                continue;
            };
            let start = self.span(before).start as usize + before.len();
            let entries = self.reread(&source[start..], Self::resource_entries).unwrap_or_default();
            let builtin = entries.into_iter().filter(|(section, group, ..)| Resource::holds_blobs(section, group));
            blobs.extend(builtin.map(|(_, _, key, value)| (key, value)));
        }
        blobs
    }
}
