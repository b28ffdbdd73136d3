//! Which definitions share an executable.

use hlo::DataType::{F32, F64, I32};
use hlo::{Cache, DataType, Device, Dump, FpMode, FusionDefinition, Options, Tensor};

use crate::{counting, tensor, vector};

/// Options with a cache that no other test shares.
fn options() -> Options {
    let mut options = Options::default();
    options.cache = Cache::disabled();
    options
}

/// Definitions held, hits and misses.
fn counts(options: &Options) -> [usize; 3] {
    let statistics = options.cache.statistics().unwrap();
    [statistics.definitions, statistics.definition_hits, statistics.definition_misses]
}

fn run(fd: &FusionDefinition, options: &Options, inputs: &[Tensor]) -> Tensor {
    fd.compile(Device::Cpu, options).unwrap().run(inputs).unwrap().remove(0)
}

fn scaled() -> FusionDefinition {
    let fd = FusionDefinition::new();
    fd.output(fd.tensor(I32, [None]) * fd.scalar(I32));
    fd
}

#[test]
fn other_lines_and_scalars_compile_nothing() {
    let (options, elsewhere) = (options(), FusionDefinition::with_max_length(3));
    let (x, scale) = (elsewhere.tensor(I32, [None]), elsewhere.scalar(I32));
    elsewhere.output(x * scale);
    assert_eq!(run(&scaled(), &options, &[counting(&[3]), Tensor::scalar(2)]), vector(&[0, 2, 4]));
    assert_eq!(run(&elsewhere, &options, &[counting(&[3]), Tensor::scalar(5)]), vector(&[0, 5, 10]));
    assert_eq!((counts(&options), options.cache.misses()), ([1, 1, 1], 1));

    assert_eq!(run(&elsewhere, &options, &[counting(&[2]), Tensor::scalar(5)]), vector(&[0, 5]));
    assert_eq!((counts(&options), options.cache.misses()), ([1, 2, 1], 2));

    options.cache.reset().unwrap();
    assert_eq!(counts(&options), [0; 3]);
    assert_eq!(run(&elsewhere, &options, &[counting(&[2]), Tensor::scalar(5)]), vector(&[0, 5]));
    assert_eq!((counts(&options), options.cache.misses()), ([1, 0, 1], 1));
}

#[test]
fn the_sign_of_a_zero_a_type_or_an_axis_makes_another_definition() {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), options());
    options.cache = Cache::in_folder(folder.path().join("cache"));
    let result = |zero: f64, ty: DataType, axis: isize| {
        let fd = FusionDefinition::new();
        let sums = fd.tensor(F32, [2, 2]).sum(&[axis]).cast(ty);
        fd.output(sums.concatenate(0, &[sums / zero]));
        run(&fd, &options, &[tensor(&[2, 2], &[1f32, 2.0, 3.0, 4.0])])
    };
    for _ in 0..2 {
        assert_eq!(result(0.0, F32, 0), vector(&[4.0, 6.0, f32::INFINITY, f32::INFINITY]));
        assert_eq!(result(-0.0, F32, 0), vector(&[4.0, 6.0, f32::NEG_INFINITY, f32::NEG_INFINITY]));
        assert_eq!(result(0.0, F64, 0), vector(&[4.0, 6.0, f64::INFINITY, f64::INFINITY]));
        assert_eq!(result(0.0, F32, 1), vector(&[3.0, 7.0, f32::INFINITY, f32::INFINITY]));
    }
    assert_eq!(counts(&options), [4, 4, 4]);
}

#[test]
fn outputs_devices_and_options_are_in_the_key() {
    let (fd, mut options) = (FusionDefinition::new(), options());
    let (x, inputs) = (fd.scalar(F32), [Tensor::scalar(1f32)]);
    let sum = x + f64::NAN;
    fd.output(sum);
    let first = fd.compile(Device::Cpu, &options).unwrap();
    fd.compile(Device::Cpu, &options).unwrap();
    assert_eq!(counts(&options), [1, 1, 1], "a NaN is equal to itself");

    fd.output(x);
    assert_eq!(fd.compile(Device::Cpu, &options).unwrap().run(&inputs).unwrap().len(), 2);
    assert_eq!(first.run(&inputs).unwrap().len(), 1);
    assert_eq!(fd.compile(Device::Interp, &options).unwrap().device_name(), "interp");
    options.fp = FpMode::Strict;
    fd.compile(Device::Cpu, &options).unwrap();
    assert_eq!(counts(&options), [4, 1, 4]);
}

#[test]
fn a_definition_that_is_in_memory_is_still_dumped() {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), options());
    scaled().compile(Device::Cpu, &options).unwrap();
    options.dump = Some(Dump::in_folder(folder.path()));
    scaled().compile(Device::Cpu, &options).unwrap();
    assert!(folder.path().read_dir().unwrap().next().is_some());
}

#[test]
fn the_definition_that_was_used_longest_ago_is_forgotten() {
    let options = options();
    let compile = |number: i32| {
        let fd = FusionDefinition::new();
        fd.output(fd.constant(I32, number));
        fd.compile(Device::Interp, &options).unwrap();
    };
    (0..1024).chain([0, 1024, 0]).for_each(compile);
    assert_eq!(counts(&options), [1024, 2, 1025]);
    compile(1);
    assert_eq!(counts(&options), [1024, 2, 1026]);
}

#[test]
fn threads_share_a_cache_and_a_definition() {
    let (options, shared) = (&options(), &scaled());
    std::thread::scope(|scope| {
        for scale in 0..8 {
            scope.spawn(move || {
                let inputs = [counting(&[3]), Tensor::scalar(scale)];
                for fd in [shared, &scaled()] {
                    assert_eq!(run(fd, options, &inputs), vector(&[0, scale, 2 * scale]));
                }
            });
        }
    });
    let [held, hits, misses] = counts(options);
    assert!(held == 1 && hits >= 8 && hits + misses == 16);
}
