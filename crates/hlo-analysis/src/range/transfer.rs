//! The fact of the result of an op that has no region and no callee.

use hlo_ir::{DYNAMIC, ElementType, Elementwise, FpMode, Function, Op, OpKind, Scalar, Trait, Value};

use super::{Fact, FloatRange, IntRange, Ranges};

/// A sum's signs and special values settle within this many widenings.
const SUM_ROUNDS: usize = 4;

impl Ranges {
    /// `None` if nothing is known beyond the type.
    pub(super) fn transfer(&self, function: &Function, op: Op) -> Option<Fact> {
        let (operands, ty) = (function.operands(op), function.ty(function.result(op)).as_tensor()?);
        let (element, fact) = (ty.element(), |value: &Value| self.get(function, *value));
        let any_of = |values: &[Value]| values.iter().map(fact).reduce(Fact::join);
        match function.kind(op) {
            OpKind::Elementwise(Elementwise::Select) => Some(self.select(function, operands)),
            OpKind::Elementwise(_) | OpKind::Compare(_) => self.elementwise(function, op, &fact),
            OpKind::Constant(constant) => Fact::of_literal(&constant.value),
            OpKind::Iota(iota) => Some(positions(ty.dim(iota.iota_dimension))?.convert(element)),
            OpKind::Concatenate(_) => any_of(operands),
            OpKind::Pad(_) | OpKind::DynamicUpdateSlice(_) => any_of(&operands[..2]),
            OpKind::Gather(_) | OpKind::DynamicSlice(_) => any_of(&operands[..1]),
            kind if kind.has(Trait::MovesData) && operands.len() == 1 => any_of(operands),
            OpKind::DotGeneral(_) | OpKind::Convolution(_) if function.wider_product_element(op).is_some() => None,
            OpKind::DotGeneral(dot) => {
                let lhs = function.tensor_type(operands[0]);
                let axes = &dot.dot_dimension_numbers.lhs_contracting_dimensions;
                let terms = lhs.with_shape(axes.iter().map(|axis| lhs.dim(*axis))).element_count()?;
                // An algorithm may round the operands to a narrower type first.
                let factors = [0, 1].map(|side| fact(&operands[side]).convert(element));
                let term = Fact::apply(Elementwise::Multiply, &factors, element).filter(|_| dot.algorithm.is_none());
                self.assumed_from(&factors, term.and_then(|term| sum(term, terms, element)), element)
            }
            OpKind::Convolution(_) => self.assumed_from(&[fact(&operands[0]), fact(&operands[1])], None, element),
            OpKind::BitcastConvert(_) => reinterpreted(fact(&operands[0]).as_int()?, element),
            OpKind::GetDimensionSize(_) => Some(positions(1 << 31)?.convert(element)),
            _ => None,
        }
    }

    /// `fact` gives what is known of the operands.
    pub(super) fn elementwise(&self, function: &Function, op: Op, fact: &dyn Fn(&Value) -> Fact) -> Option<Fact> {
        let (operands, element) = (function.operands(op), function.tensor_type(function.result(op)).element());
        let facts: [Fact; 3] = std::array::from_fn(|at| operands.get(at).map_or(Fact::Untracked, fact));
        let result = match function.kind(op) {
            OpKind::Compare(compare) if compare.is_total_order() && facts[0].as_int().is_none() => None,
            OpKind::Compare(compare) => {
                Some(Fact::exactly(facts[0].decide(compare.comparison_direction, facts[1])?.into()))
            }
            OpKind::Elementwise(Elementwise::Multiply)
                if operands[0] == operands[1] && element != ElementType::Bool =>
            {
                Fact::apply(Elementwise::Square, &facts[..1], element)
            }
            OpKind::Elementwise(op) => Fact::apply(*op, &facts[..operands.len()], element),
            _ => None,
        };
        self.assumed_from(&facts, result, element)
    }

    /// An infinity that the program spells out, such as a mask's, is not assumed away.
    pub(super) fn assumed_from(&self, facts: &[Fact], result: Option<Fact>, element: ElementType) -> Option<Fact> {
        let is_finite = |fact: &Fact| fact.as_float().is_none_or(|range| range.is_finite());
        if facts.iter().all(is_finite) { Some(self.assumed(result.unwrap_or(Fact::any(element)))) } else { result }
    }

    pub(super) fn assumed(&self, fact: Fact) -> Fact {
        match fact {
            Fact::Float(range) if self.fp == FpMode::Fast => Fact::Float(range.assumed_finite()),
            _ => fact,
        }
    }
}

/// The bits of floats that are not negative are in the order of their values, which is how random ones are made.
fn reinterpreted(bits: IntRange, element: ElementType) -> Option<Fact> {
    let value = |bits: i128| Scalar::from_bits(element, bits as u128).to_f64();
    match Fact::any(element) {
        _ if bits.element.bits() != element.bits() => None,
        Fact::Int(_) => Some(Fact::Int(bits).convert(element)),
        Fact::Float(_) if bits.min >= 0 && bits.max < 1 << (element.bits() - 1) && !value(bits.max).is_nan() => {
            Some(Fact::Float(FloatRange::between(element, value(bits.min), value(bits.max))))
        }
        _ => None,
    }
}

pub(super) fn positions(size: i64) -> Option<Fact> {
    (size != DYNAMIC).then(|| Fact::Int(IntRange::wrapping(ElementType::I64, 0, i128::from(size.max(1)) - 1, 1)))
}

/// The sum of `count` terms, added in any order.
pub(super) fn sum(term: Fact, count: i64, element: ElementType) -> Option<Fact> {
    if let Fact::Int(term) = term {
        return (element != ElementType::Bool).then(|| Fact::Int(term.times(count)));
    }
    let mut total = term.join(Fact::exactly(Scalar::zero(element)));
    for _ in 0..SUM_ROUNDS {
        let next = total.widen(Fact::apply(Elementwise::Add, &[total, total], element)?);
        if next == std::mem::replace(&mut total, next) {
            return Some(total);
        }
    }
    None
}
