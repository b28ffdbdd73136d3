//! The buffers of one execution, and how values get in and out of them.

use std::sync::Arc;

use hlo_eval::Datum;
use hlo_ir::{Literal, TensorType, Type};
use hlo_plan::Slot;
use hlo_runtime::{Buffer, Device};

use super::compiled::Compiled;
use super::load::device_error;
use crate::tensor::download;
use crate::{Error, ErrorKind, Result};

/// The buffer that a slot stands for at the moment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// Among [`Compiled::constants`], which every execution shares.
    Constant(usize),
    Own(usize),
    /// A tensor of the caller's, which others may be reading.
    Borrowed(usize),
    /// An input of a routine that has not been called yet.
    Unbound,
}

#[derive(Default)]
pub(super) struct Memory {
    buffers: Vec<Buffer>,
    borrowed: Vec<Arc<Buffer>>,
    bytes: u64,
}

impl Memory {
    /// A place for each slot of a routine, other than those that its caller lends.
    pub fn allocate(&mut self, program: &Compiled, routine: usize, lent: &[Slot]) -> Result<Vec<Place>> {
        let (plan, mut places) = (&program.plan.routines[routine], program.constant_places[routine].clone());
        let mut own = Vec::from_iter(places.iter().map(|place| *place == Place::Unbound));
        lent.iter().for_each(|slot| own[*slot] = false);
        for slot in (0..own.len()).filter(|slot| own[*slot]) {
            places[slot] = self.add(program, plan.buffer_bytes[slot]).map_err(|error| {
                let user = plan.launches().find(|(_, buffers)| buffers.contains(&slot));
                let Some((kernel, _)) = user else { return error };
                Error::new(error.kind(), format!("{error} for kernel `{}`", program.plan.kernels[kernel].name))
            })?;
        }
        Ok(places)
    }

    pub fn add(&mut self, program: &Compiled, bytes: usize) -> Result<Place> {
        check_room(&program.device, self.bytes.saturating_add(bytes as u64), program.memory_bytes)?;
        self.buffers.push(program.device.allocate(bytes).map_err(device_error)?);
        self.bytes += bytes as u64;
        Ok(Place::Own(self.buffers.len() - 1))
    }

    pub fn borrow(&mut self, buffer: &Arc<Buffer>) -> Place {
        self.borrowed.push(Arc::clone(buffer));
        Place::Borrowed(self.borrowed.len() - 1)
    }

    /// The buffer of each of `places`, to outlive the execution. The rest are freed.
    pub fn into_buffers(self, program: &Compiled, places: impl Iterator<Item = Place>) -> Result<Vec<Arc<Buffer>>> {
        let (device, own) = (&program.device, Vec::from_iter(self.buffers.into_iter().map(Arc::new)));
        let buffer = |place| match place {
            Place::Constant(constant) => {
                let constant = &program.constants[constant];
                let mut copy = device.allocate(constant.bytes())?;
                device.copy(&mut copy, constant, constant.bytes())?;
                device.synchronize().map(|()| Arc::new(copy))
            }
            Place::Borrowed(buffer) => Ok(Arc::clone(&self.borrowed[buffer])),
            _ => Ok(Arc::clone(&own[place.writable()])),
        };
        places.map(buffer).collect::<hlo_runtime::Result<_>>().map_err(device_error)
    }

    pub fn buffer<'a>(&'a self, program: &'a Compiled, place: Place) -> &'a Buffer {
        match place {
            Place::Constant(constant) => &program.constants[constant],
            Place::Borrowed(buffer) => &self.borrowed[buffer],
            _ => &self.buffers[place.writable()],
        }
    }

    pub fn copy(
        &mut self,
        program: &Compiled,
        on: &Device,
        to: Place,
        from: Place,
        bytes: usize,
    ) -> hlo_runtime::Result<()> {
        let from = match from {
            Place::Constant(constant) => &program.constants[constant],
            Place::Borrowed(buffer) => &*self.borrowed[buffer],
            _ => {
                let both = self.buffers.get_disjoint_mut([to.writable(), from.writable()]);
                let [to, from] = both.expect("no buffer is copied to itself");
                return on.copy(to, from, bytes);
            }
        };
        on.copy(&mut self.buffers[to.writable()], from, bytes)
    }

    /// Takes a place for each tensor in `datum`.
    pub fn write(&mut self, program: &Compiled, places: &mut dyn Iterator<Item = Place>, datum: &Datum) -> Result<()> {
        match datum {
            Datum::Tensor(tensor) => {
                let buffer = &mut self.buffers[places.next().expect("each tensor has a slot").writable()];
                program.device.upload(buffer, &tensor.to_bytes()).map_err(device_error)
            }
            Datum::Tuple(members) => members.iter().try_for_each(|member| self.write(program, places, member)),
            Datum::Token => Ok(()),
        }
    }

    /// Takes a place for each tensor in `ty`.
    pub fn read(&self, program: &Compiled, places: &mut dyn Iterator<Item = Place>, ty: &Type) -> Result<Datum> {
        match ty.stored() {
            Type::Tensor(ty) => {
                self.read_tensor(program, places.next().expect("each tensor has a slot"), &ty).map(Datum::Tensor)
            }
            Type::Tuple(members) => {
                members.iter().map(|member| self.read(program, places, member)).collect::<Result<_>>().map(Datum::Tuple)
            }
            _ => Ok(Datum::Token),
        }
    }

    pub fn read_tensor(&self, program: &Compiled, place: Place, ty: &TensorType) -> Result<Literal> {
        download(&program.device, self.buffer(program, place), ty)
    }
}

impl Place {
    fn writable(self) -> usize {
        let Self::Own(buffer) = self else { unreachable!("a plan writes only its own buffers") };
        buffer
    }
}

pub(crate) fn check_room(device: &Device, needed: u64, installed: u64) -> Result<()> {
    if needed <= installed {
        return Ok(());
    }
    let problem = format!("out of memory: {} has {installed} bytes, and cannot hold {needed}", device.name());
    Err(Error::new(ErrorKind::Device, problem))
}
