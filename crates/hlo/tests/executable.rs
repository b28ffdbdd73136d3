//! What an executable does on any device.

use hlo::{Device, ErrorKind, Executable, Module, Options, Tensor};

fn identity(types: &[&str]) -> Executable {
    let names: Vec<String> = (0..types.len()).map(|index| format!("%{index}")).collect();
    let arguments: Vec<String> = names.iter().zip(types).map(|(name, ty)| format!("{name}: {ty}")).collect();
    let (names, arguments, types) = (names.join(", "), arguments.join(", "), types.join(", "));
    let text = format!("func.func @main({arguments}) -> ({types}) {{ return {names} : {types} }}");
    Executable::compile(&Module::parse("identity", text).unwrap(), "main", Device::Interp, &Options::default()).unwrap()
}

#[test]
fn outputs_come_after_a_run_on_any_thread() {
    let (executable, inputs) = (identity(&["tensor<?xi8>"]), [Tensor::from_slice(&[2], &[1i8, 2]).unwrap()]);
    let mut bound = executable.bind(&inputs).unwrap();
    assert_eq!(bound.outputs().unwrap_err().kind(), ErrorKind::Usage);
    std::thread::scope(|scope| {
        scope.spawn(|| bound.run().unwrap());
        scope.spawn(|| assert_eq!(executable.run(&inputs).unwrap(), inputs));
    });
    assert_eq!(bound.outputs().unwrap(), inputs);
}

#[test]
fn random_inputs_have_the_stated_distributions() {
    let inputs = identity(&["tensor<200000xf64>", "tensor<200000xi32>", "tensor<200000xi1>"]).random_inputs(7).unwrap();
    let near = |sum: f64, mean: f64| (sum / 200_000.0 - mean).abs() < 0.005;
    let floats = inputs[0].to_vec::<f64>().unwrap();
    assert!(near(floats.iter().sum(), 0.0) && near(floats.iter().map(|x| x * x).sum(), 0.25));
    let integers = inputs[1].to_vec::<i32>().unwrap();
    assert!(integers.iter().all(|x| (0..4).contains(x)));
    assert!((0..4).all(|value| near(integers.iter().filter(|x| **x == value).count() as f64, 0.25)));
    assert!(near(inputs[2].to_vec::<bool>().unwrap().into_iter().map(f64::from).sum(), 0.5));
}

#[test]
fn random_inputs_depend_on_the_seed_and_not_on_threads() {
    let executable = identity(&["tensor<131072xf32>"; 2]);
    let draw = |seed, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| executable.random_inputs(seed).unwrap())
    };
    let (inputs, others) = (draw(0, 1), draw(1, 1));
    assert_eq!(inputs, draw(0, 3));
    let values: Vec<f32> = inputs.iter().chain(&others).flat_map(|input| input.to_vec::<f32>().unwrap()).collect();
    let mut openings: Vec<[u32; 2]> = values.chunks(1 << 16).map(|run| [run[0].to_bits(), run[1].to_bits()]).collect();
    openings.sort_unstable();
    assert!(openings.windows(2).all(|pair| pair[0] != pair[1]), "two stretches of input repeat each other");
}

fn ranged(ty: &str, range: &str) -> Executable {
    let text = format!("func.func @main(%x: {ty} {{hlo.range = {range}}}) -> {ty} {{ return %x : {ty} }}");
    Executable::compile(&Module::parse("ranged", text).unwrap(), "main", Device::Cpu, &Options::default()).unwrap()
}

#[test]
fn an_input_outside_its_range_is_refused_by_every_way_to_run() {
    let floats = ranged("tensor<?xf32>", "[0.0, 0.1]");
    let pair = |last: f32| Tensor::from_slice(&[2], &[0.0, last]).unwrap();
    // The nearest f32 is a little more than 0.1.
    assert_eq!(floats.run(&[pair(0.1)]).unwrap(), [pair(0.1)]);
    let integers = ranged("tensor<i64>", "[0, 9007199254740992]");
    let mut cases = Vec::from_iter([0.1f32.next_up(), -1e-30, f32::NAN, f32::INFINITY].map(|it| (&floats, pair(it))));
    cases.extend([-1i64, 9007199254740993].map(|it| (&integers, Tensor::scalar(it))));
    for (executable, input) in cases {
        let (on_device, inputs) = ([input.to_device(Device::Cpu).unwrap()], [input]);
        let errors =
            [executable.run(&inputs).err(), executable.bind(&inputs).err(), executable.run_on_device(&on_device).err()];
        for error in errors.map(Option::unwrap) {
            assert!(error.kind() == ErrorKind::Input && error.message().contains("outside its `hlo.range`"), "{error}");
        }
    }
}

#[test]
fn random_inputs_vary_within_any_range() {
    let cases = [
        ("f32", "[0.0, 1.0]"),
        ("bf16", "[0.1, 0.3]"),
        ("f16", "[-60000.0, -50000.0]"),
        ("f32", "[1.0e-6, 1.0e30]"),
        ("f64", "[-1.0e308, 1.0e308]"),
        ("f32", "[-3.0e38, -1.0e38]"),
        ("i8", "[-128, -100]"),
        ("i32", "[10, 50256]"),
        ("i64", "[-9000000000, -5]"),
    ];
    for (element, range) in cases {
        let executable = ranged(&format!("tensor<500x{element}>"), range);
        let results = executable.run(&executable.random_inputs(3).unwrap()).unwrap();
        assert!(results[0].to_string().starts_with("dense<["), "{} in {range}", results[0]);
    }
}
