//! One run of a plan.

use std::sync::{Arc, Weak};

use hlo_eval::{Datum, Print};
use hlo_ir::{Function, Type};
use hlo_plan::{Block, Condition, Home, Slot, Step, Task};
use hlo_runtime::{Device, Span};

use crate::array::{Array, Spare, download};
use crate::error::{Error, Result, check_room};
use crate::graphs::Graphs;
use crate::loaded::Loaded;
use crate::place::{Place, copy, span};
use crate::queue::{Queue, Timing};

const MAX_CALL_DEPTH: usize = 10_000;

/// What one run at a time has to itself, and leaves for the next.
#[derive(Default)]
pub(crate) struct Workspace {
    /// By routine. A recursion takes one for each depth.
    arenas: Vec<Vec<Array>>,
    arena_bytes: u64,
    graphs: Graphs,
}

pub(crate) struct Run<'a> {
    program: &'a Loaded,
    workspace: &'a mut Workspace,
    /// The entry's allocations, then whatever else is in reach.
    arrays: Vec<Array>,
    depth: usize,
    draws: u64,
    print: Print<'a>,
    timings: Option<&'a mut [Timing]>,
}

impl<'a> Run<'a> {
    pub fn entry(
        program: &'a Loaded,
        workspace: &'a mut Workspace,
        spares: &[Arc<Spare>],
        inputs: Vec<Array>,
        print: Print<'a>,
        timings: Option<&'a mut [Timing]>,
    ) -> Result<Vec<Array>> {
        workspace.arenas.resize(program.layouts.len(), Vec::new());
        let mut run = Self { program, workspace, arrays: Vec::new(), depth: 0, draws: 0, print, timings };
        let (arena, body) = (run.arena(0)?, &program.plan.routines[0].body);
        let results = run.bind(arena.clone(), spares, inputs).and_then(|mut places| {
            run.block(body, &mut places)?;
            Ok(body.results.iter().map(|slot| run.arrays[places[*slot].array].clone()).collect())
        });
        let waited = program.device.synchronize();
        run.workspace.arenas[0].push(arena);
        results.and_then(|results| Ok(waited.map(|()| results)?))
    }

    /// The places of the entry.
    fn bind(&mut self, arena: Array, spares: &[Arc<Spare>], inputs: Vec<Array>) -> Result<Vec<Place>> {
        let (Loaded { device, plan, layouts, .. }, mut lent) = (self.program, Vec::new());
        let (routine, layout) = (&plan.routines[0], &layouts[0]);
        if !inputs.iter().map(|input| input.buffer().bytes()).eq(routine.inputs.iter().map(|slot| routine.bytes[*slot]))
        {
            return Err(Error::run("the inputs do not have the sizes that the program was compiled for".into()));
        }
        let mut given = vec![None; layout.allocations.len()];
        given[0] = Some(arena);
        for (slot, mut input) in routine.inputs.iter().zip(inputs) {
            match layout.homes[*slot] {
                Some(home) if input.has_no_clone() => given[home.allocation] = Some(input),
                _ => lent.push((*slot, input)),
            }
        }
        for ((given, spare), bytes) in given.into_iter().zip(spares).zip(&layout.allocations) {
            self.arrays.push(given.map_or_else(|| spare.take(device, *bytes), Ok)?);
        }
        let mut places = self.places(0, 0);
        for (slot, input) in lent {
            let place = self.borrow(input);
            match layout.homes[slot] {
                Some(_) => copy(device, &self.arrays, places[slot], place)?,
                None => places[slot] = place,
            }
        }
        Ok(places)
    }

    fn arena(&mut self, routine: usize) -> Result<Array> {
        if let Some(arena) = self.workspace.arenas[routine].pop() {
            return Ok(arena);
        }
        let (device, bytes) = (&self.program.device, self.program.layouts[routine].allocations[0]);
        let total = self.workspace.arena_bytes.saturating_add(bytes as u64);
        check_room(device, total)?;
        let arena = Array::new(device.allocate(bytes)?, Weak::new());
        self.workspace.arena_bytes = total;
        Ok(arena)
    }

    /// Those of a routine whose allocations start at the array `first`, but for the inputs that it borrows.
    fn places(&mut self, routine: usize, first: usize) -> Vec<Place> {
        let Loaded { plan, layouts, constants, .. } = self.program;
        let place = |(home, bytes): (&Option<Home>, &usize)| {
            home.map(|home| Place { array: first + home.allocation, offset: home.offset, bytes: *bytes })
        };
        let homes = layouts[routine].homes.iter().zip(&plan.routines[routine].bytes);
        let mut places = Vec::from_iter(homes.map(place).map(Option::unwrap_or_default));
        constants[routine].iter().for_each(|(slot, constant)| places[*slot] = self.borrow(constant.clone()));
        places
    }

    fn borrow(&mut self, array: Array) -> Place {
        let place = Place { array: self.arrays.len(), offset: 0, bytes: array.buffer().bytes() };
        self.arrays.push(array);
        place
    }

    fn block(&mut self, block: &Block, places: &mut [Place]) -> Result<()> {
        let is_queued =
            |it: &Step| matches!(it, Step::Run { task: Task::Kernel(_), .. } | Step::Copy { .. } | Step::Swap(..));
        for steps in block.steps.chunk_by(|one, next| is_queued(one) && is_queued(next)) {
            match &steps[0] {
                Step::Run { task: Task::Kernel(_), .. } | Step::Copy { .. } | Step::Swap(..) => {
                    self.queue(steps, places)?
                }
                Step::Run { task: Task::Library(call), operands, results } => {
                    self.library(*call, operands, results, places)?
                }
                Step::Run { task: Task::Interpret { function, .. }, operands, results } => {
                    self.interpret(function, operands, results, places)?;
                }
                Step::Run { task: Task::Call(routine), operands, results } => {
                    nested(|| self.call(*routine, operands, results, places))?;
                }
                Step::Branch { selector, arms, .. } => {
                    let arm = &arms[self.number(places[*selector])?.min(arms.len() - 1)];
                    nested(|| self.block(arm, places))?;
                }
                Step::Loop(it) => nested(|| self.repeat(&it.condition, &it.body, places))?,
            }
        }
        Ok(())
    }

    fn repeat(&mut self, condition: &Condition, body: &Block, places: &mut [Place]) -> Result<()> {
        match condition {
            Condition::Trips(trips) => (0..*trips).try_for_each(|_| self.block(body, places)),
            Condition::Test(test) => loop {
                self.block(test, places)?;
                if self.number(places[test.results[0]])? == 0 {
                    return Ok(());
                }
                self.block(body, places)?;
            },
        }
    }

    /// Waits for a boolean or a 32-bit integer.
    fn number(&self, place: Place) -> Result<usize> {
        let mut number = [0; 4];
        self.program.device.download(&mut number[..place.bytes], span(&self.arrays, place))?;
        Ok(u32::from_le_bytes(number) as usize)
    }

    fn queue(&mut self, steps: &[Step], places: &mut [Place]) -> Result<()> {
        let queue = Queue { program: self.program, arrays: &self.arrays, steps };
        match &mut self.timings {
            Some(timings) => Ok(queue.time(places, timings)?),
            None => Ok(queue.run(places, &mut self.workspace.graphs)?),
        }
    }

    fn library(&self, call: usize, operands: &[Slot], results: &[Slot], places: &[Place]) -> Result<()> {
        let _span = tracing::info_span!("library call").entered();
        let call = &self.program.library_calls[call];
        let bytes = |place: Place| {
            let span = span(&self.arrays, place);
            // SAFETY: a plan writes only the run's own memory, and buffers that are live together do not overlap.
            Ok(span.host_pointer().map(|at| unsafe { std::slice::from_raw_parts_mut(at, span.bytes()) })?)
        };
        let operands = operands.iter().map(|slot| Ok(&*bytes(places[*slot])?)).collect::<Result<Vec<_>>>()?;
        let mut results = results.iter().map(|slot| bytes(places[*slot])).collect::<Result<Vec<_>>>()?;
        call.run(&operands, &mut results, bytes(self.program.scratch(call.scratch_bytes))?);
        Ok(())
    }

    fn call(&mut self, routine: usize, operands: &[Slot], results: &[Slot], caller: &[Place]) -> Result<()> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(Error::run(format!("calls are nested {MAX_CALL_DEPTH} deep; does a recursion never end?")));
        }
        let (arena, first, callee) = (self.arena(routine)?, self.arrays.len(), &self.program.plan.routines[routine]);
        self.arrays.push(arena.clone());
        let mut places = self.places(routine, first);
        callee.inputs.iter().zip(operands).for_each(|(own, given)| places[*own] = caller[*given]);
        self.depth += 1;
        let outcome = self.block(&callee.body, &mut places).and_then(|()| {
            let give =
                |(to, from): (&Slot, &Slot)| copy(&self.program.device, &self.arrays, caller[*to], places[*from]);
            Ok(results.iter().zip(&callee.body.results).try_for_each(give)?)
        });
        self.depth -= 1;
        self.arrays.truncate(first);
        self.workspace.arenas[routine].push(arena);
        outcome
    }

    fn interpret(&mut self, function: &Function, operands: &[Slot], results: &[Slot], places: &[Place]) -> Result<()> {
        let (Loaded { device, module, .. }, find) = (self.program, |slot: &Slot| span(&self.arrays, places[*slot]));
        let (mut operands, mut results) = (operands.iter().map(find), results.iter().map(find));
        let arguments = function.arguments(function.body()).iter();
        let arguments = arguments.map(|it| read(device, &mut operands, function.ty(*it))).collect::<Result<_>>()?;
        let values = hlo_eval::call_as_part(module, function, arguments, &mut self.draws, self.print)
            .map_err(|error| Error::Run { location: error.location, message: error.message })?;
        values.iter().try_for_each(|value| write(device, &mut results, value))
    }
}

/// Runs `work` with room on the stack, which a deep recursion would use up.
fn nested<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}

/// Takes a span for each tensor in `ty`.
fn read(device: &Device, spans: &mut dyn Iterator<Item = Span<'_>>, ty: &Type) -> Result<Datum> {
    match ty.stored() {
        Type::Tensor(ty) => download(device, spans.next().expect("each tensor has a slot"), &ty).map(Datum::Tensor),
        Type::Tuple(members) => {
            members.iter().map(|it| read(device, spans, it)).collect::<Result<_>>().map(Datum::Tuple)
        }
        _ => Ok(Datum::Token),
    }
}

/// Takes a span for each tensor in `datum`.
fn write(device: &Device, spans: &mut dyn Iterator<Item = Span<'_>>, datum: &Datum) -> Result<()> {
    match datum {
        Datum::Tensor(tensor) => {
            // SAFETY: a plan writes only the run's own memory.
            Ok(unsafe { device.write(spans.next().expect("each tensor has a slot"), &tensor.to_bytes()) }?)
        }
        Datum::Tuple(members) => members.iter().try_for_each(|member| write(device, spans, member)),
        Datum::Token => Ok(()),
    }
}
