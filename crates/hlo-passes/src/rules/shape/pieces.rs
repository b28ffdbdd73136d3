//! Tensors that are joined for one elementwise op and then cut apart again.

use hlo_analysis::uniform_constant;
use hlo_ir::{Op, OpKind, Value};

use super::node::{Node, dies_with, is_cheap_to_search, shape_of, splat};
use super::slice::Run;
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// An elementwise op of a concatenation and constants, used only by slices of whole pieces, works on the pieces.
        compute_on_pieces on elementwise, "
            func.func @main(%x: tensor<2xf32>, %y: tensor<3xf32>) -> (tensor<2xf32>, tensor<3xf32>) {
              %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
              %1 = stablehlo.add %0, %0 : tensor<5xf32>
              %2 = stablehlo.slice %1 [0:2] : (tensor<5xf32>) -> tensor<2xf32>
              %3 = stablehlo.slice %1 [2:5] : (tensor<5xf32>) -> tensor<3xf32>
              return %2, %3 : tensor<2xf32>, tensor<3xf32>
            }";
    }
}

fn compute_on_pieces(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let uses = function.uses(function.results(root).next()?);
    uses.first().filter(|by| matches!(function.kind(by.op), OpKind::Slice(_)))?;
    let node = Node::of(function, root).filter(Node::is_elementwise)?;
    let constants: Vec<_> = node.operands.iter().map(|operand| uniform_constant(function, *operand)).collect();
    let mut tensors = node.operands.iter().zip(&constants).filter(|(_, it)| it.is_none()).map(|(value, _)| *value);
    let source = tensors.next().filter(|it| dies_with(function, *it, root) && tensors.all(|other| other == *it))?;
    let joined = Node::making(function, source).filter(|it| is_cheap_to_search(it.operands.len(), uses.len()))?;
    let OpKind::Concatenate(concatenate) = &joined.kind else { return None };

    let piece_taken_by = |slice: &Node| {
        let (runs, mut start) = (Run::all_of(slice)?, 0);
        joined.operands.iter().copied().find(|piece| {
            let mut whole: Vec<_> = shape_of(function, *piece).iter().map(|size| Run::whole(*size)).collect();
            whole[concatenate.dimension].start = start;
            start += whole[concatenate.dimension].count;
            whole == runs
        })
    };
    let cut = |user: Op| {
        let slice = Node::of(function, user).filter(|_| function.parent(user) == function.parent(root))?;
        piece_taken_by(&slice).map(|piece| (slice, piece))
    };
    let cuts: Vec<(Node, Value)> = uses.iter().map(|by| cut(by.op)).collect::<Option<_>>()?;
    (cuts.len() <= joined.operands.len()).then_some(())?;
    for (slice, piece) in cuts {
        let operand = |it: &Option<_>| it.map_or(piece, |element| splat(rewriter, slice.op, slice.ty.shape(), element));
        let operands: Vec<Value> = constants.iter().map(operand).collect();
        slice.rewrite_to(rewriter, node.kind.clone(), &operands);
    }
    Some(())
}
