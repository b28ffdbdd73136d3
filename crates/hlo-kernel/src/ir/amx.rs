//! Intel's matrix instructions, on eight tile registers of up to 16 rows of 64 bytes.

/// `A` is an address. One of several rows comes with the bytes from each to the next.
#[derive(Clone, Copy, Debug)]
pub enum AmxOp<A> {
    /// Reads the shapes of the tiles from 64 bytes.
    Configure(A),
    /// Lets the system stop saving the tiles.
    Release,
    Zero(u8),
    Load(u8, (A, i64)),
    Store(u8, (A, i64)),
    /// Adds the product of two tiles of bytes, each signed or not, to the 32-bit integers of the first.
    AddDots([u8; 3], [bool; 2]),
}
