//! How a factor lies in memory: the strides of the largest tensor that it is computed from.

use hlo_index::{Atom, Expr, Range, Var, delinearize, linearize};
use hlo_ir::{ElementType, Elementwise, Function, Op, OpKind, Value};

use super::grouping::holds;
use super::major::Major;
use super::strided::Strided;
use crate::{Contraction, Product, Role, Side, role};

/// How many values back the sources of a factor are sought.
const MAX_STEPS: usize = 32;
const STREAM_BYTES: i64 = 2048;

/// A span of positions over which the address moves by even steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub size: i64,
    pub stride: i64,
    /// Whether some positions lie on padding.
    pub is_masked: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Factor {
    /// From the slowest to the fastest. No axis has one position, and no two could be merged.
    pub lines: Vec<Axis>,
    pub terms: Vec<Axis>,
    /// Whether nothing but views and zero padding lie between it and its source.
    pub is_view: bool,
    pub element: ElementType,
    /// That of the operand, or of the narrower integer that it was converted from.
    pub narrowest: ElementType,
    /// The bytes of the source that it reads.
    pub bytes: f64,
    /// What the position of each batch's first element is a multiple of.
    alignment: i64,
    /// Where an element lies in the source, by the axes of its batch, its line and its depth, unless any is masked.
    position: Option<(Expr, [Vec<Var>; 3])>,
}

impl Factor {
    pub fn of(function: &Function, is_fused: &dyn Fn(Op) -> bool, product: &Product, side: Side) -> Self {
        let mut ids = 0..;
        let mut variables = |shape: &[i64]| -> Vec<Var> {
            shape.iter().zip(&mut ids).map(|(size, id)| Var { id, range: Range::below(*size) }).collect()
        };
        let shapes = [vec![product.size.batches], product.line_shape(side), product.term_shape()];
        let axes = shapes.each_ref().map(|shape| variables(shape));
        let at = [0, 1, 2]
            .map(|kind| linearize(&axes[kind].iter().map(|var| Expr::from(*var)).collect::<Vec<_>>(), &shapes[kind]));
        let contraction = Contraction::of(function, product.op).expect("a product is one");
        let (element, term) = product.locate(side, at.each_ref());
        let (value, index) = contraction.term(&element, &term).swap_remove(product.operand(side));
        let narrowest = narrowest(function, value);
        let tap = contraction.tap(&element, &term).filter(|_| product.operand(side) == 0);
        let mut masks = tap.map_or(Vec::new(), |tap| tap.gaps);
        let (source, position, is_view) = largest_source(function, is_fused, (value, index), &mut masks);

        let [batches, lines, terms] = axes.each_ref().map(|vars| strides(&position, vars, &masks));
        let ty = function.tensor_type(source);
        let read = batches.iter().chain(&lines).chain(&terms).filter(|axis| axis.stride != 0);
        let elements =
            read.map(|axis| axis.size as f64).product::<f64>().min(ty.shape().iter().product::<i64>() as f64);
        let starts = batches.iter().fold(position.evaluate(&|_| 0), |bits, axis| bits | axis.stride);
        let (element, alignment) = (ty.element(), 1 << starts.trailing_zeros().min(16));
        let position = masks.is_empty().then_some((position, axes));
        Self {
            lines,
            terms,
            is_view,
            element,
            narrowest,
            bytes: elements * element.bytes() as f64,
            alignment,
            position,
        }
    }

    /// Whether a tiling that suits it suits `other` too.
    pub fn is_read_like(&self, other: &Self, vector_bytes: i64) -> bool {
        let traits = |it: &Self| {
            let lanes = (vector_bytes / it.element.bytes() as i64).max(1);
            (it.element, it.major(), it.run(it.major()), it.is_aligned(lanes), it.is_strided())
        };
        traits(self) == traits(other)
    }

    /// Whether TMA can address it.
    pub fn is_strided(&self) -> bool {
        let Some((position, axes)) = self.position.as_ref().filter(|_| self.is_view) else { return false };
        let (mut whole, mut parts) = (Vec::new(), Vec::new());
        for (vars, id) in axes.iter().zip(axes.iter().map(Vec::len).sum::<usize>() as u32..) {
            let shape = Vec::from_iter(vars.iter().map(|var| var.range.max + 1));
            let var = Var { id, range: Range::below(shape.iter().product()) };
            parts.extend(delinearize(&var.into(), &shape));
            whole.push(var);
        }
        let offset = position.substitute(&mut |var| parts[var.id as usize].clone());
        Strided::of(&offset, &whole, self.major(), self.element.bytes() as i64).is_some()
    }

    /// How many positions in a row one load can give. Zero if there is only one position.
    pub fn run(&self, major: Major) -> i64 {
        let is_dense = |axis: &Axis| !axis.is_masked && (0..=1).contains(&axis.stride);
        self.axes(major).last().map_or(0, |axis| if is_dense(axis) { axis.size } else { 1 })
    }

    pub fn axes(&self, major: Major) -> &[Axis] {
        if major == Major::K { &self.terms } else { &self.lines }
    }

    pub fn major(&self) -> Major {
        if self.run(Major::K).min(2) > self.run(Major::Mn).min(2) { Major::K } else { Major::Mn }
    }

    /// Whether steps along `axis` are too long for a prefetcher to see them as one stream.
    pub fn is_far(&self, axis: &Axis) -> bool {
        axis.stride.saturating_abs() >= STREAM_BYTES / self.element.bytes() as i64
    }

    pub fn is_masked(&self) -> bool {
        self.lines.iter().chain(&self.terms).any(|axis| axis.is_masked)
    }

    /// Whether it can be copied as it lies, in aligned vectors of `lanes` along its major axis.
    pub fn is_aligned(&self, lanes: i64) -> bool {
        let odd_strides = self.lines.iter().chain(&self.terms).filter(|axis| axis.stride % lanes != 0).count();
        let is_dense = self.axes(self.major()).last().is_some_and(|axis| axis.stride == 1);
        self.is_view
            && is_dense
            && self.run(self.major()) % lanes == 0
            && self.alignment % lanes == 0
            && odd_strides == 1
    }
}

/// Gives the source, the position that is read in it, and whether only views lead there. Adds to `masks` each index that
/// may lie on padding.
fn largest_source(
    function: &Function,
    is_fused: &dyn Fn(Op) -> bool,
    start: (Value, Vec<Expr>),
    masks: &mut Vec<Expr>,
) -> (Value, Expr, bool) {
    let shape = |value: Value| function.tensor_type(value).shape();
    let (mut pending, mut sources, mut is_view, mut steps) = (vec![start], Vec::new(), true, 0..MAX_STEPS);
    while let Some((value, index)) = pending.pop() {
        let outside = index.iter().zip(shape(value)).filter(|(at, size)| !Range::below(**size).covers(at.range()));
        masks.extend(outside.map(|(at, _)| at.clone()));
        let op = function.defining_op(value).filter(|op| is_fused(*op));
        is_view &= op.is_none_or(|op| matches!(role(function, op), Ok(Role::View)) || pads_with_zeros(function, op));
        let Some(op) = op.filter(|op| !function.operands(*op).is_empty() && steps.next().is_some()) else {
            is_view &= op.is_none();
            sources.push((value, index));
            continue;
        };
        let (kind, operands) = (function.kind(op), function.operands(op));
        match kind {
            _ if shape(operands[0]).contains(&0) => sources.push((value, index)),
            OpKind::Elementwise(_) | OpKind::Compare(_) => {
                let whole = operands.iter().filter(|operand| shape(**operand) == shape(value));
                pending.extend(whole.map(|operand| (*operand, index.clone())));
            }
            OpKind::Concatenate(_) | OpKind::DynamicUpdateSlice(_) | OpKind::Gather(_) => sources.push((value, index)),
            // A dynamic start of zero gives the same strides as any other.
            _ => match function.sources(op, &index, |_, _, _| 0.into()).and_then(|all| all.into_iter().next()) {
                Some(source) => {
                    let gaps = source.constraints.into_iter().filter(|it| it.range == Range::exactly(0));
                    masks.extend(gaps.map(|gap| gap.expr));
                    pending.push((operands[source.operand], source.index));
                }
                None => sources.push((value, index)),
            },
        }
    }
    let bytes = |(value, _): &(Value, _)| {
        shape(*value).iter().product::<i64>().saturating_mul(function.tensor_type(*value).element().bytes() as i64)
    };
    let (source, index) = sources.into_iter().max_by_key(bytes).expect("every path ends");
    (source, linearize(&index, shape(source)), is_view)
}

fn narrowest(function: &Function, value: Value) -> ElementType {
    let element = |value: Value| function.tensor_type(value).element();
    let is_convert = |op: &Op| matches!(function.kind(*op), OpKind::Elementwise(Elementwise::Convert));
    let source = function.defining_op(value).filter(is_convert).map(|op| element(function.operands(op)[0]));
    source.filter(|source| holds(element(value), *source)).unwrap_or(element(value))
}

fn pads_with_zeros(function: &Function, op: Op) -> bool {
    let is_zero =
        |op| matches!(function.kind(op), OpKind::Constant(it) if it.value.as_splat().is_some_and(|it| it.bits() == 0));
    matches!(function.kind(op), OpKind::Pad(_)) && function.defining_op(function.operands(op)[1]).is_some_and(is_zero)
}

/// The axes over which `vars` move `position`. A variable that a reshape takes apart gives two.
fn strides(position: &Expr, vars: &[Var], masks: &[Expr]) -> Vec<Axis> {
    let mut axes: Vec<Axis> = Vec::new();
    for &var in vars {
        let (size, is_masked) = (var.range.max + 1, masks.iter().any(|mask| mask.mentions(&|it| it.id == var.id)));
        let at = |step: i64| position.evaluate(&|it| if it.id == var.id { step } else { 0 });
        let seam = position.terms().iter().find_map(|(atom, _)| match atom {
            Atom::FloorDiv(inner, by) | Atom::Mod(inner, by) if size % by == 0 && **inner == var.into() => Some(*by),
            _ => None,
        });
        let inner = seam.unwrap_or(size);
        for (size, step) in [(size / inner, inner), (inner, 1)].into_iter().filter(|(size, _)| *size > 1) {
            let axis = Axis { size, stride: at(step) - at(0), is_masked };
            match axes.last_mut() {
                Some(outer)
                    if !outer.is_masked && !is_masked && Some(outer.stride) == axis.stride.checked_mul(size) =>
                {
                    *outer = Axis { size: outer.size * size, ..axis }
                }
                _ => axes.push(axis),
            }
        }
    }
    axes
}
