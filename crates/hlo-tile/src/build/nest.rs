//! A scheduled loop nest: its grid, its loops over the kept axes, and a pass over the reduced ones for each stage.

use hlo_fusion::{self as fusion, Contraction, Pass, accumulator_type};
use hlo_index::{Expr, Var, delinearize, linearize};
use hlo_ir as ir;

use super::Builder;
use crate::ir::{Axis, Buffer, BufferId, Combiner, Fold, Nest, Reduce, Space, Stmt, Value};

/// The axes of one nest, and row-major positions among some of them.
struct Loops {
    grid: Vec<Var>,
    kept: Vec<Axis>,
    reduced: Vec<Axis>,
    position: Expr,
    kept_position: Expr,
    term: Expr,
    /// Which of the blocks along the reduced axes this is.
    part: Expr,
}

#[derive(Clone, Copy, PartialEq)]
enum Reduction {
    /// Gives the results of the anchors, from their initial values.
    Final,
    /// Gives their accumulators over this block's part.
    Partial,
}

impl Builder<'_> {
    /// The nest that computes the results at `places`, and then the one that joins its parts, if it has any.
    pub fn nests(&mut self, schedule: &fusion::Nest, places: &[usize]) -> Vec<Nest> {
        let narrow = Vec::from_iter(schedule.stages.results.iter().map(|result| places[*result]));
        let Some(join) = &schedule.join else {
            return vec![self.nest(schedule, |builder, loops| {
                let mut cached = Vec::new();
                for pass in &schedule.stages.passes {
                    let totals = builder.pass(pass, places, loops, &mut cached, Reduction::Final);
                    builder.supply_totals(pass, schedule, loops, &totals);
                }
                builder.store_results(&narrow, &loops.kept_position);
            })];
        };
        let (pass, parts) = (&schedule.stages.passes[0], join.axes[0].size);
        let kept: i64 = join.axes[1..].iter().map(|axis| axis.size).product();
        let mut scratch = Vec::new();
        let first = self.nest(schedule, |builder, loops| {
            for partial in builder.pass(pass, places, loops, &mut Vec::new(), Reduction::Partial) {
                scratch.push(builder.scratch(builder.ty(partial), parts * kept));
                builder.store(
                    scratch[scratch.len() - 1],
                    loops.part.clone() * kept + loops.kept_position.clone(),
                    partial,
                );
            }
        });
        let second = self.nest(join, |builder, loops| {
            let mut scratch = scratch.iter();
            let totals = builder.reduce(
                &pass.anchors,
                loops,
                Reduction::Final,
                |builder, anchor| {
                    let types =
                        Vec::from_iter(builder.function.results(anchor.op()).map(|it| builder.element_type(it)));
                    let terms = scratch
                        .by_ref()
                        .take(types.len())
                        .map(|it| builder.load(*it, loops.position.clone()))
                        .collect();
                    let results = types.into_iter().map(|element| builder.value(element)).collect();
                    Fold { combiner: builder.combiner(anchor), terms, mask: None, initial: Vec::new(), results }
                },
                |_| (),
            );
            builder.supply_totals(pass, schedule, loops, &totals);
            builder.store_results(&narrow, &loops.kept_position);
        });
        vec![first, second]
    }

    /// A nest on `schedule`, none of whose axes is reduced. `fill` is given the row-major position.
    pub fn map(&mut self, schedule: &fusion::Nest, fill: impl FnOnce(&mut Self, &Expr)) -> Nest {
        self.nest(schedule, |builder, loops| fill(builder, &loops.position))
    }

    fn nest(&mut self, schedule: &fusion::Nest, fill: impl FnOnce(&mut Self, &Loops)) -> Nest {
        let loops = self.loops(schedule);
        let (body, ()) = self.scoped(|builder| fill(builder, &loops));
        let (threads, vector_lanes) = (schedule.threads, schedule.vector_lanes);
        Nest { grid: loops.grid, threads, vector_lanes, body: vec![Stmt::For { axes: loops.kept, body }] }
    }

    fn loops(&mut self, schedule: &fusion::Nest) -> Loops {
        let axes = Vec::from_iter(schedule.axes.iter().map(|axis| {
            let (var, block) = (self.var(axis.size), self.var(axis.layout.blocks(axis.size)));
            (Axis::new(var, axis.layout, block.into()), block, axis.is_reduced)
        }));
        let chosen = |reduced: Option<bool>| axes.iter().filter(move |axis| reduced.is_none_or(|it| it == axis.2));
        let row_major = |vars: Vec<Var>| {
            let (index, sizes): (Vec<_>, Vec<_>) =
                vars.into_iter().map(|it| (Expr::from(it), it.range.max + 1)).unzip();
            linearize(&index, &sizes)
        };
        let position = |reduced| row_major(chosen(reduced).map(|axis| axis.0.var).collect());
        Loops {
            grid: axes.iter().map(|axis| axis.1).filter(|block| block.range.max > 0).collect(),
            kept: chosen(Some(false)).map(|axis| axis.0.clone()).collect(),
            reduced: chosen(Some(true)).map(|axis| axis.0.clone()).collect(),
            position: position(None),
            kept_position: position(Some(false)),
            term: position(Some(true)),
            part: row_major(chosen(Some(true)).map(|axis| axis.1).collect()),
        }
    }

    fn pass(
        &mut self,
        pass: &Pass,
        places: &[usize],
        loops: &Loops,
        cached: &mut Vec<(ir::Value, BufferId)>,
        reduction: Reduction,
    ) -> Vec<Value> {
        let wide = Vec::from_iter(pass.results.iter().map(|result| places[*result]));
        let prologue = |builder: &mut Self| {
            for value in &pass.cached {
                let (element, len) = (builder.element_at(*value, &loops.position), loops.term.range().max + 1);
                cached
                    .push((*value, builder.buffer(Buffer { space: Space::Shared, element: builder.ty(element), len })));
                builder.store(cached[cached.len() - 1].1, loops.term.clone(), element);
            }
            for (value, buffer) in cached.iter() {
                let element = builder.load(*buffer, loops.term.clone());
                builder.supply(*value, Some(loops.position.clone()), element);
            }
            builder.store_results(&wide, &loops.position);
        };
        let fold = |builder: &mut Self, anchor: &Contraction| {
            let index = delinearize(&loops.kept_position, builder.shape(builder.function.result(anchor.op())));
            let mut fold = builder.fold(anchor, &index, &delinearize(&loops.term, &anchor.shape));
            if let (Combiner::Op { .. }, Reduction::Partial) = (&fold.combiner, reduction) {
                fold.results = vec![builder.value(accumulator_type(builder.ty(fold.results[0])))];
            }
            fold
        };
        self.reduce(&pass.anchors, loops, reduction, fold, prologue)
    }

    fn reduce(
        &mut self,
        anchors: &[ir::Op],
        loops: &Loops,
        reduction: Reduction,
        mut fold: impl FnMut(&mut Self, &Contraction) -> Fold,
        prologue: impl FnOnce(&mut Self),
    ) -> Vec<Value> {
        let anchors = Vec::from_iter(anchors.iter().filter_map(|op| Contraction::of(self.function, *op)));
        let initial = Vec::from_iter(
            anchors.iter().map(|it| if reduction == Reduction::Final { self.initial_values(it) } else { Vec::new() }),
        );
        let (body, folds) = self.scoped(|builder| {
            prologue(builder);
            Vec::from_iter(
                anchors.iter().zip(initial).map(|(anchor, initial)| Fold { initial, ..fold(builder, anchor) }),
            )
        });
        let (results, axes) = (folds.iter().flat_map(|fold| fold.results.clone()).collect(), loops.reduced.clone());
        self.push(if folds.is_empty() { Stmt::For { axes, body } } else { Stmt::Reduce(Reduce { axes, body, folds }) });
        results
    }

    fn supply_totals(&mut self, pass: &Pass, schedule: &fusion::Nest, loops: &Loops, totals: &[Value]) {
        let function = self.function;
        for (result, total) in pass.anchors.iter().flat_map(|op| function.results(*op)).zip(totals) {
            self.supply(result, schedule.stages.repeats_anchor.then(|| loops.kept_position.clone()), *total);
        }
    }
}
