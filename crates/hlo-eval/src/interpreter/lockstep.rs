//! A manual computation, run on all the devices of its mesh in lockstep.

use hlo_ir::ops::{ManualComputation, Shardings};
use hlo_ir::{ElementType, Function, Literal, Op, OpKind, Region, Scalar, Symbol};

use super::{Frame, Interpreter, MAX_DEPTH, STACK_RED_ZONE, STACK_SEGMENT, selector};
use crate::datum::{Datum, from_tensors, into_tensors};
use crate::devices::{self, Mesh};
use crate::error::{EvalError, Result};
use crate::liveness::last_uses;
use crate::tensor::{convert, evaluate_op, splat};

/// One device's run of a function.
struct Device<'f> {
    place: usize,
    frame: Frame<'f>,
}

/// Some values for each device that takes part.
type Spread = Vec<Vec<Datum>>;

impl Interpreter<'_> {
    pub(super) fn manual_computation(
        &mut self,
        frame: &mut Frame,
        op: Op,
        manual: &ManualComputation,
        operands: Vec<Datum>,
    ) -> Result<Vec<Datum>> {
        let shardings = [&manual.in_shardings, &manual.out_shardings].map(Shardings::parse);
        let Some(name) = shardings.iter().flatten().flatten().map(|sharding| sharding.mesh).next() else {
            devices::check_alone(self.module)?;
            return self.region(frame, frame.function.regions(op)[0], operands);
        };
        devices::check_one_replica(self.module)?;
        let mesh = Mesh::named(self.module, name)?;
        let mut all = Vec::from_iter((0..mesh.ids.len()).map(|place| Device { place, frame: frame.isolated() }));
        let operands = vec![operands; all.len()];
        Ok(self.on_shards(&mesh, &mut Vec::from_iter(&mut all), op, manual, operands, 1)?.remove(0))
    }

    /// Gives the results of the first `wanted` devices.
    fn on_shards(
        &mut self,
        mesh: &Mesh,
        devices: &mut [&mut Device],
        op: Op,
        manual: &ManualComputation,
        operands: Spread,
        wanted: usize,
    ) -> Result<Spread> {
        let (Some(inputs), Some(outputs), Some(axes)) =
            (manual.in_shardings.parse(), manual.out_shardings.parse(), manual.manual_axes.names())
        else {
            return Err(EvalError::new("has shardings that the interpreter cannot follow"));
        };
        let function = devices[0].frame.function;
        if inputs.len() != function.operands(op).len() || outputs.len() != function.results(op).len() {
            return Err(EvalError::new("needs one sharding for each operand and result"));
        }
        let shards = |(device, wholes): (&&mut Device, Vec<Datum>)| {
            let shard = |(whole, sharding)| match whole {
                Datum::Tensor(whole) => mesh.shard(&whole, sharding, &axes, device.place).map(Datum::Tensor),
                other => Ok(other),
            };
            wholes.into_iter().zip(&inputs).map(shard).collect()
        };
        let arguments = devices.iter().zip(operands).map(shards).collect::<Result<_>>()?;
        let results = self.region_in_lockstep(mesh, devices, function.regions(op)[0], arguments)?;
        let whole = |device: usize, result: usize| {
            let shard_at = |place: usize| results[position(devices, place)?][result].clone().into_tensor();
            match &results[device][result] {
                Datum::Tensor(_) => {
                    mesh.assemble(&shard_at, &outputs[result], &axes, devices[device].place).map(Datum::Tensor)
                }
                other => Ok(other.clone()),
            }
        };
        (0..wanted).map(|device| (0..outputs.len()).map(|result| whole(device, result)).collect()).collect()
    }

    fn region_in_lockstep(
        &mut self,
        mesh: &Mesh,
        devices: &mut [&mut Device],
        region: Region,
        arguments: Spread,
    ) -> Result<Spread> {
        let Some(function) = devices.first().map(|device| device.frame.function) else { return Ok(Vec::new()) };
        if self.depth == MAX_DEPTH {
            return Err(EvalError::new(format!("is nested {MAX_DEPTH} calls deep; does a recursion never end?")));
        }
        for (device, arguments) in devices.iter_mut().zip(arguments) {
            device.frame.define(function.arguments(region).iter().copied(), arguments)?;
        }
        self.depth += 1;
        let mut results = Vec::new();
        for op in function.ops(region) {
            let blame = |error: EvalError| error.blame(function.kind(op).name(), function.op_location(op));
            results = stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, || self.op_in_lockstep(mesh, devices, op))
                .map_err(blame)?;
            for (device, results) in devices.iter_mut().zip(&mut results) {
                if function.next_op(op).is_some() {
                    device.frame.define(function.results(op), std::mem::take(results)).map_err(blame)?;
                }
                device.frame.release_after(op);
            }
        }
        self.depth -= 1;
        Ok(results)
    }

    fn op_in_lockstep(&mut self, mesh: &Mesh, devices: &mut [&mut Device], op: Op) -> Result<Spread> {
        use OpKind::*;
        let function = devices[0].frame.function;
        let (kind, regions) = (function.kind(op), function.regions(op));
        let operands = |devices: &[&mut Device]| -> Spread {
            devices
                .iter()
                .map(|device| function.operands(op).iter().map(|it| device.frame.get(*it)).collect())
                .collect()
        };
        let number = |number: usize| from_tensors([Scalar::from_int(ElementType::U32, number as i128).into()]);
        match kind {
            PartitionId(_) => Ok(devices.iter().map(|device| number(mesh.ids[device.place])).collect()),
            ReplicaId(_) => Ok(vec![number(0); devices.len()]),
            AllGather(_)
            | AllReduce(_)
            | ReduceScatter(_)
            | AllToAll(_)
            | CollectiveBroadcast(_)
            | CollectivePermute(_) => self.collective(mesh, devices, op, operands(devices)),
            ManualComputation(manual) => self.on_shards(mesh, devices, op, manual, operands(devices), devices.len()),
            NamedComputation(_) => self.region_in_lockstep(mesh, devices, regions[0], operands(devices)),
            While(_) => self.loop_in_lockstep(mesh, devices, op, operands(devices)),
            If(_) | Case(_) => {
                let branch = |selector: i128| match kind {
                    If(_) => usize::from(selector == 0),
                    _ => usize::try_from(selector).map_or(regions.len() - 1, |index| index.min(regions.len() - 1)),
                };
                let chosen: Vec<usize> =
                    operands(devices).into_iter().map(|it| selector(it).map(branch)).collect::<Result<_>>()?;
                let mut results = vec![Vec::new(); devices.len()];
                for (index, region) in regions.iter().enumerate() {
                    self.region_for_some(mesh, devices, |device| chosen[device] == index, *region, &mut results)?;
                }
                Ok(results)
            }
            _ => match kind.callee() {
                Some(callee) => self.call_in_lockstep(mesh, devices, (function, op), callee, operands(devices)),
                None => devices.iter_mut().map(|device| self.op(&mut device.frame, op)).collect(),
            },
        }
    }

    /// For the devices that `take_part`, `values` go from the region's arguments to its results.
    fn region_for_some(
        &mut self,
        mesh: &Mesh,
        devices: &mut [&mut Device],
        take_part: impl Fn(usize) -> bool,
        region: Region,
        values: &mut Spread,
    ) -> Result<()> {
        let chosen = devices.iter_mut().zip(values).enumerate().filter(|(at, _)| take_part(*at));
        let (mut some, mut values): (Vec<&mut Device>, Vec<_>) =
            chosen.map(|(_, (device, values))| (&mut **device, values)).unzip();
        let arguments = values.iter_mut().map(|values| std::mem::take(*values)).collect();
        let results = self.region_in_lockstep(mesh, &mut some, region, arguments)?;
        values.into_iter().zip(results).for_each(|(values, results)| *values = results);
        Ok(())
    }

    fn loop_in_lockstep(
        &mut self,
        mesh: &Mesh,
        devices: &mut [&mut Device],
        op: Op,
        mut state: Spread,
    ) -> Result<Spread> {
        let (regions, mut is_running) = (devices[0].frame.function.regions(op), vec![true; devices.len()]);
        while is_running.contains(&true) {
            self.take_round()?;
            let mut tests = state.clone();
            self.region_for_some(mesh, devices, |device| is_running[device], regions[0], &mut tests)?;
            for (is_running, test) in is_running.iter_mut().zip(tests) {
                *is_running = *is_running && selector(test)? != 0;
            }
            self.region_for_some(mesh, devices, |device| is_running[device], regions[1], &mut state)?;
        }
        Ok(state)
    }

    fn call_in_lockstep(
        &mut self,
        mesh: &Mesh,
        devices: &[&mut Device],
        (caller, op): (&Function, Op),
        name: &Symbol,
        arguments: Spread,
    ) -> Result<Spread> {
        let function = (self.module.function(name).filter(|function| !function.is_declaration()))
            .ok_or_else(|| EvalError::new(format!("names `@{name}`, which has no body to run")))?;
        let last_uses = self.last_uses.entry(name.clone()).or_insert_with(|| last_uses(function).into()).clone();
        let mut inner = Vec::from_iter(
            devices.iter().map(|it| Device { place: it.place, frame: Frame::new(function, last_uses.clone()) }),
        );
        self.perturbation.iter_mut().for_each(|perturbation| perturbation.enter(caller, op));
        let results = self.region_in_lockstep(mesh, &mut Vec::from_iter(&mut inner), function.body(), arguments);
        self.perturbation.iter_mut().for_each(|perturbation| perturbation.leave());
        results
    }

    fn collective(&mut self, mesh: &Mesh, devices: &mut [&mut Device], op: Op, operands: Spread) -> Result<Spread> {
        let function = devices[0].frame.function;
        let (kind, operands) = (function.kind(op), operands.into_iter().map(into_tensors).collect::<Result<Vec<_>>>()?);
        let zeros =
            |sent: &Vec<Literal>| sent.iter().map(|it| splat(it.ty(), Scalar::zero(it.ty().element()))).collect();
        let mut results: Vec<Vec<Literal>> = operands.iter().map(zeros).collect::<Result<_>>()?;
        for group in devices::groups(self.module, mesh, kind)? {
            let members = Vec::from_iter(
                group.iter().map(|id| position(devices, mesh.ids.iter().position(|it| it == id).unwrap_or(usize::MAX))),
            );
            if members.iter().all(Result::is_err) {
                continue;
            }
            let members: Vec<usize> = members.into_iter().collect::<Result<_>>()?;
            for (index, result) in function.results(op).enumerate() {
                let sent = Vec::from_iter(members.iter().map(|member| operands[*member][index].clone()));
                let element = function.tensor_type(result).element();
                let received =
                    devices::exchange(kind, &sent, || self.total(&mut devices[0].frame, op, &sent, element))?;
                // The source of a pair receives nothing by it.
                let skipped = usize::from(matches!(kind, OpKind::CollectivePermute(_)));
                members
                    .iter()
                    .zip(received)
                    .skip(skipped)
                    .for_each(|(member, received)| results[*member][index] = received);
            }
        }
        Ok(results.into_iter().map(from_tensors).collect())
    }

    /// `terms`, combined by the region of `op`.
    fn total(&mut self, frame: &mut Frame, op: Op, terms: &[Literal], element: ElementType) -> Result<Literal> {
        let (body, first) = (frame.function.regions(op)[0], convert(&terms[0], element)?);
        terms[1..].iter().try_fold(first, |total, term| {
            let (ty, term) = (total.ty().clone(), convert(term, element)?);
            if let Some(combiner) = frame.function.combiner(body) {
                return evaluate_op(&combiner.into(), &[total, term], &ty);
            }
            let pairs = total
                .elements()
                .zip(term.elements())
                .map(|(a, b)| Ok(self.region_on_scalars(frame, body, &[a, b])?[0]));
            Literal::from_elements(ty, pairs.collect::<Result<Vec<_>>>()?)
                .ok_or_else(|| EvalError::new("gives another type than it takes"))
        })
    }
}

fn position(devices: &[&mut Device], place: usize) -> Result<usize> {
    let found = devices.iter().position(|device| device.place == place);
    found.ok_or_else(|| EvalError::new("waits for a device that is in another branch, or not in the mesh"))
}
