//! Finding the types and sizes of one function, without changing it.

use hlo_ir::ops::{Call, ChannelHandle, Composite, CustomCall, DynamicSlice, Site};
use hlo_ir::{
    Attribute, DYNAMIC, ElementType, Elementwise, Flag, Function, FunctionType, Literal, Op, OpKind, Region, Scalar,
    SideTable, StaticCall, Trait, Type, Value,
};

use super::assertions::{self, is_assertion};
use super::{Assertions, Known, Specialiser};
use crate::PassError;

/// A tensor of sizes has one for each axis. A larger one is data.
const MAX_SIZES: i64 = 64;
/// A callee that computes sizes is short, and its loops and recursions end soon.
const MAX_EVALUATED_OPS: u64 = 10_000;
const MAX_LOOP_ROUNDS: u64 = 1000;

#[derive(Default)]
pub(super) struct Findings {
    pub known: SideTable<Value, Option<Known>>,
    pub changes: SideTable<Op, Option<Change>>,
}

pub(super) enum Change {
    /// It becomes this op, on this many of its first operands.
    Become(OpKind, usize),
    /// A custom call becomes the op that it stands for.
    Static(StaticCall),
    /// A `real_dynamic_slice` becomes this op, which takes each start as a scalar.
    SliceAtStarts(DynamicSlice),
    /// A branch becomes this one of its regions.
    Take(Region),
    ConstantOperands,
    Erase,
}

/// Also gives the function's results.
pub(super) fn infer(
    specialiser: &mut Specialiser,
    function: &Function,
    arguments: &[Known],
) -> Result<(Findings, Vec<Known>), PassError> {
    let mut inference = Inference { specialiser, function, findings: Findings::default() };
    let results = inference.region(function.body(), arguments)?;
    Ok((inference.findings, results))
}

struct Inference<'a, 'm> {
    specialiser: &'a mut Specialiser<'m>,
    function: &'a Function,
    findings: Findings,
}

impl Inference<'_, '_> {
    fn written(&self, value: Value) -> Known {
        Known { ty: self.function.ty(value).clone(), value: None }
    }

    fn get(&self, values: &[Value]) -> Vec<Known> {
        values.iter().map(|value| self.findings.known[*value].clone().unwrap_or(self.written(*value))).collect()
    }

    fn set(&mut self, values: impl Iterator<Item = Value>, found: &[Known]) {
        for (value, found) in values.zip(found) {
            let ty = combine(self.function.ty(value), &found.ty, |a, b| if a == DYNAMIC { b } else { a });
            self.findings.known[value] = Some(Known { ty, value: found.value.clone() });
        }
    }

    fn region(&mut self, region: Region, arguments: &[Known]) -> Result<Vec<Known>, PassError> {
        let function = self.function;
        self.set(function.arguments(region).iter().copied(), arguments);
        for op in function.ops(region) {
            self.count_visit()?;
            self.findings.changes[op] = None;
            let results = self.op(op)?;
            let [found, written] = [types(&results), function.types(&Vec::from_iter(function.results(op)))];
            if !Type::all_compatible(&found, &written) {
                let [found, written] = [&found, &written].map(|types| Type::display_list(types));
                return Err(self.error(op, format_args!("gives {found}, but is written to give {written}")));
            }
            self.set(function.results(op), &results);
        }
        Ok(self.get(function.returned(region)))
    }

    fn count_visit(&mut self) -> Result<(), PassError> {
        let Self { specialiser, function, .. } = self;
        specialiser.visits_left = specialiser.visits_left.checked_sub(1).ok_or_else(|| {
            let problem =
                format!("cannot specialise `@{}`: it is reached with too many sets of shapes", function.name());
            PassError::new(&function.location, problem)
        })?;
        Ok(())
    }

    fn op(&mut self, op: Op) -> Result<Vec<Known>, PassError> {
        let function = self.function;
        let (kind, regions, operands) = (function.kind(op), function.regions(op), self.get(function.operands(op)));
        if let Some(callee) = kind.callee().and_then(|name| self.specialiser.module.function(name)) {
            return self.call(op, callee, operands);
        }
        match kind {
            OpKind::While(_) => self.while_loop(regions[0], regions[1], operands),
            // The other regions may be for other shapes, or for another platform.
            OpKind::If(_) | OpKind::Case(_) if let Some(selector) = &operands[0].value => {
                let index = selector.get(0).to_int();
                let index = if matches!(kind, OpKind::If(_)) { 1 - index } else { index };
                let taken =
                    *usize::try_from(index).ok().and_then(|it| regions.get(it)).unwrap_or(&regions[regions.len() - 1]);
                self.findings.changes[op] = Some(Change::Take(taken));
                self.region(taken, &[])
            }
            OpKind::If(_) | OpKind::Case(_) => {
                let first = self.region(regions[0], &[])?;
                regions[1..].iter().try_fold(first, |so_far, region| Ok(either(&so_far, &self.region(*region, &[])?)))
            }
            OpKind::TensorCast(_) => Ok(operands),
            OpKind::RealDynamicSlice(_) if let Some(slice) = self.slice_of_known_size(op, &operands) => {
                let ty = operands[0].ty.as_tensor().map(|whole| whole.with_shape(slice.slice_sizes.iter().copied()));
                self.findings.changes[op] = Some(Change::SliceAtStarts(slice));
                Ok(Vec::from_iter(ty.map(|ty| Known { ty: ty.into(), value: None })))
            }
            _ if is_assertion(function, op) => self.assertion(op, &operands),
            OpKind::CustomCall(call) if call.size_operands().is_some() => self.static_call(op, call, &operands),
            OpKind::CustomCall(call) if call.is_identity() && operands.len() == function.results(op).len() => {
                Ok(operands)
            }
            OpKind::CustomCall(call) => self.sized_call(op, call, &operands),
            _ => self.plain_op(op, &operands),
        }
    }

    /// A slice from `start` to `start + sizes` has a static shape wherever it starts. JAX's `scan` reads its rows so.
    fn slice_of_known_size(&self, op: Op, operands: &[Known]) -> Option<DynamicSlice> {
        let function = self.function;
        let &[_, start, limit, _] = function.operands(op) else { return None };
        let is_sum = |op: &Op| matches!(function.kind(*op), OpKind::Elementwise(Elementwise::Add));
        let sizes = match *function.operands(function.defining_op(limit).filter(is_sum)?) {
            [first, sizes] | [sizes, first] if first == start => self.get(&[sizes]).pop()?.value?,
            _ => return None,
        };
        let (whole, strides) = (operands[0].ty.as_static_tensor()?, operands[3].value.as_ref()?);
        let fitting =
            |(size, most): (Scalar, &i64)| i64::try_from(size.to_int()).ok().filter(|it| (0..=*most).contains(it));
        let slice_sizes = sizes.elements().zip(whole.shape()).map(fitting).collect::<Option<_>>()?;
        let is_contiguous = strides.elements().all(|stride| stride.to_int() == 1);
        (is_contiguous && operands[1].value.is_none()).then_some(DynamicSlice { slice_sizes })
    }

    fn static_call(&mut self, op: Op, call: &CustomCall, operands: &[Known]) -> Result<Vec<Known>, PassError> {
        let first = call.size_operands().and_then(|count| operands.len().checked_sub(count));
        let are_static = operands.iter().all(|operand| operand.ty.as_static_tensor().is_some());
        let Some(sizes) = first.filter(|_| are_static).and_then(|first| values(&operands[first..])) else {
            return self.plain_op(op, operands);
        };
        let site = Site { operands: types(operands).into(), ..Site::of(self.function, op) };
        let fixed = call.with_sizes(self.specialiser.module, self.function.op_attributes(op), &site, &sizes);
        let fixed = fixed.map_err(|error| self.error(op, error))?;
        let results = fixed.results.iter().map(|ty| Known { ty: ty.clone(), value: None }).collect();
        self.findings.changes[op] = Some(Change::Static(fixed));
        Ok(results)
    }

    /// A custom call may end with an operand for the shape of each result, and needs none once they are known.
    fn sized_call(&mut self, op: Op, call: &CustomCall, operands: &[Known]) -> Result<Vec<Known>, PassError> {
        let function = self.function;
        let result = |(value, shape): (Value, &Known)| {
            let shape =
                shape.value.as_ref().filter(|shape| shape.ty().rank() == 1 && shape.len() as i64 <= MAX_SIZES)?;
            let sizes = shape.elements().map(|size| i64::try_from(size.to_int()).ok().filter(|size| *size >= 0));
            let ty = function.ty(value).as_tensor()?.with_shape(sizes.collect::<Option<Vec<_>>>()?);
            ty.byte_size().map(|_| Type::from(ty))
        };
        let results = |first: usize| {
            Some((first, function.results(op).zip(&operands[first..]).map(result).collect::<Option<_>>()?))
        };
        let first = CustomCall::first_shape_operand(function.op_attributes(op), operands.len());
        let first = first.filter(|first| operands.len() - first == function.results(op).len());
        let Some((first, results)) = first.and_then(results) else { return self.plain_op(op, operands) };
        let mut call = call.clone();
        call.operand_layouts.iter_mut().for_each(|layouts| layouts.truncate(first));
        let (kind, site) =
            (OpKind::from(call), Site { operands: types(&operands[..first]).into(), results, regions: Vec::new() });
        let inferred = kind.infer(&site).map_err(|error| self.error(op, error))?;
        self.findings.changes[op] = Some(Change::Become(kind, first));
        Ok(inferred.into_iter().map(|ty| Known { ty, value: None }).collect())
    }

    fn plain_op(&mut self, op: Op, mut operands: &[Known]) -> Result<Vec<Known>, PassError> {
        let function = self.function;
        let mut kind = function.kind(op).clone();
        let mut site = Site { operands: types(operands).into(), ..Site::of(function, op) };
        for (region, ty) in function.regions(op).iter().zip(&mut site.regions) {
            *ty = FunctionType { inputs: ty.inputs.clone(), results: types(&self.region(*region, &[])?) };
        }
        let mut inferred = kind.infer(&site).map_err(|error| self.error(op, error))?;
        if let Some(first) = kind.first_size_operand()
            && let Some(sizes) = values(&operands[first..])
            && operands.iter().all(|operand| operand.ty.as_static_tensor().is_some())
        {
            (kind, site) = kind.with_sizes(&site, &sizes).map_err(|error| self.error(op, error))?;
            inferred = kind.infer(&site).map_err(|error| self.error(op, error))?;
            operands = &operands[..first];
            self.findings.changes[op] = Some(Change::Become(kind.clone(), first));
        }
        if let Some(shapes) = shapes_beyond_types(&kind, operands) {
            let shaped =
                |(ty, shape): (&Type, Vec<i64>)| ty.as_tensor().map_or(ty.clone(), |ty| ty.with_shape(shape).into());
            site.results = inferred.iter().zip(shapes).map(shaped).collect();
            inferred = kind.infer(&site).map_err(|error| self.error(op, error))?;
        }
        Ok(inferred.into_iter().map(|ty| Known { value: sizes_given_by(&kind, operands, &ty), ty }).collect())
    }

    fn call(&mut self, op: Op, callee: &Function, operands: Vec<Known>) -> Result<Vec<Known>, PassError> {
        if !self.specialiser.dynamic.contains(callee.name()) {
            let computes_sizes = callee.result_types.iter().all(may_hold_sizes)
                && self.specialiser.expanded_sizes[callee.name()] <= MAX_EVALUATED_OPS;
            let evaluate = |inputs: Vec<Literal>| {
                hlo_eval::evaluate_within(self.specialiser.module, callee, &inputs, MAX_LOOP_ROUNDS).ok()
            };
            let is_pure = self.specialiser.effects.is_pure(self.function, op);
            let found = values(&operands).filter(|_| computes_sizes && is_pure).and_then(evaluate).unwrap_or_default();
            let result = |(place, ty): (usize, &Type)| Known { ty: ty.clone(), value: found.get(place).cloned() };
            return Ok(callee.result_types.iter().enumerate().map(result).collect());
        }
        let count = operands.len();
        let (name, results) = self.specialiser.copy_for(callee, operands)?;
        let kind: OpKind = match self.function.kind(op).plain() {
            OpKind::Composite(composite) => Composite { decomposition: name, ..Composite::clone(composite) }.into(),
            _ => Call { callee: name }.into(),
        };
        self.findings.changes[op] = Some(Change::Become(kind, count));
        Ok(results)
    }

    /// Forgets sizes until the body gives back what it takes.
    fn while_loop(&mut self, test: Region, body: Region, mut state: Vec<Known>) -> Result<Vec<Known>, PassError> {
        let function = self.function;
        let is_changed = function.arguments(body).iter().zip(function.returned(body)).map(|(old, new)| old != new);
        state.iter_mut().zip(is_changed).filter(|(_, changed)| *changed).for_each(|(known, _)| known.value = None);
        loop {
            let next = either(&state, &self.region(body, &state)?);
            if next == state {
                self.region(test, &state)?;
                return Ok(state);
            }
            state = next;
        }
    }

    fn assertion(&mut self, op: Op, operands: &[Known]) -> Result<Vec<Known>, PassError> {
        let function = self.function;
        self.findings.changes[op] = match values(operands) {
            Some(_) if self.specialiser.assertions == Assertions::Kept => Some(Change::ConstantOperands),
            Some(inputs) => {
                assertions::check(self.specialiser.module, function, op, &inputs).map(|()| Some(Change::Erase))?
            }
            None => None,
        };
        Ok(Vec::new())
    }

    fn error(&self, op: Op, problem: impl std::fmt::Display) -> PassError {
        let name = self.function.kind(op).name();
        PassError::new(self.function.op_location(op), format!("with these shapes, `{name}` {problem}"))
    }
}

/// The shapes of results that follow from the size of a group of devices, or from the values of an operand.
fn shapes_beyond_types(kind: &OpKind, operands: &[Known]) -> Option<Vec<Vec<i64>>> {
    let resized = |groups: &Attribute, axis: usize, size: fn(i64, i64) -> Option<i64>| {
        let Attribute::Dense(groups) = groups else { return None };
        let members = groups.ty().shape().last().copied().filter(|_| !groups.is_empty())?;
        let shape = |operand: &Known| {
            let mut shape = operand.ty.as_tensor()?.shape().to_vec();
            shape[axis] = if shape[axis] == DYNAMIC { DYNAMIC } else { size(shape[axis], members)? };
            Some(shape)
        };
        operands.iter().map(shape).collect()
    };
    // With a channel and no global ids, a group has every partition of its replicas, and no attribute counts those.
    let is_counted =
        |channel: Option<ChannelHandle>, Flag(are_global)| are_global || channel.is_none_or(|it| it.handle <= 0);
    match kind {
        OpKind::AllGather(op) if is_counted(op.channel_handle, op.use_global_device_ids) => {
            resized(&op.replica_groups, op.all_gather_dim, i64::checked_mul)
        }
        OpKind::ReduceScatter(op) if is_counted(op.channel_handle, op.use_global_device_ids) => {
            resized(&op.replica_groups, op.scatter_dimension, i64::checked_div)
        }
        OpKind::Rng(_) => {
            let sizes = operands[2]
                .value
                .as_ref()?
                .elements()
                .map(|size| i64::try_from(size.to_int()).ok().filter(|it| *it >= 0));
            Some(vec![sizes.collect::<Option<_>>()?])
        }
        _ => None,
    }
}

/// The result of an op, if it may hold sizes and follows from what is known.
fn sizes_given_by(kind: &OpKind, operands: &[Known], ty: &Type) -> Option<Literal> {
    let result = ty.as_tensor().filter(|_| may_hold_sizes(ty))?;
    if let OpKind::GetDimensionSize(size) = kind {
        let size = i32::try_from(operands[0].ty.as_tensor()?.dim(size.dimension)).ok()?;
        return Some(Scalar::from_int(ElementType::I32, size.into()).into());
    }
    hlo_eval::evaluate_op(kind, &values(operands).filter(|_| kind.has(Trait::Pure))?, result).ok()
}

fn may_hold_sizes(ty: &Type) -> bool {
    let is_small = |count| count <= MAX_SIZES;
    ty.as_tensor().is_some_and(|ty| ty.element().integer_bounds().is_some() && ty.element_count().is_some_and(is_small))
}

fn types(known: &[Known]) -> Vec<Type> {
    known.iter().map(|known| known.ty.clone()).collect()
}

fn values(known: &[Known]) -> Option<Vec<Literal>> {
    known.iter().map(|known| known.value.clone()).collect()
}

/// What holds of values that are either `these` or `those`.
fn either(these: &[Known], those: &[Known]) -> Vec<Known> {
    let common = |(this, that): (&Known, &Known)| Known {
        ty: combine(&this.ty, &that.ty, |a, b| if a == b { a } else { DYNAMIC }),
        value: this.value.clone().filter(|_| this.value == that.value),
    };
    these.iter().zip(those).map(common).collect()
}

/// `this`, with each size chosen from its own and that of a compatible type.
fn combine(this: &Type, that: &Type, size: fn(i64, i64) -> i64) -> Type {
    match (this, that) {
        (Type::Tensor(a), Type::Tensor(b)) => {
            a.with_shape(a.shape().iter().zip(b.shape()).map(|(a, b)| size(*a, *b))).into()
        }
        (Type::Tuple(a), Type::Tuple(b)) => Type::Tuple(a.iter().zip(&**b).map(|(a, b)| combine(a, b, size)).collect()),
        _ => this.clone(),
    }
}
