//! Attributes as MLIR has them, and their conversion to and from the typed fields of ops.

use std::sync::Arc;

use crate::{ElementType, FunctionType, Literal, Scalar, Type};

/// The name of a function, without its `@`.
pub type Symbol = Arc<str>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Unit,
    /// A boolean, an integer or a float, with its type.
    Scalar(Scalar),
    /// MLIR's strings are bytes, and need not be UTF-8.
    String(Arc<[u8]>),
    Symbol(Symbol),
    Type(Type),
    FunctionType(Arc<FunctionType>),
    List(Vec<Attribute>),
    Dictionary(Dictionary),
    /// `dense<...> : tensor<...>`
    Dense(Literal),
    /// `array<i64: 1, 2>`, with a boolean or integer element type.
    Array(ElementType, Vec<i64>),
    /// `#stablehlo<kind CASE>`. A kind of another dialect starts with that dialect and a dot, here and in a record.
    Enum {
        kind: Arc<str>,
        case: Arc<str>,
    },
    /// `#stablehlo.kind<field = value, ...>`, with the fields in the order in which they print.
    Record {
        kind: Arc<str>,
        fields: Vec<(Arc<str>, Attribute)>,
    },
    /// An attribute that we do not know, as it was written.
    Opaque(Arc<str>),
}

impl Attribute {
    pub fn string(text: &str) -> Self {
        Self::String(text.as_bytes().into())
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    /// Whether it is a literal that was kept as text.
    pub fn is_unread_literal(&self) -> bool {
        matches!(self, Self::Opaque(text) if text.starts_with("dense") || text.starts_with("sparse"))
    }

    /// Calls `visit` with each symbol that the attribute names. Opaque text may name more.
    pub fn for_each_symbol(&self, visit: &mut impl FnMut(&Symbol)) {
        match self {
            Self::Symbol(symbol) => visit(symbol),
            Self::List(items) => items.iter().for_each(|item| item.for_each_symbol(visit)),
            Self::Dictionary(entries) => entries.iter().for_each(|(_, item)| item.for_each_symbol(visit)),
            Self::Record { fields, .. } => fields.iter().for_each(|(_, item)| item.for_each_symbol(visit)),
            _ => {}
        }
    }
}

/// Named attributes, sorted by name as MLIR keeps them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dictionary(Vec<(Arc<str>, Attribute)>);

impl Dictionary {
    pub(crate) const EMPTY: &Self = &Self(Vec::new());

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Attribute)> {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Attribute> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.find(name).ok().map(|at| &self.0[at].1)
    }

    /// Gives back the value that `name` had.
    pub fn insert(&mut self, name: &str, value: Attribute) -> Option<Attribute> {
        match self.find(name) {
            Ok(at) => Some(std::mem::replace(&mut self.0[at].1, value)),
            Err(at) => {
                self.0.insert(at, (name.into(), value));
                None
            }
        }
    }

    pub fn remove(&mut self, name: &str) -> Option<Attribute> {
        self.find(name).ok().map(|at| self.0.remove(at).1)
    }

    /// Removes `name` and converts it.
    pub fn take<T: AttributeValue>(&mut self, name: &'static str) -> Result<T, AttributeError> {
        match self.remove(name) {
            Some(value) => T::from_attribute(value).ok_or(AttributeError::WrongKind { name, expected: T::EXPECTED }),
            None => T::when_absent().ok_or(AttributeError::Missing { name }),
        }
    }

    /// Stores `value`, unless it is spelt by its absence.
    pub fn put<T: AttributeValue>(&mut self, name: &str, value: &T) {
        if let Some(attribute) = value.to_attribute() {
            self.insert(name, attribute);
        }
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(key, _)| (**key).cmp(name))
    }
}

impl<S: AsRef<str>> FromIterator<(S, Attribute)> for Dictionary {
    fn from_iter<I: IntoIterator<Item = (S, Attribute)>>(entries: I) -> Self {
        let mut dictionary = Self::default();
        for (name, value) in entries {
            dictionary.insert(name.as_ref(), value);
        }
        dictionary
    }
}

impl IntoIterator for Dictionary {
    type Item = (Arc<str>, Attribute);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum AttributeError {
    #[error("needs the attribute `{name}`")]
    Missing { name: &'static str },
    #[error("expects the attribute `{name}` to be {expected}")]
    WrongKind { name: &'static str, expected: &'static str },
}

/// A type that can be a field of an op.
pub trait AttributeValue: Sized {
    /// Completes "expects the attribute to be ...".
    const EXPECTED: &'static str;

    fn from_attribute(attribute: Attribute) -> Option<Self>;

    /// `None` leaves the attribute out.
    fn to_attribute(&self) -> Option<Attribute>;

    fn when_absent() -> Option<Self> {
        None
    }
}

impl<T: AttributeValue> AttributeValue for Option<T> {
    const EXPECTED: &'static str = T::EXPECTED;

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        T::from_attribute(attribute).map(Some)
    }

    fn to_attribute(&self) -> Option<Attribute> {
        self.as_ref()?.to_attribute()
    }

    fn when_absent() -> Option<Self> {
        Some(None)
    }
}

/// An attribute that is set by being there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flag(pub bool);

impl AttributeValue for Flag {
    const EXPECTED: &'static str = "a name with no value";

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        (attribute == Attribute::Unit).then_some(Self(true))
    }

    fn to_attribute(&self) -> Option<Attribute> {
        self.0.then_some(Attribute::Unit)
    }

    fn when_absent() -> Option<Self> {
        Some(Self(false))
    }
}

/// Each row: the type, its description, how to read it from an attribute, and how to write it.
macro_rules! attribute_values {
    ($($ty:ty, $expected:literal, $pattern:pat $(if $guard:expr)? => $read:expr, |$this:ident| $write:expr;)*) => {$(
        impl AttributeValue for $ty {
            const EXPECTED: &'static str = $expected;

            fn from_attribute(attribute: Attribute) -> Option<Self> {
                match attribute {
                    $pattern $(if $guard)? => Some($read),
                    #[allow(unreachable_patterns, reason = "one row accepts every attribute")]
                    _ => None,
                }
            }

            fn to_attribute(&self) -> Option<Attribute> {
                let $this = self;
                Some($write)
            }
        }
    )*};
}

attribute_values! {
    Attribute, "an attribute", any => any, |this| this.clone();
    bool, "a boolean",
        Attribute::Scalar(value) if value.ty() == ElementType::Bool => value.bits() != 0,
        |this| Attribute::Scalar((*this).into());
    i32, "a 32-bit integer",
        Attribute::Scalar(value) if value.ty() == ElementType::I32 => value.to_int() as i32,
        |this| Attribute::Scalar(Scalar::from_int(ElementType::I32, (*this).into()));
    i64, "a 64-bit integer",
        Attribute::Scalar(value) if value.ty() == ElementType::I64 => value.to_int() as i64,
        |this| Attribute::Scalar((*this).into());
    usize, "a 64-bit integer that is not negative",
        Attribute::Scalar(value) if value.ty() == ElementType::I64 => value.to_int().try_into().ok()?,
        |this| Attribute::Scalar((*this as i64).into());
    Vec<i64>, "an array of 64-bit integers",
        Attribute::Array(ElementType::I64, values) => values,
        |this| Attribute::Array(ElementType::I64, this.clone());
    Vec<usize>, "an array of axes, none negative",
        Attribute::Array(ElementType::I64, values) => values.iter().map(|v| (*v).try_into().ok()).collect::<Option<_>>()?,
        |this| Attribute::Array(ElementType::I64, this.iter().map(|axis| *axis as i64).collect());
    Scalar, "a number", Attribute::Scalar(value) => value, |this| Attribute::Scalar(*this);
    String, "a string", text @ Attribute::String(_) => text.as_str()?.to_owned(), |this| Attribute::string(this);
    Symbol, "a symbol", Attribute::Symbol(symbol) => symbol, |this| Attribute::Symbol(this.clone());
    Literal, "a dense literal", Attribute::Dense(literal) => literal, |this| Attribute::Dense(this.clone());
    Vec<Attribute>, "a list", Attribute::List(items) => items, |this| Attribute::List(this.clone());
    Dictionary, "a dictionary", Attribute::Dictionary(entries) => entries, |this| Attribute::Dictionary(this.clone());
}
