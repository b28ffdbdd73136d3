//! One run of a plan.

mod loop_kernel;

use std::sync::{Arc, Weak};
use std::time::Instant;

use hlo_eval::Print;
use hlo_plan::{Block, Condition, Home, Slot, Step, Task};
use hlo_runtime::Device;

use crate::array::{Array, Spare};
use crate::error::{Error, Result, check_room};
use crate::graphs::Graphs;
use crate::host_steps::{Spans, call_library, interpret};
use crate::loaded::Loaded;
use crate::place::{Place, copy, span};
use crate::profile::{Part, Profile};
use crate::queue::Queue;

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
    profile: Option<&'a mut Profile>,
}

impl<'a> Run<'a> {
    pub fn entry(
        program: &'a Loaded,
        workspace: &'a mut Workspace,
        spares: &[Arc<Spare>],
        inputs: Vec<Array>,
        print: Print<'a>,
        profile: Option<&'a mut Profile>,
    ) -> Result<Vec<Array>> {
        workspace.arenas.resize(program.layouts.len(), Vec::new());
        let mut run = Self { program, workspace, arrays: Vec::new(), depth: 0, draws: 0, print, profile };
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
                Some(home) if input.is_exclusive() => given[home.allocation] = Some(input),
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
                Some(_) => self.copy(places[slot], place)?,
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
        self.steps(&block.steps, places)
    }

    fn steps(&mut self, steps: &[Step], places: &mut [Place]) -> Result<()> {
        let is_on_host = matches!(self.program.device, Device::Host);
        let is_queued = |step: &Step| match step {
            Step::Loop(it) => it.kernel.is_some() && !is_on_host,
            other => matches!(other, Step::Run { task: Task::Kernel(_), .. } | Step::Copy { .. } | Step::Swap { .. }),
        };
        for steps in steps.chunk_by(|one, next| is_queued(one) && is_queued(next)) {
            match &steps[0] {
                first if is_queued(first) => self.queue(steps, places)?,
                Step::Run { task: Task::Call(routine), operands, results } => {
                    nested(|| self.call(*routine, operands, results, places))?;
                }
                Step::Run { task, operands, results } => self.on_host(task, operands, results, places)?,
                Step::Branch { selector, arms, .. } => {
                    let arm = &arms[self.number(places[*selector])?.min(arms.len() - 1)];
                    nested(|| self.block(arm, places))?;
                }
                Step::Loop(it) if let Some(kernel) = &it.kernel => loop_kernel::run(self, it, kernel, places)?,
                Step::Loop(it) => nested(|| self.repeat(&it.condition, &it.body, places))?,
                Step::Copy { .. } | Step::Swap { .. } => unreachable!("they are queued"),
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

    fn copy(&mut self, to: Place, from: Place) -> Result<()> {
        let (device, work) = (&self.program.device, || copy(&self.program.device, &self.arrays, to, from));
        match &mut self.profile {
            Some(profile) => profile.add(Part::Copies, device.time(work)?, 2 * from.bytes as u64),
            None => work()?,
        }
        Ok(())
    }

    /// Waits for a boolean or a 32-bit integer.
    fn number(&self, place: Place) -> Result<usize> {
        let mut number = [0; 4];
        self.program.device.download(&mut number[..place.bytes], span(&self.arrays, place))?;
        Ok(u32::from_le_bytes(number) as usize)
    }

    fn queue(&mut self, steps: &[Step], places: &mut [Place]) -> Result<()> {
        let queue = Queue { program: self.program, arrays: &self.arrays, steps };
        match &mut self.profile {
            Some(profile) => Ok(queue.time(places, profile)?),
            None => Ok(queue.run(places, &mut self.workspace.graphs)?),
        }
    }

    fn on_host(&mut self, task: &Task, operands: &[Slot], results: &[Slot], places: &[Place]) -> Result<()> {
        let (Loaded { device, module, library_calls, .. }, start) =
            (self.program, self.profile.is_some().then(Instant::now));
        let [operands, results] = [operands, results]
            .map(|slots| Spans::from_iter(slots.iter().map(|slot| span(&self.arrays, places[*slot]))));
        let (spans, sizes) = ([&operands[..], &results], operands.iter().chain(&results).map(|it| it.bytes() as u64));
        let part: &dyn Fn() -> Part = match task {
            Task::Library(number) => {
                let (_span, call) = (tracing::info_span!("library call").entered(), &library_calls[*number]);
                let scratch = span(&self.arrays, self.program.scratch(call.scratch_bytes));
                // SAFETY: a plan writes only the run's own memory, and buffers that are live together do not overlap.
                unsafe { call_library(device, call, spans, scratch) }?;
                &|| Part::Library(*number)
            }
            Task::Interpret { function, .. } => {
                // SAFETY: as above.
                unsafe { interpret(device, (module, function), spans, &mut self.draws, self.print) }?;
                let op = function.first_op(function.body()).expect("it has one op");
                &move || Part::Interpreted(function.kind(op).name().to_owned(), function.location.span)
            }
            _ => unreachable!("a kernel or a call is not a step of the host"),
        };
        if let (Some(profile), Some(start)) = (&mut self.profile, start) {
            profile.add(part(), start.elapsed(), sizes.sum());
        }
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
            results.iter().zip(&callee.body.results).try_for_each(|(to, from)| self.copy(caller[*to], places[*from]))
        });
        self.depth -= 1;
        self.arrays.truncate(first);
        self.workspace.arenas[routine].push(arena);
        outcome
    }
}

/// Runs `work` with room on the stack, which a deep recursion would use up.
fn nested<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}
