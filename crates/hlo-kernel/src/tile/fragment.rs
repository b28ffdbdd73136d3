//! One thread's share of a tile, in vectors, and the algebra of their lanes.

use crate::build::Pick;
use crate::{Builder, Val};

/// A set of lane axes, as bits.
pub(super) type Span = u32;

/// Its points are the indices of `span` in row-major order. They fill `vectors`, and the last point pads the last.
#[derive(Clone)]
pub(super) struct Fragment<'k> {
    pub span: Span,
    pub vectors: Vec<Val<'k>>,
}

impl<'k> Fragment<'k> {
    pub fn scalar(value: Val<'k>) -> Self {
        Self { span: 0, vectors: vec![value] }
    }
}

/// The digits of positions that lie in one thread's registers.
pub(super) struct Lanes<'k> {
    k: &'k Builder,
    /// The most lanes of a vector.
    pub width: u32,
    axes: Vec<LaneAxis>,
}

struct LaneAxis {
    /// The variable of the tile IR that it is a digit of.
    owner: Option<u32>,
    extent: usize,
    rank: u16,
}

impl<'k> Lanes<'k> {
    pub fn new(k: &'k Builder, width: u32) -> Self {
        Self { k, width, axes: Vec::new() }
    }

    /// The span of one axis. Those of a higher `rank` vary faster.
    pub fn axis(&mut self, owner: Option<u32>, extent: i64, rank: u16) -> Span {
        if extent == 1 {
            return 0;
        }
        let known = self.axes.iter().position(|axis| axis.owner == owner && axis.rank == rank);
        1 << known.unwrap_or_else(|| {
            self.axes.push(LaneAxis { owner, extent: extent as usize, rank });
            self.axes.len() - 1
        })
    }

    pub fn points(&self, span: Span) -> usize {
        self.fastest_first(span).into_iter().map(|axis| self.axes[axis].extent).product()
    }

    /// For each point of `span`, the point of `part` that has the same index. `part` is a subset.
    pub fn project(&self, span: Span, part: Span) -> Vec<usize> {
        let (mut points, mut stride) = (vec![0], 1);
        for axis in self.fastest_first(span) {
            let (extent, step) = (self.axes[axis].extent, if part >> axis & 1 == 1 { stride } else { 0 });
            points = (0..extent).flat_map(|digit| points.iter().map(move |point| point + digit * step)).collect();
            stride *= if step > 0 { extent } else { 1 };
        }
        points
    }

    /// Deals `items`, one for each point, into vectors.
    pub fn deal<T: Copy>(&self, items: &[T]) -> Vec<Vec<T>> {
        let lanes = items.len().next_power_of_two().min(self.width as usize);
        let padded = |vector: &[T]| (0..lanes).map(|lane| vector[lane.min(vector.len() - 1)]).collect();
        items.chunks(lanes).map(padded).collect()
    }

    /// The vectors that hold these `points` of `vectors`.
    pub fn select(&self, vectors: &[Val<'k>], points: &[usize]) -> Vec<Val<'k>> {
        self.k.route(vectors, &self.deal(&picks(vectors, points)))
    }

    /// The vectors of `fragment`, repeated along the other axes of `span`.
    pub fn broadcast(&self, fragment: &Fragment<'k>, span: Span) -> Vec<Val<'k>> {
        match fragment.span == span {
            true => fragment.vectors.clone(),
            false => self.select(&fragment.vectors, &self.project(span, fragment.span)),
        }
    }

    /// Applies `compute` to each vector of `operands`, over all the axes that any has. Scalars stay scalars.
    pub fn map(&self, operands: &[Fragment<'k>], compute: impl Fn(&[Val<'k>]) -> Val<'k>) -> Fragment<'k> {
        let span = operands.iter().fold(0, |span, operand| span | operand.span);
        let spread = |it: &Fragment<'k>| if it.span == 0 { it.vectors.clone() } else { self.broadcast(it, span) };
        let operands = Vec::from_iter(operands.iter().map(spread));
        let vector = |number: usize| {
            let elements = Vec::from_iter(operands.iter().map(|vectors| vectors[number.min(vectors.len() - 1)]));
            compute(&elements).splat(elements.iter().map(|it| it.lanes()).max().unwrap_or(1))
        };
        Fragment { span, vectors: (0..operands.iter().map(Vec::len).max().unwrap_or(1)).map(vector).collect() }
    }

    fn fastest_first(&self, span: Span) -> Vec<usize> {
        let mut axes = Vec::from_iter((0..self.axes.len()).filter(|axis| span >> axis & 1 == 1));
        axes.sort_by_key(|axis| std::cmp::Reverse((self.axes[*axis].rank, *axis)));
        axes
    }
}

/// Where `vectors` hold each of `points`.
pub(super) fn picks(vectors: &[Val], points: &[usize]) -> Vec<Pick> {
    let lanes = vectors[0].lanes() as usize;
    points.iter().map(|point| (point / lanes, (point % lanes) as u32)).collect()
}
