//! A function as kernels on the CPU or a GPU.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hlo_eval::Print;
use hlo_exec::{Array, Program, Timing};
use hlo_ir::{Literal, Span, Symbol};

use super::backend::{Backend, Binding, Counts};
use crate::compile::Totals;
use crate::device::run_error;
use crate::source::Source;
use crate::{DeviceTensor, ErrorKind, KernelProfile, Position, Result, TensorType};

pub(super) struct Compiled {
    pub program: Program,
    pub device: hlo_runtime::Device,
    pub source: Arc<Source>,
    /// One for each of the plan's.
    pub kernels: Vec<KernelFacts>,
    pub output_types: Vec<hlo_ir::TensorType>,
    pub counts: Counts,
    pub warnings: Vec<String>,
}

/// What a profile says of one run of a fusion, beside its time.
pub(super) struct KernelFacts {
    pub name: Symbol,
    pub span: Span,
    /// Found once, since the cores would fall asleep during a search of the source between two runs.
    pub position: OnceLock<Option<Position>>,
    pub totals: Totals,
    pub estimated_seconds: Option<f64>,
}

struct Execution {
    compiled: Arc<Compiled>,
    inputs: Vec<Array>,
    outputs: Vec<DeviceTensor>,
}

impl Compiled {
    fn run(&self, inputs: Vec<Array>, print: Print, timings: Option<&mut [Timing]>) -> Result<Vec<DeviceTensor>> {
        let arrays = self.program.run(inputs, print, timings).map_err(|error| run_error(error, Some(&self.source)))?;
        let tensor = |(array, ty)| DeviceTensor { ty: TensorType(ty), device: self.device.clone(), array };
        Ok(arrays.into_iter().zip(self.output_types.iter().cloned()).map(tensor).collect())
    }
}

impl Backend for Compiled {
    fn device_name(&self) -> &str {
        self.device.name()
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn release_memory(&self) {
        self.program.release_memory();
    }

    fn specialize(self: Arc<Self>, _: &[TensorType]) -> Result<Arc<dyn Backend>> {
        Ok(self)
    }

    fn bind(self: Arc<Self>, inputs: Vec<Literal>) -> Result<Box<dyn Binding>> {
        let upload = |input| Array::upload(&self.device, &input).map_err(|error| run_error(error, None));
        let inputs = inputs.into_iter().map(upload).collect::<Result<_>>()?;
        Ok(Box::new(Execution { compiled: self, inputs, outputs: Vec::new() }))
    }

    fn run_on(self: Arc<Self>, _: &hlo_runtime::Device, inputs: Vec<DeviceTensor>) -> Result<Vec<DeviceTensor>> {
        self.run(inputs.into_iter().map(|input| input.array).collect(), &mut |_, _| {}, None)
    }
}

impl Execution {
    fn run_timing(&mut self, print: Print, timings: Option<&mut [Timing]>) -> Result<()> {
        // The new results take the memory of the old.
        self.outputs.clear();
        self.outputs = self.compiled.run(self.inputs.clone(), print, timings)?;
        Ok(())
    }
}

impl Binding for Execution {
    fn run_printing(&mut self, print: Print) -> Result<()> {
        self.run_timing(print, None)
    }

    fn profile(&mut self) -> Result<Vec<KernelProfile>> {
        let mut timings = vec![Timing::default(); self.compiled.kernels.len()];
        self.run_timing(&mut |_, _| {}, Some(&mut timings))?;
        let position = |span| self.compiled.source.error(ErrorKind::Run, span, "").position().cloned();
        let describe = |(kernel, Timing { runs, time }): (&KernelFacts, Timing)| KernelProfile {
            name: kernel.name.to_string(),
            launches: runs * kernel.totals.launches as usize,
            time,
            estimate: kernel.estimated_seconds.and_then(|each| Duration::try_from_secs_f64(each * runs as f64).ok()),
            bytes: kernel.totals.bytes.saturating_mul(runs as u64),
            position: kernel.position.get_or_init(|| position(kernel.span)).clone(),
        };
        Ok(self.compiled.kernels.iter().zip(timings).map(describe).filter(|kernel| kernel.launches > 0).collect())
    }

    fn outputs(&self) -> Result<Vec<Literal>> {
        self.outputs.iter().map(|output| Ok(output.to_host()?.0)).collect()
    }

    fn into_outputs(self: Box<Self>) -> Result<Vec<Literal>> {
        let Self { compiled, inputs, outputs } = *self;
        drop(inputs);
        let fetch = |output: DeviceTensor| {
            compiled.release_memory();
            Ok(output.to_host()?.0)
        };
        outputs.into_iter().map(fetch).collect()
    }
}
