//! Reading the ops that stand for matrices which need never be made.

use hlo_analysis::uniform_constant;
use hlo_eval::evaluate_scalar;
use hlo_ir::Elementwise::{Convert, Select, Subtract};
use hlo_ir::{OpKind, Value};
use smallvec::smallvec;

use super::labels::Axis;
use super::network::{Factor, Product, Reading};
use super::solve::Solve;
use crate::rules::{Node, shape_of};

impl Reading<'_> {
    /// For masks, padding and solves.
    pub fn open_structured(&mut self, node: &Node, axes: &[Axis], share: f64) -> Option<Vec<Product>> {
        let function = self.function;
        let is_zero = |value: Value| {
            uniform_constant(function, value).is_some_and(|it| it.to_f64() == 0.0 && it.parts().1.to_f64() == 0.0)
        };
        let (factors, summed, rest) = match (&node.kind, &node.operands[..]) {
            (OpKind::Constant(constant), []) => (vec![self.constant_mask(&constant.value, axes)?], Vec::new(), None),
            (OpKind::Elementwise(Convert), &[mask]) => (vec![self.mask(mask, axes, true)?], Vec::new(), None),
            (OpKind::Elementwise(Select), &[mask, a, b]) if shape_of(function, mask) == node.ty.shape() => {
                if !is_zero(a) && !is_zero(b) {
                    return self.open_two_levels(node, axes);
                }
                let (holds, rest) = if is_zero(b) { (true, a) } else { is_zero(a).then_some((false, b))? };
                (vec![self.mask(mask, axes, holds)?], Vec::new(), Some((rest, axes.to_vec())))
            }
            (OpKind::Pad(pad), &[source, fill]) if is_zero(fill) && pad.interior_padding.iter().all(|it| *it == 0) => {
                let (mut factors, mut summed, mut inner) = (Vec::new(), Vec::new(), axes.to_vec());
                for (axis, &size) in shape_of(function, source).iter().enumerate() {
                    let offset = pad.edge_padding_low[axis];
                    if offset != 0 || size != node.ty.dim(axis) {
                        inner[axis] = smallvec![self.labels.fresh(size)?];
                        factors.push(Factor::Diagonal { a: axes[axis].clone(), b: inner[axis].clone(), offset });
                        summed.push(inner[axis].clone());
                    }
                }
                (factors, summed, Some((source, inner)))
            }
            (OpKind::Concatenate(joined), pieces) => {
                let mut others = pieces.iter().enumerate().filter(|(_, piece)| !is_zero(**piece));
                let (Some((at, &source)), None) = (others.next(), others.next()) else { return None };
                let (axis, mut inner) = (joined.dimension, axes.to_vec());
                let offset = pieces[..at].iter().map(|piece| shape_of(function, *piece)[axis]).sum();
                inner[axis] = smallvec![self.labels.fresh(shape_of(function, source)[axis])?];
                let shift = Factor::Diagonal { a: axes[axis].clone(), b: inner[axis].clone(), offset };
                (vec![shift], vec![inner[axis].clone()], Some((source, inner)))
            }
            _ => {
                let solve = Solve::of(function, node.op)?;
                let (batch, along) = (axes.len() - 2, solve.axis(axes.len()));
                let mut inner = axes.to_vec();
                inner[along] = self.labels.fresh_axis(node.ty.dim(along))?;
                let (row, column) = (axes[along].clone(), inner[along].clone());
                let inverse = Factor::Inverse { solve, batch: axes[..batch].to_vec(), row, column: column.clone() };
                (vec![inverse], vec![column], Some((node.operands[1], inner)))
            }
        };
        let mut products = match rest {
            Some((rest, axes)) => self.read(rest, &axes, share),
            None => vec![self.one()],
        };
        for product in &mut products {
            product.factors.extend(factors.iter().map(|factor| (factor.clone(), node.result)));
            product.summed.extend(summed.iter().cloned());
        }
        Some(products)
    }

    /// `mask ? a : b` on finite constants is `mask * (a - b) + b`, as in `eye - 1 / n`.
    fn open_two_levels(&mut self, select: &Node, axes: &[Axis]) -> Option<Vec<Product>> {
        let level =
            |at: usize| Some(uniform_constant(self.function, select.operands[at])?.convert(self.wide_element()));
        let (a, b) = (level(1)?, level(2)?);
        let step = evaluate_scalar(Subtract, &[a, b], a.ty())?;
        // With a huge level, as in an attention mask, the two terms would cancel and lose the other.
        let sizes = [a, b].map(|it| it.to_f64().abs());
        (self.element.is_integer() || sizes[1] <= sizes[0] && sizes[0].is_finite()).then_some(())?;
        let mask = self.mask(select.operands[0], axes, true)?;
        Some(vec![
            Product { coefficient: step, ..self.factor(mask, select.result) },
            Product { coefficient: b, ..self.one() },
        ])
    }
}
