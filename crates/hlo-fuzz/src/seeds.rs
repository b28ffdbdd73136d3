//! The inputs that fuzzing starts from.

use std::fs;
use std::sync::LazyLock;

use hlo::{Module, Pipeline, Version};

/// The modules of `testdata/` and `lit-tests/`, valid or not, without their comments.
///
/// Each function is also a seed alone, since a short input runs faster and survives more mutations.
pub static PROGRAMS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let without_comments = |module: &str| -> String {
        module.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
    };
    let mut programs = Vec::new();
    for module in test_files().iter().flat_map(|file| file.split("// -----")).map(without_comments) {
        programs.extend(module.split("\nfunc.func").skip(1).map(|function| format!("func.func{function}")));
        programs.push(module);
    }
    programs
});

/// The binary files of `testdata/`, and each valid program as bytecode and as portable artifacts.
pub static BINARIES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let modules = PROGRAMS.iter().filter_map(|program| Module::parse("seed", program).ok());
    let forms =
        modules.flat_map(|it| [it.to_bytecode(), it.to_portable(Version::OLDEST), it.to_portable(Version::CURRENT)]);
    [files("mlirbc"), files("jax"), forms.flatten().collect()].concat()
});

/// Every pass with its options, every alias, and the pipelines that the tests run.
pub static PIPELINES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut pipelines = Vec::new();
    for pass in Pipeline::passes() {
        let options = Vec::from_iter(pass.options.iter().map(|option| format!("{}={}", option.name, option.default)));
        pipelines.push(format!("{}{{{}}}", pass.name, options.join(",")));
    }
    for (alias, meaning) in Pipeline::aliases() {
        pipelines.push(format!("builtin.module(func.func({alias}),repeat({meaning}))"));
    }
    let files = test_files();
    let flags = files.iter().flat_map(|file| file.split_whitespace()).filter_map(|it| it.strip_prefix("--passes="));
    pipelines.extend(flags.map(|pipeline| pipeline.trim_matches(['\'', '"']).to_owned()));
    pipelines.sort();
    pipelines.dedup();
    pipelines
});

fn test_files() -> Vec<String> {
    files("mlir").iter().map(|bytes| String::from_utf8_lossy(bytes).into_owned()).collect()
}

fn files(extension: &str) -> Vec<Vec<u8>> {
    let root = glob::Pattern::escape(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let paths =
        ["testdata", "lit-tests"].map(|folder| glob::glob(&format!("{root}/{folder}/**/*.{extension}")).unwrap());
    paths.into_iter().flatten().map(|path| fs::read(path.unwrap()).unwrap()).collect()
}
