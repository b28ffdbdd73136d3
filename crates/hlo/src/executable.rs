//! A function made ready to run on a device.

mod backend;
mod compiled;
mod dynamic;
mod execution;
mod interpreter;
mod load;
mod memory;
mod profile;
mod queue;
mod signature;

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;
use std::sync::Arc;

use self::backend::{Backend, Binding};
use self::compiled::Compiler;
use self::dynamic::Dynamic;
use self::interpreter::Interpreter;
pub use self::profile::KernelProfile;
use self::signature::Signature;
use crate::options::spelled_by_name;
use crate::{Error, ErrorKind, Module, Options, Result, Tensor, TensorType};

/// Where a program runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// A GPU if there is one, or else the CPU.
    #[default]
    Auto,
    /// The first GPU that the CUDA driver shows.
    Cuda,
    /// This machine's cores, running compiled kernels.
    Cpu,
    /// The reference interpreter, which runs the module as written.
    Interp,
}

impl Device {
    /// Every device.
    pub const ALL: &[Self] = &[Self::Auto, Self::Cuda, Self::Cpu, Self::Interp];

    /// The spelling that [`str::parse`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cuda => "cuda",
            Self::Cpu => "cpu",
            Self::Interp => "interp",
        }
    }
}

spelled_by_name!(Device, "device");

/// One function of a module, ready to run. Any number of threads may run it at once.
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
pub struct Executable {
    signature: Signature,
    backend: Arc<dyn Backend>,
}

impl Executable {
    /// Prepares the function called `entry`, whose arguments and results must be tensors. If an argument has a dynamic
    /// size, its kernels are compiled when the inputs are known; see [`Executable::specialize`].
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
        let signature = Signature::of(module, entry)?;
        options.dump_input(&module.ir)?;
        let open = || Compiler::open(device, signature.name(), options, Box::new(observe));
        let backend: Arc<dyn Backend> = match (device, signature.static_inputs()) {
            (Device::Interp, _) => Arc::new(Interpreter::new(module, signature.name())),
            (_, Some(types)) => open()?.compile(module, &types)?,
            (_, None) => Arc::new(Dynamic::new(open()?, module)),
        };
        Ok(Self { signature, backend })
    }

    /// The function for inputs of just these shapes, with its own warnings and counts. A function with dynamic sizes
    /// is compiled once for each set of shapes, here or on its first run with them.
    pub fn specialize(&self, inputs: &[Tensor]) -> Result<Self> {
        let backend = Arc::clone(&self.backend).specialize(&self.checked(inputs)?)?;
        Ok(Self { signature: self.signature.narrowed_to(inputs), backend })
    }

    fn checked(&self, inputs: &[Tensor]) -> Result<Vec<hlo_ir::Literal>> {
        self.signature.check(inputs)?;
        Ok(inputs.iter().map(|input| input.0.clone()).collect())
    }

    /// Runs once, and brings the results to the host.
    pub fn run(&self, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        let mut bound = self.bind(inputs)?;
        bound.run()?;
        bound.outputs()
    }

    /// Puts `inputs` on the device, to be run on any number of times.
    pub fn bind(&self, inputs: &[Tensor]) -> Result<Bound<'_>> {
        let binding = Arc::clone(&self.backend).bind(self.checked(inputs)?)?;
        Ok(Bound { binding, has_results: false, executable: PhantomData })
    }

    /// The type of each argument.
    pub fn input_types(&self) -> &[TensorType] {
        self.signature.inputs()
    }

    /// Inputs that depend only on `seed` and their types: floats 0.5 * N(0, 1), integers in [0, 4), fair booleans.
    pub fn random_inputs(&self, seed: u64) -> Result<Vec<Tensor>> {
        self.signature.random_inputs(seed)
    }

    /// `interp`, `cpu`, or the name that the CUDA driver gives its device.
    pub fn device_name(&self) -> &str {
        self.backend.device_name()
    }

    /// What the user should know, such as an op that is interpreted for want of a compiled form. Each is one line.
    pub fn warnings(&self) -> &[String] {
        self.backend.warnings()
    }

    /// How many distinct kernels were compiled, or found in the [`Cache`](crate::Cache).
    pub fn kernels(&self) -> usize {
        self.backend.counts().kernels
    }

    /// How many kernel launches the plan holds. The interpreter has none.
    pub fn launches(&self) -> usize {
        self.backend.counts().launches
    }

    /// The whole sizes of every launch's operands and results, summed.
    pub fn bytes(&self) -> u64 {
        self.backend.counts().bytes
    }
}

/// An [`Executable`] with its inputs on the device.
pub struct Bound<'a> {
    binding: Box<dyn Binding>,
    has_results: bool,
    executable: PhantomData<&'a Executable>,
}

impl Bound<'_> {
    /// Runs the function and waits for it to end. The results stay on the device.
    pub fn run(&mut self) -> Result<()> {
        let _span = tracing::info_span!("run").entered();
        let outcome = self.binding.run();
        self.has_results = outcome.is_ok();
        outcome
    }

    /// Like [`Bound::run`], and times each kernel that runs. It waits for each, so on a GPU the whole takes longer.
    pub fn profile(&mut self) -> Result<Vec<KernelProfile>> {
        let outcome = self.binding.profile();
        self.has_results = outcome.is_ok();
        outcome
    }

    /// Brings the results of the last run to the host.
    pub fn outputs(&self) -> Result<Vec<Tensor>> {
        if !self.has_results {
            return Err(Error::new(ErrorKind::Usage, "there are no outputs until a run succeeds"));
        }
        Ok(self.binding.outputs()?.into_iter().map(Tensor).collect())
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
