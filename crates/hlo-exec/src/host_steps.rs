//! The steps that run on the host whatever the device is: library calls, and interpreted ops.

use hlo_eval::{Datum, Print};
use hlo_ir::{Function, Module, Type};
use hlo_runtime::{Buffer, Device, Span};
use smallvec::SmallVec;

use crate::array::download;
use crate::error::{Error, Result};
use crate::library::PreparedCall;

pub(crate) type Spans<'a> = SmallVec<[Span<'a>; 6]>;

/// # Safety
///
/// No other thread writes `operands`, and nothing else uses or overlaps `results` and `scratch`.
pub(crate) unsafe fn call_library(
    device: &Device,
    call: &PreparedCall,
    [operands, results]: [&[Span]; 2],
    scratch: Span,
) -> Result<()> {
    // SAFETY: host memory is initialised, and the caller's contract.
    let read = |span: &Span| span.host_pointer().map(|at| unsafe { std::slice::from_raw_parts(at, span.bytes()) });
    // SAFETY: as above.
    let written =
        |span: &Span| span.host_pointer().map(|at| unsafe { std::slice::from_raw_parts_mut(at, span.bytes()) });
    let on_host = |operands: &[Span], results: &[Span], scratch: Span| -> Result<()> {
        let operands: SmallVec<[_; 6]> = operands.iter().map(read).collect::<hlo_runtime::Result<_>>()?;
        let mut results: SmallVec<[_; 6]> = results.iter().map(written).collect::<hlo_runtime::Result<_>>()?;
        call.run(&operands, &mut results, written(&scratch)?);
        Ok(())
    };
    if matches!(device, Device::Host) {
        return on_host(operands, results, scratch);
    }
    let sizes = operands.iter().chain(results).map(|span| span.bytes()).chain([call.scratch_bytes]);
    let buffers = sizes.map(|bytes| Device::Host.allocate(bytes)).collect::<hlo_runtime::Result<Vec<Buffer>>>()?;
    let copies = Spans::from_iter(buffers.iter().map(Span::from));
    let (inputs, rest) = copies.split_at(operands.len());
    for (copy, operand) in inputs.iter().zip(operands) {
        device.download(written(copy)?, *operand)?;
    }
    on_host(inputs, &rest[..results.len()], rest[results.len()])?;
    // SAFETY: the caller's contract.
    results.iter().zip(rest).try_for_each(|(result, copy)| Ok(unsafe { device.write(*result, read(copy)?) }?))
}

/// `function` is one op of `module`, and `draws` counts the random numbers of the run.
///
/// # Safety
///
/// No other thread uses `results`.
pub(crate) unsafe fn interpret(
    device: &Device,
    (module, function): (&Module, &Function),
    [operands, results]: [&[Span]; 2],
    draws: &mut u64,
    print: Print,
) -> Result<()> {
    let (mut operands, mut results) = (operands.iter().copied(), results.iter().copied());
    let arguments = function.arguments(function.body()).iter();
    let arguments = arguments.map(|it| read(device, &mut operands, function.ty(*it))).collect::<Result<_>>()?;
    let values = hlo_eval::call_as_part(module, function, arguments, draws, print)
        .map_err(|error| Error::Run { location: error.location, message: error.message })?;
    values.iter().try_for_each(|value| write(device, &mut results, value))
}

/// Takes a span for each tensor in `ty`.
fn read(device: &Device, spans: &mut dyn Iterator<Item = Span<'_>>, ty: &Type) -> Result<Datum> {
    match ty.stored() {
        Type::Tensor(ty) => download(device, spans.next().expect("each tensor has a slot"), &ty).map(Datum::Tensor),
        Type::Tuple(members) => {
            members.iter().map(|it| read(device, spans, it)).collect::<Result<_>>().map(Datum::Tuple)
        }
        _ => Ok(Datum::Token),
    }
}

/// Takes a span for each tensor in `datum`.
fn write(device: &Device, spans: &mut dyn Iterator<Item = Span<'_>>, datum: &Datum) -> Result<()> {
    match datum {
        Datum::Tensor(tensor) => {
            // SAFETY: a plan writes only the run's own memory.
            Ok(unsafe { device.write(spans.next().expect("each tensor has a slot"), &tensor.to_bytes()) }?)
        }
        Datum::Tuple(members) => members.iter().try_for_each(|member| write(device, spans, member)),
        Datum::Token => Ok(()),
    }
}
