//! Moving values between the lanes of vectors.

use std::collections::{BTreeMap, BTreeSet};

use super::{Builder, Val};
use crate::ir::Inst;

/// A vector among several, and a lane of it.
pub type Pick = (usize, u32);

impl Builder {
    /// For each of `outputs`, a vector of the lanes that it picks from `sources`, which have one type.
    ///
    /// A permute takes two vectors. Outputs that need more share a network of them, whose depth is a logarithm.
    pub fn route<'k>(&'k self, sources: &[Val<'k>], outputs: &[Vec<Pick>]) -> Vec<Val<'k>> {
        if sources[0].lanes() == 1 {
            let pack = |picks: &Vec<Pick>| match picks.iter().all(|pick| *pick == picks[0]) {
                true => sources[picks[0].0].splat(picks.len() as u32),
                false => self.pack(&Vec::from_iter(picks.iter().map(|pick| sources[pick.0]))),
            };
            return outputs.iter().map(pack).collect();
        }
        let direct = Vec::from_iter(outputs.iter().map(|picks| self.permute(sources, picks)));
        let rest = Vec::from_iter(outputs.iter().zip(&direct).filter(|it| it.1.is_none()).map(|it| it.0.clone()));
        let mut routed = Vec::new();
        if !rest.is_empty() {
            let (merged, rest) = self.merge_sources(sources, &rest);
            routed.extend(rest.chunks(rest.len().div_ceil(2)).flat_map(|half| self.route(&merged, half)));
        }
        let mut routed = routed.into_iter();
        direct.into_iter().filter_map(|direct| direct.or_else(|| routed.next())).collect()
    }

    /// `None` if `picks` name more than two vectors.
    fn permute<'k>(&'k self, sources: &[Val<'k>], picks: &[Pick]) -> Option<Val<'k>> {
        let (first, width) = (picks[0].0, sources[0].lanes());
        let second = picks.iter().find(|pick| pick.0 != first).map_or(first, |pick| pick.0);
        if picks.iter().zip(picks[0].1..).all(|(pick, lane)| *pick == (first, lane)) {
            return Some(sources[first].extract(picks[0].1, picks.len() as u32));
        }
        let lane =
            |&(source, lane): &Pick| (source == first).then_some(lane).or((source == second).then_some(width + lane));
        let lanes = picks.iter().map(lane).collect::<Option<_>>()?;
        Some(self.inst(
            Inst::Permute(sources[first].id(), sources[second].id(), lanes),
            sources[0].prim(),
            picks.len() as u32,
        ))
    }

    /// Packs the wanted lanes of each two neighbouring sources into one vector, where they fit.
    fn merge_sources<'k>(&'k self, sources: &[Val<'k>], outputs: &[Vec<Pick>]) -> (Vec<Val<'k>>, Vec<Vec<Pick>>) {
        let width = outputs.iter().map(Vec::len).fold(sources[0].lanes() as usize, usize::max);
        let wanted = Vec::from_iter(BTreeSet::from_iter(outputs.iter().flatten().copied()));
        let mut by_source = wanted.chunk_by(|a, b| a.0 == b.0).peekable();
        let (mut merged, mut places) = (Vec::new(), BTreeMap::new());
        while let Some(first) = by_source.next() {
            let mut picks = match by_source.next_if(|second| first.len() + second.len() <= width) {
                Some(second) => [first, second].concat(),
                None => (0..sources[0].lanes()).map(|lane| (first[0].0, lane)).collect(),
            };
            places.extend(picks.iter().zip(0..).map(|(pick, lane)| (*pick, (merged.len(), lane))));
            picks.resize(width, picks[0]);
            merged.extend(self.permute(sources, &picks));
        }
        (merged, outputs.iter().map(|picks| picks.iter().map(|pick| places[pick]).collect()).collect())
    }
}
