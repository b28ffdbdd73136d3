//! Where an op came from.

use std::sync::Arc;

use crate::Attribute;

/// Inlining stops adding callers here, so that a long chain of calls leaves locations that can be read back.
const MAX_CALL_DEPTH: u32 = 256;

/// A stretch of the text that a module was read from, in bytes. Empty when there is no such text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

/// A rewrite gives its new ops the location of the op that they replace.
#[derive(Clone, Debug, Default)]
pub struct Location {
    /// What an error quotes.
    pub span: Span,
    /// What `loc(...)` says. Without it, that is the start of `span`.
    pub origin: Option<Arc<Origin>>,
}

/// A place in the program that the module was exported from.
#[derive(Debug)]
pub struct Origin {
    pub kind: OriginKind,
    /// How many levels of locations this is.
    pub depth: u32,
    /// How many locations it holds, itself included, when a shared one counts each time.
    pub size: u32,
}

#[derive(Debug)]
pub enum OriginKind {
    Unknown,
    /// Both ends are a line and a column.
    File {
        name: Arc<[u8]>,
        start: (u32, u32),
        end: (u32, u32),
    },
    Name {
        name: Arc<[u8]>,
        child: Option<Location>,
    },
    CallSite {
        callee: Location,
        caller: Location,
    },
    Fused {
        metadata: Option<Attribute>,
        parts: Vec<Location>,
    },
}

impl Location {
    /// The most locations that one may hold when it is read. Each alias, or entry of bytecode, can double the last.
    pub const MAX_SIZE: u32 = 1 << 20;

    pub fn kind(&self) -> Option<&OriginKind> {
        self.origin.as_ref().map(|origin| &origin.kind)
    }

    /// The file, line and column of the innermost frame, which made the op.
    pub fn place_in_file(&self) -> Option<(String, usize, usize)> {
        match self.kind()? {
            OriginKind::File { name, start, .. } => {
                Some((String::from_utf8_lossy(name).into_owned(), start.0 as usize, start.1 as usize))
            }
            OriginKind::Name { child, .. } => child.as_ref()?.place_in_file(),
            OriginKind::CallSite { callee, .. } => callee.place_in_file(),
            OriginKind::Fused { parts, .. } => parts.first()?.place_in_file(),
            OriginKind::Unknown => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.kind().map_or(self.span == Span::default(), |kind| matches!(kind, OriginKind::Unknown))
    }

    pub fn depth(&self) -> u32 {
        self.origin.as_ref().map_or(1, |origin| origin.depth)
    }

    pub fn size(&self) -> u32 {
        self.origin.as_ref().map_or(1, |origin| origin.size)
    }

    /// This location, in a body that takes the place of the call at `caller`.
    pub fn called_from(&self, caller: &Self) -> Self {
        if self.is_unknown() && caller.is_unknown() || self.depth().max(caller.depth()) >= MAX_CALL_DEPTH {
            return self.clone();
        }
        Self { span: self.span, ..OriginKind::CallSite { callee: self.clone(), caller: caller.clone() }.into() }
    }
}

impl From<Span> for Location {
    fn from(span: Span) -> Self {
        Self { span, origin: None }
    }
}

impl From<OriginKind> for Location {
    fn from(kind: OriginKind) -> Self {
        let (mut depth, mut size) = (1, 1u32);
        let mut count =
            |child: &Self| (depth, size) = (depth.max(child.depth() + 1), size.saturating_add(child.size()));
        match &kind {
            OriginKind::Unknown | OriginKind::File { .. } => {}
            OriginKind::Name { child, .. } => child.iter().for_each(count),
            OriginKind::CallSite { callee, caller } => [callee, caller].into_iter().for_each(&mut count),
            OriginKind::Fused { parts, .. } => parts.iter().for_each(count),
        }
        Self { span: Span::default(), origin: Some(Arc::new(Origin { kind, depth, size })) }
    }
}
