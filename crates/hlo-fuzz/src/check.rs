//! What must hold for every input.

use hlo::{Cache, ErrorKind, FpMode, JaxArtifact, LocationStyle, Module, Options, Pipeline, PrintOptions, Version};

/// Has work for most passes, and something for each of their options to name.
const SUBJECT: &str = "
    func.func @main(%x: tensor<?x2xf32>, %w: tensor<2x2xf32>) -> (tensor<?x2xf32>, tensor<2x2xf32>) {
      %0 = stablehlo.negate %x : tensor<?x2xf32>
      %1 = stablehlo.negate %0 : tensor<?x2xf32>
      %2:2 = call @f(%w) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>)
      %3 = stablehlo.add %2#0, %2#1 : tensor<2x2xf32>
      return %1, %3 : tensor<?x2xf32>, tensor<2x2xf32>
    }
    func.func private @f(%w: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
      %half = stablehlo.constant dense<0.5> : tensor<2x2xf32>
      %0 = stablehlo.dot_general %w, %w, contracting_dims = [1] x [0] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
      %1 = stablehlo.multiply %0, %half : tensor<2x2xf32>
      return %1, %w : tensor<2x2xf32>, tensor<2x2xf32>
    }";

/// A text is refused, or every way of printing it reads back as the same module.
pub fn parse(text: &[u8]) {
    let Ok(module) = Module::parse("fuzzed.mlir", text) else { return };
    module.warnings();
    for (generic, locations) in [(false, LocationStyle::Aliased), (true, LocationStyle::Inline)] {
        let again = reread(&print(&module, generic, locations));
        let [expected, found] = [&module, &again].map(|module| print(module, generic, LocationStyle::Omitted));
        assert!(found == expected, "this text\n{expected}\nreads back as\n{found}");
    }
}

/// Bytes are refused, or their module can be printed, and reads back from what we write of it.
pub fn bytecode(bytes: &[u8]) {
    let reread = |bytes: Vec<u8>| Module::parse("written.mlirbc", bytes).unwrap_or_else(|error| panic!("{error}"));
    if let Some(artifact) = JaxArtifact::is_one(bytes).then(|| JaxArtifact::parse("fuzzed.jax", bytes).ok()).flatten() {
        // Its offsets may point anywhere, so what is written need not read back.
        drop(artifact.to_bytes(None));
    }
    let Ok(module) = Module::parse("fuzzed.mlirbc", bytes) else { return };
    let generic = true;
    print(&module, generic, LocationStyle::Aliased);
    if let Ok(written) = module.to_bytecode() {
        let again = reread(written);
        assert_eq!(again.op_counts(), module.op_counts());
    }
    for version in [Version::OLDEST, Version::CURRENT] {
        drop(module.to_portable(version));
    }
}

/// A pipeline is refused, or runs.
pub fn pipeline(text: &[u8]) {
    let Ok(pipeline) = Pipeline::parse(&String::from_utf8_lossy(text)) else { return };
    run(&pipeline, reread(SUBJECT), FpMode::Safe);
}

/// A text is refused, or the passes leave a module that verifies and reads back.
pub fn optimize(text: &[u8]) {
    let Ok(module) = Module::parse("fuzzed.mlir", text) else { return };
    let passes = |text| Pipeline::parse(text).expect("the passes exist");
    run(&Pipeline::standard().then(passes("physicalize,fuse")), module.clone(), FpMode::Strict);
    run(
        &passes("refine-shapes,physicalize,bmm-alpha,gemm-epilogue,annotate-ranges,fuse"),
        module.clone(),
        FpMode::Safe,
    );
    let expanders =
        "chlo-legalize-to-stablehlo,stablehlo-complex-math-expander,stablehlo-compatibility-expander{target=0.9.0}";
    for upstream in [
        expanders,
        "stablehlo-convert-to-signless",
        "stablehlo-legalize-quantized-op-to-qdq,stablehlo-legalize-qdq-to-quantized-op",
    ] {
        run(&passes(upstream), module.clone(), FpMode::Safe);
    }
    run(&passes("inline{composites=true},sign-simplify").then(Pipeline::standard()), module, FpMode::Fast);
}

fn run(pipeline: &Pipeline, mut module: Module, fp: FpMode) {
    let mut options = Options::default();
    (options.fp, options.verify_each, options.cache) = (fp, true, Cache::disabled());
    match pipeline.run(&mut module, &options) {
        Err(error) => assert!(error.kind() != ErrorKind::Internal, "with --fp={fp}, {pipeline:?} fails: {error}"),
        Ok(report) => {
            let rule_loop = report.notes().find(|note| note.contains("keep firing"));
            assert_eq!(rule_loop, None, "with --fp={fp}, in {pipeline:?}");
            reread(&module.to_string());
        }
    }
}

fn print(module: &Module, generic: bool, locations: LocationStyle) -> String {
    let mut options = PrintOptions::default();
    (options.generic, options.locations) = (generic, locations);
    module.print(&options)
}

fn reread(printed: &str) -> Module {
    Module::parse("printed.mlir", printed).unwrap_or_else(|error| panic!("{error}\n{printed}"))
}
