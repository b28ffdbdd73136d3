//! Trees of ops: the two sides of a rule.

use std::fmt;

use hlo_ir::ops::{Compare, CompareType, Direction};
use hlo_ir::{ElementClass, ElementType, Elementwise, Function, Op, OpKind, Scalar, Trait};

use super::ShapeOp;

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// Any value, and the same one wherever the name recurs.
    Variable(&'static str),
    /// Any constant with one value in every element. In a replacement, an op on constants is computed at once.
    Constant(&'static str),
    /// A constant with this value in every element. `0` matches both zeros, and an integer `-1` has every bit set.
    Number(f64),
    Op(Head, Vec<Pattern>),
    /// Any one of these.
    Choice(Vec<Pattern>),
}

impl Pattern {
    pub fn named(name: &'static str) -> Self {
        if name.starts_with(char::is_uppercase) { Self::Constant(name) } else { Self::Variable(name) }
    }

    /// What [`Self::Number`] stands for in a type.
    pub fn scalar(number: f64, element: ElementType) -> Scalar {
        match element.integer_bounds() {
            Some(_) => Scalar::from_int(element, number as i128),
            None => Scalar::from_f64(element, number),
        }
    }

    /// Whether it gives booleans whatever the rule's type is: a comparison, or logic on one.
    pub fn is_predicate(&self) -> bool {
        match self {
            Self::Op(Head::Compare(_), _) => true,
            Self::Op(Head::Elementwise(Elementwise::Select), _) => false,
            Self::Op(_, parts) | Self::Choice(parts) => parts.iter().any(Self::is_predicate),
            Self::Variable(_) | Self::Constant(_) | Self::Number(_) => false,
        }
    }

    /// This node and all below it, parents first.
    pub fn nodes(&self) -> Vec<&Self> {
        let parts = if let Self::Op(_, parts) | Self::Choice(parts) = self { &parts[..] } else { &[] };
        [self].into_iter().chain(parts.iter().flat_map(Self::nodes)).collect()
    }

    /// Whether all its values have one shape.
    pub fn is_elementwise(&self) -> bool {
        match self {
            Self::Op(Head::Shaped(..), _) => false,
            Self::Op(_, parts) | Self::Choice(parts) => parts.iter().all(Self::is_elementwise),
            Self::Variable(_) | Self::Constant(_) | Self::Number(_) => true,
        }
    }

    /// At least the number of [`Self::spellings`].
    pub fn spelling_count(&self) -> f64 {
        match self {
            Self::Op(head, parts) => {
                parts.iter().map(Self::spelling_count).product::<f64>()
                    * if head.swapped().is_some() { 2.0 } else { 1.0 }
            }
            Self::Choice(parts) => parts.iter().map(Self::spelling_count).sum(),
            Self::Variable(_) | Self::Constant(_) | Self::Number(_) => 1.0,
        }
    }

    /// Every way to write the pattern without a choice: each alternative, and each order of operands that commute.
    pub fn spellings(&self) -> Vec<Self> {
        let (head, operands) = match self {
            Self::Variable(_) | Self::Constant(_) | Self::Number(_) => return vec![self.clone()],
            Self::Choice(choices) => return choices.iter().flat_map(Self::spellings).collect(),
            Self::Op(head, operands) => (*head, operands),
        };
        let operand_lists = operands.iter().fold(vec![Vec::new()], |lists: Vec<Vec<Self>>, operand| {
            let with = |last: Self| lists.iter().map(move |list| [&list[..], std::slice::from_ref(&last)].concat());
            operand.spellings().into_iter().flat_map(with).collect()
        });
        let mut spellings = Vec::new();
        for list in operand_lists {
            let swapped = head.swapped().map(|head| Self::Op(head, list.iter().rev().cloned().collect()));
            for spelling in [Self::Op(head, list)].into_iter().chain(swapped) {
                if !spellings.contains(&spelling) {
                    spellings.push(spelling);
                }
            }
        }
        spellings
    }
}

/// As the table spells it.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spaced = |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(" ");
        match self {
            Self::Variable(name) | Self::Constant(name) => f.write_str(name),
            Self::Number(number) => number.fmt(f),
            Self::Op(head, operands) => write!(f, "({head} {})", spaced(operands)),
            Self::Choice(choices) => write!(f, "[{}]", spaced(choices)),
        }
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Elementwise(op) => f.write_str(short_name(*op)),
            Self::Compare(direction) => f.write_str(&direction.name().to_lowercase()),
            Self::Shaped(op, "") => f.write_str(op.name()),
            Self::Shaped(op, label) => write!(f, "{}.{label}", op.name()),
        }
    }
}

fn short_name(op: Elementwise) -> &'static str {
    op.spec().name.split_once('.').map_or("", |(_, name)| name)
}

/// The op at a node of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Elementwise(Elementwise),
    /// An ordinary comparison, never one by total order.
    Compare(Direction),
    /// Nodes with the same op and label have the same attributes, in the pattern and in the replacement.
    Shaped(ShapeOp, &'static str),
}

impl Head {
    /// An op's name without its dialect, or a direction such as `ge`.
    pub fn named(name: &str) -> Option<Self> {
        let op = Elementwise::ALL.iter().find(|op| short_name(**op) == name).copied().map(Self::Elementwise);
        op.or_else(|| Self::all().find(|head| head.to_string() == name))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        use Direction::*;
        let elementwise = Elementwise::ALL.iter().copied().map(Self::Elementwise);
        elementwise
            .chain([Eq, Ne, Ge, Gt, Le, Lt].map(Self::Compare))
            .chain(ShapeOp::ALL.map(|op| Self::Shaped(op, "")))
    }

    pub fn arity(self) -> usize {
        match self {
            Self::Elementwise(op) => op.arity(),
            Self::Compare(_) => 2,
            Self::Shaped(op, _) => op.arity(),
        }
    }

    pub fn admits(self, function: &Function, op: Op) -> bool {
        match self {
            Self::Shaped(shaped, _) => shaped.admits(function, op),
            _ => Self::of(function.kind(op)) == Some(self),
        }
    }

    /// What [`Self::of`] gives for the ops that this admits.
    pub(crate) fn key(self) -> Self {
        if let Self::Shaped(op, _) = self { Self::Shaped(op.general(), "") } else { self }
    }

    pub fn of(kind: &OpKind) -> Option<Self> {
        match kind {
            OpKind::Elementwise(op) => Some(Self::Elementwise(*op)),
            OpKind::Compare(op) if !op.is_total_order() => Some(Self::Compare(op.comparison_direction)),
            _ => ShapeOp::of(kind).map(|op| Self::Shaped(op, "")),
        }
    }

    /// The op on `operand` elements. A comparison is spelt as frameworks do, so that it can merge with theirs.
    ///
    /// Of the ops with attributes, only `matmul` needs none from a match.
    pub fn kind(self, operand: ElementType) -> OpKind {
        let compare_type = Some(match operand.class() {
            ElementClass::Bool | ElementClass::Unsigned => CompareType::Unsigned,
            ElementClass::Signed => CompareType::Signed,
            ElementClass::Float | ElementClass::Complex => CompareType::Float,
        });
        match self {
            Self::Elementwise(op) => op.into(),
            Self::Compare(comparison_direction) => Compare { comparison_direction, compare_type }.into(),
            Self::Shaped(..) => ShapeOp::matmul(),
        }
    }

    /// The type of operand `index` where the op gives `result`, in a rule applied at the type `subject`.
    pub fn operand_element(self, index: usize, result: ElementType, subject: ElementType) -> ElementType {
        match (self, index) {
            (Self::Elementwise(Elementwise::Select), 0) => ElementType::Bool,
            (Self::Elementwise(_) | Self::Shaped(..), _) => result,
            (Self::Compare(_), _) => subject,
        }
    }

    /// Whether operand `index` may have rank zero, and then applies to every element.
    pub(crate) fn spreads(self, index: usize) -> bool {
        use Elementwise::{Clamp, Select};
        matches!((self, index), (Self::Elementwise(Select), 0) | (Self::Elementwise(Clamp), 0 | 2))
    }

    /// The FLOPs for one element.
    pub(crate) fn cost(self) -> f64 {
        if let Self::Elementwise(op) = self { hlo_analysis::element_flops(op) } else { 1.0 }
    }

    /// The op that gives the same result from swapped operands.
    fn swapped(self) -> Option<Self> {
        match self {
            Self::Elementwise(op) => op.spec().traits.contains(&Trait::Commutative).then_some(self),
            Self::Compare(direction) => Some(Self::Compare(direction.swapped())),
            Self::Shaped(..) => None,
        }
    }
}
