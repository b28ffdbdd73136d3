//! Index expressions, kept as sums in a canonical order.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use num_integer::gcd;

use crate::Range;

/// An integer known only by its bounds. The owner of an expression gives `id` its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var {
    pub id: u32,
    pub range: Range,
}

/// What a sum is made of. Divisors are positive, and division rounds toward minus infinity.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    Var(Var),
    FloorDiv(Arc<Expr>, i64),
    Mod(Arc<Expr>, i64),
}

impl Atom {
    pub fn mentions(&self, test: &impl Fn(Var) -> bool) -> bool {
        match self {
            Self::Var(var) => test(*var),
            Self::FloorDiv(inner, _) | Self::Mod(inner, _) => inner.mentions(test),
        }
    }

    pub fn range(&self) -> Range {
        match self {
            Self::Var(var) => var.range,
            Self::FloorDiv(dividend, divisor) => dividend.range().floor_div(*divisor),
            Self::Mod(_, divisor) => Range::below(*divisor),
        }
    }
}

/// A constant plus atoms times their coefficients. Atoms are sorted and distinct, and no coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Expr {
    pub(crate) terms: Vec<(Atom, i64)>,
    pub(crate) offset: i64,
}

impl Expr {
    pub fn terms(&self) -> &[(Atom, i64)] {
        &self.terms
    }

    pub fn offset(&self) -> i64 {
        self.offset
    }

    pub fn range(&self) -> Range {
        self.terms.iter().fold(Range::exactly(self.offset), |sum, (atom, factor)| sum + atom.range() * *factor)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.offset)
    }

    /// The largest number known to divide every value of the expression; zero for the constant zero.
    pub fn known_divisor(&self) -> i64 {
        self.terms.iter().fold(self.offset.abs(), |divisor, (_, factor)| gcd(divisor, *factor))
    }

    /// The largest power of two, up to `limit`, known to divide every value. It sees through `x - mod(x, c)`.
    pub fn alignment(&self, limit: i64) -> i64 {
        let (mut modulus, mut congruent) = (limit, Vec::from([Self::from(self.offset)]));
        for (atom, factor) in &self.terms {
            congruent.push(match atom {
                Atom::Mod(inner, divisor) if factor % limit != 0 => {
                    modulus = gcd(modulus, divisor * (factor % limit));
                    let terms = inner.terms.iter().map(|(atom, it)| (atom.clone(), it % limit * (factor % limit)));
                    Self::from_terms(terms.collect(), inner.offset % limit * (factor % limit))
                }
                _ => Self::from(atom.clone()) * (factor % limit),
            });
        }
        gcd(modulus, congruent.into_iter().sum::<Self>().known_divisor()).max(gcd(limit, self.known_divisor()))
    }

    /// The expression with each variable replaced, simplified again.
    pub fn substitute(&self, value_of: &mut impl FnMut(Var) -> Self) -> Self {
        let terms = self.terms.iter().map(|(atom, factor)| {
            let value = match atom {
                Atom::Var(var) => value_of(*var),
                Atom::FloorDiv(inner, divisor) => inner.substitute(value_of).floor_div(*divisor),
                Atom::Mod(inner, divisor) => inner.substitute(value_of).modulo(*divisor),
            };
            value * *factor
        });
        terms.chain([self.offset.into()]).sum()
    }

    pub fn for_each_var(&self, visit: &mut impl FnMut(Var)) {
        for (atom, _) in &self.terms {
            match atom {
                Atom::Var(var) => visit(*var),
                Atom::FloorDiv(inner, _) | Atom::Mod(inner, _) => inner.for_each_var(visit),
            }
        }
    }

    /// The terms that pass `test`, and the rest with the constant.
    pub fn partition(&self, test: impl Fn(&Atom) -> bool) -> (Self, Self) {
        let (passed, rest) = self.terms.iter().cloned().partition(|(atom, _)| test(atom));
        (Self { terms: passed, offset: 0 }, Self { terms: rest, offset: self.offset })
    }

    /// Whether any variable in the expression passes `test`.
    pub fn mentions(&self, test: &impl Fn(Var) -> bool) -> bool {
        self.terms.iter().any(|(atom, _)| atom.mentions(test))
    }

    /// How many atoms it takes to write the expression out.
    pub fn size(&self) -> usize {
        let size = |atom: &Atom| match atom {
            Atom::Var(_) => 1,
            Atom::FloorDiv(inner, _) | Atom::Mod(inner, _) => 1 + inner.size(),
        };
        self.terms.iter().map(|(atom, _)| size(atom)).sum()
    }

    pub fn evaluate(&self, value_of: &impl Fn(Var) -> i64) -> i64 {
        let value = |atom: &Atom| match atom {
            Atom::Var(var) => value_of(*var),
            Atom::FloorDiv(inner, divisor) => inner.evaluate(value_of).div_euclid(*divisor),
            Atom::Mod(inner, divisor) => inner.evaluate(value_of).rem_euclid(*divisor),
        };
        self.offset + self.terms.iter().map(|(atom, factor)| value(atom) * factor).sum::<i64>()
    }

    pub(crate) fn from_terms(mut terms: Vec<(Atom, i64)>, offset: i64) -> Self {
        terms.sort();
        terms.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            if same {
                earlier.1 += later.1;
            }
            same
        });
        terms.retain(|(_, factor)| *factor != 0);
        Self { terms, offset }
    }
}

impl From<i64> for Expr {
    fn from(offset: i64) -> Self {
        Self { terms: Vec::new(), offset }
    }
}

impl From<Atom> for Expr {
    fn from(atom: Atom) -> Self {
        match atom.range().as_constant() {
            Some(value) => value.into(),
            None => Self { terms: vec![(atom, 1)], offset: 0 },
        }
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Self {
        Atom::Var(var).into()
    }
}

impl<T: Into<Expr>> Add<T> for Expr {
    type Output = Self;

    fn add(self, other: T) -> Self {
        [self, other.into()].into_iter().sum()
    }
}

impl<T: Into<Expr>> Sub<T> for Expr {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + other.into() * -1
    }
}

impl Mul<i64> for Expr {
    type Output = Self;

    fn mul(self, scale: i64) -> Self {
        let terms = self.terms.into_iter().map(|(atom, factor)| (atom, factor * scale)).collect();
        Self::from_terms(terms, self.offset * scale)
    }
}

impl Sum for Expr {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let (mut terms, mut offset) = (Vec::new(), 0);
        for part in parts {
            terms.extend(part.terms);
            offset += part.offset;
        }
        Self::from_terms(terms, offset).rejoin_digits()
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for (atom, factor) in &self.terms {
            f.write_str(std::mem::replace(&mut separator, " + "))?;
            match atom {
                Atom::Var(var) => write!(f, "v{}", var.id)?,
                Atom::FloorDiv(inner, divisor) => write!(f, "floordiv({inner}, {divisor})")?,
                Atom::Mod(inner, divisor) => write!(f, "mod({inner}, {divisor})")?,
            }
            if *factor != 1 {
                write!(f, " * {factor}")?;
            }
        }
        if self.offset != 0 || self.terms.is_empty() {
            write!(f, "{separator}{}", self.offset)?;
        }
        Ok(())
    }
}
