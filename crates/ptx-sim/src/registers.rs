//! A warp's registers, and the loop that applies an operation to its lanes.
//!
//! A register holds 64 bits in each lane. Bits beyond its declared width mean nothing: readers drop them.

use std::ops::{Index, IndexMut};

pub const WARP_SIZE: usize = 32;

/// One bit for each lane of a warp.
pub type Mask = u32;
pub type Lanes = [u64; WARP_SIZE];

/// A slot in [`Registers`]. Constants and special registers have slots too, so every operand is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u32);

/// Aligned so that no vector access straddles cache lines.
#[derive(Clone)]
#[repr(align(64))]
struct Slot(Lanes);

pub struct Registers(Vec<Slot>);

impl Registers {
    pub fn new(initial: &[u64]) -> Registers {
        Registers(initial.iter().map(|&value| Slot([value; WARP_SIZE])).collect())
    }

    /// The lanes in which a predicate holds.
    pub fn truth(&self, predicate: Reg) -> Mask {
        low_bits(&self[predicate])
    }

    /// Sets `reg` in each lane of `mask`.
    #[inline]
    pub fn set(&mut self, reg: Reg, mask: Mask, value: impl Fn(usize) -> u64) {
        let target = &mut self[reg];
        if mask == Mask::MAX {
            target.iter_mut().enumerate().for_each(|(lane, target)| *target = value(lane));
        } else {
            lanes(mask).for_each(|lane| target[lane] = value(lane));
        }
    }
}

impl Index<Reg> for Registers {
    type Output = Lanes;

    #[inline]
    fn index(&self, reg: Reg) -> &Lanes {
        &self.0[reg.0 as usize].0
    }
}

impl IndexMut<Reg> for Registers {
    #[inline]
    fn index_mut(&mut self, reg: Reg) -> &mut Lanes {
        &mut self.0[reg.0 as usize].0
    }
}

/// The lanes of `mask`, lowest first.
#[inline]
pub fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[inline]
pub fn first_lane(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % WARP_SIZE
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn low_bits(values: &Lanes) -> Mask {
    values.iter().enumerate().fold(0, |mask, (lane, value)| mask | (*value as Mask & 1) << lane)
}

/// Computes `outputs = operation(inputs)` in each lane of `mask`. Idle lanes are computed too, so that the loop
/// vectorises: `operation` must accept any bits.
#[multiversion::multiversion(targets("x86_64+avx2+fma+bmi2"))]
pub fn lanewise<const N: usize, const M: usize, F: Fn([u64; N]) -> [u64; M] + Copy>(
    registers: &mut Registers,
    mask: Mask,
    outputs: [Reg; M],
    inputs: [Reg; N],
    operation: F,
) {
    let inputs = inputs.map(|input| &registers[input]);
    let mut results = [[0; WARP_SIZE]; M];
    for lane in 0..WARP_SIZE {
        for (result, value) in results.iter_mut().zip(operation(each(inputs, |input| input[lane]))) {
            result[lane] = value;
        }
    }
    for (output, result) in outputs.into_iter().zip(&results) {
        let target = &mut registers[output];
        if mask == Mask::MAX {
            *target = *result;
        } else {
            lanes(mask).for_each(|lane| target[lane] = result[lane]);
        }
    }
}

/// `array::map`, but sure to be inlined: a call in the loop over lanes would keep it from vectorising.
#[inline(always)]
pub fn each<const N: usize, T: Copy, R: Copy + Default>(items: [T; N], f: impl Fn(T) -> R) -> [R; N] {
    let mut results = [R::default(); N];
    for index in 0..N {
        results[index] = f(items[index]);
    }
    results
}

/// A Rust type that a lane can be read as and written from.
pub trait Value: Copy + Default + 'static {
    fn from_lane(raw: u64) -> Self;
    fn to_lane(self) -> u64;
}

macro_rules! values {
    ($($($ty:ty),+: |$raw:ident| $read:expr, |$value:ident| $write:expr;)+) => {$($(
        impl Value for $ty {
            #[inline]
            fn from_lane($raw: u64) -> Self {
                $read
            }

            #[inline]
            fn to_lane(self) -> u64 {
                let $value = self;
                $write
            }
        }
    )+)+};
}

values! {
    i16, u16, i32, u32, i64: |raw| raw as Self, |value| value as u64;
    u64: |raw| raw, |value| value;
    bool: |raw| raw & 1 != 0, |value| value.into();
    // The device's single-precision unit yields only one NaN.
    f32: |raw| f32::from_bits(raw as u32), |value| if value.is_nan() { 0x7fff_ffff } else { value.to_bits() }.into();
    f64: |raw| f64::from_bits(raw), |value| value.to_bits();
}

#[derive(Clone, Copy)]
pub struct Guard {
    pub predicate: Reg,
    pub negated: bool,
}
