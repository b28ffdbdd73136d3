//! Shapes and attributes for an example of a pattern that has shape ops or dots.

use hlo_ir::ops::{BroadcastInDim, Concatenate, DotDimensions, DotGeneral, Reduce, Reshape, Reverse, Transpose};
use hlo_ir::{ElementType, OpKind, TensorType};

use super::values::Dice;
use crate::rules::{Run, count};
use crate::{Head, Pattern, ShapeOp};

/// The shape of each node that does not just take that of its place, and the attributes of each head.
#[derive(Default)]
pub struct Shapes {
    nodes: Vec<(Pattern, Vec<i64>)>,
    kinds: Vec<(Head, OpKind)>,
    sizes: Vec<i64>,
}

impl Shapes {
    /// `None` if the shapes that were drawn do not fit together. Most draws of a large pattern end so.
    pub fn draw(spelling: &Pattern, dice: &mut Dice) -> Option<Self> {
        // Equal sizes let many wrong rules fit, and unequal ones test the right rules harder.
        let sizes = dice.pick(&[&[3][..], &[2], &[2, 3], &[2, 3, 4], &[1, 2, 5]]).to_vec();
        let mut shapes = Self { sizes, ..Self::default() };
        shapes.assign(spelling, dice).map(|_| shapes)
    }

    pub fn of(&self, node: &Pattern) -> Option<&[i64]> {
        self.nodes.iter().find(|(known, _)| known == node).map(|(_, shape)| &shape[..])
    }

    pub fn kind(&self, head: Head) -> Option<OpKind> {
        self.kinds.iter().find(|(known, _)| *known == head).map(|(_, kind)| kind.clone())
    }

    fn assign(&mut self, node: &Pattern, dice: &mut Dice) -> Option<Vec<i64>> {
        if let Some(shape) = self.of(node) {
            return Some(shape.to_vec());
        }
        let shape = match node {
            Pattern::Op(head @ Head::Shaped(op, _), operands) => {
                let shapes: Vec<_> =
                    operands.iter().map(|operand| self.assign(operand, dice)).collect::<Option<_>>()?;
                let (drawn, written) = self.attributes(*op, &shapes, dice)?;
                let kind = self.kind(*head).unwrap_or(drawn);
                self.kinds.push((*head, kind.clone()));
                let ty = |shape: &Vec<i64>| TensorType::new(shape.iter().copied(), ElementType::F32);
                ShapeOp::result_type(&kind, &Vec::from_iter(shapes.iter().map(ty)), &ty(&written))?.shape().to_vec()
            }
            Pattern::Op(_, operands) => {
                let is_free = |it: &&Pattern| matches!(it, Pattern::Variable(_)) && self.of(it).is_none();
                let shaped = operands.iter().filter(|it| !matches!(it, Pattern::Constant(_) | Pattern::Number(_)));
                let (free, fixed): (Vec<_>, Vec<_>) = shaped.partition(is_free);
                let shapes: Vec<_> =
                    fixed.into_iter().map(|operand| self.assign(operand, dice)).collect::<Option<_>>()?;
                let shape = shapes.first().cloned().unwrap_or_else(|| self.any_shape(dice));
                for variable in free {
                    self.of(variable).is_none_or(|known| known == shape).then_some(())?;
                    self.nodes.push((variable.clone(), shape.clone()));
                }
                shapes.iter().all(|other| *other == shape).then_some(shape)?
            }
            _ => self.any_shape(dice),
        };
        self.nodes.push((node.clone(), shape.clone()));
        Some(shape)
    }

    fn any_shape(&self, dice: &mut Dice) -> Vec<i64> {
        (0..dice.pick(&[1, 2, 2, 2, 3, 3])).map(|_| dice.pick(&self.sizes)).collect()
    }

    /// A kind for `op`, and the result's shape where the kind does not say it.
    fn attributes(&self, op: ShapeOp, operands: &[Vec<i64>], dice: &mut Dice) -> Option<(OpKind, Vec<i64>)> {
        let (shape, rank) = (&operands[0], operands[0].len());
        let mut some_axes = || Vec::from_iter((0..rank).filter(|_| dice.pick(&[true, false])));
        let kind = match op {
            ShapeOp::Matmul => operands.iter().all(|it| it.len() == 2).then(ShapeOp::matmul)?,
            ShapeOp::Reverse => Reverse { dimensions: some_axes() }.into(),
            ShapeOp::Sum => Reduce { dimensions: some_axes() }.into(),
            ShapeOp::Transpose => Transpose { permutation: dice.shuffled(0..rank) }.into(),
            ShapeOp::Concatenate => Concatenate { dimension: *dice.shuffled(0..rank).first()? }.into(),
            ShapeOp::Slice => {
                let run = |size: &i64| {
                    let (start, stride) = (dice.pick(&Vec::from_iter(0..*size)), dice.pick(&[1, 1, 2]));
                    Run::new(start, stride, dice.pick(&Vec::from_iter(1..=(size - 1 - start) / stride + 1)))
                };
                Run::slice(&Vec::from_iter(shape.iter().map(run))).into()
            }
            ShapeOp::Reshape => {
                let mut others =
                    Vec::from_iter(self.nodes.iter().map(|(_, it)| it.clone()).filter(|it| count(it) == count(shape)));
                others.extend([vec![count(shape)], dice.shuffled(shape.iter().copied()), [&[1], &shape[..]].concat()]);
                return Some((Reshape {}.into(), dice.pick(&others)));
            }
            ShapeOp::Broadcast => {
                let mut result = Vec::from_iter((0..rank + dice.pick(&[0, 1, 1])).map(|_| dice.pick(&self.sizes)));
                let broadcast_dimensions = dice.shuffled(0..result.len())[..rank].to_vec();
                broadcast_dimensions
                    .iter()
                    .zip(shape)
                    .filter(|(_, size)| **size != 1)
                    .for_each(|(axis, size)| result[*axis] = *size);
                return Some((BroadcastInDim { broadcast_dimensions }.into(), result));
            }
            ShapeOp::Dot => {
                let [left, right] = [rank, operands[1].len()].map(|rank| dice.shuffled(0..rank));
                let (batch, contracted) = (dice.pick(&[0, 0, 1]), dice.pick(&[0, 1, 1, 1, 2]));
                let dot_dimension_numbers = DotDimensions {
                    lhs_batching_dimensions: left.get(..batch)?.to_vec(),
                    rhs_batching_dimensions: right.get(..batch)?.to_vec(),
                    lhs_contracting_dimensions: left.get(batch..batch + contracted)?.to_vec(),
                    rhs_contracting_dimensions: right.get(batch..batch + contracted)?.to_vec(),
                };
                DotGeneral { dot_dimension_numbers, precision_config: None, algorithm: None }.into()
            }
        };
        Some((kind, shape.clone()))
    }
}
