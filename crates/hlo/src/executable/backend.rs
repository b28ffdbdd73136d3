//! What a way of running programs provides.

use std::sync::Arc;

use hlo_eval::Print;
use hlo_ir::Literal;

use crate::compile::Totals;
use crate::{DeviceTensor, KernelProfile, Result, Tensor, TensorType, Tuning};

/// Where executables are kept by the hundred, only so many of the last used keep their working memory too.
pub(crate) const MAX_WARM: usize = 8;

pub(crate) trait Backend: Send + Sync {
    fn device_name(&self) -> &str;

    fn warnings(&self) -> &[String];

    fn counts(&self) -> Counts;

    fn tunings(&self) -> &[Tuning] {
        &[]
    }

    fn release_memory(&self) {}

    /// What runs inputs of these shapes, which fit the function's signature.
    fn specialize(self: Arc<Self>, inputs: &[TensorType]) -> Result<Arc<dyn Backend>>;

    /// Takes inputs that fit the function's signature.
    fn bind(self: Arc<Self>, inputs: Vec<Literal>) -> Result<Box<dyn Binding>>;

    /// Takes inputs on `device` that fit the function's signature, and leaves the results there.
    fn run_on(
        self: Arc<Self>,
        device: &hlo_runtime::Device,
        inputs: Vec<DeviceTensor>,
        print: Print,
    ) -> Result<Vec<DeviceTensor>> {
        let mut binding = self.bind(inputs.iter().map(|input| Ok(input.to_host()?.0)).collect::<Result<_>>()?)?;
        binding.run_printing(print)?;
        binding.outputs()?.into_iter().map(|output| DeviceTensor::upload(&Tensor(output), device)).collect()
    }
}

/// The inputs and the results of one caller.
pub(crate) trait Binding: Send {
    /// Returns once the device is idle, and leaves the inputs as they were.
    fn run_printing(&mut self, print: Print) -> Result<()>;

    /// Like [`Binding::run_printing`], in silence.
    fn run(&mut self) -> Result<()> {
        self.run_printing(&mut |_, _| {})
    }

    /// Like [`Binding::run`], with the time of each kernel, if there are any.
    fn profile(&mut self) -> Result<Vec<KernelProfile>> {
        self.run().map(|()| Vec::new())
    }

    /// Called only after a run that succeeded.
    fn outputs(&self) -> Result<Vec<Literal>>;

    /// Like [`Binding::outputs`], in as little memory as it can.
    fn into_outputs(self: Box<Self>) -> Result<Vec<Literal>> {
        self.outputs()
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub kernels: usize,
    pub totals: Totals,
}
