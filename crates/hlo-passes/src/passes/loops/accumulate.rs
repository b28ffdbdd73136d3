//! Adding a tensor that is zero but for one part, as the gradient of an index does.

use hlo_analysis::{is_never_negative_zero, uniform_constant};
use hlo_ir::Elementwise::Add;
use hlo_ir::{Definition, FpMode, Function, NewOp, Op, OpKind, Value};

use super::UPDATE_IN_PLACE;
use crate::costed::{Draft, Judge};
use crate::rules::Node;

pub fn rewrite(function: &mut Function, root: Op, judge: &Judge) -> Option<()> {
    let is_update = |value: &Value| {
        let op = function
            .defining_op(*value)
            .filter(|op| matches!(function.kind(*op), OpKind::DynamicUpdateSlice(_) | OpKind::Scatter(_)));
        op.and_then(|op| uniform_constant(function, function.operands(op)[0])).is_some_and(|it| it.bits() == 0)
    };
    let side = function.operands(root).iter().position(is_update)?;
    let node =
        Node::of(function, root).filter(|node| node.ty.element().is_integer() || node.ty.element().bits() >= 16)?;
    let (update, total) = (node.private_operand(function, side)?, node.operands[1 - side]);
    let is_exact = node.ty.element().is_integer() || holds_no_negative_zero(function, total, node.result);
    let mut needs = if is_exact { FpMode::Strict } else { FpMode::Fast };
    let mut draft = Draft::new(function, root);
    let sum = match (&update.kind, &update.operands[..]) {
        (OpKind::DynamicUpdateSlice(_), [_, row, starts @ ..]) => {
            let old = draft.dynamic_slice(total, starts, draft.ty(*row).shape());
            let new = draft.elementwise(Add, &[old, *row]);
            draft.dynamic_update_slice(total, new, starts)
        }
        (OpKind::Scatter(scatter), &[_, indices, rows]) => {
            let function = draft.function();
            let (body, numbers) = (function.regions(update.op)[0], &scatter.scatter_dimension_numbers);
            let is_single =
                draft.ty(indices).element_count() == Some(numbers.scatter_dims_to_operand_dims.len() as i64);
            let overwrites =
                function.ops(body).count() == 1 && function.returned(body) == &function.arguments(body)[1..];
            (draft.ty(rows).element() == node.ty.element()
                && (function.combiner(body) == Some(Add) || overwrites && is_single))
                .then_some(())?;
            // Updates that meet would be added to the total one by one.
            if !is_single && scatter.unique_indices != Some(true) && !node.ty.element().is_integer() {
                needs = (node.ty.element().bits() >= 32).then_some(FpMode::Fast)?;
            }
            let regions = vec![draft.combiner(Add, node.ty.element())];
            let op = draft.insert_op(NewOp {
                regions,
                ..NewOp::new(update.kind.clone(), &[total, indices, rows], [node.ty.into()])
            });
            draft.function().result(op)
        }
        _ => return None,
    };
    draft.replace(node.result, sum);
    judge.settle(draft, &UPDATE_IN_PLACE, needs).then_some(())
}

/// Whether `total` holds no -0, also where it is loop state that goes on as `sum`. Only two of them add up to -0.
fn holds_no_negative_zero(function: &Function, total: Value, sum: Value) -> bool {
    let Definition::Argument { region, index } = function.definition(total) else {
        return is_never_negative_zero(function, total);
    };
    function.owner(region).is_some_and(|op| {
        matches!(function.kind(op), OpKind::While(_))
            && function.regions(op)[1] == region
            && function.returned(region)[index as usize] == sum
            && is_never_negative_zero(function, function.operands(op)[index as usize])
    })
}
