//! What an op is: its name, properties and attributes, as a kind of the IR.

use hlo_ir::ops::{OpSpec, Unknown};
use hlo_ir::{Attribute, Dictionary, ElementType, OpKind};

use super::cursor::{Cursor, Result};
use super::decoder::Decoder;
use crate::codes::since;
use crate::properties::{self, Property};

/// The indices of an op's name, attributes and properties. Most ops share all three with others.
pub type HeaderKey = (usize, Option<u64>, Option<usize>);

#[derive(Clone)]
pub enum Header {
    Module(Dictionary),
    Function(Dictionary),
    Op(OpKind, Dictionary),
}

impl Decoder<'_> {
    pub fn header(&mut self, (name, attributes, properties): HeaderKey, at: &Cursor) -> Result<Header> {
        let entry = &self.file.op_names[name];
        let mut name = format!("{}.{}", entry.dialect, entry.own);
        self.spend(name.len(), at)?;
        let mut attributes = match attributes.map(|index| self.attribute_at(index, at)).transpose()? {
            None => Dictionary::default(),
            Some(attributes) => as_dictionary(attributes, at)?,
        };
        let layout = properties::of_op(&name);
        let mut own = match (properties.map(|index| self.file.properties[index]), &layout) {
            (None, _) => Dictionary::default(),
            (Some(mut data), _) if !entry.is_registered => as_dictionary(self.attribute(&mut data)?, &data)?,
            (Some(data), Some(layout)) => self.properties(&name, layout, data)?,
            (Some(_), None) if entry.dialect == "vhlo" => Dictionary::default(),
            (Some(data), None) => {
                return Err(data
                    .error(format!("only its own dialect can decode the properties of `{name}`; text can hold any")));
            }
        };
        let is_structure = matches!(&*name, "builtin.module" | "func.func");
        if !is_structure && entry.dialect != "vhlo" && OpSpec::named(&name).is_none() {
            for Property { name, .. } in
                layout.or_else(|| properties::of_op(&name.replacen("mhlo.", "stablehlo.", 1))).into_iter().flatten()
            {
                own.put(name, &attributes.remove(name));
            }
            return Ok(Header::Op(Unknown { name: name.into(), properties: own, custom: None }.into(), attributes));
        }
        own.into_iter().for_each(|(name, value)| _ = attributes.insert(&name, value));
        if entry.dialect == "vhlo" {
            name = hlo_vhlo::upgrade(&name, &mut attributes).map_err(|why| at.error(why))?;
        }
        Ok(match (&*name, OpSpec::named(&name)) {
            ("builtin.module", _) => Header::Module(attributes),
            ("func.func", _) => Header::Function(attributes),
            (_, Some(spec)) => {
                Header::Op(spec.read(&mut attributes).map_err(|why| at.error(format!("`{name}` {why}")))?, attributes)
            }
            _ => Header::Op(
                Unknown { name: name.into(), properties: Dictionary::default(), custom: None }.into(),
                attributes,
            ),
        })
    }

    fn properties(&mut self, op: &str, layout: &[Property], mut data: Cursor) -> Result<Dictionary> {
        let is_inline =
            |property: &Property| property.segments.is_some() && self.file.version >= since::INLINE_SEGMENT_SIZES;
        let (inline, mut indexed): (Vec<Property>, Vec<Property>) = layout.iter().partition(|it| is_inline(it));
        let mut counter = data;
        let count = std::iter::from_fn(|| counter.varint().ok()).take(layout.len()).count();
        while indexed.len() > count
            && let Some(latest) = indexed.iter().map(|it| it.generation).max().filter(|latest| *latest > 0)
        {
            indexed.retain(|it| it.generation < latest);
        }
        let mut properties = Dictionary::default();
        for Property { name, is_optional, .. } in indexed {
            properties.put(
                name,
                &if is_optional { self.optional_attribute(&mut data)? } else { Some(self.attribute(&mut data)?) },
            );
        }
        for Property { name, segments, .. } in inline {
            properties.insert(
                name,
                Attribute::Array(ElementType::I32, segment_sizes(segments.unwrap_or_default(), &mut data)?),
            );
        }
        data.finish(&format!("`{op}`")).map(|()| properties)
    }
}

fn as_dictionary(attribute: Attribute, at: &Cursor) -> Result<Dictionary> {
    if let Attribute::Dictionary(entries) = attribute { Ok(entries) } else { Err(at.error("expected a dictionary")) }
}

/// All of them, or those other than zero, each above the bits of its place.
fn segment_sizes(length: usize, data: &mut Cursor) -> Result<Vec<i64>> {
    let ((count, is_sparse), mut sizes) = (data.flagged()?, vec![0; length]);
    let place_bits = if is_sparse && count > 0 { data.varint()?.min(8) } else { 0 };
    for turn in 0..count {
        let both = data.varint()?;
        let place = data.within(if is_sparse { both & ((1 << place_bits) - 1) } else { turn }, length, "segment")?;
        sizes[place] = ((both >> place_bits) as i32).into();
    }
    Ok(sizes)
}
