//! Where an op that moves data finds an element of its result. Fusion prices these maps, and lowering emits them.

use hlo_index::{Constraint, Expr};

/// One element of an op's result. All shapes are static.
pub struct ReadSite<'a> {
    pub index: &'a [Expr],
    pub operands: &'a [&'a [i64]],
    pub result: &'a [i64],
    /// Names a position that the program computes: the element of an operand at an index, clamped from zero to a limit.
    pub start: &'a mut dyn FnMut(usize, Vec<Expr>, i64) -> Expr,
}

/// An element of an operand. `index` is inside the operand wherever all of `constraints` hold.
#[derive(Clone, Debug)]
pub struct Source {
    pub operand: usize,
    pub index: Vec<Expr>,
    pub constraints: Vec<Constraint>,
}

impl Source {
    pub fn new(operand: usize, index: Vec<Expr>) -> Self {
        Self { operand, index, constraints: Vec::new() }
    }

    pub(super) fn only(index: Vec<Expr>) -> Vec<Self> {
        vec![Self::new(0, index)]
    }

    /// Without the sources that are never taken, and the constraints that always hold.
    pub(super) fn possible(mut sources: Vec<Self>) -> Vec<Self> {
        sources.retain(|source| !source.constraints.iter().any(Constraint::never_holds));
        sources.iter_mut().for_each(|source| source.constraints.retain(|constraint| !constraint.always_holds()));
        let certain = sources.iter().position(|source| source.constraints.is_empty());
        sources.truncate(certain.map_or(sources.len(), |place| place + 1));
        sources
    }
}
