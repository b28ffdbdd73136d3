//! What each source line of a program costs.

use std::collections::BTreeMap;

use hlo_analysis::{Cost, call_groups, region_runs};
use hlo_ir::{Function, Location, Region, Symbol, Trait};
use rustc_hash::FxHashMap;

use crate::Module;

/// The work of the ops of one source line, in one run of the public functions. The figures are estimates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LineCost {
    /// The file that the ops' `loc(...)` names, or else the module's own.
    pub file: String,
    /// Counted from 1, and 0 where it is unknown.
    pub line: usize,
    /// Arithmetic. A function such as `exp` counts as several.
    pub flops: f64,
    /// Read from and written to memory, where elementwise ops fuse.
    pub bytes: f64,
    /// Both together with the launches, as the FLOPs of a matmul that would take as long.
    pub time: f64,
    /// The name of the line's dearest op.
    pub op: String,
}

#[derive(Default)]
struct Line<'a> {
    cost: Cost,
    dearest: (f64, &'a str),
}

struct Tally<'a> {
    module: &'a Module,
    /// Where each line of the text but the first starts.
    line_starts: Vec<usize>,
    lines: BTreeMap<(String, usize), Line<'a>>,
    /// How often each function runs, as far as its callers have been counted.
    runs: FxHashMap<&'a Symbol, f64>,
}

impl Module {
    /// The cost of each source line that has any, the dearest first. Loops count by their trip counts.
    pub fn cost(&self) -> Vec<LineCost> {
        let line_starts = self.source.text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let mut tally = Tally { module: self, line_starts, lines: BTreeMap::new(), runs: FxHashMap::default() };
        for module in self.ir.walk() {
            tally.runs.clear();
            for function in call_groups(module).into_iter().rev().flat_map(|group| group.functions) {
                let is_entry = function.is_public() || &**function.name() == "main";
                let runs = tally.runs.get(function.name()).copied().unwrap_or(f64::from(is_entry));
                tally.region(function, function.body(), runs);
            }
        }
        let lines = tally.lines.into_iter().filter(|(_, line)| line.cost.flops + line.cost.bytes > 0.0);
        let mut lines = Vec::from_iter(lines.map(|((file, line), Line { cost, dearest })| LineCost {
            file,
            line,
            flops: cost.flops,
            bytes: cost.bytes,
            time: cost.time(),
            op: dearest.1.to_owned(),
        }));
        lines.sort_by(|a, b| b.time.total_cmp(&a.time));
        lines
    }
}

impl<'a> Tally<'a> {
    fn region(&mut self, function: &'a Function, region: Region, runs: f64) {
        for op in function.ops(region) {
            // Writing out a fused result is the work of the op that makes it.
            let returned = function.operands(op).iter().filter_map(|operand| function.defining_op(*operand));
            let mut fused = returned.filter(|op| hlo_analysis::is_fused(function, function.result(*op)));
            let blamed = fused.next().filter(|_| function.kind(op).has(Trait::Terminator)).unwrap_or(op);
            let (cost, place) = (Cost::of_op_alone(function, op) * runs, self.place(function.op_location(blamed)));
            let line = self.lines.entry(place).or_default();
            line.cost += cost;
            if cost.time() > line.dearest.0 {
                line.dearest = (cost.time(), function.kind(blamed).name());
            }
            function.kind(op).plain().callee().inspect(|callee| *self.runs.entry(*callee).or_default() += runs);
            for (inner, inner_runs) in function.regions(op).iter().zip(region_runs(function, op)) {
                self.region(function, *inner, runs * inner_runs);
            }
        }
    }

    fn place(&self, location: &Location) -> (String, usize) {
        match location.place_in_file() {
            Some((file, line, _)) => (file, line),
            _ if location.span == Default::default() => (self.module.name().to_owned(), 0),
            _ => (
                self.module.name().to_owned(),
                1 + self.line_starts.partition_point(|start| *start <= location.span.start as usize),
            ),
        }
    }
}
