//! The one error type.

use std::fmt;

use miette::{Diagnostic, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

/// More errors than this scroll the first, which matters most, off the screen.
pub(crate) const MAX_SHOWN: usize = 10;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where.
///
/// It displays as one line. As a [`miette::Diagnostic`] it also has the source line, and the module's other errors.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    position: Option<Position>,
    excerpt: Option<Excerpt>,
    help: Option<String>,
    others: Vec<Error>,
}

/// The stage that an [`Error`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not StableHLO.
    Syntax,
    /// The module breaks a rule of the specification.
    Verify,
    /// A pipeline or an option is misspelt, or a call is out of place.
    Usage,
    /// A pass or the code generator cannot handle the module.
    Compile,
    /// A tensor is malformed, or does not fit the function that it is given to.
    Input,
    /// The device is missing, or has failed.
    Device,
    /// The program could not be run to its end.
    Run,
    /// The compiler is at fault, and not what it was given.
    Internal,
    /// An op of a [`FusionDefinition`](crate::FusionDefinition) does not take the element types that it is given.
    Type,
    /// An op of a definition does not take the shapes or the axes that it is given.
    Shape,
    /// A definition is longer, or an open size is larger, than it may be.
    Limit,
}

/// A place in a module's text, or in the Rust source of a definition.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The name that was given to [`Module::parse`](crate::Module::parse), or that of the Rust file.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            position: None,
            excerpt: None,
            help: None,
            others: Vec::new(),
        }))
    }

    pub(crate) fn with_excerpt(mut self, excerpt: Option<Excerpt>) -> Self {
        self.0.position = excerpt.as_ref().map(|excerpt| excerpt.position.clone());
        self.0.excerpt = excerpt;
        self
    }

    /// Places it in a text that is not at hand to quote.
    pub(crate) fn at(mut self, position: Option<Position>) -> Self {
        self.0.position = position;
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Says what part of a file it is about.
    pub(crate) fn within(mut self, part: impl fmt::Display) -> Self {
        self.0.message = format!("{part}: {}", self.0.message);
        self
    }

    pub(crate) fn followed_by(mut self, other: Self) -> Self {
        self.0.others.push(other);
        self
    }

    /// The stage that failed.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, without the position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it went wrong, if a part of the text or a line of Rust is to blame.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// The later errors of the same module, up to a limit.
    pub fn others(&self) -> &[Self] {
        &self.0.others
    }
}

impl Position {
    pub(crate) fn of(caller: &std::panic::Location<'_>) -> Self {
        Self { file: caller.file().to_owned(), line: caller.line() as usize, column: caller.column() as usize }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = self.position() {
            write!(f, "{position}: ")?;
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.0.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.0.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(self.0.excerpt.as_ref()?.blamed))))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        let others = self.0.others.iter().take(MAX_SHOWN - 1).map(|other| other as &dyn Diagnostic);
        if self.0.others.is_empty() { None } else { Some(Box::new(others)) }
    }
}

/// One line of a text, or the part of it around a fault.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub position: Position,
    pub line: String,
    /// A part of `line`.
    pub blamed: SourceSpan,
}

impl SourceCode for Excerpt {
    fn read_span(&self, _: &SourceSpan, _: usize, _: usize) -> Result<Box<dyn SpanContents<'_> + '_>, MietteError> {
        let Position { file, line, column } = self.position.clone();
        let whole = (0, self.line.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(file, self.line.as_bytes(), whole, line - 1, column - 1, 1)))
    }
}
