//! The parts of the grammar that need no context, as `nom` parsers.
//!
//! A token takes the spaces and comments after it, so the input always starts at something that matters.

use crate::lexical::{continues_word, starts_word};
use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_while_m_n};
use nom::character::complete::{self as character, char, digit0, digit1, hex_digit1, one_of};
use nom::combinator::{cut, opt, peek, value, verify};
use nom::error::{ContextError, ErrorKind, ParseError, context};
use nom::multi::{fold_many0, many0_count, separated_list1};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

const DIALECTS_WITH_COMMENTS: [&str; 7] = ["stablehlo", "chlo", "mhlo", "vhlo", "sdy", "quant", "arith"];
/// These may have a space before their `<`, and a dialect's names may not.
const BUILTIN_WITH_PARAMETERS: [&str; 8] =
    ["tensor", "tuple", "complex", "memref", "vector", "affine_map", "affine_set", "strided"];

pub(super) type Parsed<'a, T> = IResult<&'a str, T, Mismatch<'a>>;

pub(super) trait Grammar<'a, T>: Parser<&'a str, Output = T, Error = Mismatch<'a>> {}

impl<'a, T, P: Parser<&'a str, Output = T, Error = Mismatch<'a>>> Grammar<'a, T> for P {}

/// Text that does not fit the grammar. It allocates nothing, so an optional token costs little.
#[derive(Clone, Copy)]
pub(super) struct Mismatch<'a> {
    pub at: &'a str,
    pub expected: Expected,
}

#[derive(Clone, Copy)]
pub(super) enum Expected {
    Token(&'static str),
    Described(&'static str),
    /// Left for an enclosing [`context`] to describe.
    Unsaid,
}

impl<'a> ParseError<&'a str> for Mismatch<'a> {
    fn from_error_kind(at: &'a str, _: ErrorKind) -> Self {
        Self { at, expected: Expected::Unsaid }
    }

    fn append(_: &'a str, _: ErrorKind, inner: Self) -> Self {
        inner
    }
}

impl<'a> ContextError<&'a str> for Mismatch<'a> {
    fn add_context(at: &'a str, what: &'static str, inner: Self) -> Self {
        let is_more_exact = inner.at.len() < at.len() && !matches!(inner.expected, Expected::Unsaid);
        if is_more_exact { inner } else { Self { at, expected: Expected::Described(what) } }
    }
}

fn mismatch<T>(at: &str, expected: Expected) -> Parsed<'_, T> {
    Err(nom::Err::Error(Mismatch { at, expected }))
}

/// What is left of `input` after spaces and comments.
#[inline]
pub(super) fn skip_trivia(mut input: &str) -> &str {
    loop {
        input = input.trim_ascii_start();
        if !input.starts_with("//") {
            return input;
        }
        input = &input[input.find(['\n', '\r']).unwrap_or(input.len())..];
    }
}

pub(super) fn token<'a, T>(mut grammar: impl Grammar<'a, T>) -> impl Grammar<'a, T> {
    move |input| grammar.parse(input).map(|(rest, output)| (skip_trivia(rest), output))
}

#[inline]
pub(super) fn punctuation<'a>(text: &'static str) -> impl Grammar<'a, ()> {
    move |input: &'a str| match input.strip_prefix(text) {
        Some(rest) => Ok((skip_trivia(rest), ())),
        None => mismatch(input, Expected::Token(text)),
    }
}

pub(super) fn keyword<'a>(text: &'static str) -> impl Grammar<'a, ()> {
    move |input: &'a str| match input.strip_prefix(text) {
        Some(rest) if !rest.starts_with(continues_word) => Ok((skip_trivia(rest), ())),
        _ => mismatch(input, Expected::Token(text)),
    }
}

/// The first character, which is ASCII, and those after it that `continues`. Bytes are quicker to scan than characters.
#[inline]
fn first_and_more(input: &str, continues: impl Fn(char) -> bool) -> Parsed<'_, &str> {
    let (taken, rest) =
        input.split_at(1 + input.bytes().skip(1).take_while(|byte| continues(char::from(*byte))).count());
    Ok((rest, taken))
}

#[inline]
pub(super) fn word(input: &str) -> Parsed<'_, &str> {
    if input.starts_with(starts_word) {
        first_and_more(input, continues_word)
    } else {
        mismatch(input, Expected::Unsaid)
    }
}

pub(super) fn identifier(input: &str) -> Parsed<'_, &str> {
    context("a name", token(word)).parse(input)
}

/// A name with its sigil, such as `%0`, `^bb0` or `#loc3`.
pub(super) fn prefixed<'a>(sigil: char) -> impl Grammar<'a, &'a str> {
    move |input| after_sigil(sigil, input)
}

#[inline]
fn after_sigil(sigil: char, input: &str) -> Parsed<'_, &str> {
    let continues = |c| continues_word(c) || c == '-';
    match input.strip_prefix(sigil) {
        Some(rest) if rest.starts_with(continues) => first_and_more(input, continues),
        _ => mismatch(input, Expected::Unsaid),
    }
}

/// This and the next two are most of the tokens of a program, so they do without combinators where they can.
#[inline]
pub(super) fn value_name(input: &str) -> Parsed<'_, &str> {
    match after_sigil('%', input) {
        Ok((rest, name)) => Ok((skip_trivia(rest), name)),
        Err(_) => mismatch(input, Expected::Described("a value such as `%0`")),
    }
}

/// `%name`, or `%name#index` for one of several results.
#[inline]
pub(super) fn value_use(input: &str) -> Parsed<'_, (&str, usize)> {
    let (rest, name) = value_name(input)?;
    let (rest, index) = rest.strip_prefix('#').map_or(Ok((rest, 0)), |rest| cut(count).parse(rest))?;
    Ok((rest, (name, index)))
}

/// `%name`, or `%name:count` for several results.
#[inline]
pub(super) fn result_group(input: &str) -> Parsed<'_, (&str, usize)> {
    let (rest, name) = value_name(input)?;
    let Some(rest) = rest.strip_prefix(':') else { return Ok((rest, (name, 1))) };
    let positive = context("a count of results", verify(count, |count| *count > 0));
    cut(positive).map(|count| (name, count)).parse(skip_trivia(rest))
}

fn count(input: &str) -> Parsed<'_, usize> {
    context("a number", token(character::u32)).map(|count| count as usize).parse(input)
}

pub(super) fn integer(input: &str) -> Parsed<'_, i64> {
    let hex = (opt(char('-')), tag("0x"), hex_digit1).map_opt(|(minus, _, digits)| {
        i64::try_from(i128::from_str_radix(digits, 16).ok()? * if minus.is_some() { -1 } else { 1 }).ok()
    });
    context("a 64-bit integer", token(alt((hex, character::i64)))).parse(input)
}

pub(super) fn integer_list(input: &str) -> Parsed<'_, Vec<i64>> {
    list("[", integer, "]").parse(input)
}

/// Any number of items, with commas between them, in brackets.
pub(super) fn list<'a, T>(
    open: &'static str,
    item: impl Grammar<'a, T>,
    close: &'static str,
) -> impl Grammar<'a, Vec<T>> {
    let items = terminated(separated_list1(punctuation(","), cut(item)), punctuation(close));
    preceded(punctuation(open), cut(alt((punctuation(close).map(|()| Vec::new()), items))))
}

/// A number as it is written. What it means depends on its type, which comes later.
#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    pub text: &'a str,
    pub form: NumberForm,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NumberForm {
    Boolean,
    Integer,
    Hex,
    Float,
}

pub(super) fn number(input: &str) -> Parsed<'_, Number<'_>> {
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    let decimal = (digit1, opt((char('.'), digit0)), opt(exponent)).map(|parts| match parts {
        (_, None, None) => NumberForm::Integer,
        _ => NumberForm::Float,
    });
    let signed = preceded(opt(char('-')), alt((value(NumberForm::Hex, (tag("0x"), hex_digit1)), decimal)));
    let boolean = value(NumberForm::Boolean, verify(word, |word| matches!(word, "true" | "false")));
    let (rest, form) = context("a number", alt((signed, boolean))).parse(input)?;
    Ok((skip_trivia(rest), Number { text: &input[..input.len() - rest.len()], form }))
}

/// The bytes that a quoted string stands for.
pub(super) fn string(input: &str) -> Parsed<'_, Vec<u8>> {
    let hex_pair =
        take_while_m_n(2, 2, |c: char| c.is_ascii_hexdigit()).map_opt(|pair| u8::from_str_radix(pair, 16).ok());
    let escape = alt((hex_pair, value(b'\n', char('n')), value(b'\t', char('t')), one_of("\"\\").map(|c| c as u8)));
    let escaped = preceded(char('\\'), cut(context(r#"`n`, `t`, `"`, `\` or two hex digits after `\`"#, escape)));
    let piece = alt((unescaped.map(|plain| (plain, None)), escaped.map(|byte| ("", Some(byte)))));
    let pieces = fold_many0(piece, Vec::new, |mut bytes, (plain, escaped): (&str, _)| {
        bytes.extend_from_slice(plain.as_bytes());
        bytes.extend(escaped);
        bytes
    });
    preceded(context("a string", char('"')), terminated(pieces, cut(punctuation("\"")))).parse(input)
}

/// The part of a string up to its next escape or its end. That of a literal may be gigabytes long.
fn unescaped(input: &str) -> Parsed<'_, &str> {
    let length = memchr::memchr3(b'"', b'\\', b'\n', input.as_bytes()).unwrap_or(input.len());
    if length == 0 { mismatch(input, Expected::Described("text")) } else { Ok((&input[length..], &input[..length])) }
}

/// A bare name, or a quoted one.
pub(super) fn name(input: &str) -> Parsed<'_, String> {
    let quoted = string.map_opt(|bytes| String::from_utf8(bytes).ok());
    context("a name", alt((identifier.map(str::to_owned), quoted))).parse(input)
}

pub(super) fn symbol(input: &str) -> Parsed<'_, String> {
    context("a symbol such as `@main`", preceded(char('@'), name)).parse(input)
}

/// A string with its quotes and escapes as they stand.
pub(super) fn raw_string(input: &str) -> Parsed<'_, &str> {
    let (rest, _) = (char('"'), many0_count(alt((unescaped, preceded(char('\\'), take(1usize)))))).parse(input)?;
    let Some(rest) = rest.strip_prefix('"') else { return unclosed(rest, "\"") };
    Ok((rest, &input[..input.len() - rest.len()]))
}

fn unclosed<'a, T>(at: &'a str, closer: &'static str) -> Parsed<'a, T> {
    Err(nom::Err::Failure(Mismatch { at, expected: Expected::Token(closer) }))
}

/// Everything from an opening bracket to its partner, unread.
pub(super) fn bracketed(input: &str) -> Parsed<'_, &str> {
    balanced(input, Slashes::StartComments)
}

#[derive(Clone, Copy, PartialEq)]
enum Slashes {
    StartComments,
    AreText,
}

/// `#dialect.name<...>` or `!dialect.name<...>` of a dialect that we do not know, whose own grammar decides what `//` is.
pub(super) fn foreign_item(input: &str) -> Parsed<'_, &str> {
    let is_foreign = |name: &str| !DIALECTS_WITH_COMMENTS.contains(&name[1..].split('.').next().unwrap_or_default());
    let (rest, _) =
        terminated(verify(alt((prefixed('#'), prefixed('!'))), is_foreign), peek(char('<'))).parse(input)?;
    let (rest, _) = balanced(rest, Slashes::AreText)?;
    Ok((rest, &input[..input.len() - rest.len()]))
}

fn balanced(input: &str, slashes: Slashes) -> Parsed<'_, &str> {
    if !input.starts_with(['<', '(', '[', '{']) {
        return mismatch(input, Expected::Described("an opening bracket"));
    }
    let (bytes, mut closers, mut at) = (input.as_bytes(), smallvec::SmallVec::<[&str; 8]>::new(), 0);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            // The comparisons of an affine set.
            b'<' | b'>' if bytes.get(at) == Some(&b'=') && closers.last() == Some(&")") => {}
            b'<' => closers.push(">"),
            b'(' => closers.push(")"),
            b'[' => closers.push("]"),
            b'{' => closers.push("}"),
            b'-' if bytes.get(at) == Some(&b'>') => at += 1,
            b'/' | b'#' | b'!' if slashes == Slashes::AreText => {}
            b'#' | b'!' => match foreign_item(&input[at - 1..]) {
                Ok((rest, _)) => at = input.len() - rest.len(),
                Err(nom::Err::Failure(mismatch)) => return Err(nom::Err::Failure(mismatch)),
                Err(_) => {}
            },
            b'/' if bytes.get(at) == Some(&b'/') => at = input.len() - skip_trivia(&input[at - 1..]).len(),
            b'"' => at = input.len() - raw_string(&input[at - 1..])?.0.len(),
            b'>' | b')' | b']' | b'}' => match closers.pop() {
                Some(closer) if closer.as_bytes() != [byte] => return unclosed(&input[at - 1..], closer),
                _ if closers.is_empty() => return Ok((&input[at..], &input[..at])),
                _ => {}
            },
            _ => {}
        }
    }
    unclosed(&input[input.len()..], closers.pop().unwrap_or_default())
}

/// A name, with or without a sigil, and the `<...>` that follows it: the extent of most types and attributes.
pub(super) fn parametric(input: &str) -> Parsed<'_, &str> {
    if let (rest, Some(whole)) = opt(foreign_item).parse(input)? {
        return Ok((skip_trivia(rest), whole));
    }
    let (rest, name) = alt((word, prefixed('!'), prefixed('#'))).parse(input)?;
    let is_spaced =
        !rest.starts_with('<') && BUILTIN_WITH_PARAMETERS.contains(&name) && skip_trivia(rest).starts_with('<');
    let opening = if is_spaced { skip_trivia(rest) } else { rest };
    let (rest, _) = if opening.starts_with('<') { bracketed(opening)? } else { (rest, "") };
    Ok((skip_trivia(rest), &input[..input.len() - rest.len()]))
}
