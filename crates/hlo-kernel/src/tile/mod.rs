//! Lowers statements on tiles to those of one thread, which holds its share of each tile in vectors.

mod access;
mod choose;
pub(crate) mod dot;
mod fragment;
mod index;
mod loops;
mod memory;
mod reduce;
mod threads;

use hlo_index::{Constraint, Expr, Range, Var, delinearize};
use hlo_ir::{Elementwise, FpMode};
use hlo_tile::{BufferId, Known, Nest, Op, Region, Stmt, Value};
use rustc_hash::FxHashMap;

use self::fragment::{Fragment, Lanes};
use self::index::Variable;
pub(crate) use self::memory::Memory;
use crate::Caching;
use crate::emitter::Emitter;
use crate::ir::{Binary, Prim};
use crate::ops::{self, complex, convert, convert_lazily, elementwise, encoding, exact, shortcut, widen};
use crate::site::{Grid, Site};
use crate::{Builder, Val};

/// Lowers one nest, or one run of a region.
struct TileEmitter<'a, 'k> {
    site: &'a Site<'a, 'k>,
    emitter: &'a Emitter<'k>,
    k: &'k Builder,
    lanes: Lanes<'k>,
    /// Those that differ from lane to lane. All others are the emitter's own.
    variables: Vec<Variable<'k>>,
    /// What each variable of the tile IR stands for.
    positions: FxHashMap<u32, Expr>,
    /// A narrow float is held either as it is stored, or as an `F32`.
    values: FxHashMap<Value, Fragment<'k>>,
    shared: FxHashMap<BufferId, Memory>,
    /// They hold in the lanes that are inside every enclosing axis.
    masks: Vec<Constraint>,
    threads: i64,
    /// The bits of a thread's number that the enclosing axes take.
    thread_bits: i64,
}

impl<'a, 'k> Site<'a, 'k> {
    /// What `region` yields at `index`, in the types in which it would be stored. All vectors among `index` and
    /// `arguments` have equally many lanes. A result that is the same in each lane is a scalar.
    pub(crate) fn run(&self, region: &Region, index: &[Expr], arguments: &[Val<'k>]) -> Vec<Val<'k>> {
        let widths = index.iter().map(|at| self.emitter.lanes_of(at)).chain(arguments.iter().map(|it| it.lanes()));
        let width = widths.max().unwrap_or(1);
        let mut tiles = TileEmitter::new(self, width, 1);
        let span = tiles.lanes.axis(None, width.into(), 0);
        let fragment = |val: Val<'k>| Fragment { span: if val.lanes() > 1 { span } else { 0 }, vectors: vec![val] };
        for (var, position) in region.axes.iter().zip(index) {
            let position = position.substitute(&mut |var| match self.emitter.index(&var.into()) {
                _ if Expr::from(var) == self.emitter.lane(width) => tiles.lane_variable(span),
                value if value.lanes() > 1 => tiles.variable(fragment(value), var.range),
                _ => var.into(),
            });
            tiles.positions.insert(var.id, position);
        }
        tiles.values.extend(region.arguments.iter().copied().zip(arguments.iter().copied().map(fragment)));
        tiles.body(&region.body);
        region.yields.iter().map(|value| tiles.exact(*value).vectors[0]).collect()
    }

    /// One kernel, in which each of `nests` has blocks of its own.
    pub(crate) fn nests(&self, nests: &[Nest]) -> Grid {
        let (blocks, mut first) = (nests.iter().map(Nest::blocks).sum(), 0);
        let threads = nests.iter().map(|nest| nest.threads).max().unwrap_or(1);
        let mut streams = false;
        for nest in nests {
            self.when_within(&self.block(blocks), Range::new(first, first + nest.blocks() - 1), |block| {
                let mut tiles = TileEmitter::new(self, nest.vector_lanes as u32, threads);
                let counts = Vec::from_iter(nest.grid.iter().map(|var| var.range.max - var.range.min + 1));
                for (var, digit) in nest.grid.iter().zip(delinearize(&block, &counts)) {
                    tiles.positions.insert(var.id, digit + var.range.min);
                }
                tiles.body(&nest.body);
            });
            first += nest.blocks();
            Stmt::walk(&nest.body, &mut |stmt| streams |= matches!(stmt, Stmt::Store { is_streaming: true, .. }));
        }
        if streams {
            self.emitter.k.fence();
        }
        Grid { blocks, threads: threads as u32 }
    }
}

impl<'a, 'k> TileEmitter<'a, 'k> {
    fn new(site: &'a Site<'a, 'k>, width: u32, threads: i64) -> Self {
        Self {
            site,
            emitter: site.emitter,
            k: site.emitter.k,
            lanes: Lanes::new(site.emitter.k, width),
            variables: Vec::new(),
            positions: FxHashMap::default(),
            values: FxHashMap::default(),
            shared: FxHashMap::default(),
            masks: Vec::new(),
            threads,
            thread_bits: 0,
        }
    }

    fn body(&mut self, body: &[Stmt]) {
        for stmt in body {
            match stmt {
                Stmt::Let(value, op) => {
                    let fragment = self.op(op, self.prim(*value));
                    self.values.insert(*value, fragment);
                }
                Stmt::Position { var, value, known } => self.position(*var, *value, known.as_ref()),
                Stmt::Store { buffer, offset, value, is_streaming } => {
                    let caching = if *is_streaming { Caching::Streaming } else { Caching::Cached };
                    self.store(*buffer, &self.bound(offset), &self.exact(*value), caching);
                }
                Stmt::Prefetch { buffer, offset } => self.prefetch(*buffer, &self.bound(offset)),
                Stmt::Choose { result, position, arms } => {
                    let fragment = self.choose(stmt, &self.bound(position), arms, self.prim(*result));
                    self.values.insert(*result, fragment);
                }
                Stmt::For { axes, body } => self.for_each_tile(axes, body),
                Stmt::Reduce(reduce) => self.reduce(stmt, reduce),
            }
        }
    }

    fn op(&mut self, op: &Op, prim: Prim) -> Fragment<'k> {
        let exactly = |compute: &dyn Fn(&[Val<'k>]) -> Val<'k>| {
            self.lanes.map(&Vec::from_iter(op.operands().iter().map(|value| self.exact(*value))), compute)
        };
        match op {
            Op::Constant(value) => Fragment::scalar(self.k.constant(*value)),
            Op::Index(expr) => self.lanes.map(&[self.index(&self.bound(expr))], |it| convert(it[0], prim)),
            Op::Mask(constraints) => {
                let bound = constraints.iter().map(|it| Constraint { expr: self.bound(&it.expr), range: it.range });
                self.mask(&Vec::from_iter(bound)).unwrap_or_else(|| Fragment::scalar(self.k.int(Prim::Bool, 1)))
            }
            Op::Load { buffer, offset } => self.load(*buffer, &self.bound(offset)),
            Op::Elementwise { op: Elementwise::Convert, .. } => exactly(&|it| convert_lazily(it[0], prim)),
            Op::Elementwise { op, operands, is_rounded } => self.elementwise(*op, operands, is_rounded.then_some(prim)),
            Op::NaturalDivision(op, operands)
                if prim.is_small() || !(self.is_inside_axes() || self.is_nonzero_constant(operands[1])) =>
            {
                self.elementwise(*op, operands, Some(prim))
            }
            Op::NaturalDivision(op, _) => exactly(&|it| {
                let op = if *op == Elementwise::Divide { Binary::Div } else { Binary::Rem };
                it[0].bitcast(prim.unsigned()).binary(op, it[1].bitcast(prim.unsigned())).bitcast(prim)
            }),
            Op::Compare(compare, _) => exactly(&|it| ops::compare(compare, it[0], it[1])),
            Op::ReducePrecision(reduce, _) => exactly(&|it| encoding::reduce_precision(reduce, it[0])),
            Op::Bitcast(pieces) if pieces.len() == 1 => exactly(&|it| it[0].bitcast(prim)),
            Op::Bitcast(_) => exactly(&|pieces| encoding::join(pieces, prim)),
            Op::Piece(whole, number) => {
                let operands = [self.exact(*whole), self.index(&self.bound(number))];
                // A masked lane may ask for a piece that is not there.
                let last = i64::from(self.prim(*whole).element().bits() / prim.element().bits()) - 1;
                self.lanes.map(&operands, |it| encoding::piece(it[0], it[1].max(0).min(last), prim))
            }
        }
    }

    fn elementwise(&self, op: Elementwise, operands: &[Value], rounded_to: Option<Prim>) -> Fragment<'k> {
        let read = |value: &Value| match elementwise::is_stepped(op) || self.prim(*value).is_small() {
            true => self.exact(*value),
            false => self.values[value].clone(),
        };
        let is_strict_product =
            matches!(op, Elementwise::Multiply | Elementwise::Square) && self.site.program.fp == FpMode::Strict;
        let ty = Some(self.prim(operands[0])).filter(|_| self.site.machine.warp > 1);
        self.lanes.map(&Vec::from_iter(operands.iter().map(read)), |elements| {
            let result = match ty.and_then(|ty| shortcut::apply(op, elements, ty, self.site.program.fp)) {
                Some(result) => result,
                None if is_strict_product && elements[0].prim().is_complex() => {
                    complex::rounded_once(op, elements[0], elements[elements.len() - 1])
                }
                None => elementwise::apply(op, elements),
            };
            rounded_to.map_or(result, |prim| exact(result, prim))
        })
    }

    fn position(&mut self, var: Var, value: Value, known: Option<&Known>) {
        let bounds = self.site.program.ty(value).integer_bounds().expect("a position is an integer");
        let holds = |known: &&Known| known.provided.iter().all(|it| it.range.covers(self.bound(&it.expr).range()));
        let (min, max) = known.filter(holds).map_or(bounds, |it| (it.range.min.into(), it.range.max.into()));
        let (limit, index_type) = (var.range.max, self.emitter.index_type);
        let clamped = self.lanes.map(&[self.exact(value)], |it| {
            let above_zero = if min < 0 { widen(it[0]).max(0) } else { widen(it[0]) };
            if max > limit.into() { above_zero.min(limit) } else { above_zero }.convert(index_type)
        });
        let [min, max] = [min, max].map(|bound| bound.clamp(0, limit.into()) as i64);
        let position = self.variable(clamped, Range::new(min, max));
        self.positions.insert(var.id, position);
    }

    /// Whether no lane is masked, so that what is known of a value holds in each.
    fn is_inside_axes(&self) -> bool {
        self.masks.is_empty()
    }

    fn is_nonzero_constant(&self, value: Value) -> bool {
        self.values[&value].vectors.iter().all(|it| it.as_constant().is_some_and(|it| it.bits() != 0))
    }

    /// As it would be stored.
    fn exact(&self, value: Value) -> Fragment<'k> {
        self.lanes.map(std::slice::from_ref(&self.values[&value]), |it| exact(it[0], self.prim(value)))
    }

    fn prim(&self, value: Value) -> Prim {
        Prim::of(self.site.program.ty(value))
    }
}
