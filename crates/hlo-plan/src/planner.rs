//! Turns the ops of one function into steps.
//!
//! A value holds its slots once for each read still to come in its own region. A list of slots that is called
//! `held` carries one more hold on each, which whoever takes the list must release or hand on.

use hlo_fusion::{Refusal, role};
use hlo_ir::{Definition, Function, Literal, Op, OpKind, Region, SideTable, Type, Value};

use super::catalogue::Catalogue;
use super::slots::Slots;
use super::{Routine, Slot, Step, Unplannable, Variant, Work, total};

const STACK_RED_ZONE: usize = 256 << 10;
const STACK_SEGMENT: usize = 4 << 20;

pub(super) type Result<T> = std::result::Result<T, Unplannable>;

pub(super) struct Planner<'a, 'c> {
    catalogue: &'c mut Catalogue<'a>,
    pub function: &'a Function,
    pub routine: Routine,
    pub slots: Slots,
    homes: SideTable<Value, Vec<Slot>>,
    readers: SideTable<Value, usize>,
    /// The latest step that a jump goes to. Work is never added to a queue before it.
    pub last_target: usize,
}

impl<'a, 'c> Planner<'a, 'c> {
    pub fn plan(catalogue: &'c mut Catalogue<'a>, function: &'a Function) -> Result<Routine> {
        let mut planner = Self {
            catalogue,
            function,
            routine: Routine::default(),
            slots: Slots::default(),
            homes: SideTable::default(),
            readers: SideTable::default(),
            last_target: 0,
        };
        let sizes = planner.sizes(function.arguments(function.body()))?;
        let inputs: Vec<Slot> = sizes.into_iter().map(|bytes| planner.slots.pinned(bytes)).collect();
        let outputs = planner.region(function.body(), &inputs)?;
        Ok(Routine { buffer_bytes: planner.slots.into_sizes(), inputs, outputs, ..planner.routine })
    }

    /// Takes the held arguments of `region`, and gives its results held.
    pub fn region(&mut self, region: Region, arguments: &[Slot]) -> Result<Vec<Slot>> {
        let function = self.function;
        let ops: Vec<Op> = function.ops(region).collect();
        let reads: Vec<Reads> = ops.iter().map(|op| Reads::of(function, region, *op)).collect();
        reads.iter().flat_map(|it| it.operands.iter().chain(&it.captured)).for_each(|value| self.readers[*value] += 1);
        self.define(function.arguments(region), arguments)?;
        let mut held = Vec::new();
        for (op, reads) in ops.iter().zip(&reads) {
            let operands = self.homes(function.operands(*op));
            self.slots.hold(&operands, 1);
            self.slots.release(&self.homes(&reads.operands));
            if function.next_op(*op).is_some() {
                let results = stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, || self.op(*op, operands))?;
                self.define(&Vec::from_iter(function.results(*op)), &results)?;
            } else {
                held = operands;
            }
            self.slots.release(&self.homes(&reads.captured));
        }
        Ok(held)
    }

    /// Takes the held operands of `op`, and gives its results held.
    fn op(&mut self, op: Op, operands: Vec<Slot>) -> Result<Vec<Slot>> {
        let function = self.function;
        let sizes = self.sizes(&Vec::from_iter(function.results(op)))?;
        let results = match function.kind(op) {
            OpKind::While(_) => return self.repeat(op, operands, &sizes),
            OpKind::If(_) | OpKind::Case(_) => return self.branch(op, operands[0], &sizes),
            OpKind::NamedComputation(_) => return self.region(function.regions(op)[0], &operands),
            kind if is_identity(kind) && sizes == self.sizes(function.operands(op))? => return Ok(operands),
            OpKind::ShardingGroup(_) => Vec::new(),
            OpKind::GetTupleElement(member) if let Type::Tuple(members) = function.ty(function.operands(op)[0]) => {
                let before = members[..member.index as usize].iter().map(|ty| tensors(ty).len()).sum();
                let results = operands[before..][..sizes.len()].to_vec();
                self.slots.hold(&results, 1);
                results
            }
            OpKind::Constant(constant) => self.constant(&constant.value, sizes[0]),
            OpKind::ArithConstant(constant) if let Some(literal) = constant.literal() => {
                self.constant(literal, sizes[0])
            }
            _ => self.compute(op, &operands, &sizes)?,
        };
        self.slots.release(&operands);
        Ok(results)
    }

    fn constant(&mut self, literal: &Literal, bytes: usize) -> Vec<Slot> {
        let slot = self.slots.pinned(bytes);
        self.routine.constants.push((slot, literal.clone()));
        vec![slot]
    }

    fn compute(&mut self, op: Op, operands: &[Slot], sizes: &[usize]) -> Result<Vec<Slot>> {
        let (function, module, kind) = (self.function, self.catalogue.module, self.function.kind(op));
        let callee = kind.callee().and_then(|name| module.function(name)).filter(|callee| !callee.is_declaration());
        let refusal = match (kind, callee) {
            (OpKind::Composite(composite), Some(callee)) if composite.is_kernel() => {
                match self.catalogue.verdict(callee) {
                    Ok(overwrites) => {
                        let moved = total([&self.sizes(function.operands(op))?, sizes].concat());
                        self.routine.bytes_moved = self.routine.bytes_moved.saturating_add(moved);
                        return Ok(self.launch(Variant { name: callee.name().clone(), overwrites }, operands, sizes));
                    }
                    Err(refusal) => Some(refusal),
                }
            }
            (_, Some(callee)) => return Ok(self.call(callee, operands, sizes)),
            _ if belongs_on_host(kind) => None,
            _ => Some(role(function, op).err().unwrap_or(Refusal::TooLarge)),
        };
        let results = self.slots.all_fresh(sizes);
        self.interpret(op, &results, refusal);
        Ok(results)
    }

    /// `variant` has all that the kernel could overwrite. It keeps the operands that nothing else needs.
    fn launch(&mut self, mut variant: Variant, operands: &[Slot], sizes: &[usize]) -> Vec<Slot> {
        variant.overwrites.retain(|it| self.slots.holds(operands[it.argument]) == 1);
        let result = |(place, bytes): (usize, &usize)| {
            let Some(overwrite) = variant.overwrites.iter().find(|it| it.result == place) else {
                return self.slots.fresh(*bytes);
            };
            self.slots.hold(&[operands[overwrite.argument]], 1);
            operands[overwrite.argument]
        };
        let results: Vec<Slot> = sizes.iter().enumerate().map(result).collect();
        let (kernel, _) = self.catalogue.kernels.insert_full(variant);
        self.queue(Work::Launch { kernel, buffers: [operands, &results].concat() });
        results
    }

    fn call(&mut self, callee: &'a Function, operands: &[Slot], sizes: &[usize]) -> Vec<Slot> {
        let (routine, _) = self.catalogue.routines.insert_full(callee.name().clone(), callee);
        let results = self.slots.all_fresh(sizes);
        let outputs = results.iter().copied().zip(sizes.iter().copied()).collect();
        self.routine.steps.push(Step::Call { routine, inputs: operands.to_vec(), outputs });
        results
    }

    fn interpret(&mut self, op: Op, outputs: &[Slot], refusal: Option<Refusal>) {
        let (reads, results) = (self.function.free_values(&[op]), Vec::from_iter(self.function.results(op)));
        let function = Box::new(self.function.outline(self.function.name().clone(), &reads, &[op], &results));
        let (inputs, outputs) = (self.homes(&reads), outputs.to_vec());
        self.routine.steps.push(Step::Interpret { function, inputs, outputs, refusal });
    }

    pub fn queue(&mut self, work: Work) {
        match &mut self.routine.steps[self.last_target..] {
            [.., Step::Queue(queue)] => queue.push(work),
            _ => self.routine.steps.push(Step::Queue(vec![work])),
        }
    }

    /// Shares the slots of `held` out among `values`.
    fn define(&mut self, values: &[Value], held: &[Slot]) -> Result<()> {
        let mut rest = held;
        for value in values {
            let own;
            (own, rest) = rest.split_at(self.sizes(&[*value])?.len());
            self.slots.hold(own, self.readers[*value]);
            self.homes[*value] = own.to_vec();
        }
        self.slots.release(held);
        Ok(())
    }

    fn homes(&self, values: &[Value]) -> Vec<Slot> {
        values.iter().flat_map(|value| &self.homes[*value]).copied().collect()
    }

    /// The size of each tensor in `values`.
    pub fn sizes(&self, values: &[Value]) -> Result<Vec<usize>> {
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

/// The values of its own region that an op reads.
struct Reads {
    /// It may take over the slots of these.
    operands: Vec<Value>,
    /// Its regions use these, so they must last until it ends.
    captured: Vec<Value>,
}

impl Reads {
    fn of(function: &Function, region: Region, op: Op) -> Self {
        let is_local = |value: &Value| match function.definition(*value) {
            Definition::Result { op, .. } => function.parent(op) == Some(region),
            Definition::Argument { region: owner, .. } => owner == region,
        };
        let inner: Vec<Op> = function.regions(op).iter().flat_map(|inner| function.ops(*inner)).collect();
        let captured = function.free_values(&inner).into_iter().filter(is_local).collect();
        Self { operands: function.operands(op).iter().copied().filter(is_local).collect(), captured }
    }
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
