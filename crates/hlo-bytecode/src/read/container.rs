//! The header of a file, and the tables that its ops refer to.

use hlo_ir::Version;

use super::cursor::{Cursor, Result};
use crate::codes::{MAGIC, PORTABLE_PRODUCER, resource, section, since};
use crate::names::{is_dialect_name, is_op_name};

/// An attribute or a type, not yet decoded.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub dialect: &'a str,
    pub is_text: bool,
    pub data: Cursor<'a>,
}

pub struct OpName<'a> {
    pub dialect: &'a str,
    pub own: &'a str,
    /// Whether the writer had code for it, which then encoded its properties.
    pub is_registered: bool,
}

pub struct Resource<'a> {
    pub section: &'static str,
    pub group: &'a str,
    pub key: &'a str,
    pub value: Value<'a>,
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Absent,
    Blob { alignment: u32, data: &'a [u8] },
    Bool(bool),
    String(&'a [u8]),
}

pub struct Container<'a> {
    pub version: u64,
    pub strings: Vec<&'a [u8]>,
    pub dialects: Vec<&'a str>,
    pub op_names: Vec<OpName<'a>>,
    pub attributes: Vec<Entry<'a>>,
    pub types: Vec<Entry<'a>>,
    pub properties: Vec<Cursor<'a>>,
    /// Those of dialects come first, in the order of their handles.
    pub resources: Vec<Resource<'a>>,
    pub ir: Cursor<'a>,
}

/// The version of the container, and that of StableHLO if it is a portable artifact.
pub fn header(file: &mut Cursor) -> Result<(u64, Option<Version>)> {
    let start = *file;
    if file.bytes(MAGIC.len() as u64)? != MAGIC {
        return Err(start.error("this is not MLIR bytecode"));
    }
    let (at, version) = (*file, file.varint()?);
    let producer = String::from_utf8_lossy(file.terminated_string()?);
    if version > since::LATEST {
        let (producer, latest) = (producer.escape_debug().to_string(), since::LATEST);
        return Err(at.error(format!(
            "this is bytecode version {version}, from {producer:.40}; the latest that we read is {latest}"
        )));
    }
    Ok((version, producer.strip_prefix(PORTABLE_PRODUCER).and_then(Version::from_numbers)))
}

impl<'a> Container<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut file = Cursor::new(bytes);
        let (version, _) = header(&mut file)?;
        let mut sections = [None; section::PROPERTIES as usize + 1];
        while !file.rest().is_empty() {
            let (at, (id, data)) = (file, file.section()?);
            let slot = sections.get_mut(usize::from(id)).filter(|slot| slot.is_none());
            *slot.ok_or_else(|| at.error(format!("section {id} is unknown, or there twice")))? = Some(data);
        }
        let section = |id: u8| {
            sections[usize::from(id)]
                .ok_or_else(|| file.error(format!("section {id} is missing; the file is cut short or damaged")))
        };
        let mut container = Self {
            version,
            strings: strings(section(section::STRINGS)?)?,
            dialects: Vec::new(),
            op_names: Vec::new(),
            attributes: Vec::new(),
            types: Vec::new(),
            properties: Vec::new(),
            resources: Vec::new(),
            ir: section(section::IR)?,
        };
        container.read_dialects(section(section::DIALECTS)?)?;
        container.read_entries(section(section::ENTRY_OFFSETS)?, section(section::ENTRIES)?)?;
        if version >= since::PROPERTIES {
            container.properties =
                section(section::PROPERTIES)?.list(|data| data.varint().and_then(|length| data.part(length)))?;
        }
        if section(section::RESOURCE_OFFSETS).or(section(section::RESOURCES)).is_ok() {
            container.read_resources(section(section::RESOURCE_OFFSETS)?, section(section::RESOURCES)?)?;
        }
        Ok(container)
    }

    pub fn string(&self, data: &mut Cursor) -> Result<&'a [u8]> {
        Ok(self.strings[data.index(self.strings.len(), "string")?])
    }

    fn name(&self, data: &mut Cursor<'a>) -> Result<&'a str> {
        self.string(data).and_then(|bytes| data.utf8(bytes))
    }

    /// The name of an op or a dialect, with a flag from `first_version` on.
    fn flagged_name(&self, data: &mut Cursor<'a>, first_version: u64) -> Result<(&'a str, bool)> {
        let (index, flag) = if self.version >= first_version { data.flagged()? } else { (data.varint()?, false) };
        let name = self.strings[data.within(index, self.strings.len(), "string")?];
        if !is_op_name(name) {
            return Err(data.error("this is no name for an op or a dialect"));
        }
        Ok((data.utf8(name)?, flag))
    }

    fn dialect(&self, data: &mut Cursor) -> Result<&'a str> {
        Ok(self.dialects[data.index(self.dialects.len(), "dialect")?])
    }

    fn read_dialects(&mut self, mut data: Cursor<'a>) -> Result<()> {
        self.dialects = data.list(|data| {
            let (name, has_version) = self.flagged_name(data, since::DIALECT_VERSIONS)?;
            if !is_dialect_name(name) {
                return Err(data.error(format!("the name of a dialect has no dot, found `{name}`")));
            }
            if has_version { data.section().map(|_| name) } else { Ok(name) }
        })?;
        if self.version >= since::OPTIONAL_ARGUMENT_LOCATIONS {
            data.count()?;
        }
        while !data.rest().is_empty() {
            let dialect = self.dialect(&mut data)?;
            for _ in 0..data.count()? {
                let (own, is_registered) = self.flagged_name(&mut data, since::PROPERTIES)?;
                self.op_names.push(OpName { dialect, own, is_registered });
            }
        }
        Ok(())
    }

    fn read_entries(&mut self, mut offsets: Cursor<'a>, mut data: Cursor<'a>) -> Result<()> {
        let (attributes, types) = (offsets.count()?, offsets.count()?);
        self.attributes.reserve_exact(attributes + types);
        while !offsets.rest().is_empty() {
            let dialect = self.dialect(&mut offsets)?;
            for _ in 0..offsets.count()? {
                let (length, is_encoded) = offsets.flagged()?;
                self.attributes.push(Entry { dialect, is_text: !is_encoded, data: data.part(length)? });
            }
        }
        if self.attributes.len() != attributes + types {
            return Err(offsets.error(format!(
                "expected {attributes} attributes and {types} types, found {} in all",
                self.attributes.len()
            )));
        }
        self.types = self.attributes.split_off(attributes);
        Ok(())
    }

    fn read_resources(&mut self, mut offsets: Cursor<'a>, mut data: Cursor<'a>) -> Result<()> {
        let mut external = Vec::new();
        for _ in 0..offsets.count()? {
            let group = self.name(&mut offsets)?;
            external.extend(self.resource_group("external_resources", group, &mut offsets, &mut data)?);
        }
        while !offsets.rest().is_empty() {
            let group = self.dialect(&mut offsets)?;
            let resources = self.resource_group("dialect_resources", group, &mut offsets, &mut data)?;
            self.resources.extend(resources);
        }
        self.resources.extend(external);
        Ok(())
    }

    fn resource_group(
        &self,
        section: &'static str,
        group: &'a str,
        offsets: &mut Cursor<'a>,
        data: &mut Cursor<'a>,
    ) -> Result<Vec<Resource<'a>>> {
        offsets.list(|offsets| {
            let (key, length, kind) = (self.name(offsets)?, offsets.varint()?, offsets.byte()?);
            let mut data = data.part(length)?;
            let value = match kind {
                _ if length == 0 => Value::Absent,
                resource::BLOB => {
                    let (alignment, length) = (data.varint()?, data.varint()?);
                    data.align(alignment)?;
                    Value::Blob { alignment: alignment as u32, data: data.bytes(length)? }
                }
                resource::BOOL => Value::Bool(data.byte()? != 0),
                resource::STRING => Value::String(self.string(&mut data)?),
                _ => return Err(offsets.error(format!("there is no kind {kind} of resource"))),
            };
            Ok(Resource { section, group, key, value })
        })
    }
}

/// Their lengths come first, in reverse, and count the zero that ends each.
fn strings(mut data: Cursor<'_>) -> Result<Vec<&[u8]>> {
    let lengths = data.list(Cursor::varint)?;
    lengths
        .into_iter()
        .rev()
        .map(|length| Ok(data.bytes(length)?.split_last().map_or(&[][..], |(_, text)| text)))
        .collect()
}
