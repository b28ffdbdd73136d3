//! Tensor maps: NVIDIA's limits on them, the 128 bytes that hold one here, and where the rows of a box lie.

use crate::{Fault, Result};

pub const BYTES: usize = 128;
pub const ALIGN: u64 = 64;
const MAX_RANK: usize = 5;
/// The unit of addresses, strides and swizzles.
const CHUNK_BYTES: u64 = 16;
/// Marks bytes that the driver wrote, since a GPU's are opaque.
const MAGIC: u32 = 0x544d_4150;
/// The bytes of each `CUtensorMapDataType` that moves its bits unchanged. Floats start at `FIRST_FLOAT`.
const ELEMENT_BYTES: [u64; 10] = [1, 2, 4, 4, 8, 8, 2, 4, 8, 2];
const FIRST_FLOAT: u32 = 6;

/// The arguments of `cuTensorMapEncodeTiled`, with its numbers for each choice. The fastest axis comes first.
#[derive(Clone, Debug, Default)]
pub struct TensorMap {
    pub data_type: u32,
    pub address: u64,
    pub sizes: Vec<u64>,
    /// In bytes, of all axes but the first.
    pub strides: Vec<u64>,
    pub box_sizes: Vec<u32>,
    pub swizzle: u32,
    pub fills_with_nan: bool,
}

/// The part of one row of a box that lies inside the tensor.
pub struct Row {
    /// From the start of the box, before the swizzle.
    pub offset: usize,
    pub address: u64,
    pub bytes: usize,
}

impl TensorMap {
    /// What a kernel takes as a parameter.
    pub fn encode(&self) -> Result<[u8; BYTES]> {
        self.check()?;
        let rank = self.sizes.len();
        let mut words = [0u64; BYTES / 8];
        let choices = [self.data_type as u8, rank as u8, self.swizzle as u8, self.fills_with_nan.into()];
        words[..2].copy_from_slice(&[u64::from(u32::from_le_bytes(choices)) << 32 | u64::from(MAGIC), self.address]);
        words[2..][..rank].copy_from_slice(&self.sizes);
        words[7..][..rank - 1].copy_from_slice(&self.strides);
        words[11..].iter_mut().zip(&self.box_sizes).for_each(|(word, size)| *word = (*size).into());
        Ok(bytemuck::cast(words))
    }

    pub(crate) fn decode(bytes: [u8; BYTES]) -> Result<TensorMap> {
        let words: [u64; BYTES / 8] = bytemuck::cast(bytes);
        let [.., data_type, rank, swizzle, fill] = words[0].to_le_bytes();
        let rank = usize::from(rank).clamp(1, MAX_RANK);
        let map = TensorMap {
            data_type: data_type.into(),
            address: words[1],
            sizes: words[2..][..rank].to_vec(),
            strides: words[7..][..rank - 1].to_vec(),
            box_sizes: words[11..][..rank].iter().map(|size| *size as u32).collect(),
            swizzle: swizzle.into(),
            fills_with_nan: fill != 0,
        };
        let is_ours = map.encode().is_ok_and(|encoded| encoded == bytes);
        is_ours.then_some(map).ok_or_else(|| Fault::InvalidValue.with("a tensor map that the driver did not encode"))
    }

    fn check(&self) -> Result<()> {
        let TensorMap { data_type, address, sizes, strides, box_sizes, swizzle, fills_with_nan } = self;
        if *data_type as usize >= ELEMENT_BYTES.len() || *swizzle > 3 {
            return Err(Fault::NotSupported.with(format_args!("data type {data_type} with swizzle {swizzle}")));
        }
        let rank = sizes.len();
        let problem = if !(1..=MAX_RANK).contains(&rank) || [strides.len() + 1, box_sizes.len()] != [rank; 2] {
            format!("a rank of {rank}")
        } else if *address == 0 || !address.is_multiple_of(CHUNK_BYTES) {
            format!("address {address:#x}, which must be a multiple of 16")
        } else if sizes.iter().any(|size| !(1..=1 << 32).contains(size)) {
            format!("sizes {sizes:?}, which must be from 1 to 2^32")
        } else if strides.iter().any(|stride| !stride.is_multiple_of(CHUNK_BYTES) || *stride >= 1 << 40) {
            format!("strides {strides:?}, which must be multiples of 16 below 2^40")
        } else if (0..rank - 1).any(|axis| u128::from(strides[axis]) < self.extent(axis)) {
            format!("strides {strides:?}, each of which must span the axis before it in {sizes:?}")
        } else if box_sizes.iter().any(|size| !(1..=256).contains(size)) {
            format!("a box of {box_sizes:?}, whose sizes must be from 1 to 256")
        } else if !self.row_bytes().is_multiple_of(CHUNK_BYTES) {
            format!("box rows of {} bytes, which must be a multiple of 16", self.row_bytes())
        } else if *swizzle != 0 && self.row_bytes() > CHUNK_BYTES << swizzle {
            format!("box rows of {} bytes, in a swizzle of {}", self.row_bytes(), CHUNK_BYTES << swizzle)
        } else if *fills_with_nan && *data_type < FIRST_FLOAT {
            "a NaN fill of integers".to_owned()
        } else {
            return Ok(());
        };
        Err(Fault::InvalidValue.with(format_args!("a tensor map with {problem}")))
    }

    fn element_bytes(&self) -> u64 {
        ELEMENT_BYTES[self.data_type as usize]
    }

    fn extent(&self, axis: usize) -> u128 {
        let stride = axis.checked_sub(1).map_or(self.element_bytes(), |axis| self.strides[axis]);
        u128::from(stride) * u128::from(self.sizes[axis])
    }

    fn row_bytes(&self) -> u64 {
        u64::from(self.box_sizes[0]) * self.element_bytes()
    }

    pub(crate) fn box_bytes(&self) -> u64 {
        self.box_sizes[1..].iter().map(|size| u64::from(*size)).product::<u64>() * self.row_bytes()
    }

    /// What stands for an element outside the tensor. These bytes are a NaN in every float type.
    pub(crate) fn fill(&self) -> [u8; 2] {
        if self.fills_with_nan { [0xf7, 0x7f] } else { [0; 2] }
    }

    /// The rows of the box at `corner` that meet the tensor.
    pub(crate) fn rows(&self, corner: &[i64]) -> Result<Vec<Row>> {
        let (element, row_bytes) = (self.element_bytes() as i64, self.row_bytes());
        if corner.len() != self.sizes.len() {
            return Err(Fault::InvalidValue.with(format_args!("{corner:?} in a map of rank {}", self.sizes.len())));
        }
        if corner[0] * element % CHUNK_BYTES as i64 != 0 {
            return Err(Fault::Misaligned.with(format_args!("a box at {corner:?}, which must start at 16 bytes")));
        }
        if self.swizzle != 0 && row_bytes != CHUNK_BYTES << self.swizzle {
            return Err(Fault::NotSupported.with("box rows that are narrower than their swizzle"));
        }
        let (first, end) = (corner[0].max(0), (corner[0] + i64::from(self.box_sizes[0])).min(self.sizes[0] as i64));
        let row = |number: u64| {
            let (mut rest, mut address) = (number, self.address.wrapping_add((first * element) as u64));
            for (axis, start) in corner.iter().enumerate().skip(1) {
                let size = u64::from(self.box_sizes[axis]);
                let at = u64::try_from(start + (rest % size) as i64).ok().filter(|at| *at < self.sizes[axis])?;
                (rest, address) = (rest / size, address.wrapping_add(at.wrapping_mul(self.strides[axis - 1])));
            }
            let offset = (number * row_bytes) as usize + ((first - corner[0]) * element) as usize;
            (first < end).then(|| Row { offset, address, bytes: ((end - first) * element) as usize })
        };
        Ok((0..self.box_bytes() / row_bytes).filter_map(row).collect())
    }

    /// Swizzles a box that lies at the shared `address`, or undoes that. The swizzle acts on the address itself.
    pub(crate) fn swizzle(&self, address: u64, data: &mut [u8]) {
        let (chunks, _) = data.as_chunks_mut::<{ CHUNK_BYTES as usize }>();
        for chunk in 0..chunks.len() {
            let key = (address + chunk as u64 * CHUNK_BYTES) >> 7 & ((1 << self.swizzle) - 1);
            chunks.swap(chunk, chunk.max(chunk ^ key as usize));
        }
    }
}
