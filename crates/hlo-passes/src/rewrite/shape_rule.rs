//! Rules that compute shapes or attributes, and so are functions.

use hlo_ir::Op;

use super::Rewriter;

#[derive(Clone, Debug)]
pub struct ShapeRule {
    pub name: &'static str,
    /// The identity, and what would break it.
    pub doc: &'static str,
    /// The names of the ops that it is tried on, without `stablehlo.`; `elementwise` and `any` stand for many.
    pub roots: &'static [&'static str],
    /// Whether it moves its root toward the arguments, and so is tried on the last ops first.
    pub is_backward: bool,
    /// A module on whose `@main` it fires. It is both the rule's documentation and its test.
    pub example: &'static str,
    /// Gives `None`, having changed nothing, where it does not fit. Its root is a plain op with no foreign attributes.
    pub apply: fn(&mut Rewriter, Op) -> Option<()>,
}

/// A `Vec<ShapeRule>`, each written `name on root | root, "example";`, where `name` is a function in scope.
///
/// `name [backward] on root` marks one that [is backward](ShapeRule::is_backward).
macro_rules! shape_rules {
    ($($(#[doc = $doc:literal])+ $name:ident $([$backward:ident])? on $($root:ident)|+, $example:literal;)*) => {
        vec![$($crate::rewrite::ShapeRule {
            name: stringify!($name),
            doc: concat!($($doc, "\n"),+),
            roots: &[$(stringify!($root)),+],
            is_backward: false $(|| stringify!($backward) == "backward")?,
            example: $example,
            apply: $name,
        }),*]
    };
}
pub(crate) use shape_rules;
