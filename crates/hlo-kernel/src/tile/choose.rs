//! The pieces of a concatenation: a branch where a tile lies in one piece, and a select where it may span several.

use hlo_index::{Constraint, Expr, Range};
use hlo_tile::{Arm, Stmt};

use super::TileEmitter;
use super::fragment::{Fragment, Span};
use super::index::{Parts, extent, is_uniform};
use crate::Val;
use crate::ir::Prim;

impl<'k> TileEmitter<'_, 'k> {
    pub(super) fn choose(&mut self, stmt: &Stmt, position: &Expr, arms: &[Arm], prim: Prim) -> Fragment<'k> {
        let reached = Vec::from_iter(arms.iter().filter(|arm| positions(arm).overlaps(position.range())));
        let Some((last, others)) = reached.split_last() else { return Fragment::scalar(self.k.int(prim, 0)) };
        let (parts, span) = (self.parts(position, self.span_of(position)), self.span_of_inputs(stmt));
        let is_branchable = parts.varying == 0.into() && parts.scalar.as_constant().is_none() && !others.is_empty();
        if !is_branchable {
            let last = self.arm(last, position);
            return others.iter().fold(last, |otherwise, arm| self.select_arm(arm, position, otherwise));
        }
        if reached.iter().all(|arm| is_uniform(&parts.scalar, &parts.constants, positions(arm))) {
            return Fragment { span, vectors: self.search(&reached, position.range(), position, &parts, span) };
        }
        let lanes = extent(&parts.constants);
        let nothing = self.lanes.broadcast(&Fragment::scalar(self.k.int(prim, 0)), span);
        let vectors = reached.iter().fold(nothing, |vectors, arm| {
            let meets = self.holds(&parts.scalar, &[0], positions(arm) + lanes * -1);
            self.k.either(meets.unwrap_or(self.k.int(Prim::Bool, 1)), |meets| {
                let otherwise = Fragment { span, vectors: vectors.clone() };
                if meets { self.select_arm(arm, position, otherwise) } else { otherwise }.vectors
            })
        });
        Fragment { span, vectors }
    }

    /// The lane axes that anything which `stmt` reads from outside itself depends on.
    pub(super) fn span_of_inputs(&self, stmt: &Stmt) -> Span {
        let (mut values, mut vars, mut own_values, mut own_vars) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        Stmt::walk(std::slice::from_ref(stmt), &mut |stmt| {
            values.extend(stmt.operands().into_iter().chain(stmt.yields()));
            stmt.indices().into_iter().for_each(|expr| expr.for_each_var(&mut |var| vars.push(var.id)));
            own_values.extend(stmt.results());
            own_vars.extend(stmt.vars().into_iter().map(|var| var.id));
        });
        let of_values = values.iter().filter(|it| !own_values.contains(*it)).map(|value| self.values[value].span);
        let of_vars = vars.iter().filter(|it| !own_vars.contains(*it)).map(|var| self.span_of(&self.positions[var]));
        of_values.chain(of_vars).fold(0, |all, span| all | span)
    }

    /// A binary search, which narrows the `known` range of the position.
    fn search(&mut self, arms: &[&Arm], known: Range, position: &Expr, parts: &Parts, span: Span) -> Vec<Val<'k>> {
        let (lanes, offset) = (extent(&parts.constants), parts.scalar.offset());
        if let [arm] = arms {
            let moving = parts.scalar.clone() - offset;
            let (unit, Range { min, max }) = (moving.known_divisor(), known);
            let steps = moving.floor_div(unit);
            let inside = Range::new(min - offset - lanes.min + unit - 1, max - offset - lanes.max).floor_div(unit);
            let known = match inside.min <= inside.max {
                true => self.emitter.variable(self.emitter.index(&steps), inside),
                false => steps,
            };
            let value = self.arm(arm, &(position.clone() - moving + known * unit));
            return self.lanes.broadcast(&value, span);
        }
        let (low, high) = arms.split_at(arms.len() / 2);
        let is_low = self.emitter.index(&(parts.scalar.clone() + lanes.min)).lt(high[0].start);
        self.k.either(is_low, |is_low| match is_low {
            true => self.search(low, Range { max: high[0].start - 1, ..known }, position, parts, span),
            false => self.search(high, Range { min: high[0].start, ..known }, position, parts, span),
        })
    }

    fn select_arm(&mut self, arm: &Arm, position: &Expr, otherwise: Fragment<'k>) -> Fragment<'k> {
        let value = self.arm(arm, position);
        let Some(mask) = self.mask(&[Constraint { expr: position.clone(), range: positions(arm) }]) else {
            return self.lanes.map(&[value, otherwise], |it| it[0]);
        };
        self.lanes.map(&[mask, value, otherwise], |it| it[0].select(it[1], it[2]))
    }

    fn arm(&mut self, arm: &Arm, position: &Expr) -> Fragment<'k> {
        let (inside, depth) = (Constraint { expr: position.clone(), range: positions(arm) }, self.masks.len());
        self.positions.insert(arm.var.id, position.clone() - arm.start);
        self.masks.extend((!inside.always_holds()).then_some(inside));
        self.body(&arm.body);
        self.masks.truncate(depth);
        self.exact(arm.value)
    }
}

fn positions(arm: &Arm) -> Range {
    arm.var.range + Range::exactly(arm.start)
}
