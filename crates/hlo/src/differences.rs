//! The elements of a result that differ, until the spread of perturbed runs explains them.

use hlo_eval::{EvalError, PerturbedRuns};
use hlo_ir::{FpMode, Literal, Scalar};
use rayon::prelude::*;

use crate::tensor::{describe_difference, positions_to_compare, type_difference};

/// A few runs show less than the whole spread, and both sides have errors of their own.
const MARGIN: f64 = 2.0;

/// Each run explains about half of what rounding can. The runs end once so many together have not done that.
const PATIENCE: usize = 32;

/// For each result, the difference that the spread of `runs` does not explain.
pub(crate) fn differences<'a>(
    found: &[Literal],
    expected: &[Literal],
    fp: FpMode,
    runs: impl FnOnce() -> PerturbedRuns<'a>,
) -> Result<Vec<Option<String>>, EvalError> {
    let suspects = |(found, expected)| Suspects::among(found, expected, fp != FpMode::Fast);
    let mut results = Vec::from_iter(found.iter().zip(expected).map(suspects));
    // How many were left before each run.
    let mut counts = vec![results.iter().map(Suspects::count).sum::<usize>()];
    let mut runs = (counts[0] > 0).then(runs);
    let is_gaining = |counts: &[usize]| {
        let left = counts[counts.len() - 1];
        left > 0 && counts.iter().nth_back(PATIENCE).is_none_or(|earlier| left <= earlier / 2)
    };
    while let Some(runs) = runs.as_mut().filter(|_| is_gaining(&counts)) {
        let _span = tracing::info_span!("perturbed run", unexplained = counts.last()).entered();
        match runs.run() {
            Ok(samples) => results.iter_mut().zip(&samples).for_each(|(result, sample)| result.observe(sample)),
            Err(error) if counts.len() == 1 => return Err(error),
            Err(_) => {}
        }
        counts.push(results.iter().map(Suspects::count).sum());
    }
    Ok(results.iter().map(Suspects::describe).collect())
}

struct Suspects<'a> {
    found: &'a Literal,
    expected: &'a Literal,
    /// In order of position.
    parts: Vec<Suspect>,
}

/// One real number or integer, and what the runs have made of it.
struct Suspect {
    position: usize,
    is_imaginary: bool,
    /// The least and the greatest finite value, as [`Suspect::measure`] gives them.
    low: f64,
    high: f64,
    /// One bit for each [`kind`] of value.
    kinds: u8,
}

impl<'a> Suspects<'a> {
    fn among(found: &'a Literal, expected: &'a Literal, zeros_have_signs: bool) -> Self {
        let is_complex = found.ty().element().is_complex();
        let suspects_at = |position: usize| {
            let suspect = move |is_imaginary| Suspect {
                position,
                is_imaginary,
                low: f64::INFINITY,
                high: f64::NEG_INFINITY,
                kinds: 0,
            };
            let differs = move |suspect: &Suspect| {
                let (a, b) = (suspect.part_of(found), suspect.part_of(expected));
                let (x, y) = (a.to_f64(), b.to_f64());
                let are_zeros = x == 0.0 && y == 0.0 && (is_complex || !zeros_have_signs);
                !(a == b || x.is_nan() && y.is_nan() || are_zeros)
            };
            [false, true].into_iter().take(1 + usize::from(is_complex)).map(suspect).filter(differs)
        };
        let count =
            if found.ty() != expected.ty() || found == expected { 0 } else { positions_to_compare(found, expected) };
        Self { found, expected, parts: (0..count).into_par_iter().flat_map_iter(suspects_at).collect() }
    }

    fn count(&self) -> usize {
        self.parts.len()
    }

    fn observe(&mut self, sample: &Literal) {
        // A size may follow from the data.
        if sample.ty() != self.expected.ty() {
            return;
        }
        let unexplained = |mut suspect: Suspect| {
            suspect.observe(sample, self.expected);
            (!suspect.explains(self.found, self.expected)).then_some(suspect)
        };
        self.parts = std::mem::take(&mut self.parts).into_par_iter().filter_map(unexplained).collect();
    }

    fn describe(&self) -> Option<String> {
        type_difference(self.found, self.expected).or_else(|| {
            let (first, count) = (self.parts.first()?, self.parts.chunk_by(|a, b| a.position == b.position).count());
            let difference = describe_difference(self.found, self.expected, first.position, count);
            let explained =
                (first.allowed() > 0.0).then(|| format!("; rounding explains {:.1e} there", first.allowed()));
            Some(difference + &explained.unwrap_or_default())
        })
    }
}

impl Suspect {
    fn part_of(&self, tensor: &Literal) -> Scalar {
        match tensor.get(self.position) {
            element if !element.ty().is_complex() => element,
            element if self.is_imaginary => element.parts().1,
            element => element.parts().0,
        }
    }

    /// An integer is measured from the expected one, since a float cannot tell large neighbours apart.
    fn measure(&self, tensor: &Literal, expected: &Literal) -> f64 {
        let part = self.part_of(tensor);
        if part.ty().is_float() { part.to_f64() } else { (part.to_int() - self.part_of(expected).to_int()) as f64 }
    }

    fn observe(&mut self, sample: &Literal, expected: &Literal) {
        let value = self.measure(sample, expected);
        self.kinds |= kind(value);
        if value.is_finite() {
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        }
    }

    fn allowed(&self) -> f64 {
        MARGIN * (self.high - self.low).max(0.0)
    }

    fn explains(&self, found: &Literal, expected: &Literal) -> bool {
        let (a, b) = (self.measure(found, expected), self.measure(expected, expected));
        if a.is_finite() && b.is_finite() && a != b {
            return (a - b).abs() <= self.allowed();
        }
        // These are the two zeros, or one is not finite.
        let is_seen = |value: f64| match value {
            _ if !value.is_finite() || a == b => self.kinds & kind(value) != 0,
            _ => self.low - self.allowed() <= value && value <= self.high + self.allowed(),
        };
        is_seen(a) && is_seen(b)
    }
}

/// NaN, either infinity, or a finite number of either sign.
fn kind(value: f64) -> u8 {
    if value.is_nan() { 1 } else { 2 << (2 * u8::from(value.is_finite()) + u8::from(value.is_sign_negative())) }
}
