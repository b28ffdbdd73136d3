//! A computation that Rust code records, op by op.
//!
//! Recording only infers types. StableHLO is built when a definition is printed, or is not found among those that have
//! been compiled.

mod data_type;
mod elementwise;
mod executables;
mod infer;
mod lower;
mod operand;
mod record;
mod recording;
mod rust;
mod terms;
mod value;

use std::fmt;
use std::panic::Location;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use self::data_type::DataType;
use self::infer::Mistake;
use self::operand::Argument;
pub use self::operand::{Number, Operand};
use self::record::{Id, Op};
use self::recording::Recording;
use crate::{Device, Error, ErrorKind, Executable, Module, Options, Position, Result, Tensor};

const DEFAULT_MAX_LENGTH: usize = 1024;

/// A computation on tensors, written in Rust and compiled to fused kernels.
///
/// Define its inputs, compute with their [`Value`]s, name the outputs, and execute it. An equal definition finds the
/// same executable, wherever it is written, so a function may define its computation on every call.
///
/// ```
/// use hlo::{DataType, Device, FusionDefinition, Tensor};
///
/// let fd = FusionDefinition::new();
/// let x = fd.tensor(DataType::F32, [None, Some(2)]);
/// let scale = fd.scalar(DataType::F32);
/// fd.output((x * scale + 1.0).sum(&[-1]));
///
/// let rows = Tensor::from_slice(&[2, 2], &[1f32, 2.0, 3.0, 4.0])?;
/// let results = fd.execute(Device::Cpu, &[rows, Tensor::scalar(10f32)])?;
/// assert_eq!(results[0].to_vec::<f32>()?, [32.0, 72.0]);
/// # Ok::<(), hlo::Error>(())
/// ```
///
/// An op never fails. The first mistake is kept, with the line that made it, and is the error of whatever then uses the
/// definition.
///
/// ```
/// use hlo::{DataType, ErrorKind, FusionDefinition};
///
/// let fd = FusionDefinition::new();
/// fd.output(fd.tensor(DataType::F32, [3]) + fd.tensor(DataType::F32, [4]));
/// let error = fd.to_module().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Shape);
/// assert_eq!(error.message(), "`+` cannot broadcast a tensor<3xf32> with a tensor<4xf32>");
/// ```
///
/// It displays as StableHLO, or as a comment that holds its mistake.
pub struct FusionDefinition {
    max_length: usize,
    state: Mutex<Result<Arc<Recording>>>,
}

/// A tensor or a scalar in a [`FusionDefinition`]. Each method and operator records an op, and gives its result.
///
/// - **Shapes** broadcast as in NumPy. So does an open size that turns out to be 1.
/// - **Types** never mix: the operands of an op have one [`DataType`], and [`cast`](Self::cast) changes it. A Rust
///   [`Number`](crate::Number) takes the type of the value beside it.
/// - **Operators** mean what they do in Rust, except that integers wrap and never panic.
/// - **A negative axis** counts from the end.
///
/// ```
/// use hlo::{DataType, FusionDefinition, Value};
///
/// fn softmax(x: Value) -> Value {
///     let powers = (x - x.max(&[-1]).expand_dims(&[-1])).exp();
///     powers / powers.sum(&[-1]).expand_dims(&[-1])
/// }
///
/// let fd = FusionDefinition::new();
/// let scores = fd.tensor(DataType::BF16, [None, Some(10)]);
/// assert_eq!(softmax(0.5 * scores.cast(DataType::F32)).ty()?.to_string(), "tensor<?x10xf32>");
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "an op changes no value, and gives a new one"]
pub struct Value<'d> {
    definition: &'d FusionDefinition,
    id: Id,
}

impl FusionDefinition {
    /// An empty definition, with room for 1,024 values.
    pub fn new() -> Self {
        Self::with_max_length(DEFAULT_MAX_LENGTH)
    }

    /// An empty definition with room for `max_length` values: inputs, constants and the results of ops. The limit stops
    /// a loop that records by accident.
    pub fn with_max_length(max_length: usize) -> Self {
        Self { max_length, state: Mutex::new(Ok(Arc::default())) }
    }

    /// The next input. Its shape is like `[3, 4]`, or like `[None, Some(4)]` to leave a size open until the call.
    #[track_caller]
    pub fn tensor(&self, data_type: DataType, shape: impl IntoIterator<Item: Into<Option<usize>>>) -> Value<'_> {
        self.record(Op::Input(data_type, shape.into_iter().map(Into::into).collect()), &[])
    }

    /// The next input, a number that the call gives as a [`Tensor::scalar`]. Another value compiles nothing.
    #[track_caller]
    pub fn scalar(&self, data_type: DataType) -> Value<'_> {
        self.record(Op::Input(data_type, Vec::new()), &[])
    }

    /// A number that is part of the definition. Beside a [`Value`], a Rust number serves as it is.
    #[track_caller]
    pub fn constant(&self, data_type: DataType, number: impl Number) -> Value<'_> {
        let (caller, constant) = (Location::caller(), number.widened().to_scalar(data_type.element()));
        self.edit(|recording| recording.push_constant(constant?, caller))
    }

    /// Makes `value` the next result.
    #[track_caller]
    pub fn output(&self, value: Value<'_>) {
        let _ = self.edit(|recording| self.id_of(value).inspect(|id| recording.outputs.push(*id)));
    }

    /// Compiles it with the default options, unless that has been done, and runs it once.
    #[track_caller]
    pub fn execute(&self, device: Device, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        let caller = Location::caller();
        self.compile(device, &Options::default())?.run(inputs).map_err(|error| match error.position() {
            None => error.at(Some(Position::of(caller))),
            Some(_) => error,
        })
    }

    /// Its executable, which [`Options::cache`] has in memory if an equal definition was compiled for the same device
    /// and options. With open sizes, kernels are compiled once for each set of shapes that it is run on.
    #[track_caller]
    pub fn compile(&self, device: Device, options: &Options) -> Result<Executable> {
        let recording = self.recording()?;
        if recording.outputs.is_empty() {
            let error = Error::new(ErrorKind::Usage, "the definition has no result; name one with `output`");
            return Err(error.at(Some(Position::of(Location::caller()))));
        }
        Ok(executables::find_or_compile(&recording, device, options)?.with_origin(recording))
    }

    /// The same computation as the function `main` of a StableHLO module. An open size is a dynamic one.
    pub fn to_module(&self) -> Result<Module> {
        lower::to_module(&*self.recording()?)
    }

    /// The source of a Rust function that records an equal definition, for a bug report.
    pub fn to_rust(&self) -> Result<String> {
        Ok(rust::source(&*self.recording()?).to_string())
    }

    fn state(&self) -> MutexGuard<'_, Result<Arc<Recording>>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn recording(&self) -> Result<Arc<Recording>> {
        self.state().clone()
    }

    fn id_of(&self, value: Value<'_>) -> Result<Id, Mistake> {
        let foreign = || Mistake(ErrorKind::Usage, "a value belongs to another definition".into());
        std::ptr::eq(self, value.definition).then_some(value.id).ok_or_else(foreign)
    }

    #[track_caller]
    fn record(&self, op: Op, arguments: &[Argument<'_>]) -> Value<'_> {
        let caller = Location::caller();
        self.edit(|recording| {
            let operand = |argument: &Argument<'_>| match *argument {
                Argument::Value(value) => self.id_of(value),
                Argument::Number(number) => {
                    let peer = arguments[op.first_peer()..].iter().find_map(Argument::value);
                    let untyped = || Mistake(ErrorKind::Type, "two numbers have no type; make one a `constant`".into());
                    let element = recording.types[self.id_of(peer.ok_or_else(untyped)?)?].element();
                    recording.push_constant(number.to_scalar(element)?, caller)
                }
            };
            let operands = arguments.iter().map(operand).collect::<Result<_, _>>()?;
            recording.push(op, operands, caller)
        })
    }

    /// After a mistake nothing is recorded, and no value is looked at again.
    #[track_caller]
    fn edit(&self, edit: impl FnOnce(&mut Recording) -> Result<Id, Mistake>) -> Value<'_> {
        let mut state = self.state();
        if let Ok(recording) = &mut *state {
            match edit(Arc::make_mut(recording)).and_then(|id| self.check_length(recording).map(|()| id)) {
                Ok(id) => return Value { definition: self, id },
                Err(mistake) => *state = Err(mistake.at(Location::caller())),
            }
        }
        Value { definition: self, id: Id::MAX }
    }

    fn check_length(&self, recording: &Recording) -> Result<(), Mistake> {
        if recording.records.len() <= self.max_length {
            return Ok(());
        }
        let remedy = "if that is meant, start it with a higher `FusionDefinition::with_max_length`";
        Err(Mistake(ErrorKind::Limit, format!("the definition has more than {} values; {remedy}", self.max_length)))
    }
}

impl Default for FusionDefinition {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for FusionDefinition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_module() {
            Ok(module) => module.fmt(f),
            Err(error) => writeln!(f, "// {error}"),
        }
    }
}

impl fmt::Debug for FusionDefinition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.recording().map(|recording| recording.records.len());
        f.debug_struct("FusionDefinition").field("length", &length).finish_non_exhaustive()
    }
}
