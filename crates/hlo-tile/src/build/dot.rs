//! A tiled product: its prologues and its epilogue as regions, and with split-K, the nest that adds the parts.

use hlo_fusion::{Contraction, HostBlocking, Join, Layout, Matmul, Product, Side, Tiling};
use hlo_index::Expr;
use hlo_ir::{ElementType, Elementwise, Scalar};

use super::Builder;
use crate::ir::{Axis, BufferId, Combiner, Dot, Factor, Fold, Nest, Reduce, StepKind, Stmt, Value};

impl Builder<'_> {
    /// Adds the steps that compute the results at `places`.
    pub(super) fn dot(&mut self, matmul: &Matmul, places: &[usize]) {
        let Matmul { product, twin, tiling, join, .. } = matmul;
        let (size, result) = (product.size, self.element_type(self.function.result(product.op)));
        // Each factor is first converted to the type of the result, which on tensor cores changes no value.
        let (accumulator, conversions) = match tiling {
            Tiling::Host(HostBlocking { grouping: Some(it), .. }) => (it.accumulator(), it.terms.map(|it| [it; 2])),
            Tiling::Host(it) => (it.accumulator, [[result, it.accumulator]; 2]),
            Tiling::Gpu(it) => {
                let conversions = |held| [if it.arithmetic.is_on_tensor_cores { held } else { result }, held];
                (it.arithmetic.accumulator, it.arithmetic.factors.map(conversions))
            }
        };
        let factors = Side::BOTH.map(|side| self.dot_factor(product, side, conversions[side as usize]));
        let twin = twin.as_ref().map(|twin| self.dot_factor(twin, Side::Right, conversions[1]));
        let scratch = join.map(|join| self.scratch(accumulator, join.parts * join.elements));
        let sizes = [join.map_or(1, |join| join.parts), size.elements()];
        let epilogue = self.region(&sizes, &vec![accumulator; matmul.products().count()], |builder, index, total| {
            match scratch {
                Some(scratch) => builder.store(scratch, index[0].clone() * sizes[1] + index[1].clone(), total[0]),
                None => builder.epilogue(matmul, places, &index[1], total),
            }
            Vec::new()
        });
        let axes = [size.batches, size.rows, size.columns].map(|size| self.var(size));
        let position = product.position(&axes[0].into(), &axes[1].into(), &axes[2].into());
        let dot =
            Dot { size, accumulator, tiling: tiling.clone(), factors, twin, axes, position, epilogue: epilogue.into() };
        self.push_step(StepKind::Dot(Box::new(dot)));
        if let Some((join, scratch)) = join.zip(scratch) {
            let nest = self.join(join, scratch, |builder, at, total| builder.epilogue(matmul, places, at, &[total]));
            self.push_step(StepKind::Nests(vec![nest]));
        }
    }

    fn dot_factor(&mut self, product: &Product, side: Side, conversions: [ElementType; 2]) -> Factor {
        let contraction = Contraction::of(self.function, product.op).expect("a product is one");
        let sizes = [product.size.batches, product.size.lines(side), product.size.depth];
        let element = self.region(&sizes, &[], |builder, at, _| {
            let (index, term) = product.locate(side, [&at[0], &at[1], &at[2]]);
            let element = builder.factor(&contraction, product.operand(side), &index, &term);
            vec![conversions.into_iter().fold(element, |element, ty| builder.convert(element, ty))]
        });
        Factor { element: element.into(), lanes: 1, copy: None }
    }

    fn epilogue(&mut self, matmul: &Matmul, places: &[usize], position: &Expr, totals: &[Value]) {
        for (product, total) in matmul.products().zip(totals) {
            let result = self.function.result(product.op);
            let element = self.convert(*total, self.element_type(result));
            self.supply(result, None, element);
        }
        self.store_results(places, position);
    }

    fn join(&mut self, join: Join, scratch: BufferId, finish: impl FnOnce(&mut Self, &Expr, Value)) -> Nest {
        let Join { parts, elements, accumulator, lanes, threads, rounds } = join;
        let layout = Layout { threads, lanes, ..Layout::serial(rounds) };
        let [position, part, block] = [elements, parts, layout.blocks(elements)].map(|size| self.var(size));
        let (body, ()) = self.scoped(|builder| {
            let (body, term) =
                builder.scoped(|it| it.load(scratch, Expr::from(part) * elements + Expr::from(position)));
            let combiner = Combiner::Op { op: Elementwise::Add, identity: Scalar::zero(accumulator) };
            let total = builder.value(accumulator);
            let fold = Fold { combiner, terms: vec![term], mask: None, initial: Vec::new(), results: vec![total] };
            builder.push(Stmt::Reduce(Reduce { axes: vec![Axis::serial(part)], body, folds: vec![fold] }));
            finish(builder, &position.into(), total);
        });
        let body = vec![Stmt::For { axes: vec![Axis::new(position, layout, block.into())], body }];
        Nest { grid: Vec::from_iter(Some(block).filter(|it| it.range.max > 0)), threads, vector_lanes: lanes, body }
    }
}
