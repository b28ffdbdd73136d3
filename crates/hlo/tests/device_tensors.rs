//! Tensors that stay on a device, and executables that threads share.

use hlo::{Bound, Device, DeviceTensor, Error, ErrorKind, Executable, Module, Options, Tensor};

/// Its results are a loop's state, an argument, a constant, and one value twice.
const STEP: &str = "
    func.func @main(%x: tensor<?xi32>, %y: tensor<?xi32>)
        -> (tensor<?xi32>, tensor<?xi32>, tensor<2xi32>, tensor<?xi32>, tensor<?xi32>) {
      %zero = stablehlo.constant dense<0> : tensor<i32>
      %one = stablehlo.constant dense<1> : tensor<i32>
      %rounds = stablehlo.constant dense<3> : tensor<i32>
      %pair = stablehlo.constant dense<[7, 8]> : tensor<2xi32>
      %last:3 = stablehlo.while(%i = %zero, %a = %x, %b = %y) : tensor<i32>, tensor<?xi32>, tensor<?xi32>
      cond {
        %more = stablehlo.compare LT, %i, %rounds : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %more : tensor<i1>
      } do {
        %next = stablehlo.add %i, %one : tensor<i32>
        %sum = stablehlo.add %a, %b : tensor<?xi32>
        stablehlo.return %next, %b, %sum : tensor<i32>, tensor<?xi32>, tensor<?xi32>
      }
      %negated = stablehlo.negate %x : tensor<?xi32>
      return %last#2, %y, %pair, %negated, %negated
        : tensor<?xi32>, tensor<?xi32>, tensor<2xi32>, tensor<?xi32>, tensor<?xi32>
    }";

/// A size follows from an element, so the interpreter stands in on every device.
const COUNT: &str = "
    func.func @main(%n: tensor<1xi32>) -> tensor<?xi32> {
      %0 = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
      return %0 : tensor<?xi32>
    }";

fn compile(text: &str, device: Device) -> Executable {
    Executable::compile(&Module::parse("test", text).unwrap(), "main", device, &Options::default()).unwrap()
}

fn put(values: &[i32], device: Device) -> DeviceTensor {
    Tensor::from_slice(&[values.len()], values).unwrap().to_device(device).unwrap()
}

fn read(tensors: &[DeviceTensor]) -> Vec<Vec<i32>> {
    tensors.iter().map(|tensor| tensor.to_host().unwrap().to_vec().unwrap()).collect()
}

fn check_chained_calls(device: Device) {
    let (step, inputs) = (compile(STEP, device), [put(&[1, 2], device), put(&[10, 20], device)]);
    let first = step.run_on_device(&inputs).unwrap();
    let second = step.run_on_device(&first[..2]).unwrap();
    let aliased = step.run_on_device(&[first[2].clone(), first[2].clone()]).unwrap();
    let empty = step.run_on_device(&[put(&[], device), put(&[], device)]).unwrap();
    drop(step);
    // Three rounds give 2x + 3y.
    assert_eq!(read(&inputs), [[1, 2], [10, 20]]);
    assert_eq!(read(&first), [[32, 64], [10, 20], [7, 8], [-1, -2], [-1, -2]]);
    assert_eq!(read(&second), [[94, 188], [10, 20], [7, 8], [-32, -64], [-32, -64]]);
    assert_eq!(read(&aliased)[0], [35, 40]);
    assert_eq!(empty[0].shape(), [0]);

    let counted = compile(COUNT, device).run_on_device(&[put(&[3], device)]).unwrap();
    assert_eq!((read(&counted), counted[0].device_name()), (vec![vec![0, 1, 2]], inputs[0].device_name()));
}

fn check_threads(device: Device) {
    let (step, shared) = (compile(STEP, device), put(&[1, 2], device));
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let (step, shared) = (&step, &shared);
            scope.spawn(move || {
                let mut state = put(&[thread, 0], device);
                for _ in 0..5 {
                    state = step.run_on_device(&[state, shared.clone()]).unwrap().swap_remove(0);
                }
                assert_eq!(read(&[state]), [[32 * thread + 93, 186]]);
            });
        }
    });
}

#[test]
fn results_feed_the_next_call_on_the_host() {
    for device in [Device::Cpu, Device::Interp] {
        check_chained_calls(device);
        check_threads(device);
    }
}

#[test]
fn results_feed_the_next_call_on_the_simulator() {
    ptx_sim::with_driver("sm_80", || {
        check_chained_calls(Device::Cuda);
        check_threads(Device::Auto);
    });
}

#[test]
fn a_tensor_on_another_device_is_refused() {
    ptx_sim::with_driver("sm_80", || {
        for (here, there) in [(Device::Cuda, Device::Cpu), (Device::Cpu, Device::Cuda), (Device::Interp, Device::Cuda)]
        {
            let error = compile(STEP, here).run_on_device(&[put(&[1], here), put(&[1], there)]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Input);
            assert!(error.message().starts_with("argument 1 of `@main`: expected a tensor on "), "{error}");
        }
    });
}

#[test]
fn wrong_counts_types_and_sizes_are_errors() {
    let (step, device) = (compile(STEP, Device::Cpu), Device::Cpu);
    let float = Tensor::scalar(1f32).to_device(device).unwrap();
    assert_eq!(step.run_on_device(&[]).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(step.run_on_device(&[float.clone(), float]).unwrap_err().kind(), ErrorKind::Input);
    assert!(step.run_on_device(&[put(&[1], device), put(&[1, 2], device)]).is_err());
    assert_eq!(Tensor::from_slice(&[3], &[1, 2]).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(Tensor::from_slice::<f32>(&[usize::MAX, 2, 0], &[]).unwrap_err().kind(), ErrorKind::Input);
    let huge: Tensor = "dense<1.0> : tensor<1000000x1000000x1000xf32>".parse().unwrap();
    assert_eq!(huge.to_device(device).unwrap_err().kind(), ErrorKind::Device);
    assert_eq!(huge.to_vec::<f32>().unwrap_err().kind(), ErrorKind::Input);
}

const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    const fn is_sent<T: Send>() {}
    is_shared::<(Executable, Module, Tensor, DeviceTensor, Error)>();
    is_sent::<Bound>();
};
