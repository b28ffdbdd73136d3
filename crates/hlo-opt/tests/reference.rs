//! Two pages of the manual are what the programs print.

use std::path::Path;
use std::process::Command;

fn section(program: &str, flag: &str) -> String {
    let output = Command::new(program).arg(flag).env_clear().output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let (name, text) = (Path::new(program).file_name().unwrap().display(), String::from_utf8(output.stdout).unwrap());
    format!("\n## `{name} {flag}`\n\n```text\n{}\n```\n", text.trim_end())
}

fn assert_current(page: &str, expected: String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(page);
    if std::env::var_os("HLO_UPDATE_DOCS").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == expected;
    assert!(is_current, "docs/{page} is stale; run `HLO_UPDATE_DOCS=1 cargo test --workspace --test reference`");
}

#[test]
fn the_page_of_flags_is_current() {
    let sections = [env!("CARGO_BIN_EXE_hlo-opt"), env!("CARGO_BIN_EXE_hlo-run")].map(|it| section(it, "--help"));
    assert_current("flags.md", format!("# Flags\n\nThis page is generated from the programs.\n{}", sections.concat()));
}

#[test]
fn the_list_of_passes_is_current() {
    let list = section(env!("CARGO_BIN_EXE_hlo-opt"), "--list-passes");
    assert_current(
        "pass-list.md",
        format!("# Passes and their options\n\nThis page is generated from the program.\n{list}"),
    );
}
