//! Definitions, against values that are worked out by hand or by Rust's own arithmetic.

mod cache;
mod elementwise;
mod mistakes;
mod printing;
mod shapes;

use hlo::{DataType, Device, Element, FusionDefinition, Options, Tensor, Value};

fn tensor<T: Element>(shape: &[usize], elements: &[T]) -> Tensor {
    Tensor::from_slice(shape, elements).unwrap()
}

fn vector<T: Element>(elements: &[T]) -> Tensor {
    tensor(&[elements.len()], elements)
}

/// 0, 1, 2 and so on, as `i32`.
fn counting(shape: &[usize]) -> Tensor {
    tensor(shape, &Vec::from_iter(0..shape.iter().product::<usize>() as i32))
}

fn data_type(tensor: &Tensor) -> DataType {
    let names = ["i1", "i32", "i64", "f16", "bf16", "f32", "f64", "complex<f32>", "complex<f64>"];
    DataType::ALL[names.iter().position(|name| *name == tensor.ty().element_name()).unwrap()]
}

/// Checks each value that `cases` computes from `inputs`: on every device, and with all, some and none of the sizes
/// open. A test calls it within [`on_every_device`].
fn check(inputs: &[Tensor], cases: impl for<'d> Fn(&[Value<'d>]) -> Vec<(Value<'d>, Tensor)>) {
    let mut options = Options::default();
    options.fallback = false;
    let openings: [fn(usize) -> bool; 3] = [|_| false, |_| true, |place| place % 2 == 0];
    for (opening, is_open) in openings.into_iter().enumerate() {
        let fd = FusionDefinition::new();
        let define = |(index, input): (usize, &Tensor)| {
            let sizes = input.shape().into_iter().enumerate();
            fd.tensor(data_type(input), sizes.map(|(axis, size)| (!is_open(index + axis)).then_some(size)))
        };
        let cases = cases(&Vec::from_iter(inputs.iter().enumerate().map(define)));
        cases.iter().for_each(|(value, _)| fd.output(*value));
        for device in [Device::Interp, Device::Cpu, Device::Cuda] {
            let results = fd.compile(device, &options).and_then(|it| it.run(inputs));
            let results = results.unwrap_or_else(|error| panic!("on {device}, opening {opening}: {error}"));
            assert_eq!(results.len(), cases.len());
            for (case, (found, (_, expected))) in results.iter().zip(&cases).enumerate() {
                assert_eq!(found.difference(expected), None, "case {case} on {device}, opening {opening}: {found}");
            }
        }
    }
}

fn on_every_device(test: impl FnOnce()) {
    ptx_sim::with_driver("sm_80", test);
}
