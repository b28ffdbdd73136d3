//! The secular equation `1 + Σ wᵢ / (pᵢ - λ) = 0`, which has a root above each pole.

use hlo_simd::dispatch;
use pulp::Simd;

const MAX_ITERATIONS: usize = 200;
const LANES: usize = 8;

/// The poles are these values, or their squares. They are distinct and ascend.
#[derive(Clone, Copy)]
pub(super) struct Poles<'a> {
    pub values: &'a [f64],
    pub is_squared: bool,
}

/// A root as its distance from the nearest pole, which keeps its distance from every pole accurate.
#[derive(Clone, Copy, Default)]
pub(super) struct Root {
    /// One of the values.
    origin: f64,
    offset: f64,
}

impl Poles<'_> {
    /// The pole of `value`, less `root`.
    #[inline(always)]
    pub fn distance(self, value: f64, Root { origin, offset }: Root) -> f64 {
        (value - origin) * if self.is_squared { value + origin } else { 1.0 } - offset
    }

    pub fn value_of(self, Root { origin, offset }: Root) -> f64 {
        if self.is_squared { (origin * origin + offset).sqrt() } else { origin + offset }
    }

    /// The root above a pole. The iteration stops at a residual of `tolerance`, relative to the terms.
    pub fn root(self, weights: &[f64], index: usize, tolerance: f64) -> Root {
        dispatch!(find_root(self, weights, index, tolerance))
    }

    /// The weights from the pole `first` on for which `roots` are exact. Vectors made with these are orthogonal, as Gu and
    /// Eisenstat showed.
    pub fn exact_weights(self, roots: &[Root], first: usize, weights: &mut [f64]) {
        dispatch!(multiply_distances(self, roots, first, weights))
    }

    /// `Σ w / distance` and its derivative.
    #[inline(always)]
    fn terms(self, values: &[f64], weights: &[f64], at: Root) -> [f64; 2] {
        let ((values, last_values), (weights, last_weights)) =
            (values.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
        let (mut sums, mut slopes) = ([0.0; LANES], [0.0; LANES]);
        for (values, weights) in values.iter().zip(weights) {
            for lane in 0..LANES {
                let inverse = 1.0 / self.distance(values[lane], at);
                sums[lane] += weights[lane] * inverse;
                slopes[lane] += weights[lane] * inverse * inverse;
            }
        }
        let (mut sum, mut slope) = (sums.iter().sum(), slopes.iter().sum());
        for (value, weight) in last_values.iter().zip(last_weights) {
            let inverse = 1.0 / self.distance(*value, at);
            sum += weight * inverse;
            slope += weight * inverse * inverse;
        }
        [sum, slope]
    }
}

/// Li's middle way, within a bracket: the terms on each side are fitted with a constant and their nearest pole.
#[inline(always)]
fn find_root<S: Simd>(_: S, poles: Poles, weights: &[f64], index: usize, tolerance: f64) -> Root {
    let (values, cut) = (poles.values, index + 1);
    let mut root = Root { origin: values[index], offset: 0.0 };
    let next = values.get(cut).copied();
    // The last root is within the sum of the weights of its pole.
    let gap = next.map_or_else(|| 2.0 * weights.iter().sum::<f64>(), |next| poles.distance(next, root));
    root.offset = gap / 2.0;
    // The bracket is of the offset's magnitude, and `side` is its sign.
    let (mut side, mut low, mut high) = (1.0, 0.0, gap);
    for iteration in 0..MAX_ITERATIONS {
        let mut near = poles.terms(&values[..cut], &weights[..cut], root);
        let mut far = poles.terms(&values[cut..], &weights[cut..], root);
        let residual = 1.0 + near[0] + far[0];
        if let Some(next) = next.filter(|_| iteration == 0 && residual < 0.0) {
            (root, side) = (Root { origin: next, offset: -root.offset }, -1.0);
        }
        if residual.abs() <= tolerance * (1.0 - near[0] + far[0]) {
            break;
        }
        if side < 0.0 {
            (near, far) = (far, near);
        }
        let (here, residual) = (root.offset * side, residual * side);
        *(if residual < 0.0 { &mut low } else { &mut high }) = here;
        let constant = residual + here * near[1] - (gap - here) * far[1];
        let (near, far) = (here * here * near[1], (gap - here) * (gap - here) * far[1]);
        let middle = constant * gap + near + far;
        let radical = (middle * middle - 4.0 * constant * near * gap).abs().sqrt();
        let fitted = match next {
            None => near / constant,
            Some(_) if middle > 0.0 => 2.0 * near * gap / (middle + radical),
            Some(_) => (middle - radical) / (2.0 * constant),
        };
        if (fitted - here).abs().min(high - low) <= 2.0 * f64::EPSILON * here {
            break;
        }
        root.offset = side * if low < fitted && fitted < high { fitted } else { (low + high) / 2.0 };
    }
    root
}

#[inline(always)]
fn multiply_distances<S: Simd>(_: S, poles: Poles, roots: &[Root], first: usize, weights: &mut [f64]) {
    weights.fill(1.0);
    for (root, origin) in roots.iter().zip(poles.values) {
        let pole = Root { origin: *origin, offset: 0.0 };
        for (weight, value) in weights.iter_mut().zip(&poles.values[first..]) {
            *weight *=
                poles.distance(*value, *root) / if value == origin { -1.0 } else { poles.distance(*value, pole) };
        }
    }
}
