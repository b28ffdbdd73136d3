//! Users' own rewrite rules.

use std::fmt;
use std::sync::Arc;

use hlo_passes::{RuleError, UsersRule};

use crate::source::Source;
use crate::{Error, ErrorKind, FpMode, Result};

/// Rules that have been read, and tested against the interpreter.
/// [`Pipeline::with_rules`](crate::Pipeline::with_rules) applies them.
///
/// ```
/// use hlo::{FpMode, Rules};
///
/// let rules = Rules::parse("mine.rules", "cancel: (subtract (add x y) y) => x")?;
/// assert!(rules.check(FpMode::Fast).is_ok());
/// assert!(rules.check(FpMode::Safe).unwrap_err().message().contains("is unsound for f32"));
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone)]
pub struct Rules {
    pub(crate) rules: Arc<[UsersRule]>,
    source: Arc<Source>,
}

impl Rules {
    /// Reads rules in the notation of `docs/rules.md`: UTF-8, or UTF-16 with a byte order mark. Errors call it `name`.
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<Self> {
        let (source, built_in) = (Source::of_text(name, text.as_ref())?, RuleDescription::built_in());
        let rules = hlo_passes::load_rules(&source.text, |name| built_in.iter().any(|rule| rule.name == name));
        let rules = rules.map_err(|error| placed(&source, ErrorKind::Syntax, error))?;
        Ok(Self { rules: rules.into(), source: Arc::new(source) })
    }

    /// Fails, with a counterexample, if a rule is unsound in `fp`. A pipeline that has them does this as it starts.
    pub fn check(&self, fp: FpMode) -> Result<()> {
        self.admit(fp).map(drop)
    }

    pub(crate) fn admit(&self, fp: FpMode) -> Result<Vec<hlo_passes::Rule>> {
        let admitted = Vec::from_iter(self.rules.iter().map(|rule| rule.admit(fp.internal())));
        let errors =
            admitted.iter().filter_map(|it| Some(placed(&self.source, ErrorKind::Verify, it.as_ref().err()?.clone())));
        errors.reduce(Error::followed_by).map_or_else(|| Ok(admitted.into_iter().flatten().flatten().collect()), Err)
    }
}

fn placed(source: &Source, kind: ErrorKind, RuleError { span, message, help }: RuleError) -> Error {
    help.into_iter().fold(source.error(kind, span, message), Error::with_help)
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rules.iter().map(UsersRule::name)).finish()
    }
}

/// A rewrite that passes apply wherever it fits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleDescription {
    /// Its spelling in [`Pipeline::without_rules`](crate::Pipeline::without_rules) and
    /// [`Report::rule_counts`](crate::Report::rule_counts).
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: String,
}

impl RuleDescription {
    pub(crate) fn built_in() -> Vec<Self> {
        let functions = hlo_passes::all_shape_rules().into_iter().map(|rule| (rule.name, rule.doc));
        let identities = hlo_passes::all_rules().into_iter().map(|rule| (rule.name, rule.doc));
        let costed = hlo_passes::all_costed_rewrites().into_iter().map(|rule| (rule.name, rule.doc));
        identities.chain(functions).chain(costed).map(|(name, doc)| Self::new(name, doc)).collect()
    }

    pub(crate) fn new(name: &'static str, doc: &str) -> Self {
        let first_paragraph = doc.lines().map(str::trim).take_while(|line| !line.is_empty());
        Self { name, summary: Vec::from_iter(first_paragraph).join(" ") }
    }
}
