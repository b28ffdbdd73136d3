//! The rules about converts are functions with one example each, so here they meet every combination of types.

use hlo_generate::is_same;
use hlo_ir::{ElementType, FpMode, Scalar};
use hlo_passes::soundness::{combinations, main, many_values, run};
use hlo_passes::{Options, Pass, RuleSet, all_shape_rules};

const TYPES: &str = "i1 i4 i8 ui8 i32 i64 ui64 f8E4M3FN f8E5M2FNUZ f8E8M0FNU bf16 f16 f32 f64";

fn types() -> impl Iterator<Item = ElementType> {
    TYPES.split(' ').map(|name| ElementType::from_name(name).unwrap())
}

fn only(name: &str) -> RuleSet {
    RuleSet::new(Vec::new(), all_shape_rules().into_iter().filter(|rule| rule.name == name).collect())
}

/// Whether `body`, which takes `%x` and gives `%r`, is rewritten. `N` in it stands for the number of inputs.
fn keeps_result(rules: &RuleSet, from: ElementType, to: ElementType, body: &str) -> bool {
    let mut values = many_values(from);
    values.extend([257.0, 2049.0, 16777217.0, -70000.0, 1e10].map(|value| Scalar::from_f64(from, value)));
    let text =
        format!("func.func @main(%x: tensor<Nx{from}>) -> tensor<Nx{to}> {{ {body} return %r : tensor<Nx{to}> }}");
    let before = hlo_syntax::parse(&text.replace("<Nx", &format!("<{}x", values.len()))).unwrap();
    let mut after = before.clone();
    rules.run(&mut after, &Options { fp: FpMode::Strict, ..Options::default() }).unwrap();
    let has_fired = main(&after).revision() != main(&before).revision();
    if has_fired {
        let inputs = combinations(std::slice::from_ref(&values), values.len());
        let [expected, found] = [&before, &after].map(|module| run(module, &inputs));
        assert!(expected.elements().zip(found.elements()).all(|(a, b)| is_same(a, b)), "{text}");
    }
    has_fired
}

#[test]
fn two_converts_merge_only_where_that_keeps_every_value() {
    let rules = only("convert_twice");
    let triples = types().flat_map(|from| types().flat_map(move |via| types().map(move |to| (from, via, to))));
    let merged = triples.filter(|&(from, via, to)| {
        let body = format!(
            "%0 = stablehlo.convert %x : (tensor<Nx{from}>) -> tensor<Nx{via}>
             %r = stablehlo.convert %0 : (tensor<Nx{via}>) -> tensor<Nx{to}>"
        );
        keeps_result(&rules, from, to, &body)
    });
    assert!(merged.count() > 500);
}

#[test]
fn a_comparison_skips_a_convert_only_where_that_keeps_every_value() {
    let rules = only("compare_before_converting");
    let cases = types().flat_map(|from| types().flat_map(move |via| [-1.0, 0.5, 1.0, 256.0].map(|c| (from, via, c))));
    let narrowed = cases.filter(|&(from, via, constant)| {
        let body = format!(
            "%0 = stablehlo.convert %x : (tensor<Nx{from}>) -> tensor<Nx{via}>
             %1 = stablehlo.constant dense<{constant:?}> : tensor<Nxf64>
             %2 = stablehlo.convert %1 : (tensor<Nxf64>) -> tensor<Nx{via}>
             %r = stablehlo.compare LT, %0, %2 : (tensor<Nx{via}>, tensor<Nx{via}>) -> tensor<Nxi1>"
        );
        keeps_result(&rules, from, ElementType::Bool, &body)
    });
    assert!(narrowed.count() > 50);
}
