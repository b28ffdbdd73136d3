//! The passes that apply a table of rules.

use std::sync::LazyLock;

use hlo_ir::{FpMode, Module};

use crate::rules::{all_rules, all_shape_rules, fold_rules, sign_rules, sign_shape_rules};
use crate::{Author, FoldLimits, OptionInfo, OptionValue, Options, Pass, PassError, Rule, RuleSet, Settings};

// Indexing the rules takes longer than optimizing a small module, so a process does it once.
pub static SIGN_SIMPLIFY: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(sign_rules(), sign_shape_rules()));
static FOLD: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(Vec::new(), fold_rules()));
static SIMPLIFY: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(all_rules(), all_shape_rules()));

const STRICT: OptionInfo = OptionInfo {
    name: "strict",
    description: "Rewrite as --fp=strict does, whatever the mode",
    default: OptionValue::Flag(false),
};
const MAX_GROWTH: OptionInfo = OptionInfo {
    name: "max-growth",
    description: "The most bytes of constants that one fold may add",
    default: OptionValue::Count(FoldLimits::DEFAULT.growth),
};
const MAX_ELEMENTS: OptionInfo = OptionInfo {
    name: "max-elements",
    description: "The most elements in a constant that one fold may make, splats aside",
    default: OptionValue::Count(FoldLimits::DEFAULT.elements),
};
pub const OPTIONS: &[OptionInfo] = &[STRICT, MAX_GROWTH, MAX_ELEMENTS];
pub const OPTIONS_WITHOUT_FOLDING: &[OptionInfo] = &[STRICT];

#[derive(Clone, Copy, PartialEq)]
enum Table {
    Fold,
    All,
    Users,
}

pub struct Rules {
    table: Table,
    is_strict: bool,
    fold_limits: FoldLimits,
}

impl Rules {
    pub fn fold(settings: &Settings) -> Self {
        let fold_limits = FoldLimits { elements: settings.count(&MAX_ELEMENTS), growth: settings.count(&MAX_GROWTH) };
        Self { table: Table::Fold, is_strict: settings.flag(&STRICT), fold_limits }
    }

    pub fn all(settings: &Settings) -> Self {
        Self { table: Table::All, ..Self::fold(settings) }
    }

    pub fn users(settings: &Settings) -> Self {
        Self { table: Table::Users, ..Self::fold(settings) }
    }
}

impl Pass for Rules {
    fn takes_rewrites(&self) -> bool {
        true
    }

    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let fp = if self.is_strict { FpMode::Strict } else { options.fp };
        let options = &Options { fp, fold_limits: self.fold_limits, ..options.clone() };
        let looping = options.journal.entries().looping_rules.clone();
        let is_usable = |rule: &&Rule| {
            matches!(rule.author, Author::User(needs) if needs <= options.fp) && !looping.contains(rule.name)
        };
        let users = Vec::from_iter(options.users_rules.iter().filter(is_usable).cloned());
        let rules = match self.table {
            Table::Fold => return FOLD.run(module, options),
            Table::All if users.is_empty() => return SIMPLIFY.run(module, options),
            Table::All => RuleSet::new([users.clone(), all_rules()].concat(), all_shape_rules()),
            Table::Users => RuleSet::new(users.clone(), Vec::new()),
        };
        // A user's rule may add ops, so a loop of them leaves a bloated module. Then we start again without them.
        let (original, counts) = (module.clone(), options.journal.entries().rule_counts.clone());
        rules.run(module, options)?;
        if !users.iter().any(|rule| options.journal.entries().looping_rules.contains(rule.name)) {
            return Ok(());
        }
        (*module, options.journal.entries().rule_counts) = (original, counts);
        self.run(module, options)
    }
}
