//! Tuples, and ops that only change how a value's type is written.

use smallvec::smallvec;

use super::define::{MANY, op};
use super::site::check_results;
use super::{Inferred, Site, Syntax, ensure};
use crate::{Attribute, Literal, Type};

op! {
    Tuple "stablehlo.tuple" {
        operands: 0..=MANY,
        traits: [Pure, AnyType],
        syntax: Syntax::Special,
        infer: |_, site| Ok(smallvec![Type::Tuple(site.operands[..].into())]),
    }
}

op! {
    GetTupleElement "stablehlo.get_tuple_element" {
        operands: 1..=1,
        attributes: { index: i32 },
        traits: [Pure, AnyType],
        syntax: Syntax::Special,
        infer: member_type,
    }
}

fn member_type(op: &GetTupleElement, site: &Site) -> Inferred {
    let tuple = &site.operands[0];
    let Type::Tuple(members) = tuple else { return Err(format!("expects a tuple, found {tuple}").into()) };
    let member = usize::try_from(op.index).ok().and_then(|index| members.get(index));
    Ok(smallvec![member.ok_or_else(|| format!("expects an index within {tuple}, found {}", op.index))?.clone()])
}

op! {
    /// Gives its operand a type that says more, or less, about its sizes.
    TensorCast "tensor.cast" {
        operands: 1..=1,
        traits: [Pure, AnyType],
        syntax: Syntax::Special,
        infer: |_, site| {
            let is_unranked = |ty: &Type| matches!(ty, Type::Opaque(text) if text.starts_with("tensor<*"));
            ensure!(site.results.len() == 1, "expects 1 result, found {}", site.results.len());
            if !site.operands.iter().chain(&site.results).any(is_unranked) {
                check_results(&site.operands, &site.results)?;
            }
            Ok(site.results.clone())
        },
    }
}

op! {
    /// MLIR's own constant, which may be a bare number as well as a tensor.
    ArithConstant "arith.constant" {
        operands: 0..=0,
        attributes: { value: Attribute },
        traits: [Pure, AnyType],
        syntax: Syntax::Special,
        infer: |op, site| match &op.value {
            Attribute::Dense(literal) => Ok(smallvec![literal.ty().clone().into()]),
            Attribute::Scalar(value) => Ok(smallvec![Type::scalar(value.ty())]),
            Attribute::Opaque(_) if site.results.len() == 1 => Ok(site.results.clone()),
            _ => Err("expects a number or a dense literal as its value".into()),
        },
    }
}

impl ArithConstant {
    pub fn literal(&self) -> Option<&Literal> {
        if let Attribute::Dense(literal) = &self.value { Some(literal) } else { None }
    }
}
