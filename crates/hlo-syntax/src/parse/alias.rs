//! `#name = attribute` and `!name = type`. A use stands for the definition, and no alias is printed.

use std::sync::Arc;

use hlo_ir::{Attribute, Type};
use nom::Parser as _;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till};
use nom::combinator::verify;
use nom::error::context;
use nom::sequence::terminated;

use super::token::{self, prefixed, punctuation, raw_string};
use super::{Parser, Result, next_token};
use crate::print::spell_location;

/// How much longer than the whole source a text may grow. Each line of aliases can double the one before.
const MAX_GROWTH: usize = 4 << 20;

pub(super) struct Alias {
    /// A type is held as [`Attribute::Type`].
    value: Attribute,
    /// The definition with its own aliases spelt out.
    text: Arc<str>,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Any number of definitions.
    pub(super) fn aliases(&mut self) -> Result<()> {
        while self.at("#") || self.at("!") {
            let name = context("the name of an alias", token::token(alias_name));
            let name = self.read(terminated(name, punctuation("=")))?;
            // Text that is kept as it stands may have held this name.
            self.repeats.forget();
            let start = self.rest;
            if name.starts_with('#') && next_token(start) == "loc" {
                self.define_location(name)?;
                continue;
            }
            self.deepest = 0;
            let value = if name.starts_with('#') { self.attribute()? } else { Attribute::Type(self.ty()?) };
            let text = self.spelt_out(self.since(start))?;
            if self.aliases.insert(name, Alias { value, text, depth: self.deepest }).is_some() {
                return Err(self.error(name, format!("the alias `{name}` is already defined")));
            }
        }
        Ok(())
    }

    pub(super) fn aliased_attribute(&mut self, name: &str) -> Result<Attribute> {
        if let Some(location) = self.location_alias(name) {
            return Ok(Attribute::Opaque(spell_location(location).into()));
        }
        let undefined = || self.error(name, format!("the alias `{name}` is not defined"));
        let alias = self.aliases.get(name).ok_or_else(undefined)?;
        let (value, depth) = (alias.value.clone(), alias.depth);
        self.reach(self.depth + depth, name)?;
        Ok(value)
    }

    pub(super) fn aliased_type(&mut self, name: &str) -> Result<Type> {
        match self.aliased_attribute(name)? {
            Attribute::Type(ty) => Ok(ty),
            _ => Err(self.expected_at(name, "a type")),
        }
    }

    /// The text read since `start`, as an attribute that means nothing to us.
    pub(super) fn opaque_since(&self, start: &'a str) -> Result<Attribute> {
        self.spelt_out(self.since(start)).map(Attribute::Opaque)
    }

    /// `text` with definitions in the place of aliases and without comments, for what the IR keeps as text.
    pub(super) fn spelt_out(&self, text: &str) -> Result<Arc<str>> {
        // What is left of `text` after the last item of a foreign dialect that has been met.
        let (mut spelt, mut rest, mut after_foreign) = (String::new(), text, text.len());
        while let Some(at) = rest.find(['"', '#', '!', '/']) {
            let (before, from) = rest.split_at(at);
            let is_in_foreign = from.len() > after_foreign;
            if !is_in_foreign && let Ok((after, _)) = token::foreign_item(from) {
                after_foreign = after.len();
            }
            let comment =
                (verify(tag("//"), |_: &str| !is_in_foreign), take_till(|c| c == '\n' || c == '\r')).map(|_| "");
            let (after, token) = alt((raw_string, alias_name, comment)).parse(from).unwrap_or((&from[1..], &from[..1]));
            let location = self.location_alias(token).map(spell_location);
            let meaning = location.as_deref().or(self.aliases.get(token).map(|alias| &*alias.text));
            spelt.extend([before, meaning.filter(|_| !after.starts_with('<')).unwrap_or(token)]);
            if spelt.len() > self.source.len() + MAX_GROWTH {
                return Err(self.error(&from[..from.len() - after.len()], "the aliases here stand for too much text"));
            }
            rest = after;
        }
        Ok((spelt + rest).trim_ascii_end().into())
    }
}

fn alias_name(input: &str) -> token::Parsed<'_, &str> {
    alt((prefixed('#'), prefixed('!'))).parse(input)
}
