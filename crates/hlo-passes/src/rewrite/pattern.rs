//! Trees of elementwise ops: the two sides of a rule.

use std::fmt;

use hlo_ir::ops::{Compare, CompareType, Direction};
use hlo_ir::{ElementClass, ElementType, Elementwise, OpKind, Scalar, Trait};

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

/// Reads `(multiply (sign x) 2)`, with `[a b]` for a choice, `{-1}` for a negative number and capitals for constants.
macro_rules! pattern {
    (($head:ident $($operand:tt)*)) => {
        $crate::rewrite::Pattern::Op(
            $crate::rewrite::Head::named(stringify!($head)),
            vec![$($crate::rewrite::pattern!($operand)),*],
        )
    };
    ([$($choice:tt)*]) => { $crate::rewrite::Pattern::Choice(vec![$($crate::rewrite::pattern!($choice)),*]) };
    ($name:ident) => { $crate::rewrite::Pattern::named(stringify!($name)) };
    ({$number:literal}) => { $crate::rewrite::Pattern::Number(f64::from($number)) };
    ($number:literal) => { $crate::rewrite::Pattern::Number(f64::from($number)) };
}
pub(crate) use pattern;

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
            Self::Op(Head::Elementwise(op), operands) => write!(f, "({} {})", short_name(*op), spaced(operands)),
            Self::Op(Head::Compare(way), operands) => write!(f, "({} {})", way.name().to_lowercase(), spaced(operands)),
            Self::Choice(choices) => write!(f, "[{}]", spaced(choices)),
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
}

impl Head {
    /// An op's name without its dialect, or a direction such as `ge`.
    pub fn named(name: &str) -> Self {
        let op = Elementwise::ALL.iter().find(|op| short_name(**op) == name);
        let head = op.copied().map(Self::Elementwise).or(Direction::from_name(&name.to_uppercase()).map(Self::Compare));
        head.unwrap_or_else(|| panic!("a rule names `{name}`, which is not an elementwise op"))
    }

    pub fn of(kind: &OpKind) -> Option<Self> {
        match kind {
            OpKind::Elementwise(op) => Some(Self::Elementwise(*op)),
            OpKind::Compare(op) if !op.is_total_order() => Some(Self::Compare(op.comparison_direction)),
            _ => None,
        }
    }

    /// The op on `operand` elements. A comparison is spelt as frameworks do, so that it can merge with theirs.
    pub fn kind(self, operand: ElementType) -> OpKind {
        let compare_type = Some(match operand.class() {
            ElementClass::Bool | ElementClass::Unsigned => CompareType::Unsigned,
            ElementClass::Signed => CompareType::Signed,
            ElementClass::Float | ElementClass::Complex => CompareType::Float,
        });
        match self {
            Self::Elementwise(op) => op.into(),
            Self::Compare(comparison_direction) => Compare { comparison_direction, compare_type }.into(),
        }
    }

    /// The type of operand `index` where the op gives `result`, in a rule applied at the type `subject`.
    pub fn operand_element(self, index: usize, result: ElementType, subject: ElementType) -> ElementType {
        match (self, index) {
            (Self::Elementwise(Elementwise::Select), 0) => ElementType::Bool,
            (Self::Elementwise(_), _) => result,
            (Self::Compare(_), _) => subject,
        }
    }

    /// Whether operand `index` may have rank zero, and then applies to every element.
    pub(super) fn spreads(self, index: usize) -> bool {
        use Elementwise::{Clamp, Select};
        matches!((self, index), (Self::Elementwise(Select), 0) | (Self::Elementwise(Clamp), 0 | 2))
    }

    /// The FLOPs for one element.
    pub(super) fn cost(self) -> f64 {
        if let Self::Elementwise(op) = self { hlo_analysis::element_flops(op) } else { 1.0 }
    }

    /// The op that gives the same result from swapped operands.
    fn swapped(self) -> Option<Self> {
        match self {
            Self::Elementwise(op) => op.spec().traits.contains(&Trait::Commutative).then_some(self),
            Self::Compare(direction) => Some(Self::Compare(direction.swapped())),
        }
    }
}
