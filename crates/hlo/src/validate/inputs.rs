//! The inputs that validation tries.

use hlo_analysis::{Fact, uniform_constant};
use hlo_ir::{ElementType, Elementwise, FloatFormat, FpMode, Literal, Module, OpKind, Scalar, SideTable, Type, Value};
use indexmap::IndexSet;
use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, SeedableRng};

use crate::tensor::random_element;

/// How many elements the trials of one kind compute in all. A small module gets more trials, as each shows few values.
const WORK: u64 = 1 << 22;
/// What an op costs beside its elements.
const WORK_OF_AN_OP: u64 = 64;
const FEWEST_TRIALS: u64 = 4;
const MOST_TRIALS: u64 = 256;

/// How the elements of one trial are chosen. A number is a seed.
#[derive(Clone, Copy)]
pub(super) enum Draw {
    Random,
    /// Keeps more of a program's logarithms and roots finite.
    Positive,
    /// Zeros, ones, NaN, infinities and extreme integers.
    Special(u64),
    /// Floats of any size, which find an overflow or an underflow that appears or vanishes.
    Extreme(u64),
    /// One argument is huge or tiny throughout, and so are its sums.
    Scaled(u64),
    /// Floats that the module's scales take to an integer or a half, where a last bit decides a floor or a rounding.
    Ties(u64),
}

/// The trials of one module.
pub(super) struct Draws {
    trials: u64,
    /// What chains of constant factors multiply by.
    scales: Vec<f64>,
    /// Reassociation is for values that are far from overflow, and may cross a tie.
    has_edges: bool,
}

impl Draws {
    pub fn of(module: &Module, fp: FpMode) -> Self {
        let work = module.functions().flat_map(|function| {
            let values = function.walk(function.body()).flat_map(|op| function.operands(op));
            values.map(|value| function.ty(*value).expressed_tensor().and_then(|ty| ty.element_count()).unwrap_or(0))
        });
        let work = work.fold(1, |sum: u64, count| sum.saturating_add(count as u64 + WORK_OF_AN_OP));
        let trials = (WORK / work).clamp(FEWEST_TRIALS, MOST_TRIALS);
        Self { trials, scales: scales_in(module), has_edges: fp != FpMode::Fast }
    }

    pub fn all(&self) -> impl Iterator<Item = Draw> {
        let edges = if self.has_edges { self.trials / 2 } else { 0 };
        let ties = if self.scales.is_empty() { 0 } else { edges };
        let usual = [Draw::Random, Draw::Positive].into_iter().chain((0..self.trials).map(Draw::Special));
        usual
            .chain((0..ties).map(Draw::Ties))
            .chain((0..edges).flat_map(|seed| [Draw::Extreme(seed), Draw::Scaled(seed)]))
    }

    /// `types` are static. Every element is one that the fact of its argument allows.
    pub fn inputs(&self, draw: Draw, types: &[Type], facts: &[Fact]) -> Result<Vec<Literal>, String> {
        let mut generator = Generator::seed_from_u64(draw.seed());
        let floats = (0..types.len()).filter(|at| types[*at].as_tensor().is_some_and(|ty| ty.element().is_float()));
        let floats = Vec::from_iter(floats);
        let input = |(argument, (ty, fact)): (usize, (&Type, &Fact))| {
            let ty = ty.as_tensor().ok_or(format!("no input can be made for a {ty}"))?;
            let mut bytes = hlo_eval::allocate(ty).map_err(|error| format!("an input {error}"))?;
            let (element, special) = (ty.element(), special_values(ty.element(), *fact));
            let count = (bytes.len() / element.bytes()).max(4) as f64;
            // In half of the trials unusual values are rare, so that a NaN does not flood every result.
            let share = match draw {
                Draw::Special(seed) | Draw::Extreme(seed) if seed % 2 == 0 => 0.8,
                Draw::Special(_) => 2.0 / count,
                Draw::Extreme(_) => count.sqrt().recip(),
                Draw::Scaled(seed) => f64::from(floats.get(seed as usize / 2 % floats.len().max(1)) == Some(&argument)),
                Draw::Ties(_) => 1.0,
                Draw::Random | Draw::Positive => 0.0,
            };
            let reach: f64 = generator.random_range(0.4..0.95);
            for slot in bytes.chunks_exact_mut(element.bytes()) {
                let usual = random_element(element, &mut generator);
                let is_unusual = generator.random_bool(share);
                let number = element.float_format().and_then(|format| match draw {
                    Draw::Positive => Some(usual.to_f64().abs()),
                    _ if !is_unusual => None,
                    Draw::Extreme(_) => Some(extreme(format, &mut generator).copysign(usual.to_f64())),
                    Draw::Scaled(seed) if seed % 2 == 0 => Some(usual.to_f64() * format.smallest_normal().powf(reach)),
                    Draw::Scaled(_) => Some(usual.to_f64() * format.largest_finite().powf(reach)),
                    Draw::Ties(_) => {
                        let scale = self.scales[generator.random_range(0..self.scales.len())];
                        Some(f64::from(generator.random_range(-200..=200)) / 2.0 / scale)
                    }
                    Draw::Random | Draw::Special(_) => None,
                });
                let number = number.map(|number| Scalar::from_f64(element, number));
                let mut value = number.filter(|it| it.to_f64().is_finite() && fact.contains(*it)).unwrap_or(usual);
                if (is_unusual && matches!(draw, Draw::Special(_)) || !fact.contains(value)) && !special.is_empty() {
                    value = special[generator.random_range(0..special.len())];
                }
                slot.copy_from_slice(&value.bits().to_le_bytes()[..element.bytes()]);
            }
            Literal::from_bytes(ty.clone(), bytes).ok_or(format!("no input can be made for a {ty}"))
        };
        types.iter().zip(facts).enumerate().map(input).collect()
    }
}

impl Draw {
    fn seed(self) -> u64 {
        match self {
            Self::Random | Self::Positive => 0,
            Self::Special(seed) | Self::Extreme(seed) | Self::Scaled(seed) | Self::Ties(seed) => seed + 1,
        }
    }

    /// An unusual value may keep a loop going for ever.
    pub fn loop_rounds(self) -> u64 {
        if matches!(self, Self::Random | Self::Positive) { 1 << 20 } else { 1 << 8 }
    }
}

/// A positive number near either end of `format`, where its last places are whole numbers, or anywhere.
fn extreme(format: FloatFormat, generator: &mut Generator) -> f64 {
    let (least, most, digits) =
        (format.decode(1).log2(), format.largest_finite().log2(), f64::from(format.mantissa_bits));
    let (low, high): (f64, f64) = match generator.random_range(0..6) {
        0 => (most - 1.0, most),
        1 => (most - 6.0, most),
        2 => (least, least + digits),
        3 => (0.0, digits + 4.0),
        _ => (least, most),
    };
    generator.random_range(low..=high).exp2()
}

fn scales_in(module: &Module) -> Vec<f64> {
    let mut scales = IndexSet::new();
    for function in module.functions() {
        let mut known = SideTable::<Value, Option<f64>>::default();
        for op in function.walk(function.body()).filter(|op| function.results(*op).len() == 1) {
            let constant =
                |value| uniform_constant(function, value).filter(|it| it.ty().is_float()).map(Scalar::to_f64);
            let scaled = |value: Value, factor: f64| known[value].unwrap_or(1.0) * factor;
            let scale = match (function.kind(op), function.operands(op)) {
                (OpKind::Elementwise(Elementwise::Multiply), &[x, y]) => {
                    constant(y).map(|it| scaled(x, it)).or_else(|| constant(x).map(|it| scaled(y, it)))
                }
                (OpKind::Elementwise(Elementwise::Divide), &[x, y]) => constant(y).map(|it| scaled(x, it.recip())),
                (_, &[x]) => known[x],
                _ => None,
            };
            scales.extend(scale.filter(|scale| scale.is_normal()).map(f64::to_bits));
            known[function.result(op)] = scale;
        }
    }
    scales.into_iter().map(f64::from_bits).collect()
}

fn special_values(element: ElementType, fact: Fact) -> Vec<Scalar> {
    let mut values = Vec::new();
    if let Some((least, most)) = element.integer_bounds() {
        let (least, most) = fact.as_int().map_or((least, most), |range| (range.min, range.max));
        values.extend([0, 1, -1, -3, 7, least, least + 1, most - 1, most].map(|it| Scalar::from_int(element, it)));
    } else {
        let finite = [0.0, -0.0, 1.0, -1.0];
        let numbers = finite
            .into_iter()
            .chain([f64::NAN, f64::INFINITY, f64::NEG_INFINITY].into_iter().filter(|_| element.is_float()));
        // The ends of a stated range, but not of the type: there, a rounding that is allowed may overflow.
        let largest = element.float_format().map_or(0.0, |format| format.largest_finite());
        let ends = fact.as_float().and_then(|range| range.bounds()).map(|(low, high)| [low, high, low.midpoint(high)]);
        let ends = ends.into_iter().flatten().filter(|end| end.abs() < largest);
        values.extend(numbers.chain(ends).map(|number| Scalar::from_f64(element, number)));
    }
    values.retain(|value| fact.contains(*value));
    values
}
