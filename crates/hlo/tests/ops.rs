//! Scatters, windows, sorts and their kin against the interpreter, at empty, unit and odd sizes and past each threshold.

use hlo::{Device, Executable, Module, Options, Verdict};
use rayon::prelude::*;

/// Each case is a function, after a line such as `// name | $N $E = 3 f32; 0 i8`, which lists the values to try.
const CASES: &[&str] = &[
    include_str!("ops/scatter.mlir.in"),
    include_str!("ops/window.mlir.in"),
    include_str!("ops/order.mlir.in"),
    include_str!("ops/spread.mlir.in"),
];

#[test]
fn every_op_is_right_on_the_cpu() {
    check_all(Device::Cpu);
}

#[test]
fn every_op_is_right_on_the_simulator() {
    ptx_sim::with_driver("sm_80", || check_all(Device::Cuda));
}

fn check_all(device: Device) {
    let programs: Vec<_> = CASES.iter().flat_map(|file| file.split("// ").skip(1)).flat_map(instances).collect();
    let failures: Vec<String> = (programs.into_par_iter())
        .filter_map(|(name, text)| Some(format!("{name}: {}", difference(device, &name, text)?)))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn instances(case: &str) -> impl Iterator<Item = (String, String)> {
    let (heading, template) = case.split_once('\n').unwrap();
    let (name, table) = heading.split_once(" | ").unwrap();
    let (keys, rows) = table.split_once(" = ").unwrap();
    rows.split("; ").map(move |row| {
        let fill = |text: String, (key, value)| text.replace(key, value);
        (format!("{name} with {row}"), keys.split(' ').zip(row.split(' ')).fold(template.to_owned(), fill))
    })
}

fn difference(device: Device, name: &str, text: String) -> Option<String> {
    let module = Module::parse(name, text).expect(name);
    let mut options = Options::default();
    options.fallback = false;
    let [ours, reference] =
        [device, Device::Interp].map(|it| Executable::compile(&module, "main", it, &options).expect(name));
    let inputs = ours.random_inputs(0).unwrap();
    let [found, expected] = [ours, reference].map(|it| it.run(&inputs).expect(name));
    let verdicts = module.compare("main", &inputs, &found, &expected, &options).expect(name);
    verdicts.into_iter().find_map(|verdict| if let Verdict::Differs(how) = verdict { Some(how) } else { None })
}
