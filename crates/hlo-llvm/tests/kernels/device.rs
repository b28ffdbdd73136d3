//! The places where a test can run a kernel. Arrays are the bits of each element.
#![expect(unsafe_code, reason = "it calls generated code")]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use hlo_kernel::ir::{Buffer, Kernel, Prim, Space};
use hlo_kernel::{Builder, Val};
use hlo_llvm::{HostCode, Processor};
use hlo_target::GpuArch;
use ptx_sim::{Arch, Launch};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Device {
    Host,
    /// This machine, using only what every x86-64 has.
    Baseline,
    Simulator,
}

pub const DEVICES: [Device; 3] = [Device::Host, Device::Baseline, Device::Simulator];
const SYMBOL: &str = "hlo_test";

impl Device {
    /// Gives the contents of the last argument, which follows `inputs`.
    pub fn run(self, kernel: &Kernel, inputs: &[&[u64]]) -> Vec<u64> {
        let pack = |(bits, buffer): (&&[u64], &Buffer)| -> Vec<u8> {
            bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(buffer.prim.bytes() as usize)).collect()
        };
        let mut arrays: Vec<_> = inputs.iter().zip(&kernel.buffers).map(pack).collect();
        let output = &kernel.buffers[inputs.len()];
        arrays.push(vec![0; output.len as usize * output.prim.bytes() as usize]);
        match self {
            Self::Host => on_host(kernel, &Processor::host(), &mut arrays),
            Self::Baseline => on_host(kernel, &Processor { name: "x86-64".into(), features: "".into() }, &mut arrays),
            Self::Simulator => on_simulator(kernel, &mut arrays),
        }
        let unpack = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
        arrays[inputs.len()].chunks(output.prim.bytes() as usize).map(unpack).collect()
    }

    /// Applies `function` to arrays of one length, `lanes` elements at a time, and gives an array for each result.
    pub fn map(
        self,
        lanes: u32,
        inputs: &[(Prim, &[u64])],
        result: Prim,
        function: impl for<'k> Fn(&[Val<'k>]) -> Vec<Val<'k>>,
    ) -> Vec<Vec<u64>> {
        let threads = if self == Self::Simulator { GpuArch::WARP } else { 1 };
        let len = inputs[0].1.len();
        let blocks = len.div_ceil((lanes * threads) as usize) as i64;
        let padded = blocks * i64::from(lanes * threads);
        let k = Builder::default();
        let sources: Vec<_> = inputs.iter().map(|input| k.buffer(Space::Input, input.0, padded)).collect();
        let output = k.buffer(Space::Output, result, 0);
        let offset = (k.block(Prim::I32) * i64::from(threads) + k.thread(Prim::I32)) * i64::from(lanes);
        let operands: Vec<_> = sources.iter().map(|source| k.load_run(*source, offset, lanes, lanes.into())).collect();
        let results = function(&operands);
        for (index, value) in (0..).zip(&results) {
            k.store(output, offset + index * padded, *value, lanes.into());
        }
        let count = results.len() as i64;
        let mut kernel = k.finish(blocks, threads);
        kernel.buffers[inputs.len()].len = count * padded;
        let pad = |input: &(Prim, &[u64])| input.1.iter().copied().cycle().take(padded as usize).collect::<Vec<_>>();
        let arrays: Vec<_> = inputs.iter().map(pad).collect();
        let all = self.run(&kernel, &arrays.iter().map(Vec::as_slice).collect::<Vec<_>>());
        all.chunks(padded as usize).map(|array| array[..len].to_vec()).collect()
    }
}

pub fn on_host(kernel: &Kernel, processor: &Processor, arrays: &mut [Vec<u8>]) {
    let objects = hlo_llvm::objects(&[(SYMBOL, kernel)], processor).unwrap();
    // SAFETY: the object has just been compiled.
    let code = unsafe { HostCode::load([(SYMBOL, objects[0].as_slice())]) }.unwrap();
    let align = Buffer::ALIGN as usize;
    let mut rooms: Vec<_> = arrays.iter().map(|array| vec![0; array.len() + align]).collect();
    let mut addresses = Vec::new();
    let mut places = Vec::new();
    for (room, array) in rooms.iter_mut().zip(arrays.iter()) {
        let start = room.as_ptr().align_offset(align);
        room[start..][..array.len()].copy_from_slice(array);
        addresses.push(room[start..].as_mut_ptr());
        places.push(start..start + array.len());
    }
    for task in 0..kernel.blocks {
        // SAFETY: each buffer is aligned and has the length that the kernel declares.
        unsafe { code.functions()[0](addresses.as_ptr(), task) };
    }
    for ((array, room), place) in arrays.iter_mut().zip(&rooms).zip(places) {
        array.copy_from_slice(&room[place]);
    }
}

fn on_simulator(kernel: &Kernel, arrays: &mut [Vec<u8>]) {
    let ptx = hlo_llvm::ptx(&[(SYMBOL, kernel)], GpuArch::Sm80).unwrap();
    let mut device = ptx_sim::Device::new(Arch::SM_80);
    let module = device.load(&ptx).unwrap_or_else(|error| panic!("{ptx}\n{error}"));
    let addresses: Vec<_> = arrays.iter().map(|array| device.allocate(array.len() as u64).unwrap()).collect();
    let (output, inputs) = arrays.split_last_mut().unwrap();
    for (address, input) in addresses.iter().zip(&*inputs) {
        device.write(*address, input).unwrap();
    }
    let parameters: Vec<_> = addresses.iter().map(|address| address.to_le_bytes()).collect();
    let parameters: Vec<_> = parameters.iter().map(|bytes| bytes.as_slice()).collect();
    let shape = Launch::new([kernel.blocks as u32, 1, 1], [kernel.threads, 1, 1]);
    device.launch(module.kernel(SYMBOL).unwrap(), shape, &parameters).unwrap_or_else(|error| panic!("{ptx}\n{error}"));
    device.read(addresses[inputs.len()], output).unwrap();
}

/// The same well-mixed bits on every run.
pub fn random_bits() -> impl Iterator<Item = u64> {
    (0u64..).map(|index| BuildHasherDefault::<DefaultHasher>::new().hash_one(index))
}
