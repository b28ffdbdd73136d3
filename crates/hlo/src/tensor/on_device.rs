//! Tensors that stay on a device between calls.

use std::fmt;
use std::sync::Arc;

use hlo_ir::Literal;
use hlo_runtime::Buffer;

use super::{Tensor, TensorType};
use crate::executable::{check_room, device_error, shared_device};
use crate::{Device, Error, ErrorKind, Result};

/// An array in a device's memory, which [`Executable::run_on_device`](crate::Executable::run_on_device) takes and
/// gives. It never changes, cloning is cheap, and its memory is freed with the last clone.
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
    /// No work that writes it is pending, and it may be longer than the tensor.
    pub(crate) buffer: Arc<Buffer>,
}

impl Tensor {
    /// A copy on `device`. The CPU and the interpreter share one memory.
    pub fn to_device(&self, device: Device) -> Result<DeviceTensor> {
        DeviceTensor::upload(self, &shared_device(device)?)
    }
}

impl DeviceTensor {
    pub(crate) fn upload(tensor: &Tensor, device: &hlo_runtime::Device) -> Result<Self> {
        let size = tensor.ty().byte_size()?;
        check_room(device, size as u64, device.memory_bytes().map_err(device_error)?)?;
        let mut buffer = device.allocate(size).map_err(device_error)?;
        device.upload(&mut buffer, &tensor.to_bytes()?).map_err(device_error)?;
        Ok(Self { ty: tensor.ty(), device: device.clone(), buffer: Arc::new(buffer) })
    }

    /// A copy on the host.
    pub fn to_host(&self) -> Result<Tensor> {
        download(&self.device, &self.buffer, &self.ty.0).map(Tensor)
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

pub(crate) fn download(device: &hlo_runtime::Device, buffer: &Buffer, ty: &hlo_ir::TensorType) -> Result<Literal> {
    let mut bytes = hlo_eval::allocate(ty).map_err(|error| Error::new(ErrorKind::Run, format!("the host {error}")))?;
    device.download(&mut bytes, buffer).map_err(device_error)?;
    Ok(Literal::from_bytes(ty.clone(), bytes).expect("the bytes were counted from the type"))
}

impl fmt::Debug for DeviceTensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.ty, self.device_name())
    }
}
