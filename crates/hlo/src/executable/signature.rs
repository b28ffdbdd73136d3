//! The entry function's arguments, and whether inputs fit them.

use std::sync::Arc;

use hlo_ir::{Function, Type, Use, Value};

use super::Entry;
use crate::sizes::pick_types;
use crate::tensor::{StatedRange, describe_argument, random_tensor};
use crate::{Error, ErrorKind, Module, Position, Result, Tensor, TensorType};

#[derive(Clone)]
pub(super) struct Signature {
    name: Arc<str>,
    inputs: Arc<[TensorType]>,
    input_names: Arc<[Option<String>]>,
    ranges: Arc<[Option<StatedRange>]>,
    /// The module, while an argument has a size to pick.
    dynamic: Option<Arc<hlo_ir::Module>>,
    pub origin: Option<Arc<dyn Origin>>,
}

/// The Rust code that a function was made from, which errors name in place of its text.
pub(crate) trait Origin: Send + Sync {
    fn argument_position(&self, index: usize) -> Option<Position>;

    /// Takes types that each fit their argument, and tells whether they fit one another.
    fn check(&self, inputs: &[TensorType]) -> Result<()>;
}

impl Signature {
    pub fn of(entry: &Entry) -> Result<Self> {
        let (module, function) = (&entry.module, entry.function());
        let inputs = tensor_types(module, function, "argument", &function.signature().inputs)?;
        tensor_types(module, function, "result", &function.result_types)?;
        let ranges = (0..inputs.len()).map(|index| StatedRange::of(function, index)).collect();
        let dynamic = inputs.iter().any(|input| !input.0.is_static()).then(|| Arc::new(module.ir.clone()));
        let arguments = function.arguments(function.body()).iter();
        let input_names = arguments.map(|argument| name_of(module, function, *argument).map(String::from)).collect();
        Ok(Self { name: (**function.name()).into(), inputs: inputs.into(), input_names, ranges, dynamic, origin: None })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn inputs(&self) -> &[TensorType] {
        &self.inputs
    }

    pub fn input_name(&self, index: usize) -> Option<&str> {
        self.input_names.get(index)?.as_deref()
    }

    /// The types of the arguments, if all their sizes are known.
    pub fn static_inputs(&self) -> Option<Vec<Type>> {
        self.inputs.iter().map(|input| input.0.is_static().then(|| input.0.clone().into())).collect()
    }

    /// The same function, for inputs of these types alone.
    pub fn narrowed_to(&self, given: &[TensorType]) -> Self {
        Self { inputs: given.into(), dynamic: None, ..self.clone() }
    }

    pub fn check(&self, given: &[TensorType]) -> Result<()> {
        let (name, wanted, found) = (&self.name, self.inputs.len(), given.len());
        if wanted != found {
            let detail = match self.inputs.get(found) {
                Some(ty) => format!("{}, a {ty}, is missing", self.describe(found)),
                None => format!("input {wanted}, a {}, has no argument", given[wanted]),
            };
            let plural = if wanted == 1 { "" } else { "s" };
            let problem = format!("`@{name}` takes {wanted} argument{plural}, not {found}: {detail}");
            return Err(Error::new(ErrorKind::Input, problem));
        }
        for (index, (wanted, found)) in self.inputs.iter().zip(given).enumerate() {
            if wanted.0.element() != found.0.element() || !wanted.0.has_compatible_shape(&found.0) {
                return Err(self.argument_error(index, &format!("expected a {wanted}, found a {found}")));
            }
        }
        self.origin.as_ref().map_or(Ok(()), |origin| origin.check(given))
    }

    /// Holds an input that has passed [`Self::check`] to its argument's range. It is fetched only if there is one.
    pub fn check_range(&self, index: usize, input: impl FnOnce() -> Result<Tensor>) -> Result<()> {
        let Some(range) = self.ranges[index] else { return Ok(()) };
        range.violation(&input()?.0).map_or(Ok(()), |problem| Err(self.argument_error(index, &problem)))
    }

    pub fn random_inputs(&self, seed: u64) -> Result<Vec<Tensor>> {
        let draw = |(index, ty)| {
            let drawn = random_tensor(ty, self.ranges[index], seed, index);
            drawn.map_err(|error| self.argument_error(index, &format!("cannot make a random input: {error}")))
        };
        self.picked_inputs()?.iter().enumerate().map(draw).collect()
    }

    fn picked_inputs(&self) -> Result<Vec<TensorType>> {
        let Some(module) = &self.dynamic else { return Ok(self.inputs.to_vec()) };
        let entry = module.function(&self.name).expect("the signature was read from this function");
        let cannot = |problem| format!("cannot make random inputs for `@{}`: {problem}", self.name);
        let types = pick_types(module, entry).map_err(|problem| Error::new(ErrorKind::Input, cannot(problem)))?;
        Ok(types.iter().filter_map(Type::as_tensor).cloned().map(TensorType).collect())
    }

    pub fn argument_error(&self, index: usize, problem: &str) -> Error {
        Error::new(ErrorKind::Input, format!("{} of `@{}`: {problem}", self.describe(index), self.name))
            .at(self.origin.as_ref().and_then(|origin| origin.argument_position(index)))
    }

    fn describe(&self, index: usize) -> String {
        describe_argument(index, self.input_name(index))
    }
}

/// `types` are those of the arguments or the results of `entry`, as `role` says.
pub(super) fn tensor_types(module: &Module, entry: &Function, role: &str, types: &[Type]) -> Result<Vec<TensorType>> {
    let tensor = |(index, ty): (usize, &Type)| {
        let problem = || format!("{role} {index} of `@{}` is a {ty}, and an entry can have only tensors", entry.name());
        let refusal = || module.error_at(ErrorKind::Compile, &entry.location, problem());
        ty.stored().as_tensor().cloned().map(TensorType).ok_or_else(refusal)
    };
    types.iter().enumerate().map(tensor).collect()
}

/// For symbolic shapes, `jax.export` writes an entry with no names, which calls the function that has them.
fn name_of<'a>(module: &'a Module, function: &'a Function, argument: Value) -> Option<&'a str> {
    let name_inside = |by: &Use| {
        let callee = function.kind(by.op).callee().filter(|callee| &***callee == "_wrapped_jax_export_main")?;
        let callee = module.ir.function(callee)?;
        callee.argument_name(*callee.arguments(callee.body()).get(by.index as usize)?)
    };
    function.argument_name(argument).or_else(|| function.uses(argument).iter().find_map(name_inside))
}
