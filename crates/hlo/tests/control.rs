//! Random nests of loops and branches that shuffle, repeat and drop their values, against the interpreter.
//! `HLO_SEEDS=FIRST..END` runs other seeds.

use std::fmt::Write;

use hlo::{Device, Executable, Module, Options};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

/// Lengths of tensors that stay in registers, that are updated in place, and whose kernels are too large to inline.
const LENGTHS: [[usize; 2]; 4] = [[5, 7], [13, 40], [1100, 1500], [9, 30_000]];
const PART: &str = "tensor<3xf64>";
const SCATTER: &str = "<{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], \
    scatter_dims_to_operand_dims = [0]>}> ({ ^bb0(%old: tensor<f64>, %new: tensor<f64>):";
const INDEX: &str = "tensor<i32>";

/// A name, and a place among the writer's types.
type Value = (String, usize);

struct Writer {
    random: Xoshiro256PlusPlus,
    text: String,
    names: usize,
    types: [String; 2],
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn op(&mut self, text: String) -> String {
        let name = self.name();
        writeln!(self.text, "{name} = stablehlo.{text}").unwrap();
        name
    }

    /// Late values are likelier, so that early ones die.
    fn pick(&mut self, scope: &[Value], ty: usize) -> String {
        let fitting: Vec<&Value> = scope.iter().rev().filter(|value| value.1 == ty).collect();
        let reach = self.random.random_range(1..=fitting.len());
        fitting[self.random.random_range(0..reach)].0.clone()
    }

    fn picks(&mut self, scope: &[Value], types: &[usize]) -> Vec<String> {
        types.iter().map(|ty| self.pick(scope, *ty)).collect()
    }

    /// Writes some ops, and gives values of `types` to return. `index` names a small scalar.
    fn region(&mut self, mut scope: Vec<Value>, index: &str, depth: usize, types: &[usize]) -> String {
        for _ in 0..self.random.random_range(0..5) {
            match self.random.random_range(0..if depth == 0 { 6 } else { 9 }) {
                kind @ 6.. => scope.extend(self.control(&scope, index, depth - 1, kind == 6)),
                kind => scope.push(self.compute(kind, &scope, index)),
            }
        }
        self.picks(&scope, types).join(", ")
    }

    fn compute(&mut self, kind: u32, scope: &[Value], index: &str) -> Value {
        let [ty, source] = [(); 2].map(|()| self.random.random_range(0..2));
        let (a, b, c) = (self.pick(scope, ty), self.pick(scope, ty), self.pick(scope, source));
        let [spelt, whole] = [ty, source].map(|ty| self.types[ty].clone());
        let part = match self.random.random() {
            true => self.op(format!("slice {c} [1:4] : ({whole}) -> {PART}")),
            false => self.op(format!("dynamic_slice {c}, {index}, sizes = [3] : ({whole}, {INDEX}) -> {PART}")),
        };
        let zeros = self.op(format!("constant dense<0.0> : {spelt}"));
        let update = |this: &mut Self, old: &str| {
            if kind == 3 || this.random.random() {
                return this.op(format!(
                    "dynamic_update_slice {old}, {part}, {index} : ({spelt}, {PART}, {INDEX}) -> {spelt}"
                ));
            }
            let (at, name) = (this.op(format!("reshape {index} : ({INDEX}) -> tensor<1xi32>")), this.name());
            let body = format!("{SCATTER} stablehlo.return %new : tensor<f64> }})");
            let types = format!("({spelt}, tensor<1xi32>, {PART}) -> {spelt}");
            writeln!(this.text, "{name} = \"stablehlo.scatter\"({old}, {at}, {part}) {body} : {types}").unwrap();
            name
        };
        let name = match kind {
            0 => self.op(format!("subtract {a}, {b} : {spelt}")),
            // Zeros of both signs, which a sum with padding changes.
            1 => self.op(format!("multiply {a}, {zeros} : {spelt}")),
            2 => {
                let new = update(self, &a);
                let is_late = self.op(format!("compare GT, {index}, %two : ({INDEX}, {INDEX}) -> tensor<i1>"));
                let [then, otherwise] = if self.random.random() { [&new, &a] } else { [&a, &new] };
                self.op(format!("select {is_late}, {then}, {otherwise} : tensor<i1>, {spelt}"))
            }
            3 => {
                let padded = update(self, &zeros);
                self.op(format!("add {a}, {padded} : {spelt}"))
            }
            _ => update(self, &a),
        };
        (name, ty)
    }

    fn control(&mut self, scope: &[Value], index: &str, depth: usize, is_loop: bool) -> Vec<Value> {
        let count = self.random.random_range(1..6);
        let types: Vec<usize> = (0..count).map(|_| self.random.random_range(0..2)).collect();
        let (name, spelt) = (self.name(), Vec::from_iter(types.iter().map(|ty| &*self.types[*ty])).join(", "));
        if is_loop {
            let state: Vec<Value> = types.iter().map(|ty| (self.name(), *ty)).collect();
            let starts =
                state.iter().zip(self.picks(scope, &types)).map(|((name, _), start)| format!("{name} = {start}"));
            let (starts, round, results) = (Vec::from_iter(starts).join(", "), self.name(), count + 1);
            // The first two give a trip count that is known: an even one, and an odd one.
            let first = ["%one", "%two", index, index][self.random.random_range(0..4)];
            writeln!(
                self.text,
                "{name}:{results} = stablehlo.while({starts}, {round} = {first}) : {spelt}, {INDEX} cond {{"
            )
            .unwrap();
            let more = self.op(format!("compare LT, {round}, %five : ({INDEX}, {INDEX}) -> tensor<i1>"));
            writeln!(self.text, "stablehlo.return {more} : tensor<i1> }} do {{").unwrap();
            let next = self.op(format!("add {round}, %one : {INDEX}"));
            let returned = self.region([scope, &state].concat(), &round, depth, &types);
            writeln!(self.text, "stablehlo.return {returned}, {next} : {spelt}, {INDEX} }}").unwrap();
        } else {
            write!(self.text, "{name}:{count} = \"stablehlo.case\"({index}) (").unwrap();
            for opening in ["{\n", ", {\n", ", {\n"] {
                self.text += opening;
                let returned = self.region(scope.to_vec(), index, depth, &types);
                write!(self.text, "stablehlo.return {returned} : {spelt} }}").unwrap();
            }
            writeln!(self.text, ") : ({INDEX}) -> ({spelt})").unwrap();
        }
        types.iter().enumerate().map(|(place, ty)| (format!("{name}#{place}"), *ty)).collect()
    }
}

fn program(seed: u64) -> String {
    let spelt = LENGTHS[(seed / 3) as usize % LENGTHS.len()].map(|length| format!("tensor<{length}xf64>"));
    let random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut writer = Writer { random, text: String::new(), names: 0, types: spelt.clone() };
    let arguments: Vec<Value> = (0..4).map(|place| (format!("%x{place}"), place % 2)).collect();
    let first = writer.control(&arguments, "%index", 2, true);
    let results = match seed % 3 {
        0 => first,
        kind => writer.control(&[arguments.clone(), first].concat(), "%index", 1, kind == 1),
    };
    let list = |values: &[Value], item: &dyn Fn(&Value) -> String| Vec::from_iter(values.iter().map(item)).join(", ");
    let (names, types) = (list(&results, &|it| it.0.clone()), list(&results, &|it| spelt[it.1].clone()));
    format!(
        "func.func @main({}, %index: {INDEX}) -> ({types}) {{
          %one = stablehlo.constant dense<1> : {INDEX}
          %two = stablehlo.constant dense<2> : {INDEX}
          %five = stablehlo.constant dense<5> : {INDEX}
          {}
          return {names} : {types} }}",
        list(&arguments, &|it| format!("{}: {} {{jax.buffer_donor = {}}}", it.0, spelt[it.1], it.0 != "%x0")),
        writer.text
    )
}

fn check(device: Device, seeds: std::ops::Range<u64>) {
    let mut options = Options::default();
    (options.fallback, options.fp) = (false, hlo::FpMode::Strict);
    hlo_generate::seeds(seeds).into_par_iter().for_each(|seed| {
        let text = program(seed);
        let module = Module::parse("control", &*text).unwrap();
        let [compiled, reference] =
            [device, Device::Interp].map(|on| Executable::compile(&module, "main", on, &options).unwrap());
        let inputs = compiled.random_inputs(seed).unwrap();
        let (mut bound, expected) = (compiled.bind(&inputs).unwrap(), reference.run(&inputs).unwrap());
        // The second run records graphs, and the third replays them.
        for run in 0..3 {
            bound.run().unwrap();
            assert!(bound.outputs().unwrap() == expected, "seed {seed}, run {run}:\n{text}");
        }
        let donated = inputs.iter().map(|input| input.to_device(device).unwrap()).collect();
        let results = compiled.run_donating(donated).unwrap();
        assert!(results.iter().map(|it| it.to_host().unwrap()).eq(expected), "seed {seed}, donated:\n{text}");
    });
}

#[test]
fn on_the_cpu() {
    check(Device::Cpu, 0..240);
}

#[test]
fn on_the_simulator() {
    ptx_sim::with_driver("sm_90", || check(Device::Cuda, 300..360));
}

#[test]
fn kernels_are_compiled_once_for_each_shape() {
    let text = "func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
        %0 = stablehlo.negate %x : tensor<?xi32>
        return %0 : tensor<?xi32> }";
    let (sender, compiled) = std::sync::mpsc::channel();
    let observe = move |ready, total| sender.send((ready, total)).unwrap();
    let module = Module::parse("negate", text).unwrap();
    let negate = Executable::compile_observed(&module, "main", Device::Cpu, &Options::default(), observe).unwrap();
    for size in [2, 3, 2, 3] {
        let results = negate.run(&[hlo::Tensor::from_slice(&[size], &vec![1; size]).unwrap()]).unwrap();
        assert_eq!(results[0].to_vec::<i32>().unwrap(), vec![-1; size]);
    }
    assert_eq!(Vec::from_iter(compiled.try_iter()), [(1, 1); 2]);
}
