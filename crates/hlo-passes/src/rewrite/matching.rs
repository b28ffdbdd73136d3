//! Applying one rule to one op.

use hlo_analysis::uniform_constant;
use hlo_eval::evaluate_scalar;
use hlo_ir::{ElementType, Function, Literal, Op, Scalar, TensorType, Value};
use smallvec::SmallVec;

use super::{Condition, Head, Pattern, Rewriter, Rule};

/// Replaces `root` if it has the form `spelling`, the rule's conditions hold, and the code gets no worse.
pub(super) fn apply(rule: &Rule, spelling: &Pattern, root: Op, rewriter: &mut Rewriter) -> bool {
    let Some((steps, subject)) = replacement(rule, spelling, root, rewriter) else { return false };
    let replacement = build(steps, root, subject, rewriter);
    rewriter.replace(root, replacement);
    true
}

/// What to build, and the type at which the rule applies.
fn replacement(rule: &Rule, spelling: &Pattern, root: Op, rewriter: &Rewriter) -> Option<(Vec<Step>, ElementType)> {
    let function = rewriter.function();
    let found = Match::find(spelling, root, function).filter(|found| rule.accepts(found.subject))?;
    let holds = |condition: &Condition| (condition.holds)(rewriter, &found.arguments(condition));
    let is_true = rule.precondition.is_empty() || rule.precondition.iter().any(|all| all.iter().all(holds));
    (is_true && rule.motive.iter().all(holds)).then_some(())?;
    let mut steps = Vec::new();
    found.plan(&rule.replacement, function.tensor_type(function.result(root)), false, &mut steps)?;
    found.is_no_worse(&steps).then_some((steps, found.subject))
}

struct Match<'a> {
    function: &'a Function,
    root: Op,
    /// The element type of every matched value but the predicates.
    subject: ElementType,
    /// Each node of the pattern with its value, parents first.
    nodes: SmallVec<[(&'a Pattern, Value); 12]>,
}

/// One value of a replacement.
#[derive(PartialEq)]
enum Step {
    Reuse(Value),
    Constant(Literal),
    /// The operands are the positions of earlier steps.
    Op(Head, Vec<usize>, TensorType),
}

impl<'a> Match<'a> {
    fn find(pattern: &'a Pattern, root: Op, function: &'a Function) -> Option<Self> {
        let result = function.result(root);
        if !has_ops_of(pattern, result, function) {
            return None;
        }
        let element = function.tensor_type(result).element();
        let subject = if pattern.is_predicate() { compared_element(pattern, result, function)? } else { element };
        let mut found = Self { function, root, subject, nodes: SmallVec::new() };
        found.bind(pattern, result, element).then_some(found)
    }

    fn bind(&mut self, pattern: &'a Pattern, value: Value, element: ElementType) -> bool {
        let function = self.function;
        self.nodes.push((pattern, value));
        function.tensor_type(value).element() == element
            && match pattern {
                Pattern::Variable(_) => self.value_of(pattern) == Some(value),
                Pattern::Constant(_) => self.fold(pattern, element) == uniform_constant(function, value),
                Pattern::Number(_) => true,
                Pattern::Op(head, patterns) => {
                    let operands = function.defining_op(value).map_or(&[][..], |op| function.operands(op));
                    patterns.iter().zip(operands).enumerate().all(|(index, (pattern, operand))| {
                        self.bind(pattern, *operand, head.operand_element(index, element, self.subject))
                    })
                }
                Pattern::Choice(_) => unreachable!("a spelling has no choices"),
            }
    }

    fn value_of(&self, pattern: &Pattern) -> Option<Value> {
        self.nodes.iter().find(|(node, _)| *node == pattern).map(|(_, value)| *value)
    }

    fn arguments(&self, condition: &Condition) -> SmallVec<[Value; 4]> {
        let value = |name: &&'static str| match *name {
            "root" => self.function.result(self.root),
            name => self.value_of(&Pattern::named(name)).expect("a condition names only the pattern's variables"),
        };
        condition.arguments.iter().map(value).collect()
    }

    /// The value of a node that is made of constants alone.
    fn fold(&self, node: &Pattern, element: ElementType) -> Option<Scalar> {
        match node {
            Pattern::Number(number) => Some(Pattern::scalar(*number, element)),
            Pattern::Constant(_) => uniform_constant(self.function, self.value_of(node)?),
            Pattern::Op(Head::Elementwise(op), operands) => {
                let operands: Option<Vec<_>> = operands.iter().map(|operand| self.fold(operand, element)).collect();
                evaluate_scalar(*op, &operands?, element)
            }
            _ => None,
        }
    }

    /// Appends the distinct steps that make `node` a `ty`, operands first, and gives the position of its own.
    ///
    /// `None` where a value has another shape, or a constant would need a dynamic one.
    fn plan(&self, node: &Pattern, ty: &TensorType, may_spread: bool, steps: &mut Vec<Step>) -> Option<usize> {
        let fits = |value: &Value| {
            let found = self.function.tensor_type(*value);
            found == ty || may_spread && found.rank() == 0
        };
        // A matched `0` may be `-0`, so numbers are made afresh.
        let matched = self.value_of(node).filter(|_| !matches!(node, Pattern::Number(_))).filter(fits);
        let step = match (matched, self.fold(node, ty.element()), node) {
            (Some(value), ..) => Step::Reuse(value),
            (_, Some(element), _) => Step::Constant(Literal::splat(ty.shape(), element)?),
            (_, _, Pattern::Op(head, operands)) => {
                let operand = |(index, operand)| {
                    let ty = ty.with_element(head.operand_element(index, ty.element(), self.subject));
                    self.plan(operand, &ty, head.spreads(index), steps)
                };
                Step::Op(*head, operands.iter().enumerate().map(operand).collect::<Option<_>>()?, ty.clone())
            }
            _ => return None,
        };
        steps.iter().position(|known| *known == step).or_else(|| {
            steps.push(step);
            Some(steps.len() - 1)
        })
    }

    /// Whether the ops that die are as many and as costly as those made. One lives on if anything else uses it.
    fn is_no_worse(&self, steps: &[Step]) -> bool {
        let function = self.function;
        let made = steps.iter().filter_map(|step| if let Step::Op(head, ..) = step { Some(head.cost()) } else { None });
        let inner = self.nodes[1..].iter().filter_map(|(node, value)| match node {
            Pattern::Op(head, _) if !steps.contains(&Step::Reuse(*value)) => Some((*value, head.cost())),
            _ => None,
        });
        let root_cost = Head::of(function.kind(self.root)).map_or(0.0, Head::cost);
        let mut dying = SmallVec::<[(Value, f64); 8]>::from_slice(&[(function.result(self.root), root_cost)]);
        loop {
            let dies = |op: Op| dying.iter().any(|(value, _)| function.defining_op(*value) == Some(op));
            let is_orphan = |value: Value| function.uses(value).iter().all(|by| dies(by.op));
            let Some(orphan) = inner.clone().find(|it| !dying.contains(it) && is_orphan(it.0)) else { break };
            dying.push(orphan);
        }
        // Looking past an op that stays is not worth a new constant.
        let adds_constant = inner.count() > 0 && steps.iter().any(|step| matches!(step, Step::Constant(_)));
        made.clone().count() + usize::from(adds_constant) <= dying.len()
            && made.sum::<f64>() <= dying.iter().map(|(_, cost)| cost).sum()
    }
}

/// Whether the ops and numbers are in place. Nearly every attempt ends here, so it does no more than look.
fn has_ops_of(pattern: &Pattern, value: Value, function: &Function) -> bool {
    match pattern {
        Pattern::Variable(_) => true,
        Pattern::Constant(_) => uniform_constant(function, value).is_some(),
        Pattern::Number(number) => uniform_constant(function, value).is_some_and(|constant| {
            let ((real, imaginary), wanted) = (constant.parts(), Pattern::scalar(*number, constant.ty()).parts().0);
            (real == wanted || *number == 0.0 && real.to_f64() == 0.0) && imaginary.to_f64() == 0.0
        }),
        // A replacement would lose attributes, such as a sharding.
        Pattern::Op(head, patterns) => function.defining_op(value).is_some_and(|op| {
            Head::of(function.kind(op)) == Some(*head)
                && function.op_attributes(op).is_empty()
                && patterns.iter().zip(function.operands(op)).all(|(pattern, it)| has_ops_of(pattern, *it, function))
        }),
        Pattern::Choice(_) => unreachable!("a spelling has no choices"),
    }
}

/// The type that the first comparison of a predicate compares.
fn compared_element(pattern: &Pattern, value: Value, function: &Function) -> Option<ElementType> {
    let Pattern::Op(head, patterns) = pattern else { return None };
    let operands = function.operands(function.defining_op(value)?);
    match head {
        Head::Compare(_) => Some(function.tensor_type(operands[0]).element()),
        Head::Elementwise(_) => {
            patterns.iter().zip(operands).find_map(|(part, it)| compared_element(part, *it, function))
        }
    }
}

fn build(steps: Vec<Step>, root: Op, subject: ElementType, rewriter: &mut Rewriter) -> Value {
    let mut values = Vec::new();
    for step in steps {
        values.push(match step {
            Step::Reuse(value) => value,
            Step::Constant(literal) => rewriter.constant(root, literal),
            Step::Op(head, operands, ty) => {
                let operands: Vec<Value> = operands.iter().map(|position| values[*position]).collect();
                rewriter.insert(root, head.kind(subject), &operands, ty)
            }
        });
    }
    values[values.len() - 1]
}
