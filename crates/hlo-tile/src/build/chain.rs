//! A chain of products: its factors, the ops between them and its results, as regions.

use hlo_fusion::{ChainSchedule, Contraction, Major, Sink};
use hlo_index::{Expr, ceil_div, delinearize, linearize};
use hlo_ir::{ElementType, Elementwise, Op};

use super::Builder;
use crate::ir::{Chain, ChainFactor, ChainMask, ChainSink, Factor, StepKind};

impl Builder<'_> {
    pub(super) fn chain(&mut self, ChainSchedule { chain, tiling, mask, .. }: &ChainSchedule) {
        let (function, [batches, rows, columns], accumulator) = (self.function, chain.size, tiling.accumulator);
        let point = |batch: &Expr, along: usize, line: &Expr| {
            [0, 1, 2].map(|axis| {
                if axis == 0 {
                    batch.clone()
                } else if axis == along {
                    line.clone()
                } else {
                    0.into()
                }
            })
        };
        let inner =
            chain.inner.iter().zip(chain.depths(function)).zip(&tiling.factors).map(|((&(op, first), depth), held)| {
                [(1, first), (2, 1 - first)].map(|(along, operand)| {
                    self.chain_factor((op, operand), *held, [batches, chain.size[along], depth], |contraction, at| {
                        (
                            chain.index(function.result(op), &point(&at[0], along, &at[1])),
                            delinearize(&at[2], &contraction.shape),
                        )
                    })
                })
            });
        let inner = inner.collect();
        let terms = self.region(&chain.size, &vec![accumulator; chain.inner.len()], |builder, at, sums| {
            for ((op, _), sum) in chain.inner.iter().zip(sums) {
                let element = builder.convert(*sum, builder.element_type(function.result(*op)));
                builder.supply(function.result(*op), None, element);
            }
            let sinks = &chain.sinks[..if chain.softmax.is_some() { 1 } else { chain.sinks.len() }];
            let term = |sink: &Sink| {
                let index = chain.index(sink.terms(function), &[0, 1, 2].map(|axis| at[axis].clone()));
                let term = builder.element(sink.terms(function), &index);
                let term = builder.convert(term, builder.element_type(function.result(sink.op)));
                builder.convert(term, accumulator)
            };
            sinks.iter().map(term).collect()
        });
        let sinks =
            chain.sinks.iter().zip(&tiling.factors[chain.inner.len()..]).enumerate().map(|(number, (&sink, held))| {
                let (combiner, width, stored) =
                    (sink.combiner(function), chain.width(function, sink), sink.stored(function));
                let factor = combiner.is_none().then(|| {
                    self.chain_factor((sink.op, 1 - sink.operand), *held, [batches, columns, width], |_, at| {
                        chain.locate(function, sink, &point(&at[0], 2, &at[1]), &at[2])
                    })
                });
                let places = Vec::from_iter((0..self.results().len()).filter(|place| self.results()[*place] == stored));
                let store = (!places.is_empty()).then(|| {
                    self.region(&[batches, rows, width], &[accumulator], |builder, at, total| {
                        let element = builder.convert(total[0], builder.element_type(function.result(sink.op)));
                        builder.supply(function.result(sink.op), None, element);
                        let index = chain.stored_index(function, sink, &point(&at[0], 1, &at[1]), &at[2]);
                        builder.store_results(&places, &linearize(&index, builder.shape(stored)));
                        Vec::new()
                    })
                });
                let is_normalised =
                    chain.softmax.as_ref().is_some_and(|it| number >= 2 && it.is_normalised[number - 2]);
                ChainSink { combiner: combiner.unwrap_or(Elementwise::Add), factor, is_normalised, store }
            });
        let sinks = Vec::from_iter(sinks);
        let mask = mask.as_ref().map(|mask| {
            let conditions = self.region(&chain.size, &[], |builder, at, _| {
                let holds = mask.conditions.iter().map(|condition| {
                    let index = condition.index.iter().map(|it| it.substitute(&mut |var| at[var.id as usize].clone()));
                    let value = builder.element(condition.value, &Vec::from_iter(index));
                    if condition.is_negated {
                        builder.apply(Elementwise::Not, &[value], ElementType::Bool)
                    } else {
                        value
                    }
                });
                holds.collect()
            });
            let flags = self.scratch(ElementType::U32, batches * ceil_div(columns, tiling.columns));
            ChainMask { conditions, fill: mask.fill, flags }
        });
        let totals = batches * rows * tiling.parts * sinks.iter().map(ChainSink::width).sum::<i64>();
        let (partials, is_softmax) =
            ((tiling.parts > 1).then(|| self.scratch(accumulator, totals)), chain.softmax.is_some());
        let chain = Chain { size: chain.size, tiling: tiling.clone(), inner, terms, is_softmax, sinks, mask, partials };
        self.push_step(StepKind::Chain(Box::new(chain)));
    }

    /// `locate` gives, for a batch, a line and a depth, the index of a result of `op` and that of a term.
    fn chain_factor(
        &mut self,
        (op, operand): (Op, usize),
        held: ElementType,
        sizes: [i64; 3],
        locate: impl Fn(&Contraction, &[Expr]) -> (Vec<Expr>, Vec<Expr>),
    ) -> ChainFactor {
        let contraction = Contraction::of(self.function, op).expect("a product is one");
        let result = self.element_type(self.function.result(op));
        let element = self.region(&sizes, &[], |builder, at, _| {
            let (index, term) = locate(&contraction, at);
            let element = builder.factor(&contraction, operand, &index, &term);
            let types = [if held.bits() < result.bits() { held } else { result }, held];
            vec![types.into_iter().fold(element, |element, ty| builder.convert(element, ty))]
        });
        ChainFactor { factor: Factor { element: element.into(), lanes: 1, copy: None }, major: Major::K }
    }
}
