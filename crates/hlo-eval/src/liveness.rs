//! The last use of each value.

use hlo_ir::{Definition, Function, Op, Region, SideTable, Value};
use smallvec::SmallVec;

/// For each op, the values of its own region that nothing reads once it has run.
pub(crate) type LastUses = SideTable<Op, SmallVec<[Value; 2]>>;

pub(crate) fn last_uses(function: &Function) -> LastUses {
    let mut values = function.arguments(function.body()).to_vec();
    let mut last_user = SideTable::<Value, Option<Op>>::default();
    for op in function.walk(function.body()) {
        for &operand in function.operands(op) {
            last_user[operand] = home(function, operand).and_then(|region| ancestor_in(function, region, op));
        }
        values.extend(function.results(op));
        values.extend(function.regions(op).iter().flat_map(|region| function.arguments(*region)));
    }

    let mut last_uses = LastUses::default();
    for value in values {
        if let Some(op) = last_user[value].or(function.defining_op(value)) {
            last_uses[op].push(value);
        }
    }
    last_uses
}

fn home(function: &Function, value: Value) -> Option<Region> {
    match function.definition(value) {
        Definition::Result { op, .. } => function.parent(op),
        Definition::Argument { region, .. } => Some(region),
    }
}

/// A use inside a loop lasts as long as the loop does.
fn ancestor_in(function: &Function, region: Region, op: Op) -> Option<Op> {
    let mut ancestors = std::iter::successors(Some(op), |op| function.owner(function.parent(*op)?));
    ancestors.find(|op| function.parent(*op) == Some(region))
}
