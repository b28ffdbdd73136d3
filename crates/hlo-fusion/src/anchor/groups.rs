//! Which results of an anchor share an output fusion.

use hlo_ir::{Attribute, Function, Op, Value, names};
use rustc_hash::FxHashMap;

use crate::Remark;

/// Some results of an anchor, and the ops that follow them.
type Group = (Vec<Value>, Vec<Op>);

/// For each result of an anchor, the number of its group.
#[derive(Clone)]
pub(super) struct Groups {
    numbers: Vec<usize>,
    /// Whether the user gave them. If not, groups that meet become one.
    must_stay_separate: bool,
}

impl Groups {
    /// Reads `hlo.fusible`, or `hlo.fusible = [[0], [1, 2]]`.
    pub fn of(anchor: &Function) -> Result<Self, Remark> {
        let count = anchor.result_types.len();
        let numbers = match anchor.attributes.get(names::FUSIBLE) {
            Some(Attribute::List(groups)) => listed(groups, count),
            Some(Attribute::Unit) => return Ok(Self::unlisted(count)),
            Some(flag) if *flag == Attribute::Scalar(true.into()) => return Ok(Self::unlisted(count)),
            _ => None,
        };
        numbers.map(|numbers| Self { numbers, must_stay_separate: true }).ok_or_else(|| {
            let name = anchor.name();
            let message = format!("the groups of `@{name}` must be lists that name each of its {count} results once");
            Remark { location: anchor.location.clone(), message }
        })
    }

    fn unlisted(count: usize) -> Self {
        Self { numbers: (0..count).collect(), must_stay_separate: false }
    }

    /// Shares out the results of `call` and the `followers` that depend on them.
    pub fn share_out(mut self, function: &Function, call: Op, followers: &[Op]) -> Result<Vec<Group>, Vec<Remark>> {
        // Any one result of the anchor that each value depends on.
        let mut sources: FxHashMap<Value, usize> = function.results(call).zip(0..).collect();
        let mut sources_of_ops = Vec::new();
        for &op in followers {
            let used = function.free_values(&[op]);
            let used = Vec::from_iter(used.into_iter().filter_map(|value| Some((value, *sources.get(&value)?))));
            let first = used[0];
            for &other in &used[1..] {
                let (kept, merged) = (self.numbers[first.1], self.numbers[other.1]);
                if kept != merged && self.must_stay_separate {
                    return Err(clash(function, call, op, [first, other]));
                }
                self.numbers.iter_mut().filter(|number| **number == merged).for_each(|number| *number = kept);
            }
            sources.extend(function.results(op).map(|result| (result, first.1)));
            sources_of_ops.push(first.1);
        }
        let mut groups = vec![(Vec::new(), Vec::new()); self.numbers.len()];
        let used = function.results(call).zip(&self.numbers).filter(|(result, _)| !function.uses(*result).is_empty());
        used.for_each(|(result, number)| groups[*number].0.push(result));
        followers.iter().zip(sources_of_ops).for_each(|(op, source)| groups[self.numbers[source]].1.push(*op));
        groups.retain(|(results, _)| !results.is_empty());
        Ok(groups)
    }
}

fn listed(groups: &[Attribute], count: usize) -> Option<Vec<usize>> {
    let mut numbers = vec![None; count];
    for (number, group) in groups.iter().enumerate() {
        let Attribute::List(results) = group else { return None };
        results.first()?;
        for result in results {
            let Attribute::Scalar(index) = result else { return None };
            let index = usize::try_from(index.ty().is_integer().then(|| index.to_int())?).ok()?;
            numbers.get_mut(index)?.replace(number).is_none().then_some(())?;
        }
    }
    numbers.into_iter().collect()
}

/// The op where two groups meet, and then the place that each comes from.
fn clash(function: &Function, call: Op, meeting: Op, sides: [(Value, usize); 2]) -> Vec<Remark> {
    let (name, [first, second]) = (function.kind(call).callee().map_or("", |name| name), sides.map(|side| side.1));
    let message =
        format!("results {first} and {second} of `@{name}` must have separate output fusions, but share this output");
    let origins = sides.map(|(value, result)| Remark {
        location: function.value_location(value).clone(),
        message: format!("result {result} of `@{name}` reaches that output from here"),
    });
    [Remark { location: function.op_location(meeting).clone(), message }].into_iter().chain(origins).collect()
}
