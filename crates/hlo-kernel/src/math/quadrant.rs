//! Takes whole quarter turns out of an angle of any size.

use std::f64::consts::FRAC_2_PI;

use hlo_coefficients::elementary::{HALF_PI, TWO_OVER_PI};

use super::float::{
    ByPrecision, Rounded, Wide, bias, bits, by_precision, flip_sign, fraction_bits, has_sign_bit, two_to,
};
use crate::Val;
use crate::ir::Prim;

const LIMB_MASK: i64 = u32::MAX as i64;

/// `quadrant * π/2 + rest`, where `rest` is at most a little over π/4 in size.
#[derive(Clone, Copy)]
pub struct Angle<'k> {
    /// An integer, of which only the two lowest bits count.
    pub quadrant: Val<'k>,
    pub rest: Val<'k>,
}

impl<'k> Angle<'k> {
    pub fn of(x: Val<'k>) -> Self {
        let k = x.builder();
        // The sine and the cosine of one value share this work.
        Self::from_parts(&k.once("angle", x, || {
            let near = Self::of_moderate(x).parts();
            k.either(is_huge(x).any(), |has_huge| if has_huge { mend_lanes(x, &near) } else { near.clone() })
        }))
    }

    /// Cody and Waite's method: subtracts π/2 a part at a time. Infinity gives NaN.
    fn of_moderate(x: Val<'k>) -> Self {
        let n = Rounded::nearest(x, FRAC_2_PI, 0);
        Self { quadrant: n.low_bits, rest: HALF_PI.of(x).iter().fold(x, |rest, part| n.value.fma(-part, rest)) }
    }

    /// Payne and Hanek's method, for a finite scalar.
    fn of_huge(x: Val<'k>) -> Self {
        let limbs = quarter_turns(x.abs());
        let (top, lower) = limbs.split_last().expect("there are several limbs");
        let quadrant = (*top + (1 << 29)) >> 30;
        let float = |limb: Val<'k>, place: i64| limb.bitcast(Prim::I64).convert(Prim::F64) * two_to(-30 - 32 * place);
        let first = float(*top - (quadrant << 30), 0);
        let Wide { high, low } = (1..)
            .zip(lower.iter().rev())
            .fold(Wide { high: first, low: first.like(0.0) }, |sum, (place, limb)| sum.plus(float(*limb, place)));
        let half_pi = HALF_PI.double;
        let rest = high.fma(half_pi[0], high.fma(half_pi[1], low * half_pi[0])).convert(x.prim());
        let quadrant = has_sign_bit(x).select(-quadrant, quadrant).convert(x.prim().unsigned());
        Self { quadrant, rest: flip_sign(rest, x) }
    }

    fn parts(self) -> Vec<Val<'k>> {
        vec![self.quadrant, self.rest]
    }

    fn from_parts(parts: &[Val<'k>]) -> Self {
        Self { quadrant: parts[0], rest: parts[1] }
    }
}

fn is_huge(x: Val<'_>) -> Val<'_> {
    x.abs().gt(two_to(by_precision(x, 20, 40)))
}

/// Replaces the parts of the angle in each huge lane. A loop that rotates the vectors keeps this rare code short.
fn mend_lanes<'k>(x: Val<'k>, parts: &[Val<'k>]) -> Vec<Val<'k>> {
    let (k, lanes) = (x.builder(), x.lanes());
    let mend = |x: Val<'k>, parts: &[Val<'k>]| {
        let applies = is_huge(x) & x.abs().lt(f64::INFINITY);
        k.either(applies, |applies| if applies { Angle::of_huge(x).parts() } else { parts.to_vec() })
    };
    if lanes == 1 {
        return mend(x, parts);
    }
    let rounds = (k.int(Prim::I32, 0), k.int(Prim::I32, lanes.into()), 1);
    let rotated = k.count(rounds, &[&[x], parts].concat(), |_, vectors| {
        let firsts: Vec<_> = vectors.iter().map(|vector| vector.extract(0, 1)).collect();
        let lasts = [vec![firsts[0]], mend(firsts[0], &firsts[1..])].concat();
        vectors.iter().zip(lasts).map(|(vector, last)| k.pack(&[vector.extract(1, lanes - 1), last])).collect()
    });
    rotated[1..].to_vec()
}

/// `x * 2/π` modulo 4, in 32-bit limbs with the lowest first. The top two bits are its whole part.
fn quarter_turns(x: Val<'_>) -> Vec<Val<'_>> {
    let (k, places, count) = (x.builder(), fraction_bits(x), by_precision(x, 3, 6));
    let bits = bits(x).convert(Prim::U64);
    let mantissa = (bits & ((1 << places) - 1)) | 1 << places;
    // Earlier bits of 2/π only add multiples of 4.
    let first_bit = (bits >> places) + (30 - bias(x) - places);
    let pairs: Vec<_> = TWO_OVER_PI.windows(2).map(|pair| u64::from(pair[0]) << 32 | u64::from(pair[1])).collect();
    let table = k.table(Prim::U64, &pairs);
    let limb = |index: i64| (k.load(table, (first_bit >> 5) + index) << (first_bit & 31)) >> 32;
    let window: Vec<_> = (0..count).rev().map(limb).collect();
    let mut product = vec![bits.like(0); window.len()];
    for place in 0..by_precision(x, 1, 2) {
        let (digit, mut carry) = ((mantissa >> (32 * place as i64)) & LIMB_MASK, bits.like(0));
        for (sum, limb) in product[place..].iter_mut().zip(&window) {
            let total = digit * *limb + *sum + carry;
            (*sum, carry) = (total & LIMB_MASK, total >> 32);
        }
    }
    product
}
