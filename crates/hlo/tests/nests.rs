//! Loop nests of three axes, whose tiles are ragged and span several of them. Integers make every answer exact.

use hlo::{Cache, Device, Executable, Module, Options, Tensor};
use rayon::prelude::*;

const SHAPES: &[[usize; 3]] =
    &[[2, 3, 5], [301, 7, 3], [5, 211, 10], [9, 6, 1001], [37, 43, 19], [16, 32, 64], [1, 3, 20_011], [4099, 2, 2]];

#[test]
fn nests_are_right_on_the_cpu() {
    check_all(Device::Cpu);
}

#[test]
fn nests_are_right_on_the_simulator() {
    ptx_sim::with_driver("sm_90", || check_all(Device::Cuda));
}

fn check_all(device: Device) {
    let cases = Vec::from_iter(SHAPES.iter().flat_map(|shape| programs(*shape).into_iter().map(move |it| (shape, it))));
    cases.into_par_iter().for_each(|(shape, (result, body))| {
        let text = format!(
            "!x = {}\n!r = {}\nfunc.func @main(%x: !x) -> !r {{\n{body}\nreturn %r : !r\n}}",
            ty(shape),
            ty(&result)
        );
        let (module, mut options) = (Module::parse("nest", text.clone()).expect(&text), Options::default());
        (options.fallback, options.cache) = (false, Cache::disabled());
        let values =
            Vec::from_iter((0..shape.iter().product::<usize>() as i32).map(|it| it.wrapping_mul(0x2F0B_4C47) >> 7));
        let inputs = [Tensor::from_slice(shape, &values).unwrap()];
        let run = |device| Executable::compile(&module, "main", device, &options).unwrap().run(&inputs).expect(&text);
        assert!(run(device) == run(Device::Interp), "{text}");
    });
}

fn ty(shape: &[usize]) -> String {
    format!("tensor<{}i32>", String::from_iter(shape.iter().map(|size| format!("{size}x"))))
}

/// Each as the shape of its result, and the ops that make `%r` from `%x`.
fn programs(shape: [usize; 3]) -> Vec<(Vec<usize>, String)> {
    let mut programs = Vec::new();
    for axes in [&[0][..], &[1], &[2], &[0, 1], &[0, 2], &[1, 2]] {
        programs.extend([less_its_sums(shape, axes), recurrence(shape, axes)]);
    }
    for order in [[0, 2, 1], [2, 0, 1], [2, 1, 0]] {
        let body = format!("%r = stablehlo.transpose %x, dims = {order:?} : (!x) -> !r");
        programs.push((order.map(|axis| shape[axis]).to_vec(), body));
    }
    programs.extend((0..3).flat_map(|axis| [shifted_pieces(shape, axis), every_third(shape, axis)]));
    programs
}

fn kept(shape: [usize; 3], axes: &[usize]) -> (Vec<usize>, Vec<usize>) {
    (0..3).filter(|axis| !axes.contains(axis)).map(|axis| (axis, shape[axis])).unzip()
}

/// The initial value is no identity, and must count once.
fn less_its_sums(shape: [usize; 3], axes: &[usize]) -> (Vec<usize>, String) {
    let (kept, sizes) = kept(shape, axes);
    let sums = ty(&sizes);
    let body = format!(
        "%five = stablehlo.constant dense<5> : tensor<i32>
         %0 = stablehlo.reduce(%x init: %five) applies stablehlo.add across dimensions = {axes:?} : (!x, tensor<i32>) -> {sums}
         %1 = stablehlo.broadcast_in_dim %0, dims = {kept:?} : ({sums}) -> !x
         %r = stablehlo.subtract %x, %1 : !x"
    );
    (shape.to_vec(), body)
}

/// Composing affine maps is associative, but gives another result if any two terms change places.
fn recurrence(shape: [usize; 3], axes: &[usize]) -> (Vec<usize>, String) {
    let body = format!(
        "%ones = stablehlo.constant dense<1> : !x
         %three = stablehlo.constant dense<3> : tensor<i32>
         %odd = stablehlo.or %x, %ones : !x
         %squares = stablehlo.multiply %x, %x : !x
         %slope, %r = stablehlo.reduce(%odd init: %three), (%squares init: %three) across dimensions = {axes:?}
           : (!x, !x, tensor<i32>, tensor<i32>) -> (!r, !r)
          reducer(%a: tensor<i32>, %c: tensor<i32>) (%b: tensor<i32>, %d: tensor<i32>) {{
           %ac = stablehlo.multiply %a, %c : tensor<i32>
           %bc = stablehlo.multiply %b, %c : tensor<i32>
           %sum = stablehlo.add %bc, %d : tensor<i32>
           stablehlo.return %ac, %sum : tensor<i32>, tensor<i32>
         }}"
    );
    (kept(shape, axes).1, body)
}

/// A concatenation under padding, so that its position also falls outside every piece.
fn shifted_pieces(shape: [usize; 3], axis: usize) -> (Vec<usize>, String) {
    let along = |size: usize| Vec::from_iter((0..3).map(|other| if other == axis { size } else { shape[other] }));
    let amounts = |amount: usize| Vec::from_iter((0..3).map(|other| if other == axis { amount } else { 0 }));
    let (joined, [low, high, interior]) = (ty(&along(2 * shape[axis])), [4, 5, 0].map(amounts));
    let body = format!(
        "%fill = stablehlo.constant dense<7> : tensor<i32>
         %0 = stablehlo.reverse %x, dims = [{axis}] : !x
         %1 = stablehlo.concatenate %x, %0, dim = {axis} : (!x, !x) -> {joined}
         %r = stablehlo.pad %1, %fill, low = {low:?}, high = {high:?}, interior = {interior:?} : ({joined}, tensor<i32>) -> !r"
    );
    (along(2 * shape[axis] + 9), body)
}

fn every_third(shape: [usize; 3], axis: usize) -> (Vec<usize>, String) {
    let step = |other: usize| if other == axis { 3 } else { 1 };
    let ranges = Vec::from_iter((0..3).map(|other| format!("0:{}:{}", shape[other], step(other))));
    let body = format!("%r = stablehlo.slice %x [{}] : (!x) -> !r", ranges.join(", "));
    ((0..3).map(|other| shape[other].div_ceil(step(other))).collect(), body)
}
