//! A module that computes one spelling of a pattern, with constants and ranges drawn for it.

use hlo_ir::ops::{BitcastConvert, Constant};
use hlo_ir::{
    Attribute, ElementType, Elementwise, FpMode, Function, Literal, Location, Module, Op, OpKind, Position, Scalar,
    TensorType, Value, Visibility, names,
};

use super::shapes::Shapes;
use super::values::{Dice, combinations, edge_values, many_values, plain_values, ranges, values_near};
use crate::{Head, Pattern, RuleSet, ShapeOp};

pub struct Example {
    pub module: Module,
    /// The names of the arguments, in order.
    pub variables: Vec<Pattern>,
    pub constants: Vec<(Pattern, Scalar)>,
    pub observer: Observer,
    root: Op,
    /// The values that each argument may have.
    domains: Vec<Vec<Scalar>>,
    /// `None` where the arguments have shapes of their own. Otherwise each row is one test of the rule.
    pub rows: Option<usize>,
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
    /// `None` if the pattern has no such shapes, or no meaning for `subject`.
    pub fn draw(
        sides @ [spelling, _]: [&Pattern; 2],
        subject: ElementType,
        has_ranges: bool,
        most_rows: usize,
        dice: &mut Dice,
    ) -> Option<Self> {
        let shapes = if spelling.is_elementwise() { Shapes::default() } else { Shapes::draw(spelling, dice)? };
        let element = if spelling.is_predicate() { ElementType::Bool } else { subject };
        let nodes = sides.into_iter().flat_map(Pattern::nodes);
        let numbers =
            Vec::from_iter(nodes.filter_map(|node| if let Pattern::Number(it) = node { Some(*it) } else { None }));
        let mut variables = Vec::new();
        collect_variables(spelling, element, subject, &mut variables);
        let knowledge: Vec<_> =
            variables.iter().map(|(_, element)| Knowledge::draw(*element, has_ranges, dice)).collect();
        let is_exhaustive = variables.iter().map(|(_, element)| element.bits()).sum::<u32>() <= most_rows.ilog2();
        let values = |element: ElementType| {
            if is_exhaustive && element.bits() <= 8 { many_values(element) } else { values_near(&numbers, element) }
        };
        let domains: Vec<_> = variables.iter().zip(&knowledge).map(|(it, known)| known.allowed(values(it.1))).collect();
        let rows = domains.iter().map(Vec::len).fold(1, usize::saturating_mul).min(most_rows);

        let function = Function::new("example".into());
        let mut builder =
            Builder { function, shapes, numbers, subject, dice, built: Vec::new(), constants: Vec::new() };
        for ((variable, element), known) in variables.iter().zip(knowledge) {
            let ty = TensorType::new(builder.shapes.of(variable).unwrap_or(&[rows as i64]).to_vec(), *element);
            let value = builder.argument(ty, known);
            builder.built.push((variable.clone(), value));
        }
        let mut result = builder.build(spelling, TensorType::new([rows as i64], element));
        let root = builder.function.defining_op(result)?;
        let observer = builder.dice.pick(&[Observer::Nobody, Observer::Nobody, Observer::Caller, Observer::Bitcast]);
        builder.function.visibility = (observer == Observer::Nobody).then_some(Visibility::Private);
        if observer == Observer::Bitcast && element.integer_bounds().is_none() {
            result = builder.append(BitcastConvert {}.into(), &[result], builder.function.tensor_type(result).clone());
        }
        builder.function.finish(&[result]);
        let mut module = Module::default();
        module.insert(builder.function);
        let (variables, rows) =
            (variables.into_iter().map(|(name, _)| name).collect(), spelling.is_elementwise().then_some(rows));
        hlo_ir::verify(&module).ok().map(|()| Self {
            module,
            variables,
            constants: builder.constants,
            observer,
            root,
            domains,
            rows,
        })
    }

    /// The arguments of each run.
    pub fn inputs(&self) -> Vec<Vec<Literal>> {
        if let Some(rows) = self.rows {
            return vec![combinations(&self.domains, rows)];
        }
        let (function, mut dice) = (main(&self.module), Dice::default());
        // Whole numbers first, whose sums are exact and easy to follow. One NaN would flood a dot, so edges come last.
        let pools: [fn(f64) -> bool; 5] = [
            |it| [1.0, 2.0, 3.0].contains(&it.abs()),
            |it| [0.0, 1.0].contains(&it.abs()),
            |it| (0.25..8.0).contains(&it.abs()),
            |it| it.abs() < 1e6,
            |_| true,
        ];
        let mut input = |is_wanted: fn(f64) -> bool, argument: &Value, domain: &Vec<Scalar>| {
            let (ty, pool) = (
                function.tensor_type(*argument),
                Vec::from_iter(domain.iter().copied().filter(|it| is_wanted(it.to_f64()))),
            );
            let elements = Vec::from_iter(
                (0..ty.element_count().unwrap_or(0)).map(|_| dice.pick(if pool.is_empty() { domain } else { &pool })),
            );
            Literal::from_elements(ty.clone(), elements).expect("it has that many")
        };
        let arguments = || function.arguments(function.body()).iter().zip(&self.domains);
        pools.map(|pool| arguments().map(|(argument, domain)| input(pool, argument, domain)).collect()).into()
    }

    /// `None` if the root stays in every mode from `least` on. A laxer mode makes the same replacement, and is held to less.
    pub fn rewritten(&self, rules: &RuleSet, least: FpMode) -> Option<Rewritten> {
        let in_mode = |fp| {
            let mut module = self.module.clone();
            rules.rewrite_once(&mut module, self.root, fp).then_some(Rewritten { module, fp })
        };
        FpMode::ALL.into_iter().filter(|fp| *fp >= least).find_map(in_mode)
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
    shapes: Shapes,
    /// Those that the rule spells out.
    numbers: Vec<f64>,
    subject: ElementType,
    dice: &'a mut Dice,
    built: Vec<(Pattern, Value)>,
    constants: Vec<(Pattern, Scalar)>,
}

impl Builder<'_> {
    fn argument(&mut self, ty: TensorType, known: Knowledge) -> Value {
        let argument = self.function.add_argument(self.function.body(), ty.clone().into());
        let stated = if let Knowledge::Stated(bounds) = known { Some(bounds.map(Attribute::Scalar)) } else { None };
        let attributes = stated.map(|bounds| (names::RANGE, Attribute::List(bounds.into())));
        self.function.argument_attributes.push(attributes.into_iter().collect());
        match known {
            Knowledge::Nothing | Knowledge::Stated(_) => argument,
            Knowledge::Clamped(bounds) => {
                let [low, high] = bounds.map(|bound| self.constant(bound, &ty));
                self.append(Elementwise::Clamp.into(), &[low, argument, high], ty)
            }
            Knowledge::MultipleOfFour => {
                let four = self.constant(Scalar::from_int(ty.element(), 4), &ty);
                self.append(Elementwise::Multiply.into(), &[argument, four], ty)
            }
        }
    }

    /// `ty` is that of the node's place.
    fn build(&mut self, pattern: &Pattern, ty: TensorType) -> Value {
        let is_constant = matches!(pattern, Pattern::Number(_) | Pattern::Constant(_));
        let ty =
            self.shapes.of(pattern).filter(|_| !is_constant).map_or(ty.clone(), |shape| ty.with_shape(shape.to_vec()));
        let is_known = |(built, value): &&(Pattern, Value)| {
            built == pattern && (!is_constant || *self.function.tensor_type(*value) == ty)
        };
        if let Some((_, value)) = self.built.iter().find(is_known) {
            return *value;
        }
        let value = match pattern {
            Pattern::Number(number) => {
                let number = if *number == 0.0 { self.dice.pick(&[0.0, -0.0]) } else { *number };
                self.constant(Pattern::scalar(number, ty.element()), &ty)
            }
            Pattern::Constant(_) => {
                let known =
                    self.constants.iter().find(|(name, _)| name == pattern).map(|(_, it)| it.convert(ty.element()));
                let drawn = known.unwrap_or_else(|| self.any_constant(ty.element()));
                self.constants.extend(known.is_none().then(|| (pattern.clone(), drawn)));
                self.constant(drawn, &ty)
            }
            Pattern::Op(head, operands) => {
                let build = |(index, operand): (usize, &Pattern)| {
                    let own = self.shapes.of(operand).filter(|_| matches!(head, Head::Shaped(..)));
                    let element = head.operand_element(index, ty.element(), self.subject);
                    self.build(operand, TensorType::new(own.unwrap_or(ty.shape()).to_vec(), element))
                };
                let operands: Vec<_> = operands.iter().enumerate().map(build).collect();
                self.append(self.shapes.kind(*head).unwrap_or_else(|| head.kind(self.subject)), &operands, ty)
            }
            Pattern::Variable(_) | Pattern::Choice(_) => unreachable!("a spelling's variables are arguments"),
        };
        self.built.push((pattern.clone(), value));
        value
    }

    fn any_constant(&mut self, element: ElementType) -> Scalar {
        let own = Vec::from_iter(self.numbers.iter().map(|number| Pattern::scalar(*number, element)));
        let pools = [edge_values(element), edge_values(element), plain_values(element), own];
        let pool = self.dice.pick(&Vec::from_iter(pools.iter().filter(|pool| !pool.is_empty())));
        self.dice.pick(pool)
    }

    fn constant(&mut self, element: Scalar, ty: &TensorType) -> Value {
        let value = Literal::splat(ty.shape(), element).expect("the shape is static");
        self.append(Constant { value }.into(), &[], ty.clone())
    }

    fn append(&mut self, kind: OpKind, operands: &[Value], ty: TensorType) -> Value {
        let end = Position::EndOf(self.function.body());
        let new = ShapeOp::new_op(&mut self.function, end, kind, operands, ty, &Location::default());
        self.function.insert_value(end, new)
    }
}
