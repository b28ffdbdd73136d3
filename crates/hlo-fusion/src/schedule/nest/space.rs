//! The named axes of a loop nest, and what the nest reads, writes and computes along each.

use hlo_ir::{Op, Value};
use hlo_target::Machine;
use smallvec::SmallVec;

/// A set of axes, as bits.
pub(super) type Axes = u64;
pub(super) type PerAxis = SmallVec<[i64; 6]>;

/// The instructions of a division of a position by a constant, with its remainder.
pub(super) const DIVISION: f64 = 10.0;

#[derive(Clone)]
pub(super) struct Space {
    /// In the order of the wide results, and at least two long.
    pub sizes: PerAxis,
    pub reduced: Axes,
    pub accesses: Vec<Access>,
    pub work: Vec<Work>,
    pub accumulators: Vec<Accumulator>,
    pub seams: Vec<Seam>,
    pub stages: Stages,
    /// Whether the reductions can be cut into parts, since only narrow results need them.
    pub may_split: bool,
}

#[derive(Clone)]
pub(super) struct Access {
    /// Equal for all accesses to one buffer.
    pub buffer: usize,
    pub len: i64,
    pub element_bytes: i64,
    pub strides: PerAxis,
    /// The axes whose positions are divided on the way to the offset, and those that a loaded index depends on.
    pub divided: Axes,
    pub gathered: Axes,
    /// A vector whose lanes divide this many is one access, although its position is divided.
    pub period: i64,
    /// How often it is made at each position: once for each term of a serial reduction around it.
    pub count: f64,
    /// The least distance between two of those terms, or zero.
    pub term_stride: i64,
    /// As in [`Work`].
    pub repeated_over: Axes,
    /// How many passes over the reduced axes make it.
    pub passes: u32,
    /// How often each line is fetched, for the sake of axes that flattening has hidden.
    pub fetches: f64,
    pub is_store: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub axes: Axes,
    /// Other axes whose loops repeat it, since a serial reduction is not hoisted out of them.
    pub repeated_over: Axes,
    /// The terms of long serial reductions, each of which waits for the one before.
    pub serial_terms: f64,
    /// How many passes compute it, and how many in a tiling that caches rows.
    pub passes: u32,
    pub passes_with_cache: u32,
    /// Those that are run, and those that are written.
    pub instructions: f64,
    pub code: f64,
    /// Whether it is arithmetic on the position of an axis, which takes a division once that has joined another.
    pub is_position: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Accumulator {
    pub instructions: f64,
    pub words: i64,
    pub is_ordered: bool,
}

/// Where a piece of a concatenation starts: at `position` of `axis`, and again after each `period`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Seam {
    pub axis: usize,
    pub position: i64,
    pub period: i64,
}

impl Access {
    pub fn axes(&self) -> Axes {
        let strided = self.strides.iter().enumerate().filter(|(_, stride)| **stride != 0);
        strided.fold(self.divided | self.gathered, |axes, (axis, _)| axes | 1 << axis)
    }

    /// How often a walk in row-major order returns to a line that L2 has lost since.
    fn row_major_fetches(&self, sizes: &[i64], machine: &Machine) -> f64 {
        let (line, room) = (machine.line_bytes as f64, machine.cache_share(1) as f64);
        let (mut touched, mut fetches) = (line, 1.0);
        for (size, stride) in sizes.iter().zip(&self.strides).rev().filter(|(_, stride)| **stride != 0) {
            let in_line = (line / (stride.abs() * self.element_bytes) as f64).clamp(1.0, *size as f64);
            fetches *= if touched > room { in_line } else { 1.0 };
            touched *= *size as f64 / in_line;
        }
        fetches
    }

    pub fn dense(buffer: usize, element_bytes: i64, sizes: &[i64], axes: Axes) -> Self {
        let (mut strides, mut len) = (PerAxis::from_elem(0, sizes.len()), 1);
        for axis in (0..sizes.len()).rev().filter(|axis| axes >> axis & 1 == 1) {
            (strides[axis], len) = (len, len * sizes[axis]);
        }
        Self {
            buffer,
            len,
            element_bytes,
            strides,
            divided: 0,
            gathered: 0,
            period: 1,
            count: 1.0,
            term_stride: 0,
            repeated_over: 0,
            passes: 1,
            fetches: 1.0,
            is_store: true,
        }
    }
}

impl Space {
    pub fn all(&self) -> Axes {
        (1 << self.sizes.len()) - 1
    }

    pub fn is_reduced(&self, axis: usize) -> bool {
        self.reduced >> axis & 1 == 1
    }

    pub fn is_ordered(&self) -> bool {
        self.accumulators.iter().any(|accumulator| accumulator.is_ordered)
    }

    /// With all its axes as one, whose position is divided for the accesses that skip or permute some.
    pub fn flattened(&self, machine: &Machine) -> Self {
        let mut space = self.clone();
        space.accesses.iter_mut().for_each(|access| access.fetches = access.row_major_fetches(&self.sizes, machine));
        (1..self.sizes.len()).rev().fold(space, Self::joined)
    }

    /// Joins the neighbouring axes that every access walks as one.
    pub fn coalesced(self) -> Self {
        (1..self.sizes.len()).rev().fold(self, |space, inner| {
            let pair = 3 << (inner - 1);
            let is_whole = |axes: Axes| axes & pair == 0 || axes & pair == pair;
            let is_regular =
                |it: &Access| it.divided & pair == 0 && is_whole(it.gathered) && space.continues(it, inner);
            let joins = is_whole(space.reduced)
                && space.accesses.iter().all(is_regular)
                && space.work.iter().all(|work| is_whole(work.axes));
            if joins { space.joined(inner) } else { space }
        })
    }

    fn continues(&self, access: &Access, inner: usize) -> bool {
        access.strides[inner].checked_mul(self.sizes[inner]) == Some(access.strides[inner - 1])
    }

    /// With the axis `inner` made part of the one before it.
    fn joined(mut self, inner: usize) -> Self {
        let join = |axes: Axes| axes & ((1 << inner) - 1) | axes >> inner << (inner - 1);
        for mut access in std::mem::take(&mut self.accesses) {
            if access.divided >> (inner - 1) & 3 == 0 && !self.continues(&access, inner) {
                access.period = if access.strides[inner].abs() <= 1 { self.sizes[inner] } else { 1 };
                access.divided |= 1 << inner;
            }
            access.strides.remove(inner - 1);
            let [divided, gathered, repeated_over] = [access.divided, access.gathered, access.repeated_over].map(join);
            self.accesses.push(Access { divided, gathered, repeated_over, ..access });
        }
        for work in &mut self.work {
            let division =
                if work.is_position && matches!(work.axes >> (inner - 1) & 3, 1 | 2) { DIVISION } else { 0.0 };
            (work.axes, work.repeated_over) = (join(work.axes), join(work.repeated_over));
            (work.instructions, work.code) = (work.instructions + division, work.code + division);
        }
        for seam in &mut self.seams {
            let scale = if seam.axis + 1 == inner { self.sizes[inner] } else { 1 };
            let axis = seam.axis - usize::from(seam.axis >= inner);
            *seam = Seam { axis, position: seam.position * scale, period: seam.period * scale };
        }
        self.reduced = join(self.reduced);
        self.sizes[inner - 1] *= self.sizes.remove(inner);
        self
    }
}

/// Results are named by their places among those of the nest.
#[derive(Clone, Debug, Default)]
pub struct Stages {
    pub passes: Vec<Pass>,
    /// The narrow results, which have an element for each position of the kept axes.
    pub results: Vec<usize>,
    /// Whether an anchor is also read at another position, and summed again there.
    pub repeats_anchor: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Pass {
    /// Contractions along the reduced axes, none of which needs another.
    pub anchors: Vec<Op>,
    /// The wide results, which have an element for each position of all axes.
    pub results: Vec<usize>,
    /// Costly values that later passes need too, and read from the cache.
    pub cached: Vec<Value>,
}
