//! Adding a slice, padded with zeros, to the state of a loop, as the gradient of an index does.
//!
//! Outside the slice, that only turns -0 into +0. So the loop carries a flag that says that its state has no -0, and
//! passes over all of the state only while that is false.

use hlo_analysis::uniform_constant;
use hlo_ir::Elementwise::{Add, And};
use hlo_ir::ops::{BitcastConvert, Direction, DynamicSlice, DynamicUpdateSlice, If, Return, TypeError};
use hlo_ir::{Builder, Definition, ElementType, Function, NewOp, Op, OpKind, Position, Region, Scalar, Use, Value};
use hlo_target::{Launch, Machine};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::overwrite::is_update;
use crate::role;

type Result<T> = std::result::Result<T, TypeError>;

/// A tensor is followed through at most this many updates, branches and loops.
const MAX_STEPS: usize = 256;

/// `ops` are those inside loops.
pub(super) fn rewrite(function: &mut Function, ops: &[Op], machine: &Machine) {
    let pays = |op: &Op| {
        let Some((total, _)) = operands(function, *op) else { return false };
        let pass = Launch::copy(function.tensor_type(total).byte_size().unwrap_or(0), machine).seconds(machine);
        pass > machine.read_back_seconds + 3.0 * machine.launch_seconds && is_carried(function, total)
    };
    let sums = Vec::from_iter(ops.iter().copied().filter(pays));
    let branches =
        Vec::from_iter(sums.into_iter().map(|op| add_in_place(function, op).expect("the types are the op's")));
    Flags::connect(function, &branches).expect("the types are the ops'");
}

/// If `op` is such a sum: the total, and the update of zeros.
fn operands(function: &Function, op: Op) -> Option<(Value, Op)> {
    let is_sum = matches!(function.kind(op), OpKind::Elementwise(Add)) && role(function, op).is_ok();
    let element = is_sum.then(|| function.tensor_type(function.result(op)).element())?;
    let padded = |side: usize| {
        let update = function.defining_op(function.operands(op)[side])?;
        let is_slice = matches!(function.kind(update), OpKind::DynamicUpdateSlice(_)) && is_update(function, update);
        (is_slice && uniform_constant(function, function.operands(update)[0])?.bits() == 0)
            .then(|| (function.operands(op)[1 - side], update))
    };
    padded(1).or_else(|| padded(0)).filter(|_| element.is_float() && element.bits() >= 16)
}

/// Whether `total` comes from the state of a loop, or from such a sum, by updates alone.
fn is_carried(function: &Function, total: Value) -> bool {
    let (mut pending, mut seen) = (vec![total], FxHashSet::default());
    while let Some(value) = pending.pop() {
        let sum = function.defining_op(value).and_then(|op| operands(function, op));
        match (seen.insert(value), sum.map(|(total, _)| vec![total]).or_else(|| origins(function, value))) {
            (false, _) => {}
            (true, Some(origins)) if seen.len() <= MAX_STEPS => pending.extend(origins),
            _ => return false,
        }
    }
    true
}

/// The op that gives `value`, as a result or as the state in its body, and its place there.
fn source(function: &Function, value: Value) -> Option<(Op, usize)> {
    match function.definition(value) {
        Definition::Result { op, index } => Some((op, index as usize)),
        Definition::Argument { region, index } => {
            Some((function.owner(region).filter(|op| function.regions(*op).get(1) == Some(&region))?, index as usize))
        }
    }
}

/// The tensors of which `value` is one, with at most a part replaced. A loop's first round is left out.
fn origins(function: &Function, value: Value) -> Option<Vec<Value>> {
    let (op, place) = source(function, value)?;
    let returned = |region: &Region| function.returned(*region)[place];
    match function.kind(op) {
        OpKind::While(_) => Some(vec![returned(&function.regions(op)[1])]),
        OpKind::If(_) | OpKind::Case(_) => Some(function.regions(op).iter().map(returned).collect()),
        OpKind::DynamicUpdateSlice(_) => Some(vec![function.operands(op)[0]]),
        OpKind::Scatter(_) if role(function, op).is_ok() && is_update(function, op) => {
            let body = function.regions(op)[0];
            let is_simple =
                function.combiner(body) == Some(Add) || function.returned(body) == &function.arguments(body)[1..];
            is_simple.then(|| vec![function.operands(op)[0]])
        }
        _ => None,
    }
}

/// Gives the `if` that skips the pass over the total. Its condition is yet to be set.
fn add_in_place(function: &mut Function, op: Op) -> Result<Op> {
    let (total, update) = operands(function, op).expect("it is such a sum");
    let (&[zeros, slice, ref starts @ ..], mut builder) =
        (&function.operands(update).to_vec()[..], Builder::before(function, op))
    else {
        unreachable!("the verifier has counted the operands")
    };
    let (slice_sizes, ty) = (builder.ty(slice)?.shape().to_vec(), builder.ty(total)?);
    let old = builder.write(DynamicSlice { slice_sizes }, &[&[total], starts].concat(), None)?;
    let new = builder.apply(Add, &[old, slice])?;
    let regions = [(); 2].map(|()| builder.function.new_region());
    let cleaned = builder.inside(regions[1]).apply(Add, &[total, zeros])?;
    for (region, value) in regions.into_iter().zip([total, cleaned]) {
        builder.inside(region).insert(NewOp::new(Return {}, &[value], []))?;
    }
    let never = builder.constant(Scalar::from(false))?;
    let clean = builder.insert(NewOp { regions: regions.to_vec(), ..NewOp::new(If {}, &[never], [ty.into()]) })?[0];
    let sum = builder.write(DynamicUpdateSlice {}, &[&[clean, new], starts].concat(), None)?;
    function.replace_op(op, [sum]);
    if function.uses(function.result(update)).is_empty() {
        function.erase(update);
    }
    Ok(function.defining_op(clean).expect("it is a result"))
}

/// Writes the booleans that say that a tensor has no -0. Each is in scope wherever its tensor is.
struct Flags<'a> {
    function: &'a mut Function,
    known: FxHashMap<Value, Value>,
}

impl Flags<'_> {
    /// Sets the conditions of `branches`, which came from [`add_in_place`].
    fn connect(function: &mut Function, branches: &[Op]) -> Result<()> {
        let total = |function: &Function, branch: Op| function.returned(function.regions(branch)[0])[0];
        let mut flags = Flags { function, known: FxHashMap::default() };
        let (mut pending, mut carriers) = (Vec::new(), IndexMap::<Op, IndexSet<usize>>::new());
        for branch in branches {
            let flag = Builder::before(flags.function, *branch).constant(Scalar::from(true))?;
            flags.known.insert(flags.function.result(*branch), flag);
            pending.push(total(flags.function, *branch));
        }
        while let Some(value) = pending.pop() {
            let Some((op, place)) = source(flags.function, value).filter(|_| !flags.known.contains_key(&value)) else {
                continue;
            };
            let is_carrier = matches!(flags.function.kind(op), OpKind::While(_) | OpKind::If(_) | OpKind::Case(_));
            if !is_carrier || carriers.entry(op).or_default().insert(place) {
                pending.extend(origins(flags.function, value).into_iter().flatten());
            }
        }
        let mut exits = Vec::new();
        for (op, places) in &carriers {
            exits.extend(flags.carry(*op, places)?);
        }
        for (tensor, flag) in exits {
            let value = flags.of(flags.function.operands(tensor.op)[tensor.index as usize])?;
            flags.function.set_operand(flag, value);
        }
        for branch in branches {
            let value = flags.of(total(flags.function, *branch))?;
            flags.function.set_operand(Use { op: *branch, index: 0 }, value);
        }
        Ok(())
    }

    /// Gives a loop or a branch a flag for the result at each of `places`. Tells where each tensor is returned, and where
    /// its flag is yet to be.
    fn carry(&mut self, op: Op, places: &IndexSet<usize>) -> Result<Vec<(Use, Use)>> {
        let unknown = Builder::before(self.function, op).constant(Scalar::from(false))?;
        let (is_loop, function) = (matches!(self.function.kind(op), OpKind::While(_)), &mut *self.function);
        let (extra, ty, count) =
            (vec![unknown; places.len()], function.ty(unknown).clone(), function.results(op).count());
        let (regions, mut exits) = (function.take_regions(op), Vec::new());
        for region in regions.iter().filter(|_| is_loop) {
            for place in places {
                let flag = function.add_argument(*region, ty.clone());
                self.known.insert(function.arguments(*region)[*place], flag);
            }
        }
        for region in &regions[usize::from(is_loop)..] {
            let old = function.last_op(*region).expect("it has a terminator");
            let returned = NewOp::new(Return {}, &[function.operands(old), &extra].concat(), []);
            let op = function.insert(Position::Before(old), returned.at(function.op_location(old)));
            function.erase(old);
            let at = |index: usize| Use { op, index: index as u32 };
            exits.extend(places.iter().zip(count..).map(|(place, flag)| (at(*place), at(flag))));
        }
        let operands = [function.operands(op), if is_loop { &extra } else { &[] }].concat();
        let types = function.results(op).chain(extra).map(|value| function.ty(value).clone());
        let new = NewOp { regions, ..NewOp::new(function.kind(op).clone(), &operands, types) };
        let new = function.insert(Position::Before(op), new.derived_from(function, op));
        let results = Vec::from_iter(function.results(new));
        self.known.extend(places.iter().zip(&results[count..]).map(|(place, flag)| (results[*place], *flag)));
        function.replace_op(op, results);
        Ok(exits)
    }

    fn of(&mut self, tensor: Value) -> Result<Value> {
        if let Some(flag) = self.known.get(&tensor) {
            return Ok(*flag);
        }
        let function = &*self.function;
        let (Some(op), Some(&[old])) = (function.defining_op(tensor), origins(function, tensor).as_deref()) else {
            let first = function.first_op(function.body()).expect("it has a loop");
            return Builder::before(self.function, first).constant(Scalar::from(false));
        };
        // A sum is -0 only if both of its terms are.
        let is_sum = function.regions(op).first().is_some_and(|body| function.combiner(*body) == Some(Add));
        let (update, mut flag) = (function.operands(op)[1 + function.regions(op).len()], self.of(old)?);
        if !is_sum {
            let builder = &mut Builder::before(self.function, op);
            let ty = builder.ty(update)?;
            let word = [ElementType::U16, ElementType::U32, ElementType::U64][ty.element().bits().ilog2() as usize - 4];
            let bits = builder.write(BitcastConvert {}, &[update], Some(ty.with_element(word)))?;
            let negative_zero = builder.splat(ty.shape(), Scalar::from_bits(word, 1 << (word.bits() - 1)))?;
            let (others, always) =
                (builder.compare(Direction::Ne, bits, negative_zero)?, builder.constant(Scalar::from(true))?);
            let all = builder.reduce(And, others, always, &Vec::from_iter(0..ty.rank()))?;
            flag = builder.apply(And, &[flag, all])?;
        }
        self.known.insert(tensor, flag);
        Ok(flag)
    }
}
