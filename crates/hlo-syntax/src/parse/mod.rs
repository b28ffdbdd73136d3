//! Text to IR. [`token`] holds the grammar that stands alone; [`Parser`] adds what depends on the text so far.

mod alias;
mod annotation;
mod attribute;
mod bindings;
mod convolution;
mod core_dialects;
mod custom;
mod extensions;
mod literal;
mod location;
mod mesh;
mod mhlo;
mod module;
mod numeric;
mod op;
mod repeats;
mod resource;
mod scope;
mod sparse;
mod structure;
mod structured_control;
mod token;
mod types;
mod unknown;
mod vhlo;

use hlo_ir::{Attribute, Function, Literal, Module, Span, Type};
use nom::combinator::opt;
use rustc_hash::FxHashMap;

use self::alias::Alias;
use self::location::LocationAliases;
use self::repeats::Repeats;
use self::resource::Blobs;
use self::scope::Scope;
use self::token::{Expected, Grammar, Mismatch, keyword, punctuation, skip_trivia};
pub use self::unknown::unknown_op_warnings;
use crate::lexical::continues_word;

/// Every reader of the IR recurses over regions, attributes and tuples, so their depth has a limit.
pub const MAX_NESTING: usize = 1000;
const STACK_RED_ZONE: usize = 256 << 10;
const STACK_SEGMENT: usize = 4 << 20;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
}

type Result<T, E = SyntaxError> = std::result::Result<T, E>;

/// Reads a module, with or without the `module` around it. It does not verify.
pub fn parse(text: &str) -> Result<Module> {
    Parser::new(text)?.file().map_err(|mut error| {
        // A name that is cut short reads as another name.
        let is_at_end = error.span.start as usize + error.span.len as usize == text.len();
        if is_at_end && !error.message.ends_with("early") {
            error.message += "; the text ends early";
        }
        error
    })
}

/// Reads `dense<...> : tensor<...>`.
pub fn parse_literal(text: &str) -> Result<Literal> {
    let mut parser = Parser::new(text)?;
    let (Attribute::Dense(literal), _) = parser.elements_attribute()? else {
        return Err(parser.error(text, "expected a tensor of booleans, integers, floats or complex numbers"));
    };
    if parser.rest.is_empty() { Ok(literal) } else { Err(parser.expected("the end of the literal")) }
}

pub fn parse_attribute(text: &str) -> Result<Attribute> {
    Parser::new(text)?.whole(Parser::attribute)
}

pub fn parse_type(text: &str) -> Result<Type> {
    Parser::new(text)?.whole(Parser::ty)
}

struct Parser<'a> {
    source: &'a str,
    /// The unread part of `source`, from the start of a token.
    rest: &'a str,
    /// Each type met so far, by its text.
    types: FxHashMap<&'a str, Type>,
    /// Likewise each short literal.
    literals: FxHashMap<&'a str, Literal>,
    repeats: Repeats,
    aliases: FxHashMap<&'a str, Alias>,
    locations: LocationAliases<'a>,
    /// `None` until a literal needs one.
    blobs: Option<Blobs<'a>>,
    /// The function that ops are added to, and the names of its values.
    function: Function,
    scope: Scope<'a>,
    depth: usize,
    /// The greatest `depth` since the last alias began.
    deepest: usize,
    has_vhlo: bool,
}

impl<'a> Parser<'a> {
    fn new(source: &'a str) -> Result<Self> {
        if u32::try_from(source.len()).is_err() {
            return Err(SyntaxError { message: "the text is larger than 4 GiB".to_owned(), span: Span::default() });
        }
        Ok(Self {
            source,
            rest: skip_trivia(source.trim_start_matches('\u{feff}')),
            types: FxHashMap::default(),
            literals: FxHashMap::default(),
            repeats: Repeats::default(),
            aliases: FxHashMap::default(),
            locations: LocationAliases::default(),
            blobs: None,
            function: Function::new("".into()),
            scope: Scope::default(),
            depth: 0,
            deepest: 0,
            has_vhlo: false,
        })
    }

    fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let output = read(&mut self)?;
        if self.rest.is_empty() { Ok(output) } else { Err(self.expected("nothing more")) }
    }

    #[inline]
    fn read<T>(&mut self, mut grammar: impl Grammar<'a, T>) -> Result<T> {
        match grammar.parse(self.rest) {
            Ok((rest, output)) => {
                self.rest = rest;
                Ok(output)
            }
            Err(nom::Err::Error(mismatch) | nom::Err::Failure(mismatch)) => Err(self.explain(mismatch)),
            Err(nom::Err::Incomplete(_)) => Err(self.expected("more text")),
        }
    }

    #[inline]
    fn at(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    #[inline]
    fn expect(&mut self, text: &'static str) -> Result<()> {
        self.read(punctuation(text))
    }

    #[inline]
    fn eat(&mut self, text: &'static str) -> bool {
        self.at(text) && self.expect(text).is_ok()
    }

    fn eat_keyword(&mut self, text: &'static str) -> bool {
        matches!(self.read(opt(keyword(text))), Ok(Some(())))
    }

    /// One item or more, with commas between them.
    fn commas<T, C: Default + Extend<T>>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<C> {
        let mut items = C::default();
        loop {
            items.extend([item(self)?]);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// Like [`token::list`], for items that need the parser.
    fn list<T, C: Default + Extend<T>>(
        &mut self,
        open: &'static str,
        item: impl FnMut(&mut Self) -> Result<T>,
        close: &'static str,
    ) -> Result<C> {
        self.expect(open)?;
        let items = if self.at(close) { C::default() } else { self.commas(item)? };
        if self.eat(close) { Ok(items) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach(self.depth + 1, self.rest)?;
        self.depth += 1;
        let output = stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, || inner(self));
        self.depth -= 1;
        output
    }

    fn reach(&mut self, depth: usize, at: &str) -> Result<()> {
        if depth > MAX_NESTING {
            return Err(self.error(next_token(at), format!("nested more than {MAX_NESTING} levels deep")));
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }

    /// Runs `inner` on an earlier part of the source, and comes back.
    fn reread<T>(&mut self, from: &'a str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let resume = std::mem::replace(&mut self.rest, from);
        let output = inner(self);
        self.rest = resume;
        output
    }

    /// The text read since `rest` was `start`.
    fn since(&self, start: &'a str) -> &'a str {
        start[..start.len() - self.rest.len()].trim_ascii_end()
    }

    /// The place of a slice of the source.
    fn span(&self, text: &str) -> Span {
        Span { start: (text.as_ptr().addr() - self.source.as_ptr().addr()) as u32, len: text.len() as u32 }
    }

    #[cold]
    fn error(&self, text: &str, message: impl Into<String>) -> SyntaxError {
        SyntaxError { message: message.into(), span: self.span(text) }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        self.expected_at(self.rest, what)
    }

    #[cold]
    fn expected_at(&self, at: &str, what: &str) -> SyntaxError {
        match next_token(at) {
            "" => {
                let last = self.source.trim_ascii_end();
                let last_character = &last[last.floor_char_boundary(last.len().saturating_sub(1))..];
                self.error(last_character, format!("expected {what}, but the text ends early"))
            }
            "\n" | "\r" => self.error(&at[..0], format!("expected {what} before the end of the line")),
            found @ "\x1b" => self.error(found, format!("expected {what}, found a terminal's colour code")),
            found if found.starts_with(char::is_control) => {
                self.error(found, format!("expected {what}, found {found:?}"))
            }
            found => self.error(found, format!("expected {what}, found `{found}`")),
        }
    }

    #[cold]
    fn explain(&self, Mismatch { at, expected }: Mismatch) -> SyntaxError {
        match expected {
            Expected::Token(text) => self.expected_at(at, &format!("`{text}`")),
            Expected::Described(what) => self.expected_at(at, what),
            Expected::Unsaid => self.expected_at(at, "something else"),
        }
    }
}

/// The word or the character that `text` starts with, cut short enough to quote.
fn next_token(text: &str) -> &str {
    let first = text.ceil_char_boundary(1);
    let is_word = text.starts_with(|c| continues_word(c) || "%@#!^-".contains(c));
    let more = text[first..].bytes().take(40).take_while(|byte| is_word && continues_word(char::from(*byte))).count();
    &text[..first + more]
}

/// Completes a message about a name that is not among `known`.
fn suggestion<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> Option<String> {
    let near = known.filter(|known| known.len().abs_diff(name.len()) <= 2);
    let (distance, nearest) = near.map(|known| (strsim::osa_distance(name, known), known)).min_by_key(|(d, _)| *d)?;
    // In a short name, two edits make a different word.
    let own_part = name.rsplit('.').next().unwrap_or(name);
    (distance <= if own_part.len() > 4 { 2 } else { 1 }).then(|| format!("; did you mean `{nearest}`?"))
}

/// `1 operand`, `2 operands`
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
