//! Loading users' rules, each of which is first tested against the interpreter.

use hlo_ir::ElementClass::{self, Bool, Float, Signed, Unsigned};
use hlo_ir::{ElementType, FpMode, Span};
use rayon::prelude::*;

use crate::rules::{ParsedRule, intern, parse_rules};
use crate::soundness::{Counterexample, Dice, Example, Observer, counterexample};
use crate::{Author, Rule, RuleError, RuleSet};

/// The rows of one elementwise example: every pair of the values that are tried, or of 8-bit integers.
const ROWS: [usize; 2] = [1 << 16, 1 << 12];
/// How many examples that a rule fires on it must pass, at the first type of a class and at each other.
const EXAMPLES: [usize; 2] = [48, 8];
/// How many draws may go into finding each.
const PATIENCE: usize = 400;

/// A rule that has been tested on each class of types that it may be for.
pub struct UsersRule {
    rule: Rule,
    span: Span,
    /// Whether the text names the classes. If not, it is for floats, and for whatever else it holds for.
    names_classes: bool,
    verdicts: Vec<Verdict>,
}

struct Verdict {
    class: ElementClass,
    /// For each of [`FpMode::ALL`] that it fails in, the type and the values.
    faults: Vec<(ElementType, Counterexample)>,
}

impl Verdict {
    /// The strictest mode that the rule holds in.
    fn needs(&self) -> Option<FpMode> {
        FpMode::ALL.get(self.faults.len()).copied()
    }

    fn holds_in(&self, fp: FpMode) -> bool {
        self.needs().is_some_and(|needs| needs <= fp)
    }
}

/// `is_taken` says which names other rules have. A rule with no name is called after its line.
pub fn load_rules(text: &str, is_taken: impl Fn(&str) -> bool) -> Result<Vec<UsersRule>, RuleError> {
    let mut parsed = parse_rules(text)?;
    let mut names = Vec::new();
    for ParsedRule { rule, span } in &mut parsed {
        let is_used = |name: &str| is_taken(name) || names.contains(&name);
        if rule.name.is_empty() {
            let stem = format!("line_{}", text[..span.start as usize].matches('\n').count() + 1);
            let mut spellings = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
            rule.name = intern(&spellings.find(|name| !is_used(name)).unwrap_or(stem));
        } else if is_used(rule.name) {
            return Err(RuleError {
                span: *span,
                message: format!("there is already a rule `{}`", rule.name),
                help: None,
            });
        }
        names.push(rule.name);
    }
    Vec::from_par_iter(parsed.into_par_iter().map(UsersRule::test)).into_iter().collect()
}

impl UsersRule {
    fn test(ParsedRule { rule, span }: ParsedRule) -> Result<Self, RuleError> {
        let spellings = rule.pattern.spellings();
        if rule.replacement.nodes().into_iter().any(|node| spellings.contains(node)) {
            let message = format!("the replacement of `{}` holds its pattern, so it would never end", rule.name);
            return Err(RuleError { span, message, help: None });
        }
        let names_classes = !rule.classes.is_empty();
        let classes = if names_classes { rule.classes.clone() } else { vec![Float, Signed, Unsigned, Bool] };
        let rule = Rule { classes: classes.clone(), author: Author::User(FpMode::Strict), ..rule };
        let verdicts = Vec::from_par_iter(classes.par_iter().map(|class| Verdict::of(&rule, *class)));
        let untested =
            verdicts.iter().position(Option::is_none).filter(|_| names_classes || verdicts.iter().all(Option::is_none));
        if let Some(at) = untested {
            let class = if names_classes { format!(" for {}", name_of(classes[at])) } else { String::new() };
            let message = format!("`{}` cannot be tested{class}: no example was found on which it fires", rule.name);
            let help =
                "check that its ops take that type, that both sides have one shape, and that its conditions can hold";
            return Err(RuleError { span, message, help: Some(help.to_owned()) });
        }
        Ok(Self { rule, span, names_classes, verdicts: verdicts.into_iter().flatten().collect() })
    }

    pub fn name(&self) -> &'static str {
        self.rule.name
    }

    /// Its comment, or else its two sides.
    pub fn doc(&self) -> String {
        if self.rule.doc.is_empty() {
            format!("{} => {}", self.rule.pattern, self.rule.replacement)
        } else {
            self.rule.doc.to_owned()
        }
    }

    /// One rule for each class that it holds for in some mode. Fails unless it is sound in `fp`.
    pub fn admit(&self, fp: FpMode) -> Result<Vec<Rule>, RuleError> {
        let is_for_floats = self.verdicts.iter().any(|verdict| verdict.class == Float);
        let is_meant = |it: &&Verdict| {
            self.names_classes
                || if is_for_floats { it.class == Float } else { it.class != Bool || self.verdicts.len() == 1 }
        };
        let meant = Vec::from_iter(self.verdicts.iter().filter(is_meant));
        let Some(wrong) = meant.iter().find(|verdict| !verdict.holds_in(fp)) else {
            let rule = |it: &Verdict| {
                Some(Rule { classes: vec![it.class], author: Author::User(it.needs()?), ..self.rule.clone() })
            };
            return Ok(self.verdicts.iter().filter_map(rule).collect());
        };
        let (element, example) = &wrong.faults[fp as usize];
        let mut help = match FpMode::ALL.into_iter().find(|mode| meant.iter().all(|verdict| verdict.holds_in(*mode))) {
            Some(mode) => format!("`--fp={}` would allow it", mode.name()),
            None => "no `--fp` mode allows it".to_owned(),
        };
        if example.is_zero_sign() && fp == FpMode::Safe {
            help += "\nonly the sign of a zero differs here, which `if zero_sign_unseen(root)` allows for";
        } else if example.is_rounding() && fp == FpMode::Safe {
            help += "\nonly the rounding differs here, which `if may_round(root)` allows for";
        }
        let right = Vec::from_iter(
            self.verdicts.iter().filter(|it| it.holds_in(fp) && it.class != Bool).map(|it| name_of(it.class)),
        );
        if !right.is_empty() {
            help += &format!("\nit holds `for {}`", right.join(" "));
        }
        let message = format!("the rule `{}` is unsound for {element}: {example}", self.rule.name);
        Err(RuleError { span: self.span, message, help: Some(help) })
    }
}

impl Verdict {
    /// `None` if the rule fires on no example of the class.
    fn of(rule: &Rule, class: ElementClass) -> Option<Self> {
        let mut elements =
            Vec::from_iter(ElementType::ALL.iter().copied().filter(|it| it.class() == class && rule.accepts(*it)));
        // A counterexample reads best in 32 bits.
        elements.sort_by_key(|element| element.bits() != 32);
        let mut faults = Vec::new();
        for fp in FpMode::ALL {
            let mut outcomes = elements
                .iter()
                .enumerate()
                .map(|(at, element)| (*element, search(rule, *element, fp, EXAMPLES[at.min(1)])));
            let fault = outcomes.find_map(|(element, outcome)| match outcome {
                Outcome::Wrong(example) => Some(Some((element, example))),
                Outcome::NeverFires if element == elements[0] => Some(None),
                Outcome::Right | Outcome::NeverFires => None,
            });
            match fault {
                Some(fault) => faults.push(fault?),
                None => break,
            }
        }
        Some(Self { class, faults })
    }
}

enum Outcome {
    Right,
    Wrong(Counterexample),
    NeverFires,
}

/// Tests each alternative of the precondition alone, since each has its own leeway.
fn search(rule: &Rule, element: ElementType, fp: FpMode, examples: usize) -> Outcome {
    let (spellings, mut dice, mut outcome) = (rule.pattern.spellings(), Dice::default(), Outcome::NeverFires);
    let alternatives = if rule.precondition.is_empty() { vec![Vec::new()] } else { rule.precondition.clone() };
    for conditions in alternatives {
        let rules = RuleSet::new(
            vec![Rule { precondition: vec![conditions.clone()], motive: None, ..rule.clone() }],
            Vec::new(),
        );
        let (mut passed, mut found) = (0, Vec::new());
        for spelling in spellings.iter().cycle().take(PATIENCE * examples) {
            let Some(mut example) = Example::draw(
                [spelling, &rule.replacement],
                element,
                !conditions.is_empty(),
                ROWS[passed.min(1)],
                &mut dice,
            ) else {
                if spelling.is_elementwise() { break } else { continue }
            };
            let Some(after) = example.rewritten(&rules, fp) else { continue };
            if hlo_ir::verify(&after.module).is_err() {
                return Outcome::NeverFires;
            }
            // Without this condition the rule also fires where the sign is seen, whoever looks at this example.
            if after.fp != FpMode::Fast && conditions.iter().all(|condition| condition.name != "zero_sign_unseen") {
                example.observer = Observer::Bitcast;
            } else if after.fp == FpMode::Fast {
                example.observer = Observer::Nobody;
            }
            found.extend(counterexample(&example, &after, &conditions));
            passed += 1;
            if passed >= examples.max(spellings.len().min(EXAMPLES[0])) || found.len() == EXAMPLES[1] {
                break;
            }
        }
        match found.into_iter().min_by(|a, b| a.difficulty().total_cmp(&b.difficulty())) {
            Some(example) => return Outcome::Wrong(example),
            None if passed == 0 => return Outcome::NeverFires,
            None => outcome = Outcome::Right,
        }
    }
    outcome
}

fn name_of(class: ElementClass) -> String {
    format!("{class:?}").to_lowercase()
}
