//! Between index expressions and the values of a kernel. A variable's id is that of its value.

use hlo_index::{Atom, Expr, Range, Var};

use crate::ir::{Binary, BufferId, Id, Prim};
use crate::{Builder, Val};

/// A variable that starts further from zero is counted from its start. Otherwise a small index could be the difference
/// of two large numbers, each of which overflows when it is scaled by a stride.
const FAR: i64 = 1 << 14;

#[derive(Clone, Copy)]
pub(crate) struct Emitter<'k> {
    pub k: &'k Builder,
    pub index_type: Prim,
}

impl<'k> Emitter<'k> {
    /// Names `value`, of the index type, which lies in `range` wherever the name is used.
    pub fn variable(&self, value: Val<'k>, range: Range) -> Expr {
        self.check_fits(range);
        if range.min > FAR && range.min < range.max {
            return self.variable(value - range.min, Range::new(0, range.max - range.min)) + range.min;
        }
        Var { id: value.id().0, range }.into()
    }

    /// The number of each of `lanes`.
    pub fn lane(&self, lanes: u32) -> Expr {
        self.variable(self.k.lane_numbers(self.index_type, lanes), Range::below(lanes.into()))
    }

    pub fn number(&self, number: i64) -> Val<'k> {
        self.index(&number.into())
    }

    /// Sums may wrap on the way, since only the total has to fit.
    pub fn index(&self, expr: &Expr) -> Val<'k> {
        self.check_fits(expr.range());
        self.wrapping_index(expr)
    }

    /// A part of a sum.
    pub fn wrapping_index(&self, expr: &Expr) -> Val<'k> {
        let scaled = |(atom, factor): &(Atom, i64)| {
            if *factor == 1 { self.atom(atom) } else { self.atom(atom) * *factor }
        };
        let offset = (expr.offset() != 0).then(|| self.k.int(self.index_type, expr.offset()));
        let mut terms: Vec<Val> = expr.terms().iter().map(scaled).chain(offset).collect();
        // Scalars are summed first, while that is one instruction.
        terms.sort_by_key(|term| term.lanes());
        terms.into_iter().reduce(|sum, term| sum + term).unwrap_or_else(|| self.k.int(self.index_type, 0))
    }

    fn atom(&self, atom: &Atom) -> Val<'k> {
        match atom {
            Atom::Var(var) => self.k.value(Id(var.id)),
            Atom::FloorDiv(dividend, _) | Atom::Mod(dividend, _) => self.divide(self.index(dividend), atom),
        }
    }

    /// The quotient or the remainder that `atom` is, from the value of its dividend.
    pub fn divide(&self, value: Val<'k>, atom: &Atom) -> Val<'k> {
        let (op, reach, divisor) = match atom {
            Atom::Var(_) => return value,
            Atom::FloorDiv(dividend, divisor) => (Binary::Div, dividend.range(), *divisor),
            Atom::Mod(dividend, divisor) => (Binary::Rem, dividend.range(), *divisor),
        };
        // Unsigned division is the cheaper, and it floors. Vectors have none of 64 bits.
        let lift = -reach.min.min(0).div_euclid(divisor);
        let (lifted, reach) =
            (if lift == 0 { value } else { value + lift * divisor }, reach + Range::exactly(lift * divisor));
        self.check_fits(reach);
        let prim =
            if Range::I32.covers(reach) && divisor <= Range::I32.max { Prim::U32 } else { self.index_type.unsigned() };
        let result = lifted.convert(prim).binary(op, divisor).convert(self.index_type);
        if op == Binary::Div && lift != 0 { result - lift } else { result }
    }

    pub fn check_fits(&self, range: Range) {
        assert!(self.index_type == Prim::I64 || Range::I32.covers(range), "the step was given too narrow an index");
    }

    /// How many lanes `expr` differs over.
    pub fn lanes_of(&self, expr: &Expr) -> u32 {
        let of_atom = |atom: &Atom| match atom {
            Atom::Var(var) => self.k.value(Id(var.id)).lanes(),
            Atom::FloorDiv(inner, _) | Atom::Mod(inner, _) => self.lanes_of(inner),
        };
        expr.terms().iter().map(|(atom, _)| of_atom(atom)).max().unwrap_or(1)
    }

    /// The first lane's value and the number of lanes, if each lane is one more than the one before.
    fn as_run(&self, expr: &Expr) -> Option<(Expr, u32)> {
        let lanes = self.lanes_of(expr);
        let start = expr.clone() - self.lane(lanes);
        (self.lanes_of(&start) == 1).then_some((start, lanes))
    }

    /// Each lane's value as a scalar, if they are evenly spaced. Those need no vector to be taken apart.
    fn as_strided(&self, expr: &Expr) -> Option<Vec<Val<'k>>> {
        let (lanes, lane) = (self.lanes_of(expr), self.lane(self.lanes_of(expr)));
        let (_, stride) = expr.terms().iter().find(|(atom, _)| Expr::from(atom.clone()) == lane)?;
        let start = Some(expr.clone() - lane * *stride).filter(|start| self.lanes_of(start) == 1)?;
        self.check_fits(expr.range());
        Some((0..lanes.into()).map(|lane: i64| self.index(&start) + lane * stride).collect())
    }

    /// Whether `expr` is in `range`, unless it always is, and the nearest position that is.
    pub fn confine(&self, expr: &Expr, range: Range) -> (Option<Val<'k>>, Expr) {
        let reach = expr.range();
        if range.covers(reach) {
            return (None, expr.clone());
        }
        let position = self.index(expr);
        let mut nearest = position;
        if reach.min < range.min {
            nearest = nearest.max(self.number(range.min));
        }
        if reach.max > range.max {
            nearest = nearest.min(self.number(range.max));
        }
        let clamp = |bound: i64| bound.clamp(range.min, range.max);
        (Some(nearest.eq(position)), self.variable(nearest, Range::new(clamp(reach.min), clamp(reach.max))))
    }

    pub fn load(&self, buffer: BufferId, offset: &Expr) -> Val<'k> {
        match self.as_run(offset) {
            Some((start, lanes)) => self.k.load_run(buffer, self.index(&start), lanes, start.known_divisor()),
            None => match self.as_strided(offset) {
                Some(offsets) => {
                    self.k.pack(&offsets.into_iter().map(|it| self.k.load(buffer, it)).collect::<Vec<_>>())
                }
                None => self.k.load(buffer, self.index(offset)),
            },
        }
    }

    pub fn store(&self, buffer: BufferId, start: &Expr, lanes: Val<'k>) {
        self.k.store(buffer, self.index(start), lanes, start.known_divisor());
    }
}
