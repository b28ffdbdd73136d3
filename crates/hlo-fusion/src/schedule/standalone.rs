//! The schedule and the price of each op that has launches of its own.

use hlo_index::ceil_div;
use hlo_ir::ops::RngAlgorithm;
use hlo_ir::{ElementType, Elementwise, Function, Op, OpKind, Region, Value};
use hlo_target::{Launch, Machine, Target};

use super::nest::Nest;
use super::plain::plain_loop;
use super::scan::{Lines, Scan};
use super::scatter::{Collisions, Scatter};
use super::sort::{Items, Order, Sort};
use super::spread::Priced;
use crate::associative::is_associative;
use crate::contraction::{Combiner, accumulator_type};
use crate::instructions::instructions;
use crate::overwrite::Overwrite;
use crate::reads::element_count;
use crate::sort_key::{SortKey, compared_operands};
use crate::standalone::Standalone;
use crate::updates::Updates;

/// Up to this many terms, the error of a plain sum stays in the last bits.
const SHORT_SUM: i64 = 32;

#[derive(Clone, Debug)]
pub enum StandaloneSchedule {
    /// The results have no elements.
    Empty,
    Scan(Scan),
    /// A sort, or a `top_k`.
    Sort(Sort),
    /// The inputs are copied to the results, unless they are there already, and any updates applied to those.
    Scatter {
        copy: Option<Nest>,
        updates: Option<Scatter>,
    },
    /// One loop notes what each window selects, if there are windows, and in the next each element visits its windows.
    SelectAndScatter {
        select: Option<Nest>,
        scatter: Nest,
    },
    /// The loop over the bits, if there are any. One more block writes the state.
    RandomBits(RngAlgorithm, Option<Nest>),
}

impl StandaloneSchedule {
    /// The launches count the operands as read from memory, and not computed.
    pub(crate) fn choose(
        function: &Function,
        op: Op,
        kind: Standalone,
        is_in_place: bool,
        target: Target,
    ) -> Priced<Self> {
        let sizes = Sizes { function, op, machine: &target.machine() };
        match kind {
            _ if function.results(op).all(|result| element_count(function, result) == 0) => (Self::Empty, Vec::new()),
            Standalone::Scan { axis, is_reversed } => {
                let (scan, launches) = sizes.lines(axis, is_reversed).schedule(&target.reference_machine());
                (Self::Scan(scan), launches)
            }
            Standalone::Sort { axis } => sizes.sort(axis),
            Standalone::TopK => sizes.sort(sizes.shape(sizes.operand(0)).len() - 1),
            Standalone::Scatter => sizes.scatter(is_in_place, target),
            Standalone::SelectAndScatter => sizes.select_and_scatter(),
            Standalone::RandomBits(algorithm) => sizes.random_bits(algorithm),
        }
    }
}

/// A `dynamic_update_slice` that writes only its update, to the buffer of the result at the place `result`.
#[derive(Clone, Debug)]
pub struct SliceUpdate {
    pub op: Op,
    pub result: usize,
    pub nest: Nest,
}

impl SliceUpdate {
    /// One launch writes them all.
    pub(super) fn all(function: &Function, overwrites: &[Overwrite], machine: &Machine) -> Priced<Vec<Self>> {
        let slices = Vec::from_iter(overwrites.iter().map(|&Overwrite { op, result, .. }| {
            let (sizes, update) = (Sizes { function, op, machine }, function.operands(op)[1]);
            Self { op, result, nest: sizes.over(update, [2.0, 2.0 * sizes.bytes([update]) as f64]) }
        }));
        let launch = slices.iter().map(|it| it.nest.launch).reduce(Launch::beside);
        (slices, Vec::from_iter(launch))
    }
}

/// The types in which a scan by `combiner` carries its total of `length` elements.
///
/// A long sum is carried in twice their precision. It then does not fall where the terms are not negative, which a search
/// in a cumulative distribution relies on. A second value is the rounding error of the first.
pub fn carry_types(combiner: Combiner, element: ElementType, length: i64) -> Vec<ElementType> {
    use ElementType::{C64, C128, F64};
    match element {
        F64 | C128 if combiner.is_float_sum() && length > SHORT_SUM => vec![element; 2],
        _ if combiner.is_float_sum() && length > SHORT_SUM => vec![if element == C64 { C128 } else { F64 }],
        _ => vec![accumulator_type(element)],
    }
}

#[derive(Clone, Copy)]
struct Sizes<'a> {
    function: &'a Function,
    op: Op,
    machine: &'a Machine,
}

impl<'a> Sizes<'a> {
    fn lines(self, axis: usize, is_reversed: bool) -> Lines {
        let (function, result) = (self.function, self.function.result(self.op));
        let (shape, body) = (self.shape(result), function.regions(self.op)[0]);
        let term_bytes = self.bytes(function.results(self.op));
        let carries = Combiner::of(function, self.op).map(|it| carry_types(it, self.element(result), shape[axis]));
        Lines {
            shape: [shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product()],
            is_reversed,
            is_associative: is_reversed || is_associative(function, body),
            term_bytes,
            carry_bytes: carries.map_or(term_bytes, |types| types.iter().map(|it| it.bytes() as i64).sum()),
            widest_bytes: function.results(self.op).map(|result| self.bytes([result])).max().unwrap_or(1),
            body_instructions: self.instructions(body),
        }
    }

    fn sort(self, axis: usize) -> Priced<StandaloneSchedule> {
        let (function, first) = (self.function, self.operand(0));
        let rank = |key: Value| Order::Rank(SortKey::rank_bits(self.element(key)));
        let order = function.regions(self.op).first().map_or(rank(first), |&comparator| {
            let keys = compared_operands(function, comparator).into_iter().map(|place| self.operand(place));
            let general =
                Order::Comparator { key_bytes: self.bytes(keys), instructions: self.instructions(comparator) };
            SortKey::of(function, comparator).map_or(general, |key| rank(key.value))
        });
        let (length, wanted) = (self.shape(first)[axis], self.shape(function.result(self.op))[axis]);
        let (operand_bytes, result_bytes) =
            (self.stored_bytes(function.operands(self.op)), self.bytes(function.results(self.op)));
        let items =
            Items { rows: element_count(function, first) / length, length, wanted, order, operand_bytes, result_bytes };
        // What a comparator that contradicts itself gives depends on the network, but not on its tiles.
        let (sort, launches) = items.schedule(self.machine);
        (StandaloneSchedule::Sort(sort), launches)
    }

    fn scatter(self, is_in_place: bool, target: Target) -> Priced<StandaloneSchedule> {
        let (function, updates) = (self.function, Updates::of(self.function, self.op));
        let (shape, bytes) = (updates.shape, self.bytes(function.results(self.op)));
        let copied = (bytes + self.stored_bytes(updates.inputs)) as f64;
        let copy = (!is_in_place).then(|| plain_loop(self.machine, &[shape.elements], bytes, [2.0, copied]));
        let first = Vec::from_iter(copy.iter().map(|nest| nest.launch));
        if shape.slices() * shape.run == 0 {
            return (StandaloneSchedule::Scatter { copy, updates: None }, first);
        }
        let element = self.element(function.result(self.op));
        // Each step of a narrow float is rounded, so another order would change more than last bits.
        let combiner = Combiner::of(function, self.op).filter(|_| element.bits() >= 32 || !element.is_float());
        let has_atomics =
            combiner.is_some_and(|it| it.op != Elementwise::Multiply) && element.is_integer() && bytes >= 4;
        let collisions = Collisions {
            shape,
            bytes,
            update_bytes: self.stored_bytes(updates.values),
            start_bytes: self.bytes([updates.indices]) * updates.dims.start_index_map.len() as i64,
            body_instructions: self.instructions(function.regions(self.op)[0]),
            commutes: combiner.is_some(),
            has_atomics,
        };
        let is_exact = combiner.is_none() || element.integer_bounds().is_some();
        let order = if is_exact { *self.machine } else { target.reference_machine() };
        let (scatter, launches) = collisions.schedule(self.machine, &order);
        (StandaloneSchedule::Scatter { copy, updates: Some(scatter) }, [first, launches].concat())
    }

    fn select_and_scatter(self) -> Priced<StandaloneSchedule> {
        let OpKind::SelectAndScatter(kind) = self.function.kind(self.op) else { unreachable!("the caller has looked") };
        let (window, [operand, source]) =
            (kind.window().expect("the verifier has read it"), [0, 1].map(|it| self.operand(it)));
        let [elements, windows] = [operand, source].map(|value| element_count(self.function, value) as f64);
        let [selecting, adding] = [0, 1].map(|region| 3.5 + self.instructions(self.function.regions(self.op)[region]));
        let taps = window.iter().map(|axis| axis.size as f64).product::<f64>();
        let overlaps = window.iter().map(|axis| ceil_div(axis.size, axis.stride) as f64).product::<f64>();
        let bytes = self.bytes([operand]) as f64;
        let select = (windows > 0.0).then(|| self.over(source, [taps * selecting, bytes * elements / windows + 4.0]));
        let scatter = self.over(operand, [overlaps * adding, bytes + (bytes + 4.0) * windows / elements]);
        let launches = select.iter().chain([&scatter]).map(|nest| nest.launch).collect();
        (StandaloneSchedule::SelectAndScatter { select, scatter }, launches)
    }

    fn random_bits(self, algorithm: RngAlgorithm) -> Priced<StandaloneSchedule> {
        let bits = self.function.results(self.op).next_back().expect("it has two results");
        let (count, bytes) = (element_count(self.function, bits), self.bytes([bits]));
        let nest = plain_loop(self.machine, &[count.max(1)], bytes, [90.0, bytes as f64]);
        let launches = vec![nest.launch];
        (StandaloneSchedule::RandomBits(algorithm, (count > 0).then_some(nest)), launches)
    }

    fn over(self, value: Value, each: [f64; 2]) -> Nest {
        plain_loop(self.machine, self.shape(value), self.bytes([value]), each)
    }

    fn instructions(self, body: Region) -> f64 {
        self.function.ops(body).map(|op| instructions(self.function, op, self.machine)).sum()
    }

    /// Of one element of each of `values`, but for iotas, splats and broadcasts, which read next to nothing.
    fn stored_bytes(self, values: &[Value]) -> i64 {
        let is_made = |op: Op| {
            matches!(self.function.kind(op), OpKind::Iota(_) | OpKind::Constant(_) | OpKind::BroadcastInDim(_))
        };
        self.bytes(values.iter().copied().filter(|value| !self.function.defining_op(*value).is_some_and(is_made)))
    }

    fn bytes(self, values: impl IntoIterator<Item = Value>) -> i64 {
        values.into_iter().map(|value| self.element(value).bytes() as i64).sum()
    }

    fn operand(self, place: usize) -> Value {
        self.function.operands(self.op)[place]
    }

    fn element(self, value: Value) -> ElementType {
        self.function.tensor_type(value).element()
    }

    fn shape(self, value: Value) -> &'a [i64] {
        self.function.tensor_type(value).shape()
    }
}
