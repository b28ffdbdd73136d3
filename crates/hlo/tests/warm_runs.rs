//! What an executable keeps between runs, and what a caller donates, as the simulator's driver sees them.

use std::io::Write;

use hlo::{Device, DeviceTensor, Executable, Module, Options, Tensor};

/// `@main` has three kernels and two temporaries, and `@counted` swaps its state.
const STEP: &str = "
    func.func @main(%x: tensor<8xi32>) -> tensor<8xi32> {
      %zero = stablehlo.constant dense<0> : tensor<i32>
      %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<8xi32>) -> tensor<2x8xi32>
      %1 = stablehlo.optimization_barrier %0 : tensor<2x8xi32>
      %2 = stablehlo.negate %1 : tensor<2x8xi32>
      %3 = stablehlo.optimization_barrier %2 : tensor<2x8xi32>
      %4 = stablehlo.reduce(%3 init: %zero) applies stablehlo.add across dimensions = [0]
        : (tensor<2x8xi32>, tensor<i32>) -> tensor<8xi32>
      return %4 : tensor<8xi32>
    }

    func.func @counted(%x: tensor<8xi32>) -> tensor<8xi32> {
      %zero = stablehlo.constant dense<0> : tensor<i32>
      %one = stablehlo.constant dense<1> : tensor<i32>
      %rounds = stablehlo.constant dense<9> : tensor<i32>
      %last:2 = stablehlo.while(%i = %zero, %a = %x) : tensor<i32>, tensor<8xi32>
      cond {
        %more = stablehlo.compare LT, %i, %rounds : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %more : tensor<i1>
      } do {
        %next = stablehlo.add %i, %one : tensor<i32>
        %back = stablehlo.reverse %a, dims = [0] : tensor<8xi32>
        %sum = stablehlo.add %a, %back : tensor<8xi32>
        stablehlo.return %next, %sum : tensor<i32>, tensor<8xi32>
      }
      return %last#1 : tensor<8xi32>
    }

    func.func @append(%cache: tensor<2048xi32> {tf.aliasing_output = 0 : i32}, %at: tensor<i32>) -> tensor<2048xi32> {
      %new = stablehlo.reshape %at : (tensor<i32>) -> tensor<1xi32>
      %0 = stablehlo.dynamic_update_slice %cache, %new, %at : (tensor<2048xi32>, tensor<1xi32>, tensor<i32>) -> tensor<2048xi32>
      return %0 : tensor<2048xi32>
    }";

fn compile(entry: &str, device: Device) -> Executable {
    Executable::compile(&Module::parse("test", STEP).unwrap(), entry, device, &Options::default()).unwrap()
}

fn filled(length: usize, device: Device) -> DeviceTensor {
    Tensor::from_slice(&[length], &vec![1; length]).unwrap().to_device(device).unwrap()
}

fn read(tensor: &DeviceTensor) -> Vec<i32> {
    tensor.to_host().unwrap().to_vec().unwrap()
}

/// Marks the driver's log before and after `work`.
fn watched<T>(work: impl FnOnce() -> T) -> T {
    let mark = || std::io::stderr().write_all(b"watched\n").unwrap();
    mark();
    let outcome = work();
    mark();
    outcome
}

/// For each part of `test` that is [`watched`], how often it calls the functions whose names start with each of `names`.
fn calls<const N: usize>(names: [&str; N], test: impl FnOnce()) -> Option<Vec<[usize; N]>> {
    let log = ptx_sim::stderr_with_driver(&[("PTX_SIM_CALLS", "1")], test)?;
    let count = |part: &str| names.map(|name| part.matches(&format!("call {name}")).count());
    Some(log.split("watched\n").skip(1).step_by(2).map(count).collect())
}

#[test]
fn a_warm_run_allocates_only_its_results() {
    let counts = calls(["cuMemAlloc", "cuMemFree"], || {
        for (entry, expected) in [("main", -2), ("counted", 512)] {
            let (step, inputs) = (compile(entry, Device::Cuda), [filled(8, Device::Cuda)]);
            let run = || step.run_on_device(&inputs).unwrap().remove(0);
            let first = run();
            let kept = watched(|| [run(), run(), run()]);
            assert!(kept.iter().chain([&first]).all(|result| read(result) == [expected; 8]));
            drop(first);
            assert_eq!(read(&watched(run)), [expected; 8]);
        }
    });
    counts.into_iter().for_each(|counts| assert_eq!(counts, [[3, 0], [0, 0], [3, 0], [0, 0]]));
}

#[test]
fn results_that_feed_the_next_run_replay_graphs() {
    let counts = calls(["cuGraphLaunch", "cuLaunchKernel", "cuGraphInstantiate", "cuMemAlloc"], || {
        let (step, mut state) = (compile("main", Device::Cuda), vec![filled(8, Device::Cuda)]);
        let mut five_runs = || (0..5).for_each(|_| state = step.run_on_device(&state).unwrap());
        five_runs();
        watched(&mut five_runs);
        step.release_memory();
        watched(five_runs);
        assert_eq!(read(&state[0]), [-(1 << 15); 8]);
    });
    let Some(counts) = counts else { return };
    assert_eq!(counts[0], [5, 0, 0, 0]);
    // The arena and a result, and two arrangements that are each launched once and recorded once.
    assert_eq!(counts[1], [3, 12, 2, 2]);
}

#[test]
fn a_loop_with_a_known_trip_count_never_waits_for_its_condition() {
    let counts = calls(["cuMemcpyDtoH", "cuStreamSynchronize"], || {
        let (step, inputs) = (compile("counted", Device::Cuda), [filled(8, Device::Cuda)]);
        assert_eq!(read(&watched(|| step.run_on_device(&inputs)).unwrap()[0]), [512; 8]);
    });
    counts.into_iter().for_each(|counts| assert_eq!(counts, [[0, 1]]));
}

fn check_donation(device: Device) {
    let (append, original) = (compile("append", device), filled(2048, device));
    let at = |place: i32| Tensor::scalar(place).to_device(device).unwrap();
    let borrowed = append.run_on_device(&[original.clone(), at(2)]).unwrap().remove(0);
    let inputs = vec![borrowed.clone(), at(3)];
    let shared = watched(|| append.run_donating(inputs)).unwrap().remove(0);
    let inputs = vec![shared, at(4)];
    let given_up = watched(|| append.run_donating(inputs)).unwrap().remove(0);
    let starts = [&original, &borrowed, &given_up].map(|tensor| read(tensor)[..6].to_vec());
    assert_eq!(starts, [[1; 6], [1, 1, 2, 1, 1, 1], [1, 1, 2, 3, 4, 1]]);
}

#[test]
fn a_donated_tensor_is_overwritten_only_if_it_is_exclusive() {
    let counts = calls(["cuMemAlloc", "cuMemcpyDtoD", "cuLaunchKernel"], || check_donation(Device::Cuda));
    counts.into_iter().for_each(|counts| assert_eq!(counts, [[1, 1, 1], [0, 0, 1]]));
}

#[test]
fn the_host_keeps_a_callers_tensor_too() {
    check_donation(Device::Cpu);
}

#[test]
fn threads_share_a_warm_executable() {
    let check = |device| {
        let step = compile("main", device);
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let step = &step;
                scope.spawn(move || {
                    let inputs = [Tensor::from_slice(&[8], &[thread; 8]).unwrap().to_device(device).unwrap()];
                    (0..50).for_each(|_| assert_eq!(read(&step.run_on_device(&inputs).unwrap()[0]), [-2 * thread; 8]));
                });
            }
        });
    };
    check(Device::Cpu);
    ptx_sim::with_driver("sm_90", || check(Device::Cuda));
}
