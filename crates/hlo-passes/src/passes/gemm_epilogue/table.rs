//! The epilogues that have a name.

use self::Activation::{GeluErf, GeluTanh, Relu, Sigmoid, Swish, Tanh};
use self::Step::{Add, Apply, Bias, Mul};
use crate::rewrite::Pattern;
use crate::rules::parse_pattern;

/// What follows the product. Constant scales may come before the first step and after a bias. Of two rows that cover
/// the same ops, the earlier one wins.
pub const EPILOGUES: &[(&str, &[Step])] = &[
    ("alpha", &[]),
    ("bias", &[Bias]),
    ("add", &[Add]),
    ("bias-relu", &[Bias, Apply(Relu)]),
    ("bias-tanh", &[Bias, Apply(Tanh)]),
    ("bias-gelu-erf", &[Bias, Apply(GeluErf)]),
    ("bias-gelu-tanh", &[Bias, Apply(GeluTanh)]),
    ("bias-sigmoid", &[Bias, Apply(Sigmoid)]),
    ("bias-swish", &[Bias, Apply(Swish)]),
    ("bias-sigmoid-mul", &[Bias, Apply(Sigmoid), Mul]),
    ("bias-sigmoid-mul-tanh", &[Bias, Apply(Sigmoid), Mul, Apply(Tanh)]),
    ("bias-add", &[Bias, Add]),
    ("bias-add-relu", &[Bias, Add, Apply(Relu)]),
    ("bias-add-add", &[Bias, Add, Add]),
    ("bias-add-add-relu", &[Bias, Add, Add, Apply(Relu)]),
    ("bias-mul", &[Bias, Mul]),
    ("bias-mul-add", &[Bias, Mul, Add]),
    ("bias-mul-tanh", &[Bias, Mul, Apply(Tanh)]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Adds one number to each column.
    Bias,
    /// Adds another tensor.
    Add,
    /// Multiplies by another tensor.
    Mul,
    Apply(Activation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Relu,
    Tanh,
    Sigmoid,
    Swish,
    GeluErf,
    GeluTanh,
}

/// What each activation computes. Any ops that compute the same match, however they are spelt.
pub fn definitions() -> [(Activation, Pattern); 6] {
    let definitions = [
        (Relu, "(maximum x 0)"),
        (Tanh, "(tanh x)"),
        (Sigmoid, "(logistic x)"),
        (Swish, "(multiply x (logistic x))"),
        (GeluErf, "(multiply (multiply 0.5 x) (add 1 (erf (multiply 0.70710678 x))))"),
        (
            GeluTanh,
            "(multiply (multiply 0.5 x) (add 1 (tanh (multiply 0.79788456 (add x (multiply 0.044715 (power x 3)))))))",
        ),
    ];
    definitions.map(|(activation, text)| (activation, parse_pattern(text)))
}
