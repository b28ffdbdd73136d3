//! The singular value decomposition of a 2×2 triangular matrix, by the formulas of Demmel and Kahan.

use crate::rotation::Rotation;

/// The values are signed, since both factors are rotations.
pub(super) struct Pair {
    pub larger: f64,
    pub smaller: f64,
    pub left: Rotation,
    pub right: Rotation,
}

/// Of `[[f, g], [0, h]]`, where `g` is not zero.
pub(super) fn svd(f: f64, g: f64, h: f64) -> Pair {
    if h.abs() > f.abs() {
        let (pair, mirrored) = (svd(h, g, f), |rotation: Rotation| Rotation { cos: rotation.sin, sin: rotation.cos });
        return Pair { left: mirrored(pair.right), right: mirrored(pair.left), ..pair };
    }
    let (larger, smaller, left, right);
    if f.abs() / g.abs() < f64::EPSILON / 2.0 {
        (larger, smaller) = (g, f / g * h);
        (left, right) = (Rotation { cos: 1.0, sin: h / g }, Rotation { cos: f / g, sin: 1.0 });
    } else {
        let (gap, slope) = ((f.abs() - h.abs()) / f.abs(), g / f);
        let (outer, inner) = ((2.0 - gap).hypot(slope), gap.hypot(slope));
        let growth = (outer + inner) / 2.0;
        let tangent = match () {
            () if gap == 0.0 && slope * slope == 0.0 => slope.signum(),
            () => (slope / (outer + 2.0 - gap) + slope / (inner + gap)) * (1.0 + growth) / 2.0,
        };
        (larger, smaller) = (f * growth, h / growth);
        (right, _) = Rotation::annihilating(1.0, tangent);
        left = Rotation { cos: (right.cos + right.sin * slope) / growth, sin: h / f * right.sin / growth };
    }
    // The largest entry fixes the sign of the larger value, and the determinant that of the smaller.
    let sign = left.cos.signum() * if g.abs() > f.abs() { right.sin.signum() * g } else { right.cos.signum() * f };
    Pair { larger: larger.copysign(sign), smaller: smaller.copysign(sign * f.signum() * h.signum()), left, right }
}
