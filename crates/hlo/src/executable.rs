//! A function made ready to run on a device.

mod arguments;
mod backend;
mod compiled;
mod compiler;
mod debug_print;
mod dynamic;
mod entry;
mod interpreter;
mod platform;
mod profile;
mod results;
mod signature;

use std::fmt;
use std::mem::discriminant;
use std::sync::Arc;

pub(crate) use self::backend::MAX_WARM;
use self::backend::{Backend, Binding};
use self::compiler::Compiler;
pub use self::debug_print::DebugPrint;
use self::dynamic::Dynamic;
pub(crate) use self::entry::Entry;
pub use self::entry::EntryRoles;
use self::interpreter::Interpreter;
pub use self::profile::{KernelProfile, ProfileKind};
pub(crate) use self::signature::Origin;
use self::signature::Signature;
use crate::source::Source;
use crate::{Device, DeviceTensor, Error, ErrorKind, Module, Options, Result, Tensor, TensorType};

/// One function of a module, ready to run. Any number of threads may run it at once, and cloning is cheap.
///
/// ```
/// use hlo::{Device, Executable, Module, Options, Tensor};
///
/// let text = "
///     func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
///       %0 = stablehlo.multiply %x, %x : tensor<3xf32>
///       return %0 : tensor<3xf32>
///     }";
/// let square = Executable::compile(&Module::parse("square.mlir", text)?, "main", Device::Interp, &Options::default())?;
/// let results = square.run(&[Tensor::from_slice(&[3], &[1f32, 2.0, 3.0])?])?;
/// assert_eq!(results[0].to_vec::<f32>()?, [1.0, 4.0, 9.0]);
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone)]
pub struct Executable {
    signature: Signature,
    /// Where its device tensors are, even if the interpreter stands in.
    device: hlo_runtime::Device,
    why_not_gpu: Option<Arc<str>>,
    backend: Arc<dyn Backend>,
    source: Arc<Source>,
    platform_index: Option<usize>,
    /// Those about the entry, and then the backend's.
    warnings: Arc<[String]>,
}

impl Executable {
    /// Prepares the function called `entry`, whose arguments and results must be tensors. If an argument has a dynamic
    /// size, its kernels are compiled when the inputs are known; see [`Executable::specialize`].
    ///
    /// A function in an inner module may be named with its path, as in `outer::inner::main`. The tokens and the
    /// platform index that JAX adds to an entry are not among its inputs or results.
    pub fn compile(module: &Module, entry: &str, device: Device, options: &Options) -> Result<Self> {
        Self::compile_observed(module, entry, device, options, |_, _| {})
    }

    /// Like [`Executable::compile`], and after each kernel tells `observe`, on any thread, how many are ready of how many.
    pub fn compile_observed(
        module: &Module,
        entry: &str,
        device: Device,
        options: &Options,
        observe: impl Fn(usize, usize) + Send + Sync + 'static,
    ) -> Result<Self> {
        options.dump_input(&module.ir)?;
        let entry = Entry::find(module, entry, options)?;
        let (signature, Entry { module, platform_index, warnings, .. }) = (Signature::of(&entry)?, &entry);
        let ready = |signature, device, backend: Arc<dyn Backend>| {
            let warnings = [warnings, backend.warnings()].concat().into();
            Ok(Self {
                signature,
                device,
                why_not_gpu: None,
                backend,
                source: module.source.clone(),
                platform_index: *platform_index,
                warnings,
            })
        };
        if let Some(interpreter) = Interpreter::if_chosen(module, signature.name(), device, options)? {
            return ready(signature, hlo_runtime::Device::Host, Arc::new(interpreter));
        }
        module.check_terminators()?;
        let compiler = Compiler::open(device, signature.name(), options, Box::new(observe))?;
        let (device, why_not_gpu) = (compiler.device.clone(), compiler.why_not_gpu.clone());
        let backend = match signature.static_inputs() {
            Some(types) => compiler.compile(module, &types)?,
            None => Arc::new(Dynamic::new(compiler, module)),
        };
        Ok(Self { why_not_gpu, ..ready(signature, device, backend)? })
    }

    pub(crate) fn with_origin(mut self, origin: Arc<dyn Origin>) -> Self {
        self.signature.origin = Some(origin);
        self
    }

    /// The function for inputs of just these shapes, with its own warnings and counts. A function with dynamic sizes
    /// is compiled once for each set of shapes, here or on its first run with them.
    pub fn specialize(&self, inputs: &[Tensor]) -> Result<Self> {
        let types = Vec::from_iter(inputs.iter().map(Tensor::ty));
        self.signature.check(&types)?;
        let backend = Arc::clone(&self.backend).specialize(&types)?;
        let of_entry = &self.warnings[..self.warnings.len() - self.backend.warnings().len()];
        let warnings = [of_entry, backend.warnings()].concat().into();
        Ok(Self { signature: self.signature.narrowed_to(&types), backend, warnings, ..self.clone() })
    }

    /// Runs once, and brings the results to the host.
    pub fn run(&self, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        let mut bound = self.bind(inputs)?;
        bound.run()?;
        bound.outputs()
    }

    /// Runs once on tensors that are on the device, and leaves the results there. Neither is copied, unless the whole
    /// function is interpreted, an argument has an `hlo.range` to check, or a donated one is updated in place.
    ///
    /// After the first call it allocates only its results, and not even those once the last call's have been dropped.
    ///
    /// ```
    /// use hlo::{Device, Executable, Module, Options, Tensor};
    ///
    /// let text = "
    ///     func.func @main(%x: tensor<i32>) -> tensor<i32> {
    ///       %0 = stablehlo.add %x, %x : tensor<i32>
    ///       return %0 : tensor<i32>
    ///     }";
    /// let double = Executable::compile(&Module::parse("double.mlir", text)?, "main", Device::Cpu, &Options::default())?;
    /// let mut state = vec![Tensor::scalar(1).to_device(Device::Cpu)?];
    /// for _ in 0..10 {
    ///     state = double.run_on_device(&state)?;
    /// }
    /// assert_eq!(state[0].to_host()?, Tensor::scalar(1024));
    /// # Ok::<(), hlo::Error>(())
    /// ```
    pub fn run_on_device(&self, inputs: &[DeviceTensor]) -> Result<Vec<DeviceTensor>> {
        self.run_donating(inputs.to_vec())
    }

    /// Like [`Executable::run_on_device`], and gives up `inputs`. An argument that JAX marks as donated is updated in
    /// its own memory if no clone of its tensor is left. So no tensor that a caller can still read ever changes.
    pub fn run_donating(&self, inputs: Vec<DeviceTensor>) -> Result<Vec<DeviceTensor>> {
        self.run_printing(inputs, &mut |_, _| {})
    }

    /// Like [`Executable::run_donating`], and gives `observe` each `jax.debug.print` as it is reached.
    pub fn run_donating_observed(
        &self,
        inputs: Vec<DeviceTensor>,
        observe: impl FnMut(DebugPrint),
    ) -> Result<Vec<DeviceTensor>> {
        self.run_printing(inputs, &mut debug_print::placed(&self.source, observe))
    }

    fn run_printing(&self, inputs: Vec<DeviceTensor>, print: hlo_eval::Print) -> Result<Vec<DeviceTensor>> {
        let types = Vec::from_iter(inputs.iter().map(DeviceTensor::ty));
        self.signature.check(&types)?;
        let is_elsewhere = |input: &DeviceTensor| discriminant(&input.device) != discriminant(&self.device);
        if let Some(index) = inputs.iter().position(is_elsewhere) {
            let (wanted, found) = (self.device.name(), inputs[index].device_name());
            let problem = format!("expected a tensor on {wanted}, found one on {found}");
            return Err(self.signature.argument_error(index, &problem));
        }
        inputs
            .iter()
            .enumerate()
            .try_for_each(|(index, input)| self.signature.check_range(index, || input.to_host()))?;
        Arc::clone(&self.backend).specialize(&types)?.run_on(&self.device, inputs, print)
    }

    /// Puts `inputs` on the device, to be run on any number of times. One outside its argument's `hlo.range` is an
    /// error.
    pub fn bind(&self, inputs: &[Tensor]) -> Result<Bound<'_>> {
        self.signature.check(&Vec::from_iter(inputs.iter().map(Tensor::ty)))?;
        inputs
            .iter()
            .enumerate()
            .try_for_each(|(index, input)| self.signature.check_range(index, || Ok(input.clone())))?;
        let binding = Arc::clone(&self.backend).bind(inputs.iter().map(|input| input.0.clone()).collect())?;
        Ok(Bound { binding, has_results: false, executable: self })
    }

    /// Frees the working memory, the CUDA graphs and the dropped results that it keeps for its next run.
    pub fn release_memory(&self) {
        self.backend.release_memory();
    }

    /// The type of each argument.
    pub fn input_types(&self) -> &[TensorType] {
        self.signature.inputs()
    }

    /// The name in an argument's location, such as the `weights['bias']` that JAX writes with `debug_info=True`.
    pub fn input_name(&self, index: usize) -> Option<&str> {
        self.signature.input_name(index)
    }

    /// Inputs that depend only on `seed` and the function: floats 0.5 * N(0, 1), integers in [0, 4), fair booleans.
    /// They keep within each `hlo.range`, and dynamic sizes are such as the function's shape assertions accept.
    pub fn random_inputs(&self, seed: u64) -> Result<Vec<Tensor>> {
        self.signature.random_inputs(seed)
    }

    /// The `_platform_index` that is supplied, for a module that `jax.export` wrote for several platforms.
    pub fn platform_index(&self) -> Option<usize> {
        self.platform_index
    }

    /// `interp`, `cpu`, or the name that the CUDA driver gives its device.
    pub fn device_name(&self) -> &str {
        self.backend.device_name()
    }

    /// Why [`Device::Auto`] took the CPU, if it did: there is no driver, say, or the GPU is too old.
    pub fn why_not_gpu(&self) -> Option<&str> {
        self.why_not_gpu.as_deref()
    }

    /// What the user should know, such as an op that is interpreted for want of a compiled form. Each is one line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// With [`Options::autotune`], the schedules that were timed for each fusion that has several, now or when the
    /// cache got it.
    pub fn tunings(&self) -> &[crate::Tuning] {
        self.backend.tunings()
    }

    /// How many distinct kernels were compiled, or found in the [`Cache`](crate::Cache).
    pub fn kernels(&self) -> usize {
        self.backend.counts().kernels
    }

    /// How many kernels a run launches. A loop counts once unless its trip count is known, and so does every arm of a
    /// branch. The interpreter has none.
    pub fn launches(&self) -> usize {
        self.backend.counts().totals.launches.try_into().unwrap_or(usize::MAX)
    }

    /// The whole sizes of the operands and results of those launches, summed.
    pub fn bytes(&self) -> u64 {
        self.backend.counts().totals.bytes
    }
}

/// An [`Executable`] with its inputs on the device.
pub struct Bound<'a> {
    binding: Box<dyn Binding>,
    has_results: bool,
    executable: &'a Executable,
}

impl Bound<'_> {
    /// Runs the function and waits for it to end. The results stay on the device.
    pub fn run(&mut self) -> Result<()> {
        self.run_observed(|_| {})
    }

    /// Like [`Bound::run`], and gives `observe` each `jax.debug.print` as it is reached.
    pub fn run_observed(&mut self, observe: impl FnMut(DebugPrint)) -> Result<()> {
        let _span = tracing::info_span!("run").entered();
        let outcome = self.binding.run_printing(&mut debug_print::placed(&self.executable.source, observe));
        self.has_results = outcome.is_ok();
        outcome
    }

    /// Like [`Bound::run`], and times each kernel, loop and other step that runs. It waits for each, so on a GPU the whole takes longer.
    pub fn profile(&mut self) -> Result<Vec<KernelProfile>> {
        let outcome = self.binding.profile();
        self.has_results = outcome.is_ok();
        outcome
    }

    /// Brings the results of the last run to the host.
    pub fn outputs(&self) -> Result<Vec<Tensor>> {
        self.check_has_results()?;
        Ok(self.binding.outputs()?.into_iter().map(Tensor).collect())
    }

    /// Like [`Bound::outputs`], and frees the inputs and the working memory first.
    pub fn into_outputs(self) -> Result<Vec<Tensor>> {
        self.check_has_results()?;
        Ok(self.binding.into_outputs()?.into_iter().map(Tensor).collect())
    }

    fn check_has_results(&self) -> Result<()> {
        let early = || Error::new(ErrorKind::Usage, "there are no outputs until a run succeeds");
        self.has_results.then_some(()).ok_or_else(early)
    }
}

impl fmt::Debug for Executable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Executable");
        fields.field("entry", &self.signature.name()).field("device", &self.device_name()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Bound<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bound").finish_non_exhaustive()
    }
}
