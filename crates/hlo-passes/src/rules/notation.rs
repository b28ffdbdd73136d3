//! Reading rules from text: the built-in table, and users' own.
//!
//! ```text
//! /// What it means.
//! name: pattern => replacement for CLASSES if a(x) && b(y) || c(root) when motive(x)
//! ```

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex, PoisonError};

use hlo_ir::{ElementClass, Elementwise, Span};
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{anychar, char, multispace1, one_of};
use nom::combinator::{consumed, not, opt, recognize, verify};
use nom::multi::{many0, many0_count, many1, separated_list0, separated_list1};
use nom::sequence::{preceded, terminated};
use nom::{Offset, Parser};

use super::conditions::CONDITIONS;
use crate::closest;
use crate::rewrite::{Author, Condition, Head, Pattern, Rule, ShapeOp};

/// These bound the time to index a rule, and the stack to match it.
const MAX_DEPTH: usize = 16;
const MAX_SPELLINGS: f64 = 4096.0;

const CLASSES: [(&str, ElementClass); 5] = [
    ("bool", ElementClass::Bool),
    ("signed", ElementClass::Signed),
    ("unsigned", ElementClass::Unsigned),
    ("float", ElementClass::Float),
    ("complex", ElementClass::Complex),
];

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct RuleError {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

/// Its name and its classes are empty where the text gives none.
pub struct ParsedRule {
    pub rule: Rule,
    pub span: Span,
}

struct Mistake<'a> {
    /// A part of the text.
    at: &'a str,
    message: String,
}

impl<'a> nom::error::ParseError<&'a str> for Mistake<'a> {
    fn from_error_kind(at: &'a str, _: nom::error::ErrorKind) -> Self {
        Self { at, message: String::new() }
    }

    fn append(_: &'a str, _: nom::error::ErrorKind, other: Self) -> Self {
        other
    }
}

type Parsed<'a, T> = nom::IResult<&'a str, T, Mistake<'a>>;

fn fail<T>(at: &str, message: String) -> Result<T, nom::Err<Mistake<'_>>> {
    Err(nom::Err::Failure(Mistake { at, message }))
}

pub fn parse_rules(text: &str) -> Result<Vec<ParsedRule>, RuleError> {
    let span = |part: &str| Span { start: text.offset(part) as u32, len: part.len().max(1) as u32 };
    let (mut rest, mut rules) = (text, Vec::new());
    loop {
        let (start, comments) = blank(rest).unwrap_or((rest, ""));
        if start.is_empty() {
            return Ok(rules);
        }
        let (after, rule) = rule(start).map_err(|error| match error {
            nom::Err::Error(it) | nom::Err::Failure(it) => {
                RuleError { span: span(it.at), message: it.message, help: None }
            }
            nom::Err::Incomplete(_) => unreachable!("the parsers are complete"),
        })?;
        let doc = comments.lines().filter_map(|line| line.trim_start().strip_prefix("///"));
        let doc = intern(&String::from_iter(doc.flat_map(|line| [line, "\n"])));
        rules.push(ParsedRule { rule: Rule { doc, ..rule }, span: span(&start[..start.offset(after)]) });
        rest = after;
    }
}

/// For a pattern in the project's own source.
pub fn parse_pattern(text: &str) -> Pattern {
    pattern(text, MAX_DEPTH).ok().expect("a test reads it").1
}

/// Names are kept for good, once each, so that a rule's name is as cheap to pass around as a pass's.
pub fn intern(text: &str) -> &'static str {
    static NAMES: LazyLock<Mutex<HashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(text).copied().unwrap_or_else(|| {
        let name: &str = text.to_owned().leak();
        names.insert(name);
        name
    })
}

fn blank(input: &str) -> Parsed<'_, &str> {
    let comment = preceded(alt((tag("//"), tag("#"))), take_till(|c| c == '\n' || c == '\r'));
    recognize(many0_count(alt((multispace1, comment)))).parse(input)
}

fn symbol<'a>(text: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Mistake<'a>> {
    preceded(blank, tag(text))
}

/// A name or a number.
fn word(input: &str) -> Parsed<'_, &str> {
    preceded(blank, take_while1(|c: char| c.is_alphanumeric() || "_.+-".contains(c))).parse(input)
}

/// It may follow a comma. A word before a colon is the name of the next rule.
fn keyword<'a>(text: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Mistake<'a>> {
    terminated(preceded(opt(symbol(",")), verify(word, move |word: &str| word == text)), not(char(':')))
}

/// Makes a miss of `parser` a mistake, which blames the next token, or the last one at the end of the text.
fn expect<'a, T>(
    what: &'static str,
    mut parser: impl Parser<&'a str, Output = T, Error = Mistake<'a>>,
) -> impl FnMut(&'a str) -> Parsed<'a, T> {
    move |input| match parser.parse(input) {
        Err(nom::Err::Error(_)) => match alt((word, preceded(blank, recognize(anychar)))).parse(input) {
            Ok((_, found @ "\x1b")) => fail(found, format!("expected {what}, found a terminal's colour code")),
            Ok((_, found)) if found.starts_with(char::is_control) => {
                fail(found, format!("expected {what}, found {found:?}"))
            }
            Ok((_, found)) => fail(found, format!("expected {what}, found `{found}`")),
            Err(_) => fail(&input[..0], format!("expected {what}, but the text ends")),
        },
        other => other,
    }
}

fn rule(input: &str) -> Parsed<'_, Rule> {
    let (rest, name) = opt(terminated(word, symbol(":"))).parse(input)?;
    let (rest, (left, pattern)) = side(rest)?;
    let (rest, _) = expect("`=>`", symbol("=>"))(rest)?;
    let (rest, (right, replacement)) = side(rest)?;
    check_sides((left, &pattern), (right, &replacement))?;
    let class = |input| {
        let (rest, name) = terminated(preceded(opt(symbol(",")), word), not(char(':'))).parse(input)?;
        let found = CLASSES.iter().find(|(known, _)| *known == name);
        found.map(|(_, class)| (rest, *class)).ok_or(nom::Err::Error(Mistake { at: name, message: String::new() }))
    };
    let classes = expect("`bool`, `signed`, `unsigned`, `float` or `complex`", many1(class));
    let (rest, classes) = opt(preceded(keyword("for"), classes)).parse(rest)?;
    let condition = |input| condition(input, &pattern);
    let alternatives = separated_list1(symbol("||"), separated_list1(symbol("&&"), condition));
    let (rest, precondition) = opt(preceded(keyword("if"), alternatives)).parse(rest)?;
    let (rest, motive) = terminated(opt(preceded(keyword("when"), condition)), opt(symbol(";"))).parse(rest)?;
    let (name, classes, precondition) =
        (intern(name.unwrap_or("")), classes.unwrap_or_default(), precondition.unwrap_or_default());
    Ok((rest, Rule { name, doc: "", pattern, replacement, classes, precondition, motive, author: Author::Project }))
}

/// A pattern and its text.
fn side(input: &str) -> Parsed<'_, (&str, Pattern)> {
    preceded(blank, consumed(expect("a pattern, such as `(add x 0)`", |it| pattern(it, MAX_DEPTH)))).parse(input)
}

fn pattern(input: &str, depth: usize) -> Parsed<'_, Pattern> {
    let Ok((rest, opening)) = preceded(blank, recognize(one_of("(["))).parse(input) else { return leaf(input) };
    let Some(depth) = depth.checked_sub(1) else {
        return fail(opening, format!("this is nested over {MAX_DEPTH} deep"));
    };
    let mut parts = many0(|it| pattern(it, depth));
    if opening == "[" {
        let (rest, choices) = terminated(parts, expect("a pattern or `]`", symbol("]"))).parse(rest)?;
        return if choices.is_empty() {
            fail(opening, "this choice is empty".to_owned())
        } else {
            Ok((rest, Pattern::Choice(choices)))
        };
    }
    let (rest, name) = expect("the name of an op", word)(rest)?;
    let (head, (rest, operands)) = (head(name)?, parts.parse(rest)?);
    let (rest, _) = expect("an operand or `)`", symbol(")"))(rest)?;
    if operands.len() != head.arity() {
        let plural = if head.arity() == 1 { "" } else { "s" };
        return fail(name, format!("`{head}` takes {} operand{plural}, not {}", head.arity(), operands.len()));
    }
    Ok((rest, Pattern::Op(head, operands)))
}

fn leaf(input: &str) -> Parsed<'_, Pattern> {
    let (rest, text) = word(input)?;
    let is_name = text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    match text.parse::<f64>() {
        Ok(number) if !number.is_nan() && (!is_name || text == "inf") => Ok((rest, Pattern::Number(number))),
        _ if text == "root" => fail(text, "`root` names the whole match, and only in a condition".to_owned()),
        _ if is_name => Ok((rest, Pattern::named(intern(text)))),
        _ => fail(text, format!("`{text}` is neither a name nor a number")),
    }
}

fn head(text: &str) -> Result<Head, nom::Err<Mistake<'_>>> {
    let plain = ["stablehlo.", "chlo."].iter().find_map(|dialect| text.strip_prefix(dialect)).unwrap_or(text);
    let (name, label) = plain.split_once('.').unwrap_or((plain, ""));
    use Elementwise::{Complex, Convert, Imag, IsFinite, IsInf, IsNegInf, IsPosInf, Real};
    match Head::named(name) {
        Some(Head::Elementwise(Complex | Convert | Imag | IsFinite | IsInf | IsNegInf | IsPosInf | Real)) => {
            fail(text, format!("`{name}` changes the element type, and all the values of a rule have one"))
        }
        Some(Head::Shaped(op, _)) => Ok(Head::Shaped(op, intern(label))),
        Some(head) if label.is_empty() => Ok(head),
        Some(_) => fail(text, format!("`{name}` has no attributes, and so takes no label")),
        None => {
            let known = Vec::from_iter(Head::all().map(|head| head.to_string()));
            let is_short_for =
                |known: &&str| known.strip_prefix(name).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
            let names = || known.iter().map(String::as_str);
            fail(
                text,
                format!("a rule cannot name `{name}`{}", hint(names().find(is_short_for).or(closest(name, names())))),
            )
        }
    }
}

fn hint(closest: Option<&str>) -> String {
    closest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

fn condition<'a>(input: &'a str, pattern: &Pattern) -> Parsed<'a, Condition> {
    let (rest, name) = expect("a condition, such as `finite(x)`", word)(input)?;
    let Some(known) = CONDITIONS.iter().find(|known| known.name == name) else {
        // The nearest spelling to `nonzero` would be its opposite.
        let meant = name.strip_prefix("non").or(name.strip_prefix("not")).map(|rest| format!("never_{rest}"));
        let hint = hint(closest(meant.as_deref().unwrap_or(name), CONDITIONS.iter().map(|it| it.name)));
        return fail(name, format!("there is no condition `{name}`{hint}"));
    };
    let (rest, _) = expect("`(`", symbol("("))(rest)?;
    let (rest, arguments) = terminated(separated_list0(symbol(","), word), expect("`)`", symbol(")"))).parse(rest)?;
    if arguments.len() != known.parameters.len() {
        return fail(name, format!("this is written `{name}({})`", known.parameters.join(", ")));
    }
    for (argument, parameter) in arguments.iter().zip(known.parameters) {
        let leaf = Pattern::named(intern(argument));
        if parameter.starts_with(char::is_uppercase) && !matches!(leaf, Pattern::Constant(_)) {
            return fail(argument, format!("`{name}` takes a constant here, whose name is a capital"));
        } else if *argument != "root" && !always_has(pattern, &|node| *node == leaf) {
            return fail(argument, format!("the pattern does not always bind `{argument}`"));
        }
    }
    let arguments = arguments.into_iter().map(intern).collect();
    Ok((rest, Condition { name: known.name, arguments, holds: known.holds }))
}

fn check_sides<'a>(
    (left, pattern): (&'a str, &Pattern),
    (right, replacement): (&'a str, &Pattern),
) -> Result<(), nom::Err<Mistake<'a>>> {
    fn is_op(pattern: &Pattern) -> bool {
        matches!(pattern, Pattern::Op(..)) || matches!(pattern, Pattern::Choice(all) if all.iter().all(is_op))
    }
    if !is_op(pattern) {
        return fail(left, "a pattern starts with an op, as in `(add x 0)`".to_owned());
    } else if pattern.spelling_count() > MAX_SPELLINGS {
        return fail(
            left,
            format!("this has over {MAX_SPELLINGS} spellings, by its choices and its operands that commute"),
        );
    }
    for node in replacement.nodes() {
        let problem = match node {
            Pattern::Choice(_) => "a replacement cannot have a choice".to_owned(),
            Pattern::Variable(_) | Pattern::Constant(_) if !always_has(pattern, &|other| other == node) => {
                format!("the pattern does not always bind `{node}`")
            }
            Pattern::Op(head @ Head::Shaped(op, _), _)
                if *op != ShapeOp::Matmul
                    && !always_has(pattern, &|it| matches!(it, Pattern::Op(other, _) if other == head)) =>
            {
                format!("the pattern has no `{head}` to take the attributes from")
            }
            _ => continue,
        };
        return fail(right, problem);
    }
    Ok(())
}

/// Whether each spelling of `pattern` has such a node.
fn always_has(pattern: &Pattern, is_wanted: &dyn Fn(&Pattern) -> bool) -> bool {
    match pattern {
        Pattern::Choice(choices) => choices.iter().all(|choice| always_has(choice, is_wanted)),
        Pattern::Op(_, operands) if operands.iter().any(|operand| always_has(operand, is_wanted)) => true,
        _ => is_wanted(pattern),
    }
}
