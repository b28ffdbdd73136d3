//! What the parser and the printer must agree on about the text.

use hlo_ir::Attribute;

pub(crate) fn starts_word(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

#[inline]
pub(crate) fn continues_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '.')
}

/// Whether `attribute` is a literal that was kept as text.
pub(crate) fn is_unread_literal(attribute: &Attribute) -> bool {
    matches!(attribute, Attribute::Opaque(text) if text.starts_with("dense") || text.starts_with("sparse"))
}
