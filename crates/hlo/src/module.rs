//! A program, and the text that it came from.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use hlo_analysis::{endless_recursions, expanded_sizes};
use hlo_ir::{Location, Trait, VerifyError};

use crate::error::MAX_SHOWN;
use crate::source::Source;
use crate::{Error, ErrorKind, Result};

/// Placing an error or a warning takes a pass over the text, so their number has a limit.
const MAX_KEPT: usize = 100;
/// Far more than any model has outside its loops.
const MAX_EXPANDED_OPS: u64 = 100_000_000;

/// A verified StableHLO program. It displays as the text that MLIR prints.
#[derive(Clone)]
pub struct Module {
    pub(crate) ir: hlo_ir::Module,
    pub(crate) source: Arc<Source>,
}

/// How [`Module::print`] writes. The default is what the module displays as.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Whether every op takes the generic form, `"name"(...)`.
    pub generic: bool,
    /// Whether, and how, each op has its `loc(...)`.
    pub locations: LocationStyle,
    /// A literal with more elements than this, unless it is a splat, is written without them.
    pub most_elements: Option<usize>,
    /// A resource whose text is longer than this is left out.
    pub longest_resource: Option<usize>,
}

/// How locations are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LocationStyle {
    /// Not at all.
    #[default]
    Omitted,
    /// As `loc(#loc3)`, with the definitions around the module.
    Aliased,
    /// In full, where they are used.
    Inline,
}

impl Module {
    /// Reads and verifies StableHLO text, MLIR bytecode, a portable artifact, or the function in a [`JaxArtifact`](crate::JaxArtifact).
    /// Errors call it `name`. Text is UTF-8, or UTF-16 with a byte order mark, and must have a module or a function.
    ///
    /// ```
    /// let error = hlo::Module::parse("bad.mlir", "func.func @main() {\n  return %x : tensor<f32>\n}").unwrap_err();
    /// assert_eq!(error.kind(), hlo::ErrorKind::Syntax);
    /// assert_eq!(error.position().unwrap().to_string(), "bad.mlir:2:10");
    /// ```
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<Self> {
        let _span = tracing::info_span!("parse", file = %name).entered();
        let (source, ir) = Source::parse(name, text.as_ref())?;
        let module = Self { ir, source: Arc::new(source) };
        let errors = tracing::info_span!("verify").in_scope(|| hlo_ir::verify(&module.ir)).err().unwrap_or_default();
        module.summarize(&errors).map_or(Ok(module), Err)
    }

    /// The name that was given to [`Module::parse`].
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// What is allowed but may be a mistake: each `stablehlo.` op that is not known.
    pub fn warnings(&self) -> Vec<Error> {
        let warnings = hlo_syntax::unknown_op_warnings(&self.ir).into_iter().take(MAX_KEPT);
        warnings.map(|warning| self.source.error(ErrorKind::Syntax, warning.span, warning.message)).collect()
    }

    /// The text that MLIR prints with the same choices.
    ///
    /// ```
    /// let module = hlo::Module::parse("empty.mlir", "module {} loc(\"model\")")?;
    /// let mut options = hlo::PrintOptions::default();
    /// options.locations = hlo::LocationStyle::Inline;
    /// assert_eq!(module.print(&options), "module {\n} loc(\"model\")\n");
    /// # Ok::<(), hlo::Error>(())
    /// ```
    pub fn print(&self, options: &PrintOptions) -> String {
        let _span = tracing::info_span!("print").entered();
        let is_inline = options.locations == LocationStyle::Inline;
        let debug_info = hlo_syntax::DebugInfo { file: self.name(), source: &self.source.text, is_inline };
        let options = hlo_syntax::PrintOptions {
            is_generic: options.generic,
            debug_info: (options.locations != LocationStyle::Omitted).then_some(debug_info),
            most_elements: options.most_elements,
            longest_resource: options.longest_resource,
        };
        hlo_syntax::print_with(&self.ir, options)
    }

    /// Whether anything has a `loc(...)` other than `unknown`, which printing it by default would lose.
    pub fn has_locations(&self) -> bool {
        let is_stated = |location: &Location| location.origin.is_some() && !location.is_unknown();
        let has_any = |function: &hlo_ir::Function| {
            let ops = function.walk(function.body()).map(|op| function.op_location(op));
            let arguments = function.arguments(function.body()).iter().map(|it| function.value_location(*it));
            [&function.location].into_iter().chain(arguments).chain(ops).any(is_stated)
        };
        self.ir.walk().any(|module| is_stated(&module.location) || module.functions().any(has_any))
    }

    /// How many ops of each name the functions hold, returns aside.
    pub fn op_counts(&self) -> BTreeMap<&str, usize> {
        let kinds =
            self.ir.walk().flat_map(hlo_ir::Module::functions).flat_map(|it| it.walk(it.body()).map(|op| it.kind(op)));
        let mut counts = BTreeMap::new();
        kinds.filter(|kind| !kind.has(Trait::Terminator)).for_each(|kind| *counts.entry(kind.name()).or_default() += 1);
        counts
    }

    /// The module to show or compile where only one can be: the first that has `@main`, or else any function.
    pub(crate) fn principal(&self) -> &hlo_ir::Module {
        let with_main = self.ir.walk().find(|module| module.function("main").is_some());
        with_main.or_else(|| self.ir.walk().find(|module| module.functions().len() > 0)).unwrap_or(&self.ir)
    }

    /// Refuses to run a function whose calls would never end, or multiply to more ops than a run would get through.
    pub(crate) fn check_calls<'a>(&self, entries: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let (endless, sizes) = (endless_recursions(&self.ir), expanded_sizes(&self.ir));
        for entry in entries.into_iter().filter_map(|name| self.ir.function(name)) {
            let problem = match entry.name() {
                name if endless.contains(name) => "it starts a recursion that never ends".to_owned(),
                name if sizes[name] > MAX_EXPANDED_OPS => {
                    format!("its calls expand to more than {MAX_EXPANDED_OPS} ops")
                }
                _ => continue,
            };
            let message = format!("cannot run `@{}`: {problem}", entry.name());
            return Err(self.error_at(ErrorKind::Compile, &entry.location, message));
        }
        Ok(())
    }

    /// Refuses to compile or analyse a module in which it is not known what some body gives.
    pub(crate) fn check_terminators(&self) -> Result<()> {
        let Some((function, op)) = self.ir.unknown_terminator() else { return Ok(()) };
        let message =
            format!("the unknown op `{}` ends this body, so its results are not known", function.kind(op).name());
        Err(self.error_at(ErrorKind::Compile, function.op_location(op), message))
    }

    /// An error that quotes the text at `location`.
    pub(crate) fn error_at(&self, kind: ErrorKind, location: &Location, message: impl Into<String>) -> Error {
        self.source.error_at(kind, location, message)
    }

    fn summarize(&self, errors: &[VerifyError]) -> Option<Error> {
        let located = errors.iter().map(|error| self.error_at(ErrorKind::Verify, &error.location, &error.message));
        let first = located.take(MAX_KEPT).reduce(Error::followed_by)?;
        if errors.len() <= MAX_SHOWN {
            return Some(first);
        }
        Some(first.with_help(format!("these are the first {MAX_SHOWN} of {} errors", errors.len())))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hlo_syntax::print(&self.ir))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("name", &self.name()).finish_non_exhaustive()
    }
}
