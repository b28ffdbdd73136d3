//! A function as kernels on the CPU or a GPU.

use std::sync::Arc;
use std::time::Instant;

use hlo_eval::Print;
use hlo_exec::{Array, Profile, Program};
use hlo_ir::Literal;

use super::backend::{Backend, Binding, Counts};
use super::profile::Profiler;
use crate::device::run_error;
use crate::source::Source;
use crate::{DeviceTensor, KernelProfile, Result, TensorType, Tuning};

pub(super) struct Compiled {
    pub program: Program,
    pub device: hlo_runtime::Device,
    pub source: Arc<Source>,
    pub profiler: Profiler,
    pub output_types: Vec<hlo_ir::TensorType>,
    pub counts: Counts,
    pub warnings: Vec<String>,
    pub tunings: Vec<Tuning>,
}

struct Execution {
    compiled: Arc<Compiled>,
    inputs: Vec<Array>,
    outputs: Vec<DeviceTensor>,
}

impl Compiled {
    fn run(&self, inputs: Vec<Array>, print: Print, profile: Option<&mut Profile>) -> Result<Vec<DeviceTensor>> {
        let arrays = self.program.run(inputs, print, profile).map_err(|error| run_error(error, Some(&self.source)))?;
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

    fn tunings(&self) -> &[Tuning] {
        &self.tunings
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

    fn run_on(
        self: Arc<Self>,
        _: &hlo_runtime::Device,
        inputs: Vec<DeviceTensor>,
        print: Print,
    ) -> Result<Vec<DeviceTensor>> {
        self.run(inputs.into_iter().map(|input| input.array).collect(), print, None)
    }
}

impl Execution {
    fn run_timing(&mut self, print: Print, profile: Option<&mut Profile>) -> Result<()> {
        // The new results take the memory of the old.
        self.outputs.clear();
        self.outputs = self.compiled.run(self.inputs.clone(), print, profile)?;
        Ok(())
    }
}

impl Binding for Execution {
    fn run_printing(&mut self, print: Print) -> Result<()> {
        self.run_timing(print, None)
    }

    fn profile(&mut self) -> Result<Vec<KernelProfile>> {
        let (mut profile, start) = (Profile::default(), Instant::now());
        self.run_timing(&mut |_, _| {}, Some(&mut profile))?;
        // On a GPU, the rest is mostly the waits that only a profile makes.
        let whole = matches!(self.compiled.device, hlo_runtime::Device::Host).then(|| start.elapsed());
        Ok(self.compiled.profiler.rows(profile, whole, &self.compiled.source))
    }

    fn outputs(&self) -> Result<Vec<Literal>> {
        self.outputs.iter().map(|output| Ok(output.to_host()?.0)).collect()
    }

    fn into_outputs(self: Box<Self>) -> Result<Vec<Literal>> {
        let Self { compiled, inputs, outputs } = *self;
        drop(inputs);
        compiled.release_memory();
        let fetch = |output: DeviceTensor| {
            let literal = output.to_host()?.0;
            output.array.free();
            Ok(literal)
        };
        outputs.into_iter().map(fetch).collect()
    }
}
