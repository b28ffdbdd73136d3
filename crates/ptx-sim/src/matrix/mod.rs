//! What the matrix instructions compute, and where the elements of their matrices lie.
//!
//! Every shape is built from core matrices of eight rows of 16 bytes. In registers, a core matrix takes one register,
//! and each row four neighbouring lanes. A warp multiplies two by two cores of A with two of B into a [`Tile`].

mod descriptor;

use std::array::from_fn;

pub use descriptor::Descriptor;

use crate::registers::{Guard, Lanes, Reg, Registers, Value, each};

pub const ROW_BYTES: u64 = 16;
/// The bits of a single-precision value that count in tf32.
pub const TF32_MASK: u32 = !0x1fff;
/// Those that the tensor cores keep of a sum of 8-bit floats.
const FP8_SUM_MASK: u64 = !0x3ff;
/// The greatest K of any instruction.
const MAX_DEPTH: usize = 32;

pub type Row = [u32; 4];
pub type Core = [Row; 8];
/// Eight rows of A, or columns of B, indexed first by K. Single precision holds every input exactly.
pub type Panel = [[f32; 8]; MAX_DEPTH];
/// 16 rows by 8 columns of a result.
type Tile = [[f32; 8]; 16];

pub fn core_of(register: &Lanes) -> Core {
    from_fn(|row| from_fn(|word| register[4 * row + word] as u32))
}

/// Transposes a core matrix of 16-bit elements.
pub fn transpose(core: Core) -> Core {
    let halves: [[u16; 8]; 8] = bytemuck::cast(core);
    bytemuck::cast::<[[u16; 8]; 8], _>(from_fn(|row| from_fn(|column| halves[column][row])))
}

/// The type of the elements of A or B.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    F16,
    BF16,
    TF32,
    S8,
    U8,
    E4M3,
    E5M2,
}

impl Input {
    pub fn is_integer(self) -> bool {
        matches!(self, Input::S8 | Input::U8)
    }

    pub fn is_fp8(self) -> bool {
        matches!(self, Input::E4M3 | Input::E5M2)
    }

    /// The elements in a row of a core matrix.
    pub fn per_row(self) -> usize {
        match self {
            Input::TF32 => 4,
            Input::F16 | Input::BF16 => 8,
            Input::S8 | Input::U8 | Input::E4M3 | Input::E5M2 => 16,
        }
    }

    /// The values of core matrices that follow one another along K.
    pub fn unpack(self, cores: impl Iterator<Item = Core>) -> Panel {
        let halves = |word: u32| [word as u16, (word >> 16) as u16];
        match self {
            Input::F16 => unpack(cores, |word| each(halves(word), f16)),
            Input::BF16 => unpack(cores, |word| each(halves(word), |bits| f32::from_bits(u32::from(bits) << 16))),
            Input::TF32 => unpack(cores, |word| [f32::from_bits(word & TF32_MASK)]),
            Input::S8 => unpack(cores, |word| each(word.to_le_bytes(), |byte| (byte as i8).into())),
            Input::U8 => unpack(cores, |word| each(word.to_le_bytes(), f32::from)),
            Input::E4M3 => unpack(cores, |word| each(word.to_le_bytes(), e4m3)),
            Input::E5M2 => unpack(cores, |word| each(word.to_le_bytes(), |byte| f16(u16::from(byte) << 8))),
        }
    }

    /// The upper and lower rows of a fragment of A, whose registers alternate between them.
    pub fn unpack_a(self, registers: &Registers, fragment: &[Reg]) -> [Panel; 2] {
        [0, 1].map(|half| self.unpack(fragment[half..].iter().step_by(2).map(|&reg| core_of(&registers[reg]))))
    }
}

#[inline(always)]
fn f16(bits: u16) -> f32 {
    half::f16::from_bits(bits).to_f32_const()
}

/// It has no infinity, and its exponent's bias is 8 less than that of f16.
#[inline(always)]
fn e4m3(byte: u8) -> f32 {
    let (sign, magnitude) = (u16::from(byte & 0x80), u16::from(byte & 0x7f));
    if magnitude == 0x7f { f32::NAN } else { f16(sign << 8 | magnitude << 7) * 256.0 }
}

#[inline(always)]
fn unpack<const N: usize>(cores: impl Iterator<Item = Core>, values: impl Fn(u32) -> [f32; N]) -> Panel {
    let mut panel = [[0.0; 8]; MAX_DEPTH];
    for (core, part) in cores.zip(panel.chunks_exact_mut(4 * N)) {
        for word in 0..4 {
            for row in 0..8 {
                let values = values(core[row][word]);
                for element in 0..N {
                    part[word * N + element][row] = values[element];
                }
            }
        }
    }
    panel
}

/// The types and the K of a multiplication.
#[derive(Clone, Copy)]
pub struct Product {
    pub a: Input,
    pub b: Input,
    pub depth: usize,
    /// Whether an integer result is clamped, not wrapped.
    pub saturates: bool,
}

impl Product {
    /// Sets the four registers `d` to `a * b + c`, where a missing `c` is zero.
    pub fn accumulate(self, registers: &mut Registers, d: &[Reg], a: &[Panel; 2], b: &Panel, c: Option<&[Reg]>) {
        let sums = multiply(a, b, self.depth);
        let kept = if self.a.is_fp8() { FP8_SUM_MASK } else { u64::MAX };
        let c: [Lanes; 4] = from_fn(|index| c.map_or([0; _], |c| registers[c[index]]));
        for (index, (&reg, c)) in d.iter().zip(&c).enumerate() {
            let sum = |lane: usize| sums[lane / 4 + index / 2 * 8][lane % 4 * 2 + index % 2];
            // A sum of 32 products of bytes is below 2^24, so it is exact.
            registers[reg] = match (self.a.is_integer(), self.saturates) {
                (false, _) => from_fn(|lane| (f32::from_lane(c[lane]) + sum(lane)).to_lane() & kept),
                (true, false) => from_fn(|lane| (c[lane] as i32).wrapping_add(sum(lane) as i32).to_lane()),
                (true, true) => from_fn(|lane| (c[lane] as i32).saturating_add(sum(lane) as i32).to_lane()),
            };
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn multiply(a: &[Panel; 2], b: &Panel, depth: usize) -> Tile {
    let mut halves = [[[0f32; 8]; 8]; 2];
    for (sums, a) in halves.iter_mut().zip(a) {
        for (a, b) in a.iter().zip(b).take(depth) {
            for row in 0..8 {
                for column in 0..8 {
                    sums[row][column] = a[row].mul_add(b[column], sums[row][column]);
                }
            }
        }
    }
    bytemuck::cast(halves)
}

/// `mma.sync`: `d = a * b + c`.
pub struct Mma {
    pub product: Product,
    pub d: Vec<Reg>,
    pub a: Vec<Reg>,
    pub b: Vec<Reg>,
    pub c: Vec<Reg>,
}

impl Mma {
    pub fn run(&self, registers: &mut Registers) {
        let a = self.product.a.unpack_a(registers, &self.a);
        let b = self.product.b.unpack(self.b.iter().map(|&reg| core_of(&registers[reg])));
        self.product.accumulate(registers, &self.d, &a, &b, Some(&self.c));
    }
}

/// `wgmma.mma_async`: `d = a * b`, plus `d` where the predicate `accumulates` holds.
pub struct Wgmma {
    pub product: Product,
    pub d: Vec<Reg>,
    pub a: Source,
    pub b: InShared,
    pub accumulates: Guard,
    pub negated: bool,
}

pub enum Source {
    Registers(Vec<Reg>),
    Shared(InShared),
}

#[derive(Clone, Copy)]
pub struct InShared {
    pub descriptor: Reg,
    /// Whether the rows of its core matrices run along M or N, not along K.
    pub transposed: bool,
}
