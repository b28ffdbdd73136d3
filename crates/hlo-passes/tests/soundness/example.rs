//! A module that computes one spelling of a pattern, with constants and ranges drawn for it.

use std::fmt;

use hlo_ir::ops::{BitcastConvert, Constant};
use hlo_ir::{
    Attribute, ElementType, Elementwise, FpMode, Function, Literal, Module, NewOp, Op, OpKind, Position, Scalar,
    TensorType, Value, Visibility, names,
};
use hlo_passes::{Options, Pass, Pattern, RuleSet};

use crate::values::{Dice, combinations, edge_values, many_values, ranges};

pub struct Example {
    pub module: Module,
    pub constants: Vec<Scalar>,
    pub observer: Observer,
    root: Op,
    /// The values that each argument may have.
    domains: Vec<Vec<Scalar>>,
    rows: usize,
}

/// Who can see the sign of a zero in the result.
#[derive(Clone, Copy, PartialEq)]
pub enum Observer {
    /// The function is private, and nothing calls it.
    Nobody,
    Caller,
    Bitcast,
}

impl Observer {
    pub fn is_blind_in(self, fp: FpMode) -> bool {
        self == Self::Nobody && fp >= FpMode::Safe || self == Self::Caller && fp == FpMode::Fast
    }
}

/// What an example became, in the strictest mode that changed it.
pub struct Rewritten {
    pub module: Module,
    pub fp: FpMode,
}

/// How the analysis comes to know something of a variable.
#[derive(Clone, Copy)]
enum Knowledge {
    Nothing,
    Stated([Scalar; 2]),
    /// Unlike a stated range, this lets NaN through.
    Clamped([Scalar; 2]),
    MultipleOfFour,
}

impl Example {
    pub fn draw(spelling: &Pattern, subject: ElementType, has_ranges: bool, most_rows: usize, dice: &mut Dice) -> Self {
        let element = if spelling.is_predicate() { ElementType::Bool } else { subject };
        let mut variables = Vec::new();
        collect_variables(spelling, element, subject, &mut variables);
        let knowledge: Vec<_> =
            variables.iter().map(|(_, element)| Knowledge::draw(*element, has_ranges, dice)).collect();
        let is_exhaustive = variables.iter().map(|(_, element)| element.bits()).sum::<u32>() <= most_rows.ilog2();
        let values = if is_exhaustive { many_values } else { edge_values };
        let domains: Vec<_> = variables.iter().zip(&knowledge).map(|(it, known)| known.allowed(values(it.1))).collect();
        let rows = domains.iter().map(Vec::len).product::<usize>().min(most_rows);

        let function = Function::new("example".into());
        let mut builder = Builder { function, rows, subject, dice, built: Vec::new(), constants: Vec::new() };
        for ((variable, element), known) in variables.into_iter().zip(knowledge) {
            let value = builder.argument(element, known);
            builder.built.push((variable, value));
        }
        let mut result = builder.build(spelling, element);
        let root = builder.function.defining_op(result).expect("a pattern is an op");
        let observer = builder.dice.pick(&[Observer::Nobody, Observer::Nobody, Observer::Caller, Observer::Bitcast]);
        builder.function.visibility = (observer == Observer::Nobody).then_some(Visibility::Private);
        if observer == Observer::Bitcast && element.integer_bounds().is_none() {
            result = builder.append(BitcastConvert {}.into(), &[result], element);
        }
        builder.function.finish(&[result]);
        let mut module = Module::default();
        module.insert(builder.function);
        Self { module, constants: builder.constants, observer, root, domains, rows }
    }

    pub fn inputs(&self) -> Vec<Literal> {
        combinations(&self.domains, self.rows)
    }

    /// `None` if the root stays in every mode. A laxer mode makes the same replacement, and is held to less.
    pub fn rewritten(&self, rules: &RuleSet) -> Option<Rewritten> {
        let in_mode = |fp| {
            let mut module = self.module.clone();
            rules.run(&mut module, &Options { fp, ..Options::default() }).unwrap();
            main(&module).is_erased(self.root).then_some(Rewritten { module, fp })
        };
        let rewritten = FpMode::ALL.into_iter().find_map(in_mode)?;
        hlo_ir::verify(&rewritten.module).unwrap_or_else(|errors| panic!("{errors:?} after rewriting\n{self}"));
        Some(rewritten)
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hlo_syntax::print(&self.module))
    }
}

pub fn main(module: &Module) -> &Function {
    module.functions().next().expect("an example has one")
}

impl Knowledge {
    fn draw(element: ElementType, has_ranges: bool, dice: &mut Dice) -> Self {
        if !has_ranges || element.is_complex() || element.is_float() && element.bits() <= 8 {
            return Self::Nothing;
        }
        let bounds = dice.pick(&ranges(element));
        let computed = if element.is_float() { Self::Clamped(bounds) } else { Self::MultipleOfFour };
        dice.pick(&[Self::Nothing, Self::Stated(bounds), Self::Stated(bounds), computed])
    }

    fn allowed(self, mut values: Vec<Scalar>) -> Vec<Scalar> {
        if let Self::Stated([low, high]) = self {
            values.retain(|value| (low.to_f64()..=high.to_f64()).contains(&value.to_f64()));
            values.push(high);
        }
        values
    }
}

fn collect_variables(
    pattern: &Pattern,
    element: ElementType,
    subject: ElementType,
    found: &mut Vec<(Pattern, ElementType)>,
) {
    match pattern {
        Pattern::Variable(_) if found.iter().all(|(known, _)| known != pattern) => {
            found.push((pattern.clone(), element))
        }
        Pattern::Op(head, operands) => {
            for (index, operand) in operands.iter().enumerate() {
                collect_variables(operand, head.operand_element(index, element, subject), subject, found);
            }
        }
        _ => {}
    }
}

struct Builder<'a> {
    function: Function,
    rows: usize,
    subject: ElementType,
    dice: &'a mut Dice,
    built: Vec<(Pattern, Value)>,
    constants: Vec<Scalar>,
}

impl Builder<'_> {
    fn argument(&mut self, element: ElementType, known: Knowledge) -> Value {
        let argument = self.function.add_argument(self.function.body(), self.ty(element).into());
        let stated = if let Knowledge::Stated(bounds) = known { Some(bounds.map(Attribute::Scalar)) } else { None };
        let attributes = stated.map(|bounds| (names::RANGE, Attribute::List(bounds.into())));
        self.function.argument_attributes.push(attributes.into_iter().collect());
        match known {
            Knowledge::Nothing | Knowledge::Stated(_) => argument,
            Knowledge::Clamped(bounds) => {
                let [low, high] = bounds.map(|bound| self.constant(bound));
                self.append(Elementwise::Clamp.into(), &[low, argument, high], element)
            }
            Knowledge::MultipleOfFour => {
                let four = self.constant(Scalar::from_int(element, 4));
                self.append(Elementwise::Multiply.into(), &[argument, four], element)
            }
        }
    }

    fn build(&mut self, pattern: &Pattern, element: ElementType) -> Value {
        if let Some((_, value)) = self.built.iter().find(|(built, _)| built == pattern) {
            return *value;
        }
        let value = match pattern {
            Pattern::Number(number) => {
                let number = if *number == 0.0 { self.dice.pick(&[0.0, -0.0]) } else { *number };
                self.constant(Pattern::scalar(number, element))
            }
            Pattern::Constant(_) => {
                let drawn = self.dice.pick(&edge_values(element));
                self.constants.push(drawn);
                self.constant(drawn)
            }
            Pattern::Op(head, operands) => {
                let build = |(index, operand)| self.build(operand, head.operand_element(index, element, self.subject));
                let operands: Vec<_> = operands.iter().enumerate().map(build).collect();
                self.append(head.kind(self.subject), &operands, element)
            }
            Pattern::Variable(_) | Pattern::Choice(_) => unreachable!("a spelling's variables are arguments"),
        };
        self.built.push((pattern.clone(), value));
        value
    }

    fn constant(&mut self, element: Scalar) -> Value {
        let value = Literal::splat(&[self.rows as i64], element).unwrap();
        self.append(Constant { value }.into(), &[], element.ty())
    }

    fn append(&mut self, kind: OpKind, operands: &[Value], element: ElementType) -> Value {
        let new = NewOp::new(kind, operands, [self.ty(element).into()]);
        self.function.insert_value(Position::EndOf(self.function.body()), new)
    }

    fn ty(&self, element: ElementType) -> TensorType {
        TensorType::new([self.rows as i64], element)
    }
}
