//! Floor division and remainder by a constant, simplified with what ranges and coefficients reveal.

use std::sync::Arc;

use num_integer::gcd;

use crate::{Atom, Expr, Range};

/// The quotient, rounded up. `dividend` is not negative, and `divisor` is positive.
pub fn ceil_div(dividend: i64, divisor: i64) -> i64 {
    (dividend + divisor - 1) / divisor
}

impl Expr {
    /// The quotient, rounded toward minus infinity. `divisor` is positive.
    pub fn floor_div(&self, divisor: i64) -> Self {
        let (whole, rest) = self.split(divisor);
        whole + rest.floor_div_rest(divisor)
    }

    /// The remainder, from zero to below `divisor`, which is positive.
    pub fn modulo(&self, divisor: i64) -> Self {
        let (_, rest) = self.split(divisor);
        if let Some(quotient) = rest.range().floor_div(divisor).as_constant() {
            return rest - quotient * divisor;
        }
        if let Some((unit, high, low)) = rest.split_low_digit(divisor) {
            return high.modulo(divisor / unit) * unit + low;
        }
        match rest.as_atom() {
            Some(Atom::Mod(inner, outer)) if outer % divisor == 0 => inner.modulo(divisor),
            _ => Atom::Mod(Arc::new(rest), divisor).into(),
        }
    }

    /// Divides a sum none of whose terms is a multiple of `divisor`.
    fn floor_div_rest(self, divisor: i64) -> Self {
        if let Some(quotient) = self.range().floor_div(divisor).as_constant() {
            return quotient.into();
        }
        if let Some((unit, high, _)) = self.split_low_digit(divisor) {
            return high.floor_div(divisor / unit);
        }
        if let Some(quotient) = self.merge_divisions(divisor) {
            return quotient;
        }
        match self.as_atom() {
            Some(Atom::Mod(inner, outer)) if outer % divisor == 0 => inner.floor_div(divisor).modulo(outer / divisor),
            _ => Atom::FloorDiv(Arc::new(self), divisor).into(),
        }
    }

    /// `floordiv(a + floordiv(b, c), d)` is `floordiv(a * c + b, c * d)`, unless `a * c` would outgrow 32 bits.
    fn merge_divisions(&self, divisor: i64) -> Option<Self> {
        self.terms.iter().find_map(|(atom, factor)| {
            let (Atom::FloorDiv(inner, first), 1) = (atom, factor) else { return None };
            let rest = self.clone() - atom.clone();
            let both = first.checked_mul(divisor).filter(|_| Range::I32.covers(rest.range() * *first))?;
            Some((rest * *first + Self::clone(inner)).floor_div(both))
        })
    }

    fn as_atom(&self) -> Option<&Atom> {
        match self.terms.as_slice() {
            [(atom, 1)] if self.offset == 0 => Some(atom),
            _ => None,
        }
    }

    /// Writes the sum as `high * unit + low`, where `high` takes every term that is a multiple of `unit`.
    fn split(&self, unit: i64) -> (Self, Self) {
        let (mut high, low): (Vec<_>, Vec<_>) = self.terms.iter().cloned().partition(|(_, factor)| factor % unit == 0);
        high.iter_mut().for_each(|(_, factor)| *factor /= unit);
        (Self::from_terms(high, self.offset.div_euclid(unit)), Self::from_terms(low, self.offset.rem_euclid(unit)))
    }

    /// Finds a `unit` that divides `divisor` and splits the sum so that `low` never carries into `high`.
    fn split_low_digit(&self, divisor: i64) -> Option<(i64, Self, Self)> {
        let units = self.terms.iter().map(|(_, factor)| gcd(*factor, divisor)).filter(|unit| *unit > 1);
        let splits = units.map(|unit| (unit, self.split(unit)));
        let (unit, (high, low)) =
            splits.filter(|(unit, (_, low))| Range::below(*unit).covers(low.range())).max_by_key(|(unit, _)| *unit)?;
        Some((unit, high, low))
    }

    /// Undoes a split into digits, which is what a reshape there and back leaves:
    /// `floordiv(x, c) * c + mod(x, c)` is `x`, and `mod(floordiv(x, c), d) * c + mod(x, c)` is `mod(x, c * d)`.
    pub(crate) fn rejoin_digits(self) -> Self {
        for (low, factor) in &self.terms {
            let Atom::Mod(whole, base) = low else { continue };
            let Some(weight) = factor.checked_mul(*base) else { continue };
            let quotient = whole.floor_div(*base);
            for (high, _) in self.terms.iter().filter(|(high, factor)| *factor == weight && high != low) {
                let joined = match high {
                    _ if quotient.as_atom() == Some(high) => Self::clone(whole),
                    Atom::Mod(_, next) if quotient.modulo(*next).as_atom() == Some(high) => {
                        let Some(both) = base.checked_mul(*next) else { continue };
                        whole.modulo(both)
                    }
                    _ => continue,
                };
                let others = self.terms.iter().filter(|(atom, _)| atom != low && atom != high).cloned().collect();
                return Self { terms: others, offset: self.offset } + joined * *factor;
            }
        }
        self
    }
}
