//! Ops on whole tensors.

mod batch_norm;
mod cells;
pub(crate) mod chlo;
mod convolution;
mod dot;
mod dynamic;
mod einsum;
mod elementwise;
mod fft;
mod indexing;
pub(crate) mod lapack;
mod number;
mod random;
mod reduce;
mod scatter;
mod several;
mod shape;
mod sort_and_map;
pub(crate) mod sparse;
mod storage;
mod total;
mod triangular;
mod view;
mod window;

use hlo_ir::ops::{Dot, Site};
use hlo_ir::{Literal, Location, OpKind, TensorType, Type};

pub(crate) use self::dynamic::bounded_result;
pub(crate) use self::elementwise::convert;
pub(crate) use self::random::sample;
pub(crate) use self::reduce::Reduction;
pub(crate) use self::several::compute_with_regions;
pub use self::storage::allocate;
pub(crate) use self::storage::{check_size, splat, tabulate};
use crate::compare_scalars;
use crate::error::{EvalError, Result};

/// Evaluates an op that has one result, no region and no callee. `result` is the type as written.
///
/// Elementwise ops and rearrangements of splats give splats at no cost, whatever the shape.
pub fn evaluate_op(kind: &OpKind, operands: &[Literal], result: &TensorType) -> Result<Literal> {
    let site = Site {
        operands: operands.iter().map(|operand| operand.ty().clone().into()).collect(),
        results: [result.clone().into()].into_iter().collect(),
        regions: Vec::new(),
    };
    compute(kind, operands, &site).map_err(|error| error.blame(kind.name(), &Location::default()))
}

/// `site` has the types of `operands`, so inferring the result type also checks the sizes that were dynamic.
pub(crate) fn compute(kind: &OpKind, operands: &[Literal], site: &Site) -> Result<Literal> {
    let needs_interpreter = || EvalError::new("cannot be evaluated by itself");
    let inferred = kind.infer(site)?;
    let [Type::Tensor(ty)] = &inferred[..] else { return Err(needs_interpreter()) };
    match kind {
        OpKind::Elementwise(op) => elementwise::apply(*op, operands, ty),
        OpKind::Compare(op) => elementwise::map(operands, ty, |x| compare_scalars(op, x[0], x[1]).into()),
        OpKind::BitcastConvert(_) => elementwise::bitcast(&operands[0], ty),

        OpKind::ReducePrecision(op) => elementwise::map(operands, ty, |x| crate::scalar::reduce_precision(op, x[0])),

        OpKind::Broadcasting(op) => chlo::broadcasting(op, operands, ty),
        OpKind::ChloConstant(op) => Ok(op.value.clone()),
        OpKind::ConstantLike(op) => chlo::constant_like(op, ty),
        OpKind::RaggedDot(op) => chlo::ragged_dot(&op.ragged_dot_dimension_numbers, operands, ty),

        OpKind::Constant(op) => Ok(op.value.clone()),
        OpKind::Iota(op) => shape::iota(op.iota_dimension, ty),
        OpKind::BroadcastInDim(op) => shape::broadcast(&operands[0], &op.broadcast_dimensions, ty),
        OpKind::Reshape(_) => operands[0].reshape(ty.shape()).ok_or_else(|| storage::too_large(ty)),
        OpKind::Transpose(op) => shape::transpose(&operands[0], &op.permutation),
        OpKind::Reverse(op) => shape::reverse(&operands[0], &op.dimensions),
        OpKind::Slice(op) => shape::slice(op, &operands[0], ty),
        OpKind::Concatenate(op) => shape::concatenate(operands, op.dimension, ty),
        OpKind::Pad(op) => shape::pad(op, &operands[0], &operands[1], ty),

        OpKind::DynamicSlice(_) => indexing::dynamic_slice(&operands[0], &operands[1..], ty),
        OpKind::DynamicUpdateSlice(_) => indexing::dynamic_update_slice(&operands[0], &operands[1], &operands[2..]),
        OpKind::Gather(op) => indexing::gather(op, &operands[0], &operands[1], ty),

        OpKind::DotGeneral(op) => dot::dot_general(&op.dot_dimension_numbers, &operands[0], &operands[1], ty),

        OpKind::Dot(_) => dot::dot_general(&Dot::dimensions(operands[0].ty()), &operands[0], &operands[1], ty),
        OpKind::Einsum(op) => einsum::einsum(&op.einsum_config, operands, ty),
        OpKind::UnaryEinsum(op) => einsum::einsum(&op.einsum_config, operands, ty),
        OpKind::TorchIndexSelect(op) => {
            compute(&op.as_gather(operands[0].ty(), operands[1].ty())?.into(), operands, site)
        }
        OpKind::Convolution(op) => convolution::convolution(op, &operands[0], &operands[1], ty),
        OpKind::Cholesky(op) => triangular::cholesky(&operands[0], op.lower == Some(true)),
        OpKind::TriangularSolve(op) => triangular::triangular_solve(op, &operands[0], &operands[1]),
        OpKind::Fft(op) => fft::fft(op, &operands[0], ty),
        OpKind::BatchNormInference(op) => batch_norm::inference(op, operands),
        OpKind::Scatter(_)
        | OpKind::ReduceWindow(_)
        | OpKind::SelectAndScatter(_)
        | OpKind::Sort(_)
        | OpKind::Map(_)
        | OpKind::BatchNormTraining(_)
        | OpKind::BatchNormGrad(_)
        | OpKind::Rng(_)
        | OpKind::RngBitGenerator(_) => Err(needs_interpreter()),
        OpKind::Broadcast(op) => {
            shape::broadcast(&operands[0], &(op.broadcast_sizes.len()..ty.rank()).collect::<Vec<_>>(), ty)
        }
        OpKind::GetDimensionSize(op) => dynamic::dimension_size(&operands[0], op.dimension),
        OpKind::SetDimensionSize(op) => dynamic::set_dimension_size(&operands[0], op.dimension, &operands[1]),
        OpKind::DynamicIota(_)
        | OpKind::DynamicConv(_)
        | OpKind::DynamicReshape(_)
        | OpKind::DynamicBroadcastInDim(_)
        | OpKind::DynamicPad(_)
        | OpKind::RealDynamicSlice(_)
        | OpKind::DynamicGather(_) => dynamic::with_sizes(kind, operands, site),
        OpKind::ArithConstant(op) => op.literal().cloned().ok_or_else(needs_interpreter),

        OpKind::Annotated(_)
        | OpKind::UniformQuantize(_)
        | OpKind::UniformDequantize(_)
        | OpKind::Tuple(_)
        | OpKind::GetTupleElement(_)
        | OpKind::TensorCast(_)
        | OpKind::Core(_)
        | OpKind::CreateToken(_)
        | OpKind::AfterAll(_)
        | OpKind::Infeed(_)
        | OpKind::Outfeed(_)
        | OpKind::Send(_)
        | OpKind::Recv(_)
        | OpKind::AsyncStart(_)
        | OpKind::AsyncDone(_)
        | OpKind::ReplicaId(_)
        | OpKind::PartitionId(_)
        | OpKind::AllGather(_)
        | OpKind::AllReduce(_)
        | OpKind::ReduceScatter(_)
        | OpKind::AllToAll(_)
        | OpKind::CrossReplicaSum(_)
        | OpKind::CollectiveReduce(_)
        | OpKind::CollectiveBroadcast(_)
        | OpKind::CollectivePermute(_)
        | OpKind::Mesh(_)
        | OpKind::ShardingConstraint(_)
        | OpKind::Reshard(_)
        | OpKind::ShardingGroup(_)
        | OpKind::PropagationBarrier(_)
        | OpKind::ManualComputation(_)
        | OpKind::NamedComputation(_)
        | OpKind::ShardyReturn(_) => Err(needs_interpreter()),

        OpKind::Reduce(_)
        | OpKind::Scan(_)
        | OpKind::TopK(_)
        | OpKind::ExpectEq(_)
        | OpKind::ExpectEqConst(_)
        | OpKind::ExpectAlmostEq(_)
        | OpKind::ExpectAlmostEqConst(_)
        | OpKind::ExpectClose(_)
        | OpKind::Call(_)
        | OpKind::Composite(_)
        | OpKind::CustomCall(_)
        | OpKind::While(_)
        | OpKind::If(_)
        | OpKind::Case(_)
        | OpKind::OptimizationBarrier(_)
        | OpKind::Return(_)
        | OpKind::FuncReturn(_)
        | OpKind::Unknown(_) => Err(needs_interpreter()),
    }
}

/// Runs the op's region of this index, and writes its results over its first arguments.
type Regions<'a> = &'a mut dyn FnMut(usize, &mut [hlo_ir::Scalar]) -> Result<()>;
