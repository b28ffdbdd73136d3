//! The axes along which an op works on each position by itself.

use hlo_ir::ops::WindowAxis;
use hlo_ir::{Function, Op, OpKind};
use smallvec::{SmallVec, smallvec};

use crate::rules::{Movement, place, shape_of};

/// The operands, each with its axis, that a result axis runs along. It is empty where the result repeats.
pub type Sources = SmallVec<[(usize, usize); 2]>;

pub const SINGLE_TAP: WindowAxis =
    WindowAxis { size: 1, stride: 1, low: 0, high: 0, base_dilation: 1, window_dilation: 1 };

/// For each axis of the results, its sources, or `None` where a position depends on others. All shapes are static.
pub fn parallel_axes(function: &Function, op: Op) -> Option<Vec<Option<Sources>>> {
    use OpKind::*;
    let operands = function.operands(op);
    let (shape, result) =
        (|operand: usize| shape_of(function, operands[operand]), shape_of(function, function.result(op)));
    let rank = result.len();
    let each = |sources: &dyn Fn(usize) -> Option<Sources>| Some((0..rank).map(sources).collect());
    let of_first = |count: usize, axis: usize| (0..count).map(|operand| (operand, axis)).collect::<Sources>();
    let alike_if =
        |count: usize, holds: &dyn Fn(usize) -> bool| each(&|axis| holds(axis).then(|| of_first(count, axis)));
    match function.kind(op) {
        Elementwise(_) | Compare(_) | ReducePrecision(_) => each(&|axis| {
            Some((0..operands.len()).filter(|it| !shape(*it).is_empty()).map(|operand| (operand, axis)).collect())
        }),
        BitcastConvert(_) if shape(0) == result => alike_if(1, &|_| true),
        BroadcastInDim(_) | Transpose(_) => {
            let (movement, _) = Movement::of(function, op)?;
            each(&|axis| Some(movement.source(axis).map(|source| (0, source)).into_iter().collect()))
        }
        Reshape(_) => {
            let (movement, _) = Movement::of(function, op)?;
            each(&|axis| Some(smallvec![(0, movement.source(axis)?)]))
        }
        Slice(_) | DynamicSlice(_) => alike_if(1, &|axis| shape(0)[axis] == result[axis]),
        DynamicUpdateSlice(_) => alike_if(2, &|axis| shape(1)[axis] == result[axis]),
        Reverse(reverse) => alike_if(1, &|axis| !reverse.dimensions.contains(&axis)),
        Concatenate(joined) => alike_if(operands.len(), &|axis| axis != joined.dimension),
        Pad(pad) => alike_if(1, &|axis| {
            [pad.edge_padding_low[axis], pad.edge_padding_high[axis], pad.interior_padding[axis]] == [0; 3]
        }),
        Gather(gather) => {
            let numbers = &gather.dimension_numbers;
            let (window, batch) = (numbers.window_axes(shape(0).len()), numbers.batch_axes(rank));
            each(&|axis| match place(&numbers.offset_dims, axis) {
                Some(at) => (shape(0)[window[at]] == result[axis]).then(|| smallvec![(0, window[at])]),
                None => {
                    let at = place(&batch, axis)?;
                    let index_axis = at + usize::from(at >= numbers.index_vector_dim);
                    let paired = place(&numbers.start_indices_batching_dims, index_axis);
                    let paired = paired.map(|at| (0, numbers.operand_batching_dims[at]));
                    Some(paired.into_iter().chain([(1, index_axis)]).collect())
                }
            })
        }
        DotGeneral(dot) => {
            let [lhs, rhs] = dot.dot_dimension_numbers.axes([shape(0).len(), shape(1).len()]);
            let batch = lhs.batching.iter().zip(rhs.batching).map(|(a, b)| smallvec![(0, *a), (1, *b)]);
            let free = lhs.free.iter().map(|axis| (0, *axis)).chain(rhs.free.iter().map(|axis| (1, *axis)));
            Some(batch.chain(free.map(|source| smallvec![source])).map(Some).collect())
        }
        Convolution(convolution) if convolution.batch_group_count == 1 => {
            let numbers = &convolution.dimension_numbers;
            each(&|axis| match axis {
                _ if axis == numbers.output_batch_dimension => Some(smallvec![(0, numbers.input_batch_dimension)]),
                _ if axis == numbers.output_feature_dimension && convolution.feature_group_count == 1 => {
                    Some(smallvec![(1, numbers.kernel_output_feature_dimension)])
                }
                _ => None,
            })
        }
        Reduce(reduce) => {
            let kept = reduce.kept_axes(shape(0).len());
            each(&|axis| Some(of_first(operands.len() / 2, kept[axis])))
        }
        ReduceWindow(reduce) => {
            let window = reduce.window().ok()?;
            alike_if(operands.len() / 2, &|axis| window[axis] == SINGLE_TAP)
        }
        Sort(sort) => alike_if(operands.len(), &|axis| Some(axis) != sort.axis(rank)),
        TopK(_) => alike_if(1, &|axis| axis + 1 < rank),
        Fft(fft) => alike_if(1, &|axis| axis + fft.fft_length.len() < rank),
        Cholesky(_) => alike_if(1, &|axis| axis + 2 < rank),
        TriangularSolve(solve) => each(&|axis| match rank - axis {
            1 | 2 => (solve.left_side == (rank - axis == 1)).then(|| smallvec![(1, axis)]),
            _ => Some(of_first(2, axis)),
        }),
        _ => None,
    }
}
