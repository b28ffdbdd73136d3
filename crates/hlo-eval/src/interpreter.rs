//! Runs functions and regions: values, calls, branches and loops.

mod custom_calls;
mod element_regions;
mod frame;
mod lockstep;
mod perturbed;

use std::collections::VecDeque;
use std::rc::Rc;

use hlo_ir::ops::{Reduce, Scan};
use hlo_ir::{Function, Literal, Location, Module, Op, OpKind, Region, Scalar, Symbol, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use self::frame::Frame;
use crate::datum::{Datum, from_tensors, into_tensors};
use crate::error::{EvalError, Result};
use crate::liveness::{LastUses, last_uses};
use crate::perturb::Perturbation;
use crate::scalar_body::ScalarBody;
use crate::tensor::{self, Reduction};
use crate::{STACK_RED_ZONE, STACK_SEGMENT};
use crate::{devices, quantized};

/// How deep calls and regions may nest at run time.
const MAX_DEPTH: usize = 10_000;

/// Is shown the place and the operands of each Python callback that returns nothing, such as `jax.debug.print`.
pub type Print<'a> = &'a mut dyn FnMut(&Location, &[Literal]);

/// Runs a function of a verified module, whose arguments and results are tensors.
pub fn evaluate(module: &Module, function: &Function, inputs: &[Literal]) -> Result<Vec<Literal>> {
    evaluate_within(module, function, inputs, u64::MAX)
}

/// Like [`evaluate`], and fails once the rounds of all loops and the recursive calls together are more than `rounds`.
pub fn evaluate_within(module: &Module, function: &Function, inputs: &[Literal], rounds: u64) -> Result<Vec<Literal>> {
    let arguments = from_tensors(inputs.iter().cloned());
    let results = call_within(module, function, arguments, &mut { rounds }, &mut 0, None, &mut |_, _| {})?;
    into_tensors(results).map_err(|_| {
        let results = Type::display_list(&function.result_types);
        EvalError::new(format!("returns {results}, not only tensors"))
            .blame(&format!("@{}", function.name()), &function.location)
    })
}

/// Like [`evaluate`], for values of any type.
pub fn call(module: &Module, function: &Function, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
    call_as_part(module, function, arguments, &mut 0, &mut |_, _| {})
}

/// Like [`call`], for one part of a longer run. `draws` counts the uses of `stablehlo.rng`, so that no two are alike.
pub fn call_as_part(
    module: &Module,
    function: &Function,
    arguments: Vec<Datum>,
    draws: &mut u64,
    print: Print,
) -> Result<Vec<Datum>> {
    call_within(module, function, arguments, &mut { u64::MAX }, draws, None, print)
}

pub(crate) fn call_within(
    module: &Module,
    function: &Function,
    arguments: Vec<Datum>,
    rounds_left: &mut u64,
    draws: &mut u64,
    perturbation: Option<Perturbation>,
    print: Print,
) -> Result<Vec<Datum>> {
    let blame = |error: EvalError| error.blame(&format!("@{}", function.name()), &function.location);
    let fail = |problem: String| Err(blame(EvalError::new(problem)));
    let (expected, found) = (function.signature().inputs, arguments.iter().map(Datum::ty).collect::<Vec<_>>());
    if function.is_declaration() {
        return fail("has no body to run".to_owned());
    }
    if expected.len() != found.len() || !expected.iter().zip(&found).all(|(written, found)| holds(written, found)) {
        return fail(format!("takes {}, not {}", Type::display_list(&expected), Type::display_list(&found)));
    }
    let mut interpreter = Interpreter {
        module,
        last_uses: FxHashMap::default(),
        running: FxHashSet::default(),
        depth: 0,
        draws,
        print,
        rounds_left,
        perturbation,
    };
    // `function` need not be the module's own of that name, so its last uses are not kept under the name.
    let mut frame = Frame::new(function, last_uses(function).into());
    interpreter.region(&mut frame, function.body(), arguments).map_err(blame)
}

struct Interpreter<'a> {
    module: &'a Module,
    last_uses: FxHashMap<Symbol, Rc<LastUses>>,
    /// The callees that have not yet returned.
    running: FxHashSet<Symbol>,
    depth: usize,
    /// How often `stablehlo.rng` has run.
    draws: &'a mut u64,
    print: Print<'a>,
    rounds_left: &'a mut u64,
    perturbation: Option<Perturbation<'a>>,
}

impl Interpreter<'_> {
    fn call(&mut self, name: &Symbol, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
        let function = (self.module.function(name).filter(|function| !function.is_declaration()))
            .ok_or_else(|| EvalError::new(format!("names `@{name}`, which has no body to run")))?;
        let last_uses = self.last_uses.entry(name.clone()).or_insert_with(|| last_uses(function).into()).clone();
        let mut frame = Frame::new(function, last_uses);
        if !self.running.insert(name.clone()) {
            return self.take_round().and_then(|()| self.region(&mut frame, function.body(), arguments));
        }
        let results = self.region(&mut frame, function.body(), arguments);
        self.running.remove(name);
        results
    }

    fn take_round(&mut self) -> Result<()> {
        *self.rounds_left = self.rounds_left.checked_sub(1).ok_or_else(|| EvalError::new("runs too long"))?;
        Ok(())
    }

    fn region(&mut self, frame: &mut Frame, region: Region, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
        if self.depth == MAX_DEPTH {
            return Err(EvalError::new(format!("is nested {MAX_DEPTH} calls deep; does a recursion never end?")));
        }
        frame.define(frame.function.arguments(region).iter().copied(), arguments)?;
        self.depth += 1;
        let results = stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, || self.ops(frame, region));
        self.depth -= 1;
        results
    }

    /// Runs each op of `region`. The last is a return, and gives its operands.
    fn ops(&mut self, frame: &mut Frame, region: Region) -> Result<Vec<Datum>> {
        let function = frame.function;
        let mut results = Vec::new();
        for op in function.ops(region) {
            let blame = |error: EvalError| error.blame(function.kind(op).name(), function.op_location(op));
            results = self.op(frame, op).map_err(blame)?;
            if function.next_op(op).is_some() {
                frame.define(function.results(op), std::mem::take(&mut results)).map_err(blame)?;
            }
            frame.release_after(op);
        }
        Ok(results)
    }

    fn op(&mut self, frame: &mut Frame, op: Op) -> Result<Vec<Datum>> {
        let function = frame.function;
        let operands: Vec<Datum> = function.operands(op).iter().map(|operand| frame.get(*operand)).collect();
        let working = quantized::WorkingTypes::of(function, op)?;
        if working.operands.is_empty() && working.results.is_empty() {
            return self.perturbed_op(frame, op, operands);
        }
        let operands = operands.into_iter().zip(function.operands(op)).zip(&working.operands);
        let operands = operands.map(|((datum, value), own)| quantized::carry(datum, function.ty(*value), own));
        let results = self.perturbed_op(frame, op, operands.collect::<Result<_>>()?)?;
        let results = results.into_iter().zip(function.results(op)).zip(&working.results);
        results.map(|((datum, value), own)| quantized::carry(datum, own, function.ty(value))).collect()
    }

    /// Runs `op` with no regard for quantization.
    fn plain_op(&mut self, frame: &mut Frame, op: Op, mut operands: Vec<Datum>) -> Result<Vec<Datum>> {
        let function = frame.function;
        let regions = function.regions(op);
        if let Some(verdict) = crate::check::run(function.kind(op).plain(), || into_tensors(operands.clone())) {
            return verdict.map(|()| Vec::new());
        }
        match function.kind(op).plain() {
            OpKind::Return(_) | OpKind::FuncReturn(_) | OpKind::OptimizationBarrier(_) => Ok(operands),
            OpKind::Call(call) => self.call(&call.callee, operands),
            OpKind::Composite(composite) => self.call(&composite.decomposition, operands),
            OpKind::If(_) => self.region(frame, regions[usize::from(selector(operands)? == 0)], Vec::new()),
            OpKind::Case(_) => {
                let chosen = usize::try_from(selector(operands)?).ok().and_then(|index| regions.get(index));
                self.region(frame, *chosen.unwrap_or(&regions[regions.len() - 1]), Vec::new())
            }
            OpKind::While(_) => {
                let mut state = operands;
                while selector(self.region(frame, regions[0], state.clone())?)? != 0 {
                    self.take_round()?;
                    state = self.region(frame, regions[1], state)?;
                }
                Ok(state)
            }
            OpKind::Reduce(reduce) => self.reduce(frame, op, reduce, &into_tensors(operands)?).map(from_tensors),
            OpKind::Rng(rng) => {
                *self.draws += 1;
                Ok(from_tensors([tensor::sample(rng.rng_distribution, &into_tensors(operands)?, *self.draws)?]))
            }
            OpKind::CustomCall(call) => self.custom_call(frame, op, call, operands),
            OpKind::UniformQuantize(_)
            | OpKind::UniformDequantize(_)
            | OpKind::TensorCast(_)
            | OpKind::ShardingConstraint(_)
            | OpKind::Reshard(_)
            | OpKind::PropagationBarrier(_)
            | OpKind::ShardyReturn(_) => Ok(operands),
            OpKind::ShardingGroup(_) => Ok(Vec::new()),
            OpKind::CreateToken(_) | OpKind::AfterAll(_) => Ok(vec![Datum::Token]),
            OpKind::Tuple(_) => Ok(vec![Datum::Tuple(operands.into())]),
            OpKind::GetTupleElement(member) => {
                Ok(vec![operands.remove(0).into_members()?[member.index as usize].clone()])
            }
            OpKind::AsyncStart(_) => Ok(vec![Datum::Tuple(self.region(frame, regions[0], operands)?.into())]),
            OpKind::AsyncDone(_) => Ok(operands.remove(0).into_members()?.to_vec()),
            OpKind::NamedComputation(_) => self.region(frame, regions[0], operands),
            OpKind::ManualComputation(manual) => self.manual_computation(frame, op, manual, operands),
            OpKind::Infeed(_) | OpKind::Outfeed(_) | OpKind::Send(_) | OpKind::Recv(_) => {
                Err(EvalError::new("needs a host or another device to talk to, and the interpreter has none"))
            }
            kind @ (OpKind::ReplicaId(_)
            | OpKind::PartitionId(_)
            | OpKind::AllGather(_)
            | OpKind::AllReduce(_)
            | OpKind::ReduceScatter(_)
            | OpKind::AllToAll(_)
            | OpKind::CrossReplicaSum(_)
            | OpKind::CollectiveReduce(_)
            | OpKind::CollectiveBroadcast(_)
            | OpKind::CollectivePermute(_)) => {
                let operands = into_tensors(operands)?;
                devices::collective(self.module, kind, &operands, &frame.site(op, &operands)).map(from_tensors)
            }
            OpKind::Scan(scan) => self.scan(frame, op, scan, into_tensors(operands)?).map(from_tensors),
            OpKind::TopK(top) => {
                let operands = into_tensors(operands)?;
                function.kind(op).infer(&frame.site(op, &operands))?;
                tensor::chlo::top_k(&operands[0], top.k).map(from_tensors)
            }
            OpKind::Unknown(unknown) if &*unknown.name == "stablehlo.constant" => {
                Err(EvalError::new("has a literal whose elements are not in the file, or cannot be read"))
            }
            OpKind::Core(_) => Err(EvalError::new("is not StableHLO; the pass `legalize` rewrites it")),
            OpKind::Unknown(_) => Err(EvalError::new("is not an op that the interpreter knows")),
            _ if !regions.is_empty() || function.results(op).len() > 1 => {
                self.with_element_regions(frame, op, &into_tensors(operands)?).map(from_tensors)
            }
            kind => {
                let operands = into_tensors(operands)?;
                Ok(from_tensors([tensor::compute(kind, &operands, &frame.site(op, &operands))?]))
            }
        }
    }

    fn reduce(&mut self, frame: &mut Frame, op: Op, reduce: &Reduce, operands: &[Literal]) -> Result<Vec<Literal>> {
        let (function, body) = (frame.function, frame.function.regions(op)[0]);
        let result_types = function.kind(op).infer(&frame.site(op, operands))?;
        let reduction = Reduction::new(reduce, operands, &result_types)?;
        if let Some(total) = reduction.total(function.combiner(body)) {
            return Ok(vec![total?]);
        }
        match ScalarBody::new(function, body, |captured| frame.get(captured)) {
            Some(body) => reduction.fold_in_parallel(&body),
            None => reduction.fold(|arguments| self.region_on_scalars(frame, body, arguments)),
        }
    }

    fn scan(&mut self, frame: &mut Frame, op: Op, scan: &Scan, mut inputs: Vec<Literal>) -> Result<Vec<Literal>> {
        let types = frame.function.kind(op).infer(&frame.site(op, &inputs))?;
        let (mut carries, axis) = (inputs.split_off(scan.inputs), scan.dimension);
        let steps = inputs.first().map(|input| input.ty().dim(axis)).or(scan.scan_dim_size);
        let steps = steps.ok_or_else(|| EvalError::new("has neither an input nor a `scan_dim_size`"))?;
        let (is_reverse, mut outputs) = (scan.is_reverse == Some(true), vec![VecDeque::new(); scan.outputs]);
        for step in 0..steps {
            let slices = inputs
                .iter()
                .map(|x| tensor::chlo::slice_at(x, axis, if is_reverse { steps - 1 - step } else { step }));
            let arguments = from_tensors([slices.collect::<Result<_>>()?, carries].concat());
            let mut slices = into_tensors(self.region(frame, frame.function.regions(op)[0], arguments)?)?;
            carries = slices.split_off(scan.outputs);
            let add = if is_reverse { VecDeque::push_front } else { VecDeque::push_back };
            outputs.iter_mut().zip(slices).for_each(|(output, slice)| add(output, slice));
        }
        let stack = |(slices, ty): (&mut VecDeque<Literal>, &Type)| {
            let ty = ty.as_static_tensor().ok_or_else(|| EvalError::new(format!("cannot stack slices into a {ty}")))?;
            tensor::chlo::stack(slices.make_contiguous(), axis, ty)
        };
        outputs.iter_mut().zip(&types).map(stack).chain(carries.into_iter().map(Ok)).collect()
    }

    fn region_on_scalars(&mut self, frame: &mut Frame, region: Region, arguments: &[Scalar]) -> Result<Vec<Scalar>> {
        let results = self.region(frame, region, from_tensors(arguments.iter().map(|argument| (*argument).into())))?;
        Ok(into_tensors(results)?.iter().map(|result| result.get(0)).collect())
    }
}

/// The one boolean or integer that decides a branch or a loop.
fn selector(data: Vec<Datum>) -> Result<i128> {
    Ok(into_tensors(data)?[0].get(0).to_int())
}

/// Whether a value whose type is `written` can hold a datum of the type `found`.
fn holds(written: &Type, found: &Type) -> bool {
    written == found || written.stored().is_compatible_with(found) && written.bounds_admit(found)
}
