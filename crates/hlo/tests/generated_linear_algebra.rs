//! The unrolled and the blocked factorizations and solves, against the interpreter's in `f64`.

use hlo::{Device, Executable, Module, Options, Tensor};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use self::Diagonal::{Stored, Unit};
use self::Triangle::{Lower, Upper};

const C64: &str = "complex<f32>";
const C128: &str = "complex<f64>";

/// The element at `[matrix, row, column]`, from a random one between -1 and 1.
type Entry = Box<dyn Fn([usize; 3], f64) -> f64 + Sync>;

/// The shape of one matrix's part of a tensor, and whether that is of integers.
type Part = (Vec<usize>, bool);

struct Case {
    /// On `%0` and `%1`, with a `{}` where a call of LAPACK has its layouts.
    op: String,
    element: &'static str,
    batch: Vec<usize>,
    operands: Vec<(Vec<usize>, Entry)>,
    results: Vec<Part>,
    /// After a failure, `potrf` leaves nothing but `info` specified.
    first_checked: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Triangle {
    Lower,
    Upper,
}

#[derive(Clone, Copy, PartialEq)]
enum Diagonal {
    Stored,
    Unit,
}

fn any() -> Entry {
    Box::new(|_, x| x)
}

/// Well conditioned, with NaN wherever it must not be read.
fn triangle(order: usize, part: Triangle, diagonal: Diagonal) -> Entry {
    Box::new(move |[_, i, j], x| match i == j {
        true if diagonal == Stored => 3.0 + x,
        false if (i > j) == (part == Lower) => x / order as f64,
        _ => f64::NAN,
    })
}

/// Its own type and batch, before there is an op.
#[derive(Clone, Copy)]
struct Family(&'static str, &'static [usize]);

impl Family {
    fn case(self, op: String, operands: Vec<(Vec<usize>, Entry)>, results: Vec<Part>) -> Case {
        Case { op, element: self.0, batch: self.1.to_vec(), operands, results, first_checked: 0 }
    }

    fn call(self, name: &str, options: &str, operands: Vec<(Vec<usize>, Entry)>, results: Vec<Part>) -> Case {
        let letter = ["s", "d", "c", "z"][["f32", "f64", C64, C128].iter().position(|it| *it == self.0).unwrap()];
        let names = ["%0", "%1"][..operands.len()].join(", ");
        let op = format!("stablehlo.custom_call @lapack_{letter}{name}_ffi({names}) {{{options}{{}}}}");
        self.case(op, operands, results)
    }

    fn cholesky(self, n: usize, part: Triangle, entry: Entry) -> Case {
        let lower = part == Lower;
        let op = format!("\"stablehlo.cholesky\"(%0) {{lower = {lower}}}");
        self.case(op, vec![(vec![n, n], entry)], vec![(vec![n, n], false)])
    }

    fn potrf(self, n: usize, part: Triangle, entry: Entry) -> Case {
        let lower = part == Lower;
        let options = format!("mhlo.backend_config = {{uplo = {} : ui8}}, ", if lower { b'L' } else { b'U' });
        self.call("potrf", &options, vec![(vec![n, n], entry)], vec![(vec![n, n], false), (vec![], true)])
    }

    /// The bits of `variant` are the side, the triangle, the diagonal and then the transposition.
    fn trsm(self, order: usize, others: usize, variant: usize) -> Case {
        let [left, lower, unit] = [1, 2, 4].map(|bit| variant & bit != 0);
        let transposition = ["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"][variant / 8];
        let op = format!(
            "\"stablehlo.triangular_solve\"(%0, %1) {{left_side = {left}, lower = {lower}, unit_diagonal = {unit}, \
             transpose_a = #stablehlo<transpose {transposition}>}}"
        );
        let shape = if left { vec![order, others] } else { vec![others, order] };
        let operands = vec![
            (vec![order; 2], triangle(order, if lower { Lower } else { Upper }, if unit { Unit } else { Stored })),
            (shape.clone(), any()),
        ];
        self.case(op, operands, vec![(shape, false)])
    }

    fn getrf(self, [m, n]: [usize; 2], entry: Entry) -> Case {
        let results = vec![(vec![m, n], false), (vec![m.min(n)], true), (vec![], true)];
        self.call("getrf", "", vec![(vec![m, n], entry)], results)
    }

    fn geqrf(self, [m, n]: [usize; 2], entry: Entry) -> Case {
        self.call("geqrf", "", vec![(vec![m, n], entry)], vec![(vec![m, n], false), (vec![m.min(n)], false)])
    }

    fn ungqr(self, [m, n]: [usize; 2], reflectors: usize) -> Case {
        let below: Entry = Box::new(move |[_, i, j], x| if i > j && j < reflectors { x / m as f64 } else { f64::NAN });
        let name = if self.0.starts_with("complex") { "ungqr" } else { "orgqr" };
        self.call(name, "", vec![(vec![m, n], below), (vec![reflectors], any())], vec![(vec![m, n], false)])
    }

    /// Each routine, at about order `n`.
    fn all(self, n: usize) -> Vec<Case> {
        let (tall, wide) = ([n + 1, n], [n, n + 1]);
        vec![
            self.cholesky(n, Upper, triangle(n, Upper, Stored)),
            self.potrf(n, Lower, triangle(n, Lower, Stored)),
            self.trsm(n, 3, 3),
            self.trsm(n, 1, 20),
            self.getrf(tall, any()),
            self.getrf(wide, any()),
            self.geqrf(tall, any()),
            self.geqrf(wide, any()),
            self.ungqr(tall, n),
            self.ungqr([n, n], n / 2),
        ]
    }

    /// In each, the second matrix of the batch is special, and must leave the others alone.
    fn hard(self, n: usize) -> Vec<Case> {
        let second = |usual: Entry, special: Box<dyn Fn(usize, usize, f64) -> f64 + Sync>| -> Entry {
            Box::new(move |at @ [matrix, i, j], x| if matrix == 1 { special(i, j, usual(at, x)) } else { usual(at, x) })
        };
        let in_diagonal = |value: f64| {
            second(triangle(n, Lower, Stored), Box::new(move |i, j, x| if i == j && i == n - 2 { value } else { x }))
        };
        let without_column = || second(any(), Box::new(move |_, j, x| if j == n - 3 { 0.0 } else { x }));
        let scaled = |scale: f64| second(any(), Box::new(move |_, _, x| scale * x));
        let mut cases = vec![
            self.cholesky(n, Lower, in_diagonal(-1.0)),
            self.cholesky(n, Lower, in_diagonal(f64::NAN)),
            self.cholesky(n, Lower, second(triangle(n, Lower, Stored), Box::new(|_, _, _| 0.0))),
            Case { first_checked: 1, ..self.potrf(n, Lower, in_diagonal(-1.0)) },
            Case { first_checked: 1, ..self.potrf(n, Lower, in_diagonal(f64::NAN)) },
            self.getrf([n, n], without_column()),
            self.geqrf([n, n], without_column()),
            self.geqrf([n, n], second(any(), Box::new(|i, j, x| if i > j { 0.0 } else { x }))),
        ];
        for scale in [0.0, 1e30, 1e-30, f64::NAN] {
            cases.extend([self.getrf([n, n], scaled(scale)), self.geqrf([n + 1, n], scaled(scale))]);
        }
        cases
    }
}

impl Case {
    fn ty(&self, shape: &[usize], element: &str) -> String {
        format!("tensor<{}{element}>", String::from_iter(self.batch.iter().chain(shape).map(|it| format!("{it}x"))))
    }

    /// It takes the two parts of each operand in `f64`, and gives its results as `complex<f64>`.
    fn module(&self) -> Module {
        let layouts = |ranks: Vec<usize>| {
            let layout = |rank: usize| {
                let (batch, all) = (self.batch.len(), self.batch.len() + rank);
                let axes = Vec::from_iter((batch..all).chain((0..batch).rev()));
                format!("dense<{}> : tensor<{all}xindex>", if all == 0 { String::new() } else { format!("{axes:?}") })
            };
            Vec::from_iter(ranks.into_iter().map(layout)).join(", ")
        };
        let layouts = format!(
            "operand_layouts = [{}], result_layouts = [{}]",
            layouts(self.operands.iter().map(|it| it.0.len()).collect()),
            layouts(self.results.iter().map(|it| it.0.len()).collect())
        );
        let [mut arguments, mut body, mut operands, mut results, mut wide, mut names] = [(); 6].map(|()| Vec::new());
        for (n, (shape, _)) in self.operands.iter().enumerate() {
            let [real, complex, own] = ["f64", C128, self.element].map(|element| self.ty(shape, element));
            arguments.push(format!("%re{n}: {real}, %im{n}: {real}"));
            body.push(format!("%z{n} = stablehlo.complex %re{n}, %im{n} : {complex}"));
            body.push(format!("%{n} = stablehlo.convert %z{n} : ({complex}) -> {own}"));
            operands.push(own);
        }
        results.extend(
            self.results.iter().map(|(shape, is_int)| self.ty(shape, if *is_int { "i32" } else { self.element })),
        );
        let op = self.op.replace("{}", &layouts);
        body.push(format!("%r:{} = {op} : ({}) -> ({})", results.len(), operands.join(", "), results.join(", ")));
        for (n, (shape, _)) in self.results.iter().enumerate() {
            wide.push(self.ty(shape, C128));
            names.push(format!("%w{n}"));
            body.push(format!("%w{n} = stablehlo.convert %r#{n} : ({}) -> {}", results[n], wide[n]));
        }
        let [arguments, wide, names] = [arguments, wide, names].map(|list| list.join(", "));
        let text =
            format!("func.func @main({arguments}) -> ({wide}) {{\n{}\nreturn {names} : {wide} }}", body.join("\n"));
        Module::parse("case", text).unwrap()
    }

    fn inputs(&self) -> Vec<Tensor> {
        let (mut random, matrices) = (Xoshiro256PlusPlus::seed_from_u64(1), self.batch.iter().product::<usize>());
        let part = |(shape, entry): &(Vec<usize>, Entry)| {
            let (size, columns) = (shape.iter().product::<usize>(), shape[shape.len() - 1]);
            let at = |place: usize| {
                entry([place / size, place % size / columns, place % columns], random.random_range(-1.0..1.0))
            };
            Tensor::from_slice(&[&self.batch[..], shape].concat(), &Vec::from_iter((0..matrices * size).map(at)))
                .unwrap()
        };
        self.operands.iter().flat_map(|operand| [operand; 2]).map(part).collect()
    }

    fn check(&self, device: Device) {
        let (module, inputs, mut options) = (self.module(), self.inputs(), Options::default());
        options.fallback = false;
        let name = format!("{} on {}", self.op, self.ty(&self.operands[0].0, self.element));
        let [found, expected] = [device, Device::Interp].map(|device| {
            let compiled = Executable::compile(&module, "main", device, &options);
            compiled.unwrap_or_else(|error| panic!("{name}: {error}")).run(&inputs).unwrap()
        });
        let epsilon = match self.element {
            "bf16" | "f16" => 1.0 / 128.0,
            "f32" | C64 => 16.0 * f64::from(f32::EPSILON) * self.operands[0].0[0] as f64,
            _ => 16.0 * f64::EPSILON * self.operands[0].0[0] as f64,
        };
        for (result, (shape, is_int)) in self.results.iter().enumerate().skip(self.first_checked) {
            let [found, expected] = [&found, &expected].map(|it| numbers(&it[result]));
            assert_eq!(found.len(), expected.len(), "{name}");
            let size = shape.iter().product::<usize>().max(1);
            for (found, expected) in found.chunks(size).zip(expected.chunks(size)) {
                // A factor below the diagonal may have another scale than the one above it.
                let is_below = |place: usize| shape.len() == 2 && place / shape[1] > place % shape[1];
                let has_two_factors = self.results.len() > 1;
                let largest = [false, true].map(|side| {
                    let own = (0..size).filter(|place| !has_two_factors || is_below(*place) == side);
                    own.flat_map(|place| expected[place]).fold(0.0, |largest, it| it.abs().max(largest))
                });
                for (place, (a, b)) in found.iter().zip(expected).enumerate() {
                    let allowed = if *is_int { 0.0 } else { epsilon * largest[usize::from(is_below(place))] };
                    let both_nan = [a, b].iter().all(|z| z.iter().any(|part| part.is_nan()));
                    let agrees = both_nan || (a[0] - b[0]).hypot(a[1] - b[1]) <= allowed;
                    assert!(agrees, "{name}: element {place} of result {result} is {a:?}, not {b:?}");
                }
            }
        }
    }
}

fn numbers(tensor: &Tensor) -> Vec<[f64; 2]> {
    let parts = Vec::from_iter(tensor.to_bytes().unwrap().as_chunks().0.iter().map(|it| f64::from_le_bytes(*it)));
    parts.as_chunks().0.to_vec()
}

fn check(device: Device, cases: impl IntoIterator<Item = Vec<Case>>) {
    Vec::from_iter(cases.into_iter().flatten()).par_iter().for_each(|case| case.check(device));
}

fn small() -> [Vec<Case>; 8] {
    let narrow = |family: Family| [family.cholesky(3, Lower, triangle(3, Lower, Stored)), family.trsm(3, 2, 3)];
    [
        Family("f32", &[]).all(1),
        Family("f32", &[2, 19]).all(4),
        Family(C128, &[33]).all(2),
        Family("f64", &[0]).all(100),
        Family(C64, &[2]).all(0),
        (0..24).map(|variant| Family(C64, &[5]).trsm(3, 2, variant)).collect(),
        ["bf16", "f16"].into_iter().flat_map(|element| narrow(Family(element, &[4]))).collect(),
        Family("f32", &[40]).hard(3),
    ]
}

#[test]
fn small_matrices_on_the_cpu() {
    check(Device::Cpu, small().into_iter().chain([Family(C64, &[40]).hard(3)]));
}

#[test]
fn small_matrices_on_the_simulator() {
    ptx_sim::with_driver("sm_80", || check(Device::Cuda, small()));
}

/// Two whole panels and a part of one, one and a part, and less than one.
#[test]
fn blocked_matrices_on_the_simulator() {
    let solves = || [0, 6, 9, 15, 18, 21].map(|variant| Family("f64", &[2]).trsm(43, 5, variant)).into();
    let families =
        || [Family("f32", &[]).all(75), Family(C128, &[2]).all(33), Family("f64", &[3, 2]).all(19), solves()];
    ptx_sim::with_driver("sm_90", || check(Device::Cuda, families()));
}

/// On the slowest GPU, a batch of this size is worth a second loop over a smaller rest.
#[test]
fn stages_on_the_simulator() {
    let (family, n) = (Family("f64", &[7]), 128);
    let cases = || {
        vec![family.potrf(n, Lower, triangle(n, Lower, Stored)), family.getrf([n, n], any()), family.ungqr([n, n], n)]
    };
    ptx_sim::with_driver("sm_75", || check(Device::Cuda, [cases()]));
}

#[test]
fn blocked_failures_and_extreme_scales_on_the_simulator() {
    ptx_sim::with_driver("sm_90", || check(Device::Cuda, [Family("f32", &[3]).hard(36), Family(C64, &[2]).hard(14)]));
}
