//! A summary of an op's operands, which rules out most patterns in one comparison.

use hlo_analysis::uniform_constant;
use hlo_ir::{Function, Op};

use crate::rewrite::{Head, Pattern};

/// A set of claims such as "operand 1 is a negation" and "operand 0 is a constant". Two claims may share a bit.
#[derive(Clone, Copy)]
pub(super) struct Forms(u128);

/// No elementwise op has more than three operands.
const BITS_PER_OPERAND: usize = 42;

impl Forms {
    pub fn of_op(function: &Function, op: Op) -> Self {
        let claims = function.operands(op).iter().enumerate().map(|(place, operand)| {
            let head = function.defining_op(*operand).and_then(|producer| Head::of(function.kind(producer)));
            let constant = uniform_constant(function, *operand).map_or(0, |_| bit(place, None));
            constant | head.map_or(0, |head| bit(place, Some(head)))
        });
        Self(claims.fold(0, |all, bits| all | bits))
    }

    /// What a root with these operands needs.
    pub fn of_patterns(operands: &[Pattern]) -> Self {
        let claims = operands.iter().enumerate().map(|(place, operand)| match operand {
            Pattern::Constant(_) | Pattern::Number(_) => bit(place, None),
            Pattern::Op(head, _) => bit(place, Some(*head)),
            Pattern::Variable(_) | Pattern::Choice(_) => 0,
        });
        Self(claims.fold(0, |all, bits| all | bits))
    }

    pub fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

/// `None` stands for a constant.
fn bit(place: usize, head: Option<Head>) -> u128 {
    let offset = match head {
        None => 0,
        Some(Head::Compare(_) | Head::Shaped(..)) => 1,
        Some(Head::Elementwise(op)) => 2 + op as usize % (BITS_PER_OPERAND - 2),
    };
    1 << (place * BITS_PER_OPERAND + offset)
}
