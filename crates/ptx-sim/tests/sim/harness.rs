//! Helpers for putting data and small kernels on a device.

use bytemuck::{Pod, bytes_of};
use ptx_sim::{Arch, Device, Error, Fault, Launch, Result};

pub fn upload<T: Pod>(device: &mut Device, values: &[T]) -> u64 {
    let address = device.allocate(size_of_val(values) as u64).unwrap();
    device.write(address, bytemuck::cast_slice(values)).unwrap();
    address
}

pub fn download<T: Pod>(device: &Device, address: u64, count: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); count];
    device.read(address, bytemuck::cast_slice_mut(&mut values)).unwrap();
    values
}

/// The line on which [`module`] puts the body.
pub const BODY_LINE: usize = 8;

/// A kernel `k` around `body`. `%t` is the thread, `%buffer` the parameter, and `%mine` the thread's word in it.
pub fn module(declarations: &str, body: &str) -> String {
    format!(
        ".version 8.0 /* a comment */
         .target sm_90a // another
         .address_size 64
         {declarations} .visible .entry k(.param .u64 pointer) {{
         .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %t, %r<4>; .reg .b64 %buffer, %mine, %d<4>;
         mov.u32 %t, %tid.x; ld.param.u64 %buffer, [pointer];
         mad.wide.u32 %mine, %t, 4, %buffer;
         {body}
         }}"
    )
}

/// Runs the kernel `k` on a buffer of `words` zeros, and returns the buffer.
pub fn run_shaped(ptx: &str, shape: Launch, words: usize) -> Result<Vec<u32>> {
    run_on(ptx, shape, &vec![0; words])
}

/// Runs the kernel `k` on a buffer that holds `words`, and returns the buffer.
pub fn run_on(ptx: &str, shape: Launch, words: &[u32]) -> Result<Vec<u32>> {
    let device = &mut Device::new(Arch::SM_90);
    let (buffer, module) = (upload(device, words), device.load(ptx)?);
    device.launch(module.kernel("k")?, shape, &[bytes_of(&buffer)])?;
    Ok(download(device, buffer, words.len()))
}

/// Runs `body` in one block, with a word for each thread.
pub fn run(threads: u32, body: &str) -> Result<Vec<u32>> {
    run_shaped(&module("", body), Launch::new([1; 3], [threads, 1, 1]), threads as usize)
}

/// Checks that `error` is this `fault`, in this thread, on the line after [`BODY_LINE`].
#[track_caller]
pub fn assert_placed(error: &Error, fault: Fault, thread: u32) {
    assert_eq!(error.fault, fault, "{error}");
    let place = format!("(kernel k, block [0, 0, 0], thread [{thread}, 0, 0], PTX line {})", BODY_LINE + 1);
    assert!(error.to_string().ends_with(&place), "{error}");
}

/// Scattered values from -4 to 4, whose products and sums are exact in any order.
pub fn small_integers(seed: u64, count: usize) -> Vec<f32> {
    let next = |state: &u64| Some(state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1));
    std::iter::successors(next(&seed), next).take(count).map(|state| ((state >> 40) % 9) as f32 - 4.0).collect()
}

/// The product of row-major matrices.
pub fn product(a: &[f32], b: &[f32], depth: usize) -> Vec<f32> {
    let columns = b.len() / depth;
    let element = |row: &[f32], column| (0..depth).map(|k| row[k] * b[k * columns + column]).sum();
    a.chunks(depth).flat_map(|row| (0..columns).map(move |column| element(row, column))).collect()
}

pub fn bf16(x: f32) -> u16 {
    half::bf16::from_f32(x).to_bits()
}
