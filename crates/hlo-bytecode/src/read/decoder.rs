//! Decodes each attribute, type and location once, and bounds what their references to each other can add up to.

use std::sync::Arc;

use hlo_ir::{Attribute, Location, Module, Resource, ResourceValue, Type};
use hlo_syntax::{MAX_NESTING, parse_attribute, spell_attribute};
use rustc_hash::FxHashMap;

use super::container::{Container, Entry, Value};
use super::cursor::{Cursor, Result};

const STACK_RED_ZONE: usize = 256 << 10;
const STACK_SEGMENT: usize = 4 << 20;

/// What any file may allocate, and what it may for each of its bytes. Real ones take a small part of this.
const BASE_ALLOWANCE: usize = 16 << 20;
const ALLOWANCE_PER_BYTE: usize = 512;
/// Likewise for the text of one attribute or type. A byte holds eight booleans, which each take two hex digits.
const TEXT_PER_BYTE: usize = 32;

/// What an entry amounts to, when each reference in it stands for a copy.
#[derive(Clone, Copy, Default)]
struct Weight {
    /// What a clone allocates.
    memory: usize,
    text: usize,
    depth: usize,
}

pub struct Decoder<'a> {
    pub file: &'a Container<'a>,
    /// A type is held as [`Attribute::Type`] or [`Attribute::FunctionType`].
    attributes: FxHashMap<usize, (Attribute, Weight)>,
    types: Vec<Option<(Attribute, Weight)>>,
    pub locations: Vec<Option<Location>>,
    /// The blobs that constants have taken, by their handles.
    pub blobs: FxHashMap<usize, ResourceValue>,
    pub distinct_count: usize,
    /// Of the entry that is being decoded, so far.
    weight: Weight,
    depth: usize,
    allowance: usize,
    longest_text: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(file: &'a Container<'a>, length: usize) -> Self {
        Self {
            file,
            attributes: FxHashMap::default(),
            types: vec![None; file.types.len()],
            locations: vec![None; file.attributes.len()],
            blobs: FxHashMap::default(),
            distinct_count: 0,
            weight: Weight::default(),
            depth: 0,
            allowance: BASE_ALLOWANCE.saturating_add(length.saturating_mul(ALLOWANCE_PER_BYTE)),
            longest_text: BASE_ALLOWANCE.saturating_add(length.saturating_mul(TEXT_PER_BYTE)),
        }
    }

    /// Takes `bytes` from what the file may allocate.
    #[inline]
    pub fn spend(&mut self, bytes: usize, at: &Cursor) -> Result<()> {
        self.allowance = self.allowance.checked_sub(bytes).ok_or_else(|| too_much(at))?;
        Ok(())
    }

    /// Runs `read`, and gives also what it spent.
    pub fn metered<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, usize)> {
        let outer = std::mem::take(&mut self.weight);
        let output = read(self)?;
        Ok((output, std::mem::replace(&mut self.weight, outer).memory))
    }

    pub fn nested<T>(&mut self, at: &Cursor, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.enter(at)?;
        let output = with_room_on_the_stack(|| inner(self));
        self.leave();
        output
    }

    pub fn enter(&mut self, at: &Cursor) -> Result<()> {
        self.depth += 1;
        // A module and a function are open around the regions that the text counts.
        if self.depth > MAX_NESTING + Module::MAX_NESTING { Err(too_deep(at)) } else { Ok(()) }
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn string(&mut self, data: &mut Cursor) -> Result<&'a [u8]> {
        let string = self.file.string(data)?;
        self.add(Weight { memory: 0, text: string.len(), depth: 0 }, data)?;
        self.spend(string.len(), data).map(|()| string)
    }

    pub fn attribute(&mut self, data: &mut Cursor) -> Result<Attribute> {
        let index = data.varint()?;
        self.attribute_at(index, data)
    }

    pub fn attributes(&mut self, data: &mut Cursor) -> Result<Vec<Attribute>> {
        data.list(|data| self.attribute(data))
    }

    pub fn optional_attribute(&mut self, data: &mut Cursor) -> Result<Option<Attribute>> {
        let (index, is_there) = data.flagged()?;
        is_there.then(|| self.attribute_at(index, data)).transpose()
    }

    pub fn attribute_at(&mut self, index: u64, at: &Cursor) -> Result<Attribute> {
        let index = at.within(index, self.file.attributes.len(), "attribute")?;
        let (attribute, weight) = match self.attributes.get(&index) {
            Some(known) => known.clone(),
            None => {
                let decoded = self.decode(self.file.attributes[index], |decoder, entry, data| match entry.dialect {
                    "builtin" => decoder.builtin_attribute(index, data),
                    "sdy" => decoder.shardy_attribute(data),
                    dialect => decoder.hlo_attribute(dialect, data),
                })?;
                self.attributes.entry(index).or_insert(decoded).clone()
            }
        };
        self.add(weight, at).map(|()| attribute)
    }

    /// As an attribute, since it may be the type of a function.
    pub fn any_type(&mut self, data: &mut Cursor) -> Result<Attribute> {
        let index = data.index(self.types.len(), "type")?;
        self.type_at(index, data)
    }

    fn type_at(&mut self, index: usize, at: &Cursor) -> Result<Attribute> {
        if self.types[index].is_none() {
            self.types[index] = Some(self.decode(self.file.types[index], Self::encoded_type)?);
        }
        let (ty, weight) = self.types[index].clone().expect("it has just been decoded");
        // Clones of a type share their memory.
        self.add(Weight { memory: size_of::<Type>(), ..weight }, at).map(|()| ty)
    }

    #[inline]
    pub fn value_type(&mut self, index: u64, at: &Cursor) -> Result<Type> {
        let index = at.within(index, self.types.len(), "type")?;
        if let Some((Attribute::Type(ty), _)) = &self.types[index] {
            return Ok(ty.clone());
        }
        self.metered(|decoder| decoder.type_at(index, at)).and_then(|(ty, _)| self.as_type(ty, at))
    }

    pub fn ty(&mut self, data: &mut Cursor) -> Result<Type> {
        self.any_type(data).and_then(|ty| self.as_type(ty, data))
    }

    fn as_type(&mut self, ty: Attribute, at: &Cursor) -> Result<Type> {
        match ty {
            Attribute::Type(ty) => Ok(ty),
            function @ Attribute::FunctionType(_) => self.spelt(&function, at).map(|text| Type::Opaque(text.into())),
            _ => Err(at.error("expected a type")),
        }
    }

    pub fn spelt(&mut self, attribute: &Attribute, at: &Cursor) -> Result<String> {
        let text = spell_attribute(attribute);
        self.spend(text.len(), at).map(|()| text)
    }

    /// The text of the attribute that `data` refers to next.
    pub fn text(&mut self, data: &mut Cursor) -> Result<String> {
        self.attribute(data).and_then(|attribute| self.spelt(&attribute, data))
    }

    pub fn type_text(&mut self, data: &mut Cursor) -> Result<String> {
        self.any_type(data).and_then(|ty| self.spelt(&ty, data))
    }

    /// What a text means is for the parser to say, so that the IR is the same by either way in.
    pub fn parsed(&mut self, text: &str, at: &Cursor) -> Result<Attribute> {
        self.spend(text.len(), at)?;
        let attribute = parse_attribute(text);
        let attribute =
            attribute.map_err(|error| at.error(format!("in `{:.60}`: {error}", text.escape_debug().to_string())))?;
        if let Attribute::Dense(literal) = &attribute {
            self.spend(literal.stored_bytes().len(), at)?;
        }
        Ok(attribute)
    }

    fn decode(
        &mut self,
        entry: Entry<'a>,
        encoded: impl FnOnce(&mut Self, Entry<'a>, &mut Cursor<'a>) -> Result<Attribute>,
    ) -> Result<(Attribute, Weight)> {
        let (outer, mut data) = (std::mem::take(&mut self.weight), entry.data);
        let attribute = self.nested(&entry.data, |decoder| {
            if !entry.is_text {
                return encoded(decoder, entry, &mut data);
            }
            let text = data.terminated_string().and_then(|text| entry.data.utf8(text))?;
            decoder.parsed(text, &entry.data)
        })?;
        data.finish("this attribute or type")?;
        let (inner, length) = (std::mem::replace(&mut self.weight, outer), entry.data.rest().len());
        let own_memory = match &attribute {
            Attribute::Array(..) | Attribute::Record { .. } => length * size_of::<i64>(),
            Attribute::List(_) | Attribute::Dictionary(_) if entry.is_text => length * size_of::<Attribute>(),
            _ => 0,
        };
        let is_shared = !matches!(attribute, Attribute::List(_) | Attribute::Dictionary(_) | Attribute::Record { .. });
        let memory = size_of::<Attribute>() + own_memory + if is_shared { 0 } else { inner.memory };
        let own_text = if let Attribute::Opaque(text) = &attribute { text.len() } else { inner.text + 2 * length + 4 };
        Ok((attribute, Weight { memory, text: own_text, depth: inner.depth + 1 }))
    }

    fn add(&mut self, part: Weight, at: &Cursor) -> Result<()> {
        let Weight { memory, text, depth } = self.weight;
        self.weight = Weight { memory: memory + part.memory, text: text + part.text, depth: depth.max(part.depth) };
        match self.weight {
            Weight { text, .. } if text > self.longest_text => Err(too_much(at)),
            Weight { depth, .. } if depth > MAX_NESTING => Err(too_deep(at)),
            _ => self.spend(part.memory, at),
        }
    }

    pub fn resources(&mut self) -> Result<Vec<Resource>> {
        let (mut resources, file) = (Vec::new(), self.file);
        for (handle, resource) in file.resources.iter().enumerate() {
            let written = |text: String| ResourceValue::Written(text.into());
            let value = match (self.blobs.remove(&handle), resource.value) {
                (Some(elements), _) => elements,
                (_, Value::Absent) => continue,
                (_, Value::Bool(value)) => written(value.to_string()),
                (_, Value::String(bytes)) => written(self.spelt(&Attribute::String(Arc::from(bytes)), &file.ir)?),
                (_, Value::Blob { alignment, data }) => written(format!(
                    "\"0x{}{}\"",
                    const_hex::encode_upper(alignment.to_le_bytes()),
                    const_hex::encode_upper(data)
                )),
            };
            self.spend(resource.group.len() + resource.key.len(), &file.ir)?;
            resources.push(Resource {
                section: resource.section.into(),
                group: resource.group.into(),
                key: resource.key.into(),
                value,
            });
        }
        Ok(resources)
    }
}

pub fn with_room_on_the_stack<T>(run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, run)
}

pub fn too_much(at: &Cursor) -> crate::ReadError {
    at.error("the references here stand for far more than the file holds")
}

pub fn too_deep(at: &Cursor) -> crate::ReadError {
    at.error(format!("this is nested more than {MAX_NESTING} levels deep, or refers to itself"))
}
