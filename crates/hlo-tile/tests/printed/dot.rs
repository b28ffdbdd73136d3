//! How a dot is blocked and pipelined.

use hlo_target::{Cpu, DotInstructions, GpuArch, Target};

use crate::{A100, AVX512, check, printed};

const DOT: &str = "%c = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (A, B) -> C";
const SQUARES: [&str; 3] = ["2048x2048xbf16"; 3];

#[test]
fn a_plain_factor_is_copied() {
    let expected = ["left k-major, right mn-major", "left lanes 8", "left async copy b0[", "right async copy b1["];
    check(&printed(A100, SQUARES, DOT), &expected, &["ahead"]);
}

#[test]
fn without_async_copies_its_loads_are_hoisted() {
    let expected = ["[threads", "left ahead(", "load b0[", "left(", "convert", "right ahead(", "load b1["];
    check(&printed(Target::Gpu(GpuArch::Sm75), SQUARES, DOT), &expected, &["async copy"]);
}

#[test]
fn a_misaligned_factor_is_not_copied() {
    let text = printed(A100, ["2048x2047xbf16", "2047x2050xbf16", "2048x2050xbf16"], DOT);
    check(&text, &["left ahead(", "right lanes 2", "right async copy"], &["left lanes", "left async copy"]);
}

#[test]
fn a_prologue_and_an_epilogue_are_parted_from_their_loads() {
    let body = "%wide = stablehlo.convert %b : (B) -> A
        %dot = stablehlo.dot_general %a, %wide, contracting_dims = [1] x [0] : (A, A) -> C
        %c = stablehlo.add %dot, %a : C";
    let text = printed(A100, [SQUARES[0], "2048x2048xi8", SQUARES[0]], body);
    let factor = ["left async copy", "right ahead(", "i8 = load b1[", "yield", "right(", "bf16 = convert"];
    check(&text, &[&factor[..], &["epilogue ahead(", "load b0[", "epilogue(", "add", "store"]].concat(), &[]);
    assert_eq!(text.matches("load b1[").count(), 1, "{text}");
}

#[test]
fn padding_masks_a_copy() {
    let body =
        "%c = stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[1, 1]]}
        {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (A, B) -> C";
    let text = printed(A100, ["64x500x128xf16", "3x128x256xf16", "64x500x256xf16"], body);
    check(&text, &["left lanes 8", " in [0, 499]", "right async copy"], &["ahead"]);
}

#[test]
fn the_host_packs_a_factor_only_to_read_it_again() {
    check(&printed(AVX512, ["512x512xf32"; 3], DOT), &["right packed along mn"], &[]);
    check(&printed(AVX512, ["6x2000xf32", "2000x4000xf32", "6x4000xf32"], DOT), &["k 16 of 2000"], &["right packed"]);
}

#[test]
fn split_k_does_not_depend_on_the_cores() {
    let parts = |cores| {
        let target =
            Target::Cpu(Cpu { vector_bytes: 32, has_fma: true, dot_instructions: DotInstructions::BASIC, cores });
        let text = printed(target, ["24x20000xf32", "20000x32xf32", "24x32xf32"], DOT);
        check(&text, &["scratch", "dot(", "store b3[", "load b3[", "store b2["], &[]);
        text.split("parts ").nth(1).unwrap().lines().next().unwrap().to_owned()
    };
    assert_eq!([parts(1), parts(96)], [parts(8), parts(8)]);
}
