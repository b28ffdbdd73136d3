//! Editing a function while its analyses and the driver's worklist keep up.

use std::collections::VecDeque;

use hlo_analysis::{Cost, Detail, Effects, Fact, Observers, Ranges};
use hlo_ir::ops::Constant;
use hlo_ir::{
    FpMode, Function, Literal, Module, NewOp, Op, OpKind, Position, Region, SideTable, Symbol, TensorType, Use, Value,
};
use rustc_hash::FxHashMap;

/// How large the constants that one fold makes may be.
#[derive(Clone, Copy, Debug)]
pub struct FoldLimits {
    /// The elements in each, unless it is a splat or another shape of the operand.
    pub elements: usize,
    /// The bytes that they add to the module.
    pub growth: usize,
}

impl FoldLimits {
    pub const DEFAULT: Self = Self { elements: 1 << 21, growth: 256 };
}

impl Default for FoldLimits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What is known of a module as a pass starts.
pub(crate) struct Analyses {
    fp: FpMode,
    effects: Effects,
    observers: [FxHashMap<Symbol, Observers>; 2],
    ranges: FxHashMap<Symbol, Ranges>,
}

impl Analyses {
    pub fn of(module: &Module, fp: FpMode) -> Self {
        let observers = || [Detail::ZeroSign, Detail::LastBit].map(|detail| Observers::of(module, detail, fp));
        let ((effects, observers), ranges) =
            rayon::join(|| (Effects::of(module), observers()), || Ranges::of(module, fp));
        Self { fp, effects, observers, ranges }
    }
}

pub struct Rewriter<'a> {
    pub(crate) function: &'a mut Function,
    fp: FpMode,
    pub(crate) effects: &'a Effects,
    /// By [`Detail`].
    observers: [Observers; 2],
    pub(crate) ranges: Ranges,
    worklist: Worklist,
    /// Those of the latest sweep.
    pub(crate) remarks: Vec<(Op, String)>,
    /// If it is kept: the cost of the ops that the current rewrite has erased, and of those that it has added.
    pub(crate) ledger: Option<[Cost; 2]>,
    pub(crate) fold_limits: FoldLimits,
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(function: &'a mut Function, analyses: &'a Analyses) -> Self {
        let Analyses { fp, effects, observers, ranges } = analyses;
        let (observers, ranges) =
            (observers.each_ref().map(|all| all[function.name()].clone()), ranges[function.name()].clone());
        Self {
            function,
            fp: *fp,
            effects,
            observers,
            ranges,
            worklist: Worklist::default(),
            remarks: Vec::new(),
            ledger: None,
            fold_limits: FoldLimits::DEFAULT,
        }
    }

    pub fn function(&self) -> &Function {
        self.function
    }

    pub fn fp(&self) -> FpMode {
        self.fp
    }

    pub fn is_seen(&self, detail: Detail, value: Value) -> bool {
        self.observers[detail as usize].is_seen(value)
    }

    /// What the elements of `value` can be.
    pub fn fact(&self, value: Value) -> Fact {
        self.ranges.get(self.function, value)
    }

    /// The kind and the operands of the op that makes `value`, unless it has attributes that looking past it would lose.
    pub fn producer(&self, value: Value) -> Option<(&OpKind, &[Value])> {
        let op = self.function.defining_op(value).filter(|op| self.function.is_plain(*op))?;
        Some((self.function.kind(op), self.function.operands(op)))
    }

    pub fn constant(&mut self, root: Op, value: Literal) -> Value {
        let ty = value.ty().clone();
        self.insert(root, Constant { value }.into(), &[], ty)
    }

    /// Adds an op that helps to replace `root`.
    pub fn insert(&mut self, root: Op, kind: OpKind, operands: &[Value], ty: TensorType) -> Value {
        let op = self.insert_op(root, NewOp::new(kind, operands, [ty.into()]));
        self.function.result(op)
    }

    /// Like [`Self::insert`], for an op with regions or several results.
    pub fn insert_op(&mut self, root: Op, new: NewOp) -> Op {
        let op = self.function.insert(Position::Before(root), new.derived_from(self.function, root));
        self.ledger.iter_mut().for_each(|[_, added]| *added += Cost::of_op_alone(self.function, op));
        self.observers.iter_mut().for_each(|it| it.op_added(self.function, op));
        self.ranges.op_added(self.function, op);
        self.worklist.push(op);
        op
    }

    /// A region for an op that is about to be inserted. `fill` adds its arguments and ops, and changes nothing else.
    pub fn new_region(&mut self, fill: impl FnOnce(&mut Function, Region)) -> Region {
        let region = self.function.new_region();
        fill(self.function, region);
        region
    }

    /// Adds a copy of `op`, which has one result, before it. The operands may have other types.
    pub fn copy_with_operands(&mut self, op: Op, operands: &[Value]) -> Value {
        let (result, function) = (self.function.result(op), &mut *self.function);
        let used = function.free_values(&[op]);
        let source = function.outline(function.name().clone(), &used, &[op], &[result]);
        let mut values = source.arguments(source.body()).iter().copied().zip(used).collect();
        let original = source.first_op(source.body()).expect("it was outlined");
        let copy = function.copy_op(Position::Before(op), &source, original, &mut values);
        (0..).zip(operands).for_each(|(index, operand)| function.set_operand(Use { op: copy, index }, *operand));
        self.observers.iter_mut().for_each(|it| it.op_added(self.function, copy));
        self.ranges.op_added(self.function, copy);
        self.worklist.push(copy);
        self.function.result(copy)
    }

    /// Puts `value` in the place of `root`'s result, and erases all that this leaves dead.
    pub fn replace(&mut self, root: Op, value: Value) {
        self.replace_results(root, &[value]);
    }

    pub fn replace_results(&mut self, root: Op, values: &[Value]) {
        for (old, &new) in self.function.results(root).zip(values) {
            self.replace_uses(old, new);
        }
        self.erase_if_dead(root);
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.observers.iter_mut().for_each(|it| it.value_replaced(self.function, old, new));
        self.function.uses(old).iter().for_each(|by| self.worklist.push(by.op));
        self.function.replace_all_uses(old, new);
    }

    pub fn erase_if_dead(&mut self, op: Op) {
        let mut enter = |function: &Function, op| {
            self.ledger.iter_mut().for_each(|[erased, _]| *erased += Cost::of_op_alone(function, op))
        };
        erase_observed(self.function, op, self.effects, &mut enter);
    }

    /// The elements of `value`, if a plain constant makes it.
    pub fn literal(&self, value: Value) -> Option<&Literal> {
        match self.producer(value)? {
            (OpKind::Constant(constant), _) => Some(&constant.value),
            _ => None,
        }
    }

    /// Has the rules tried on `op` again.
    pub fn revisit(&mut self, op: Op) {
        self.worklist.push(op);
    }

    /// Tells the user why a rule leaves `op` alone. Gives `None`, for that rule to return.
    pub fn refuse<T>(&mut self, op: Op, message: String) -> Option<T> {
        self.remarks.push((op, message));
        None
    }

    /// Queues every op, operands before their users.
    pub(crate) fn revisit_all(&mut self) {
        self.remarks.clear();
        self.function.walk(self.function.body()).for_each(|op| self.worklist.push(op));
    }

    pub(crate) fn next_op(&mut self) -> Option<Op> {
        std::iter::from_fn(|| self.worklist.pop()).find(|op| !self.function.is_erased(*op))
    }
}

/// Erases `op` if it is dead, and then whatever only it used.
pub fn erase_if_dead(function: &mut Function, op: Op, effects: &Effects) {
    erase_observed(function, op, effects, &mut |_, _| {});
}

fn erase_observed(function: &mut Function, op: Op, effects: &Effects, observe: &mut impl FnMut(&Function, Op)) {
    let mut pending = vec![op];
    while let Some(op) = pending.pop() {
        if !function.is_erased(op) && effects.is_dead(function, op) {
            let inner = function.regions(op).iter().flat_map(|region| function.walk(*region));
            let used = inner.chain([op]).flat_map(|op| function.operands(op));
            pending.extend(used.filter_map(|value| function.defining_op(*value)));
            observe(function, op);
            function.erase(op);
        }
    }
}

/// A queue that holds each op at most once.
#[derive(Default)]
struct Worklist {
    queue: VecDeque<Op>,
    is_queued: SideTable<Op, bool>,
}

impl Worklist {
    fn push(&mut self, op: Op) {
        if !std::mem::replace(&mut self.is_queued[op], true) {
            self.queue.push_back(op);
        }
    }

    fn pop(&mut self) -> Option<Op> {
        self.queue.pop_front().inspect(|op| self.is_queued[*op] = false)
    }
}
