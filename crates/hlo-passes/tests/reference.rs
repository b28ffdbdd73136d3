//! `docs/rules.md` lists every rule, as the table has it.

use std::fs;
use std::path::Path;

use hlo_passes::{Condition, Rule, ShapeRule, all_costed_rewrites, all_rules, all_shape_rules};

/// The page is written by hand down to this line.
const FIRST_HEADING: &str = "## Identities\n";

#[test]
fn the_reference_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/rules.md");
    let page = fs::read_to_string(&path).unwrap();
    let identities: String = all_rules().iter().map(identity_row).collect();
    let functions: String = all_shape_rules().iter().map(function_row).collect();
    let costed: String =
        all_costed_rewrites().iter().map(|it| row([format!("`{}`", it.name), prose(it.doc)])).collect();
    let expected = format!(
        "{}{FIRST_HEADING}\n| Rule | Meaning | Rewrite | Types | Conditions |\n|---|---|---|---|---|\n{identities}\n\
         ## Rules that compute\n\n| Rule | Meaning | Tried on |\n|---|---|---|\n{functions}\n\
         ## Rewrites that decide by cost\n\n| Rewrite | Meaning |\n|---|---|\n{costed}",
        page.split(FIRST_HEADING).next().unwrap()
    );
    if std::env::var_os("HLO_UPDATE_DOCS").is_some() {
        return fs::write(path, expected).unwrap();
    }
    assert!(
        page == expected,
        "docs/rules.md is stale; run `HLO_UPDATE_DOCS=1 cargo test --workspace --test reference`"
    );
}

#[test]
fn no_two_rules_share_a_name() {
    let mut names: Vec<&str> = all_rules().iter().map(|rule| rule.name).collect();
    names.extend(all_shape_rules().iter().map(|rule| rule.name));
    names.extend(all_costed_rewrites().iter().map(|rule| rule.name));
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}

fn identity_row(rule: &Rule) -> String {
    let all_of = |conditions: &Vec<Condition>| join(conditions, " && ");
    let precondition = (!rule.precondition.is_empty()).then(|| join(rule.precondition.iter().map(all_of), " || "));
    let conditions = precondition.map(|it| format!("`if {it}`")).into_iter();
    row([
        format!("`{}`", rule.name),
        prose(rule.doc),
        format!("`{} => {}`", rule.pattern, rule.replacement),
        join(rule.classes.iter().map(|class| format!("{class:?}").to_lowercase()), ", "),
        join(conditions.chain(rule.motive.iter().map(|it| format!("`when {it}`"))), ", "),
    ])
}

fn function_row(rule: &ShapeRule) -> String {
    row([format!("`{}`", rule.name), prose(rule.doc), join(rule.roots, ", ")])
}

/// Outside code spans, Markdown would read a product as emphasis and a comparison as a tag.
fn prose(doc: &str) -> String {
    let paragraphs = doc.split("\n\n").map(|paragraph| join(paragraph.split_whitespace(), " "));
    let escape = |(index, piece): (usize, &str)| match index % 2 {
        0 => piece.replace('*', "\\*").replace('<', "\\<"),
        _ => piece.to_owned(),
    };
    join(paragraphs.map(|paragraph| join(paragraph.split('`').enumerate().map(escape), "`")), "<br>")
}

fn row<const N: usize>(cells: [String; N]) -> String {
    format!("| {} |\n", join(cells.map(|cell| cell.replace('|', "\\|")), " | "))
}

fn join(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

#[test]
fn every_file_of_rules_is_in_the_table() {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let paths =
        entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/rules")).flat_map(|it| entries(&it).chain([it]));
    let texts =
        paths.filter(|path| path.extension() == Some("rules".as_ref())).map(|it| fs::read_to_string(it).unwrap());
    let is_rule = |line: &&str| line.starts_with(char::is_lowercase) && line.contains(':');
    let written: usize = texts.map(|text| text.lines().filter(is_rule).count()).sum();
    assert_eq!(all_rules().len(), written, "list each file in its folder's mod.rs");
}
