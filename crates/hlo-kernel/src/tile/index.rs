//! Indices and masks that differ from lane to lane. Most are a scalar plus a constant for each lane.

use hlo_index::{Atom, Constraint, Expr, Range, Var};

use super::TileEmitter;
use super::fragment::{Fragment, Span};
use crate::Val;
use crate::ir::Prim;
use crate::ops::all;

/// The ids of [`Variable`]s start here, far above those of a kernel's values.
const FIRST_ID: u32 = 1 << 31;

pub(super) enum Variable<'k> {
    /// The index along one lane axis.
    Lane(Span),
    Computed(Fragment<'k>),
}

/// An expression, as the sum of three kinds of term.
pub(super) struct Parts {
    pub span: Span,
    pub scalar: Expr,
    /// For each point of `span`.
    pub constants: Vec<i64>,
    /// What has to be computed in each lane.
    pub varying: Expr,
}

impl<'k> TileEmitter<'_, 'k> {
    /// `expr` of the tile IR, over the variables of this thread.
    pub(super) fn bound(&self, expr: &Expr) -> Expr {
        expr.substitute(&mut |var| self.positions[&var.id].clone())
    }

    pub(super) fn lane_variable(&mut self, axis: Span) -> Expr {
        let known = self.variables.iter().position(|it| matches!(it, Variable::Lane(other) if *other == axis));
        let number = known.unwrap_or_else(|| {
            self.variables.push(Variable::Lane(axis));
            self.variables.len() - 1
        });
        Var { id: FIRST_ID + number as u32, range: Range::below(self.lanes.points(axis) as i64) }.into()
    }

    /// Names `fragment`, of the index type, which lies in `range`.
    pub(super) fn variable(&mut self, fragment: Fragment<'k>, range: Range) -> Expr {
        if fragment.span == 0 {
            return self.emitter.variable(fragment.vectors[0], range);
        }
        self.variables.push(Variable::Computed(fragment));
        Var { id: FIRST_ID + self.variables.len() as u32 - 1, range }.into()
    }

    pub(super) fn span_of(&self, expr: &Expr) -> Span {
        let mut span = 0;
        expr.for_each_var(&mut |var| match self.lookup(var) {
            Some(Variable::Lane(axis) | Variable::Computed(Fragment { span: axis, .. })) => span |= axis,
            None => {}
        });
        span
    }

    pub(super) fn parts(&self, expr: &Expr, span: Span) -> Parts {
        let (by_lane, scalar) = expr.partition(|atom| atom.mentions(&|var| var.id >= FIRST_ID));
        let (varying, fixed) =
            by_lane.partition(|atom| atom.mentions(&|var| !matches!(self.lookup(var), Some(Variable::Lane(_)))));
        let digits = Vec::from_iter(self.variables.iter().map(|variable| match variable {
            Variable::Lane(axis) if axis & span != 0 => self.lanes.project(span, *axis),
            _ => Vec::new(),
        }));
        let at = |point: usize| fixed.evaluate(&|var| digits[(var.id - FIRST_ID) as usize][point] as i64);
        Parts { span, scalar, constants: (0..self.lanes.points(span)).map(at).collect(), varying }
    }

    pub(super) fn index(&self, expr: &Expr) -> Fragment<'k> {
        self.emitter.check_fits(expr.range());
        let Parts { span, scalar, constants, varying } = self.parts(expr, self.span_of(expr));
        let constants = self.lanes.deal(&constants).into_iter().map(|it| self.k.ints(self.emitter.index_type, &it));
        let mut terms = vec![
            Fragment::scalar(self.emitter.wrapping_index(&scalar)),
            Fragment { span, vectors: constants.collect() },
        ];
        for (atom, factor) in varying.terms() {
            terms.push(self.lanes.map(&[self.atom(atom)], |it| it[0] * *factor));
        }
        self.lanes.map(&terms, |terms| terms[1..].iter().fold(terms[0], |sum, term| sum + *term))
    }

    fn atom(&self, atom: &Atom) -> Fragment<'k> {
        match atom {
            Atom::Var(var) => match self.lookup(*var) {
                Some(Variable::Computed(fragment)) => fragment.clone(),
                _ => unreachable!("scalars and lanes are not among the varying terms"),
            },
            Atom::FloorDiv(dividend, _) | Atom::Mod(dividend, _) => {
                self.lanes.map(&[self.index(dividend)], |it| self.emitter.divide(it[0], atom))
            }
        }
    }

    /// Where all of `constraints` hold. `None` if that is everywhere.
    pub(super) fn mask(&self, constraints: &[Constraint]) -> Option<Fragment<'k>> {
        let masks = Vec::from_iter(constraints.iter().filter(|it| !it.always_holds()).map(|constraint| {
            let (Constraint { expr, range }, always) = (constraint, self.k.int(Prim::Bool, 1));
            let parts = self.parts(expr, self.span_of(expr));
            if parts.varying != 0.into() {
                let (min, max) = (range.min.max(expr.range().min), range.max.min(expr.range().max));
                return self.lanes.map(&[self.index(expr)], |it| it[0].ge(min) & it[0].le(max));
            }
            if is_uniform(&parts.scalar, &parts.constants, *range) {
                return Fragment::scalar(self.holds(&parts.scalar, &parts.constants[..1], *range).unwrap_or(always));
            }
            let vector = |it: Vec<i64>| self.holds(&parts.scalar, &it, *range).unwrap_or(always).splat(it.len() as u32);
            Fragment { span: parts.span, vectors: self.lanes.deal(&parts.constants).into_iter().map(vector).collect() }
        }));
        (!masks.is_empty()).then(|| self.lanes.map(&masks, |it| all(it.iter().copied()).expect("there is one")))
    }

    /// Whether `scalar` plus each of `constants` is in `range`, unless it always is. A scalar if all lanes agree.
    pub(super) fn holds(&self, scalar: &Expr, constants: &[i64], range: Range) -> Option<Val<'k>> {
        let Range { min: least, max: most } = extent(constants);
        let reach = scalar.range() + Range::new(least, most);
        if !range.overlaps(reach) {
            return Some(self.k.int(Prim::Bool, 0));
        }
        let (is_uniform, width) = (is_uniform(scalar, constants, range), most - least);
        let prim = if width < i32::MAX.into() { Prim::I32 } else { Prim::I64 };
        let lanes = || self.k.ints(prim, &Vec::from_iter(constants.iter().map(|constant| constant - least)));
        // The bound moves to the side of the scalar, so that lanes are compared as constants in 32 bits.
        let first = || self.emitter.index(&(scalar.clone() + least));
        let lanes_before = |bound: i64| (-first().max(bound - width - 1).min(bound) + bound).convert(prim);
        let above = (reach.min < range.min)
            .then(|| if is_uniform { first().ge(range.min) } else { lanes().ge(lanes_before(range.min)) });
        let below = (reach.max > range.max)
            .then(|| if is_uniform { first().le(range.max) } else { lanes().lt(lanes_before(range.max + 1)) });
        all(above.into_iter().chain(below))
    }

    fn lookup(&self, var: Var) -> Option<&Variable<'k>> {
        self.variables.get(var.id.checked_sub(FIRST_ID)? as usize)
    }
}

pub(super) fn extent(constants: &[i64]) -> Range {
    constants.iter().fold(Range::exactly(constants[0]), |range, it| Range::new(range.min.min(*it), range.max.max(*it)))
}

/// Whether `scalar` moves in steps so long that no bound of `range` ever falls among the `constants` added to it.
pub(super) fn is_uniform(scalar: &Expr, constants: &[i64], range: Range) -> bool {
    let (lanes, reach) = (extent(constants), scalar.range() + extent(constants));
    let step = (scalar.clone() - scalar.offset()).known_divisor();
    let is_clean = |bound: i64| {
        let [first, last] = [lanes.min, lanes.max].map(|lane| scalar.offset() + lane - bound);
        bound <= reach.min || bound > reach.max || step > 0 && first.div_euclid(step) == last.div_euclid(step)
    };
    is_clean(range.min) && is_clean(range.max + 1)
}
