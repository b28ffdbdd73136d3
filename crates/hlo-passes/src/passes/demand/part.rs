//! The part of a tensor that a reader uses.

use hlo_ir::Value;
use num_integer::gcd;
use smallvec::SmallVec;

use crate::rules::{Run, Shape};

/// The positions that are read along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Run(Run),
    /// As `dynamic_slice` takes them: the start is clamped so that they fit.
    Window {
        start: Value,
        count: i64,
    },
    /// As `gather` takes them, clamped: one for each element of `indices`, or of its slice at `[axis, position]`.
    Take {
        indices: Value,
        column: Option<[usize; 2]>,
        count: i64,
    },
}

impl Pick {
    pub fn whole(size: i64) -> Self {
        Self::Run(Run::whole(size))
    }

    pub fn count(self) -> i64 {
        match self {
            Self::Run(Run { count, .. }) | Self::Window { count, .. } | Self::Take { count, .. } => count,
        }
    }
}

/// It has the rank of its tensor, so that axes keep their numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub picks: SmallVec<[Pick; 4]>,
    /// Two axes whose picks go in step, as in `x[i, j]` with two index vectors. The second has size 1 in the part.
    pub diagonal: Option<[usize; 2]>,
}

impl Part {
    pub fn whole(shape: &[i64]) -> Self {
        Self { picks: shape.iter().map(|size| Pick::whole(*size)).collect(), diagonal: None }
    }

    pub fn is_whole(&self, shape: &[i64]) -> bool {
        self.diagonal.is_none() && self.picks.iter().zip(shape).all(|(pick, size)| *pick == Pick::whole(*size))
    }

    pub fn is_on_diagonal(&self, axis: usize) -> bool {
        self.diagonal.is_some_and(|axes| axes.contains(&axis))
    }

    pub fn shape(&self) -> Shape {
        let mut shape: Shape = self.picks.iter().map(|pick| pick.count()).collect();
        self.diagonal.inspect(|[_, second]| shape[*second] = 1);
        shape
    }

    pub fn elements(&self) -> f64 {
        self.shape().iter().map(|size| *size as f64).product()
    }

    /// Takes the whole of both axes of the diagonal, of a tensor of `shape`.
    pub fn drop_diagonal(&mut self, shape: &[i64]) {
        self.diagonal.take().into_iter().flatten().for_each(|axis| self.picks[axis] = Pick::whole(shape[axis]));
    }

    /// Where this lies in `outer`, if that holds it. Both are parts of a tensor of `shape`.
    pub fn within(&self, outer: &Self, shape: &[i64]) -> Option<Self> {
        let (outer_shape, is_same_diagonal) = (outer.shape(), self.diagonal == outer.diagonal);
        (is_same_diagonal || outer.diagonal.is_none()).then_some(())?;
        let relative = |axis: usize| match (self.picks[axis], outer.picks[axis]) {
            (inner, outer) if inner == outer => Some(Pick::whole(outer_shape[axis])),
            _ if outer.is_on_diagonal(axis) => None,
            (inner, outer) if outer == Pick::whole(shape[axis]) => Some(inner),
            (Pick::Run(inner), Pick::Run(outer)) => run_within(inner, outer).map(Pick::Run),
            _ => None,
        };
        let picks = (0..shape.len()).map(relative).collect::<Option<_>>()?;
        Some(Self { picks, diagonal: self.diagonal.filter(|_| !is_same_diagonal) })
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        let are_apart = |picks: (&Pick, &Pick)| matches!(picks, (Pick::Run(a), Pick::Run(b)) if a.last() < b.start || b.last() < a.start);
        !self.picks.iter().zip(&other.picks).any(are_apart)
    }

    /// A part of a tensor of `shape` that holds both.
    pub fn hull(&self, other: &Self, shape: &[i64]) -> Self {
        let (mut a, mut b) = (self.clone(), other.clone());
        if a.diagonal != b.diagonal || a.diagonal.into_iter().flatten().any(|axis| a.picks[axis] != b.picks[axis]) {
            a.drop_diagonal(shape);
            b.drop_diagonal(shape);
        }
        for ((pick, other), size) in a.picks.iter_mut().zip(b.picks).zip(shape) {
            *pick = match (*pick, other) {
                (a, b) if a == b => a,
                (Pick::Run(a), Pick::Run(b)) => Pick::Run(run_hull(a, b)),
                _ => Pick::whole(*size),
            };
        }
        a
    }
}

fn run_within(inner: Run, outer: Run) -> Option<Run> {
    let offset = inner.start - outer.start;
    let is_in_step = offset % outer.stride == 0 && (inner.count == 1 || inner.stride % outer.stride == 0);
    (offset >= 0 && inner.last() <= outer.last() && is_in_step)
        .then(|| Run::new(offset / outer.stride, inner.stride / outer.stride, inner.count))
}

fn run_hull(a: Run, b: Run) -> Run {
    let step = |run: Run| if run.count == 1 { 0 } else { run.stride };
    let (start, stride) = (a.start.min(b.start), gcd(gcd(step(a), step(b)), a.start - b.start).max(1));
    Run::new(start, stride, (a.last().max(b.last()) - start) / stride + 1)
}
