//! The conditions that tell from its corners alone that a tile of a softmax's scores is masked throughout.

use hlo_analysis::{Ranges, uniform_constant};
use hlo_index::{Atom, Expr};
use hlo_ir::Elementwise::{Add, And, Convert, Multiply, Negate, Not, Or, Select, Subtract};
use hlo_ir::ops::Direction;
use hlo_ir::{Function, OpKind, Value};

use super::scores::{is_pointwise, operand_index};
use super::view::Chain;
use crate::{Role, role};

const MAX_STEPS: usize = 64;

/// A score is `fill` unless each of `conditions` holds.
#[derive(Clone, Debug)]
pub struct Mask {
    pub conditions: Vec<Condition>,
    pub fill: f64,
}

/// A boolean that changes at most once along a row or a column, and always in the same direction.
#[derive(Clone, Debug)]
pub struct Condition {
    pub value: Value,
    /// Over the variables 0, 1 and 2, which are a batch, a row and a column.
    pub index: Vec<Expr>,
    pub is_negated: bool,
}

/// Whether a number never falls (1), never rises (-1) or stays (0), along the rows and along the columns.
type Slopes = [i64; 2];

impl Mask {
    /// For a chain that is a whole decomposition.
    pub(crate) fn of(function: &Function, chain: &Chain) -> Option<Self> {
        let scores = chain.softmax.as_ref().map(|_| chain.sinks[0].terms(function))?;
        let mut search =
            Search { function, ranges: Ranges::of_function(function), steps: 0..MAX_STEPS, found: Vec::new() };
        let (mut value, mut index) = (scores, chain.index(scores, &chain.variables()));
        while let Some(op) = function.defining_op(value).filter(|op| search.is_view(*op) && is_pointwise(function, *op))
        {
            (value, index) = (function.operands(op)[0], operand_index(function, op, &index)?);
        }
        let select = function.defining_op(value).filter(|op| *function.kind(*op) == Select.into())?;
        let &[mask, then, otherwise] = function.operands(select) else { return None };
        let (fill, is_negated) = match uniform_constant(function, otherwise) {
            Some(fill) => (fill, false),
            None => (uniform_constant(function, then)?, true),
        };
        search.conjuncts(mask, index[..function.tensor_type(mask).rank()].to_vec(), is_negated);
        Some(Self { conditions: search.found, fill: fill.to_f64() })
            .filter(|it| !it.conditions.is_empty() && it.fill < -1e3)
    }
}

struct Search<'a> {
    function: &'a Function,
    ranges: Ranges,
    steps: std::ops::Range<usize>,
    found: Vec<Condition>,
}

impl Search<'_> {
    fn is_view(&self, op: hlo_ir::Op) -> bool {
        role(self.function, op).is_ok_and(|role| role == Role::View) && !self.function.operands(op).is_empty()
    }

    fn conjuncts(&mut self, value: Value, index: Vec<Expr>, is_negated: bool) -> Option<()> {
        let (function, op) = (self.function, self.steps.next().and(self.function.defining_op(value))?);
        let operands = function.operands(op);
        match function.kind(op) {
            OpKind::Elementwise(both @ (And | Or)) if (*both == Or) == is_negated => {
                operands.iter().for_each(|operand| _ = self.conjuncts(*operand, index.clone(), is_negated));
            }
            OpKind::Elementwise(Not) => self.conjuncts(operands[0], index, !is_negated)?,
            OpKind::Compare(compare) if !matches!(compare.comparison_direction, Direction::Eq | Direction::Ne) => {
                let [left, right] = [self.slopes(operands[0], &index)?, self.slopes(operands[1], &index)?];
                sum(left, right.map(|slope| -slope)).filter(|slopes| slopes[1] != 0)?;
                self.found.push(Condition { value, index, is_negated });
            }
            _ if self.is_view(op) => self.conjuncts(operands[0], operand_index(function, op, &index)?, is_negated)?,
            _ => {}
        }
        Some(())
    }

    fn slopes(&mut self, value: Value, index: &[Expr]) -> Option<Slopes> {
        if !index.iter().any(|at| at.mentions(&|var| var.id > 0)) || uniform_constant(self.function, value).is_some() {
            return Some([0; 2]);
        }
        let (function, op) = (self.function, self.steps.next().and(self.function.defining_op(value))?);
        let (operands, (least, most)) =
            (function.operands(op), function.tensor_type(value).element().integer_bounds()?);
        let bounds = |place: usize| self.ranges.get(function, operands[place]).as_int().map(|it| [it.min, it.max]);
        let scaled = |slopes: Slopes, sign: i128| slopes.map(|slope| slope * sign.signum() as i64);
        // A result that wraps round is not monotonic.
        let (slopes, [min, max]) = match function.kind(op) {
            OpKind::Iota(iota) => (
                slopes_of(&index[iota.iota_dimension])?,
                [0, function.tensor_type(value).dim(iota.iota_dimension) as i128 - 1],
            ),
            OpKind::Elementwise(Convert) => {
                bounds(0).and_then(|bounds| Some((self.slopes(operands[0], index)?, bounds)))?
            }
            OpKind::Elementwise(Negate) => {
                bounds(0).and_then(|[min, max]| Some((scaled(self.slopes(operands[0], index)?, -1), [-max, -min])))?
            }
            OpKind::Elementwise(kind @ (Add | Subtract)) => {
                let ([a, b], sign) = ([bounds(0)?, bounds(1)?], if *kind == Add { 1 } else { -1 });
                let slopes = sum(self.slopes(operands[0], index)?, scaled(self.slopes(operands[1], index)?, sign))?;
                (slopes, if sign > 0 { [a[0] + b[0], a[1] + b[1]] } else { [a[0] - b[1], a[1] - b[0]] })
            }
            OpKind::Elementwise(Multiply) => {
                let (side, factor) =
                    (0..2).find_map(|side| Some((1 - side, uniform_constant(function, operands[side])?.to_int())))?;
                let [a, b] = bounds(side)?.map(|bound| bound.saturating_mul(factor));
                (scaled(self.slopes(operands[side], index)?, factor), [a.min(b), a.max(b)])
            }
            _ if self.is_view(op) => return self.slopes(operands[0], &operand_index(function, op, index)?),
            _ => return None,
        };
        (least <= min && max <= most).then_some(slopes)
    }
}

fn slopes_of(position: &Expr) -> Option<Slopes> {
    position.terms().iter().try_fold([0; 2], |total, (atom, factor)| {
        let own = match atom {
            Atom::Var(var) => [1, 2].map(|id| i64::from(var.id == id)),
            Atom::FloorDiv(dividend, _) => slopes_of(dividend)?,
            Atom::Mod(dividend, _) => slopes_of(dividend).filter(|slopes| *slopes == [0; 2])?,
        };
        sum(total, own.map(|slope| slope * factor.signum()))
    })
}

fn sum(a: Slopes, b: Slopes) -> Option<Slopes> {
    (0..2).all(|axis| a[axis] * b[axis] >= 0).then(|| [0, 1].map(|axis| (a[axis] + b[axis]).signum()))
}
