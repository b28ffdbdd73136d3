//! The shapes that recur among the arguments of the C API.

use std::ffi::c_void;
use std::ptr::{self, NonNull};

/// Every call takes one of these. A caller of a later version passes more fields, after those that we know.
#[repr(C)]
pub struct Args<T> {
    pub struct_size: usize,
    pub extensions: *const c_void,
    pub fields: T,
}

impl<T> Args<T> {
    pub const fn new(fields: T) -> Self {
        Self { struct_size: size_of::<Self>(), extensions: ptr::null(), fields }
    }
}

/// The fields of a call that asks `subject` one thing.
#[repr(C)]
pub struct Query<S, A> {
    pub subject: Handle<S>,
    pub answer: A,
}

/// An object of ours. The caller passes only those that we gave it, and has not destroyed.
#[repr(transparent)]
pub struct Handle<T>(*mut T);

impl<T> Handle<T> {
    /// The caller must destroy it.
    pub fn new(object: T) -> Self {
        Self(Box::into_raw(Box::new(object)))
    }

    /// For an object that has no state, and is never destroyed.
    pub const fn stateless() -> Self {
        Self(NonNull::dangling().as_ptr())
    }

    pub fn get(&self) -> &T {
        // SAFETY: the contract of the type.
        unsafe { &*self.0 }
    }

    /// The caller may pass null here.
    pub fn destroy(&mut self) {
        if !self.0.is_null() {
            // SAFETY: `new` made it, and the caller gives it up.
            drop(unsafe { Box::from_raw(self.0) });
        }
    }
}

// SAFETY: it is shared only as `&T`.
unsafe impl<T: Sync> Sync for Handle<T> {}

/// A pointer and a count. One that we give is valid as long as the object that was asked.
#[repr(C)]
pub struct Slice<T> {
    pub start: *const T,
    pub len: usize,
}

impl<T> Slice<T> {
    pub const fn of(items: &[T]) -> Self {
        Self { start: items.as_ptr(), len: items.len() }
    }

    pub fn get(&self) -> &[T] {
        // SAFETY: the caller gives as many items as it says, for the length of the call.
        if self.len == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.start, self.len) } }
    }
}

// SAFETY: it is shared only as `&[T]`.
unsafe impl<T: Sync> Sync for Slice<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Send for Slice<T> {}

pub type Text = Slice<u8>;

/// The layout that some answers have, with the count first.
#[repr(C)]
pub struct CountFirst<T> {
    pub len: usize,
    pub start: *const T,
}

#[repr(C)]
pub struct NamedList {
    name: Text,
    kind: i32,
    values: Slice<i64>,
}

// SAFETY: it only points to constants.
unsafe impl Sync for Args<NamedList> {}

impl NamedList {
    const LIST_OF_INTEGERS: i32 = 2;

    pub const fn new(name: &'static str, values: &'static [i64]) -> Args<Self> {
        Args::new(Self { name: Slice::of(name.as_bytes()), kind: Self::LIST_OF_INTEGERS, values: Slice::of(values) })
    }
}
