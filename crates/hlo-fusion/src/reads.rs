//! Which elements of its operands an op reads to make one element of its result.

use hlo_index::{Expr, Range, Var, delinearize, linearize};
use hlo_ir::Elementwise::{Digamma, Lgamma, Polygamma, Zeta};
use hlo_ir::{Function, Op, OpKind, Value};
use rustc_hash::FxHashMap;

use crate::standalone::Standalone;
use crate::window::Index;
use crate::{Contraction, Role, role};

/// The most code that one kernel expands to, in operands read. It also bounds how deep lowering recurses.
pub(crate) const MAX_WEIGHT: usize = 480;
/// The most atoms in one index, which a chain of reshapes and transposes would otherwise double at each step.
pub(crate) const MAX_INDEX_SIZE: usize = 96;
/// A serial reduction of fewer terms is unrolled, or overlaps with its neighbours.
pub(crate) const LONG_REDUCTION: f64 = 10.0;

const MAX_STRAY: i64 = 64;

/// Hands out variables that differ from all before them, from number one on.
#[derive(Default)]
pub(crate) struct Variables {
    count: u32,
    origins: FxHashMap<u32, Origin>,
    /// The positions that ops have used as numbers, in a mask or an iota.
    pub numbers: Vec<Expr>,
    /// The position within each piece of a concatenation.
    pub pieces: Vec<Expr>,
}

enum Origin {
    /// The position within a piece of a concatenation.
    Alias(Expr),
    /// A position that is loaded at this index.
    Loaded(Index),
}

impl Variables {
    pub fn below(&mut self, size: i64) -> Expr {
        self.count += 1;
        Var { id: self.count, range: Range::below(size) }.into()
    }

    pub fn index(&mut self, shape: &[i64]) -> Index {
        shape.iter().map(|size| self.below(*size)).collect()
    }

    /// With each alias written out.
    pub fn resolved(&self, expr: &Expr) -> Expr {
        expr.substitute(&mut |var| match self.origins.get(&var.id) {
            Some(Origin::Alias(expr)) => self.resolved(expr),
            _ => var.into(),
        })
    }

    pub fn is_loaded(&self, var: Var) -> bool {
        matches!(self.origins.get(&var.id), Some(Origin::Loaded(_)))
    }

    /// Which of the first `rank` variables `expr` depends on, as bits.
    pub fn axes_of(&self, expr: &Expr, rank: usize) -> u64 {
        let mut axes = 0;
        expr.for_each_var(&mut |var| match self.origins.get(&var.id) {
            Some(Origin::Alias(expr)) => axes |= self.axes_of(expr, rank),
            Some(Origin::Loaded(index)) => index.iter().for_each(|expr| axes |= self.axes_of(expr, rank)),
            None if var.id as usize <= rank => axes |= 1 << (var.id - 1),
            None => {}
        });
        axes
    }

    /// `index`, which may lie on padding, as lowering reads it.
    pub fn near(&mut self, index: Index, shape: &[i64]) -> Index {
        let near = |(position, &size): (Expr, &i64)| match size {
            ..=1 => 0.into(),
            _ if is_near(&position, size) => position,
            _ => self.with_origin(size, Origin::Loaded(vec![position])),
        };
        index.into_iter().zip(shape).map(near).collect()
    }

    fn with_origin(&mut self, size: i64, origin: Origin) -> Expr {
        self.origins.insert(self.count + 1, origin);
        self.below(size)
    }
}

/// One place at which a value is read.
#[derive(Clone)]
pub(crate) struct Read {
    pub index: Index,
    /// How often the kernel does so.
    pub count: f64,
    /// The rounds of the serial reductions around it.
    pub terms: f64,
    /// Which of its loops do, as bits.
    pub passes: u64,
}

impl Read {
    /// Every element of `shape`, once.
    pub fn all(shape: &[i64], variables: &mut Variables) -> Self {
        let count = shape.iter().map(|size| *size as f64).product();
        Self { index: variables.index(shape), count, terms: count, passes: 1 }
    }

    /// Every element of `value` once, by its row-major `position`.
    pub fn at(function: &Function, value: Value, position: &Expr) -> (Value, Self) {
        let shape = function.tensor_type(value).shape();
        let count = element_count(function, value) as f64;
        (value, Self { index: delinearize(position, shape), count, terms: 1.0, passes: 1 })
    }

    pub fn position(&self, function: &Function, value: Value) -> Expr {
        linearize(&self.index, function.tensor_type(value).shape())
    }

    /// Adds it to the reads of one value, unless its index is there already: lowering computes that element once.
    pub fn add_to(self, reads: &mut Vec<Self>) {
        match reads.iter_mut().find(|known| known.index == self.index) {
            Some(known) => known.passes |= self.passes,
            None => reads.push(self),
        }
    }

    /// Its `count`, but a vector runs the long reductions of every piece of a concatenation that it may meet.
    pub fn vector_count(&self) -> f64 {
        if self.terms >= LONG_REDUCTION { self.count.max(self.terms) } else { self.count }
    }

    pub fn index_size(&self) -> usize {
        self.index.iter().map(|axis| axis.size().saturating_sub(1)).sum()
    }
}

/// Whether `position` strays so little from an axis of `size` that no offset overflows. If not, lowering clamps it.
pub fn is_near(position: &Expr, size: i64) -> bool {
    Range::new(-MAX_STRAY * size, MAX_STRAY * size).covers(position.range())
}

/// Of a tensor whose shape is known.
pub fn element_count(function: &Function, value: Value) -> i64 {
    function.tensor_type(value).shape().iter().product()
}

/// The reads that lowering makes of the operands of a compiled op, for one `read` of its result.
///
/// Where an operand is left out, lowering does not read it either. A position that depends on data is a new variable.
pub(crate) fn operand_reads(function: &Function, op: Op, read: &Read, variables: &mut Variables) -> Vec<(Value, Read)> {
    let (operands, index) = (function.operands(op), &read.index);
    let shape = |value: Value| function.tensor_type(value).shape();
    let at = |value: Value, index: Index| (value, Read { index, ..*read });
    let same = |value: &Value| at(*value, if shape(*value).is_empty() { Vec::new() } else { index.clone() });
    match function.kind(op) {
        OpKind::Elementwise(_) => operands.iter().map(same).collect(),
        OpKind::Iota(iota) => {
            variables.numbers.push(index[iota.iota_dimension].clone());
            Vec::new()
        }
        OpKind::BitcastConvert(_) => match shape(operands[0]).get(index.len()) {
            Some(pieces) => (0..*pieces).map(|piece| at(operands[0], [&index[..], &[piece.into()]].concat())).collect(),
            None => vec![at(operands[0], index[..shape(operands[0]).len()].to_vec())],
        },
        _ if Standalone::of(function, op).is_some() => {
            function.free_values(&[op]).into_iter().map(|value| (value, Read::all(shape(value), variables))).collect()
        }
        _ => match Contraction::of(function, op) {
            Some(contraction) => contraction.reads(read, &Read::all(&contraction.shape, variables), variables),
            None => moved(function, op, read, variables)
                .unwrap_or_else(|| function.free_values(&[op]).iter().map(same).collect()),
        },
    }
}

impl Contraction<'_> {
    /// The reads of its operands, for one `result` and each of `terms`.
    pub(crate) fn reads(&self, result: &Read, terms: &Read, variables: &mut Variables) -> Vec<(Value, Read)> {
        let each =
            Read { index: Vec::new(), count: result.count * terms.count, terms: result.terms * terms.terms, ..*result };
        let mut of_terms = self.term(&result.index, &terms.index);
        let shape = self.function.tensor_type(of_terms[0].0).shape();
        let constraints = self.tap(&result.index, &terms.index).into_iter().flat_map(|tap| tap.constraints(shape));
        variables.numbers.extend(constraints.filter(|it| !it.always_holds()).map(|it| it.expr));
        for (value, index) in of_terms.iter_mut() {
            *index = variables.near(std::mem::take(index), self.function.tensor_type(*value).shape());
        }
        let scalars = self.function.free_values(&[self.op()]).into_iter();
        let scalars = scalars.filter(|value| self.function.tensor_type(*value).rank() == 0);
        let of_scalars = scalars.map(|value| (value, Vec::new()));
        of_terms.into_iter().chain(of_scalars).map(|(value, index)| (value, Read { index, ..each })).collect()
    }
}

/// For an op with an index map.
fn moved(function: &Function, op: Op, read: &Read, variables: &mut Variables) -> Option<Vec<(Value, Read)>> {
    let mut reads = Vec::new();
    let sources = function.sources(op, &read.index, |value, index, limit| {
        reads.push((value, Read { index: index.clone(), ..*read }));
        variables.with_origin(limit + 1, Origin::Loaded(index))
    })?;
    for mut source in sources {
        variables.numbers.extend(source.constraints.iter().map(|constraint| constraint.expr.clone()));
        let (operand, mut count) = (function.operands(op)[source.operand], read.count);
        // Lowering reads each of several pieces in an arm of its own, which shares nothing with the rest.
        if let (OpKind::Concatenate(concatenate), [piece]) = (function.kind(op), &source.constraints[..]) {
            let (reach, size) = (piece.expr.range(), piece.range.max + 1);
            count *= ((reach.max + 1).min(size) - reach.min.max(0)) as f64 / (reach.max - reach.min + 1) as f64;
            variables.pieces.push(piece.expr.clone());
            source.index[concatenate.dimension] = variables.with_origin(size, Origin::Alias(piece.expr.clone()));
        }
        reads.push((
            operand,
            Read { index: variables.near(source.index, function.tensor_type(operand).shape()), count, ..*read },
        ));
    }
    Some(reads)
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
