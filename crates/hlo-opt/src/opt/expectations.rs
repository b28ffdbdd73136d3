//! `--verify-diagnostics`: comments such as `// expected-error@+1 {{text}}`, held against what was reported.

use std::sync::LazyLock;

use clap::ValueEnum;
use hlo::Error;
use miette::{Result, bail, miette};
use regex_lite::{Captures, Regex};

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"expected-(error|warning|note|remark)(-re)? *(?:@([+-][0-9]{1,9}|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    Regex::new(pattern).expect("the pattern is fixed")
});

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Strictness {
    All,
    OnlyExpected,
    AnyWording,
}

struct Expectation<'a> {
    comment_line: usize,
    /// `None` for a message with no position.
    line: Option<usize>,
    severity: &'a str,
    text: &'a str,
    pattern: Regex,
}

pub fn check(name: &str, text: &str, error: Option<&Error>, warnings: &[Error], strictness: Strictness) -> Result<()> {
    let errors = error.into_iter().flat_map(|first| [first].into_iter().chain(first.others()));
    let reported: Vec<(&str, &Error)> =
        errors.map(|error| ("error", error)).chain(warnings.iter().map(|warning| ("warning", warning))).collect();
    let mut expectations = expectations(name, text)?;
    if strictness == Strictness::AnyWording {
        // Our messages have no notes: those are a part of upstream's wording.
        expectations.retain(|expected| expected.severity != "note");
    }
    let fits = |expected: &Expectation, (severity, found): &(&str, &Error)| {
        expected.severity == *severity
            && expected.line == found.position().map(|position| position.line)
            && (strictness == Strictness::AnyWording || expected.pattern.is_match(found.message()))
    };

    let mut faults = Vec::new();
    for expected in expectations.iter().filter(|expected| !reported.iter().any(|found| fits(expected, found))) {
        let Expectation { comment_line, severity, text, .. } = expected;
        faults.push(format!("{name}:{comment_line}: expected {severity} \"{text}\" was not produced"));
    }
    if strictness != Strictness::OnlyExpected {
        let unexpected = reported.iter().filter(|found| !expectations.iter().any(|expected| fits(expected, found)));
        faults.extend(unexpected.map(|(severity, found)| format!("unexpected {severity}: {found}")));
    }
    if !faults.is_empty() {
        bail!("{}", faults.join("\n"));
    }
    Ok(())
}

fn expectations<'a>(name: &str, text: &'a str) -> Result<Vec<Expectation<'a>>> {
    let comment = |line: &'a str| line.contains("expected-").then(|| COMMENT.captures(line)).flatten();
    let comments: Vec<Option<Captures>> = text.lines().map(comment).collect();
    let is_plain = |line: &usize| comments[line - 1].is_none();
    let expectation = |comment_line: usize, comment: &Captures<'a>| {
        let part = |index| comment.get(index).map_or("", |part| part.as_str());
        let line = match part(3) {
            "unknown" => None,
            "above" => (1..comment_line).rfind(is_plain),
            "below" => (comment_line..=comments.len()).find(is_plain),
            offset => comment_line.checked_add_signed(offset.parse().unwrap_or(0)),
        };
        let pattern = if part(2).is_empty() { regex_lite::escape(part(4)) } else { with_patterns(part(4)) };
        let pattern = Regex::new(&pattern).map_err(|error| miette!("{name}:{comment_line}: bad pattern: {error}"))?;
        Ok(Expectation { comment_line, line, severity: part(1), text: part(4), pattern })
    };
    (1..).zip(&comments).filter_map(|(line, comment)| Some(expectation(line, comment.as_ref()?))).collect()
}

/// The regular expression for plain text that has some between `{{` and `}}`.
fn with_patterns(text: &str) -> String {
    let piece = |piece: &str| match piece.split_once("}}") {
        Some((pattern, plain)) => format!("(?:{pattern}){}", regex_lite::escape(plain)),
        None => regex_lite::escape(piece),
    };
    text.split("{{").map(piece).collect()
}
