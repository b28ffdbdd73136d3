//! A batch of matrix products, summed a tile at a time.

use std::fmt;

use hlo_fusion::{Extents, GpuTiling, HostBlocking, Major, Packing, Pieces, Side, Strided, Tiling};
use hlo_index::{Constraint, Expr, Var};
use hlo_ir::ElementType;

use super::stmt::{BufferId, Region};

#[derive(Clone, Debug)]
pub struct Dot {
    pub size: Extents,
    pub accumulator: ElementType,
    pub tiling: Tiling,
    /// The left one and the right one.
    pub factors: [Factor; 2],
    /// The right factor of a second product.
    pub twin: Option<Factor>,
    /// A batch, a row and a column, and their row-major position in the result.
    pub axes: [Var; 3],
    pub position: Expr,
    /// From a part of K and a position, and each product's accumulator there, it stores the results or the partial result.
    pub epilogue: Staged,
}

/// From a batch, a line and a depth, one element in the type in which it is multiplied.
#[derive(Clone, Debug)]
pub struct Factor {
    pub element: Staged,
    /// How many elements along its major axis a thread of a GPU takes at once. They divide that axis.
    pub lanes: i64,
    /// If they can go to shared memory as they are, without passing through registers.
    pub copy: Option<AsyncCopy>,
}

/// A region whose loads can be made long before the rest of it runs.
#[derive(Clone, Debug)]
pub struct Staged {
    /// It has the axes of `compute`, and yields the last arguments of that.
    pub loads: Region,
    pub compute: Region,
}

/// A factor is the element at `offset` where `constraints` hold, and zero elsewhere. Both are over the factor's axes.
#[derive(Clone, Debug)]
pub struct AsyncCopy {
    pub buffer: BufferId,
    pub offset: Expr,
    pub constraints: Vec<Constraint>,
    /// In a persistent dot, how TMA addresses it.
    pub strided: Option<Strided>,
}

impl From<Region> for Staged {
    fn from(compute: Region) -> Self {
        let loads = Region { axes: compute.axes.clone(), arguments: Vec::new(), body: Vec::new(), yields: Vec::new() };
        Self { loads, compute }
    }
}

impl Dot {
    /// Each with its side, and the number of its product.
    pub fn all_factors(&self) -> impl Iterator<Item = (&Factor, Side, i64)> {
        let places = [(Side::Left, 0), (Side::Right, 0), (Side::Right, 1)];
        self.factors.iter().chain(&self.twin).zip(places).map(|(factor, (side, product))| (factor, side, product))
    }

    /// The regions of the factors, and then of the epilogue.
    pub fn stages(&self) -> Vec<&Staged> {
        self.all_factors().map(|(factor, ..)| &factor.element).chain([&self.epilogue]).collect()
    }

    pub fn blocks(&self) -> i64 {
        match &self.tiling {
            Tiling::Host(blocking) => blocking.grid(self.size.batches).iter().product(),
            Tiling::Gpu(tiling) => self.size.batches * tiling.parts * tiling.counts(self.size).iter().product::<i64>(),
        }
    }

    /// Tiles reach past the last row and column, a pipeline past the last K block, and a persistent block past the last tile.
    pub(super) fn largest_counter(&self) -> i64 {
        self.blocks().max(self.size.rows.max(self.size.columns).max(self.size.depth).saturating_mul(2)) + 1024
    }

    /// Its regions are checked like any other. `type_of` gives the type of what one yields.
    pub(super) fn check(&self, type_of: impl Fn(&Region) -> Option<ElementType>) -> Result<(), &'static str> {
        if self.twin.is_some() != matches!(&self.tiling, Tiling::Gpu(it) if it.products == 2) {
            return Err("a dot does not have the products of its tiling");
        }
        for (factor, side) in self.all_factors().map(|(factor, side, _)| (factor, side as usize)) {
            let sizes = [self.size.batches, [self.size.rows, self.size.columns][side], self.size.depth];
            if !factor.element.compute.axes.iter().map(|var| var.range.max + 1).eq(sizes) {
                return Err("a factor does not have the axes of its dot");
            }
            let (held, along) = match &self.tiling {
                Tiling::Host(it) => (it.grouping.map_or(self.accumulator, |it| it.terms[side]), 1),
                Tiling::Gpu(it) => (it.arithmetic.factors[side], sizes[it.majors[side].axis()]),
            };
            let is_strided = factor.copy.as_ref().is_some_and(|copy| copy.strided.is_some());
            if is_strided != matches!(&self.tiling, Tiling::Gpu(it) if it.is_persistent) {
                return Err("TMA loads both factors of a persistent dot, and none of any other");
            }
            if type_of(&factor.element.compute) != Some(held) || along % factor.lanes != 0 {
                return Err("a factor does not fit its tiling");
            }
        }
        let is_fed =
            |it: &&Staged| it.loads.axes == it.compute.axes && it.compute.arguments.ends_with(&it.loads.yields);
        self.stages().iter().all(is_fed).then_some(()).ok_or("hoisted loads do not fit their region")
    }
}

impl fmt::Display for Dot {
    /// All but its regions.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([batch, row, column], Extents { batches, rows, columns, depth }) = (self.axes.map(|it| it.id), self.size);
        write!(f, "dot(v{batch} < {batches}, v{row} < {rows}, v{column} < {columns}) at {}", self.position)?;
        write!(f, " depth {depth} in {} ", self.accumulator)?;
        match &self.tiling {
            Tiling::Host(HostBlocking {
                strips,
                vectors,
                k_blocks,
                tile_vectors,
                packing,
                block,
                parts,
                grouping,
                ..
            }) => {
                let [strips, vectors, k_blocks] =
                    [strips, vectors, k_blocks].map(|Pieces { size, run, .. }| format!("{size} of {run}"));
                let [left, right] = packing.map(|packing| match packing {
                    Packing::None => "in place",
                    Packing::AlongMn => "packed along mn",
                    Packing::AlongK { .. } => "packed along k",
                });
                write!(f, "[rows {strips}, columns {tile_vectors} x {vectors}, k {k_blocks}, ")?;
                grouping.iter().try_for_each(|it| write!(f, "{} terms in a word, ", it.size()))?;
                grouping.iter().filter(|it| it.is_in_amx).try_for_each(|_| f.write_str("amx, "))?;
                write!(f, "left {left}, right {right}, block {block:?}, parts {parts}]")
            }
            Tiling::Gpu(GpuTiling {
                engine,
                size: [m, n],
                depth,
                warps,
                majors,
                stages,
                parts,
                is_persistent,
                turns,
                cluster,
                ..
            }) => {
                let (engine, [left, right]) =
                    (format!("{engine:?}").to_lowercase(), majors.map(|it| if it == Major::K { "k" } else { "mn" }));
                write!(f, "[{engine}, tile {m}x{n}x{depth}, warps {}x{}, ", warps[0], warps[1])?;
                write!(f, "left {left}-major, right {right}-major, stages {stages}, parts {parts}")?;
                let marks =
                    [(*is_persistent, ", persistent"), (*turns > 1, ", ping-pong"), (*cluster > 1, ", multicast")];
                write!(f, "{}]", String::from_iter(marks.iter().filter(|mark| mark.0).map(|mark| mark.1)))
            }
        }
    }
}
