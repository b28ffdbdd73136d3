//! Tensors that stay on a device between calls.

use std::fmt;

use hlo_exec::Array;

use super::{Tensor, TensorType};
use crate::device::{run_error, shared_device};
use crate::{Device, Result};

/// An array in a device's memory, which [`Executable::run_on_device`](crate::Executable::run_on_device) takes and
/// gives. It never changes, cloning is cheap, and the last clone frees its memory, or gives that back to the
/// executable whose result it is.
///
/// ```
/// use hlo::{Device, Tensor};
///
/// let weights = Tensor::from_slice(&[2], &[0.5f32, 2.0])?;
/// let on_device = weights.to_device(Device::Cpu)?;
/// assert_eq!(on_device.to_host()?, weights);
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone)]
pub struct DeviceTensor {
    pub(crate) ty: TensorType,
    pub(crate) device: hlo_runtime::Device,
    pub(crate) array: Array,
}

impl Tensor {
    /// A copy on `device`. The CPU and the interpreter share one memory.
    pub fn to_device(&self, device: Device) -> Result<DeviceTensor> {
        DeviceTensor::upload(self, &shared_device(device)?)
    }
}

impl DeviceTensor {
    pub(crate) fn upload(tensor: &Tensor, device: &hlo_runtime::Device) -> Result<Self> {
        let array = Array::upload(device, &tensor.0).map_err(|error| run_error(error, None))?;
        Ok(Self { ty: tensor.ty(), device: device.clone(), array })
    }

    /// A copy on the host.
    pub fn to_host(&self) -> Result<Tensor> {
        self.array.download(&self.device, &self.ty.0).map(Tensor).map_err(|error| run_error(error, None))
    }

    /// Its type, in which every size is known.
    pub fn ty(&self) -> TensorType {
        self.ty.clone()
    }

    /// The size of each axis.
    pub fn shape(&self) -> Vec<usize> {
        self.ty.shape().into_iter().flatten().collect()
    }

    /// `cpu`, or the name that the CUDA driver gives its device.
    pub fn device_name(&self) -> &str {
        self.device.name()
    }
}

impl fmt::Debug for DeviceTensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.ty, self.device_name())
    }
}
