//! Applying one rule to one op.

use std::fmt;

use hlo_analysis::uniform_constant;
use hlo_eval::evaluate_scalar;
use hlo_ir::{ElementType, Function, Literal, Op, OpKind, Position, Scalar, TensorType, Value};
use smallvec::{SmallVec, smallvec};

use crate::rewrite::{Author, Condition, Head, Pattern, Rewriter, Rule, ShapeOp};

/// Why a rule does not fire on an op.
pub(super) enum Mismatch<'a> {
    Form,
    Type(ElementType),
    /// The first that fails of each alternative.
    Conditions(SmallVec<[&'a Condition; 2]>),
    Shapes,
    Worse,
}

impl fmt::Display for Mismatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Form => f.write_str("the ops have another form"),
            Self::Type(element) => write!(f, "it is not for {element}"),
            Self::Conditions(failed) => {
                let failed = Vec::from_iter(failed.iter().map(|condition| format!("`{condition}`")));
                write!(f, "it needs {}", failed.join(" or "))
            }
            Self::Shapes => f.write_str("its replacement does not fit these shapes"),
            Self::Worse => f.write_str("it would add work, since other ops use a part of the match"),
        }
    }
}

/// Replaces `root` if it has the form `spelling`, the rule's conditions hold, and the code gets no worse.
pub(super) fn apply<'a>(
    rule: &'a Rule,
    spelling: &Pattern,
    root: Op,
    rewriter: &mut Rewriter,
) -> Result<(), Mismatch<'a>> {
    let steps = replacement(rule, spelling, root, rewriter)?;
    let replacement = build(steps, root, rewriter);
    rewriter.replace(root, replacement);
    Ok(())
}

fn replacement<'a>(
    rule: &'a Rule,
    spelling: &Pattern,
    root: Op,
    rewriter: &Rewriter,
) -> Result<Vec<Step>, Mismatch<'a>> {
    let function = rewriter.function();
    let found = Match::find(spelling, root, function).ok_or(Mismatch::Form)?;
    if !rule.accepts(found.subject) {
        return Err(Mismatch::Type(found.subject));
    }
    let fails = |condition: &&Condition| !(condition.holds)(rewriter, &found.arguments(condition));
    let failed: Option<SmallVec<_>> = rule.precondition.iter().map(|all| all.iter().find(fails)).collect();
    if let Some(failed) =
        failed.filter(|failed| !failed.is_empty()).or_else(|| Some(smallvec![rule.motive.iter().find(fails)?]))
    {
        return Err(Mismatch::Conditions(failed));
    }
    let mut steps = Vec::new();
    let last = found.plan(&rule.replacement, function.tensor_type(function.result(root)), Fit::Exact, &mut steps);
    last.filter(|_| !steps.contains(&Step::Reuse(function.result(root)))).ok_or(Mismatch::Shapes)?;
    if rule.author != Author::Project || found.is_no_worse(&steps) { Ok(steps) } else { Err(Mismatch::Worse) }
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
    Op(OpKind, Vec<usize>, TensorType),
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
                    let Some(op) = function.defining_op(value) else { return false };
                    let (operands, is_shaped) = (function.operands(op), matches!(head, Head::Shaped(..)));
                    let is_consistent = !is_shaped
                        || self.first_with(*head).is_some_and(|first| function.kind(first) == function.kind(op));
                    is_consistent
                        && patterns.iter().zip(operands).enumerate().all(|(index, (pattern, operand))| {
                            self.bind(pattern, *operand, head.operand_element(index, element, self.subject))
                        })
                }
                Pattern::Choice(_) => unreachable!("a spelling has no choices"),
            }
    }

    fn value_of(&self, pattern: &Pattern) -> Option<Value> {
        self.nodes.iter().find(|(node, _)| *node == pattern).map(|(_, value)| *value)
    }

    /// The op that gives its attributes to every node with `head`.
    fn first_with(&self, head: Head) -> Option<Op> {
        let mut nodes = self.nodes.iter().filter(|(node, _)| matches!(node, Pattern::Op(other, _) if *other == head));
        self.function.defining_op(nodes.next()?.1)
    }

    /// The shape that a node of the replacement has by its operands. `None` if it takes that of its place.
    fn shape_of(&self, node: &Pattern) -> Option<Vec<i64>> {
        match (node, self.value_of(node)) {
            (Pattern::Constant(_) | Pattern::Number(_), _) => None,
            (_, Some(value)) => Some(self.function.tensor_type(value).shape().to_vec()),
            (Pattern::Op(head @ Head::Shaped(..), operands), _) => {
                Some(self.shaped(*head, operands)?.2.shape().to_vec())
            }
            (Pattern::Op(_, operands), _) => {
                operands.iter().rev().filter_map(|it| self.shape_of(it)).max_by_key(Vec::len)
            }
            _ => None,
        }
    }

    /// The kind, the operand types and the result type of an op with attributes in the replacement.
    fn shaped(&self, head: Head, operands: &[Pattern]) -> Option<(OpKind, Vec<TensorType>, TensorType)> {
        let (function, model) = (self.function, self.first_with(head));
        let kind = model.map_or_else(|| head.kind(self.subject), |op| function.kind(op).clone());
        let operand_type = |(index, operand): (usize, &Pattern)| {
            let modelled = || Some(function.tensor_type(function.operands(model?)[index]).shape().to_vec());
            Some(TensorType::new(self.shape_of(operand).or_else(modelled)?, self.subject))
        };
        let types: Vec<TensorType> = operands.iter().enumerate().map(operand_type).collect::<Option<_>>()?;
        let written = model.map_or(types[0].clone(), |op| function.tensor_type(function.result(op)).clone());
        ShapeOp::result_type(&kind, &types, &written).map(|result| (kind, types, result))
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
    fn plan(&self, node: &Pattern, ty: &TensorType, fit: Fit, steps: &mut Vec<Step>) -> Option<usize> {
        let fits = |value: &Value| {
            let found = self.function.tensor_type(*value);
            found == ty || fit == Fit::OrScalar && found.rank() == 0
        };
        // A matched `0` may be `-0`, so numbers are made afresh.
        let matched = self.value_of(node).filter(|_| !matches!(node, Pattern::Number(_))).filter(fits);
        let step = match (matched, self.fold(node, ty.element()), node) {
            (Some(value), ..) => Step::Reuse(value),
            (_, Some(element), _) => Step::Constant(Literal::splat(ty.shape(), element)?),
            (_, _, Pattern::Op(head @ Head::Shaped(..), operands)) => {
                let (kind, types, _) = self.shaped(*head, operands).filter(|(.., result)| result == ty)?;
                let operands =
                    operands.iter().zip(&types).map(|(operand, ty)| self.plan(operand, ty, Fit::Exact, steps));
                Step::Op(kind, operands.collect::<Option<_>>()?, ty.clone())
            }
            (_, _, Pattern::Op(head, operands)) => {
                let operand = |(index, operand)| {
                    let ty = ty.with_element(head.operand_element(index, ty.element(), self.subject));
                    self.plan(operand, &ty, if head.spreads(index) { Fit::OrScalar } else { Fit::Exact }, steps)
                };
                Step::Op(
                    head.kind(self.subject),
                    operands.iter().enumerate().map(operand).collect::<Option<_>>()?,
                    ty.clone(),
                )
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
        let made = steps
            .iter()
            .filter_map(|step| if let Step::Op(kind, ..) = step { Head::of(kind).map(Head::cost) } else { None });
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
        Pattern::Op(head, patterns) => function.defining_op(value).is_some_and(|op| {
            head.admits(function, op)
                && function.is_plain(op)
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
        Head::Elementwise(_) | Head::Shaped(..) => {
            patterns.iter().zip(operands).find_map(|(part, it)| compared_element(part, *it, function))
        }
    }
}

fn build(steps: Vec<Step>, root: Op, rewriter: &mut Rewriter) -> Value {
    let mut values = Vec::new();
    for step in steps {
        values.push(match step {
            Step::Reuse(value) => value,
            Step::Constant(literal) => rewriter.constant(root, literal),
            Step::Op(kind, operands, ty) => {
                let operands: Vec<Value> = operands.iter().map(|position| values[*position]).collect();
                let location = rewriter.function().op_location(root).clone();
                let new = ShapeOp::new_op(rewriter.function, Position::Before(root), kind, &operands, ty, &location);
                let op = rewriter.insert_op(root, new);
                rewriter.function().result(op)
            }
        });
    }
    values[values.len() - 1]
}

/// Which values may stand where a type is wanted.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Exact,
    /// The op spreads a scalar, as `select` does its predicate.
    OrScalar,
}
