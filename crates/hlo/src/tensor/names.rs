//! Which tensor of an archive goes to which argument. Nothing is guessed: a doubt is an error.

use std::collections::{BTreeSet, HashMap};

use super::invalid;
use crate::Result;

const NUMBERING: &str =
    "name them `arr_0`, `arr_1`, ... in the order of the arguments, as `numpy.savez(file, a, b)` does";

pub(crate) fn numbered(index: usize) -> String {
    format!("arr_{index}")
}

/// The names of an archive whose tensors are all numbered.
pub(super) fn in_order(names: &BTreeSet<String>) -> Result<Vec<String>> {
    let wanted: Vec<String> = (0..names.len()).map(numbered).collect();
    let Some(missing) = wanted.iter().find(|name| !names.contains(*name)) else { return Ok(wanted) };
    let strays = names - &wanted.iter().cloned().collect();
    let stray = strays.first().expect("there are as many names as numbers").escape_debug();
    Err(invalid(format!("it has an array `{stray}` and no `{missing}`")).with_help(NUMBERING))
}

/// The one of `names` that each argument takes. An argument may have a name itself.
pub(super) fn by_argument<'a>(names: &'a BTreeSet<String>, arguments: &[Option<&str>]) -> Result<Vec<Option<&'a str>>> {
    let mut by_path = HashMap::<Vec<&str>, Vec<&str>>::new();
    let mut by_short_path = by_path.clone();
    for name in names {
        by_path.entry(path(name)).or_default().push(name);
        short_path(name).into_iter().for_each(|short| by_short_path.entry(short).or_default().push(name));
    }

    let (mut chosen, mut takers) = (Vec::new(), HashMap::new());
    for (index, argument) in arguments.iter().enumerate() {
        let paths = argument.map(paths_of_argument).unwrap_or_default();
        let mut fitting = BTreeSet::from_iter(names.get(&numbered(index)).map(String::as_str));
        fitting.extend(paths.first().and_then(|whole| by_path.get(whole)).into_iter().flatten());
        if fitting.is_empty() {
            let mut spellings =
                [&by_path, &by_short_path].into_iter().flat_map(|it| paths.iter().map(|path| it.get(path)));
            fitting.extend(spellings.find_map(|found| found).into_iter().flatten());
        }
        let name = fitting.pop_first();
        if let Some((one, other)) = name.zip(fitting.first()) {
            let (one, other) = (one.escape_debug(), other.escape_debug());
            return Err(invalid(format!("both `{one}` and `{other}` are for {}", describe(index, *argument))));
        }
        if let Some((name, earlier)) = name.and_then(|name| Some((name, takers.insert(name, index)?))) {
            let [one, other] = [earlier, index].map(|index| describe(index, arguments[index]));
            let problem = format!("`{}` could be for {one} or for {other}", name.escape_debug());
            return Err(invalid(problem).with_help("give each of the two a tensor with its whole name"));
        }
        chosen.push(name);
    }
    let mut unused = names.iter().filter(|name| !takers.contains_key(name.as_str()));
    if let Some(stray) = unused.clone().find(|name| is_numbered(name)) {
        let help = "JAX leaves out an argument that is not used, unless `jax.jit` is given `keep_unused=True`";
        return Err(invalid(format!("it has an array `{stray}`, and there is no such argument")).with_help(help));
    }
    match unused.next() {
        Some(stray) if takers.is_empty() => Err(nothing_fits(stray, arguments)),
        _ => Ok(chosen),
    }
}

/// `argument 2`, with its name if it has one.
pub(crate) fn describe(index: usize, name: Option<&str>) -> String {
    name.map_or_else(|| format!("argument {index}"), |name| format!("argument {index} (`{name}`)"))
}

/// JAX writes `layers[0]['bias']`, PyTorch `layers.0.bias` and Flax `layers/0/bias`.
fn path(name: &str) -> Vec<&str> {
    name.split(['[', ']', '\'', '"', '.', '/']).filter(|part| !part.is_empty()).collect()
}

/// Flax NNX keeps an array in an attribute of its variable. A key that is spelt `['value']` is part of the name.
fn without_nnx_attribute(name: &str) -> Option<&str> {
    [".value", ".raw_value"].into_iter().find_map(|attribute| name.strip_suffix(attribute))
}

/// What a file may call an argument, best first: with and without the name of the Python parameter.
fn paths_of_argument(name: &str) -> Vec<Vec<&str>> {
    let spellings = [name].into_iter().chain(without_nnx_attribute(name)).map(path);
    let tails = |whole: Vec<_>| {
        let parameter = if whole.first() == Some(&"args") { 2 } else { 1 };
        Vec::from_iter((0..=parameter).filter(|start| *start < whole.len()).map(|start| whole[start..].to_vec()))
    };
    spellings.flat_map(tails).collect()
}

/// The path of a tensor that has JAX's own spelling, less what only JAX adds: `result` before it, or `.value` after.
fn short_path(name: &str) -> Option<Vec<&str>> {
    let inner = name.strip_prefix("result").filter(|rest| rest.starts_with(['[', '.'])).unwrap_or(name);
    let inner = without_nnx_attribute(inner).filter(|rest| rest.ends_with([']', '/'])).unwrap_or(inner);
    (inner != name).then(|| path(inner))
}

fn is_numbered(name: &str) -> bool {
    name.strip_prefix("arr_").is_some_and(|number| number.parse::<usize>().is_ok())
}

fn nothing_fits(stray: &str, arguments: &[Option<&str>]) -> crate::Error {
    let stray = stray.escape_debug();
    match arguments.iter().flatten().next() {
        Some(first) => invalid(format!("none of its arrays, such as `{stray}`, has the name of an argument"))
            .with_help(format!("the first argument with a name is `{first}`")),
        None => invalid(format!("it has an array `{stray}` and no `arr_0`")).with_help(format!(
            "{NUMBERING}; or give the arguments names, with JAX's `as_text(debug_info=True)`, which `hlo-opt` keeps \
             under `--mlir-print-debuginfo`"
        )),
    }
}
