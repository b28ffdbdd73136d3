//! Text that is unusual, huge or not StableHLO at all.

use hlo::{Device, Error, ErrorKind, Executable, LocationStyle, Module, Options, Pipeline, PrintOptions, Tensor};
use miette::{GraphicalReportHandler, GraphicalTheme};

const CLEAN: &str = "// größe\nfunc.func @\"größe\"(%x: tensor<f32>) -> tensor<f32> {\n  return %x : tensor<f32>\n}\n";

fn printed(text: impl AsRef<[u8]>) -> String {
    Module::parse("in.mlir", text).unwrap().to_string()
}

fn refusal(text: impl AsRef<[u8]>) -> Error {
    Module::parse("in.mlir", text).unwrap_err()
}

fn rendered(error: &Error) -> String {
    let mut report = String::new();
    GraphicalReportHandler::new_themed(GraphicalTheme::none()).render_report(&mut report, error).unwrap();
    report
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    assert_eq!(printed(CLEAN.replace('\n', "\r")), printed(CLEAN));
    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for text in [CLEAN.trim_end().into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(printed(text), printed(CLEAN));
    }
}

#[test]
fn other_formats_are_refused_with_the_reason() {
    assert!(refusal(b"ML\xefR\x0dStableHLO").to_string().ends_with("the file is cut short or damaged"));
    assert!(rendered(&refusal("HloModule jit_f\n")).contains("as_text()"));
    assert_eq!(refusal(b"\n// gr\xf6\xdfe").to_string(), "in.mlir:2:6: this is not UTF-8 text");
}

#[test]
fn columns_count_characters() {
    let error = refusal("\u{feff}\r\nfunc.func private @\"größe\"(oops)");
    assert_eq!((error.kind(), error.position().unwrap().to_string()), (ErrorKind::Syntax, "in.mlir:2:28".into()));
}

#[test]
fn an_error_on_a_long_line_quotes_only_its_surroundings() {
    let padding = "\"é\", ".repeat(200_000);
    let report = rendered(&refusal(format!("module attributes {{a.list = [{padding}oops, {padding}1]}} {{}}")));
    assert!(report.contains("in.mlir:1:1000030") && report.contains("\"é\", oops, \"é\""), "{report}");
    assert!(report.len() < 1000, "{report}");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let error = refusal(format!("func.func @main() {{\n{}return\n}}", "call @missing() : () -> ()\n".repeat(500)));
    assert_eq!(error.kind(), ErrorKind::Verify);
    assert_eq!(rendered(&error).matches("which is not defined").count(), 10);
    assert!(rendered(&error).contains("the first 10 of 500 errors"));
}

/// One module for each thing that can nest.
fn nested(depth: usize) -> [String; 8] {
    let nest = |open: &str, core: &str, close: &str| [&open.repeat(depth), core, &close.repeat(depth)].concat();
    let branch = nest("%r = \"stablehlo.case\"(%i) ({\n", "stablehlo.return %i : tensor<i32>\n", "@@");
    let branch = branch.replace("@@", "}) : (tensor<i32>) -> tensor<i32>\nstablehlo.return %r : tensor<i32>\n");
    let aliases = |link: fn(usize) -> String| (0..depth).map(link).collect::<String>();
    let location_alias = |level| format!("#l{level} = loc(\"name\"(#l{}))\n", level - 1);
    [
        format!("func.func @main(%i: tensor<i32>) -> tensor<i32> {{\n{branch}}}"),
        format!("module attributes {{a.list = {}}} {{}}", nest("[", "1", "]")),
        format!("module attributes {{a.map = {}}} {{}}", nest("{a = ", "1", "}")),
        format!("func.func private @f({})", nest("tuple<", "tensor<f32>", ">")),
        format!("module {{}} loc({})", "\"name\"(".repeat(depth - 1) + "\"leaf\"" + &")".repeat(depth - 1)),
        format!("#l0 = loc(\"leaf\")\n{}module {{}}", (1..depth).map(location_alias).collect::<String>()),
        format!("#a0 = 1\n{}module {{}}", aliases(|level| format!("#a{} = [#a{level}]\n", level + 1))),
        format!("!t0 = tensor<f32>\n{}module {{}}", aliases(|level| format!("!t{} = tuple<!t{level}>\n", level + 1))),
    ]
}

#[test]
fn a_thousand_levels_work_on_an_ordinary_stack() {
    for text in nested(1000) {
        let mut module = Module::parse("in.mlir", text).unwrap();
        Pipeline::standard().run(&mut module, &Options::default()).unwrap();
        assert_eq!(printed(module.to_string()), module.to_string());
        let mut options = PrintOptions::default();
        (options.generic, options.locations) = (true, LocationStyle::Inline);
        assert!(module.print(&options).ends_with(")\n"));
    }
}

#[test]
fn a_thousand_levels_run() {
    let module = Module::parse("in.mlir", &nested(1000)[0]).unwrap();
    let executable = Executable::compile(&module, "main", Device::Interp, &Options::default()).unwrap();
    let input = Tensor::from_bytes(&executable.input_types()[0], 7i32.to_le_bytes().into()).unwrap();
    assert_eq!(*executable.run(&[input]).unwrap()[0].to_bytes().unwrap(), 7i32.to_le_bytes());
}

#[test]
fn a_long_chain_of_inlined_calls_has_locations_that_read_back() {
    let link = |level: usize| {
        let call = format!("%0 = call @f{}(%x) : (tensor<f32>) -> tensor<f32>", level + 1);
        let op = if level == 3000 { "%0 = stablehlo.sine %x : tensor<f32>" } else { &call };
        let name = if level == 0 { "@main".to_owned() } else { format!("private @f{level}") };
        format!("func.func {name}(%x: tensor<f32>) -> tensor<f32> {{ {op} return %0 : tensor<f32> }}\n")
    };
    let mut module = Module::parse("in.mlir", (0..=3000).map(link).collect::<String>()).unwrap();
    Pipeline::standard().run(&mut module, &Options::default()).unwrap();
    let mut options = PrintOptions::default();
    options.locations = LocationStyle::Aliased;
    let text = module.print(&options);
    assert!(text.contains("callsite") && printed(&text) == module.to_string());
}

#[test]
fn deeper_nesting_is_refused() {
    for text in nested(1001) {
        assert_eq!(refusal(text).message(), "nested more than 1000 levels deep");
    }
}

#[test]
fn aliases_that_keep_doubling_are_refused() {
    let doublings: String = (0..64).map(|level| format!("#a{} = [#a{level}, #a{level}]\n", level + 1)).collect();
    assert_eq!(refusal(format!("#a0 = \"leaf\"\n{doublings}")).message(), "the aliases here stand for too much text");
}

#[test]
fn an_artifact_of_jax_keeps_its_signature() {
    let bytes = include_bytes!("../../../testdata/bytecode/layer.jax");
    let mut artifact = hlo::JaxArtifact::parse("layer.jax", bytes).unwrap();
    let again = hlo::JaxArtifact::parse("again.jax", &artifact.to_bytes(None).unwrap()).unwrap();
    let [before, after] = [&artifact, &again].map(|it| Vec::from_iter(it.modules().iter().map(Module::to_string)));
    assert_eq!((before.len(), &before), (2, &after));

    let refine = Pipeline::parse("refine-shapes{shapes=5x3}").unwrap();
    refine.run(&mut artifact.modules_mut()[0], &Options::default()).unwrap();
    assert!(artifact.to_bytes(None).unwrap_err().message().contains("signature of `@main`"));
}
