//! Networks of products and sums, with structured matrices among their factors.

use std::mem::swap;

use hlo_ir::ElementType::{Bool, F64, I32};
use hlo_ir::Elementwise::{Add, Multiply, Negate, Select, Subtract};
use hlo_ir::ops::{
    BroadcastInDim, Compare, Concatenate, Direction, DotDimensions, DotGeneral, Iota, Pad, Reduce, Reshape, Transpose,
    Transposition, TriangularSolve,
};
use hlo_ir::{OpKind, Scalar, TensorType, Value};

use crate::Program;
use crate::generator::Generator;

const SIZES: [i64; 7] = [1, 2, 6, 12, 12, 12, 24];

/// Its values are whole numbers, in i32 or f64, so that any order of computing them gives nearly the same.
pub fn product_network_program(seed: u64) -> Program {
    let mut generator = Generator::new(seed);
    let (element, mut made) = (generator.pick(&[I32, F64, F64]), Vec::new());
    let mut results = Vec::new();
    for _ in 0..generator.pick(&[1, 1, 2]) {
        let ty = TensorType::new(Vec::from_iter((0..generator.between(0, 2)).map(|_| generator.pick(&SIZES))), element);
        let (root, depth) = (generator.pick(&[0, 0, 0, 3, 5]), generator.between(1, 3));
        results.push(generator.network_op(root, &ty, depth, &mut made));
    }
    results.extend(generator.twin(results[0]));
    generator.finish_with(&results)
}

impl Generator {
    /// `made` holds the values so far, any of which may be used again.
    fn network(&mut self, ty: &TensorType, depth: i64, made: &mut Vec<Value>) -> Value {
        let alike = Vec::from_iter(made.iter().copied().filter(|value| self.ty(*value) == *ty));
        let value = match self.between(0, 20) {
            _ if !alike.is_empty() && self.one_in(3) => return self.pick(&alike),
            choice if depth > 0 && ty.element_count() < Some(4000) => self.network_op(choice, ty, depth - 1, made),
            0..=3 if ty.rank() > 1 => {
                let mask = self.mask(ty);
                self.convert(mask, ty.element())
            }
            _ => self.whole_argument(ty, 2),
        };
        made.push(value);
        value
    }

    fn network_op(&mut self, choice: i64, ty: &TensorType, depth: i64, made: &mut Vec<Value>) -> Value {
        let (shape, rank) = (ty.shape(), ty.rank());
        let mut operand = |it: &mut Self, shape: Vec<i64>| it.network(&ty.with_shape(shape), depth, made);
        match choice {
            0..=2 => {
                let batch = if self.one_in(4) { self.between(0, rank as i64) as usize } else { 0 };
                let (split, depths) =
                    (self.between(batch as i64, rank as i64) as usize, self.pick(&[1, 1, 1, 1, 2, 0]));
                let summed = Vec::from_iter((0..depths).map(|_| self.pick(&SIZES)));
                let [(lhs, left), (rhs, right)] = [&shape[batch..split], &shape[split..]].map(|free| {
                    let sizes = [&shape[..batch], &summed, free].concat();
                    let mut places = self.shuffled_axes(sizes.len());
                    places[batch + depths..].sort_unstable();
                    let shape =
                        (0..sizes.len()).map(|axis| sizes[places.iter().position(|it| *it == axis).unwrap_or(0)]);
                    (operand(self, shape.collect()), places)
                });
                let dot_dimension_numbers = DotDimensions {
                    lhs_batching_dimensions: left[..batch].to_vec(),
                    rhs_batching_dimensions: right[..batch].to_vec(),
                    lhs_contracting_dimensions: left[batch..batch + depths].to_vec(),
                    rhs_contracting_dimensions: right[batch..batch + depths].to_vec(),
                };
                self.op(DotGeneral { dot_dimension_numbers, precision_config: None, algorithm: None }, &[lhs, rhs])
            }
            3 => {
                let (mut longer, axis) = (shape.to_vec(), self.between(0, rank as i64) as usize);
                longer.insert(axis, self.pick(&SIZES));
                let (input, initial) = (operand(self, longer), self.pick(&[0, 0, 0, 0, 1]));
                let (initial, body) =
                    (self.splat(&[], Scalar::from_int(ty.element(), initial)), self.combining(Add, ty.element()));
                self.op_with_regions(Reduce { dimensions: vec![axis] }.into(), &[input, initial], &[body], ty)[0]
            }
            4..=7 => {
                let operands = [(); 2].map(|()| operand(self, shape.to_vec()));
                self.op([Multiply, Add, Subtract, Multiply][choice as usize - 4], &operands)
            }
            8 | 9 => {
                let broadcast_dimensions = self.some_axes(rank);
                let source = operand(self, broadcast_dimensions.iter().map(|axis| shape[*axis]).collect());
                self.op_to(BroadcastInDim { broadcast_dimensions }, &[source], ty)
            }
            10 => {
                let permutation = self.shuffled_axes(rank);
                let source = operand(
                    self,
                    (0..rank).map(|axis| shape[permutation.iter().position(|it| *it == axis).unwrap_or(0)]).collect(),
                );
                self.op(Transpose { permutation }, &[source])
            }
            11 => {
                let halves = shape.iter().flat_map(|size| if size % 2 == 0 { vec![size / 2, 2] } else { vec![*size] });
                let others = [halves.collect(), vec![shape.iter().product()], shape.iter().rev().copied().collect()];
                let other = others[self.between(0, 2) as usize].clone();
                let source = operand(self, other);
                self.op_to(Reshape {}, &[source], ty)
            }
            12 | 13 if rank > 1 => {
                let (mask, other) = (self.mask(ty), self.pick(&[0, 0, 0, 1]));
                let mut sides =
                    [operand(self, shape.to_vec()), self.splat(shape, Scalar::from_int(ty.element(), other))];
                if self.one_in(4) {
                    sides[0] = self.splat(shape, Scalar::from_int(ty.element(), 3));
                }
                sides.rotate_left(self.pick(&[0, 0, 1]));
                self.op_to(Select, &[mask, sides[0], sides[1]], ty)
            }
            14 if rank > 0 && shape[0] > 2 && self.one_in(3) => {
                let (rows, fill) = (|count: i64| [&[count], &shape[1..]].concat(), self.pick(&[0, 0, 0, 1]));
                let mut pieces =
                    [operand(self, rows(2)), self.splat(&rows(shape[0] - 2), Scalar::from_int(ty.element(), fill))];
                pieces.rotate_left(self.pick(&[0, 1]));
                self.op(Concatenate { dimension: 0 }, &pieces)
            }
            14 => {
                let inner = Vec::from_iter(shape.iter().map(|size| self.pick(&[*size, 1 + size / 4])));
                let edge_padding_low =
                    Vec::from_iter(shape.iter().zip(&inner).map(|(all, part)| self.between(-1, all - part)));
                let edge_padding_high =
                    (0..rank).map(|axis| shape[axis] - inner[axis] - edge_padding_low[axis]).collect();
                let (source, fill) = (operand(self, inner), self.pick(&[0, 0, 0, 1]));
                let fill = self.splat(&[], Scalar::from_int(ty.element(), fill));
                self.op(Pad { edge_padding_low, edge_padding_high, interior_padding: vec![0; rank] }, &[source, fill])
            }
            18.. if rank > 0 => {
                let axis = self.shuffled_axes(rank)[0];
                let (copies, new) = (if shape[axis] % 6 == 0 { 6 } else { 1 }, axis + self.pick(&[0, 1]));
                let mut sizes = shape.to_vec();
                sizes[axis] /= copies;
                let source = operand(self, sizes.clone());
                sizes.insert(new, copies);
                let broadcast = BroadcastInDim { broadcast_dimensions: (0..=rank).filter(|it| *it != new).collect() };
                let repeated = self.op_to(broadcast, &[source], &ty.with_shape(sizes));
                self.op_to(Reshape {}, &[repeated], ty)
            }
            15 | 16 if rank > 1 && ty.element() == F64 => {
                let (left_side, lower) = (self.one_in(2), self.one_in(2));
                let order = shape[rank - 1 - usize::from(left_side)];
                let matrix = self.whole_argument(&ty.with_shape([&shape[..rank - 2], &[order; 2]].concat()), 1);
                let (sides, transpose_a) =
                    (operand(self, shape.to_vec()), self.pick(&[Transposition::None, Transposition::Transpose]));
                self.op(TriangularSolve { left_side, lower, unit_diagonal: true, transpose_a }, &[matrix, sides])
            }
            _ => {
                let (source, factor) =
                    (operand(self, shape.to_vec()), self.splat(shape, Scalar::from_int(ty.element(), 3)));
                if self.one_in(2) { self.op(Multiply, &[source, factor]) } else { self.op(Negate, &[source]) }
            }
        }
    }

    /// Sometimes, the dot that makes `value` with its operands swapped, and perhaps not its axes.
    fn twin(&mut self, value: Value) -> Option<Value> {
        let op = self.function.defining_op(value).filter(|_| self.one_in(4))?;
        let (OpKind::DotGeneral(dot), &[a, b]) = (self.function.kind(op).clone(), self.function.operands(op)) else {
            return None;
        };
        let mut numbers = dot.dot_dimension_numbers.clone();
        if self.ty(a) != self.ty(b) || self.one_in(2) {
            swap(&mut numbers.lhs_batching_dimensions, &mut numbers.rhs_batching_dimensions);
            swap(&mut numbers.lhs_contracting_dimensions, &mut numbers.rhs_contracting_dimensions);
        }
        Some(self.op(DotGeneral { dot_dimension_numbers: numbers, ..DotGeneral::clone(&dot) }, &[b, a]))
    }

    /// A diagonal, a triangle, one-hot rows with some indices outside, or the opposite of one of these.
    fn mask(&mut self, ty: &TensorType) -> Value {
        use Direction::*;
        let (axes, positions) = (self.shuffled_axes(ty.rank()), ty.with_element(I32));
        let mut sides = [0, 1].map(|at| self.op_to(Iota { iota_dimension: axes[at] }, &[], &positions));
        let comparison_direction = if self.one_in(3) {
            let broadcast_dimensions = axes[1..self.between(2, ty.rank() as i64) as usize].to_vec();
            let shape = broadcast_dimensions.iter().map(|axis| ty.dim(*axis));
            let index = self.whole_argument(&positions.with_shape(shape), ty.dim(axes[0]));
            sides[1] = self.op_to(BroadcastInDim { broadcast_dimensions }, &[index], &positions);
            self.pick(&[Eq, Eq, Eq, Eq, Ne, Lt])
        } else {
            let offset = self.pick(&[0, 0, 0, 1, -2]);
            let offset = self.splat(ty.shape(), Scalar::from_int(I32, offset));
            sides[1] = self.op(Add, &[sides[1], offset]);
            self.pick(&[Eq, Eq, Eq, Ne, Ge, Gt, Le, Lt])
        };
        sides.rotate_left(self.pick(&[0, 1]));
        self.op_to(Compare { comparison_direction, compare_type: None }, &sides, &ty.with_element(Bool))
    }
}
