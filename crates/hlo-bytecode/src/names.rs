//! The names that an op or a dialect may have.

const LONGEST: usize = 1 << 10;

/// Whether it can stand between quotes as it is.
pub fn is_op_name(name: &[u8]) -> bool {
    (1..=LONGEST).contains(&name.len()) && name.iter().all(|it| it.is_ascii_graphic() && !b"\"\\".contains(it))
}

/// The first dot of an op's full name ends that of its dialect.
pub fn is_dialect_name(name: &str) -> bool {
    is_op_name(name.as_bytes()) && !name.contains('.')
}
