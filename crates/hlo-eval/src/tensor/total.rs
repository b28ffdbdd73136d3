//! Sums and products of floats that are rounded to their type once, at the end.

use hlo_ir::{Elementwise, Scalar};

#[derive(Clone, Copy)]
pub(super) enum Total {
    /// The real and the imaginary part. Rounding at each step would lose the tail of a long row.
    Sum([CompensatedSum; 2]),
    /// Of a type narrower than `f32`.
    Product(f32),
}

impl Total {
    /// `None` where the body is to be run for each term.
    pub fn starting_at(initial: Scalar, combiner: Option<Elementwise>) -> Option<Self> {
        let (element, parts) = (initial.ty(), <[Scalar; 2]>::from(initial.parts()));
        match combiner? {
            Elementwise::Add if element.is_float() || element.is_complex() => {
                Some(Self::Sum(parts.map(|part| CompensatedSum { sum: part.to_f64(), error: 0.0 })))
            }
            Elementwise::Multiply if element.is_float() && element.bits() < 32 => {
                Some(Self::Product(initial.to_f64() as f32))
            }
            _ => None,
        }
    }

    pub fn with(mut self, term: Scalar) -> Self {
        match &mut self {
            Self::Sum([real, imaginary]) if term.ty().is_complex() => {
                real.add(term.parts().0.to_f64());
                imaginary.add(term.parts().1.to_f64());
            }
            Self::Sum([real, _]) => real.add(term.to_f64()),
            Self::Product(product) => *product *= term.to_f64() as f32,
        }
        self
    }

    pub fn rounded_like(self, initial: Scalar) -> Scalar {
        match (self, initial.ty()) {
            (Self::Sum([real, imaginary]), to) if to.is_complex() => {
                Scalar::from_parts(to, real.get(), imaginary.get())
            }
            (Self::Sum([real, _]), to) => Scalar::from_f64(to, real.get()),
            (Self::Product(product), to) => Scalar::from_f64(to, product.into()),
        }
    }
}

/// Neumaier's summation.
#[derive(Clone, Copy)]
pub(super) struct CompensatedSum {
    sum: f64,
    error: f64,
}

impl CompensatedSum {
    fn add(&mut self, term: f64) {
        let sum = self.sum + term;
        self.error += if self.sum.abs() >= term.abs() { self.sum - sum + term } else { term - sum + self.sum };
        self.sum = sum;
    }

    /// The error is NaN once the sum is infinite, and adding a zero could change a zero's sign.
    fn get(self) -> f64 {
        if self.error.abs() > 0.0 { self.sum + self.error } else { self.sum }
    }
}
