//! Which elements of its operands an op reads to make one element of its result.

use hlo_index::{Expr, Range, Var, delinearize, linearize};
use hlo_ir::Elementwise::{Digamma, Lgamma, Polygamma, Zeta};
use hlo_ir::{Function, Op, OpKind, Value};

use crate::{Contraction, Role, Standalone, role};

pub(crate) type Index = Vec<Expr>;

/// The most code that one kernel expands to, in operands read. It also bounds how deep lowering recurses.
pub(crate) const MAX_WEIGHT: usize = 480;
/// The most atoms in one index, which a chain of reshapes and transposes would otherwise double at each step.
pub(crate) const MAX_INDEX_SIZE: usize = 96;

/// Hands out variables that differ from all before them.
#[derive(Default)]
pub(crate) struct Variables(pub u32);

impl Variables {
    pub fn below(&mut self, size: i64) -> Expr {
        self.0 += 1;
        Var { id: self.0, range: Range::below(size) }.into()
    }

    pub fn index(&mut self, shape: &[i64]) -> Index {
        shape.iter().map(|size| self.below(*size)).collect()
    }
}

/// One place at which a value is read.
#[derive(Clone)]
pub(crate) struct Read {
    pub index: Index,
    /// How often the kernel does so.
    pub count: f64,
}

impl Read {
    /// Every element of `shape`, once.
    pub fn all(shape: &[i64], variables: &mut Variables) -> Self {
        Self { index: variables.index(shape), count: shape.iter().map(|size| *size as f64).product() }
    }

    /// Every element of `value` once, by its row-major `position`.
    pub fn at(function: &Function, value: Value, position: &Expr) -> (Value, Self) {
        let shape = function.tensor_type(value).shape();
        (value, Self { index: delinearize(position, shape), count: element_count(function, value) as f64 })
    }

    pub fn position(&self, function: &Function, value: Value) -> Expr {
        linearize(&self.index, function.tensor_type(value).shape())
    }

    pub fn index_size(&self) -> usize {
        self.index.iter().map(|axis| axis.size().saturating_sub(1)).sum()
    }
}

/// Of a tensor whose shape is known.
pub fn element_count(function: &Function, value: Value) -> i64 {
    function.tensor_type(value).shape().iter().product()
}

/// The reads that lowering makes of the operands of a compiled op, for one `read` of its result.
///
/// Where an operand is left out, lowering does not read it either. A position that depends on data is a new variable.
pub(crate) fn operand_reads(function: &Function, op: Op, read: &Read, variables: &mut Variables) -> Vec<(Value, Read)> {
    let (kind, operands, index) = (function.kind(op), function.operands(op), &read.index);
    let shape = |value: Value| function.tensor_type(value).shape();
    let at = |value: Value, index: Index| (value, Read { index, count: read.count });
    let same = |value: &Value| at(*value, if shape(*value).is_empty() { Vec::new() } else { index.clone() });
    let mut anywhere = |value: Value| at(value, variables.index(shape(value)));
    match kind {
        OpKind::Concatenate(concatenate) => piece_reads(function, op, concatenate.dimension, read, variables),
        OpKind::Gather(gather) => {
            let components = gather.dimension_numbers.start_index_map.len();
            let mut reads: Vec<_> = (0..components).map(|_| anywhere(operands[1])).collect();
            let (operand, mut slice) = anywhere(operands[0]);
            let window = gather.dimension_numbers.window_axes(slice.index.len());
            for (axis, offset) in window.into_iter().zip(&gather.dimension_numbers.offset_dims) {
                if gather.slice_sizes[axis] == shape(operand)[axis] {
                    slice.index[axis] = index[*offset].clone();
                }
            }
            reads.push((operand, slice));
            reads
        }
        OpKind::Pad(_) | OpKind::DynamicSlice(_) => {
            let mut reads: Vec<_> = operands.iter().map(|operand| anywhere(*operand)).collect();
            let is_shifted = |axis: usize| match kind {
                OpKind::Pad(pad) => pad.edge_padding_low[axis] != 0 || pad.interior_padding[axis] != 0,
                _ => false,
            };
            for (axis, size) in shape(function.result(op)).iter().enumerate() {
                if *size == shape(operands[0])[axis] && !is_shifted(axis) {
                    reads[0].1.index[axis] = index[axis].clone();
                }
            }
            reads
        }
        OpKind::BitcastConvert(_) => match shape(operands[0]).get(index.len()) {
            Some(pieces) => (0..*pieces).map(|piece| at(operands[0], [&index[..], &[piece.into()]].concat())).collect(),
            None => vec![at(operands[0], index[..shape(operands[0]).len()].to_vec())],
        },
        OpKind::DynamicUpdateSlice(_) => {
            [same(&operands[0])].into_iter().chain(operands[1..].iter().map(|operand| anywhere(*operand))).collect()
        }
        OpKind::Map(_) => function.free_values(&[op]).iter().map(same).collect(),
        _ if Standalone::of(function, op).is_some() => {
            function.free_values(&[op]).into_iter().map(|value| (value, Read::all(shape(value), variables))).collect()
        }
        _ => match (Contraction::of(function, op), operands) {
            (Some(contraction), _) => contraction.reads(read, &Read::all(&contraction.shape, variables), variables),
            (None, []) => Vec::new(),
            (None, [first, ..]) => match kind.reads(index, shape(*first), shape(function.result(op))) {
                Some(index) => vec![at(*first, index)],
                None => operands.iter().map(same).collect(),
            },
        },
    }
}

fn piece_reads(function: &Function, op: Op, axis: usize, read: &Read, variables: &mut Variables) -> Vec<(Value, Read)> {
    let (reach, mut start, mut reads) = (read.index[axis].range(), 0, Vec::new());
    for piece in function.operands(op) {
        let size = function.tensor_type(*piece).dim(axis);
        let overlap = (reach.max + 1).min(start + size) - reach.min.max(start);
        if overlap > 0 {
            let mut index = read.index.clone();
            // Lowering reads each of several pieces in a branch of its own, which shares nothing with the rest.
            let is_only_piece = Range::new(start, start + size - 1).covers(reach);
            index[axis] = if is_only_piece { index[axis].clone() - start } else { variables.below(size) };
            let share = overlap as f64 / (reach.max - reach.min + 1) as f64;
            reads.push((*piece, Read { index, count: read.count * share }));
        }
        start += size;
    }
    reads
}

/// What `op` adds to a kernel each time that it is expanded.
pub(crate) fn weight(function: &Function, op: Op) -> usize {
    let inner = function.regions(op).iter().flat_map(|region| function.walk(*region));
    inner.chain([op]).map(|op| function.operands(op).len() * expansion(function, op)).sum()
}

/// How many times longer the code of `op` is than that of an ordinary maths function.
fn expansion(function: &Function, op: Op) -> usize {
    let is_complex = || function.tensor_type(function.operands(op)[0]).element().is_complex();
    match function.kind(op) {
        OpKind::Elementwise(Digamma | Lgamma | Polygamma | Zeta) => 8,
        OpKind::Elementwise(_) if is_complex() && matches!(role(function, op), Ok(Role::Expensive)) => 8,
        _ => 1,
    }
}

/// Adds `read` to those of one value, unless its index is there already: lowering computes that element once.
pub(crate) fn add_read(reads: &mut Vec<Read>, read: Read) {
    if reads.iter().all(|known| known.index != read.index) {
        reads.push(read);
    }
}
