//! Reductions and transposes of matrices, at sizes that take each kind of layout, against the interpreter.

use hlo::{Device, Executable, Module, Options, Verdict};
use rayon::prelude::*;

/// `M` is a matrix of `R` by `C` elements of type `E`, `W` its transpose, `S` a scalar, and `ROWS` and `COLUMNS` vectors.
struct Workload {
    name: &'static str,
    body: &'static str,
    /// The most launches that it may take where the rows are many and long.
    launches: usize,
    elements: &'static [&'static str],
}

const WORKLOADS: &[Workload] = &[
    Workload {
        name: "softmax and its sums",
        body: "-> (M, ROWS) {
            %zero = stablehlo.constant dense<0.0> : S
            %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.maximum across dimensions = [1] : (M, S) -> ROWS
            %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (ROWS) -> M
            %2 = stablehlo.subtract %x, %1 : M
            %3 = stablehlo.exponential %2 : M
            %4 = stablehlo.reduce(%3 init: %zero) applies stablehlo.add across dimensions = [1] : (M, S) -> ROWS
            %5 = stablehlo.broadcast_in_dim %4, dims = [0] : (ROWS) -> M
            %6 = stablehlo.divide %3, %5 : M
            return %6, %4 : M, ROWS",
        launches: 1,
        elements: &["f32", "bf16"],
    },
    Workload {
        name: "two sums of each row",
        body: "-> (ROWS, ROWS) {
            %one = stablehlo.constant dense<1> : S
            %0 = stablehlo.reduce(%x init: %one) applies stablehlo.add across dimensions = [1] : (M, S) -> ROWS
            %1 = stablehlo.multiply %x, %x : M
            %2 = stablehlo.reduce(%1 init: %one) applies stablehlo.xor across dimensions = [1] : (M, S) -> ROWS
            %3 = stablehlo.subtract %2, %0 : ROWS
            return %0, %3 : ROWS, ROWS",
        launches: 1,
        elements: &["i32", "i64"],
    },
    Workload {
        name: "two sums of each column",
        body: "-> (COLUMNS, COLUMNS) {
            %one = stablehlo.constant dense<1> : S
            %0 = stablehlo.reduce(%x init: %one) applies stablehlo.add across dimensions = [0] : (M, S) -> COLUMNS
            %1 = stablehlo.multiply %x, %x : M
            %2 = stablehlo.reduce(%1 init: %one) applies stablehlo.add across dimensions = [0] : (M, S) -> COLUMNS
            %3 = stablehlo.subtract %2, %0 : COLUMNS
            return %0, %3 : COLUMNS, COLUMNS",
        launches: 2,
        elements: &["i8", "i64"],
    },
    Workload {
        name: "less the total",
        body: "-> M {
            %one = stablehlo.constant dense<1> : S
            %0 = stablehlo.reduce(%x init: %one) applies stablehlo.add across dimensions = [0, 1] : (M, S) -> S
            %1 = stablehlo.broadcast_in_dim %0, dims = [] : (S) -> M
            %2 = stablehlo.subtract %x, %1 : M
            return %2 : M",
        launches: 3,
        elements: &["i32"],
    },
    Workload {
        name: "plus a transpose",
        body: "-> M {
            %0 = stablehlo.transpose %w, dims = [1, 0] : (W) -> M
            %1 = stablehlo.add %x, %0 : M
            return %1 : M",
        launches: 1,
        elements: &["f16", "f64"],
    },
];

const MANY_AND_LONG: (usize, usize) = (300, 512);
const SHAPES: &[(usize, usize)] =
    &[MANY_AND_LONG, (5, 9), (131, 77), (3, 5000), (2, 140_001), (20_011, 12), (64, 4099)];

#[test]
fn every_schedule_is_right_on_the_cpu() {
    check_all(Device::Cpu);
}

#[test]
fn every_schedule_is_right_on_the_simulator() {
    ptx_sim::with_driver("sm_80", || check_all(Device::Cuda));
}

fn check_all(device: Device) {
    let typed = WORKLOADS.iter().flat_map(|workload| workload.elements.iter().map(move |element| (workload, *element)));
    let cases: Vec<_> =
        typed.flat_map(|(workload, element)| SHAPES.iter().map(move |shape| (workload, element, *shape))).collect();
    cases.into_par_iter().for_each(|(workload, element, shape)| {
        let case = format!("{} on {shape:?} of {element}", workload.name);
        let module = Module::parse(&case, text(workload, element, shape)).unwrap();
        let mut options = Options::default();
        options.fallback = false;
        let [ours, reference] =
            [device, Device::Interp].map(|it| Executable::compile(&module, "main", it, &options).unwrap());
        assert!(shape != MANY_AND_LONG || ours.launches() <= workload.launches, "{case}: {} launches", ours.launches());
        let inputs = ours.random_inputs(0).unwrap();
        let [found, expected] = [ours, reference].map(|it| it.run(&inputs).expect(&case));
        for verdict in module.compare("main", &inputs, &found, &expected, &options).expect(&case) {
            assert!(!matches!(verdict, Verdict::Differs(_)), "{case}: {verdict:?}");
        }
    });
}

fn text(workload: &Workload, element: &str, (rows, columns): (usize, usize)) -> String {
    let names = [
        ("COLUMNS", "tensor<CxE>"),
        ("ROWS", "tensor<RxE>"),
        ("M", "tensor<RxCxE>"),
        ("W", "tensor<CxRxE>"),
        ("S", "tensor<E>"),
    ];
    let template = format!("func.func @main(%x: M, %w: W) {} }}", workload.body);
    let typed = names.iter().fold(template, |text, (name, ty)| text.replace(name, ty));
    typed.replace('R', &rows.to_string()).replace('C', &columns.to_string()).replace('E', element)
}
