//! Typed ids into a function's arenas, and tables keyed by them.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

pub trait Id: Copy {
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// An id holds one more than its index, so that an `Option` of it is no larger.
            #[inline]
            pub(crate) fn new(index: u32) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index))
            }
        }

        impl Id for $name {
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

ids! {
    /// An op of one function.
    Op;
    /// An op's result or a region's argument.
    Value;
    /// A list of ops with arguments. StableHLO's regions have one block, so the two are one thing here.
    Region;
}

/// A dense map from ids that gives `V::default()` for every id not yet written.
#[derive(Clone, Debug)]
pub struct SideTable<K, V> {
    entries: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for SideTable<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), default: V::default(), key: PhantomData }
    }
}

impl<K: Id, V> Index<K> for SideTable<K, V> {
    type Output = V;

    fn index(&self, key: K) -> &V {
        self.entries.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: Id, V: Default> IndexMut<K> for SideTable<K, V> {
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.entries.len() {
            self.entries.resize_with(key.index() + 1, V::default);
        }
        &mut self.entries[key.index()]
    }
}
