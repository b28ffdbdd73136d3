//! The text that a module was read from, and the pieces of it that errors quote.

use std::borrow::Cow;

use hlo_ir::{Location, Span};

use crate::error::Excerpt;
use crate::{Error, ErrorKind, Position, Result};

/// How much of a line is quoted on each side of a fault, in bytes. A literal can make one line megabytes long.
const REACH: usize = 100;

/// A literal that is longer than this is not kept as text.
const LONGEST_KEPT: usize = 64 << 10;

const EXPORT_TEXT: &str = "export StableHLO text: in JAX, `jax.jit(f).lower(*args).as_text()`";

pub(crate) struct Source {
    pub name: String,
    /// Without the inside of long literals.
    pub text: String,
    /// Then there is no text, and a span starts at a byte of the file.
    is_bytecode: bool,
}

pub(crate) fn unreadable(name: &str, error: &hlo_bytecode::ReadError) -> Error {
    Error::new(ErrorKind::Syntax, format!("cannot read {name} {error}"))
}

pub fn is_jax_artifact(bytes: &[u8]) -> bool {
    !hlo_bytecode::is_bytecode(bytes) && hlo_bytecode::Exported::is_one(bytes)
}

impl Source {
    fn read_bytecode(name: &str, bytes: &[u8]) -> Result<(Self, hlo_ir::Module)> {
        let module = hlo_bytecode::read(bytes).map_err(|error| unreadable(name, &error))?;
        Ok((Self { is_bytecode: true, ..Self::new(name, "") }, module))
    }

    /// The source in `bytes`, and the module that it spells, which is not yet verified.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<(Self, hlo_ir::Module)> {
        if is_jax_artifact(bytes) {
            let (_, places) = hlo_bytecode::Exported::read(bytes).map_err(|error| unreadable(name, &error))?;
            return Self::read_bytecode(&format!("the module of {name}"), &bytes[places[0].clone()]);
        }
        if hlo_bytecode::is_bytecode(bytes) {
            return Self::read_bytecode(name, bytes);
        }
        let text = Self::decode(name, bytes)?;
        let mut source = Self::new(name, "");
        let parsed = rayon::in_place_scope(|scope| {
            // A large text takes a while to copy.
            scope.spawn(|_| source.text = without_literals(&text));
            hlo_syntax::parse(&text)
        });
        let module =
            parsed.map_err(|error| Self::new(name, &text).error(ErrorKind::Syntax, error.span, error.message))?;
        let has_wrapper = module.location.span != Span::default() || !module.nested.is_empty();
        if !has_wrapper && module.functions().len() == 0 && module.globals.is_declaration() {
            let state = if text.trim().is_empty() { "is empty" } else { "has no module and no function" };
            let error = Error::new(ErrorKind::Syntax, format!("{name} {state}"));
            return Err(error.with_help("if a program wrote it, that may have failed"));
        }
        Ok((source, module))
    }

    /// For a text that is no module.
    pub fn of_text(name: &str, bytes: &[u8]) -> Result<Self> {
        Ok(Self::new(name, &Self::decode(name, bytes)?))
    }

    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), text: text.to_owned(), is_bytecode: false }
    }

    fn decode<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
        let refusal = |reason: &str| Error::new(ErrorKind::Syntax, format!("{name} is {reason}"));
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            let source = Self::new(name, &text);
            let start = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            let span = Span { start: start as u32, len: char::REPLACEMENT_CHARACTER.len_utf8() as u32 };
            return Err(source.error(ErrorKind::Syntax, span, format!("this is not {} text", encoding.name())));
        }
        if text.trim_start().starts_with("HloModule") {
            return Err(refusal("XLA's HLO text, not StableHLO").with_help(EXPORT_TEXT));
        }
        Ok(text)
    }

    pub fn error(&self, kind: ErrorKind, span: Span, message: impl Into<String>) -> Error {
        let error = Error::new(kind, message);
        if self.is_bytecode && span != Span::default() {
            return error.within(format_args!("at byte {} of {}", span.start, self.name));
        }
        error.with_excerpt(self.excerpt(span))
    }

    /// Bytecode has no lines of its own, so this also names the one that the op came from.
    pub fn error_at(&self, kind: ErrorKind, location: &Location, message: impl Into<String>) -> Error {
        let error = self.error(kind, location.span, message);
        self.position(location).filter(|_| self.is_bytecode).into_iter().fold(error, Error::within)
    }

    /// Where the op is in the text, or for bytecode, where it came from.
    pub fn position(&self, location: &Location) -> Option<Position> {
        match self.is_bytecode {
            true => location.place_in_file().map(|(file, line, column)| Position { file, line, column }),
            false => self.excerpt(location.span).map(|excerpt| excerpt.position),
        }
    }

    fn excerpt(&self, span: Span) -> Option<Excerpt> {
        let (earlier, later) = self.text.split_at_checked(span.start as usize).filter(|_| span != Span::default())?;
        let (before, after) = (earlier.rsplit('\n').next()?, later.split(['\r', '\n']).next()?);
        let position = Position {
            file: self.name.clone(),
            line: earlier.matches('\n').count() + 1,
            column: before.chars().count() + 1,
        };

        let head = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
        let tail = &after[..after.floor_char_boundary(REACH)];
        let ellipsis = |part: &str, whole: &str| if part.len() < whole.len() { "..." } else { "" };
        let (opening, closing) = (ellipsis(head, before), ellipsis(tail, after));
        // A control character would move the terminal's cursor. Its stand-in is as long, so offsets hold.
        let line = [opening, head, tail, closing].concat().replace(|c: char| c.is_ascii_control() && c != '\t', "?");
        let blamed = (opening.len() + head.len(), tail.floor_char_boundary(span.len as usize)).into();
        Some(Excerpt { position, line, blamed })
    }
}

/// A copy with zeros for the inside of each long literal, which no error quotes once it has been read.
///
/// Every offset, line and column stays as it was, and the pages that are never written take no memory.
fn without_literals(text: &str) -> String {
    let mut gaps = Vec::new();
    for (opening, closing) in [("dense<[", '>'), ("\"0x", '"')] {
        let mut end = 0;
        while let Some(start) = text[end..].find(opening).map(|at| end + at + opening.len()) {
            end = text[start..].find(closing).map_or(text.len(), |at| start + at);
            // A comment or a string may only look like the start of one.
            let is_data = |data: &str| data.is_ascii() && !data.contains('\n') && !data.contains('%');
            if end - start > LONGEST_KEPT && is_data(&text[start..end]) {
                gaps.push((start + REACH, end - REACH));
            }
        }
    }
    gaps.sort_unstable();
    let (mut copy, mut kept) = (vec![0; text.len()], 0);
    for (start, end) in gaps.into_iter().chain([(text.len(), text.len())]) {
        let stretch = kept..start.max(kept);
        copy[stretch.clone()].copy_from_slice(&text.as_bytes()[stretch]);
        kept = kept.max(end);
    }
    String::from_utf8(copy).expect("only ASCII was replaced")
}
