//! How a CPU tiles a transpose with short axes.

use crate::{AVX512, check, printed};

fn transposed(from: &str, dims: [usize; 4], to: &str) -> String {
    printed(AVX512, [from, "f32", to], &format!("%c = stablehlo.transpose %a, dims = {dims:?} : (A) -> C"))
}

#[test]
fn two_cores_do_not_write_the_same_rows() {
    check(&transposed("10000x4x15x5xf32", [1, 0, 3, 2], "4x10000x5x15xf32"), &["lanes 15"], &["overlap"]);
    check(&transposed("7142x7x12x5xf32", [1, 0, 3, 2], "7x7142x5x12xf32"), &["lanes 12"], &["overlap"]);
}

#[test]
fn an_axis_that_shares_cache_lines_stays_in_the_tile() {
    check(&transposed("20833x12x3x4xf32", [3, 1, 0, 2], "4x12x20833x3xf32"), &["< 4 [lanes 4]"], &["floordiv"]);
}
