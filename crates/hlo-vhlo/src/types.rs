//! VHLO's types, and the release that first had each.

use hlo_ir::{DYNAMIC, ElementClass, Encoding, Quantization, Type, Version};

/// A type that has no parameters.
pub struct ScalarType {
    /// As MLIR spells it.
    pub name: &'static str,
    pub vhlo_name: &'static str,
    /// In bytecode.
    pub code: u64,
    since: Version,
}

const fn renamed(name: &'static str, vhlo_name: &'static str, code: u64, since: Version) -> ScalarType {
    ScalarType { name, vhlo_name, code, since }
}

const fn added(name: &'static str, code: u64, major: u32, minor: u32) -> ScalarType {
    renamed(name, name, code, Version::new(major, minor))
}

const fn original(name: &'static str, code: u64) -> ScalarType {
    renamed(name, name, code, Version::OLDEST)
}

impl ScalarType {
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        renamed("i1", "bool", 0, Version::OLDEST), original("index", 9),
        original("bf16", 2), original("f16", 3), original("f32", 4), original("f64", 5),
        original("f8E4M3FN", 6), original("f8E5M2", 7),
        original("i4", 10), original("i8", 11), original("i16", 12), original("i32", 13), original("i64", 14),
        original("ui4", 15), original("ui8", 16), original("ui16", 17), original("ui32", 18), original("ui64", 19),
        renamed("!stablehlo.token", "token", 22, Version::OLDEST),
        renamed("!shape.witness", "witness", 26, Version::OLDEST),
        added("f8E4M3FNUZ", 27, 0, 10), added("f8E5M2FNUZ", 28, 0, 10), added("f8E4M3B11FNUZ", 29, 0, 11),
        added("i2", 31, 1, 2), added("ui2", 32, 1, 2),
        // Upstream does call it `tf31`.
        added("none", 33, 1, 6), renamed("tf32", "tf31", 34, Version::new(1, 6)),
        added("f8E4M3", 35, 1, 7), added("f8E3M4", 36, 1, 7),
        added("f4E2M1FN", 37, 1, 8), added("f6E2M3FN", 38, 1, 8), added("f6E3M2FN", 39, 1, 8),
        added("f8E8M0FNU", 40, 1, 8), added("f8E5M3FNU", 43, 1, 25),
    ];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|scalar| scalar.name == name)
    }
}

const PER_AXIS_QUANTIZATION: Version = Version::new(0, 18);
const BUFFERS: Version = Version::new(1, 13);
const FUTURES: Version = Version::new(1, 15);

/// That of a type which the IR keeps as text.
pub enum Shape {
    Unranked,
    Tensor(Vec<i64>),
    Buffer(Vec<i64>),
}

impl Shape {
    /// The shape in `text`, and the text of its element type.
    pub fn of(text: &str) -> Option<(Self, &str)> {
        let (kind, mut rest) = text.strip_suffix('>')?.split_once('<')?;
        if let ("tensor", Some(element)) = (kind, rest.strip_prefix("*x")) {
            return Some((Self::Unranked, element));
        }
        let mut sizes = Vec::new();
        while let Some((size, after)) = rest.split_once('x')
            && let Some(size) = if size == "?" { Some(DYNAMIC) } else { size.parse().ok() }
        {
            sizes.push(size);
            rest = after;
        }
        match kind {
            "tensor" => Some((Self::Tensor(sizes), rest)),
            "memref" => Some((Self::Buffer(sizes), rest)),
            _ => None,
        }
    }
}

/// The name of the storage type as MLIR holds it, and whether its integers are signed.
pub fn storage_of(quantization: &Quantization) -> (String, bool) {
    let (storage, is_signed) = (quantization.storage, quantization.storage.class() == ElementClass::Signed);
    (if quantization.is_spelt_in_full { storage.to_string() } else { format!("i{}", storage.bits()) }, is_signed)
}

/// The first release that has `ty`, if any has.
pub(crate) fn first_with_type(ty: &Type) -> Option<Version> {
    let all = |members: &[Type], own| {
        members.iter().try_fold(own, |latest: Version, it| Some(latest.max(first_with_type(it)?)))
    };
    match ty {
        Type::Tensor(tensor) => first_with_scalar(tensor.element().name()),
        Type::Annotated(tensor) if matches!(tensor.encoding, Some(Encoding::Opaque(_))) => None,
        Type::Annotated(tensor) => {
            let is_per_axis = tensor.quantization.as_ref().is_some_and(|it| it.axis.is_some());
            let own = if is_per_axis { PER_AXIS_QUANTIZATION } else { Version::OLDEST };
            all(&[tensor.expressed.clone().into(), tensor.stored().into()], own)
        }
        Type::Token => Some(Version::OLDEST),
        Type::Tuple(members) => all(members, Version::OLDEST),
        Type::Future(members) => all(members, FUTURES),
        Type::Opaque(text) => match Shape::of(text) {
            Some((Shape::Buffer(_), element)) => Some(first_with_scalar(element)?.max(BUFFERS)),
            Some((_, element)) => first_with_scalar(element),
            None => first_with_scalar(text),
        },
    }
}

fn first_with_scalar(name: &str) -> Option<Version> {
    let part = name.strip_prefix("complex<").and_then(|rest| rest.strip_suffix('>'));
    Some(ScalarType::named(part.unwrap_or(name))?.since)
}
