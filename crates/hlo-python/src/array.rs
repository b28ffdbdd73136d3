//! A tensor on a device.

use hlo::{Device, DeviceTensor, Tensor};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::boundary::{exception, parsed};
use crate::dlpack;

#[pyclass(frozen, module = "hlo._native")]
pub struct Array(pub DeviceTensor);

#[pymethods]
impl Array {
    /// With `element`, the bits are taken as that type.
    #[staticmethod]
    fn from_dlpack(capsule: &Bound<PyAny>, device: &str, element: Option<&str>) -> PyResult<Self> {
        dlpack::import(capsule, parsed(device)?, element).map(Self)
    }

    #[staticmethod]
    fn from_number(number: &Bound<PyAny>, element: &str, device: &str) -> PyResult<Self> {
        let tensor = if let Ok(truth) = number.extract::<bool>() {
            Tensor::scalar(truth)
        } else if let Ok(integer) = number.extract::<i64>() {
            Tensor::scalar(integer)
        } else if let Ok(integer) = number.extract::<u64>() {
            Tensor::scalar(integer)
        } else if let Ok(real) = number.extract::<f64>() {
            Tensor::scalar(real)
        } else {
            Tensor::scalar([number.getattr("real")?.extract::<f64>()?, number.getattr("imag")?.extract()?])
        };
        tensor.cast(element).map_err(exception)?.to_device(parsed(device)?).map(Self).map_err(exception)
    }

    fn to_dlpack(&self, python: Python) -> PyResult<Py<PyAny>> {
        let on_host = if self.0.is_on_host() { self.0.clone() } else { self.copy(python, "cpu")?.0 };
        dlpack::export(python, on_host)
    }

    fn copy(&self, python: Python, device: &str) -> PyResult<Self> {
        let device: Device = parsed(device)?;
        python.detach(|| self.0.to_host()?.to_device(device)).map(Self).map_err(exception)
    }

    fn to_bytes<'p>(&self, python: Python<'p>) -> PyResult<Bound<'p, PyBytes>> {
        PyBytes::new_with(python, self.0.byte_size(), |bytes| self.0.copy_to(bytes).map_err(exception))
    }

    #[getter]
    fn shape(&self) -> Vec<usize> {
        self.0.shape()
    }

    #[getter]
    fn element(&self) -> String {
        self.0.ty().element_name().to_owned()
    }

    #[getter]
    fn device(&self) -> &'static str {
        if self.0.is_on_host() { Device::Cpu } else { Device::Cuda }.name()
    }

    #[getter]
    fn address(&self) -> u64 {
        self.0.address()
    }

    fn __str__(&self) -> PyResult<String> {
        Ok(self.0.to_host().map_err(exception)?.to_string())
    }
}
