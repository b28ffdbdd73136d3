//! The indices of a contraction, as the letters of an einsum.

use smallvec::{SmallVec, smallvec};

pub type Label = usize;
/// The labels that one axis of a tensor is made of, the slowest first. An axis of size 1 needs none.
pub type Axis = SmallVec<[Label; 2]>;
/// A bit for each label.
pub type LabelSet = u128;

pub fn set_of(labels: &[Label]) -> LabelSet {
    labels.iter().fold(0, |set, label| set | 1 << label)
}

pub fn has(set: LabelSet, label: Label) -> bool {
    set >> label & 1 == 1
}

pub fn members(set: LabelSet) -> impl Iterator<Item = Label> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as Label)
}

/// The size of each label. A reshape may split a label in two, wherever it has been used.
#[derive(Clone, Default)]
pub struct Labels {
    sizes: Vec<i64>,
    splits: Vec<Option<[Label; 2]>>,
}

impl Labels {
    /// `None` once a [`LabelSet`] is full.
    pub fn fresh(&mut self, size: i64) -> Option<Label> {
        (self.sizes.len() < LabelSet::BITS as usize).then(|| {
            self.sizes.push(size);
            self.splits.push(None);
            self.sizes.len() - 1
        })
    }

    pub fn fresh_axis(&mut self, size: i64) -> Option<Axis> {
        if size == 1 { Some(Axis::new()) } else { Some(smallvec![self.fresh(size)?]) }
    }

    pub fn size(&self, label: Label) -> i64 {
        self.sizes[label]
    }

    pub fn shape(&self, labels: &[Label]) -> Vec<i64> {
        labels.iter().map(|label| self.size(*label)).collect()
    }

    pub fn elements(&self, set: LabelSet) -> f64 {
        members(set).map(|label| self.size(label) as f64).product()
    }

    /// The labels of `axes` in order, each replaced with the parts that it has been split into.
    pub fn flatten<'a>(&self, axes: impl IntoIterator<Item = &'a Axis>) -> Vec<Label> {
        let mut pending = Vec::from_iter(axes.into_iter().flatten().copied());
        pending.reverse();
        let mut parts = Vec::new();
        while let Some(label) = pending.pop() {
            match self.splits[label] {
                Some([major, minor]) => pending.extend([minor, major]),
                None => parts.push(label),
            }
        }
        parts
    }

    /// The same labels as the axes of a tensor of `shape`. `None` where the two shapes cut across each other.
    pub fn reshape(&mut self, axes: &[Axis], shape: &[i64]) -> Option<Vec<Axis>> {
        let mut pending = self.flatten(axes);
        pending.reverse();
        let mut regrouped = Vec::new();
        for &size in shape {
            let (mut axis, mut missing) = (Axis::new(), size);
            while missing > 1 {
                let label = pending.pop()?;
                if missing % self.size(label) == 0 {
                    missing /= self.size(label);
                    axis.push(label);
                } else {
                    (self.size(label) % missing == 0).then_some(())?;
                    let [major, minor] = [self.fresh(missing)?, self.fresh(self.size(label) / missing)?];
                    self.splits[label] = Some([major, minor]);
                    pending.extend([minor, major]);
                }
            }
            regrouped.push(axis);
        }
        Some(regrouped)
    }
}
