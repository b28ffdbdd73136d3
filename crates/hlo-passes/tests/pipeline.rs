//! The manager and the driver, on modules too large or too odd for a golden test.

use std::fmt::Write;

use hlo_ir::{ElementClass, Module};
use hlo_passes::{
    Author, Head, Options, Pass, PassError, PassInfo, PassManager, Pattern, Rule, RuleSet, STANDARD_PIPELINE, passes,
};

const T: &str = "tensor<4xf32>";

fn parse(text: &str) -> Module {
    let module = hlo_syntax::parse(text).unwrap();
    hlo_ir::verify(&module).unwrap();
    module
}

fn run(pipeline: &str, text: &str) -> Module {
    let mut module = parse(text);
    PassManager::parse(pipeline, &passes()).unwrap().run(&mut module, &Options::default()).unwrap();
    module
}

fn op_count(module: &Module) -> usize {
    module.functions().map(|function| function.walk(function.body()).count()).sum()
}

/// `@main`, which applies the op that `step` spells to `%v0`, then to that result, and so on.
fn chain(length: usize, step: impl Fn(usize) -> String) -> String {
    let mut text = format!("func.func @main(%v0: {T}) -> {T} {{\n");
    (0..length).for_each(|index| writeln!(text, "%v{} = {}", index + 1, step(index)).unwrap());
    text + &format!("return %v{length} : {T}\n}}\n")
}

/// `@main` calls `@f0`, and each function calls the next one `calls` times.
fn call_tower(height: usize, calls: usize) -> String {
    let level = |name: &str, callee: usize| {
        chain(calls, |index| format!("call @f{callee}(%v{index}) : ({T}) -> {T}")).replace("@main", name)
    };
    let leaf = chain(1, |_| format!("stablehlo.sine %v0 : {T}")).replace("@main", &format!("private @f{height}"));
    let inner: String = (0..height).map(|index| level(&format!("private @f{index}"), index + 1)).collect();
    level("@main", 0) + &inner + &leaf
}

#[test]
fn a_bad_pipeline_says_what_is_wrong() {
    for (pipeline, expected) in [
        ("dce,sign-simplfy", "there is no pass `sign-simplfy`; did you mean `sign-simplify`?"),
        ("zzz", "there is no pass `zzz`; choose from inline, cse"),
        ("inline{composite=true}", "`inline` has no option `composite`; did you mean `composites`?"),
        ("dce{deep=true}", "`dce` has no option `deep`; it takes none"),
        ("inline{composites=2}", "the option `composites` of `inline` expects `true` or `false`, found `2`"),
        ("inline{max-growth=-1}", "the option `max-growth` of `inline` expects a whole number, found `-1`"),
        ("inline{composites=true,dce", "the brackets of `inline{composites=true,dce` do not match"),
        ("repeat(cse,dec)", "there is no pass `dec`; did you mean `dce`?"),
    ] {
        let message = PassManager::parse(pipeline, &passes()).err().expect(pipeline).to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_pass_that_breaks_the_module_is_named() {
    struct ForgetResults;
    impl Pass for ForgetResults {
        fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
            module.functions_mut().for_each(|function| function.result_types.clear());
            Ok(())
        }
    }
    let manager = PassManager::parse("forget", &[PassInfo::new("forget", "", &[], |_| ForgetResults)]).unwrap();
    let options = Options { verify_each: true, ..Options::default() };
    let error = manager.run(&mut parse(&chain(0, |_| String::new())), &options).unwrap_err();
    assert!(error.is_internal && error.message.starts_with("the pass `forget` left an invalid module"), "{error}");
}

/// A rule that replaces one function with another.
fn swapping(name: &'static str, from: &str, to: &str) -> Rule {
    let [pattern, replacement] =
        [from, to].map(|op| Pattern::Op(Head::named(op).unwrap(), vec![Pattern::Variable("x")]));
    Rule {
        name,
        doc: "",
        pattern,
        replacement,
        classes: vec![ElementClass::Float],
        precondition: Vec::new(),
        motive: None,
        author: Author::Project,
    }
}

#[test]
fn rules_that_undo_each_other_are_stopped_and_named() {
    let rules =
        vec![swapping("there", "sine", "cosine"), swapping("back", "cosine", "sine"), swapping("once", "tanh", "sine")];
    let mut module = parse(&chain(1, |_| format!("stablehlo.tanh %v0 : {T}")));
    let registry = [PassInfo::new("all", "", &[], move |_| RuleSet::new(rules.clone(), Vec::new()))];
    let notes = PassManager::parse("all,all", &registry).unwrap().run(&mut module, &Options::default()).unwrap().notes;
    let messages = Vec::from_iter(notes.iter().map(|note| &note.message));
    assert_eq!(messages, ["rewriting `@main` was stopped, since these rules keep firing: back, there"]);
    assert_eq!(op_count(&module), 2);
}

#[test]
fn passes_that_undo_each_other_are_stopped_and_named() {
    let pass = |name, from, to| {
        PassInfo::new(name, "", &[], move |_| RuleSet::new(vec![swapping(name, from, to)], Vec::new()))
    };
    let registry = [pass("there", "sine", "cosine"), pass("back", "cosine", "sine"), pass("once", "tanh", "sine")];
    let mut module = parse(&chain(1, |_| format!("stablehlo.tanh %v0 : {T}")));
    let manager = PassManager::parse("repeat(once,there,back)", &registry).unwrap();
    let notes = manager.run(&mut module, &Options::default()).unwrap().notes;
    assert_eq!(notes[0].message, "`repeat` was stopped, since these rules and passes keep firing: back, there");
    assert_eq!(op_count(&module), 2);
}

#[test]
fn a_chain_of_slices_takes_a_few_rewrites_for_each() {
    let (length, ty) = (400, |size: usize| format!("tensor<{size}x{size}xf32>"));
    for between in ["stablehlo.negate", "stablehlo.transpose"] {
        let mut text = format!("func.func @main(%v0: {}) -> {} {{\n", ty(length + 8), ty(8));
        for (step, size) in (9..=length + 8).rev().enumerate() {
            let (from, to, next) = (ty(size), ty(size - 1), step + 1);
            let dims = if between == "stablehlo.transpose" { ", dims = [1, 0]" } else { "" };
            writeln!(text, "%t{step} = stablehlo.tanh %v{step} : {from}").unwrap();
            writeln!(text, "%b{step} = {between} %t{step}{dims} : ({from}) -> {from}").unwrap();
            writeln!(text, "%v{next} = stablehlo.slice %b{step} [1:{size}, 1:{size}] : ({from}) -> {to}").unwrap();
        }
        let mut module = parse(&format!("{text}return %v{length} : {}\n}}", ty(8)));
        let manager = PassManager::parse(STANDARD_PIPELINE, &passes()).unwrap();
        let outcome = manager.run(&mut module, &Options::default()).unwrap();
        assert!(outcome.notes.is_empty() && outcome.rule_counts.values().sum::<usize>() < 10 * length, "{outcome:?}");
        assert_eq!(op_count(&module), length + 2);
    }
}

#[test]
fn a_long_chain_of_ops_overflows_no_stack() {
    let length = 100_000;
    let step = |index| match index + 1 == length {
        true => format!("stablehlo.rsqrt %v{index} : {T}"),
        false => format!("stablehlo.negate %v{index} : {T}"),
    };
    assert_eq!(op_count(&run(STANDARD_PIPELINE, &chain(length, step))), 3);
}

#[test]
fn a_long_chain_of_calls_overflows_no_stack() {
    assert_eq!(op_count(&run(STANDARD_PIPELINE, &call_tower(20_000, 1))), 2);
}

#[test]
fn inlining_refuses_exponential_growth() {
    let tower = call_tower(80, 2);
    assert_eq!(op_count(&run(STANDARD_PIPELINE, &tower)), op_count(&parse(&tower)));
    assert_eq!(op_count(&run(STANDARD_PIPELINE, &call_tower(4, 2))), 32 + 1);
}

#[test]
fn threads_do_not_change_the_output() {
    let function = |index: usize| {
        format!(
            "func.func @f{index}(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {{
               %c = stablehlo.constant dense<{}.0> : tensor<4x4xf32>
               %0 = stablehlo.negate %x : tensor<4x4xf32>
               %1 = stablehlo.add %c, %0 : tensor<4x4xf32>
               %2 = stablehlo.dot_general %1, %x, contracting_dims = [1] x [0]
                 : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
               %3 = stablehlo.multiply %2, %c : tensor<4x4xf32>
               return %3 : tensor<4x4xf32>
             }}\n",
            index % 7 + 2
        )
    };
    let text: String = (0..200).map(function).collect();
    let [one, many] = [1, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| hlo_syntax::print(&run(&format!("{STANDARD_PIPELINE},bmm-alpha"), &text)))
    });
    assert_eq!(one, many);
    assert_eq!(one.matches("func.func private @gemm_").count(), 7);
}
