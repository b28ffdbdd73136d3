//! From the ops of a fused module to steps on tensors.

use hlo_analysis::fused_trip_count;
use hlo_ir::{Function, Literal, Location, Module, Op, OpKind, Region, SideTable, Symbol, Trait, Type, Value};
use indexmap::IndexMap;

use crate::nested;
use crate::plan::{Alias, Block, Condition, Kernel, Loop, Plan, Routine, Slot, Step, Task};

/// What a device can run without the interpreter. An error is the reason that it cannot.
pub trait Backend {
    /// The updates that the kernel of `decomposition` could make in place, together or in any subset.
    fn kernel(&self, decomposition: &Function) -> Result<Vec<Alias>, String>;

    /// Whether a library runs `op`, which is in no fusion.
    fn library_call(&self, function: &Function, op: Op) -> Result<(), String>;
}

/// A value that no buffer can hold, since its size is unknown or too large.
pub struct Unplannable {
    pub ty: Type,
    pub location: Location,
}

type Result<T, E = Unplannable> = std::result::Result<T, E>;

impl Plan {
    /// `module` has been fused, and `entry` is one of its functions. Each slot of the plan is written once.
    pub fn new(module: &Module, entry: &Function, backend: &dyn Backend) -> Result<Self> {
        let mut planner = Planner {
            module,
            backend,
            plan: Plan { routines: Vec::new(), kernels: Vec::new(), inlined: Vec::new(), library_calls: Vec::new() },
            callees: IndexMap::new(),
            kernels: IndexMap::new(),
            function: entry,
            routine: Routine::default(),
            slots: SideTable::default(),
        };
        planner.routine(entry)?;
        while let Some((_, callee)) = planner.callees.get_index(planner.plan.routines.len() - 1) {
            planner.routine(callee)?;
        }
        Ok(planner.plan)
    }
}

struct Planner<'a> {
    module: &'a Module,
    backend: &'a dyn Backend,
    plan: Plan,
    /// The routines after the first. An entry that calls itself is here too, since a call donates nothing.
    callees: IndexMap<Symbol, &'a Function>,
    /// The place of each decomposition in the plan, or why it is no kernel.
    kernels: IndexMap<Symbol, Result<usize, String>>,
    function: &'a Function,
    routine: Routine,
    slots: SideTable<Value, Vec<Slot>>,
}

impl<'a> Planner<'a> {
    fn routine(&mut self, function: &'a Function) -> Result<()> {
        (self.function, self.slots) = (function, SideTable::default());
        for (place, argument) in function.arguments(function.body()).iter().enumerate() {
            let slots = self.define(&[*argument])?;
            if self.plan.routines.is_empty() && function.is_donated(place) {
                self.routine.donated.extend(&slots);
            }
            self.routine.inputs.extend(slots);
        }
        self.routine.body = self.block(function.body())?;
        self.plan.routines.push(std::mem::take(&mut self.routine));
        Ok(())
    }

    /// The arguments of `region` have their slots.
    fn block(&mut self, region: Region) -> Result<Block> {
        let (function, mut steps) = (self.function, Vec::new());
        for op in function.ops(region).filter(|op| function.next_op(*op).is_some()) {
            nested(|| self.op(op, &mut steps))?;
        }
        Ok(Block { steps, results: self.slots_of(function.returned(region)) })
    }

    fn op(&mut self, op: Op, steps: &mut Vec<Step>) -> Result<()> {
        let function = self.function;
        let (operands, results) = (self.slots_of(function.operands(op)), Vec::from_iter(function.results(op)));
        match function.kind(op) {
            OpKind::While(_) => steps.push(self.repeat(op)?),
            kind @ (OpKind::If(_) | OpKind::Case(_)) => {
                let mut arms = function.regions(op).iter().map(|arm| self.block(*arm)).collect::<Result<Vec<_>>>()?;
                if matches!(kind, OpKind::If(_)) {
                    // True, which is 1, picks the first region.
                    arms.reverse();
                }
                steps.push(Step::Branch { selector: operands[0], arms, results: self.define(&results)? });
            }
            OpKind::NamedComputation(_) => {
                self.alias(function.arguments(function.regions(op)[0]), &operands);
                let inner = self.block(function.regions(op)[0])?;
                steps.extend(inner.steps);
                self.alias(&results, &inner.results);
            }
            kind if is_identity(kind) && self.sizes(&results)? == self.sizes(function.operands(op))? => {
                self.alias(&results, &operands);
            }
            OpKind::ShardingGroup(_) => {}
            OpKind::GetTupleElement(member) if let Type::Tuple(members) = function.ty(function.operands(op)[0]) => {
                let before = members[..member.index as usize].iter().map(|ty| tensors(ty).len()).sum();
                self.alias(&results, &operands[before..]);
            }
            OpKind::Constant(constant) => self.constant(results[0], &constant.value)?,
            OpKind::ArithConstant(constant) if let Some(literal) = constant.literal() => {
                self.constant(results[0], literal)?;
            }
            _ => {
                let (task, reads) = self.task(op);
                steps.push(Step::Run { task, operands: self.slots_of(&reads), results: self.define(&results)? });
            }
        }
        Ok(())
    }

    fn constant(&mut self, value: Value, literal: &Literal) -> Result<()> {
        let slot = self.define(&[value])?[0];
        self.routine.constants.push((slot, literal.clone()));
        Ok(())
    }

    /// What runs `op`, and the values that it takes.
    fn task(&mut self, op: Op) -> (Task, Vec<Value>) {
        let (function, kind) = (self.function, self.function.kind(op));
        let callee = kind.callee().and_then(|name| self.module.function(name)).filter(|it| !it.is_declaration());
        let operands = function.operands(op).to_vec();
        let alone = |reads: &[Value]| {
            function.outline(function.name().clone(), reads, &[op], &Vec::from_iter(function.results(op)))
        };
        let refusal = match callee {
            Some(callee) if is_kernel(kind) => match self.kernel(callee) {
                Ok(kernel) => return (Task::Kernel(kernel), operands),
                Err(refusal) => Some(refusal),
            },
            Some(callee) => {
                return (Task::Call(1 + self.callees.insert_full(callee.name().clone(), callee).0), operands);
            }
            None if belongs_on_host(kind) => None,
            None => match self.backend.library_call(function, op) {
                Ok(()) => {
                    self.plan.library_calls.push(alone(&operands));
                    return (Task::Library(self.plan.library_calls.len() - 1), operands);
                }
                Err(refusal) => Some(refusal),
            },
        };
        let reads = function.free_values(&[op]);
        (Task::Interpret { function: alone(&reads).into(), refusal }, reads)
    }

    fn kernel(&mut self, decomposition: &Function) -> Result<usize, String> {
        let (name, kernels) = (decomposition.name(), &mut self.plan.kernels);
        let add = || {
            kernels.push(Kernel { name: name.clone(), aliases: self.backend.kernel(decomposition)? });
            Ok(kernels.len() - 1)
        };
        self.kernels.entry(name.clone()).or_insert_with(add).clone()
    }

    fn repeat(&mut self, op: Op) -> Result<Step> {
        let function = self.function;
        let (test, body) = (function.regions(op)[0], function.regions(op)[1]);
        let (mut initial, mut arguments, mut results, mut next) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (place, result) in function.results(op).enumerate() {
            let (argument, returned) = (function.arguments(body)[place], function.returned(body)[place]);
            let start = self.slots[function.operands(op)[place]].clone();
            if argument == returned {
                (self.slots[argument], self.slots[result]) = (start.clone(), start);
            } else {
                initial.extend(start);
                arguments.extend(self.define(&[argument])?);
                results.extend(self.define(&[result])?);
                next.push(returned);
            }
            self.slots[function.arguments(test)[place]] = self.slots[result].clone();
        }
        let only_computes = |op: Op| {
            let kind = function.kind(op);
            let compiles = |name: &Symbol| self.module.function(name).is_some_and(|it| self.backend.kernel(it).is_ok());
            if is_kernel(kind) {
                kind.callee().is_some_and(compiles)
            } else {
                kind.has(Trait::Terminator) || matches!(kind, OpKind::Constant(_))
            }
        };
        let condition = match fused_trip_count(self.module, function, op) {
            Some(trips) if function.ops(test).all(only_computes) => Condition::Trips(trips),
            _ => Condition::Test(self.block(test)?),
        };
        let body = Block { steps: self.block(body)?.steps, results: self.slots_of(&next) };
        let location = function.op_location(op).clone();
        Ok(Step::Loop(Box::new(Loop { initial, condition, arguments, body, results, location, kernel: None })))
    }

    /// Gives `values` slots of their own.
    fn define(&mut self, values: &[Value]) -> Result<Vec<Slot>> {
        let (first, sizes) = (self.routine.bytes.len(), self.sizes(values)?);
        self.routine.bytes.extend(sizes);
        let slots = Vec::from_iter(first..self.routine.bytes.len());
        self.alias(values, &slots);
        Ok(slots)
    }

    /// Shares the first of `slots` out among `values`.
    fn alias(&mut self, values: &[Value], mut slots: &[Slot]) {
        for value in values {
            let own;
            (own, slots) = slots.split_at(tensors(self.function.ty(*value)).len());
            self.slots[*value] = own.to_vec();
        }
    }

    fn slots_of(&self, values: &[Value]) -> Vec<Slot> {
        values.iter().flat_map(|value| &self.slots[*value]).copied().collect()
    }

    /// The size of each tensor in `values`.
    fn sizes(&self, values: &[Value]) -> Result<Vec<usize>> {
        let (function, mut sizes) = (self.function, Vec::new());
        for value in values {
            for ty in tensors(function.ty(*value)) {
                sizes.push(ty.as_tensor().and_then(|tensor| tensor.byte_size()).ok_or_else(|| {
                    let location =
                        function.defining_op(*value).map_or(&function.location, |op| function.op_location(op));
                    Unplannable { ty: ty.clone(), location: location.clone() }
                })?);
            }
        }
        Ok(sizes)
    }
}

/// What a value keeps in memory: the leaves of its tuples, other than tokens.
fn tensors(ty: &Type) -> Vec<Type> {
    match ty {
        Type::Token => Vec::new(),
        Type::Tuple(members) | Type::Future(members) => members.iter().flat_map(tensors).collect(),
        _ => vec![ty.stored()],
    }
}

fn is_kernel(kind: &OpKind) -> bool {
    matches!(kind, OpKind::Composite(composite) if composite.is_kernel())
}

/// Whether the results are the bytes of the operands.
fn is_identity(kind: &OpKind) -> bool {
    use OpKind::*;
    matches!(kind, CustomCall(call) if call.is_identity())
        || matches!(kind, Reshape(_) | OptimizationBarrier(_) | TensorCast(_) | Tuple(_) | CreateToken(_) | AfterAll(_))
        || matches!(kind, ShardingConstraint(_) | Reshard(_) | PropagationBarrier(_))
}

/// Assertions and Python callbacks are no fallback: they run on the host, and only if they are reached.
fn belongs_on_host(kind: &OpKind) -> bool {
    match kind {
        OpKind::CustomCall(call) => {
            call.is_shape_assertion() || call.is_python_callback() || call.call_target_name.starts_with("check.")
        }
        _ => kind.name().starts_with("check."),
    }
}
