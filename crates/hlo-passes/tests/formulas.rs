//! The formulas that stand for a function give what the interpreter gives for that function.

use hlo_ir::{ElementType, Literal, Scalar, TensorType};
use hlo_passes::{Options, PassManager, passes};

const CHLO: &str = "chlo-legalize-to-stablehlo";
const COMPLEX_MATHS: &str = "stablehlo-complex-math-expander";
const COMPATIBILITY: &str = "stablehlo-compatibility-expander{target=1.0.0}";
const SPECIAL: [f64; 9] = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

/// The results of `op` on `operands`, as it is written and after `pass`. Its shapes are dynamic.
fn results(pass: &str, op: &str, operands: &[Vec<Scalar>], result: ElementType) -> Vec<(Scalar, Scalar)> {
    let ty = format!("tensor<?x{}>", operands[0][0].ty());
    let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..operands.len()).map(item)).join(", ");
    let (arguments, names, types) =
        (list(&|n| format!("%x{n}: {ty}")), list(&|n| format!("%x{n}")), list(&|_| ty.clone()));
    let result = format!("tensor<?x{result}>");
    let text = format!(
        "func.func @main({arguments}) -> {result} {{ %0 = \"{op}\"({names}) : ({types}) -> {result}\n return %0 : {result} }}"
    );
    let original = hlo_syntax::parse(&text).unwrap();
    let mut expanded = original.clone();
    PassManager::parse(pass, &passes()).unwrap().run(&mut expanded, &Options::default()).unwrap();
    let printed = hlo_syntax::print(&expanded);
    assert!(!printed.contains("chlo.") && printed != hlo_syntax::print(&original), "{printed}");

    let literal = |values: &Vec<Scalar>| {
        Literal::from_elements(TensorType::new([values.len() as i64], values[0].ty()), values.clone())
    };
    let inputs: Vec<Literal> = operands.iter().map(literal).collect::<Option<_>>().unwrap();
    let [expected, found] = [&original, &expanded]
        .map(|it| hlo_eval::evaluate(it, it.function("main").unwrap(), &inputs).unwrap().remove(0));
    expected.elements().zip(found.elements()).collect()
}

/// Of both signs: evenly up to `reach`, at every scale, and near one.
fn samples(ty: ElementType, reach: f64, count: i32) -> Vec<f64> {
    let decades = if ty.real_part() == ElementType::F64 { 300.0 } else { 37.0 };
    let steps = (0..count).map(|step| (f64::from(step) + 0.37) / f64::from(count));
    let sizes = steps.flat_map(|it| {
        [it * reach, 10f64.powf(decades * (2.0 * it - 1.0)), 1.0 - 0.1f64.powf(7.0 * it), 1.0 + 0.1f64.powf(7.0 * it)]
    });
    sizes.flat_map(|size| [size, -size]).chain(SPECIAL).collect()
}

/// In units of the last place of `scale`, or of the expected value if that is larger.
fn error(expected: Scalar, found: Scalar, scale: f64) -> f64 {
    let format = expected.ty().float_format().unwrap();
    let (expected, found) = (expected.to_f64(), found.to_f64());
    if expected == found || expected.is_nan() && found.is_nan() {
        return 0.0;
    }
    let last_place = (expected.abs().max(scale) * 0.5f64.powi(format.mantissa_bits as i32)).max(format.decode(1));
    Some((expected - found).abs() / last_place).filter(|error| !error.is_nan()).unwrap_or(f64::INFINITY)
}

fn assert_within(limit: f64, what: &str, errors: impl Iterator<Item = (f64, String)>) {
    let (worst, place) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    assert!(worst <= limit, "{what} is off by {worst} ULP at {place}");
}

fn scalars(ty: ElementType, values: impl IntoIterator<Item = f64>) -> Vec<Scalar> {
    values.into_iter().map(|value| Scalar::from_f64(ty, value)).collect()
}

#[test]
fn functions_of_one_real_number() {
    let elementary =
        ["acos", "acosh", "asin", "asinh", "atan", "atanh", "cosh", "sinh", "square", "tan"].map(|op| (op, 100.0));
    let special =
        [("erf", 6.0), ("erfc", 28.0), ("erf_inv", 1.0), ("bessel_i1e", 30.0), ("lgamma", 30.0), ("digamma", 30.0)];
    let chlo = elementary.into_iter().chain(special).map(|(op, reach)| (CHLO, format!("chlo.{op}"), reach));
    for (pass, op, reach) in
        chlo.chain(["tan", "exp2", "log2"].map(|op| (COMPATIBILITY, format!("stablehlo.{op}"), 100.0)))
    {
        for ty in [ElementType::BF16, ElementType::F16, ElementType::F32, ElementType::F64] {
            let inputs = scalars(ty, samples(ty, reach, 300));
            // These cross zero where their terms do not.
            let scale = |x: f64| if op.ends_with("gamma") && (x < 0.0 || op.contains("di")) { 4.0 } else { 0.0 };
            let pairs = results(pass, &op, std::slice::from_ref(&inputs), ty).into_iter().zip(&inputs);
            let errors =
                pairs.map(|((expected, found), x)| (error(expected, found, scale(x.to_f64())), x.to_f64().to_string()));
            assert_within(if ty.bits() == 16 { 1.0 } else { 8.0 }, &format!("{op} of {ty}"), errors);
        }
    }
}

#[test]
fn zeta_and_polygamma() {
    for ty in [ElementType::F32, ElementType::F64] {
        let orders = [-1.0, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 7.25, 12.0];
        let points = [-3.0, -2.3, -0.4, 0.0, 1e-2, 0.3, 1.0, 2.5, 9.9, 40.0, 1e3];
        let (n, x): (Vec<_>, Vec<_>) = orders.into_iter().flat_map(|n| points.map(|x| (n, x))).unzip();
        for op in ["chlo.zeta", "chlo.polygamma"] {
            let pairs = results(CHLO, op, &[scalars(ty, n.clone()), scalars(ty, x.clone())], ty)
                .into_iter()
                .zip(n.iter().zip(&x));
            assert_within(
                32.0,
                &format!("{op} of {ty}"),
                pairs.map(|((expected, found), at)| (error(expected, found, 0.0), format!("{at:?}"))),
            );
        }
    }
}

#[test]
fn functions_of_a_complex_number() {
    let chlo = ["acos", "acosh", "asin", "asinh", "atan", "atanh", "conj", "cosh", "sinh", "square"]
        .map(|op| (CHLO, format!("chlo.{op}")));
    let own = ["exponential", "log", "log_plus_one", "sqrt"].map(|op| (COMPLEX_MATHS, format!("stablehlo.{op}")));
    let newer = ["tan", "log2"].map(|op| (COMPATIBILITY, format!("stablehlo.{op}")));
    for (pass, op) in chlo.into_iter().chain(own).chain(newer) {
        for ty in [ElementType::C64, ElementType::C128] {
            let parts = Vec::from_iter(samples(ty, 20.0, 7).into_iter().filter(|part| part.is_finite()));
            let inputs =
                Vec::from_iter(parts.iter().flat_map(|re| parts.iter().map(|im| Scalar::from_parts(ty, *re, *im))));
            let errors = results(pass, &op, std::slice::from_ref(&inputs), ty).into_iter().zip(&inputs).map(
                |((expected, found), z)| {
                    let (expected, found, z) = (expected.parts(), found.parts(), z.parts());
                    let worst = error(expected.0, found.0, 0.0).max(error(expected.1, found.1, 0.0));
                    (worst, format!("{:e} + {:e}i", z.0.to_f64(), z.1.to_f64()))
                },
            );
            assert_within(8.0, &format!("{op} of {ty}"), errors);
        }
    }
}

#[test]
fn ops_that_round_nothing_give_the_same_bits() {
    let pairs_of = |ty: ElementType, bits: &[u128]| {
        let values = Vec::from_iter(bits.iter().map(|bits| Scalar::from_bits(ty, *bits)));
        <[Vec<Scalar>; 2]>::from(
            values.iter().flat_map(|a| values.iter().map(|b| (*a, *b))).unzip::<_, _, Vec<_>, Vec<_>>(),
        )
    };
    for ty in ElementType::ALL.iter().copied().filter(|ty| ty.is_integer() && *ty != ElementType::Index) {
        let top = 1 << (ty.bits() - 1);
        let operands = pairs_of(ty, &[0, 1, top - 1, top, u128::MAX, 0x9E37_79B9_7F4A_7C15, 0x1234_5678_FFFF_FFFF]);
        results(CHLO, "chlo.mulhi", &operands, ty)
            .into_iter()
            .for_each(|(expected, found)| assert_eq!(expected, found, "{ty}"));
    }
    for ty in [
        ElementType::F8E5M2,
        ElementType::F8E4M3FN,
        ElementType::F8E5M2FNUZ,
        ElementType::F8E8M0FNU,
        ElementType::BF16,
        ElementType::F16,
        ElementType::F32,
        ElementType::F64,
    ] {
        let bits = scalars(ty, SPECIAL).into_iter().map(Scalar::bits).chain([1, 1 << (ty.bits() - 1) | 1]);
        let operands = pairs_of(ty, &Vec::from_iter(bits));
        for (expected, found) in results(CHLO, "chlo.next_after", &operands, ty) {
            assert!(
                expected == found || expected.to_f64().is_nan() && found.to_f64().is_nan(),
                "{expected:?} is not {found:?}"
            );
        }
        for op in ["chlo.is_inf", "chlo.is_pos_inf", "chlo.is_neg_inf"] {
            results(CHLO, op, &operands[..1], ElementType::Bool)
                .into_iter()
                .for_each(|(expected, found)| assert_eq!(expected, found));
        }
    }
}

#[test]
fn every_elementwise_chlo_op_has_a_formula() {
    for op in hlo_ir::Elementwise::ALL.iter().filter(|op| op.spec().name.starts_with("chlo.")) {
        let module = |[element, result]: [&str; 2]| {
            let (ty, result) = (format!("tensor<2x{element}>"), format!("tensor<2x{result}>"));
            let (names, types) = (vec!["%x"; op.arity()].join(", "), vec![ty.as_str(); op.arity()].join(", "));
            let line = format!("%0 = \"{}\"({names}) : ({types}) -> {result}", op.spec().name);
            let module = hlo_syntax::parse(&format!(
                "func.func @main(%x: {ty}) -> {result} {{ {line}\n return %0 : {result} }}"
            ));
            module.ok().filter(|module| hlo_ir::verify(module).is_ok())
        };
        let modules =
            Vec::from_iter([["f32"; 2], ["f32", "i1"], ["i32"; 2], ["complex<f32>"; 2]].into_iter().filter_map(module));
        assert!(!modules.is_empty(), "{op:?} takes none of these types");
        for mut module in modules {
            PassManager::parse(CHLO, &passes()).unwrap().run(&mut module, &Options::default()).unwrap();
            assert!(!hlo_syntax::print(&module).contains("chlo."), "{op:?}");
        }
    }
}
