//! A kernel that computes a large value on its way stores it for later ones, unless they are better off computing it again.
//!
//! So a gated MLP keeps its two products for the backward pass, and not also their sigmoid.

use hlo_ir::{FpMode, Op, Value};
use indexmap::IndexSet;

use super::Merger;
use crate::reads::MAX_WEIGHT;
use crate::{Contraction, reads};

impl Merger<'_> {
    /// Later values go first, since each may then be computed from an earlier one that is still stored.
    pub(super) fn recompute_large_values(&mut self) {
        let cache = self.prices.target.machine().caches[2].bytes as f64;
        let roots = self.groups.iter().filter(|group| group.roots.len() > 1).flat_map(|group| &group.roots);
        let large = roots.copied().filter(|root| self.bytes(self.function.result(*root)) > cache);
        for root in self.in_order(large).into_iter().rev() {
            self.recompute(root);
        }
    }

    fn recompute(&mut self, root: Op) -> Option<()> {
        let (function, value) = (self.function, self.function.result(root));
        let maker = self.graph.group_of(self.makers[&value]);
        let all = IndexSet::<usize>::from_iter(self.readers.get(&value)?.iter().map(|node| self.graph.group_of(*node)));
        let readers = Vec::from_iter(all.iter().copied().filter(|group| *group != maker));
        let ops = self.cone(root, maker)?;
        let (inputs, weight) =
            (function.free_values(&ops), ops.iter().map(|op| reads::weight(function, *op)).sum::<usize>());
        let has_room = |group: &usize| {
            let group = &self.groups[*group];
            group.is_open && !group.is_update && group.weight + weight <= MAX_WEIGHT
        };
        // In `fast`, a narrow float that two kernels compute could be rounded in just one.
        let is_narrow = |op: &Op| matches!(function.tensor_type(function.result(*op)).element(), it if it.is_float() && it.bits() < 32);
        let is_legal = all.contains(&maker)
            && !readers.is_empty()
            && readers.iter().all(has_room)
            && !(self.prices.fp == FpMode::Fast && ops.iter().any(is_narrow))
            && !inputs.iter().any(|input| self.in_place.is_overwritten(function, *input));
        is_legal.then_some(())?;

        let machine = self.prices.target.machine();
        let seconds = |merger: &Self| all.iter().map(|group| merger.seconds(&[*group]).ok()).sum::<Option<f64>>();
        let end = |group: usize| self.groups[group].ops.last().map(|op| self.places[op]);
        let last_read = |value: &Value| self.readers[value].iter().filter_map(|it| end(self.graph.group_of(*it))).max();
        let kept_longer = inputs.iter().filter(|it| self.makers.contains_key(it) && last_read(it) < last_read(&value));
        let price = |value: &Value| machine.memory_price(self.bytes(*value));
        let stored = seconds(self)? + price(&value) - kept_longer.map(price).sum::<f64>();

        let old_groups = Vec::from_iter(readers.iter().map(|group| (*group, self.groups[*group].clone())));
        let old_readers = Vec::from_iter(inputs.iter().chain([&value]).map(|it| (*it, self.readers[it].clone())));
        for group in &readers {
            self.groups[*group].ops = self.in_order(self.groups[*group].ops.iter().chain(&ops).copied());
            self.groups[*group].weight += weight;
            inputs.iter().for_each(|input| self.readers.entry(*input).or_default().push(*group));
        }
        self.readers.insert(value, vec![maker]);
        if seconds(self).is_none_or(|recomputed| recomputed >= stored) {
            old_groups.into_iter().for_each(|(group, old)| self.groups[group] = old);
            self.readers.extend(old_readers);
        }
        Some(())
    }

    /// The ops of the group `maker` that lead to `root` from what is in memory anyway, or from reductions and products.
    fn cone(&self, root: Op, maker: usize) -> Option<Vec<Op>> {
        let (function, mut roots, mut visited) = (self.function, IndexSet::from([root]), 0);
        Contraction::of(function, root).is_none().then_some(())?;
        while let Some(root) = roots.get_index(visited) {
            let is_private = |value: &Value| {
                let nodes = self.makers.get(value).into_iter().chain(&self.readers[value]);
                self.makers.contains_key(value) && nodes.into_iter().all(|node| self.graph.group_of(*node) == maker)
            };
            let private = function.free_values(&self.parts[root]).into_iter().filter(is_private);
            let makers = Vec::from_iter(private.filter_map(|value| function.defining_op(value)));
            roots.extend(makers.into_iter().filter(|op| Contraction::of(function, *op).is_none()));
            visited += 1;
        }
        Some(self.in_order(roots.iter().flat_map(|root| &self.parts[root]).copied()))
    }

    fn bytes(&self, value: Value) -> f64 {
        self.function.tensor_type(value).byte_size().unwrap_or(usize::MAX) as f64
    }
}
