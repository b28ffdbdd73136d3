//! The groups of a region and what each waits for, kept free of cycles as groups are joined.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

/// A search for a path gives up after this many groups, and assumes that there is one.
const MAX_SEARCH: usize = 128;

/// A group is named by its earliest node.
#[derive(Default)]
pub(super) struct Graph {
    owners: Vec<usize>,
    sources: Vec<BTreeSet<usize>>,
    dependents: Vec<BTreeSet<usize>>,
}

impl Graph {
    /// Adds a node, as a group of its own that waits for the groups of some earlier nodes.
    pub fn add(&mut self, sources: impl IntoIterator<Item = usize>) -> usize {
        let node = self.owners.len();
        let sources: BTreeSet<usize> = sources.into_iter().map(|source| self.group_of(source)).collect();
        sources.iter().for_each(|source| _ = self.dependents[*source].insert(node));
        self.owners.push(node);
        self.sources.push(sources);
        self.dependents.push(BTreeSet::new());
        node
    }

    pub fn group_of(&self, node: usize) -> usize {
        std::iter::successors(Some(node), |at| Some(self.owners[*at]).filter(|owner| owner != at))
            .last()
            .unwrap_or(node)
    }

    pub fn sources(&self, group: usize) -> &BTreeSet<usize> {
        &self.sources[group]
    }

    pub fn dependents(&self, group: usize) -> &BTreeSet<usize> {
        &self.dependents[group]
    }

    /// Whether some third group may have to run after `from` and before `to`.
    pub fn may_lie_between(&self, from: usize, to: usize) -> bool {
        let mut pending: Vec<usize> =
            self.dependents[from].iter().copied().filter(|it| *it != to).take(MAX_SEARCH + 1).collect();
        let mut seen: FxHashSet<usize> = pending.iter().copied().collect();
        while let Some(group) = pending.pop() {
            if seen.len() > MAX_SEARCH || self.dependents[group].contains(&to) {
                return true;
            }
            pending.extend(self.dependents[group].iter().take(MAX_SEARCH + 1).filter(|next| seen.insert(**next)));
        }
        false
    }

    /// Makes `later` part of `earlier`.
    pub fn join(&mut self, earlier: usize, later: usize) {
        self.owners[later] = earlier;
        let rename = |edges: &mut Vec<BTreeSet<usize>>, reverse: &mut Vec<BTreeSet<usize>>| {
            for neighbour in std::mem::take(&mut edges[later]) {
                reverse[neighbour].remove(&later);
                if neighbour != earlier {
                    reverse[neighbour].insert(earlier);
                    edges[earlier].insert(neighbour);
                }
            }
        };
        rename(&mut self.sources, &mut self.dependents);
        rename(&mut self.dependents, &mut self.sources);
    }

    /// Every group after those that it waits for, and otherwise where its last node was.
    pub fn order(&self) -> Vec<usize> {
        let groups: Vec<usize> = (0..self.owners.len()).map(|node| self.group_of(node)).collect();
        let mut last_nodes = vec![0; groups.len()];
        groups.iter().enumerate().for_each(|(node, group)| last_nodes[*group] = node);
        let due = groups.iter().enumerate().filter(|(node, group)| last_nodes[**group] == *node);
        post_order(groups.len(), due.map(|(_, group)| *group), |group| self.sources[group].iter().copied())
    }
}

/// Each of `due` in turn, after those of its `sources` that have not come yet. All are numbered below `count`.
pub(super) fn post_order<Sources: DoubleEndedIterator<Item = usize>>(
    count: usize,
    due: impl DoubleEndedIterator<Item = usize>,
    sources: impl Fn(usize) -> Sources,
) -> Vec<usize> {
    let (mut order, mut is_reached) = (Vec::new(), vec![false; count]);
    let mut pending = Vec::from_iter(due.rev().map(|node| (node, false)));
    while let Some((node, is_ready)) = pending.pop() {
        if is_ready {
            order.push(node);
        } else if !std::mem::replace(&mut is_reached[node], true) {
            pending.push((node, true));
            pending.extend(sources(node).rev().map(|source| (source, false)));
        }
    }
    order
}
