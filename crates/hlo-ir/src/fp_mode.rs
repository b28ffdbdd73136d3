//! How far a rewrite or a kernel may stray from IEEE arithmetic.

/// Each mode allows all that the ones before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FpMode {
    /// Only NaN payloads and what the specification leaves open may change.
    Strict,
    /// The last bits may change too, in the few ways that `docs/floating-point.md` lists, and a zero's unseen sign.
    #[default]
    Safe,
    /// Every value is assumed finite, and arithmetic may be reassociated.
    Fast,
}

impl FpMode {
    pub const ALL: [Self; 3] = [Self::Strict, Self::Safe, Self::Fast];

    pub fn name(self) -> &'static str {
        match self {
            Self::Strict => "strict",
            Self::Safe => "safe",
            Self::Fast => "fast",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }
}
