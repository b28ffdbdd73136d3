//! Finding the rewrites that a mode, an attribute or a cost held back, by running the passes again without that.

use std::sync::Arc;

use hlo_analysis::Cost;
use hlo_ir::{FpMode, Function, Location, Module, Op, OpKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::PassManager;
use crate::journal::{Entries, Priced};
use crate::{Journal, Options, PassError, Remark};

/// The most remarks, those that would save the most. Placing each takes a pass over the text.
const MAX_REMARKS: usize = 100;
/// A rewrite that does not pay is worth a remark only where this many launches' worth of time is at stake.
const NOTABLE_LAUNCHES: usize = 64;

impl PassManager {
    /// What the passes would still do to `module`, which they have made, and what stops them.
    ///
    /// With [`Options::why_not`], it is about that rule alone, and also names the conditions that fail.
    pub fn explain(&self, module: &Module, options: &Options) -> Result<Vec<Remark>, PassError> {
        if module.unknown_terminator().is_some() {
            return Ok(Vec::new());
        }
        let is_asked = |rule: &str| options.why_not.is_none_or(|wanted| wanted == rule);
        let again = self.log(module.clone(), options)?;
        let key = |it: &Priced| (it.rule, it.location.span.start);
        let mut said = FxHashSet::from_iter(again.taken.iter().map(key));
        let mut found = Vec::new();
        let mut add = |priced: Vec<Priced>, message: &dyn Fn(&Priced) -> String| {
            for it in priced.into_iter().filter(|it| is_asked(it.rule) && said.insert(key(it))) {
                let remark = Remark { pass: it.pass, message: message(&it), location: it.location };
                found.push(((it.costs[0] - it.costs[1]).time(), remark));
            }
        };
        for fp in FpMode::ALL.into_iter().filter(|fp| *fp > options.fp) {
            let laxer = self.log(module.clone(), &Options { fp, ..options.clone() })?;
            add(laxer.taken, &|it| format!("{} under `--fp={}`, by `{}`", outcome(it.costs), fp.name(), it.rule));
        }
        if let Some((bare, obstacles)) = without_attributes(module) {
            add(self.log(bare, options)?.taken, &|it| {
                let obstacle = obstacles.get(&it.location.span.start).map_or("an attribute nearby", String::as_str);
                format!("{} by `{}`, but for {obstacle}", outcome(it.costs), it.rule)
            });
        }
        let notable = (NOTABLE_LAUNCHES * Cost::FLOPS_PER_LAUNCH) as f64;
        let unprofitable =
            again.unprofitable.into_iter().filter(|it| options.why_not.is_some() || it.costs[0].time() > notable);
        add(unprofitable.collect(), &|it| format!("`{}` does not pay: {}", it.rule, outcome(it.costs)));
        found.extend(again.refusals.into_iter().filter(|(rule, _)| is_asked(rule)).map(|(_, remark)| (0.0, remark)));

        let place = |remark: &Remark| (remark.location.span.start, remark.message.clone());
        found.sort_by(|(a, first), (b, second)| b.total_cmp(a).then_with(|| place(first).cmp(&place(second))));
        found.dedup_by(|a, b| place(&a.1) == place(&b.1));
        let mut remarks = Vec::from_iter(found.into_iter().take(MAX_REMARKS).map(|(_, remark)| remark));
        remarks.sort_by_key(place);
        Ok(remarks)
    }

    /// Runs each pass that takes rewrites once.
    fn log(&self, mut module: Module, options: &Options) -> Result<Entries, PassError> {
        let options = Options { journal: Arc::new(Journal::logging()), ..options.clone() };
        let mut done = FxHashSet::default();
        for named in self.passes().filter(|named| named.pass.takes_rewrites() && done.insert(named.name)) {
            options.journal.entries().pass = named.name;
            named.pass.run(&mut module, &options)?;
        }
        let mut entries = std::mem::take(&mut *options.journal.entries());
        // Functions ran in parallel. Of the rewrites of one place, the first is the one that was held back.
        [&mut entries.taken, &mut entries.unprofitable]
            .into_iter()
            .for_each(|all| all.sort_by_key(|it| it.location.span.start));
        Ok(entries)
    }
}

fn outcome([before, after]: [Cost; 2]) -> String {
    match before.time() / after.time() {
        _ if after.time() <= 0.0 => "this would cost nothing".to_owned(),
        ratio if ratio >= 2.0 => format!("this would cost 1/{ratio:.0}"),
        ratio if ratio < 0.5 => format!("this would cost {:.0} times as much", 1.0 / ratio.max(1e-9)),
        ratio => format!("this would cost {:.0}% as much", 100.0 / ratio),
    }
}

/// The module with nothing that turns rules off, if it has any such, and what stood at or before each op, by its place.
fn without_attributes(module: &Module) -> Option<(Module, FxHashMap<u32, String>)> {
    let obstacle = |function: &Function, op: Op| match function.kind(op) {
        OpKind::ShardingConstraint(_) => Some("a `sdy.sharding_constraint`".to_owned()),
        OpKind::CustomCall(_) | OpKind::Unknown(_) => None,
        _ => function.opaque_attribute(op).map(|name| format!("the attribute `{name}`")),
    };
    module.functions().any(|it| it.walk(it.body()).any(|op| obstacle(it, op).is_some())).then_some(())?;
    let (mut bare, mut obstacles) = (module.clone(), FxHashMap::default());
    for function in bare.functions_mut() {
        for (op, name) in
            Vec::from_iter(function.walk(function.body()).filter_map(|op| Some((op, obstacle(function, op)?))))
        {
            let users = function.results(op).flat_map(|result| function.uses(result)).map(|by| by.op);
            let places = users.chain([op]).map(|op| function.op_location(op)).map(|it: &Location| it.span.start);
            obstacles.extend(places.map(|place| (place, name.clone())));
            match function.kind(op) {
                OpKind::ShardingConstraint(_) => function.replace_op(op, function.operands(op).to_vec()),
                _ => *function.op_attributes_mut(op) = Default::default(),
            }
        }
    }
    Some((bare, obstacles))
}
