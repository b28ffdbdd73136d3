//! Which product of a fusion is tiled, and what the ops around it add to its price.

use hlo_index::ceil_div;
use hlo_ir::{FpMode, Op, Value};
use hlo_target::{Machine, Target};

use crate::fusion::{Fusion, Reads};
use crate::reads::{LONG_REDUCTION, Read, Variables, element_count};
use crate::{Evaluations, Matmul, Product, Surroundings};

/// Up to `count` tilings of the deepest product that `results` read only at their own position, if there is one. The
/// first has any twin that pays.
pub(super) fn best(fusion: Fusion, results: &[Value], target: Target, fp: FpMode, count: usize) -> Option<Vec<Matmul>> {
    let (function, mut variables) = (fusion.function, Variables::default());
    let elements = element_count(function, results[0]);
    let products = fusion.ops.iter().filter_map(|op| Product::of(function, *op));
    let mut products = products.filter(|it| element_count(function, function.result(it.op)) == elements).peekable();
    products.peek()?;
    let position = variables.below(elements);
    let reads = fusion.trace(results.iter().map(|result| Read::at(function, *result, &position)), &mut variables)?;
    let is_in_place =
        |value| reads.get(&value).is_some_and(|it| it.iter().all(|it| it.position(function, value) == position));
    let products = Vec::from_iter(products.filter(|it| is_in_place(function.result(it.op))));
    let op = products.iter().max_by_key(|it| it.size.depth)?.op;

    let buffers = [&function.free_values(fusion.ops), results].concat();
    let element_bytes = |value: &Value| function.tensor_type(*value).element().bytes() as i64;
    let epilogue_bytes =
        buffers.iter().filter(|it| element_count(function, **it) >= elements).map(element_bytes).max()?;
    let is_fused = |op: Op| fusion.ops.contains(&op);
    let around = Surroundings { function, is_fused: &is_fused, epilogue_bytes, target, fp };
    let mut others = products.iter().filter(|it| it.op != op);
    let twins =
        others.find_map(|twin| Some(Matmul::twin_candidates(around, [op, twin.op])).filter(|it| !it.is_empty()));
    let machine = target.machine();
    let priced = |all: Vec<Matmul>| {
        Vec::from_iter(
            all.into_iter().filter_map(|matmul| with_surroundings(matmul, fusion, results, &reads, &machine)),
        )
    };
    let both =
        [Matmul::best(around, op, count), Matmul::fastest(twins.unwrap_or_default(), &machine, count)].map(priced);
    both.into_iter().filter(|all| !all.is_empty()).min_by_key(|all| all[0].seconds(&machine).to_bits())
}

/// Adds to the price of `matmul` its prologues, its epilogue, and the `reads` that it has not counted.
fn with_surroundings(
    mut matmul: Matmul,
    fusion: Fusion,
    results: &[Value],
    reads: &Reads,
    machine: &Machine,
) -> Option<Matmul> {
    let (function, mut variables) = (fusion.function, Variables::default());
    let (position, buffers) =
        (variables.below(matmul.product.size.elements()), [&function.free_values(fusion.ops), results].concat());
    let element_bytes = |value: &Value| function.tensor_type(*value).element().bytes() as i64;
    let tiled = Vec::from_iter(matmul.products().map(|it| it.op));
    let others = Vec::from_iter(fusion.ops.iter().copied().filter(|it| !tiled.contains(it)));
    let instructions = |values: &[Value], runs: Evaluations| {
        Fusion::of(function, &others).instructions(values, machine)
            * runs.count
            * ceil_div(4 * runs.lanes, machine.simd_bytes) as f64
    };
    for (place, op) in tiled.iter().enumerate() {
        // A twin has only its right factor to itself.
        for (operand, runs) in function.operands(*op).iter().zip(matmul.prologues).skip(place) {
            matmul.launches[0].instructions += instructions(&[*operand], runs);
        }
    }
    let counts = |value: &Value| element_count(function, *value) as f64;
    let touched = |value: &Value| {
        reads.get(value).map_or(0.0, |reads| reads.iter().map(|it| it.count).sum::<f64>().min(counts(value)))
    };
    let bytes: f64 = buffers.iter().map(|value| touched(value) * element_bytes(value) as f64).sum();
    let (uncounted, epilogue) =
        ((bytes - matmul.launches[0].footprint).max(0.0), instructions(results, matmul.epilogue));
    let at_position = results.iter().map(|result| Read::at(function, *result, &position));
    let in_epilogue = Fusion::of(function, &others).trace(at_position, &mut variables)?;
    let is_serial = |value: &&Value| in_epilogue.get(*value).into_iter().flatten().any(|it| it.terms >= LONG_REDUCTION);
    let serial_bytes: f64 = buffers.iter().filter(is_serial).map(|it| touched(it) * element_bytes(it) as f64).sum();
    let last = matmul.launches.last_mut().expect("it has a launch");
    // Another contraction in the epilogue takes one vector from each row, which no prefetcher follows.
    last.lost_bytes += if machine.bytes_in_flight == 0 { 3.0 * serial_bytes } else { 0.0 };
    last.instructions += epilogue;
    last.bytes += uncounted;
    last.footprint += uncounted;
    Some(matmul)
}
