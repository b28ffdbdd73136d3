//! Computes any value of a fusion at any index. A schedule decides which indices, and in what order.

pub(crate) mod complex;
mod contract;
mod convert;
pub(crate) mod elementwise;
pub(crate) mod encoding;
mod index;
mod movement;
mod summation;
mod window;

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use hlo_analysis::{IntRange, Ranges};
use hlo_fusion::Contraction;
use hlo_index::{Expr, delinearize, linearize};
use hlo_ir::{Definition, ElementType, Elementwise, FpMode, Function, Op, OpKind, Value};
use rustc_hash::FxHashMap;

pub(crate) use self::contract::{add, multiply_add};
pub(crate) use self::convert::{convert, convert_lazily, exact, widen};
pub(crate) use self::elementwise::compare;
pub(crate) use self::movement::{all, mask};
pub(crate) use self::summation::block_rounds;
use crate::ir::{Buffer, BufferId, Id, Prim, Space};
use crate::{Builder, Val};

/// An element of a narrow float type is held either as it is stored, or as an `F32`. That is exact, except in `fast`.
pub(crate) struct Emitter<'k> {
    pub k: &'k Builder,
    pub function: &'k Function,
    pub index_type: Prim,
    fp: FpMode,
    /// Whether a narrow float may skip its rounding. Only the factor of a dot is ever computed in several kernels, where
    /// its readers could see different bits.
    may_skip_rounding: bool,
    /// The function's arguments, then its results.
    buffers: Vec<BufferId>,
    known: RefCell<FxHashMap<(Value, Vec<Expr>), Val<'k>>>,
    sources: RefCell<FxHashMap<Value, Source<'k>>>,
    ranges: Ranges,
    /// The range of the tensor that each integer is an element of.
    bounds: RefCell<FxHashMap<Id, IntRange>>,
    has_overflowed: Cell<bool>,
}

/// Where a value comes from when it is not computed.
#[derive(Clone)]
pub(crate) enum Source<'k> {
    /// The schedule knows that only this element is wanted, for as long as it is in scope.
    Element(Val<'k>),
    /// A buffer holds the elements from the row-major position `first` on.
    Memory { buffer: BufferId, first: Expr },
}

impl<'k> Emitter<'k> {
    pub fn new(k: &'k Builder, function: &'k Function, fp: FpMode, index_type: Prim) -> Self {
        let declare = |value: &Value, space: Space| {
            let ty = function.tensor_type(*value);
            let prim = if ty.element() == ElementType::Bool { Prim::U8 } else { Prim::of(ty.element()) };
            k.buffer(space, prim, ty.shape().iter().product())
        };
        let arguments = function.arguments(function.body());
        let inputs = arguments.iter().map(|value| declare(value, Space::Input));
        let outputs = function.returned(function.body()).iter().map(|value| declare(value, Space::Output));
        let buffers: Vec<BufferId> = inputs.chain(outputs).collect();
        let in_memory = |buffer: &BufferId| Source::Memory { buffer: *buffer, first: 0.into() };
        let sources = RefCell::new(arguments.iter().copied().zip(buffers.iter().map(in_memory)).collect());
        let is_dot = |op| Contraction::of(function, op).is_some_and(|it| it.is_dot());
        Self {
            k,
            function,
            index_type,
            fp,
            may_skip_rounding: fp == FpMode::Fast && !function.ops(function.body()).any(is_dot),
            buffers,
            known: RefCell::default(),
            sources,
            ranges: Ranges::of_function(function),
            bounds: RefCell::default(),
            has_overflowed: Cell::new(false),
        }
    }

    pub fn results(&self) -> &'k [Value] {
        self.function.returned(self.function.body())
    }

    pub fn element(&self, value: Value, index: &[Expr]) -> Val<'k> {
        let known = self.known.borrow().get(&(value, index.to_vec())).copied();
        if let Some(known) = known.filter(|known| self.k.is_in_scope(*known)) {
            return known;
        }
        let source = self.sources.borrow().get(&value).cloned();
        match (source, self.function.definition(value)) {
            (Some(Source::Element(element)), _) if self.k.is_in_scope(element) => element,
            (Some(Source::Memory { buffer, first }), _) => {
                let element = self.load_element(value, buffer, &(linearize(index, self.shape(value)) - first));
                self.define(value, index, element);
                element
            }
            (_, Definition::Result { op, index: number }) => self.evaluate(op, index)[number as usize],
            (_, Definition::Argument { .. }) => unreachable!("a region's arguments are defined before it runs"),
        }
    }

    /// The element at a row-major `position`.
    pub fn element_at(&self, value: Value, position: &Expr) -> Val<'k> {
        self.element(value, &delinearize(position, self.shape(value)))
    }

    /// Says what `value` is at `index`, for as long as `element` is in scope.
    fn define(&self, value: Value, index: &[Expr], element: Val<'k>) {
        if let Some(range) = self.ranges.get(self.function, value).as_int() {
            self.bounds.borrow_mut().entry(element.id()).or_insert(range);
        }
        self.known.borrow_mut().insert((value, index.to_vec()), element);
    }

    pub fn supply(&self, value: Value, source: Source<'k>) {
        self.sources.borrow_mut().insert(value, source);
    }

    /// Computes and writes `lanes` elements of the results at `places`, from the row-major position `start` on.
    pub fn store_results(&self, places: &[usize], start: &Expr, lanes: u32, may_stream: bool) {
        let position = start.clone() + self.lane(lanes);
        // All loads come before any store, so that they are in flight together.
        let elements: Vec<Val> =
            places.iter().map(|place| self.element_at(self.results()[*place], &position)).collect();
        for (place, element) in places.iter().zip(elements) {
            self.store_result(*place, start, element.splat(lanes), may_stream);
        }
    }

    /// Writes the lanes of `element` to the result at `place`, from the row-major position `start` on.
    pub fn store_result(&self, place: usize, start: &Expr, element: Val<'k>, may_stream: bool) {
        let (lanes, element) = (element.lanes(), exact(element, self.prim(self.results()[place])));
        let stored = if element.prim() == Prim::Bool { element.convert(Prim::U8) } else { element };
        // Streaming part of a cache line makes the processor read the rest of it.
        let line = i64::from(Buffer::ALIGN / stored.prim().bytes());
        let is_streaming = may_stream && start.known_divisor() % line == 0 && i64::from(lanes) % line == 0;
        self.k.store(self.output(place), self.index(start), stored, start.known_divisor(), is_streaming);
    }

    fn output(&self, place: usize) -> BufferId {
        self.buffers[self.buffers.len() - self.results().len() + place]
    }

    fn load_element(&self, value: Value, buffer: BufferId, offset: &Expr) -> Val<'k> {
        let loaded = self.load(buffer, offset);
        if self.prim(value) == Prim::Bool { loaded.ne(0) } else { loaded }
    }

    pub fn load(&self, buffer: BufferId, offset: &Expr) -> Val<'k> {
        match self.as_run(offset) {
            Some((start, lanes)) => self.k.load_run(buffer, self.index(&start), lanes, start.known_divisor()),
            None => match self.as_strided(offset) {
                Some(offsets) => {
                    self.k.pack(&offsets.into_iter().map(|it| self.k.load(buffer, it)).collect::<Vec<_>>())
                }
                None => self.k.load(buffer, self.index(offset)),
            },
        }
    }

    pub fn store(&self, buffer: BufferId, start: &Expr, lanes: Val<'k>) {
        self.k.store(buffer, self.index(start), lanes, start.known_divisor(), false);
    }

    fn evaluate(&self, op: Op, index: &[Expr]) -> Vec<Val<'k>> {
        let elements = match Contraction::of(self.function, op) {
            Some(contraction) => self.contract(&contraction, index),
            None => vec![self.compute(op, index)],
        };
        self.function.results(op).zip(&elements).for_each(|(result, element)| self.define(result, index, *element));
        elements
    }

    fn compute(&self, op: Op, index: &[Expr]) -> Val<'k> {
        let (kind, operands, result) = (self.function.kind(op), self.function.operands(op), self.function.result(op));
        let exact_operand = |number: usize| self.exact_element(operands[number], index);
        match kind {
            OpKind::Elementwise(Elementwise::Convert) => convert_lazily(exact_operand(0), self.prim(result)),
            OpKind::Elementwise(elementwise) => self.rounded(self.elementwise(*elementwise, op, index), result),
            OpKind::Compare(compare) => self::compare(compare, exact_operand(0), exact_operand(1)),
            OpKind::BitcastConvert(_) => self.bitcast(operands[0], self.prim(result), index),
            OpKind::ReducePrecision(reduce) => encoding::reduce_precision(reduce, exact_operand(0)),
            OpKind::Constant(constant) => self.k.constant(constant.value.as_splat().expect("fusion admits splats")),
            OpKind::Iota(iota) => convert(self.index(&index[iota.iota_dimension]), self.prim(result)),
            OpKind::Concatenate(concatenate) => self.concatenate(operands, concatenate.dimension, index),
            OpKind::Pad(pad) => self.pad(pad, operands, index),
            OpKind::DynamicSlice(slice) => self.dynamic_slice(&slice.slice_sizes, operands, index),
            OpKind::DynamicUpdateSlice(_) => self.dynamic_update_slice(operands, index),
            OpKind::Gather(gather) => self.gather(gather, operands, index),
            OpKind::Map(_) => {
                self.call(self.function.regions(op)[0], &(0..operands.len()).map(exact_operand).collect::<Vec<_>>())[0]
            }
            _ => {
                let read = self.function.sources(op, index, |_, _, _| unreachable!());
                self.element(operands[0], &read.expect("every other op that fusion admits is a view")[0].index)
            }
        }
    }

    fn elementwise(&self, elementwise: Elementwise, op: Op, index: &[Expr]) -> Val<'k> {
        let operands = self.function.operands(op);
        if let Some(quotient) = self.plain_division(elementwise, operands, index) {
            return quotient;
        }
        let read = |operand: &Value| {
            let element = self.element(*operand, if self.shape(*operand).is_empty() { &[] } else { index });
            let prim = self.prim(*operand);
            if elementwise::is_stepped(elementwise) || prim.is_small() { exact(element, prim) } else { element }
        };
        let elements: Vec<Val> = operands.iter().map(read).collect();
        let is_product = matches!(elementwise, Elementwise::Multiply | Elementwise::Square);
        if is_product && self.fp == FpMode::Strict && elements[0].prim().is_complex() {
            return complex::rounded_once(elementwise, elements[0], elements[elements.len() - 1]);
        }
        elementwise::apply(elementwise, &elements)
    }

    /// Between widths, the narrow side has a last axis that holds the pieces.
    fn bitcast(&self, operand: Value, to: Prim, index: &[Expr]) -> Val<'k> {
        let (shape, read) = (self.shape(operand), |index: &[Expr]| self.exact_element(operand, index));
        match shape.len().cmp(&index.len()) {
            Ordering::Equal => read(index).bitcast(to),
            Ordering::Less => encoding::piece(read(&index[..shape.len()]), self.index(&index[shape.len()]), to),
            Ordering::Greater => {
                let pieces = (0..shape[index.len()]).map(|piece| read(&[index, &[piece.into()]].concat()));
                encoding::join(&pieces.collect::<Vec<_>>(), to)
            }
        }
    }

    /// Rounds a narrow float to its type. `fast` skips that for a value with one reader, unless the type has few bits.
    pub fn rounded(&self, element: Val<'k>, value: Value) -> Val<'k> {
        let is_read_once = || match self.function.uses(value) {
            [first, others @ ..] => {
                others.iter().all(|by| by.op == first.op)
                    && matches!(self.function.kind(first.op), OpKind::Elementwise(_))
            }
            [] => true,
        };
        let prim = self.prim(value);
        if self.may_skip_rounding && !prim.is_small() && is_read_once() { element } else { exact(element, prim) }
    }

    pub fn exact_element(&self, value: Value, index: &[Expr]) -> Val<'k> {
        exact(self.element(value, index), self.prim(value))
    }

    pub fn element_count(&self, value: Value) -> i64 {
        hlo_fusion::element_count(self.function, value)
    }

    pub fn shape(&self, value: Value) -> &'k [i64] {
        self.function.tensor_type(value).shape()
    }

    pub fn prim(&self, value: Value) -> Prim {
        Prim::of(self.function.tensor_type(value).element())
    }
}
