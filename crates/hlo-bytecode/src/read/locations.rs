//! Locations, which are attributes of the builtin dialect.

use std::sync::Arc;

use hlo_ir::{Attribute, Location, OriginKind};
use hlo_syntax::MAX_NESTING;

use super::cursor::{Cursor, Result};
use super::decoder::{Decoder, too_deep, too_much};
use crate::codes::builtin_attribute as builtin;

/// About what one location takes as text, apart from its name.
const TEXT_PER_LOCATION: usize = 256;

impl Decoder<'_> {
    #[inline]
    pub fn location(&mut self, data: &mut Cursor) -> Result<Location> {
        let index = data.index(self.locations.len(), "attribute")?;
        self.location_at(index)
    }

    /// It will be spelt out in full.
    pub fn location_as_attribute(&mut self, index: usize, at: &Cursor) -> Result<Location> {
        let location = self.location_at(index)?;
        let longest_name = self.file.strings.iter().map(|it| it.len()).max().unwrap_or_default();
        self.spend(self.file.strings.len() + location.size() as usize * (TEXT_PER_LOCATION + longest_name), at)
            .map(|()| location)
    }

    fn location_at(&mut self, index: usize) -> Result<Location> {
        if let Some(known) = &self.locations[index] {
            return Ok(known.clone());
        }
        let entry = self.file.attributes[index];
        let mut data = entry.data;
        if entry.dialect != "builtin" || entry.is_text {
            return Err(data.error("expected a location"));
        }
        let location = Location::from(self.nested(&entry.data, |decoder| decoder.origin(&mut data))?);
        data.finish("this location")?;
        match (location.depth() as usize > MAX_NESTING, location.size() > Location::MAX_SIZE) {
            (true, _) => Err(too_deep(&entry.data)),
            (_, true) => Err(too_much(&entry.data)),
            _ => Ok(self.locations[index].insert(location).clone()),
        }
    }

    fn origin(&mut self, data: &mut Cursor) -> Result<OriginKind> {
        let (start, number) = (*data, |data: &mut Cursor| data.varint().map(|number| number as u32));
        Ok(match data.varint()? {
            builtin::UNKNOWN => OriginKind::Unknown,
            builtin::FILE => {
                let (name, place) = (self.location_name(data)?, (number(data)?, number(data)?));
                OriginKind::File { name, start: place, end: place }
            }
            builtin::FILE_RANGE => {
                let name = self.location_name(data)?;
                let (start, end) = match data.list(number)?[..] {
                    [] => ((0, 0), (0, 0)),
                    [line] => ((line, 0), (line, 0)),
                    [line, column] => ((line, column), (line, column)),
                    [line, column, end_column] => ((line, column), (line, end_column)),
                    [line, column, end_line, end_column, ..] => ((line, column), (end_line, end_column)),
                };
                OriginKind::File { name, start, end }
            }
            builtin::NAME => OriginKind::Name {
                name: self.location_name(data)?,
                child: Some(self.location(data)?).filter(|it| !it.is_unknown()),
            },
            builtin::CALL_SITE => OriginKind::CallSite { callee: self.location(data)?, caller: self.location(data)? },
            code @ (builtin::FUSED | builtin::FUSED_WITH_METADATA) => {
                let parts = data.list(|data| self.location(data))?;
                let metadata = (code == builtin::FUSED_WITH_METADATA)
                    .then(|| self.metered(|it| it.attribute(data)))
                    .transpose()?;
                OriginKind::Fused { parts, metadata: metadata.map(|(metadata, _)| metadata) }
            }
            _ => return Err(start.error("expected a location")),
        })
    }

    fn location_name(&mut self, data: &mut Cursor) -> Result<Arc<[u8]>> {
        match self.metered(|decoder| decoder.attribute(data))?.0 {
            Attribute::String(name) => Ok(name),
            _ => Err(data.error("expected the name of a location")),
        }
    }
}
