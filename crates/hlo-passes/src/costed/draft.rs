//! New ops on trial.

use hlo_analysis::{Cost, Costs, Effects, read_cost, region_runs};
use hlo_ir::{Checkpoint, Function, Location, NewOp, Op, OpKind, Position, Region, TensorType, Value, ValueMap};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::rewrite::erase_if_dead;

/// Ops that may replace some values. They stand in the function, unused, and vanish when this is dropped.
///
/// Until a [`Judge`](super::Judge) commits it, no op that was there before may be edited.
pub struct Draft<'a> {
    function: &'a mut Function,
    /// `None` once committed.
    checkpoint: Option<Checkpoint>,
    /// Where a remark on the draft points.
    origin: Location,
    position: Position,
    /// The op that new ones are derived from.
    source: Op,
    replacements: IndexMap<Value, Value, FxBuildHasher>,
    /// The region for one run of which the draft is priced.
    home: Option<Region>,
    /// What later passes will remove, once the replacements are made.
    later_savings: Cost,
    /// Ops that the draft computes again in another way.
    superseded: Vec<Op>,
}

impl<'a> Draft<'a> {
    /// New ops go before `op`, and are derived from it.
    pub fn new(function: &'a mut Function, op: Op) -> Self {
        let (checkpoint, origin) = (Some(function.checkpoint()), function.op_location(op).clone());
        let (position, source) = (Position::Before(op), op);
        let (home, replacements, later_savings) = (function.parent(op), IndexMap::default(), Cost::default());
        Self {
            function,
            checkpoint,
            origin,
            position,
            source,
            replacements,
            home,
            later_savings,
            superseded: Vec::new(),
        }
    }

    pub fn function(&self) -> &Function {
        self.function
    }

    /// For adding regions, and editing the new ops.
    pub fn function_mut(&mut self) -> &mut Function {
        self.function
    }

    pub fn origin(&self) -> &Location {
        &self.origin
    }

    /// From here on, new ops go to `position` and are derived from `source`.
    pub fn move_to(&mut self, position: Position, source: Op) {
        (self.position, self.source) = (position, source);
    }

    /// Like [`Function::duplicate_op`], where the new ops go.
    pub fn duplicate(&mut self, op: Op, values: &mut ValueMap) -> Op {
        self.function.duplicate_op(self.position, op, values)
    }

    pub fn ty(&self, value: Value) -> TensorType {
        self.function.tensor_type(value).clone()
    }

    pub fn insert(&mut self, kind: impl Into<OpKind>, operands: &[Value], ty: TensorType) -> Value {
        let op = self.insert_op(NewOp::new(kind, operands, [ty.into()]));
        self.function.result(op)
    }

    pub fn insert_op(&mut self, new: NewOp) -> Op {
        self.function.insert(self.position, new.derived_from(self.function, self.source))
    }

    /// A region for a new op. `fill` gets its arguments, inserts its ops, and gives what it returns.
    pub fn region(&mut self, arguments: &[TensorType], fill: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>) -> Region {
        let region = self.function.new_region();
        let arguments =
            Vec::from_iter(arguments.iter().map(|ty| self.function.add_argument(region, ty.clone().into())));
        let outside = std::mem::replace(&mut self.position, Position::EndOf(region));
        let returned = fill(self, &arguments);
        self.insert_op(NewOp::new(hlo_ir::ops::Return {}, &returned, []));
        self.position = outside;
        region
    }

    /// `new` is to take the place of `old`, and must be defined before all the users of `old`.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert_eq!(self.function.ty(old), self.function.ty(new));
        self.replacements.insert(old, new);
    }

    /// Counts work that the replacements leave useless, but still in use, such as the update of a loop's dead state.
    pub fn also_saves(&mut self, cost: Cost) {
        self.later_savings += cost;
    }

    /// The draft is refused unless `op` dies, since the new ops may round otherwise and one value has one set of bits.
    pub fn supersedes(&mut self, op: Op) {
        self.superseded.push(op);
    }

    fn replacement(&self, mut value: Value) -> Value {
        while let Some(new) = self.replacements.get(&value) {
            value = *new;
        }
        value
    }

    /// Erases the new ops that no replacement needs, and gives the rest, without what they hold.
    pub fn new_ops(&mut self, effects: &Effects) -> Vec<Op> {
        let (checkpoint, kept) = (self.checkpoint.expect("it is not committed"), self.kept());
        for op in self.function.ops_since(checkpoint).into_iter().rev() {
            let is_kept = self.function.results(op).any(|result| kept.contains(&result));
            if !self.function.is_erased(op) && !is_kept && effects.is_dead(self.function, op) {
                self.function.erase(op);
            }
        }
        let owner = |op: &Op| self.function.owner(self.function.parent(*op)?);
        let is_outermost = |op: &Op| owner(op).is_none_or(|owner| !checkpoint.precedes(owner));
        self.function.ops_since(checkpoint).into_iter().filter(is_outermost).collect()
    }

    fn kept(&self) -> FxHashSet<Value> {
        self.replacements.keys().map(|old| self.replacement(*old)).collect()
    }

    /// The cost of the ops that would die, and of those that take their place.
    pub(super) fn price(&mut self, effects: &Effects, costs: &Costs) -> Option<[Cost; 2]> {
        let added = self.new_ops(effects).into_iter();
        let (function, dying) = (&*self.function, self.dying(effects, &self.kept()));
        self.superseded.iter().all(|op| dying.contains(op)).then_some(())?;
        let price = |op: Op| costs.of_op(function, op) * self.runs(op);
        let mut prices = [dying.iter().copied().map(price).sum::<Cost>() + self.later_savings, added.map(price).sum()];
        // A value that was in memory and now fuses, or the other way round, changes what its readers pay.
        for &old in self.replacements.keys() {
            for by in function.uses(old).iter().filter(|by| !dying.contains(&by.op)) {
                let change = read_cost(function, *by, self.replacement(old)) - read_cost(function, *by, old);
                let change = change * self.runs(by.op);
                if change.time() < 0.0 { prices[0] += change * -1.0 } else { prices[1] += change }
            }
        }
        Some(prices)
    }

    /// How often `op` runs for one run of the draft's own region. An op outside that region is shared with other runs.
    fn runs(&self, mut op: Op) -> f64 {
        let (function, mut runs) = (&*self.function, 1.0);
        while function.parent(op) != self.home {
            let Some((region, owner)) = function.parent(op).and_then(|it| Some((it, function.owner(it)?))) else {
                return 0.0;
            };
            let mut all = function.regions(owner).iter().zip(region_runs(function, owner));
            runs *= all.find(|(other, _)| **other == region).map_or(1.0, |(_, runs)| runs);
            op = owner;
        }
        runs
    }

    /// The ops that nothing would use once the replacements are made, each before those that it uses.
    fn dying(&self, effects: &Effects, kept: &FxHashSet<Value>) -> IndexSet<Op, FxBuildHasher> {
        let function = &*self.function;
        let (mut dying, mut lost_uses) = (IndexSet::default(), FxHashMap::<Value, usize>::default());
        let mut pending = Vec::from_iter(self.replacements.keys().filter_map(|old| function.defining_op(*old)));
        while let Some(op) = pending.pop() {
            let is_unused = |value: Value| {
                let lost = lost_uses.get(&value).copied().unwrap_or(0);
                self.replacements.contains_key(&value) || lost == function.uses(value).len() && !kept.contains(&value)
            };
            if dying.contains(&op) || !function.results(op).all(is_unused) || !effects.is_pure(function, op) {
                continue;
            }
            dying.insert(op);
            let inner = function.regions(op).iter().flat_map(|region| function.walk(*region));
            let outside = (!function.regions(op).is_empty()).then(|| FxHashSet::from_iter(function.free_values(&[op])));
            for &operand in inner.chain([op]).flat_map(|op| function.operands(op)) {
                if outside.as_ref().is_none_or(|outside| outside.contains(&operand)) {
                    *lost_uses.entry(operand).or_default() += 1;
                    pending.extend(function.defining_op(operand));
                }
            }
        }
        dying
    }

    pub(super) fn commit(mut self, effects: &Effects) {
        self.checkpoint = None;
        let pairs = Vec::from_iter(self.replacements.keys().map(|old| (*old, self.replacement(*old))));
        for &(old, new) in &pairs {
            self.function.replace_all_uses(old, new);
        }
        for op in Vec::from_iter(pairs.iter().filter_map(|(old, _)| self.function.defining_op(*old))) {
            erase_if_dead(self.function, op, effects);
        }
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if let Some(checkpoint) = self.checkpoint {
            self.function.roll_back(checkpoint);
        }
    }
}
