//! Finding the passes and the options that a pipeline names.

use super::aliases::{ALIASES, Alias};
use super::grammar::{self, Item, Word};
use super::{NamedPass, Stage};
use crate::{OptionInfo, OptionValue, PassInfo, Settings, closest};

/// How much of a long pipeline is quoted before a mistake, in characters.
const REACH: usize = 60;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct PipelineError {
    /// It ends with an excerpt.
    pub message: String,
}

type Result<T> = std::result::Result<T, PipelineError>;

/// What MLIR's pipelines nest their passes in. Each pass of ours takes the whole module.
const ANCHORS: [&str; 3] = ["builtin.module", "func.func", "any"];

/// As in MLIR, naming one of these options again adds to it.
const LISTS: [&str; 4] = ["types", "op-names", "except", "exclude"];

pub(super) fn stages(text: &str, registry: &[PassInfo]) -> Result<Vec<Stage>> {
    Resolver { text, registry, alias: None }.pipeline()
}

struct Resolver<'a> {
    text: &'a str,
    registry: &'a [PassInfo],
    /// The alias whose meaning `text` is, and the options that it was given.
    alias: Option<(&'static Alias, Settings)>,
}

impl Resolver<'_> {
    fn pipeline(&self) -> Result<Vec<Stage>> {
        let items = grammar::pipeline(self.text).map_err(|rest| match rest.chars().next() {
            None => self.error(rest, format!("the brackets of `{}` do not match", self.text)),
            Some(found) => self.error(&rest[..found.len_utf8()], format!("`{found}` is out of place in this pipeline")),
        })?;
        self.stages(&items)
    }

    fn stages(&self, items: &[Item]) -> Result<Vec<Stage>> {
        let mut stages = Vec::new();
        for item in items {
            match (&item.inner, ALIASES.iter().find(|alias| alias.name == item.name)) {
                (Some(inner), _) if item.name == "repeat" || ANCHORS.contains(&item.name) => {
                    let inner = self.settings(item, &[]).and_then(|_| self.stages(inner))?;
                    if item.name == "repeat" {
                        stages.push(Stage::Repeat(inner.into_iter().flat_map(Stage::into_passes).collect()));
                    } else {
                        stages.extend(inner);
                    }
                }
                (Some(_), _) => {
                    let hint = hint(item.name, ANCHORS.into_iter().chain(["repeat"]));
                    return Err(self.error(item.name, format!("`{}` cannot hold passes; {hint}", item.name)));
                }
                (None, Some(alias)) => {
                    let alias_and_settings = Some((alias, self.settings(item, alias.options)?));
                    let meaning = Resolver { text: alias.meaning, registry: self.registry, alias: alias_and_settings };
                    stages.push(Stage::Alias(alias.name, meaning.pipeline()?));
                }
                (None, None) => stages.push(Stage::Once(self.pass(item)?)),
            }
        }
        Ok(stages)
    }

    fn pass(&self, item: &Item) -> Result<NamedPass> {
        let Some(info) = self.registry.iter().find(|info| info.name == item.name) else {
            let known = self.registry.iter().map(|info| info.name).chain(ALIASES.iter().map(|alias| alias.name));
            return Err(self.error(item.name, format!("there is no pass `{}`; {}", item.name, hint(item.name, known))));
        };
        Ok(NamedPass { name: info.name, pass: (info.build)(&self.settings(item, info.options)?) })
    }

    fn settings(&self, item: &Item, known: &[OptionInfo]) -> Result<Settings> {
        let mut settings = Settings::default();
        for word in &item.options {
            let key = word.key.unwrap_or(word.value);
            match (known.iter().find(|option| option.name == key), settings.0.last_mut()) {
                (Some(option), Some((last, OptionValue::Text(list))))
                    if *last == option.name && LISTS.contains(last) =>
                {
                    *list = format!("{list},{}", word.value).into()
                }
                (Some(option), _) => settings.0.push((option.name, self.value(item, option, word)?)),
                (None, Some((_, OptionValue::Text(list)))) if word.key.is_none() => {
                    *list = format!("{list},{key}").into()
                }
                (None, _) => {
                    let hint = hint(key, known.iter().map(|option| option.name));
                    return Err(self.error(key, format!("`{}` has no option `{key}`; {hint}", item.name)));
                }
            }
        }
        Ok(settings)
    }

    fn value(&self, item: &Item, option: &OptionInfo, &Word { text, key, value }: &Word) -> Result<OptionValue> {
        if let (Some((alias, settings)), Some(name)) = (&self.alias, value.strip_prefix('$'))
            && let Some(given) = alias.options.iter().find(|option| option.name == name)
        {
            return Ok(settings.value(given).clone());
        }
        let (parsed, expected) = match (&option.default, value) {
            (OptionValue::Flag(_), _) if key.is_none() => (Some(OptionValue::Flag(true)), ""),
            (OptionValue::Flag(_), "true" | "1") => (Some(OptionValue::Flag(true)), ""),
            (OptionValue::Flag(_), "false" | "0") => (Some(OptionValue::Flag(false)), ""),
            (OptionValue::Flag(_), _) => (None, "`true` or `false`"),
            (OptionValue::Count(_), _) => (value.parse().ok().map(OptionValue::Count), "a whole number"),
            (OptionValue::Text(_), _) => (key.map(|_| OptionValue::Text(value.to_owned().into())), "a value"),
        };
        let (name, found) = (option.name, key.map_or("", |_| value));
        parsed.ok_or_else(|| {
            self.error(text, format!("the option `{name}` of `{}` expects {expected}, found `{found}`", item.name))
        })
    }

    /// `blamed` is a slice of the text.
    fn error(&self, blamed: &str, message: String) -> PipelineError {
        let (before, after) = self.text.split_at(blamed.as_ptr().addr() - self.text.as_ptr().addr());
        let shown = |c: char| if c.is_control() { ' ' } else { c };
        let before = String::from_iter(before.chars().skip(before.chars().count().saturating_sub(REACH)).map(shown));
        let (after, width) =
            (String::from_iter(after.chars().take(REACH).map(shown)), blamed.chars().count().clamp(1, REACH));
        let marks = " ".repeat(before.chars().count()) + &"^".repeat(width);
        PipelineError { message: format!("{message}\n  {before}{after}\n  {marks}") }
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
