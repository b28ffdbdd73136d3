//! Writing a plan as ops.

use hlo_ir::Elementwise::{Add, And, Multiply, Select};
use hlo_ir::ops::{
    Direction, DotDimensions, DotGeneral, Gather, Padding, Precision, ReduceWindow, Scatter, ScatterDimensions,
};
use hlo_ir::{ElementType, NewOp, OpKind, Scalar, TensorType, Value};

use super::labels::{Label, Labels, has, set_of};
use super::plan::{Plan, Step};
use crate::costed::Draft;
use crate::passes::demand::{Part, extract};
use crate::rules::{Run, place};

pub struct Emitter<'a, 'f> {
    pub draft: &'a mut Draft<'f>,
    pub labels: &'a Labels,
    pub element: ElementType,
    pub precision: Precision,
    /// Whether a sum of products must not round them first.
    pub needs_dot: bool,
}

impl Emitter<'_, '_> {
    /// The value of `plan`, with the axes `labels`, which include its own.
    pub fn emit_as(&mut self, plan: &Plan, labels: &[Label]) -> Option<Value> {
        let value = self.emit(plan)?;
        Some(match labels.len() == plan.labels.len() {
            true => self.draft.transpose(value, &places(labels, &plan.labels)),
            false => self.draft.broadcast(value, &places(&plan.labels, labels), &self.labels.shape(labels)),
        })
    }

    fn emit(&mut self, plan: &Plan) -> Option<Value> {
        let (labels, shape) = (&plan.labels, self.labels.shape(&plan.labels));
        let ty = TensorType::new(shape.iter().copied(), self.element);
        let with = |old: Label, new: Label| Vec::from_iter(labels.iter().map(|it| if *it == old { new } else { *it }));
        Some(match &plan.step {
            Step::Leaf(value) => self.draft.reshape(*value, &shape),
            Step::Constant(element) => self.draft.splat(&[], *element),
            Step::Slice(source, runs) => {
                let source = self.emit(source)?;
                self.draft.slice(source, runs)
            }
            Step::Diagonal(source, axes) => {
                let (part, source) = (Part::whole(&self.labels.shape(&source.labels)), self.emit(source)?);
                let diagonal = extract(self.draft, source, &Part { diagonal: Some(*axes), ..part })?;
                self.draft.reshape(diagonal, &shape)
            }
            &Step::Pad { ref source, inner, outer, low } => {
                let (source, high) = (
                    self.emit_as(source, &with(outer, inner))?,
                    self.labels.size(outer) - self.labels.size(inner) - low,
                );
                self.draft.pad_along(source, place(labels, outer)?, [low, high])
            }
            Step::Sum(source) => {
                let (axes, source) =
                    (places(&Vec::from_iter(source.labels_without(plan.set())), &source.labels), self.emit(source)?);
                let terms = self.draft.convert(source, self.accumulator());
                let total = self.draft.sum(terms, &axes);
                self.draft.convert(total, self.element)
            }
            Step::Product(a, b) => self.product(a, b, plan, ty)?,
            Step::Add(a, b) => {
                let operands = [self.emit_as(a, labels)?, self.emit_as(b, labels)?];
                self.draft.elementwise(Add, &operands)
            }
            &Step::Scan { ref source, to, is_reversed, skipped } => {
                let source = self.emit(source)?;
                self.scan(source, place(labels, to)?, is_reversed, skipped)
            }
            Step::Gather { source, class, index } => {
                let dimension_numbers = indexing(&source.labels, *class, &index.labels, labels).mirrored();
                let size = |label: &Label| {
                    if label == class || has(index.set(), *label) { 1 } else { self.labels.size(*label) }
                };
                let slice_sizes = source.labels.iter().map(size).collect();
                let operands = [self.emit(source)?, self.emit(index)?];
                let clamped = self.draft.insert(
                    Gather { dimension_numbers, slice_sizes, indices_are_sorted: None },
                    &operands,
                    ty,
                );
                let is_in_range = self.is_in_range(operands[1], self.labels.size(*class));
                let is_in_range = self.draft.broadcast(is_in_range, &places(&index.labels, labels), &shape);
                let zeros = self.draft.splat_like(clamped, 0);
                self.draft.elementwise(Select, &[is_in_range, clamped, zeros])
            }
            Step::Scatter { source, class, index } => {
                let updates = Vec::from_iter(index.labels.iter().copied().chain(source.labels_without(index.set())));
                let scatter_dimension_numbers = indexing(labels, *class, &index.labels, &updates);
                let scatter = Scatter { scatter_dimension_numbers, indices_are_sorted: None, unique_indices: None };
                let (index, updates) = (self.emit(index)?, self.emit_as(source, &updates)?);
                let zeros = self.draft.splat(&shape, Scalar::zero(self.accumulator()));
                let operands = [zeros, index, self.draft.convert(updates, self.accumulator())];
                self.summing(scatter.into(), &operands)
            }
            Step::InRange(index, classes) => {
                let index = self.emit(index)?;
                let is_in_range = self.is_in_range(index, *classes);
                self.draft.convert(is_in_range, self.element)
            }
            &Step::Solve { solve, ref source, batch, from } => {
                let sides = self.emit_as(source, &with(labels[batch], from))?;
                let columns =
                    self.draft.reshape(sides, &[&shape[..=batch], &[shape[batch + 1..].iter().product()]].concat());
                let solved = solve.apply(self.draft, columns);
                self.draft.reshape(solved, &shape)
            }
        })
    }

    fn product(&mut self, a: &Plan, b: &Plan, plan: &Plan, ty: TensorType) -> Option<Value> {
        let contracted = Vec::from_iter(a.labels_without(plan.set()));
        // A batch of inner products is a row reduction, which back ends fuse and vectorise better than a dot.
        let is_row_sum = a.set() == b.set() && !self.needs_dot && self.element.bits() >= 32;
        if contracted.is_empty() || is_row_sum {
            let labels = if contracted.is_empty() { &plan.labels } else { &a.labels };
            let operands = [self.emit_as(a, labels)?, self.emit_as(b, labels)?];
            let products = self.draft.elementwise(Multiply, &operands);
            return Some(self.draft.sum(products, &places(&contracted, labels)));
        }
        let batch = Vec::from_iter(a.labels_without(!(b.set() & plan.set())));
        let dot_dimension_numbers = DotDimensions {
            lhs_batching_dimensions: places(&batch, &a.labels),
            rhs_batching_dimensions: places(&batch, &b.labels),
            lhs_contracting_dimensions: places(&contracted, &a.labels),
            rhs_contracting_dimensions: places(&contracted, &b.labels),
        };
        let dot =
            DotGeneral { dot_dimension_numbers, precision_config: Some(vec![self.precision; 2]), algorithm: None };
        let operands = [self.emit(a)?, self.emit(b)?];
        Some(self.draft.insert(dot, &operands, ty))
    }

    fn scan(&mut self, source: Value, axis: usize, is_reversed: bool, skipped: i64) -> Value {
        let size = self.draft.ty(source).dim(axis) - skipped;
        let source = self.draft.slice_along(source, axis, Run::new(if is_reversed { skipped } else { 0 }, 1, size));
        let (ty, edge) = (self.draft.ty(source), |amount: i64| if is_reversed { [0, amount] } else { [amount, 0] });
        let window_dimensions = Vec::from_iter((0..ty.rank()).map(|it| if it == axis { size } else { 1 }));
        let padding = Some(Padding(window_dimensions.iter().map(|taps| edge(taps - 1)).collect()));
        let scan = ReduceWindow {
            window_dimensions,
            window_strides: None,
            base_dilations: None,
            window_dilations: None,
            padding,
        };
        let operands =
            [self.draft.convert(source, self.accumulator()), self.draft.splat(&[], Scalar::zero(self.accumulator()))];
        let totals = self.summing(scan.into(), &operands);
        self.draft.pad_along(totals, axis, edge(skipped))
    }

    /// A dot adds narrow floats in f32, and so must what replaces it.
    fn accumulator(&self) -> ElementType {
        if self.element.is_float() && self.element.bits() < 32 { ElementType::F32 } else { self.element }
    }

    /// An op that adds into the shape of its first operand.
    fn summing(&mut self, kind: OpKind, operands: &[Value]) -> Value {
        let regions = vec![self.draft.combiner(Add, self.accumulator())];
        let op =
            self.draft.insert_op(NewOp { regions, ..NewOp::new(kind, operands, [self.draft.ty(operands[0]).into()]) });
        self.draft.convert(self.draft.function().result(op), self.element)
    }

    fn is_in_range(&mut self, index: Value, classes: i64) -> Value {
        let bounds = [(Direction::Ge, 0), (Direction::Lt, classes)].map(|(direction, bound)| {
            let bound = self.draft.splat_like(index, bound.into());
            self.draft.compare(direction, index, bound)
        });
        self.draft.elementwise(And, &bounds)
    }
}

/// Where each of `labels` stands among `all`.
fn places(labels: &[Label], all: &[Label]) -> Vec<usize> {
    labels.iter().filter_map(|label| place(all, *label)).collect()
}

/// For indexing the axis `class` of `table`. The labels that the index shares with the table are batches.
fn indexing(table: &[Label], class: Label, index: &[Label], slices: &[Label]) -> ScatterDimensions {
    let (indexed, batch) = (set_of(index), Vec::from_iter(table.iter().copied().filter(|label| index.contains(label))));
    ScatterDimensions {
        update_window_dims: (0..slices.len()).filter(|axis| !has(indexed, slices[*axis])).collect(),
        inserted_window_dims: places(&[class], table),
        input_batching_dims: places(&batch, table),
        scatter_indices_batching_dims: places(&batch, index),
        scatter_dims_to_operand_dims: places(&[class], table),
        index_vector_dim: index.len(),
    }
}
