//! `loc(...)`. The whole of one may be an alias that is defined further on.

use std::sync::Arc;

use hlo_ir::{Location, Module, Op, Origin, OriginKind};
use nom::Parser as _;
use nom::character::complete::u32;
use nom::combinator::{cut, opt};
use nom::error::context;
use nom::sequence::preceded;
use rustc_hash::{FxHashMap, FxHashSet};

use super::token::{self, Parsed, keyword, prefixed, punctuation};
use super::{Parser, Result};

#[derive(Default)]
pub(super) struct LocationAliases<'a> {
    defined: FxHashMap<&'a str, Location>,
    /// What stands for each alias that was used before its definition.
    awaited: FxHashMap<&'a str, Location>,
}

impl<'a> Parser<'a> {
    /// The location of what is written at `text`, with the `loc(...)` that comes next, if one does.
    #[inline]
    pub(super) fn trailing_location(&mut self, text: &str) -> Result<Location> {
        let origin = if self.at("loc") && self.eat_keyword("loc") { self.trailing_origin()? } else { None };
        Ok(Location { span: self.span(text), origin })
    }

    fn trailing_origin(&mut self) -> Result<Option<Arc<Origin>>> {
        self.expect("(")?;
        let location = match self.read(opt(token::token(prefixed('#'))))? {
            None => self.location()?,
            Some(name) => {
                let LocationAliases { defined, awaited } = &mut self.locations;
                let stand_in = || awaited.entry(name).or_insert_with(|| OriginKind::Unknown.into()).clone();
                defined.get(name).cloned().unwrap_or_else(stand_in)
            }
        };
        self.expect(")")?;
        Ok(location.origin)
    }

    /// A body that one word stands for, as in `applies stablehlo.add`, comes from where its op does.
    pub(super) fn locate_implied_body(&mut self, op: Op) {
        let function = &mut self.function;
        let Some(&body) = function.regions(op).first() else { return };
        let Some((first, last)) = function.first_op(body).zip(function.last_op(body)) else { return };
        let (span, origin) = (function.op_location(first).span, function.op_location(op).origin.clone());
        if first != last && span == function.op_location(last).span {
            function.set_op_location(first, Location { span, origin: origin.clone() });
            function.set_op_location(last, Location { span, origin });
        }
    }

    /// `loc(...)`, with no alias in it that is yet to be defined.
    pub(super) fn whole_location(&mut self) -> Result<Location> {
        self.read((keyword("loc"), punctuation("(")))?;
        let location = self.location()?;
        self.expect(")")?;
        Ok(location)
    }

    /// What follows `name =`.
    pub(super) fn define_location(&mut self, name: &'a str) -> Result<()> {
        let location = self.whole_location()?;
        match self.locations.defined.insert(name, location) {
            None => Ok(()),
            Some(_) => Err(self.error(name, format!("the alias `{name}` is already defined"))),
        }
    }

    pub(super) fn location_alias(&self, name: &str) -> Option<&Location> {
        self.locations.defined.get(name)
    }

    /// Puts each alias that was defined late in the place of its stand-in.
    pub(super) fn resolve_locations(&self, module: &mut Module) -> Result<()> {
        let awaited = &self.locations.awaited;
        let undefined = awaited.keys().filter(|name| self.location_alias(name).is_none());
        if let Some(name) = undefined.min_by_key(|name| name.as_ptr()) {
            let message = format!("the location `{name}` is not defined; the text may end early");
            return Err(self.error(name, message));
        }
        let meanings: FxHashMap<_, _> =
            awaited.iter().map(|(name, stand_in)| (address(stand_in), &self.locations.defined[name])).collect();
        if !meanings.is_empty() {
            for location in module.locations_mut() {
                if let Some(meaning) = meanings.get(&address(location)) {
                    location.origin.clone_from(&meaning.origin);
                }
            }
        }
        Ok(())
    }

    fn location(&mut self) -> Result<Location> {
        let start = self.rest;
        let location = self.nested(Self::location_of_any_kind)?;
        self.reach(location.depth() as usize, start)?;
        if location.size() > Location::MAX_SIZE {
            return Err(self.error(&start[..1], "the aliases here stand for too much text"));
        }
        Ok(location)
    }

    fn location_of_any_kind(&mut self) -> Result<Location> {
        if let Some(name) = self.read(opt(token::token(prefixed('#'))))? {
            let undefined = || self.error(name, format!("the location `{name}` is not defined at this point"));
            self.location_alias(name).cloned().ok_or_else(undefined)
        } else if self.at("\"") {
            self.file_or_name().map(Location::from)
        } else if self.eat_keyword("unknown") {
            Ok(OriginKind::Unknown.into())
        } else if self.eat_keyword("callsite") {
            self.expect("(")?;
            let callee = self.location()?;
            self.read(keyword("at"))?;
            let caller = self.location()?;
            self.expect(")")?;
            Ok(OriginKind::CallSite { callee, caller }.into())
        } else if self.eat_keyword("fused") {
            self.fused()
        } else {
            Err(self.expected("a location"))
        }
    }

    /// `"file":1:2 to 3:4`, `"name"` or `"name"(child)`
    fn file_or_name(&mut self) -> Result<OriginKind> {
        let name = self.read(token::string)?.into();
        if self.eat(":") {
            let [start, end] = self.read(range)?;
            return Ok(OriginKind::File { name, start, end });
        }
        let mut child = None;
        if self.eat("(") {
            child = Some(self.location()?).filter(|child| !child.is_unknown());
            self.expect(")")?;
        }
        Ok(OriginKind::Name { name, child })
    }

    /// `<metadata>[a, b]`. Like MLIR, it flattens the list and leaves out what is unknown or repeated.
    fn fused(&mut self) -> Result<Location> {
        let mut metadata = None;
        if self.eat("<") {
            metadata = Some(self.attribute()?);
            self.expect(">")?;
        }
        let mut parts = Vec::new();
        for part in self.list::<_, Vec<_>>("[", Self::location, "]")? {
            match part.kind() {
                Some(OriginKind::Fused { metadata: own, parts: inner }) if *own == metadata => {
                    parts.extend_from_slice(inner);
                }
                _ => parts.push(part),
            }
        }
        let mut seen = FxHashSet::default();
        parts.retain(|part| !part.is_unknown() && seen.insert(address(part)));
        if parts.is_empty() {
            parts.push(OriginKind::Unknown.into());
        }
        Ok(match (&metadata, &parts[..]) {
            (None, [only]) => only.clone(),
            _ => OriginKind::Fused { metadata, parts }.into(),
        })
    }
}

fn address(location: &Location) -> Option<*const Origin> {
    location.origin.as_ref().map(Arc::as_ptr)
}

/// `1`, `1:2`, `1:2 to :4` or `1:2 to 3:4`
fn range(input: &str) -> Parsed<'_, [(u32, u32); 2]> {
    let number = || context("a line or a column", token::token(u32));
    let column = || preceded(punctuation(":"), cut(number()));
    let end = preceded(keyword("to"), cut((opt(number()), column())));
    let (rest, (line, column, end)) = (number(), opt(column()), opt(end)).parse(input)?;
    let start = (line, column.unwrap_or(0));
    Ok((rest, [start, end.map_or(start, |(end_line, end_column)| (end_line.unwrap_or(line), end_column))]))
}
