//! Choosing the `_platform_index` of a module that `jax.export` wrote for several platforms.
//!
//! The index counts in the list that was given to `export`, and the text does not hold that list. So each index is
//! tried, and judged by the custom calls in the branches that it takes.

use hlo_ir::{Elementwise, Function, Module, Op, OpKind, OriginKind, Region, Scalar, SideTable, Symbol, Value};
use rustc_hash::FxHashSet;

/// More than JAX has.
const MAX_PLATFORMS: usize = 16;

pub(super) struct Choice {
    pub index: Scalar,
    /// Says so if another index would run too, and may give other results.
    pub doubt: Option<String>,
}

/// `None` unless the first argument of `entry` is the index.
pub(super) fn choose(module: &Module, entry: &Function) -> Option<Choice> {
    let ty = entry.ty(*entry.arguments(entry.body()).first()?).as_tensor()?;
    if !takes_index(entry) || ty.rank() != 0 || !ty.element().is_integer() {
        return None;
    }
    let first = Survey::of(module, entry, 0);
    let others = (1..first.most_branches.min(MAX_PLATFORMS)).map(|index| Survey::of(module, entry, index));
    let surveys = Vec::from_iter([first].into_iter().chain(others));
    let cost = |survey: &Survey| (!survey.calls_cpu_routine, survey.refused_ops);
    let (index, best) = surveys.iter().enumerate().min_by_key(|(_, survey)| cost(survey))?;
    let is_tied = surveys.iter().filter(|survey| cost(survey) == cost(best)).count() > 1;
    let doubt = (is_tied && best.is_platform_dependent).then(|| {
        format!(
            "the text does not say which of its platforms is the CPU, so `platform_dependent` takes the branch of \
             platform {index}; to choose another, give its index as the first input"
        )
    });
    Some(Choice { index: Scalar::from_int(ty.element(), index as i128), doubt })
}

fn takes_index(function: &Function) -> bool {
    let constant = function.argument_attributes.first().and_then(|it| it.get("jax.global_constant"));
    constant.and_then(|name| name.as_str()) == Some("_platform_index")
}

/// What may run under one index.
#[derive(Default)]
struct Survey {
    calls_cpu_routine: bool,
    refused_ops: usize,
    /// Whether the user's own code asks for the platform, as far as locations tell.
    is_platform_dependent: bool,
    /// Of any `case` that the index decides.
    most_branches: usize,
    /// Each function that is reached, with the index that it is given. An exported callee has its own numbering.
    pending: Vec<(Symbol, Option<usize>)>,
}

/// The values that follow from the index.
type Known = SideTable<Value, Option<usize>>;

impl Survey {
    fn of(module: &Module, entry: &Function, index: usize) -> Self {
        let mut survey = Self { pending: vec![(entry.name().clone(), Some(index))], ..Self::default() };
        let mut visited = FxHashSet::default();
        while let Some((name, index)) = survey.pending.pop() {
            let Some(function) = module.function(&name).filter(|_| visited.insert((name, index))) else { continue };
            let mut known = Known::default();
            function.arguments(function.body()).iter().take(1).for_each(|argument| known[*argument] = index);
            survey.region(function, function.body(), &mut known);
        }
        survey
    }

    fn region(&mut self, function: &Function, region: Region, known: &mut Known) {
        for op in function.ops(region) {
            let (kind, regions) = (function.kind(op), function.regions(op));
            let first = function.operands(op).first().and_then(|operand| known[*operand]);
            match (kind, first) {
                (OpKind::Case(_), Some(index)) => {
                    self.branch(function, op, regions[index.min(regions.len() - 1)], known);
                    continue;
                }
                (OpKind::Elementwise(Elementwise::Convert), _) => known[function.result(op)] = first,
                (OpKind::CustomCall(call), _) => {
                    self.calls_cpu_routine |= call.is_for_cpu();
                    self.refused_ops += usize::from(!hlo_eval::can_run(call));
                }
                (OpKind::Unknown(_) | OpKind::Send(_) | OpKind::Recv(_), _) => self.refused_ops += 1,
                _ => self.pending.extend(kind.callee().map(|callee| (callee.clone(), first))),
            }
            regions.iter().for_each(|inner| self.region(function, *inner, known));
        }
    }

    /// JAX turns the index into the number of a lowering rule with a `case` that returns constants.
    fn branch(&mut self, function: &Function, op: Op, taken: Region, known: &mut Known) {
        self.most_branches = self.most_branches.max(function.regions(op).len());
        self.is_platform_dependent |= matches!(
            function.op_location(op).kind(),
            Some(OriginKind::Name { name, .. }) if name.ends_with(b"platform_index")
        );
        self.region(function, taken, known);
        for (result, returned) in function.results(op).zip(function.returned(taken)) {
            let is_integer = |number: &Scalar| number.ty().is_integer();
            let constant = hlo_analysis::uniform_constant(function, *returned).filter(is_integer);
            let constant = constant.and_then(|it| usize::try_from(it.to_int()).ok());
            known[result] = known[*returned].or(constant.filter(|number| *number < MAX_PLATFORMS));
        }
    }
}
