//! A long sum stays within a few last places of the exact one, on every device and in every schedule.

use hlo::{Cache, Device, Executable, Module, Options, Tensor};

/// Equal terms all round the same way, which is the worst case for a single accumulator.
const TERM: f64 = 0.1;
/// In last places. One accumulator is off by thousands at these lengths.
const ALLOWED: f64 = 32.0;

struct Case {
    shapes: Vec<Vec<usize>>,
    result: Vec<usize>,
    /// Of `%x0`, `%x1` and `%zero`, without its types.
    op: String,
    /// How many terms make the element at a position of the result.
    terms: Box<dyn Fn(usize) -> usize>,
}

fn reduce(shape: &[usize], axes: &[usize]) -> Case {
    let result = Vec::from_iter((0..shape.len()).filter(|axis| !axes.contains(axis)).map(|axis| shape[axis]));
    let terms: usize = axes.iter().map(|axis| shape[*axis]).product();
    let op = format!("stablehlo.reduce(%x0 init: %zero) applies stablehlo.add across dimensions = {axes:?}");
    Case { shapes: vec![shape.to_vec()], result, op, terms: Box::new(move |_| terms) }
}

fn dot(rows: usize, depth: usize, columns: usize) -> Case {
    let op = "stablehlo.dot_general %x0, %x1, contracting_dims = [1] x [0]".to_owned();
    let shapes = vec![vec![rows, depth], vec![depth, columns]];
    Case { shapes, result: vec![rows, columns], op, terms: Box::new(move |_| depth) }
}

fn cumsum(length: usize, columns: usize, direction: Direction) -> Case {
    let is_reversed = direction == Direction::Reverse;
    let padding = if is_reversed { [0, length - 1] } else { [length - 1, 0] };
    let op = format!(
        "\"stablehlo.reduce_window\"(%x0, %zero) <{{window_dimensions = array<i64: {length}, 1>,
           padding = dense<[{padding:?}, [0, 0]]> : tensor<2x2xi64>}}> ({{
         ^bb0(%a: tensor<T>, %b: tensor<T>):
           %c = stablehlo.add %a, %b : tensor<T>
           stablehlo.return %c : tensor<T>
         }})"
    );
    let terms = move |position| if is_reversed { length - position / columns } else { position / columns + 1 };
    Case { shapes: vec![vec![length, columns]], result: vec![length, columns], op, terms: Box::new(terms) }
}

fn cases(length: usize) -> Vec<Case> {
    vec![
        reduce(&[4 * length], &[0]),
        reduce(&[3, length + 5], &[1]),
        reduce(&[length + 3, 3], &[0]),
        reduce(&[length / 4, 37], &[0]),
        reduce(&[length / 7, 3, 7], &[0, 2]),
        dot(4, length, 4),
        dot(1, length + 1, 3),
        dot(17, length / 4 + 3, 18),
        cumsum(length, 1, Direction::Forward),
        cumsum(length / 2 + 1, 3, Direction::Reverse),
    ]
}

fn check(case: &Case, element: &str, device: Device) {
    let ty = |shape: &[usize]| format!("tensor<{}T>", String::from_iter(shape.iter().map(|size| format!("{size}x"))));
    let (types, result) = (Vec::from_iter(case.shapes.iter().map(|shape| ty(shape))), ty(&case.result));
    let arguments = Vec::from_iter(types.iter().enumerate().map(|(place, ty)| format!("%x{place}: {ty}"))).join(", ");
    let text = format!(
        "func.func @main({arguments}) -> {result} {{
           %zero = stablehlo.constant dense<0.0> : tensor<T>
           %sum = {} : ({}, {}) -> {result}
           return %sum : {result}
         }}",
        case.op,
        types[0],
        types.get(1).map_or("tensor<T>", String::as_str),
    );
    let typed = |text: &str| text.replace("T>", &format!("{element}>"));
    let inputs = types.iter().zip([TERM, 1.0]).map(|(ty, value)| typed(&format!("dense<{value:?}> : {ty}")).parse());
    let inputs: Vec<Tensor> = inputs.collect::<Result<_, _>>().unwrap();
    let mut options = Options::default();
    (options.fallback, options.cache) = (false, Cache::disabled());
    let module = Module::parse("sum.mlir", typed(&text)).unwrap();
    let sums = Executable::compile(&module, "main", device, &options).unwrap().run(&inputs).unwrap().remove(0);
    let (sums, term, epsilon) = match element {
        "f32" => (
            sums.to_vec::<f32>().unwrap().into_iter().map(f64::from).collect(),
            (TERM as f32).into(),
            f32::EPSILON.into(),
        ),
        _ => (sums.to_vec::<f64>().unwrap(), TERM, f64::EPSILON),
    };
    let error = |(position, sum): (usize, &f64)| (sum / (term * (case.terms)(position) as f64) - 1.0).abs() / epsilon;
    let worst = sums.iter().enumerate().map(error).max_by(f64::total_cmp).unwrap();
    assert!(worst <= ALLOWED, "on {device}, {worst} last places are lost in\n{}", typed(&text));
}

#[test]
fn sums_do_not_drift_on_the_cpu() {
    for element in ["f32", "f64"] {
        cases(1 << 20).iter().for_each(|case| check(case, element, Device::Cpu));
    }
}

#[test]
fn sums_do_not_drift_in_the_interpreter() {
    cases(1 << 17).iter().for_each(|case| check(case, "f32", Device::Interp));
}

#[test]
fn sums_do_not_drift_on_the_simulator() {
    ptx_sim::with_driver("sm_90", || cases(1 << 17).iter().for_each(|case| check(case, "f32", Device::Cuda)));
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    Reverse,
}
