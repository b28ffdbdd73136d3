//! Hands the plugin's callbacks to Python.

use std::sync::OnceLock;

use hlo::{Device, Tensor};
use pyo3::prelude::*;

use crate::array::Array;
use crate::boundary::exception;

static DISPATCHER: OnceLock<Py<PyAny>> = OnceLock::new();

/// `dispatcher` gets a list of the operands of each. Only the first call has an effect.
#[pyfunction]
pub fn set_callback_dispatcher(dispatcher: Py<PyAny>) {
    DISPATCHER.get_or_init(|| dispatcher);
    hlo_pjrt::set_callback_handler(|operands| {
        Python::attach(|python| dispatch(python, operands).map_err(|error| error.to_string()))
    });
}

fn dispatch(python: Python, operands: &[Tensor]) -> PyResult<()> {
    let arrays = operands
        .iter()
        .map(|it| it.to_device(Device::Cpu).map(Array).map_err(exception))
        .collect::<PyResult<Vec<_>>>()?;
    DISPATCHER.get().expect("it is set before the handler").call1(python, (arrays,)).map(drop)
}
