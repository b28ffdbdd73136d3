//! Calls, branches, loops and returns. The verifier checks what needs the module: callees and function results.

use super::define::{MANY, op};
use super::quantized::check_per_tensor;
use super::{Inferred, Site, Syntax, TypeError, TypeSyntax, Types, ensure};
use crate::{Dictionary, ElementType, Symbol, TensorType, Type};

op! {
    Call "func.call" {
        operands: 0..=MANY,
        attributes: { callee: Symbol },
        traits: [Pure, AnyType],
        syntax: Syntax::Special,
        infer: |_, site| Ok(site.results.clone()),
    }
}

op! {
    /// A named op that means whatever its decomposition computes. Its regions are for a compiler that knows its name.
    Composite "stablehlo.composite" {
        operands: 0..=MANY,
        regions: 0..=MANY,
        attributes: {
            name: String,
            composite_attributes: Option<Dictionary>,
            decomposition: Symbol,
            version: Option<i32>,
        },
        traits: [Pure, AnyType],
        syntax: Syntax::Special,
        infer: |op, site| {
            ensure!(is_namespaced(&op.name), "expects a name such as `namespace.op`, found {:?}", op.name);
            ensure!(site.regions.is_empty() || !op.is_kernel(), "expects no regions in an `{}`", op.name);
            Ok(site.results.clone())
        },
    }
}

fn is_namespaced(name: &str) -> bool {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.contains('.') && name.split('.').all(is_word)
}

impl Composite {
    /// Whether it is one of ours, whose decomposition is compiled to a kernel.
    pub fn is_kernel(&self) -> bool {
        [crate::names::FUSION, crate::names::GEMM].contains(&self.name.as_str())
    }
}

op! {
    /// Regions: the condition, then the body. Both take the loop's state.
    While "stablehlo.while" {
        operands: 0..=MANY,
        regions: 2..=2,
        traits: [Pure, AnyType],
        syntax: Syntax::Special,
        infer: loop_types,
    }
}

fn loop_types(_: &While, site: &Site) -> Inferred {
    let (condition, body) = (&site.regions[0], &site.regions[1]);
    check_types("its condition to take", &site.operands, &condition.inputs)?;
    check_types("its condition to return", &[TensorType::scalar(ElementType::Bool).into()], &condition.results)?;
    check_types("its body to take", &site.operands, &body.inputs)?;
    check_types("its body to return", &site.operands, &body.results)?;
    Ok(site.operands.clone())
}

op! {
    If "stablehlo.if" {
        operands: 1..=1,
        regions: 2..=2,
        traits: [Pure, AnyType],
        syntax: Syntax::Generic,
        infer: |_, site| branch_types(site, ElementType::Bool),
    }
}

op! {
    /// An index out of range picks the last branch.
    Case "stablehlo.case" {
        operands: 1..=1,
        regions: 1..=MANY,
        traits: [Pure, AnyType],
        syntax: Syntax::Generic,
        infer: |_, site| branch_types(site, ElementType::I32),
    }
}

fn branch_types(site: &Site, selector: ElementType) -> Inferred {
    check_types("to branch on", &[TensorType::scalar(selector).into()], &site.operands)?;
    for branch in &site.regions {
        check_types("each branch to take", &[], &branch.inputs)?;
        check_types("each branch to return", &site.results, &branch.results)?;
    }
    Ok(site.results.clone())
}

pub(super) fn check_types(what: &str, expected: &[Type], found: &[Type]) -> Result<(), TypeError> {
    ensure!(
        Type::all_compatible(expected, found),
        "expects {what} {}, found {}",
        Type::display_list(expected),
        Type::display_list(found)
    );
    Ok(())
}

op! {
    /// Gives back its operands. No rewrite looks through it.
    OptimizationBarrier "stablehlo.optimization_barrier" {
        operands: 0..=MANY,
        traits: [Pure, AnyType],
        syntax: Syntax::Keywords(&[], TypeSyntax::Pairwise),
        infer: |_, site| site.operands.iter().map(|ty| check_per_tensor(ty).map(|()| ty.clone())).collect(),
    }
}

op! {
    Return "stablehlo.return" {
        operands: 0..=MANY,
        traits: [Terminator, AnyType],
        syntax: Syntax::Keywords(&[], TypeSyntax::Operands),
        infer: |_, _| Ok(Types::new()),
    }
}

op! {
    FuncReturn "func.return" {
        operands: 0..=MANY,
        traits: [Terminator, AnyType],
        syntax: Syntax::Keywords(&[], TypeSyntax::Operands),
        infer: |_, _| Ok(Types::new()),
    }
}
