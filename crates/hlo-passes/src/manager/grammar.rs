//! The text of a pipeline: `a,b{key=value},group(c,d)`. Every name and value is a slice of it, for errors to quote.

use nom::branch::alt;
use nom::bytes::complete::{is_not, take_till, take_while, take_while1};
use nom::character::complete::{char, multispace0};
use nom::combinator::{consumed, cut, eof, opt, recognize, verify};
use nom::multi::{many0, many0_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

/// Groups and brackets recurse.
const MAX_DEPTH: usize = 64;

pub(super) struct Item<'a> {
    pub name: &'a str,
    pub options: Vec<Word<'a>>,
    /// What it has in round brackets.
    pub inner: Option<Vec<Item<'a>>>,
}

/// `key=value`, or a lone word: a flag, or one more item of the list before it.
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub key: Option<&'a str>,
    pub value: &'a str,
}

/// The error is the text from where it stops making sense.
pub(super) fn pipeline(text: &str) -> Result<Vec<Item<'_>>, &str> {
    match terminated(|input| items(input, 0), eof).parse(text) {
        Ok((_, items)) => Ok(items),
        Err(nom::Err::Error(error) | nom::Err::Failure(error)) => Err(error.input),
        Err(nom::Err::Incomplete(_)) => Err(&text[text.len()..]),
    }
}

fn name(input: &str) -> IResult<&str, &str> {
    take_while1(|c: char| c.is_alphanumeric() || "-_.".contains(c))(input)
}

fn separators(input: &str) -> IResult<&str, &str> {
    take_while(|c: char| c == ',' || c.is_whitespace())(input)
}

fn items(input: &str, depth: usize) -> IResult<&str, Vec<Item<'_>>> {
    let options = delimited((char('{'), separators), many0(terminated(word, separators)), cut(char('}')));
    let inner = delimited(verify(char('('), |_| depth < MAX_DEPTH), |input| items(input, depth + 1), cut(char(')')));
    let ending = alt((recognize((char(','), separators)), eof, nom::combinator::peek(recognize(char(')')))));
    let item = (terminated(name, multispace0), opt(options), opt(inner), multispace0, cut(ending));
    let item = item.map(|(name, options, inner, ..)| Item { name, options: options.unwrap_or_default(), inner });
    preceded(separators, many0(item)).parse(input)
}

fn word(input: &str) -> IResult<&str, Word<'_>> {
    let quoted = |quote| delimited(char(quote), take_till(move |c| c == quote), cut(char(quote)));
    let braced = delimited(char('{'), |input| balanced(input, 1), cut(char('}')));
    let value = alt((quoted('\''), quoted('"'), braced, |input| balanced(input, 0)));
    let word = verify(consumed((opt(terminated(name, char('='))), value)), |(text, _): &(&str, _)| !text.is_empty());
    word.map(|(text, (key, value))| Word { text, key, value }).parse(input)
}

/// Text whose brackets match, as in a type. Outside any, it ends at a comma or a space.
fn balanced(input: &str, depth: usize) -> IResult<&str, &str> {
    let group = |open, close| {
        recognize((
            verify(char(open), move |_| depth < MAX_DEPTH),
            move |input| balanced(input, depth + 1),
            cut(char(close)),
        ))
    };
    let plain = is_not(if depth == 0 { "<>{}, \t\r\n" } else { "<>{}" });
    recognize(many0_count(alt((plain, group('<', '>'), group('{', '}'))))).parse(input)
}
