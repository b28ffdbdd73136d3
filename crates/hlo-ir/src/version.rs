//! Releases of StableHLO, which a portable artifact is written for.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl Version {
    pub const OLDEST: Self = Self::new(0, 9);
    /// The latest whose ops we know.
    pub const CURRENT: Self = Self { major: 1, minor: 25, patch: 3 };

    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor, patch: 0 }
    }

    /// Any three numbers, whether we know that release or not.
    pub fn from_numbers(text: &str) -> Option<Self> {
        let numbers: Vec<u32> = text.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        <[u32; 3]>::try_from(numbers).ok().map(|[major, minor, patch]| Self { major, minor, patch })
    }

    /// A patch adds no op, so a later one than ours is no obstacle.
    pub fn is_newer_than_ours(self) -> bool {
        Self { patch: 0, ..self } > Self::CURRENT
    }
}

impl FromStr for Version {
    type Err = String;

    /// `current`, or a release that we can write.
    fn from_str(text: &str) -> Result<Self, String> {
        let version = if text == "current" { Some(Self::CURRENT) } else { Self::from_numbers(text) };
        let known = version.filter(|version| *version >= Self::OLDEST && !version.is_newer_than_ours());
        known.ok_or_else(|| {
            format!("expected `current` or a version from {} to {}, found `{text}`", Self::OLDEST, Self::CURRENT)
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}
