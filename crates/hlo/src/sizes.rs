//! Sizes for the dynamic axes of a function's arguments, where nobody gives any.

use std::collections::BTreeSet;

use hlo_ir::{DYNAMIC, Definition, Function, Literal, Module, Op, OpKind, Scalar, Type, Value};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

/// It has many divisors.
const USUAL_SIZE: i64 = 12;
/// How many other sizes are tried for all axes at once, when the ops themselves do not take the usual one.
const MOST_ALTERNATIVES: usize = 16;
const LARGEST_SIZE: i64 = 1 << 24;
/// The most ops that one assertion is followed through, and the most sizes that one search tries.
const MOST_OPS: usize = 256;
const MOST_TRIES: usize = 100_000;

/// The types of the arguments of `entry` as they are stored, with sizes that its shape assertions accept.
pub(crate) fn pick_types(module: &Module, entry: &Function) -> Result<Vec<Type>, String> {
    let written = entry.signature().inputs;
    let stored = Vec::from_iter(written.iter().map(Type::stored));
    let dynamic_axes = |(argument, ty): (usize, &Type)| {
        let shape = ty.as_tensor().map_or(&[][..], |ty| ty.shape());
        Vec::from_iter((0..shape.len()).filter(|axis| shape[*axis] == DYNAMIC).map(|axis| (argument, axis)))
    };
    let axes: IndexSet<Axis> = stored.iter().enumerate().flat_map(dynamic_axes).collect();
    if axes.is_empty() {
        return Ok(stored);
    }
    let bound = |(argument, axis): &Axis| match &written[*argument] {
        Type::Annotated(ty) => ty.bounds().get(*axis).copied().filter(|bound| *bound != DYNAMIC),
        _ => None,
    };
    let limits = Vec::from_iter(axes.iter().map(|axis| bound(axis).unwrap_or(LARGEST_SIZE)));
    let assertions = Vec::from_iter(entry.ops(entry.body()).filter_map(|op| Assertion::of(entry, op, &axes)));
    let mut due = vec![Vec::new(); axes.len()];
    assertions.iter().filter_map(|it| Some((*it.axes.last()?, it))).for_each(|(last, it)| due[last].push(it));

    let solve = |usual: i64| {
        let (usual, sizes) = (limits.iter().copied().fold(usual, i64::min), vec![0; axes.len()]);
        let mut search = Search { module, entry, axes: &axes, limits: &limits, due: &due, usual, sizes, tries: 0 };
        search.assign(0).ok().map(|()| search.types(&stored))
    };
    let usual = solve(USUAL_SIZE).ok_or("no sizes were found that its shape assertions accept")?;
    let is_accepted = |types: &Vec<Type>| hlo_passes::refine_shapes(&mut module.clone(), entry.name(), types).is_ok();
    if is_accepted(&usual) {
        return Ok(usual);
    }
    // If none is accepted, the run says what is wrong with the usual one.
    Ok(sizes_in(module).into_iter().take(MOST_ALTERNATIVES).filter_map(solve).find(is_accepted).unwrap_or(usual))
}

/// An argument, and one of its axes.
type Axis = (usize, usize);

/// The static sizes and the integer constants of a module, one of which a dynamic size may have to equal.
fn sizes_in(module: &Module) -> IndexSet<i64> {
    let mut sizes = IndexSet::new();
    for function in module.functions() {
        for op in function.walk(function.body()) {
            if let OpKind::Constant(constant) = function.kind(op) {
                sizes.extend(constant.value.as_splat().and_then(as_size));
            }
            let types = function.operands(op).iter().filter_map(|operand| function.ty(*operand).expressed_tensor());
            sizes.extend(types.flat_map(|ty| ty.shape()).filter(|size| (1..=LARGEST_SIZE).contains(*size)));
        }
    }
    sizes
}

fn as_size(value: Scalar) -> Option<i64> {
    let size = value.ty().is_integer().then(|| value.to_int().abs())?;
    (1..=LARGEST_SIZE.into()).contains(&size).then_some(size as i64)
}

/// A `@shape_assertion` that depends on nothing but the sizes of the arguments.
struct Assertion {
    /// What computes its condition, in order. The last gives it.
    ops: IndexSet<Op>,
    /// Places among the dynamic axes.
    axes: BTreeSet<usize>,
}

impl Assertion {
    fn of(entry: &Function, op: Op, axes: &IndexSet<Axis>) -> Option<Self> {
        matches!(entry.kind(op), OpKind::CustomCall(call) if call.is_shape_assertion()).then_some(())?;
        let mut assertion = Self { ops: IndexSet::new(), axes: BTreeSet::new() };
        assertion.include(entry, *entry.operands(op).first()?, axes, 0)?;
        Some(assertion)
    }

    fn include(&mut self, entry: &Function, value: Value, axes: &IndexSet<Axis>, depth: usize) -> Option<()> {
        let op = entry.defining_op(value).filter(|_| depth + self.ops.len() < MOST_OPS)?;
        if self.ops.contains(&op) {
            return Some(());
        }
        match measured_axis(entry, op) {
            Some(axis) => self.axes.extend(axes.get_index_of(&axis)),
            None => entry.operands(op).iter().try_for_each(|operand| self.include(entry, *operand, axes, depth + 1))?,
        }
        self.ops.insert(op);
        Some(())
    }
}

fn measured_axis(entry: &Function, op: Op) -> Option<Axis> {
    let OpKind::GetDimensionSize(size) = entry.kind(op).plain() else { return None };
    let Definition::Argument { index, .. } = entry.definition(entry.operands(op)[0]) else { return None };
    Some((index as usize, size.dimension))
}

/// Backtracking over the axes in order, which jumps back to the last axis that had a part in a failure.
struct Search<'a> {
    module: &'a Module,
    entry: &'a Function,
    axes: &'a IndexSet<Axis>,
    limits: &'a [i64],
    /// By axis: the assertions of which it is the last.
    due: &'a [Vec<&'a Assertion>],
    usual: i64,
    sizes: Vec<i64>,
    tries: usize,
}

impl Search<'_> {
    /// Gives sizes to the axes from `at` on, or else the earlier axes that stand in the way.
    fn assign(&mut self, at: usize) -> Result<(), BTreeSet<usize>> {
        let Some(&limit) = self.limits.get(at) else { return Ok(()) };
        self.sizes[at] = self.usual;
        // What an assertion computes, such as twice another size, is likely to be what it wants.
        let values = self.due[at].iter().filter_map(|assertion| self.evaluate(assertion)).flatten();
        let hints = BTreeSet::from_iter(values.filter_map(|value| as_size(value.as_splat()?)));
        let near_hints = hints.iter().flat_map(|hint| [*hint, hint + 1]);
        let multiples = (2..=1024).flat_map(|factor| hints.iter().map(move |hint| hint * factor));
        let small = (self.usual..=64).chain((1..self.usual).rev());
        let mut blamed = BTreeSet::new();
        for size in small.chain(near_hints).chain(65..=1024).chain(multiples).filter(|size| *size <= limit) {
            if self.tries == MOST_TRIES {
                return Err(BTreeSet::new());
            }
            (self.sizes[at], self.tries) = (size, self.tries + 1);
            match self.due[at].iter().find(|assertion| self.fails(assertion)) {
                Some(failed) => blamed.extend(&failed.axes),
                None => match self.assign(at + 1) {
                    Err(earlier) if earlier.contains(&at) => blamed.extend(earlier),
                    outcome => return outcome,
                },
            }
        }
        blamed.remove(&at);
        Err(blamed)
    }

    fn fails(&self, assertion: &Assertion) -> bool {
        self.evaluate(assertion).and_then(|values| values.last()?.as_splat()).is_some_and(|holds| holds.to_int() == 0)
    }

    /// The first result of each op of `assertion`, if the interpreter can tell.
    fn evaluate(&self, assertion: &Assertion) -> Option<Vec<Literal>> {
        let (entry, mut known) = (self.entry, FxHashMap::<Value, Literal>::default());
        let first_result = |op: &Op| {
            let operands = || entry.operands(*op).iter().map(|it| known.get(it).cloned()).collect::<Option<Vec<_>>>();
            let result = entry.results(*op).next()?;
            let results = match (measured_axis(entry, *op), entry.kind(*op).callee()) {
                (Some(axis), _) => {
                    let written = entry.ty(entry.operands(*op)[0]).expressed_tensor()?.dim(axis.1);
                    let size = self.axes.get_index_of(&axis).map_or(written, |place| self.sizes[place]);
                    vec![Scalar::from_int(entry.ty(result).as_tensor()?.element(), size.into()).into()]
                }
                (None, Some(callee)) => {
                    hlo_eval::evaluate_within(self.module, self.module.function(callee)?, &operands()?, 64).ok()?
                }
                _ => vec![hlo_eval::evaluate_op(entry.kind(*op), &operands()?, entry.ty(result).as_tensor()?).ok()?],
            };
            known.extend(entry.results(*op).zip(results));
            known.get(&result).cloned()
        };
        assertion.ops.iter().map(first_result).collect()
    }

    fn types(&self, stored: &[Type]) -> Vec<Type> {
        let sized = |(argument, ty): (usize, &Type)| {
            let Some(ty) = ty.as_tensor() else { return ty.clone() };
            let size = |axis| self.axes.get_index_of(&(argument, axis)).map_or(ty.dim(axis), |place| self.sizes[place]);
            ty.with_shape((0..ty.rank()).map(size)).into()
        };
        stored.iter().enumerate().map(sized).collect()
    }
}
