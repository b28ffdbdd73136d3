//! Finds the axes of a nest, by following index maps from its results back to memory.

use std::collections::BTreeSet;

use hlo_index::{Atom, Expr, delinearize, linearize};
use hlo_ir::{Op, OpKind, SideTable, Value};
use hlo_target::Machine;
use rustc_hash::{FxHashMap, FxHashSet};

use super::space::{Access, Accumulator, Axes, DIVISION, Pass, PerAxis, Seam, Space, Stages, Work};
use crate::fusion::Fusion;
use crate::instructions::instructions;
use crate::reads::{LONG_REDUCTION, Read, Variables, element_count, operand_reads};
use crate::{Contraction, is_associative};

/// Each split of an axis takes another trace.
const MAX_SPLITS: usize = 4;
/// Each has a bit in [`Read::passes`], after that of the results.
const MAX_ANCHORS: usize = 63;
/// A store and a load cost less than so many.
const CACHED_INSTRUCTIONS: f64 = 8.0;

impl Space {
    /// The space in which `lead` is reduced, or without one, that of the first of `results`. Each result has an element
    /// for each position, or for each one that is kept. `None` if nothing reads `lead` at its own position.
    pub fn new(fusion: Fusion, results: &[Value], lead: Option<&Contraction>, machine: &Machine) -> Option<Self> {
        let shape = |value: Value| fusion.function.tensor_type(value).shape().iter().copied();
        let mut axes: Vec<(i64, bool)> = match lead.map(|lead| (lead, fusion.function.kind(lead.op()))) {
            None => shape(results[0]).map(|size| (size, false)).collect(),
            Some((lead, OpKind::Reduce(reduce))) => {
                let sizes = shape(fusion.function.operands(lead.op())[0]).enumerate();
                sizes.map(|(axis, size)| (size, reduce.dimensions.contains(&axis))).collect()
            }
            Some((lead, _)) => {
                let kept = shape(fusion.function.result(lead.op())).map(|size| (size, false));
                kept.chain(lead.shape.iter().map(|size| (*size, true))).collect()
            }
        };
        axes.retain(|(size, _)| *size > 1);
        axes.iter().try_fold(1i64, |points, (size, _)| points.checked_mul(*size).filter(|it| *it < 1 << 60))?;
        for splits in 0.. {
            let mut tracer = Tracer::new(fusion, &axes, machine);
            tracer.trace(results);
            match tracer.divisor.filter(|_| splits < MAX_SPLITS) {
                Some((axis, inner)) => {
                    axes.insert(axis + 1, (inner, axes[axis].1));
                    axes[axis].0 /= inner;
                }
                None if lead.is_some_and(|lead| !tracer.anchors.contains(&lead.op())) => break,
                None => return Some(tracer.finish(results).coalesced()),
            }
        }
        None
    }
}

/// Variable number `n + 1` is axis `n`.
struct Tracer<'a> {
    fusion: Fusion<'a>,
    machine: &'a Machine,
    axes: &'a [(i64, bool)],
    variables: Variables,
    /// Row-major positions among all axes, the kept ones and the reduced ones.
    position: Expr,
    kept: Expr,
    term: Expr,
    /// The contractions whose terms lie along the reduced axes, from the last to the first.
    anchors: Vec<Op>,
    reads: FxHashMap<Value, Vec<Read>>,
    computed: Vec<(Op, Read)>,
    /// An axis, and a divisor of it that some index divides by.
    divisor: Option<(usize, i64)>,
}

impl<'a> Tracer<'a> {
    fn new(fusion: Fusion<'a>, axes: &'a [(i64, bool)], machine: &'a Machine) -> Self {
        let mut variables = Variables::default();
        let index = Vec::from_iter(axes.iter().map(|(size, _)| variables.below(*size)));
        let position = |test: fn(bool) -> bool| {
            let chosen = index.iter().zip(axes).filter(|(_, axis)| test(axis.1)).map(|(at, axis)| (at.clone(), axis.0));
            let (index, sizes): (Vec<_>, Vec<_>) = chosen.unzip();
            linearize(&index, &sizes)
        };
        let [position, kept, term] = [position(|_| true), position(|it| !it), position(|it| it)];
        let (anchors, reads, computed) = Default::default();
        Self { fusion, machine, axes, variables, position, kept, term, anchors, reads, computed, divisor: None }
    }

    fn is_wide(&self, result: Value) -> bool {
        element_count(self.fusion.function, result) > self.kept.range().max + 1
    }

    fn trace(&mut self, results: &[Value]) {
        let function = self.fusion.function;
        for result in results {
            let position = if self.is_wide(*result) { &self.position } else { &self.kept };
            self.add(*result, Read { count: 1.0, passes: 1, ..Read::at(function, *result, position).1 });
        }
        for &op in self.fusion.ops.iter().rev() {
            let mut reads = Vec::new();
            function.results(op).filter_map(|it| self.reads.remove(&it)).flatten().for_each(|it| it.add_to(&mut reads));
            let contraction = Contraction::of(function, op);
            for read in reads {
                let operands = match contraction.as_ref().filter(|it| self.is_anchor(it, &read)) {
                    Some(anchor) => {
                        self.anchors.push(op);
                        let term =
                            Read { index: delinearize(&self.term, &anchor.shape), count: 1.0, terms: 1.0, passes: 0 };
                        anchor.reads(
                            &Read { count: 1.0, passes: 1 << self.anchors.len(), ..read },
                            &term,
                            &mut self.variables,
                        )
                    }
                    None => {
                        let operands = operand_reads(function, op, &read, &mut self.variables);
                        let terms = contraction.as_ref().map_or(1, Contraction::term_count) as f64;
                        self.computed.push((op, Read { count: read.count * terms, terms: read.terms * terms, ..read }));
                        operands
                    }
                };
                operands.into_iter().for_each(|(operand, read)| self.add(operand, read));
            }
        }
    }

    fn add(&mut self, value: Value, read: Read) {
        for (atom, _) in read.index.iter().flat_map(Expr::terms) {
            let (Atom::FloorDiv(dividend, divisor) | Atom::Mod(dividend, divisor)) = atom else { continue };
            // An axis that the divisor cuts in two.
            let cut = dividend.terms().iter().filter(|_| dividend.offset() == 0).find_map(|(atom, factor)| {
                let Atom::Var(var) = atom else { return None };
                let (size, inner) = (self.axes.get(var.id as usize - 1)?.0, divisor / factor);
                (*factor > 0 && divisor % factor == 0 && 1 < inner && inner < size && size % inner == 0)
                    .then_some((var.id as usize - 1, inner))
            });
            self.divisor = self.divisor.or(cut);
        }
        read.add_to(self.reads.entry(value).or_default());
    }

    fn is_anchor(&self, contraction: &Contraction, read: &Read) -> bool {
        let (function, op) = (self.fusion.function, contraction.op());
        contraction.term_count() == self.term.range().max + 1
            && contraction.term_count() > 1
            && contraction.element_count() == self.kept.range().max + 1
            && read.position(function, function.result(op)) == self.kept
            && self.anchors.len() < MAX_ANCHORS
            && !self.anchors.contains(&op)
            && (contraction.combiner().is_some()
                || matches!(function.kind(op), OpKind::Reduce(_)) && is_associative(function, function.regions(op)[0]))
    }

    fn finish(self, results: &[Value]) -> Space {
        let (function, sizes) = (self.fusion.function, PerAxis::from_iter(self.axes.iter().map(|axis| axis.0)));
        let reduced = self.axes.iter().rfold(0, |axes, axis| axes << 1 | Axes::from(axis.1));
        let (mut stages, waits) = self.stages(results);
        stages.repeats_anchor = self.computed.iter().any(|(op, _)| self.anchors.contains(op));
        // The passes that make a read, as bits.
        let passes = |read: &Read| {
            let own = self.anchors.iter().zip(1..).filter(|(_, bit)| read.passes >> bit & 1 == 1);
            let of_results =
                results.iter().filter(|it| read.passes & 1 == 1 && self.is_wide(**it)).map(|it| waits[*it]);
            own.map(|(op, _)| waits[function.result(*op)] - 1).chain(of_results).fold(0u64, |all, pass| all | 1 << pass)
        };
        let all = (1 << sizes.len()) - 1;
        let repeated_over = |read: &Read| match passes(read) {
            _ if read.terms < LONG_REDUCTION => 0,
            0 => all & !reduced,
            _ => all,
        };
        let still_computing = self.cache(results, &waits, &mut stages);
        let mut work: Vec<Work> = Vec::new();
        for (op, read) in &self.computed {
            let (code, passes) = (instructions(function, *op, self.machine), passes(read));
            let axes = read.index.iter().fold(0, |axes, position| axes | self.variables.axes_of(position, sizes.len()));
            let [passes, passes_with_cache] = [passes, passes & still_computing[*op]].map(|it| it.count_ones().max(1));
            let like = Work { axes, repeated_over: repeated_over(read), passes, passes_with_cache, ..Work::default() };
            let key = |it: &Work| (it.axes, it.repeated_over, it.passes, it.passes_with_cache);
            let place = work.iter().position(|it| key(it) == key(&like)).unwrap_or_else(|| {
                work.push(like);
                work.len() - 1
            });
            let is_long = Contraction::of(function, *op).is_some_and(|it| it.term_count() as f64 >= LONG_REDUCTION);
            work[place].serial_terms += if is_long { read.vector_count() } else { 0.0 };
            work[place].instructions += code * read.vector_count();
            work[place].code += code;
        }
        work.retain(|work| work.code > 0.0);
        for number in FxHashSet::from_iter(self.variables.numbers.iter().map(|it| self.variables.resolved(it))) {
            let (axes, is_divided) =
                (self.variables.axes_of(&number, sizes.len()), number.size() > number.terms().len());
            let code = if is_divided { DIVISION } else { 2.0 };
            let once = Work { passes: 1, passes_with_cache: 1, ..Work::default() };
            work.push(Work { axes, instructions: code, code, is_position: true, ..once });
        }
        work.sort_by_key(|work| (work.axes, work.passes, work.code.to_bits()));
        let bytes = |value: Value| function.tensor_type(value).element().bytes() as i64;
        let stores = results.iter().enumerate().map(|(buffer, result)| {
            Access::dense(buffer, bytes(*result), &sizes, if self.is_wide(*result) { all } else { all & !reduced })
        });
        let mut loaded = Vec::from_iter(self.reads.iter().filter(|(value, _)| element_count(function, **value) > 0));
        loaded.sort_by_key(|(value, _)| **value);
        let loads = loaded.into_iter().zip(results.len()..).flat_map(|((value, reads), buffer)| {
            Vec::from_iter(reads.iter().map(|read| Access {
                len: element_count(function, *value),
                count: read.vector_count(),
                repeated_over: repeated_over(read),
                passes: passes(read).count_ones().max(1),
                is_store: false,
                ..self.access(&read.position(function, *value), Access::dense(buffer, bytes(*value), &sizes, 0))
            }))
        });
        let accumulators = self.anchors.iter().map(|op| Accumulator {
            instructions: instructions(function, *op, self.machine),
            words: function.results(*op).map(|result| (bytes(result) + 3) / 4).sum(),
            is_ordered: Contraction::of(function, *op).is_some_and(|it| it.combiner().is_none()),
        });
        let (mut accesses, accumulators) = (Vec::from_iter(stores.chain(loads)), accumulators.collect());
        accesses.sort_by(|a, b| (a.buffer, &a.strides).cmp(&(b.buffer, &b.strides)));
        let (may_split, seams) = (stages.passes.len() == 1, self.seams());
        Space { sizes, reduced, accesses, work, accumulators, seams, stages, may_split }
    }

    fn seams(&self) -> Vec<Seam> {
        let seam = |piece: Expr| {
            let [(Atom::Var(var), 1)] = piece.terms() else { return None };
            let axis = var.id as usize - 1;
            let period = self.axes.get(axis)?.0;
            Some(Seam { axis, position: -piece.offset(), period }).filter(|it| (0..period).contains(&it.position))
        };
        let pieces = self.variables.pieces.iter().map(|piece| self.variables.resolved(piece));
        BTreeSet::from_iter(pieces.filter_map(seam)).into_iter().collect()
    }

    /// Each anchor and each wide result is in the first pass that has all it needs. Also gives how many passes must be
    /// over before each value can be computed.
    fn stages(&self, results: &[Value]) -> (Stages, SideTable<Value, usize>) {
        let (function, anchors) = (self.fusion.function, FxHashSet::from_iter(&self.anchors));
        let (mut stages, mut waits) = (Stages::default(), SideTable::<Value, usize>::default());
        fn pass(stages: &mut Stages, number: usize) -> &mut Pass {
            stages.passes.resize_with(stages.passes.len().max(number + 1), Pass::default);
            &mut stages.passes[number]
        }
        for op in self.fusion.ops.iter().filter(|_| !anchors.is_empty()) {
            let wait = function.free_values(&[*op]).into_iter().map(|value| waits[value]).max().unwrap_or(0);
            if anchors.contains(op) {
                pass(&mut stages, wait).anchors.push(*op);
            }
            function.results(*op).for_each(|result| waits[result] = wait + usize::from(anchors.contains(op)));
        }
        for (place, result) in results.iter().enumerate() {
            match self.is_wide(*result) {
                true => pass(&mut stages, waits[*result]).results.push(place),
                false => stages.results.push(place),
            }
        }
        (stages, waits)
    }

    /// Chooses the values that a pass leaves in the cache, from the last. Gives the passes, as bits, that then still
    /// compute each op.
    fn cache(&self, results: &[Value], waits: &SideTable<Value, usize>, stages: &mut Stages) -> SideTable<Op, u64> {
        let (function, mut computing) = (self.fusion.function, SideTable::<Op, u64>::default());
        if stages.passes.len() < 2 {
            return computing;
        }
        let is_whole = |(op, read): &(Op, Read)| {
            let value = function.result(*op);
            element_count(function, value) == self.position.range().max + 1
                && read.position(function, value) == self.position
        };
        let elsewhere = FxHashSet::from_iter(self.computed.iter().filter(|it| !is_whole(it)).map(|it| it.0));
        let mut room = self.machine.shared_bytes / size_of::<[f64; 2]>() as i64 / (self.term.range().max + 1);
        let mut needing = SideTable::<Value, u64>::default();
        results.iter().filter(|it| self.is_wide(**it)).for_each(|it| needing[*it] = 1 << waits[*it]);
        for &op in self.fusion.ops.iter().rev() {
            let mut passes = function.results(op).fold(0, |all, value| all | needing[value]);
            if self.anchors.contains(&op) {
                passes = 1 << (waits[function.result(op)] - 1);
            } else if passes.count_ones() > 1
                && room > 0
                && instructions(function, op, self.machine) >= CACHED_INSTRUCTIONS
                && function.results(op).count() == 1
                && !elsewhere.contains(&op)
            {
                stages.passes[passes.trailing_zeros() as usize].cached.insert(0, function.result(op));
                (passes, room) = (1 << passes.trailing_zeros(), room - 1);
            }
            computing[op] = passes;
            function.free_values(&[op]).into_iter().for_each(|value| needing[value] |= passes);
        }
        computing
    }

    fn access(&self, offset: &Expr, mut access: Access) -> Access {
        let rank = self.axes.len();
        for (atom, factor) in self.variables.resolved(offset).terms() {
            let axes = self.variables.axes_of(&atom.clone().into(), rank);
            match atom {
                Atom::Var(var) if var.id as usize <= rank => access.strides[var.id as usize - 1] = *factor,
                Atom::Var(var) if self.variables.is_loaded(*var) => access.gathered |= axes,
                Atom::Var(_) if access.term_stride == 0 => access.term_stride = factor.abs(),
                Atom::Var(_) => access.term_stride = access.term_stride.min(factor.abs()),
                Atom::FloorDiv(..) | Atom::Mod(..) => access.divided |= axes,
            }
        }
        access
    }
}
