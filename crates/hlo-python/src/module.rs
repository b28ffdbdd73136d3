//! Modules, and the executables that they compile to.

use std::sync::Arc;

use hlo::{LocationStyle, Options, Pipeline, PrintOptions};
use pyo3::prelude::*;

use crate::array::Array;
use crate::boundary::{bare_exception, exception, interruptible, parsed};

#[pyclass(frozen, module = "hlo._native")]
pub struct Module(pub Arc<hlo::Module>);

pub fn options(fp: &str) -> PyResult<Options> {
    let mut options = Options::default();
    options.fp = parsed(fp)?;
    Ok(options)
}

impl Module {
    fn work<T: Send + 'static>(
        &self,
        python: Python,
        work: impl FnOnce(&hlo::Module) -> hlo::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let module = self.0.clone();
        interruptible(python, move || work(&module))?.map_err(exception)
    }
}

#[pymethods]
impl Module {
    #[new]
    fn new(python: Python, name: String, bytes: pyo3::pybacked::PyBackedBytes) -> PyResult<Self> {
        Ok(Self(Arc::new(interruptible(python, move || hlo::Module::parse(&name, bytes))?.map_err(exception)?)))
    }

    /// The standard pipeline if `optimizes`, and then `passes`. Gives the result, the notes and the remarks.
    fn run(
        &self,
        python: Python,
        optimizes: bool,
        passes: &str,
        fp: &str,
        remarks: bool,
    ) -> PyResult<(Self, Vec<String>, Vec<String>)> {
        let first = if optimizes { Pipeline::standard() } else { Pipeline::default() };
        let (pipeline, mut options) = (first.then(Pipeline::parse(passes).map_err(exception)?), options(fp)?);
        options.remarks = remarks;
        self.work(python, move |module| {
            let mut module = module.clone();
            let report = pipeline.run(&mut module, &options)?;
            Ok((
                Self(Arc::new(module)),
                report.notes().collect(),
                report.remarks().map(|remark| remark.to_string()).collect(),
            ))
        })
    }

    fn print(&self, python: Python, generic: bool, locations: bool) -> PyResult<String> {
        let mut options = PrintOptions::default();
        (options.generic, options.locations) =
            (generic, if locations { LocationStyle::Aliased } else { LocationStyle::Omitted });
        self.work(python, move |module| Ok(module.print(&options)))
    }

    /// A portable artifact if there is a `version`.
    fn encode(&self, python: Python, version: Option<&str>) -> PyResult<Vec<u8>> {
        let version = version.map(parsed).transpose()?;
        self.work(python, move |module| {
            version.map_or_else(|| module.to_bytecode(), |version| module.to_portable(version))
        })
    }

    fn op_counts(&self) -> std::collections::BTreeMap<&str, usize> {
        self.0.op_counts()
    }

    fn compile(&self, python: Python, entry: String, device: &str, fp: &str) -> PyResult<Executable> {
        let (device, options) = (parsed(device)?, options(fp)?);
        self.work(python, move |module| hlo::Executable::compile(module, &entry, device, &options))
            .map(|it| Executable(it, exception))
    }
}

#[pyfunction]
pub fn cost_table(python: Python, before: &Module, after: &Module) -> PyResult<String> {
    let before = before.0.clone();
    after.work(python, move |after| Ok(hlo_cli::opt::cost_table(Some(&before.cost()), &after.cost())))
}

/// With the way that its errors are shown.
#[pyclass(frozen, module = "hlo._native")]
pub struct Executable(hlo::Executable, fn(hlo::Error) -> PyErr);

impl Executable {
    pub fn of_definition(executable: hlo::Executable) -> Self {
        Self(executable, bare_exception)
    }
}

#[pymethods]
impl Executable {
    fn run(&self, python: Python, inputs: Vec<PyRef<Array>>) -> PyResult<Vec<Array>> {
        let (executable, inputs) = (self.0.clone(), Vec::from_iter(inputs.iter().map(|input| input.0.clone())));
        let results =
            interruptible(python, move || executable.run_donating_observed(inputs, |print| eprintln!("{print}")))?;
        Ok(results.map_err(self.1)?.into_iter().map(Array).collect())
    }

    #[getter]
    fn input_elements(&self) -> Vec<&str> {
        self.0.input_types().iter().map(hlo::TensorType::element_name).collect()
    }

    #[getter]
    fn device(&self) -> &'static str {
        if ["cpu", "interp"].contains(&self.0.device_name()) { "cpu" } else { "cuda" }
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }
}
