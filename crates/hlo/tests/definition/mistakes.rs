//! Each mistake is an error of the right kind, at the line that made it.

use hlo::DataType::{Bool, Complex64, F16, F32, I32};
use hlo::ErrorKind::{Input, Limit, Shape, Type, Usage};
use hlo::{Device, Error, ErrorKind, FusionDefinition, Tensor, Value};

use crate::counting;

#[track_caller]
fn assert_error(error: &Error, kind: ErrorKind, line: u32, message: &str) {
    let position = error.position().expect("it has a position");
    assert_eq!((error.kind(), &*position.file, position.line), (kind, file!(), line as usize), "{error}");
    assert!(error.message().contains(message), "{error}");
}

/// `mistake` is written on the line of this call, and is given a `2x3xf32`.
#[track_caller]
fn refused(kind: ErrorKind, message: &str, mistake: impl for<'d> Fn(&'d FusionDefinition, Value<'d>) -> Value<'d>) {
    let fd = FusionDefinition::new();
    let x = fd.tensor(F32, [2, 3]);
    let after = (mistake(&fd, x) + 1).sum(&[7]).matmul(x);
    fd.output(after);
    let errors = [fd.execute(Device::Cpu, &[]).err(), fd.to_rust().err(), fd.to_module().err(), after.ty().err()];
    for error in errors {
        assert_error(&error.expect("it is refused"), kind, std::panic::Location::caller().line(), message);
    }
    assert!(fd.to_string().starts_with("// ") && fd.to_string().contains(message));
}

#[test]
fn types_do_not_mix() {
    refused(Type, "`+` cannot mix a tensor<2x3xf32> with a tensor<f16>", |fd, x| x + fd.scalar(F16));
    refused(Type, "`matmul` cannot mix", |fd, x| x.matmul(fd.tensor(I32, [3])));
    refused(Type, "`concatenate` cannot mix", |_, x| x.concatenate(0, &[x, x.cast(F16)]));
    refused(Type, "`exp` takes floats or complex numbers", |fd, _| fd.scalar(I32).exp());
    refused(Type, "`+` takes numbers", |_, x| x.less(0) + x.less(1));
    refused(Type, "`&` takes booleans or integers", |_, x| x & x);
    refused(Type, "`less` takes integers or floats", |fd, _| fd.scalar(Complex64).less(1));
    refused(Type, "`complex` takes f32 or f64", |fd, _| fd.scalar(F16).complex(0));
    refused(Type, "`select` takes booleans", |_, x| x.select(x, x));
    refused(Type, "`mean` takes floats", |_, x| x.cast(I32).mean(&[0]));
    refused(Type, "two numbers have no type", |_, x| x.less(0).select(1, 0));
    refused(Type, "`0.5` is not a number of type i32", |fd, _| 0.5 * fd.scalar(I32));
    refused(Type, "`2147483648` is not a number of type i32", |fd, _| fd.constant(I32, 1i64 << 31));
    refused(Type, "`1` is not a number of type i1", |fd, _| fd.scalar(Bool) & 1);
    refused(Type, "`[0.0, 1.0]` is not a number of type f32", |_, x| x * [0.0, 1.0]);
}

#[test]
fn shapes_and_axes_must_fit() {
    refused(Shape, "`*` cannot broadcast a tensor<2x3xf32> with a tensor<2xf32>", |_, x| x * x.sum(&[1]));
    refused(Shape, "`sum` finds no axis -3 among 2", |_, x| x.sum(&[-3]));
    refused(Shape, "`size` finds no axis", |_, x| x.size(isize::MIN));
    refused(Shape, "`flip` is given axis 1 twice", |_, x| x.flip(&[1, -1]));
    refused(Shape, "`transpose` takes every axis", |_, x| x.transpose(&[0]));
    refused(Shape, "`expand_dims` finds no axis 3", |_, x| x.expand_dims(&[3]));
    refused(Shape, "`squeeze` takes axes of size 1", |_, x| x.squeeze(&[0]));
    refused(Shape, "cannot make a tensor<?x4xf32> of a tensor<2x3xf32>", |_, x| x.reshape([None, Some(4)]));
    refused(Shape, "`reshape` cannot make", |_, x| x.reshape([None, Some(0)]));
    refused(Shape, "`reshape` cannot tell", |_, x| x.reshape([None; 4]));
    refused(Shape, "`broadcast_to` cannot make", |_, x| x.broadcast_to([3]));
    refused(Shape, "`broadcast_to` cannot make", |_, x| x.broadcast_to([1, 3]));
    refused(Shape, "cannot take 1..4 from axis 1", |_, x| x.slice(1, 1..4));
    refused(Shape, "`slice` cannot take", |_, x| x.slice(1, isize::MIN..=isize::MAX));
    refused(Shape, "a step of at least 1", |_, x| x.step_by(0, 0));
    refused(Shape, "fills with a scalar", |_, x| x.pad(0, 1, 1, x));
    refused(Shape, "`concatenate` cannot join", |_, x| x.concatenate(0, &[x.sum(&[0])]));
    refused(Shape, "the inner sizes differ", |_, x| x.matmul(x));
    refused(Shape, "takes no scalar", |fd, x| x.matmul(fd.scalar(F32)));
    refused(Shape, "the batches", |fd, _| fd.tensor(F32, [2, 1, 1]).matmul(fd.tensor(F32, [3, 1, 1])));
}

#[test]
fn sizes_that_overflow_are_refused() {
    refused(Shape, "too large", |fd, _| fd.tensor(F32, [usize::MAX]));
    refused(Shape, "too large", |fd, _| fd.tensor(F32, [None, Some(1 << 40), Some(1 << 40)]));
    refused(Shape, "too large", |fd, _| fd.tensor(F32, [1 << 40, 1]) * fd.tensor(F32, [1 << 40]));
    refused(Shape, "too large", |_, x| x.reshape([1 << 40, 1 << 40, 0]));
    refused(Shape, "too large", |_, x| x.pad(0, 1 << 62, 1 << 62, 0));

    let fd = FusionDefinition::new();
    fd.output(fd.scalar(I32).broadcast_to([1 << 25, 1 << 25]).indices(0));
    assert_eq!(fd.execute(Device::Cpu, &[Tensor::scalar(1)]).unwrap_err().kind(), ErrorKind::Device);
    assert_eq!(fd.execute(Device::Interp, &[Tensor::scalar(1)]).unwrap_err().kind(), ErrorKind::Run);

    let fd = FusionDefinition::new();
    let (x, line) = (fd.tensor(Bool, [None]), line!());
    fd.output(!x);
    let long = "dense<true> : tensor<3000000000xi1>".parse().unwrap();
    assert_error(&fd.execute(Device::Cpu, &[long]).unwrap_err(), Limit, line, "give it in the definition");
}

#[test]
fn a_value_belongs_to_one_definition() {
    let (fd, other) = (FusionDefinition::new(), FusionDefinition::new());
    let (own, foreign) = (fd.scalar(F32), other.scalar(F32).exp().exp());
    let (_, line) = (own.less(0).select(1.0, foreign), line!());
    assert_error(&fd.to_module().unwrap_err(), Usage, line, "another definition");
    assert!(other.to_module().is_ok());
    let ((), line) = (other.output(own + own), line!());
    assert_error(&other.to_module().unwrap_err(), Usage, line, "another definition");
}

#[test]
fn the_maximum_length_can_be_raised() {
    let count = |fd: FusionDefinition| {
        let one = fd.scalar(I32);
        let (sum, line) = ((0..1024).fold(one, |sum, _| sum + one), line!());
        fd.output(sum);
        (fd.execute(Device::Cpu, &[Tensor::scalar(1)]), line, fd.to_rust())
    };
    let (outcome, line, _) = count(FusionDefinition::new());
    let advice = "more than 1024 values; if that is meant, start it with a higher `FusionDefinition::with_max_length`";
    assert_error(&outcome.unwrap_err(), Limit, line, advice);
    let (outcome, _, source) = count(FusionDefinition::with_max_length(1025));
    assert_eq!(outcome.unwrap(), [Tensor::scalar(1025)]);
    assert!(source.unwrap().contains("with_max_length(1025)"));
}

#[test]
fn a_call_is_checked_against_the_lines_of_its_own_definition() {
    let [first, second] = [(); 2].map(|()| FusionDefinition::new());
    let ((), first_line) = (first.output(first.tensor(I32, [None]) + first.tensor(I32, [None])), line!());
    let ((), second_line) = (second.output(second.tensor(I32, [None]) + second.tensor(I32, [None])), line!());
    for (fd, line) in [(first, first_line), (second, second_line)] {
        for device in [Device::Cpu, Device::Interp] {
            let error = |inputs: &[Tensor]| (fd.execute(device, inputs).unwrap_err(), line!());
            let message = "`+` cannot broadcast a tensor<2xi32> with a tensor<3xi32>";
            assert_error(&error(&[counting(&[2]), counting(&[3])]).0, Shape, line, message);
            assert_error(&error(&[counting(&[2]), Tensor::scalar(1f32)]).0, Input, line, "argument 1");
            let (error, line) = error(&[]);
            assert_error(&error, Input, line, "takes 2 arguments");
        }
    }
    let (outcome, line) = (FusionDefinition::new().execute(Device::Cpu, &[]), line!());
    assert_error(&outcome.unwrap_err(), Usage, line, "no result");
}
