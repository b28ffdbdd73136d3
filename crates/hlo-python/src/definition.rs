//! Recording a definition. Each op raises its own mistake, so Python's traceback shows the line.

use std::sync::Arc;

use hlo::{Cache, DataType, ErrorKind, FusionDefinition};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex};

use crate::boundary::{bare_exception, interruptible, of_kind, parsed};
use crate::module::{Executable, Module, options};

#[pyclass(frozen, module = "hlo._native")]
pub struct Definition(Arc<FusionDefinition>);

#[pyclass(frozen, module = "hlo._native")]
pub struct Value {
    /// It borrows from `definition`, and is never given out.
    value: hlo::Value<'static>,
    definition: Arc<FusionDefinition>,
}

fn data_type(name: &str) -> PyResult<DataType> {
    let known = DataType::ALL.iter().find(|it| format!("{it:?}") == name);
    known.copied().ok_or_else(|| of_kind(ErrorKind::Type, format!("a definition has no type `{name}`")))
}

impl Value {
    fn of<'d>(definition: &'d Arc<FusionDefinition>, value: hlo::Value<'d>) -> PyResult<Self> {
        value.ty().map_err(bare_exception)?;
        // SAFETY: a value that has a type is of this definition, which the clone keeps at its address.
        let value = unsafe { std::mem::transmute::<hlo::Value<'d>, hlo::Value<'static>>(value) };
        Ok(Self { value, definition: definition.clone() })
    }

    fn next(&self, value: hlo::Value<'static>) -> PyResult<Self> {
        Self::of(&self.definition, value)
    }
}

#[pymethods]
impl Definition {
    #[new]
    fn new(max_length: usize) -> Self {
        Self(Arc::new(FusionDefinition::with_max_length(max_length)))
    }

    fn tensor(&self, element: &str, shape: Vec<Option<usize>>) -> PyResult<Value> {
        Value::of(&self.0, self.0.tensor(data_type(element)?, shape))
    }

    fn constant(&self, element: &str, number: &Bound<PyAny>) -> PyResult<Value> {
        let (definition, ty) = (&*self.0, data_type(element)?);
        let value = if number.is_instance_of::<PyBool>() {
            definition.constant(ty, number.extract::<bool>()?)
        } else if number.is_instance_of::<PyComplex>() {
            definition.constant(ty, [number.getattr("real")?.extract::<f64>()?, number.getattr("imag")?.extract()?])
        } else if let Ok(integer) = number.extract::<i64>() {
            definition.constant(ty, integer)
        } else {
            definition.constant(ty, number.extract::<f64>()?)
        };
        Value::of(&self.0, value)
    }

    fn output(&self, value: &Value) -> PyResult<()> {
        self.0.output(value.value);
        // Only a value of this definition can see its mistakes.
        if Arc::ptr_eq(&self.0, &value.definition) {
            Ok(())
        } else {
            self.0.to_rust().map(drop).map_err(bare_exception)
        }
    }

    fn to_module(&self) -> PyResult<Module> {
        Ok(Module(Arc::new(self.0.to_module().map_err(bare_exception)?)))
    }

    fn compile(&self, python: Python, device: &str, fp: &str) -> PyResult<Executable> {
        let (definition, device, options) = (self.0.clone(), parsed(device)?, options(fp)?);
        interruptible(python, move || definition.compile(device, &options))?
            .map(Executable::of_definition)
            .map_err(bare_exception)
    }
}

/// Calls the method of `$value` that is called `$name`.
macro_rules! by_name {
    ($name:ident, $value:expr, $arguments:tt, $($method:ident)*; $($other:literal => $result:expr,)*) => {
        match $name {
            $(stringify!($method) => $value.$method $arguments,)*
            $($other => $result,)*
            _ => return Err(of_kind(ErrorKind::Usage, format!("a definition has no such op as `{}`", $name))),
        }
    };
}

#[pymethods]
impl Value {
    #[getter]
    fn element(&self) -> PyResult<String> {
        Ok(format!("{:?}", self.value.data_type().map_err(bare_exception)?))
    }

    #[getter]
    fn shape(&self) -> PyResult<Vec<Option<usize>>> {
        Ok(self.value.ty().map_err(bare_exception)?.shape())
    }

    fn unary(&self, name: &str) -> PyResult<Self> {
        let x = self.value;
        self.next(by_name!(name, x, (),
            abs sign exp exp_m1 ln ln_1p sqrt rsqrt cbrt sin cos tan tanh sigmoid erf floor ceil round_ties_even is_finite real imag conj;
            "neg" => -x, "not" => !x,
        ))
    }

    fn binary(&self, name: &str, other: &Self) -> PyResult<Self> {
        use std::ops::*;
        let (x, y) = (self.value, other.value);
        self.next(by_name!(name, x, (y),
            add sub mul div rem bitand bitor bitxor shl shr complex pow atan2 maximum minimum matmul
            equal not_equal less less_equal greater greater_equal;
        ))
    }

    fn along_axes(&self, name: &str, axes: Vec<isize>) -> PyResult<Self> {
        self.next(
            by_name!(name, self.value, (&axes), sum product mean max min any all transpose expand_dims squeeze flip;),
        )
    }

    fn to_shape(&self, name: &str, shape: Vec<Option<usize>>) -> PyResult<Self> {
        self.next(by_name!(name, self.value, (shape), reshape broadcast_to;))
    }

    fn of_axis(&self, name: &str, axis: isize) -> PyResult<Self> {
        self.next(by_name!(name, self.value, (axis), size indices;))
    }

    fn cast(&self, element: &str) -> PyResult<Self> {
        self.next(self.value.cast(data_type(element)?))
    }

    fn select(&self, if_true: &Self, if_false: &Self) -> PyResult<Self> {
        self.next(self.value.select(if_true.value, if_false.value))
    }

    fn slice(&self, axis: isize, start: isize, stop: Option<isize>, step: usize) -> PyResult<Self> {
        let part = stop.map_or_else(|| self.value.slice(axis, start..), |stop| self.value.slice(axis, start..stop));
        self.next(if step == 1 { part } else { part.step_by(axis, step) })
    }

    fn pad(&self, axis: isize, before: usize, after: usize, fill: &Self) -> PyResult<Self> {
        self.next(self.value.pad(axis, before, after, fill.value))
    }

    fn concatenate(&self, axis: isize, others: Vec<PyRef<Self>>) -> PyResult<Self> {
        self.next(self.value.concatenate(axis, &Vec::from_iter(others.iter().map(|other| other.value))))
    }
}

/// How many definitions are kept, were found and were compiled; then the kernels on disk, and their bytes.
#[pyfunction]
pub fn cache_statistics() -> PyResult<(usize, usize, usize, usize, u64)> {
    let it = Cache::default().statistics().map_err(bare_exception)?;
    Ok((it.definitions, it.definition_hits, it.definition_misses, it.entries, it.bytes))
}

#[pyfunction]
pub fn reset_cache(python: Python) -> PyResult<()> {
    python.detach(|| Cache::default().reset()).map_err(bare_exception)
}
