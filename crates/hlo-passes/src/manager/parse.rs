//! Reading a pipeline from text.

use super::{NamedPass, Stage};
use crate::{OptionValue, PassInfo, Settings, closest};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct PipelineError {
    pub message: String,
}

fn error<T>(message: String) -> Result<T, PipelineError> {
    Err(PipelineError { message })
}

/// What MLIR's pipelines nest their passes in. Each pass of ours takes the whole module.
const ANCHORS: [&str; 3] = ["builtin.module", "func.func", "any"];

pub(super) fn stages(pipeline: &str, registry: &[PassInfo]) -> Result<Vec<Stage>, PipelineError> {
    let stage = |text: &str| match inside(text, "repeat") {
        Some(inner) => {
            let passes = flat_items(inner, &["repeat"])?.into_iter().map(|text| pass(text, registry));
            passes.collect::<Result<_, _>>().map(Stage::Repeat)
        }
        None => pass(text, registry).map(Stage::Once),
    };
    flat_items(pipeline, &[])?.into_iter().map(stage).collect()
}

/// The items of `text`, with its own items in the place of each alias, anchor and `other_groups`.
///
/// The options of an alias tune upstream's pass, and are dropped.
fn flat_items<'a>(text: &'a str, other_groups: &[&str]) -> Result<Vec<&'a str>, PipelineError> {
    let (mut flat, mut pending) = (Vec::new(), items(text)?);
    while let Some(item) = pending.pop() {
        let alias = ALIASES.iter().find(|(name, _)| *name == name_and_options(item).0).map(|(_, meaning)| *meaning);
        match alias.or_else(|| ANCHORS.iter().chain(other_groups).find_map(|group| inside(item, group))) {
            Some(inner) => pending.extend(items(inner)?),
            None => flat.push(item),
        }
    }
    flat.reverse();
    Ok(flat)
}

/// What `text` has in the brackets of `group(...)`.
fn inside<'a>(text: &'a str, group: &str) -> Option<&'a str> {
    text.strip_prefix(group)?.trim_start().strip_prefix('(')?.strip_suffix(')')
}

fn name_and_options(text: &str) -> (&str, &str) {
    let (name, options) = text.strip_suffix('}').and_then(|rest| rest.split_once('{')).unwrap_or((text, ""));
    (name.trim(), options)
}

/// The pieces between commas that no bracket encloses, without the empty ones.
fn items(text: &str) -> Result<Vec<&str>, PipelineError> {
    let mut depth = 0isize;
    let ends_item = |c: char| {
        depth += isize::from("({".contains(c)) - isize::from(")}".contains(c));
        c == ',' && depth == 0
    };
    let items = text.split(ends_item).map(str::trim).filter(|item| !item.is_empty()).collect();
    if depth == 0 { Ok(items) } else { error(format!("the brackets of `{text}` do not match")) }
}

fn pass(text: &str, registry: &[PassInfo]) -> Result<NamedPass, PipelineError> {
    let (name, options) = name_and_options(text);
    let Some(info) = registry.iter().find(|info| info.name == name) else {
        let known = registry.iter().map(|info| info.name).chain(ALIASES.iter().map(|(alias, _)| *alias));
        return error(format!("there is no pass `{name}`; {}", hint(name, known)));
    };
    let options = options.split([',', ' ']).filter(|option| !option.is_empty());
    let settings = Settings(options.map(|option| setting(option, info)).collect::<Result<_, _>>()?);
    Ok(NamedPass { name: info.name, pass: (info.build)(&settings) })
}

fn setting(text: &str, pass: &PassInfo) -> Result<(&'static str, OptionValue), PipelineError> {
    let (key, value) = text.split_once('=').unwrap_or((text, ""));
    let Some(option) = pass.options.iter().find(|option| option.name == key) else {
        let hint = hint(key, pass.options.iter().map(|option| option.name));
        return error(format!("`{}` has no option `{key}`; {hint}", pass.name));
    };
    let (parsed, expected) = match option.default {
        OptionValue::Flag(_) if key == text => (Some(OptionValue::Flag(true)), ""),
        OptionValue::Flag(_) => (value.parse().ok().map(OptionValue::Flag), "`true` or `false`"),
        OptionValue::Count(_) => (value.parse().ok().map(OptionValue::Count), "a whole number"),
        OptionValue::Text(_) => (Some(OptionValue::Text(value.to_owned().into())), ""),
    };
    match parsed {
        Some(value) => Ok((option.name, value)),
        None => error(format!("the option `{key}` of `{}` expects {expected}, found `{value}`", pass.name)),
    }
}

/// The known name that `wrong` most resembles, or else all of them.
fn hint<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.collect();
    match closest(wrong, known.iter().copied()) {
        Some(closest) => format!("did you mean `{closest}`?"),
        None if known.is_empty() => "it takes none".to_owned(),
        None => format!("choose from {}", known.join(", ")),
    }
}

/// Upstream's names for its passes, each with the passes of ours that do that job. None changes a rounding.
pub const ALIASES: &[(&str, &str)] = &[
    ("canonicalize", "repeat(simplify{strict=true},dce)"),
    ("stablehlo-aggressive-simplification", "repeat(simplify{strict=true},dce)"),
    ("stablehlo-aggressive-folder", "fold{strict=true},dce"),
    ("stablehlo-target-independent-optimization", "repeat(simplify{strict=true},dce)"),
];
