//! The custom forms of these ops, piece by piece. This is only a description: `hlo-syntax` reads and writes the text.

use Piece::*;

use super::Core;
use crate::Attribute;

pub const INTEGER_PREDICATES: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
pub const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
];
pub const ROUNDING_MODES: &[&str] = &["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];

/// A part of a custom form. Those with operands take them in order. Result types that no piece spells are inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Word(&'static str),
    /// `%a`
    Operand,
    /// `%a, %b`: all that are left.
    Operands,
    /// `%a, %b : A, B`, or nothing.
    TypedOperands,
    /// `(%a)`
    Parenthesized,
    /// `[%a, %b]` between these brackets: all that are left.
    Enclosed(&'static str, &'static str),
    /// `[%a, %b]`, or nothing.
    DynamicSizes,
    /// `[%a, 2]`, for an array that has [`DYNAMIC`](crate::DYNAMIC) in the place of each operand.
    Mixed(&'static str),
    /// No text: [`Core::OPERAND_COUNTS`] follows from the other pieces.
    OperandCounts,
    /// One of these words, for the property `predicate`.
    Predicate(&'static [&'static str]),
    /// One of [`ROUNDING_MODES`], or nothing.
    Rounding,
    /// `word<a, b>`, for the property `#arith.word<a, b>`. It is left out for `none`.
    Flags {
        word: &'static str,
        name: &'static str,
        is_optional: bool,
    },
    /// A word, or nothing, and the property that it sets.
    Flag(&'static str, &'static str),
    /// The value of this property.
    Property(&'static str),
    /// `3`, for the property `value`.
    Size,
    /// `[1, 2]`, for the property `shape`.
    Extents,
    /// `dim(0)`
    Axis,
    /// The attributes that are not the op's own.
    Attributes,
    /// The type of this operand.
    TypeOf(usize),
    OperandTypes,
    ResultTypes,
    /// `(A, B) -> C`
    FunctionType,
    /// The type of the first operand and a comma, unless that is `i1`.
    ConditionType,
    /// A form with regions, for which the parser and the printer have code, and its property if it has one.
    Structured(Option<&'static str>),
}

impl Piece {
    /// The name of the op's own attribute that this piece spells.
    pub fn property(self) -> Option<&'static str> {
        match self {
            Mixed(name) | Flags { name, .. } | Flag(_, name) | Property(name) => Some(name),
            Structured(name) => name,
            OperandCounts => Some(Core::OPERAND_COUNTS),
            Predicate(_) => Some("predicate"),
            Rounding => Some("roundingmode"),
            Size => Some("value"),
            Extents => Some("shape"),
            Axis => Some("dim"),
            _ => None,
        }
    }

    /// For [`Piece::Flags`], the attribute that holds this list.
    pub fn flags(self, list: &str) -> Option<Attribute> {
        let Flags { word, .. } = self else { return None };
        Some(Attribute::Opaque(format!("#arith.{word}<{list}>").into()))
    }
}

type Form = &'static [Piece];

const COLON: Piece = Word(":");
const OVERFLOW: Piece = Flags { word: "overflow", name: "overflowFlags", is_optional: false };
const FASTMATH: Piece = Flags { word: "fastmath", name: "fastmath", is_optional: false };
const OPTIONAL_FASTMATH: Piece = Flags { word: "fastmath", name: "fastmath", is_optional: true };
const EXACT: Piece = Flag("exact", "isExact");
const INDICES: Piece = Enclosed("[", "]");
const OFFSETS: Piece = Mixed("static_offsets");
const SIZES: Piece = Mixed("static_sizes");
const STRIDES: Piece = Mixed("static_strides");
const GROUPS: Piece = Property("reassociation");

pub(super) const GENERIC: Form = &[];
pub(super) const UNTYPED: Form = &[Operands, Attributes];
pub(super) const ONE_TYPE: Form = &[Operands, Attributes, COLON, TypeOf(0)];
pub(super) const OPERAND_TYPES: Form = &[Operands, Attributes, COLON, OperandTypes];
pub(super) const RESULT_TYPE: Form = &[Operands, Attributes, COLON, ResultTypes];
pub(super) const ARROW: Form = &[Operands, Attributes, COLON, OperandTypes, Word("->"), ResultTypes];

pub(super) const WRAPPING: Form = &[Operands, OVERFLOW, Attributes, COLON, TypeOf(0)];
pub(super) const TRUNCATING: Form = &[Operands, EXACT, Attributes, COLON, TypeOf(0)];
pub(super) const FLOATING: Form = &[Operands, FASTMATH, Attributes, COLON, TypeOf(0)];
pub(super) const INTEGER_COMPARISON: Form =
    &[Predicate(INTEGER_PREDICATES), Word(","), Operands, Attributes, COLON, TypeOf(0)];
pub(super) const FLOAT_COMPARISON: Form =
    &[Predicate(FLOAT_PREDICATES), Word(","), Operands, FASTMATH, Attributes, COLON, TypeOf(0)];
pub(super) const SELECT: Form = &[Operands, Attributes, COLON, ConditionType, ResultTypes];
pub(super) const CAST: Form = &[Operand, EXACT, Attributes, COLON, TypeOf(0), Word("to"), ResultTypes];
pub(super) const UNSIGNED_CAST: Form =
    &[Operand, EXACT, Flag("nneg", "nonNeg"), Attributes, COLON, TypeOf(0), Word("to"), ResultTypes];
pub(super) const WRAPPING_CAST: Form = &[Operand, OVERFLOW, Attributes, COLON, TypeOf(0), Word("to"), ResultTypes];
pub(super) const FLOAT_CAST: Form =
    &[Operand, Rounding, OPTIONAL_FASTMATH, Attributes, COLON, TypeOf(0), Word("to"), ResultTypes];

pub(super) const DIM: Form = &[Attributes, Operands, COLON, TypeOf(0)];
pub(super) const EXTRACT: Form = &[Operand, INDICES, Attributes, COLON, TypeOf(0)];
pub(super) const INSERT: Form = &[Operand, Word("into"), Operand, INDICES, Attributes, COLON, TypeOf(1)];
pub(super) const SPLAT: Form = &[Operand, DynamicSizes, Attributes, COLON, ResultTypes];
pub(super) const EMPTY: Form = &[Enclosed("(", ")"), Attributes, COLON, ResultTypes];
pub(super) const RESHAPE: Form = &[Operand, Parenthesized, Attributes, COLON, FunctionType];
pub(super) const COLLAPSE: Form = &[Operand, GROUPS, Attributes, COLON, TypeOf(0), Word("into"), ResultTypes];
#[rustfmt::skip]
pub(super) const EXPAND: Form = &[
    Operand, GROUPS, Word("output_shape"), Mixed("static_output_shape"), Attributes,
    COLON, TypeOf(0), Word("into"), ResultTypes,
];
pub(super) const EXTRACT_SLICE: Form =
    &[Operand, OFFSETS, SIZES, STRIDES, OperandCounts, Attributes, COLON, TypeOf(0), Word("to"), ResultTypes];
#[rustfmt::skip]
pub(super) const INSERT_SLICE: Form = &[
    Operand, Word("into"), Operand, OFFSETS, SIZES, STRIDES, OperandCounts, Attributes,
    COLON, TypeOf(0), Word("into"), ResultTypes,
];
pub(super) const CONCAT: Form = &[Axis, Operands, Attributes, COLON, FunctionType];

pub(super) const CONST_SHAPE: Form = &[Extents, COLON, ResultTypes];
pub(super) const CONST_SIZE: Form = &[Size, Attributes];
pub(super) const CONST_WITNESS: Form = &[Property("passing"), Attributes];
pub(super) const ASSERTION: Form = &[Operand, Word(","), Property("msg"), Attributes];
pub(super) const UNREALIZED_CAST: Form = &[TypedOperands, Word("to"), ResultTypes, Attributes];

pub(super) const STRUCTURED: Form = &[Structured(None)];
pub(super) const SWITCH: Form = &[Structured(Some("cases"))];
pub(super) const FOR: Form = &[Structured(Some("unsignedCmp"))];
pub(super) const YIELD: Form = &[Attributes, TypedOperands];
pub(super) const CONDITION: Form = &[Parenthesized, Attributes, TypedOperands];
