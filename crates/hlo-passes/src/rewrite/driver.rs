//! Applying a set of rules until none fits.

use std::collections::BTreeSet;

use hlo_analysis::{Effects, Ranges, ZeroSigns};
use hlo_ir::ops::OpSpec;
use hlo_ir::{Function, Module, Op, OpKind, Trait};
use rustc_hash::FxHashMap;

use super::forms::Forms;
use super::{Head, Pattern, Rewriter, Rule, ShapeRule, matching};
use crate::journal::{RuleCounts, add_counts};
use crate::{Options, Pass, PassError, for_each_function};

/// Rules that need more rewrites than this for each op are undoing each other.
const REWRITES_PER_OP: usize = 64;
/// A rewrite queues its neighbours, but may also free a distant op of its last other use. Another sweep finds those.
const MAX_SWEEPS: usize = 16;

/// Rules indexed by root op. As a pass, it applies them all; of two that fit, the earlier wins.
pub struct RuleSet {
    rules: Vec<Rule>,
    /// Each spelling of each pattern, with what it needs of the operands and the position of its rule.
    by_root: FxHashMap<Head, Vec<(Forms, Pattern, usize)>>,
    /// By the name of the root op. They are tried before the algebraic rules.
    shape_rules: FxHashMap<&'static str, Vec<ShapeRule>>,
}

impl RuleSet {
    pub fn new(rules: Vec<Rule>, shape_rules: Vec<ShapeRule>) -> Self {
        let mut by_root = FxHashMap::<Head, Vec<_>>::default();
        for (position, rule) in rules.iter().enumerate() {
            for spelling in rule.pattern.spellings() {
                let Pattern::Op(head, operands) = &spelling else { panic!("the root of `{}` is not an op", rule.name) };
                by_root.entry(*head).or_default().push((Forms::of_patterns(operands), spelling, position));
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
        Self { rules, by_root, shape_rules: OpSpec::all().map(on_op).collect() }
    }

    fn converge(&self, rewriter: &mut Rewriter, options: &Options, counts: &mut RuleCounts) -> Result<(), PassError> {
        let function = rewriter.function();
        let budget = REWRITES_PER_OP * function.walk(function.body()).count();
        let mut rewrites = 0;
        let mut late_rules = BTreeSet::new();
        for _ in 0..MAX_SWEEPS {
            let rewrites_before = rewrites;
            rewriter.revisit_all();
            while let Some(op) = rewriter.next_op().filter(|_| options.journal.may_step()) {
                let Some(rule) = self.rewrite(op, rewriter, &options.disabled_rules) else { continue };
                options.journal.record_step(Some(rule), rewriter.function().op_location(op));
                *counts.entry(rule).or_default() += 1;
                rewrites += 1;
                if rewrites > budget / 2 {
                    late_rules.insert(rule);
                }
                if rewrites > budget {
                    return Err(divergence(rewriter.function(), op, late_rules));
                }
            }
            if rewrites == rewrites_before {
                break;
            }
        }
        Ok(())
    }

    /// Gives the name of the rule that rewrote `op`.
    fn rewrite(&self, op: Op, rewriter: &mut Rewriter, disabled: &BTreeSet<&str>) -> Option<&'static str> {
        let kind = rewriter.function().kind(op);
        // A replacement would lose attributes, such as a sharding.
        if matches!(kind, OpKind::Annotated(_)) || !rewriter.function().op_attributes(op).is_empty() {
            return None;
        }
        let mut shape_rules = self.shape_rules.get(kind.spec()?.name)?.iter();
        if let Some(rule) =
            shape_rules.find(|rule| !disabled.contains(rule.name) && (rule.apply)(rewriter, op).is_some())
        {
            return Some(rule.name);
        }
        let candidates = self.by_root.get(&Head::of(rewriter.function().kind(op))?)?;
        let forms = Forms::of_op(rewriter.function(), op);
        let (.., position) = candidates
            .iter()
            .filter(|(needed, _, position)| forms.includes(*needed) && !disabled.contains(self.rules[*position].name))
            .find(|(_, spelling, position)| matching::apply(&self.rules[*position], spelling, op, rewriter))?;
        Some(self.rules[*position].name)
    }
}

fn divergence(function: &Function, op: Op, rules: BTreeSet<&str>) -> PassError {
    let rules = Vec::from_iter(rules).join(", ");
    let message = format!("rewriting `@{}` does not converge; these rules keep firing: {rules}", function.name());
    PassError::internal(function.op_location(op), message)
}

impl Pass for RuleSet {
    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let ((effects, zero_signs), ranges) =
            rayon::join(|| (Effects::of(module), ZeroSigns::of(module)), || Ranges::of(module, options.fp));
        let rewrite = |function: &mut Function| {
            let (zero_signs, ranges) = (zero_signs[function.name()].clone(), ranges[function.name()].clone());
            let mut rewriter = Rewriter::new(function, options.fp, &effects, zero_signs, ranges);
            let mut counts = RuleCounts::new();
            self.converge(&mut rewriter, options, &mut counts)?;
            add_counts(&mut options.journal.entries().rule_counts, &counts);
            for (op, message) in rewriter.remarks {
                options.journal.remark(rewriter.function.op_location(op), message);
            }
            Ok(())
        };
        match options.journal.step_limit {
            // Steps must come in the same order each time.
            Some(_) => module.functions_mut().try_for_each(rewrite),
            None => for_each_function(module, rewrite),
        }
    }
}
