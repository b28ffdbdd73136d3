//! Carries out a plan, in buffers that are allocated once.

use std::sync::Arc;

use hlo_eval::{Datum, Print};
use hlo_ir::{Function, Literal};
use hlo_plan::{Slot, Step};

use super::backend::Binding;
use super::compiled::Compiled;
use super::load::device_error;
use super::memory::{Memory, Place};
use super::profile::{self, Timing};
use super::queue::{Graphs, Queue};
use crate::{DeviceTensor, Error, ErrorKind, KernelProfile, Result, TensorType};

const MAX_CALL_DEPTH: usize = 10_000;

pub(super) struct Execution {
    graphs: Graphs,
    memory: Memory,
    scratch: Place,
    /// The entry's places as every run starts with them.
    first_places: Vec<Place>,
    /// The call that is running. Between runs it is the entry's.
    frame: Frame,
    callers: Vec<Frame>,
    /// By routine: the places of calls that have returned, for later calls to use.
    spare: Vec<Vec<Vec<Place>>>,
    draws: u64,
    /// By kernel, while a run is profiled.
    timings: Option<Vec<Timing>>,
    program: Arc<Compiled>,
}

struct Frame {
    routine: usize,
    next_step: usize,
    /// By slot.
    places: Vec<Place>,
}

impl Execution {
    pub fn new(program: Arc<Compiled>, inputs: Vec<Literal>) -> Result<Self> {
        let mut memory = Memory::default();
        let places = memory.allocate(&program, 0, &[])?;
        let mut homes = program.plan.routines[0].inputs.iter().map(|slot| places[*slot]);
        inputs.into_iter().try_for_each(|input| memory.write(&program, &mut homes, &Datum::Tensor(input)))?;
        Self::in_memory(program, memory, places)
    }

    /// Runs once. Kernels read the inputs where they are, and the results keep the buffers that they were written to.
    pub fn run_on(program: Arc<Compiled>, inputs: &[DeviceTensor]) -> Result<Vec<DeviceTensor>> {
        let (mut memory, entry) = (Memory::default(), &program.plan.routines[0]);
        let mut places = memory.allocate(&program, 0, &entry.inputs)?;
        entry.inputs.iter().zip(inputs).for_each(|(slot, input)| places[*slot] = memory.borrow(&input.buffer));
        let mut execution = Self::in_memory(Arc::clone(&program), memory, places)?;
        execution.run()?;
        execution.into_results()
    }

    /// Frees all but the results of the last run.
    fn into_results(self) -> Result<Vec<DeviceTensor>> {
        let Self { memory, frame, program, .. } = self;
        let places = program.plan.routines[0].outputs.iter().map(|slot| frame.places[*slot]);
        let buffers = memory.into_buffers(&program, places)?;
        let tensor = |(buffer, ty)| DeviceTensor { ty: TensorType(ty), device: program.device.clone(), buffer };
        Ok(buffers.into_iter().zip(program.output_types.iter().cloned()).map(tensor).collect())
    }

    fn in_memory(program: Arc<Compiled>, mut memory: Memory, places: Vec<Place>) -> Result<Self> {
        let scratch = memory.add(&program, program.kernels.iter().map(|it| it.scratch_bytes).max().unwrap_or(0))?;
        Ok(Self {
            graphs: Graphs::default(),
            memory,
            scratch,
            first_places: places.clone(),
            frame: Frame { routine: 0, next_step: 0, places },
            callers: Vec::new(),
            spare: vec![Vec::new(); program.plan.routines.len()],
            draws: 0,
            timings: None,
            program,
        })
    }

    fn take(&mut self, program: &Compiled, step: &Step, print: Print) -> Result<()> {
        let Frame { routine, next_step, places } = &mut self.frame;
        *next_step += 1;
        match step {
            Step::Queue(work) => {
                let queue = Queue { program, work, places, scratch: self.scratch };
                match &mut self.timings {
                    Some(timings) => queue.time(&mut self.memory, timings),
                    None => queue.run(&mut self.memory, &mut self.graphs, (*routine, *next_step)),
                }
                .map_err(device_error)?;
            }
            Step::Swap(one, other) => places.swap(*one, *other),
            Step::Jump(target) => *next_step = *target,
            Step::Switch { selector, bytes, targets } => {
                let (mut number, buffer) = ([0; 4], self.memory.buffer(program, places[*selector]));
                program.device.download(&mut number[..*bytes], buffer).map_err(device_error)?;
                *next_step = targets[(u32::from_le_bytes(number) as usize).min(targets.len() - 1)];
            }
            Step::Call { routine, inputs, .. } => self.call(program, *routine, inputs)?,
            Step::Interpret { function, inputs, outputs, .. } => {
                self.interpret(program, function, inputs, outputs, print)?
            }
        }
        Ok(())
    }

    fn call(&mut self, program: &Compiled, routine: usize, inputs: &[Slot]) -> Result<()> {
        if self.callers.len() == MAX_CALL_DEPTH {
            let problem = format!("calls are nested {MAX_CALL_DEPTH} deep; does a recursion never end?");
            return Err(Error::new(ErrorKind::Run, problem));
        }
        let lent = &program.plan.routines[routine].inputs;
        let mut places = self.spare[routine].pop().map_or_else(|| self.memory.allocate(program, routine, lent), Ok)?;
        lent.iter().zip(inputs).for_each(|(own, given)| places[*own] = self.frame.places[*given]);
        self.callers.push(std::mem::replace(&mut self.frame, Frame { routine, next_step: 0, places }));
        Ok(())
    }

    /// Copies the results of the running call to its caller.
    fn give_results(&mut self, program: &Compiled) -> Result<()> {
        let (routines, Some(caller)) = (&program.plan.routines, self.callers.last()) else { return Ok(()) };
        let Step::Call { outputs, .. } = &routines[caller.routine].steps[caller.next_step - 1] else {
            unreachable!("a caller waits at its call");
        };
        outputs.iter().zip(&routines[self.frame.routine].outputs).try_for_each(|((to, bytes), from)| {
            let (to, from) = (caller.places[*to], self.frame.places[*from]);
            self.memory.copy(program, &program.device, to, from, *bytes).map_err(device_error)
        })
    }

    /// Goes back to the caller, and tells whether there was one.
    fn leave(&mut self) -> bool {
        let Some(caller) = self.callers.pop() else { return false };
        let Frame { routine, places, .. } = std::mem::replace(&mut self.frame, caller);
        self.spare[routine].push(places);
        true
    }

    fn interpret(
        &mut self,
        program: &Compiled,
        function: &Function,
        inputs: &[Slot],
        outputs: &[Slot],
        print: Print,
    ) -> Result<()> {
        let (module, place) = (&program.module, |slot: &Slot| self.frame.places[*slot]);
        let (mut inputs, mut outputs) = (inputs.iter().map(place), outputs.iter().map(place));
        let read = |argument: &_| self.memory.read(program, &mut inputs, function.ty(*argument));
        let arguments = function.arguments(function.body()).iter().map(read).collect::<Result<_>>()?;
        let results = hlo_eval::call_as_part(&module.ir, function, arguments, &mut self.draws, print)
            .map_err(|error| module.error_at(ErrorKind::Run, &error.location, error.message))?;
        results.iter().try_for_each(|result| self.memory.write(program, &mut outputs, result))
    }
}

impl Binding for Execution {
    fn run_printing(&mut self, print: Print) -> Result<()> {
        // A run that failed may have stopped inside a call.
        while self.leave() {}
        self.frame.places.copy_from_slice(&self.first_places);
        (self.frame.next_step, self.draws) = (0, 0);
        let program = Arc::clone(&self.program);
        loop {
            if let Some(step) = program.plan.routines[self.frame.routine].steps.get(self.frame.next_step) {
                self.take(&program, step, print)?;
                continue;
            }
            self.give_results(&program)?;
            if !self.leave() {
                return program.device.synchronize().map_err(device_error);
            }
        }
    }

    fn profile(&mut self) -> Result<Vec<KernelProfile>> {
        self.timings = Some(vec![Timing::default(); self.program.kernels.len()]);
        let (outcome, timings) = (self.run(), self.timings.take().unwrap_or_default());
        outcome.map(|()| profile::describe(&self.program, &timings))
    }

    fn outputs(&self) -> Result<Vec<Literal>> {
        let outputs = self.program.plan.routines[0].outputs.iter().zip(&self.program.output_types);
        outputs.map(|(slot, ty)| self.memory.read_tensor(&self.program, self.frame.places[*slot], ty)).collect()
    }

    fn into_outputs(self: Box<Self>) -> Result<Vec<Literal>> {
        self.into_results()?.into_iter().map(|result| Ok(result.to_host()?.0)).collect()
    }
}
