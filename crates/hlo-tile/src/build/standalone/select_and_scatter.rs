//! `select_and_scatter`: one loop notes what each window selects, and in the next each element visits its windows.

use hlo_fusion::{Nest, Tap, element_count};
use hlo_index::{Constraint, Expr, ceil_div, delinearize, linearize};
use hlo_ir::ops::{Direction, WindowAxis};
use hlo_ir::{self as ir, ElementType, Elementwise, OpKind, Scalar};

use super::common::position_type;
use crate::build::Builder;
use crate::ir::{Axis, BufferId, Combiner, Fold, Op, Reduce, Region, StepKind, Stmt, Value};

impl Builder<'_> {
    pub(super) fn select_and_scatter(&mut self, op: ir::Op, select: Option<Nest>, scatter: Nest) {
        let (function, operands) = (self.function, self.function.operands(op));
        let OpKind::SelectAndScatter(kind) = function.kind(op) else { unreachable!("the caller has looked") };
        let (window, ty) =
            (kind.window().expect("the verifier has read it"), position_type(element_count(function, operands[0])));
        let choices = select.map(|schedule| self.select_in_windows(op, &window, schedule, ty));
        let (shape, positions) = (self.shape(operands[0]), self.shape(operands[1]));
        let overlaps = Vec::from_iter(window.iter().map(|axis| ceil_div(axis.size, axis.stride)));
        let nest = self.map(&scatter, |builder, own| {
            let mut total = builder.as_results(op, &operands[2..], &[]);
            if let Some(choices) = choices {
                let body = builder.body(function.regions(op)[1]);
                total = builder.fold_in_order(&overlaps, total, body, |builder, step| {
                    let along = delinearize(own, shape).into_iter().zip(&window).zip(step).zip(&overlaps);
                    let position = Vec::from_iter(along.map(|(((along, axis), step), overlap)| {
                        (along + axis.low).floor_div(axis.stride) + step.clone() - (overlap - 1)
                    }));
                    let inside = position.iter().zip(positions).map(|(at, size)| Constraint::below(at.clone(), *size));
                    let both = [
                        builder.load(choices, linearize(&position, positions)),
                        builder.op(Op::Index(own.clone()), ty),
                    ];
                    let (is_chosen, no) = (builder.compare(Direction::Eq, both), builder.constant(false.into()));
                    let source = builder.element_near(operands[1], &position);
                    let term = builder.convert(source, builder.element_type(function.result(op)));
                    (vec![term], Some(builder.masked(inside.collect(), is_chosen, no)))
                });
            }
            builder.store(builder.result_buffer(0), own.clone(), total[0]);
        });
        self.push_step(StepKind::Nests(vec![nest]));
    }

    /// The buffer holds the row-major position that each window selects, or -1 if it lies on padding alone.
    fn select_in_windows(&mut self, op: ir::Op, window: &[WindowAxis], schedule: Nest, ty: ElementType) -> BufferId {
        let (function, operand) = (self.function, self.function.operands(op)[0]);
        let (shape, positions, element) =
            (self.shape(operand), self.shape(function.operands(op)[1]), self.element_type(operand));
        let choices = self.scratch(ty, positions.iter().product());
        let better =
            self.region(&[], &[element, ty, element, ty], |builder, _, both| {
                let (stays, zero) =
                    (builder.call(function.regions(op)[0], &[both[0], both[2]])[0], builder.constant(Scalar::zero(ty)));
                let has_choice = builder.compare(Direction::Ge, [both[1], zero]);
                let stays = builder.apply(Elementwise::And, &[stays, has_choice], ElementType::Bool);
                Vec::from_iter((0..2).map(|it| {
                    builder.apply(Elementwise::Select, &[stays, both[it], both[it + 2]], builder.ty(both[it]))
                }))
            });
        let nest = self.map(&schedule, |builder, number| {
            let nothing = vec![builder.zero(operand), builder.constant(Scalar::from_int(ty, -1))];
            let taps = Vec::from_iter(window.iter().map(|axis| axis.size));
            let best = builder.fold_in_order(&taps, nothing, better, |builder, tap| {
                let tap = Tap::new(window, &delinearize(number, positions), tap);
                let near = builder.index_near(&tap.index, shape);
                let terms = vec![builder.element(operand, &near), builder.op(Op::Index(linearize(&near, shape)), ty)];
                (terms, builder.mask(tap.constraints(shape)))
            });
            builder.store(choices, number.clone(), best[1]);
        });
        self.push_step(StepKind::Nests(vec![nest]));
        choices
    }

    /// `term` gives the terms at an index into `sizes`, and whether they count.
    fn fold_in_order(
        &mut self,
        sizes: &[i64],
        initial: Vec<Value>,
        combiner: Region,
        term: impl FnOnce(&mut Self, &[Expr]) -> (Vec<Value>, Option<Value>),
    ) -> Vec<Value> {
        let mut axes = Vec::from_iter(sizes.iter().map(|size| Axis::serial(self.var(*size))));
        let index = Vec::from_iter(axes.iter().map(|axis| Expr::from(axis.var)));
        let (body, (terms, mask)) = self.scoped(|builder| term(builder, &index));
        let results = Vec::from_iter(initial.iter().map(|value| self.value(self.ty(*value))));
        let fold = Fold { combiner: Combiner::Region(combiner), terms, mask, initial, results: results.clone() };
        axes.retain(|axis| axis.size() > 1);
        self.push(Stmt::Reduce(Reduce { axes, body, folds: vec![fold] }));
        results
    }
}
