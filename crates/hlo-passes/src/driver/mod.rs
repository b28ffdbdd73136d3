//! Applying a set of rules until none fits.

mod forms;
mod matching;

use std::collections::BTreeSet;

use hlo_ir::ops::OpSpec;
use hlo_ir::{FpMode, Function, Module, Op, OpKind, Trait};
use rustc_hash::FxHashMap;

use self::forms::Forms;
use self::matching::Mismatch;
use crate::journal::{RuleCounts, add_counts};
use crate::pass::for_each_function_in_steps;
use crate::rewrite::{Analyses, Author, Head, Pattern, Rewriter, Rule, ShapeRule};
use crate::{Options, Pass, PassError};

/// Rules that need more rewrites than this for each op are undoing each other.
const REWRITES_PER_OP: usize = 64;
/// A rewrite queues its neighbours, but may also free a distant op of its last other use. Another sweep finds those.
const MAX_SWEEPS: usize = 16;

/// Rules indexed by root op. As a pass, it applies them all; of two that fit, the earlier wins.
///
/// Users' rules stand first, and are tried before the rules that compute.
pub struct RuleSet {
    rules: Vec<Rule>,
    /// Each spelling of each pattern, with what it needs of the operands and the position of its rule.
    by_root: FxHashMap<Head, Vec<(Forms, Pattern, usize)>>,
    /// By the name of the root op. They are tried before the algebraic rules.
    shape_rules: FxHashMap<&'static str, Vec<ShapeRule>>,
    /// The names of the ops that have a backward rule.
    backward_roots: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    Forward,
    Backward,
}

/// The rewrites of one function so far.
struct Progress {
    budget: usize,
    rewrites: usize,
    counts: RuleCounts,
    /// Those that fired in the second half of the budget.
    late_rules: BTreeSet<&'static str>,
}

impl Progress {
    fn with_budget(budget: usize) -> Self {
        Self { budget, rewrites: 0, counts: RuleCounts::new(), late_rules: BTreeSet::new() }
    }

    fn record(&mut self, rule: &'static str) {
        *self.counts.entry(rule).or_default() += 1;
        self.rewrites += 1;
        if self.rewrites > self.budget / 2 {
            self.late_rules.insert(rule);
        }
    }

    fn is_looping(&self) -> bool {
        self.rewrites > self.budget
    }
}

impl RuleSet {
    pub fn new(rules: Vec<Rule>, shape_rules: Vec<ShapeRule>) -> Self {
        let mut by_root = FxHashMap::<Head, Vec<_>>::default();
        for (position, rule) in rules.iter().enumerate() {
            for spelling in rule.pattern.spellings() {
                let Pattern::Op(head, operands) = &spelling else { panic!("the root of `{}` is not an op", rule.name) };
                by_root.entry(head.key()).or_default().push((Forms::of_patterns(operands), spelling, position));
            }
        }
        let on_op = |spec: &OpSpec| {
            let is_root = |root: &&str| match *root {
                "any" => true,
                "elementwise" => spec.traits.contains(&Trait::Elementwise),
                name => spec.name.rsplit('.').next() == Some(name),
            };
            (spec.name, shape_rules.iter().filter(|rule| rule.roots.iter().any(is_root)).cloned().collect())
        };
        let shape_rules: FxHashMap<_, Vec<ShapeRule>> = OpSpec::all().map(on_op).collect();
        let backward = shape_rules.iter().filter(|(_, rules)| rules.iter().any(|rule| rule.is_backward));
        Self { rules, by_root, backward_roots: backward.map(|(name, _)| *name).collect(), shape_rules }
    }

    /// Whether a rule rewrites `op` of the module's first function. Nothing else is rewritten, not even its result.
    pub(crate) fn rewrite_once(&self, module: &mut Module, op: Op, fp: FpMode) -> bool {
        let (analyses, options) = (Analyses::of(module, fp), Options { fp, ..Options::default() });
        let rewrite = |function| self.rewrite(op, Sweep::Backward, &mut Rewriter::new(function, &analyses), &options);
        module.functions_mut().next().and_then(rewrite).is_some()
    }

    /// Rewrites until no rule fits, or until it is plain that some undo each other. Every step leaves a valid function.
    fn converge(&self, rewriter: &mut Rewriter, options: &Options) -> Progress {
        let function = rewriter.function();
        let mut progress = Progress::with_budget(REWRITES_PER_OP * function.walk(function.body()).count());
        for _ in 0..MAX_SWEEPS {
            let rewrites_before = progress.rewrites;
            rewriter.revisit_all();
            while let Some(op) = rewriter.next_op() {
                self.step(op, Sweep::Forward, rewriter, options, &mut progress);
            }
            // Taken first to last, each slice of a chain would pass every op before it. Last to first, they merge.
            let function = rewriter.function();
            let mut backward =
                Vec::from_iter(function.walk(function.body()).filter(|op| self.has_backward_rule(function, *op)));
            while let Some(op) = backward.pop() {
                if !rewriter.function().is_erased(op) {
                    self.step(op, Sweep::Backward, rewriter, options, &mut progress);
                }
                while let Some(op) = rewriter.next_op() {
                    backward.extend(self.has_backward_rule(rewriter.function(), op).then_some(op));
                }
            }
            if progress.rewrites == rewrites_before {
                break;
            }
        }
        progress
    }

    fn has_backward_rule(&self, function: &Function, op: Op) -> bool {
        function.kind(op).spec().is_some_and(|spec| self.backward_roots.contains(&spec.name))
    }

    fn step(&self, op: Op, sweep: Sweep, rewriter: &mut Rewriter, options: &Options, progress: &mut Progress) {
        if !progress.is_looping()
            && options.journal.may_rewrite()
            && let Some(rule) = self.rewrite(op, sweep, rewriter, options)
        {
            let costs = rewriter.ledger.as_mut().map(std::mem::take).unwrap_or_default();
            options.journal.record_rewrite(rule, rewriter.function().op_location(op), costs);
            progress.record(rule);
        }
    }

    /// Gives the name of the rule that rewrote `op`.
    fn rewrite(&self, op: Op, sweep: Sweep, rewriter: &mut Rewriter, options: &Options) -> Option<&'static str> {
        let kind = rewriter.function().kind(op);
        if matches!(kind, OpKind::Annotated(_)) || !rewriter.function().is_plain(op) {
            return None;
        }
        let shape_rules = self.shape_rules.get(kind.spec()?.name)?.iter();
        let mut shape_rules = shape_rules.filter(|rule| !rule.is_backward || sweep == Sweep::Backward);
        let has_users_rules = self.rules.first().is_some_and(|rule| rule.author != Author::Project);
        if has_users_rules
            && let Some(rule) = self.apply_identity(op, rewriter, options, |author| author != Author::Project)
        {
            return Some(rule);
        }
        match shape_rules
            .find(|rule| !options.disabled_rules.contains(rule.name) && (rule.apply)(rewriter, op).is_some())
        {
            Some(rule) => Some(rule.name),
            None => self.apply_identity(op, rewriter, options, |author| author == Author::Project),
        }
    }

    fn apply_identity(
        &self,
        op: Op,
        rewriter: &mut Rewriter,
        options: &Options,
        is_wanted: fn(Author) -> bool,
    ) -> Option<&'static str> {
        let candidates = self.by_root.get(&Head::of(rewriter.function().kind(op))?)?;
        let forms = Forms::of_op(rewriter.function(), op);
        for (_, spelling, position) in candidates.iter().filter(|(needed, ..)| forms.includes(*needed)) {
            let rule = &self.rules[*position];
            if is_wanted(rule.author) && !options.disabled_rules.contains(rule.name) {
                match matching::apply(rule, spelling, op, rewriter) {
                    Ok(()) => return Some(rule.name),
                    Err(Mismatch::Form) => {}
                    Err(_) if options.why_not != Some(rule.name) => {}
                    Err(why) => {
                        let location = rewriter.function().op_location(op);
                        options.journal.refuse(
                            rule.name,
                            location,
                            format!("`{}` does not fire here: {why}", rule.name),
                        );
                    }
                }
            }
        }
        None
    }
}

impl Pass for RuleSet {
    fn takes_rewrites(&self) -> bool {
        true
    }

    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let analyses = Analyses::of(module, options.fp);
        let rewrite = |function: &mut Function| {
            let mut rewriter = Rewriter::new(function, &analyses);
            rewriter.ledger = options.journal.is_logging().then(Default::default);
            rewriter.fold_limits = options.fold_limits;
            let progress = self.converge(&mut rewriter, options);
            add_counts(&mut options.journal.entries().rule_counts, &progress.counts);
            if progress.is_looping() {
                options.journal.entries().looping_rules.extend(&progress.late_rules);
                let (function, rules) = (rewriter.function(), Vec::from_iter(progress.late_rules).join(", "));
                let message =
                    format!("rewriting `@{}` was stopped, since these rules keep firing: {rules}", function.name());
                options.journal.note(&function.location, message);
            }
            for (op, message) in rewriter.remarks {
                options.journal.remark(rewriter.function.op_location(op), message);
            }
            Ok(())
        };
        for_each_function_in_steps(module, &options.journal, rewrite)
    }
}
