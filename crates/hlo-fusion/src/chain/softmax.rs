//! A maximum, a sum of exponentials and the products with those, which one pass gives if it rescales as it goes.

use hlo_index::Expr;
use hlo_ir::Elementwise::{self, Add, Convert, Divide, Exponential, Maximum, Subtract};
use hlo_ir::{FpMode, Function, Op, OpKind, Value};

use super::scores::{Scores, Sink, is_pointwise, operand_index};
use crate::{Role, role};

/// Its sinks are the maximum, the sum, and then any products.
#[derive(Clone, Debug)]
pub struct Softmax {
    /// For each product, whether its weights are divided by the sum.
    pub is_normalised: Vec<bool>,
}

impl Softmax {
    /// Rescaling changes last bits. For a narrow type, it would also round other numbers than the program does.
    pub(super) fn all(function: &Function, scores: &Scores, fp: FpMode) -> Vec<(Self, Vec<Sink>)> {
        let is_wide =
            |sink: &&Sink| fp == FpMode::Fast || function.tensor_type(function.result(sink.op)).element().bits() >= 32;
        let maxima = scores.sinks.iter().filter(|it| it.combiner(function) == Some(Maximum) && fp != FpMode::Strict);
        maxima.filter(is_wide).filter_map(|maximum| Matcher { function, scores, fp }.softmax(*maximum)).collect()
    }
}

struct Matcher<'a> {
    function: &'a Function,
    scores: &'a Scores,
    fp: FpMode,
}

impl Matcher<'_> {
    fn softmax(&self, maximum: Sink) -> Option<(Softmax, Vec<Sink>)> {
        let (function, scores) = (self.function, self.unviewed(maximum.terms(self.function)));
        let is_exponential = |value: Value| {
            let difference = self.operands(value, Exponential).map(|it| self.unviewed(it[0]));
            difference
                .and_then(|it| self.operands(it, Subtract))
                .is_some_and(|terms| self.unviewed(terms[0]) == scores && self.is_spread(maximum, terms[1], terms[0]))
        };
        let others = || self.scores.sinks.iter().copied().filter(|sink| sink.along == maximum.along);
        let is_sum = |sink: &Sink| {
            let source = if self.fp == FpMode::Fast { Self::unconverted } else { Self::unviewed };
            sink.combiner(function) == Some(Add) && is_exponential(source(self, sink.terms(function)))
        };
        let sum = others().find(is_sum)?;
        let product = |sink: Sink| {
            let weights = self.unconverted(sink.terms(function));
            let is_normalised = self.operands(weights, Divide).is_some_and(|terms| {
                is_exponential(self.unviewed(terms[0])) && self.is_spread(sum, terms[1], terms[0])
            });
            (sink.combiner(function).is_none() && (is_normalised || is_exponential(weights)))
                .then_some((sink, is_normalised))
        };
        let (products, is_normalised): (Vec<Sink>, _) = others().filter_map(product).unzip();
        Some((Softmax { is_normalised }, [vec![maximum, sum], products].concat()))
    }

    fn operands(&self, value: Value, op: Elementwise) -> Option<&[Value]> {
        let maker = self.function.defining_op(value).filter(|it| *self.function.kind(*it) == op.into())?;
        self.scores.indices.contains_key(&value).then(|| self.function.operands(maker))
    }

    /// `value` before any pointwise views.
    fn unviewed(&self, value: Value) -> Value {
        self.skipping(value, |op| self.is_view(*op))
    }

    /// Also before conversions between floats of 16 bits or more.
    fn unconverted(&self, value: Value) -> Value {
        self.skipping(value, |op| match self.function.kind(*op) {
            OpKind::Elementwise(Convert) => self.is_between_floats(*op),
            _ => self.is_view(*op),
        })
    }

    fn is_view(&self, op: Op) -> bool {
        let function = self.function;
        *function.kind(op) != Convert.into()
            && role(function, op).is_ok_and(|role| role == Role::View)
            && is_pointwise(function, op)
    }

    fn skipping(&self, mut value: Value, is_skipped: impl Fn(&Op) -> bool) -> Value {
        let function = self.function;
        while let Some(op) = function.defining_op(value).filter(&is_skipped) {
            value = function.operands(op)[0];
        }
        value
    }

    fn is_between_floats(&self, op: Op) -> bool {
        let types =
            [self.function.operands(op)[0], self.function.result(op)].map(|it| self.function.tensor_type(it).element());
        types.iter().all(|element| element.is_float() && element.bits() >= 16)
    }

    /// Whether `spread` has, beside each element of `scores`, the result of `sink` for that row.
    fn is_spread(&self, sink: Sink, mut spread: Value, scores: Value) -> bool {
        let (function, OpKind::Reduce(reduce)) = (self.function, self.function.kind(sink.op)) else { return false };
        let terms = &self.scores.indices[&sink.terms(function)];
        let row: Vec<Expr> = reduce.kept_axes(terms.len()).iter().map(|axis| terms[*axis].clone()).collect();
        let mut index = self.scores.indices.get(&scores).cloned();
        while let Some((op, at)) = function.defining_op(spread).filter(|op| *op != sink.op).zip(index.as_ref()) {
            let is_skipped = match function.kind(op) {
                OpKind::Elementwise(Convert) => self.fp == FpMode::Fast && self.is_between_floats(op),
                kind => matches!(kind, OpKind::BroadcastInDim(_) | OpKind::Reshape(_) | OpKind::Transpose(_)),
            };
            if !is_skipped {
                return false;
            }
            (spread, index) = (function.operands(op)[0], operand_index(function, op, at));
        }
        spread == function.result(sink.op) && index == Some(row)
    }
}
