//! The reference interpreter as a device.

use std::sync::Arc;

use hlo_eval::{Datum, Print};
use hlo_ir::Literal;

use super::backend::{Backend, Binding, Counts};
use crate::codegen::require_llvm;
use crate::{Device, ErrorKind, Module, Options, Result, TensorType};

pub(super) struct Interpreter {
    module: Module,
    entry: String,
    warnings: Vec<String>,
}

struct Evaluation {
    interpreter: Arc<Interpreter>,
    inputs: Vec<Literal>,
    outputs: Vec<Literal>,
}

impl Interpreter {
    /// `entry` names a function of `module`.
    pub fn new(module: &Module, entry: &str) -> Result<Self> {
        module.check_calls([entry])?;
        Ok(Self { module: module.clone(), entry: entry.to_owned(), warnings: Vec::new() })
    }

    /// The interpreter if `device` names it, or leaves the choice open in a build that cannot generate code.
    pub fn if_chosen(module: &Module, entry: &str, device: Device, options: &Options) -> Result<Option<Self>> {
        match (device, require_llvm(ErrorKind::Device)) {
            (Device::Interp, _) => Ok(Some(Self::new(module, entry)?)),
            (Device::Auto, Err(error)) if options.fallback => {
                Ok(Some(Self::new(module, entry)?.warning(format!("`@{entry}` is interpreted: {error}"))))
            }
            (_, available) => available.map(|()| None),
        }
    }

    /// Says why the interpreter stands in for the device that was asked for.
    pub fn warning(self, warning: String) -> Self {
        Self { warnings: vec![warning], ..self }
    }
}

impl Backend for Interpreter {
    fn device_name(&self) -> &str {
        Device::Interp.name()
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn counts(&self) -> Counts {
        Counts::default()
    }

    fn specialize(self: Arc<Self>, _: &[TensorType]) -> Result<Arc<dyn Backend>> {
        Ok(self)
    }

    fn bind(self: Arc<Self>, inputs: Vec<Literal>) -> Result<Box<dyn Binding>> {
        Ok(Box::new(Evaluation { interpreter: self, inputs, outputs: Vec::new() }))
    }
}

impl Binding for Evaluation {
    fn run_printing(&mut self, print: Print) -> Result<()> {
        let Interpreter { module, entry, .. } = &*self.interpreter;
        let function = module.ir.function(entry).expect("the signature was read from this function");
        let inputs = self.inputs.iter().cloned().map(Datum::Tensor).collect();
        let results = hlo_eval::call_as_part(&module.ir, function, inputs, &mut 0, print)
            .map_err(|error| module.error_at(ErrorKind::Run, &error.location, error.message))?;
        self.outputs = results.into_iter().filter_map(|result| result.into_tensor().ok()).collect();
        Ok(())
    }

    fn outputs(&self) -> Result<Vec<Literal>> {
        Ok(self.outputs.clone())
    }
}
