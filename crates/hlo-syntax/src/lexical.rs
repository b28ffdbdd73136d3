//! What the parser and the printer must agree on about the text.

/// The kinds of record that give replica groups as axes of a mesh.
pub(crate) const MESH_RECORDS: [&str; 4] = ["replica_group_mesh_axes", "axis_ref", "mesh", "mesh_axis"];

pub(crate) fn starts_word(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

#[inline]
pub(crate) fn continues_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '.')
}
