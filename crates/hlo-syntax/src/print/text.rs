//! Appending to a string, without the cost of `std::fmt`.

use hlo_ir::{DYNAMIC, TensorType, Type};

use crate::lexical::{continues_word, starts_word};

/// Something that can append itself to the output.
pub(super) trait Text {
    fn append_to(self, out: &mut String);
}

/// Appends each piece in turn.
macro_rules! put {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::print::text::Text::append_to($piece, $out);)+
    }};
}
pub(super) use put;

pub(super) fn written(text: impl Text) -> String {
    let mut out = String::new();
    text.append_to(&mut out);
    out
}

impl<F: FnOnce(&mut String)> Text for F {
    fn append_to(self, out: &mut String) {
        self(out);
    }
}

impl Text for &str {
    #[inline]
    fn append_to(self, out: &mut String) {
        out.push_str(self);
    }
}

macro_rules! integers_are_text {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            #[inline]
            fn append_to(self, out: &mut String) {
                out.push_str(itoa::Buffer::new().format(self));
            }
        }
    )*};
}
integers_are_text!(u32, usize, i64, i128);

impl Text for &Type {
    fn append_to(self, out: &mut String) {
        match self {
            Type::Tensor(tensor) => put!(out, tensor),
            other => put!(out, other.display_with(scale_text).to_string().as_str()),
        }
    }
}

fn scale_text(scale: f64) -> String {
    let mut text = String::new();
    put!(&mut text, hlo_ir::Scalar::from(scale));
    text
}

impl Text for &TensorType {
    fn append_to(self, out: &mut String) {
        put!(out, "tensor<");
        for &size in self.shape() {
            if size == DYNAMIC { put!(out, "?x") } else { put!(out, size, "x") }
        }
        put!(out, self.element().name(), ">");
    }
}

pub(super) fn commas(items: impl IntoIterator<Item = impl Text>) -> impl Text {
    |out: &mut String| {
        for (index, item) in items.into_iter().enumerate() {
            put!(out, if index == 0 { "" } else { ", " }, item);
        }
    }
}

/// `[1, 2]`
pub(super) fn integer_list(items: &[impl Text + Copy]) -> impl Text {
    |out: &mut String| put!(out, "[", commas(items.iter().copied()), "]")
}

/// `(A, B) -> C`
pub(super) fn function_type<'a>(
    inputs: impl Iterator<Item = &'a Type>,
    results: impl ExactSizeIterator<Item = &'a Type>,
) -> impl Text {
    |out: &mut String| {
        put!(out, "(", commas(inputs), ") -> ");
        let mut results = results.peekable();
        if results.len() == 1 && !results.peek().is_some_and(|only| is_function(only)) {
            put!(out, commas(results))
        } else {
            put!(out, "(", commas(results), ")")
        }
    }
}

/// As a lone result, such a type needs brackets.
pub(super) fn is_function(ty: &Type) -> bool {
    matches!(ty, Type::Opaque(text) if text.starts_with('('))
}

/// A line break, and the indentation of `depth` levels.
pub(super) fn new_line(depth: usize) -> impl Text {
    move |out: &mut String| {
        out.push('\n');
        (0..depth).for_each(|_| out.push_str("  "));
    }
}

fn hex_byte(byte: u8) -> impl Text {
    move |out: &mut String| {
        out.extend([byte >> 4, byte & 15].map(|digit| char::from(b"0123456789ABCDEF"[digit as usize])))
    }
}

pub(super) fn quoted(bytes: &[u8]) -> impl Text {
    move |out: &mut String| {
        out.push('"');
        for &byte in bytes {
            match byte {
                b'\\' => put!(out, "\\\\"),
                b' '..=b'~' if byte != b'"' => out.push(char::from(byte)),
                _ => put!(out, "\\", hex_byte(byte)),
            }
        }
        out.push('"');
    }
}

/// The name of a symbol or an attribute, in quotes if it needs them.
pub(super) fn name(name: &str) -> impl Text {
    move |out: &mut String| {
        let is_bare = name.starts_with(starts_word) && name.chars().all(continues_word);
        if is_bare { put!(out, name) } else { put!(out, quoted(name.as_bytes())) }
    }
}
