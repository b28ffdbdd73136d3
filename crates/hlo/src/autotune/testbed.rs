//! One fusion's buffers on a device, with random operands, and several kernels that can run on them.

use std::time::{Duration, Instant};

use hlo_exec::LoadedKernel;
use hlo_ir::{Literal, Value};
use hlo_runtime::{Buffer, Device, Span};

use crate::codegen::{Binary, FusionUnit, Unit, load};
use crate::device::device_error;
use crate::tensor::{StatedRange, random_tensor};
use crate::{Result, Tensor, TensorType};

/// The kernels take turns, so that a change of clocks falls on all. They do so for this long, within these rounds.
const MEASURED: Duration = Duration::from_millis(100);
const ROUNDS: std::ops::RangeInclusive<usize> = 3..=51;
/// After its first round, a kernel that takes so many times as long as the fastest is timed no more.
const HOPELESS: u32 = 2;

pub(super) struct Testbed<'a> {
    unit: FusionUnit<'a>,
    device: &'a Device,
    kernels: Vec<LoadedKernel>,
    arguments: Vec<Buffer>,
    results: Vec<(Buffer, TensorType)>,
    scratch: Buffer,
}

impl<'a> Testbed<'a> {
    pub fn new(unit: FusionUnit<'a>, binaries: &[&Binary], device: &'a Device) -> Result<Self> {
        let (function, allocate) = (unit.function, |bytes| device.allocate(bytes).map_err(device_error));
        let ty = |value: &Value| TensorType(function.tensor_type(*value).clone());
        // A kernel may rely on the range of an index.
        let argument = |(place, value)| {
            let tensor = random_tensor(&ty(value), StatedRange::of(function, place), 0, place)?;
            let bytes = tensor.to_bytes()?;
            let mut buffer = allocate(bytes.len())?;
            device.upload(&mut buffer, &bytes).map(|()| buffer).map_err(device_error)
        };
        let result = |value| Ok((allocate(ty(value).0.byte_size().unwrap_or(usize::MAX))?, ty(value)));
        let load = |binary: &&Binary| Ok(load(device, &[Unit::Fusion(unit)], std::slice::from_ref(*binary))?.remove(0));
        Ok(Self {
            unit,
            device,
            kernels: binaries.iter().map(load).collect::<Result<_>>()?,
            arguments: function.arguments(function.body()).iter().enumerate().map(argument).collect::<Result<_>>()?,
            results: function.returned(function.body()).iter().map(result).collect::<Result<_>>()?,
            scratch: allocate(binaries.iter().map(|binary| binary.scratch_bytes).max().unwrap_or(0))?,
        })
    }

    /// The median time of each kernel, unless its results differ from those of the one at `reference`.
    pub fn time_all(&mut self, reference: usize) -> Result<Vec<Option<Duration>>> {
        let (expected, tolerance, mut times) = (self.results_of(reference)?, self.tolerance(), Vec::new());
        for place in 0..self.kernels.len() {
            let is_near = |(found, expected): (&Tensor, &Tensor)| {
                found == expected || found.deviation(expected) <= Some(tolerance)
            };
            let agrees = place == reference || self.results_of(place)?.iter().zip(&expected).all(is_near);
            times.push(if agrees { vec![self.run(place)?] } else { Vec::new() });
        }
        let (fastest, start) = (times.iter().flatten().copied().min().unwrap_or_default(), Instant::now());
        for _ in (1..*ROUNDS.end()).take_while(|round| round < ROUNDS.start() || start.elapsed() < MEASURED) {
            for (place, times) in times.iter_mut().enumerate() {
                if times.first().is_some_and(|first| place == 0 || *first <= HOPELESS * fastest) {
                    times.push(self.run(place)?);
                }
            }
        }
        times.iter_mut().for_each(|times| times.sort_unstable());
        Ok(times.iter().map(|times| times.get(times.len() / 2).copied()).collect())
    }

    /// Schedules sum in different orders, and that may move a value of the narrowest float type by its last place.
    fn tolerance(&self) -> f64 {
        let function = self.unit.function;
        let values = function.ops(function.body()).flat_map(|op| function.results(op));
        let bits =
            values.filter_map(|it| Some(function.tensor_type(it).element().real_part().float_format()?.mantissa_bits));
        bits.min().map_or(0.0, |bits| if bits > 10 { 1024.0 } else { 4.0 } * 0.5f64.powi(bits as i32))
    }

    fn results_of(&mut self, place: usize) -> Result<Vec<Tensor>> {
        // What a kernel fails to write must not be left from another.
        for (buffer, _) in &mut self.results {
            self.device.upload(buffer, &vec![0x7f; buffer.bytes()]).map_err(device_error)?;
        }
        self.run(place)?;
        let download = |(buffer, ty): &(Buffer, TensorType)| {
            let mut bytes = vec![0; buffer.bytes()];
            self.device.download(&mut bytes, buffer).map_err(device_error)?;
            Ok(Tensor(Literal::from_bytes(ty.0.clone(), bytes).expect("the buffer was sized for the type")))
        };
        self.results.iter().map(download).collect()
    }

    #[expect(unsafe_code, reason = "it launches kernels outside a plan")]
    fn run(&self, place: usize) -> Result<Duration> {
        let (device, kernel) = (self.device, &self.kernels[place]);
        let mut spans =
            Vec::from_iter(self.arguments.iter().chain(self.results.iter().map(|it| &it.0)).map(Span::from));
        for alias in self.unit.aliases {
            let result = spans[self.arguments.len() + alias.result];
            // SAFETY: they are two buffers of one size, which only this thread has.
            unsafe { device.copy(result, std::mem::replace(&mut spans[alias.argument], result)) }
                .map_err(device_error)?;
        }
        spans.extend((kernel.scratch_bytes > 0).then(|| Span::from(&self.scratch)));
        // SAFETY: the buffers have the types of the unit's signature, and its integers are within their ranges.
        let launch = || kernel.launches.iter().try_for_each(|it| unsafe { device.launch(it, spans.iter().copied()) });
        device.time(launch).map_err(device_error)
    }
}
