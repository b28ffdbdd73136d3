//! Seeded inputs, the same on any machine and any number of threads.

use hlo_ir::{ElementClass, ElementType, Scalar};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::{StatedRange, Tensor, TensorType};
use crate::Result;

/// How many elements come from one generator.
const CHUNK: usize = 1 << 16;
/// A stated range that is wider than this only says where values end, and not what they are like.
const WIDEST_FILLED: i128 = 1 << 18;

/// The tensor for argument number `argument`.
pub(crate) fn random_tensor(ty: &TensorType, range: Option<StatedRange>, seed: u64, argument: usize) -> Result<Tensor> {
    let (element, mut bytes) = (ty.0.element(), ty.allocate()?);
    let (width, first_seed) = (element.bytes(), Xoshiro256PlusPlus::seed_from_u64(seed).random::<u64>());
    bytes.par_chunks_mut(CHUNK * width).enumerate().for_each(|(index, chunk)| {
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(first_seed ^ (argument as u64) << 32 ^ index as u64);
        for slot in chunk.chunks_exact_mut(width) {
            let value = match range {
                Some(range) => random_within(element, range, &mut generator),
                None => random_element(element, &mut generator),
            };
            slot.copy_from_slice(&value.bits().to_le_bytes()[..width]);
        }
    });
    Tensor::from_bytes(ty, bytes)
}

/// Uniform over a narrow range. In a wide one it is the usual draw, from the number that is nearest to zero.
fn random_within(element: ElementType, range: StatedRange, generator: &mut Xoshiro256PlusPlus) -> Scalar {
    match range {
        StatedRange::Integers(low, high) => {
            let (least, most) = element.integer_bounds().unwrap_or((low, high));
            let (low, high) = (low.max(least), high.min(most));
            let start = 0.max(low).min(high - 3);
            let range = if high - low <= WIDEST_FILLED { low..=high } else { start..=start + 3 };
            Scalar::from_int(element, generator.random_range(range))
        }
        StatedRange::Floats(low, high) => {
            let largest = element.float_format().map_or(f64::MAX, |format| format.largest_finite());
            let (finite_low, finite_high) = (low.max(-largest), high.min(largest));
            let number = if high - low <= WIDEST_FILLED as f64 {
                finite_low + (finite_high - finite_low) * generator.random::<f64>()
            } else {
                let start = 0f64.clamp(low, high);
                let step = random_element(ElementType::F64, generator).to_f64() * start.abs().max(1.0);
                if (low..=high).contains(&(start + step)) { start + step } else { start - step }
            };
            let number = Scalar::from_f64(element, number.max(finite_low).min(finite_high).clamp(low, high));
            // A format may have no zero or no sign.
            if range.contains(number) { number } else { Scalar::from_f64(element, finite_high) }
        }
    }
}

pub(crate) fn random_element(element: ElementType, generator: &mut Xoshiro256PlusPlus) -> Scalar {
    if let Some((_, largest)) = element.integer_bounds() {
        return Scalar::from_int(element, generator.random_range(0..=largest.min(3) as u32).into());
    }
    let mut normal = || 0.5 * generator.sample::<f64, _>(StandardNormal);
    match element.class() {
        ElementClass::Complex => Scalar::from_parts(element, normal(), normal()),
        // This format has no sign.
        _ if element == ElementType::F8E8M0FNU => Scalar::from_f64(element, normal().abs()),
        _ => Scalar::from_f64(element, normal()),
    }
}
