//! The order of a sum must not depend on how many cores a machine has.

use hlo_fusion::{Schedule, Tiling, schedule};
use hlo_ir::FpMode;
use hlo_target::{Cpu, DotInstructions, Target};

/// What of the schedule of `[depth, rows]ᵀ @ [depth, columns]` bears on that order.
fn order_of_sum([rows, columns, depth]: [i64; 3], cores: u32) -> String {
    let [a, b, c] = [[depth, rows], [depth, columns], [rows, columns]].map(|[m, n]| format!("tensor<{m}x{n}xf32>"));
    let text = format!(
        "func.func @f(%a: {a}, %b: {b}) -> {c} {{
           %c = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : ({a}, {b}) -> {c}
           return %c : {c}
         }}"
    );
    let module = hlo_syntax::parse(&text).unwrap();
    let target = Target::Cpu(Cpu { vector_bytes: 64, has_fma: true, dot_instructions: DotInstructions::BASIC, cores });
    match schedule(module.functions().next().unwrap(), &[], target, FpMode::Safe).remove(0).schedule {
        Schedule::Nest(nest) => format!("{:?}", nest.axes),
        Schedule::Matmul(matmul) => match matmul.tiling {
            Tiling::Host(blocking) => format!("{:?} in {} parts", blocking.k_blocks, blocking.parts),
            Tiling::Gpu(_) => unreachable!("the target is a CPU"),
        },
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_product_is_summed_in_one_order_on_any_number_of_cores() {
    let sizes = [1, 3, 16, 64, 128, 500];
    for (rows, columns) in sizes.into_iter().flat_map(|rows| sizes.map(|columns| (rows, columns))) {
        for shape in [30, 4096].map(|depth| [rows, columns, depth]) {
            let on_one = order_of_sum(shape, 1);
            for cores in [2, 8, 96] {
                assert_eq!(order_of_sum(shape, cores), on_one, "{shape:?} on {cores} cores");
            }
        }
    }
}
