//! `select(p, update(x), x)` as an update that changes nothing unless `p` holds, which need not touch the rest of `x`.

use hlo_ir::Elementwise::Select;
use hlo_ir::ops::{DynamicSlice, Scatter, TypeError};
use hlo_ir::{Builder, Function, Op, OpKind, Scalar, Use, Value};

use crate::overwrite::is_update;
use crate::reads::element_count;
use crate::role;

pub(super) fn rewrite(function: &mut Function, select: Op) -> Option<()> {
    let (OpKind::Elementwise(Select), &[mask, then, otherwise]) = (function.kind(select), function.operands(select))
    else {
        return None;
    };
    role(function, select).ok()?;
    let spread = function.defining_op(mask).filter(|op| matches!(function.kind(*op), OpKind::BroadcastInDim(_)));
    let condition =
        Some(spread.map_or(mask, |op| function.operands(op)[0])).filter(|it| element_count(function, *it) == 1)?;
    let (updates, is_on_true) = match chain(function, select, then, otherwise) {
        Some(updates) => (updates, true),
        None => (chain(function, select, otherwise, then)?, false),
    };
    for update in updates {
        // The condition may be computed after the update.
        function.move_op(update, hlo_ir::Position::Before(select));
        guard(&mut Builder::before(function, update), update, condition, is_on_true).expect("the types are the op's");
    }
    function.replace_op(select, [if is_on_true { then } else { otherwise }]);
    spread.filter(|_| function.uses(mask).is_empty()).into_iter().for_each(|op| function.erase(op));
    Some(())
}

/// The updates that lead from `old` to `new`, in order, if nothing but `select` sees them.
fn chain(function: &Function, select: Op, mut new: Value, old: Value) -> Option<Vec<Op>> {
    let mut updates = Vec::new();
    while new != old {
        let op = function.defining_op(new).filter(|op| function.parent(*op) == function.parent(select))?;
        let can_drop = !matches!(function.kind(op), OpKind::Scatter(_)) || outside(function, op).is_some();
        (function.uses(new).len() == 1 && role(function, op).is_ok() && is_update(function, op) && can_drop)
            .then_some(())?;
        updates.insert(0, op);
        new = function.operands(op)[0];
    }
    Some(updates)
}

/// An index at which all of a scatter's window is outside its operand, and so is dropped.
fn outside(function: &Function, op: Op) -> Option<Scalar> {
    let (OpKind::Scatter(scatter), &[operand, indices, _]) = (function.kind(op), function.operands(op)) else {
        return None;
    };
    let size =
        function.tensor_type(operand).dim(*scatter.scatter_dimension_numbers.scatter_dims_to_operand_dims.first()?);
    let element = function.tensor_type(indices).element();
    (i128::from(size) <= element.integer_bounds()?.1).then(|| Scalar::from_int(element, size.into()))
}

fn guard(builder: &mut Builder, op: Op, condition: Value, is_on_true: bool) -> Result<(), TypeError> {
    let operands = builder.function.operands(op).to_vec();
    let (wanted, shape) = (operands[1], builder.ty(operands[1])?.shape().to_vec());
    let idle = match builder.function.kind(op).clone() {
        OpKind::Scatter(scatter) => {
            // Windows that are dropped all have one index.
            let starts = scatter.scatter_dimension_numbers.scatter_dims_to_operand_dims.len() as i64;
            if element_count(builder.function, wanted) > starts {
                builder.function.set_kind(op, Scatter { unique_indices: None, ..Scatter::clone(&scatter) });
            }
            builder.splat(&shape, outside(builder.function, op).expect("it was checked"))?
        }
        _ => builder.write(DynamicSlice { slice_sizes: shape }, &[&operands[..1], &operands[2..]].concat(), None)?,
    };
    let (condition, arms) =
        (builder.reshape(condition, &[])?, if is_on_true { [wanted, idle] } else { [idle, wanted] });
    let guarded = builder.apply(Select, &[condition, arms[0], arms[1]])?;
    builder.function.set_operand(Use { op, index: 1 }, guarded);
    Ok(())
}
