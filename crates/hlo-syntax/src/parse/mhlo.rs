//! The custom forms of `mhlo`, which are StableHLO's. Each op is kept as an unknown one, with `mhlo`'s attributes.

use hlo_ir::ops::{OpSpec, Syntax, TypeSyntax, Unknown};
use hlo_ir::{Attribute, Literal, OpKind, Region, Scalar, TensorType};

use super::Parser;
use crate::print::spell_attribute;

/// The op of StableHLO that has the form of `name`, unless any unknown op may have that form.
pub(super) fn spec_with_form_of(name: &str) -> Option<&'static OpSpec> {
    let is_usual = |spec: &OpSpec| {
        matches!(spec.syntax, Syntax::Generic | Syntax::Keywords([], TypeSyntax::Same | TypeSyntax::Functional))
    };
    twin(name).filter(|spec| !is_usual(spec))
}

pub(super) fn twin(name: &str) -> Option<&'static OpSpec> {
    match name.strip_prefix("mhlo.")? {
        "topk" => OpSpec::named("chlo.top_k"),
        own => OpSpec::named(&format!("stablehlo.{own}")),
    }
}

impl Parser<'_> {
    /// `kind`, which was read in the place of an op of `mhlo`, as that op. So too a body that one word stood for.
    pub(super) fn as_mhlo(&mut self, name: &str, kind: &OpKind, regions: &[Region]) -> OpKind {
        let function = &mut self.function;
        for region in regions {
            let ops = Vec::from_iter(function.ops(*region));
            if matches!(ops[..], [first, last] if function.op_location(first).span == function.op_location(last).span) {
                for op in ops {
                    let kind = function.kind(op);
                    function.set_kind(op, demoted(&kind.name().replacen("stablehlo.", "mhlo.", 1), kind));
                }
            }
        }
        demoted(name, kind)
    }
}

fn demoted(name: &str, kind: &OpKind) -> OpKind {
    let properties = kind.properties().into_iter().map(|(name, value)| (name, demoted_attribute(value))).collect();
    Unknown { name: name.into(), properties, custom: None }.into()
}

fn demoted_attribute(attribute: Attribute) -> Attribute {
    match attribute {
        Attribute::Array(element, values) => {
            let ty = TensorType::new([values.len() as i64], element);
            let literal =
                Literal::from_elements(ty, values.iter().map(|value| Scalar::from_int(element, (*value).into())));
            Attribute::Dense(literal.expect("there is a value for each element"))
        }
        Attribute::List(items) => Attribute::List(items.into_iter().map(demoted_attribute).collect()),
        Attribute::Enum { .. } | Attribute::Record { .. } => {
            Attribute::Opaque(spell_attribute(&attribute).replacen("#stablehlo", "#mhlo", 1).into())
        }
        other => other,
    }
}
