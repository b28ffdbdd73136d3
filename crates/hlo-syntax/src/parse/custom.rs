//! The custom forms that are peculiar to one op each. `print::custom` writes them.

use hlo_ir::ops::{CompareType, CoreOp, Direction, DotDimensions, OpSpec, Return, TypeSyntax, Types};
use hlo_ir::{Attribute, Dictionary, NewOp, Position, Region, Trait};
use nom::Parser as _;
use nom::combinator::{cut, opt};
use nom::error::context;
use nom::sequence::{preceded, separated_pair, terminated};

use super::op::{Draft, find_spec};
use super::scope::{Argument, Operand};
use super::token::{self, Grammar, Parsed, identifier, integer, integer_list, keyword, list, punctuation};
use super::{Parser, Result, mhlo};

impl<'a> Parser<'a> {
    pub(super) fn special_form(&mut self, name: &str, spec: &OpSpec, draft: &mut Draft<'a>) -> Result<()> {
        match spec.name {
            "stablehlo.constant" => return self.constant(draft),
            "stablehlo.reduce_precision" => return self.reduce_precision(draft),
            name if name.starts_with("chlo.") => return self.chlo_form(name, draft),
            name if name.starts_with("check.") => return self.check_form(name, draft),
            _ if let Some(op) = CoreOp::from_name(spec.name) => return self.core_form(name, op, draft),
            "stablehlo.reduce" => return self.reduce(draft),
            "stablehlo.while" => return self.while_loop(draft),
            "func.call" => self.call(draft, "callee", |name| Attribute::Symbol(name.into()))?,
            "stablehlo.custom_call" => self.call(draft, "call_target_name", Attribute::string)?,
            "stablehlo.compare" => self.compare(draft)?,
            "stablehlo.composite" => self.composite(draft)?,
            "stablehlo.dot_general" => self.dot_general(draft)?,
            "stablehlo.convolution" => self.convolution(draft)?,
            "stablehlo.cholesky" => return self.cholesky(draft),
            "stablehlo.dot" => self.dot(draft)?,
            "stablehlo.fft" => self.fft(draft)?,
            "stablehlo.rng" => self.rng(draft)?,
            "stablehlo.rng_bit_generator" => self.rng_bit_generator(draft)?,
            "stablehlo.slice" => self.slice(draft)?,
            _ => return self.structural_form(name, spec, draft),
        }
        self.attributes_and_types(draft, TypeSyntax::Functional)
    }

    /// `dense<...> : type`, or the generic form without its quotes.
    pub(super) fn constant(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        if self.eat("(") {
            self.expect(")")?;
            draft.attributes = self.properties()?;
            return self.attributes_and_types(draft, TypeSyntax::Functional);
        }
        self.optional_entries_into(&mut draft.attributes)?;
        let (value, ty) = self.constant_value()?;
        draft.result_types.push(ty);
        draft.attributes.insert("value", value);
        Ok(())
    }

    /// `@target(%a, %b)`
    fn call(&mut self, draft: &mut Draft<'a>, attribute: &str, target: fn(&str) -> Attribute) -> Result<()> {
        draft.attributes.insert(attribute, target(&self.read(token::symbol)?));
        draft.operands = self.list("(", Self::operand, ")")?;
        Ok(())
    }

    /// `GE, %a, %b, FLOAT`
    fn compare(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let direction = context("EQ, NE, GE, GT, LE or LT", identifier.map_opt(Direction::from_name));
        draft.attributes.put("comparison_direction", &self.read(terminated(direction, punctuation(",")))?);
        self.bare_operands(draft)?;
        let compare_type = context("FLOAT, TOTALORDER, SIGNED or UNSIGNED", identifier.map_opt(CompareType::from_name));
        draft.attributes.put("compare_type", &self.read(opt(preceded(punctuation(","), cut(compare_type))))?);
        Ok(())
    }

    /// `"name" %a, %b ({ ops }, { ops })`
    fn composite(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        draft.attributes.insert("name", Attribute::String(self.read(token::string)?.into()));
        self.bare_operands(draft)?;
        if self.at("(") {
            draft.regions = self.list("(", |parser| parser.region(&[]), ")")?;
        }
        Ok(())
    }

    /// `%a, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [...], algorithm = <...>`
    fn dot_general(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        self.bare_operands(draft)?;
        draft.attributes.put("dot_dimension_numbers", &self.read(dot_dimensions)?);
        self.precisions(draft)?;
        if self.read(opt(clause("algorithm")))?.is_some() {
            draft.attributes.insert("algorithm", self.record("dot_algorithm")?);
        }
        Ok(())
    }

    /// `%a [start:limit, start:limit:stride]`
    fn slice(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        draft.operands.push(self.operand()?);
        let ranges = self.read(list("[", slice_range, "]"))?;
        for (part, name) in ["start_indices", "limit_indices", "strides"].into_iter().enumerate() {
            draft.attributes.put(name, &ranges.iter().map(|range| range[part]).collect::<Vec<i64>>());
        }
        Ok(())
    }

    /// `(%a init: %x), ... [applies op] across dimensions = [0] : type [reducer(%p: T, %q: T) ... { ops }]`
    fn reduce(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let (inputs, initial_values): (Vec<_>, Vec<_>) = self.commas(Self::reduce_operands)?;
        draft.operands = inputs.into_iter().chain(initial_values).collect();
        let combiner = self.read(opt(preceded(keyword("applies"), cut(context("an op", identifier)))))?;
        let across = (keyword("across"), keyword("dimensions"), punctuation("="));
        draft.attributes.put("dimensions", &self.read(preceded(across, integer_list))?);
        self.attributes_and_types(draft, TypeSyntax::Functional)?;
        let body = match combiner {
            Some(name) => self.combiner_body(name, draft.operands[0])?,
            None => self.reducer()?,
        };
        draft.regions.push(body);
        Ok(())
    }

    fn reduce_operands(&mut self) -> Result<(Operand<'a>, Operand<'a>)> {
        self.expect("(")?;
        let input = self.operand()?;
        self.read((keyword("init"), punctuation(":")))?;
        let initial_value = self.operand()?;
        self.expect(")")?;
        Ok((input, initial_value))
    }

    /// The region that `applies name` stands for.
    fn combiner_body(&mut self, name: &str, input: Operand) -> Result<Region> {
        let spec = find_spec(name).or_else(|| mhlo::twin(name)).ok_or_else(|| self.unknown_op(name))?;
        let is_binary = spec.operands == (2..=2) && spec.traits.contains(&Trait::Commutative);
        let kind = (spec.build)(&mut Dictionary::default()).ok().filter(|_| is_binary);
        let kind = kind.ok_or_else(|| self.error(name, "expected a commutative op of two operands"))?;
        let scalar = self.function.ty(input.value).element_as_tensor();
        let scalar = scalar.ok_or_else(|| self.error(input.name, "expected a ranked tensor"))?;

        let (location, body) = (self.span(name).into(), self.function.new_region());
        let arguments = [(); 2].map(|()| self.function.add_argument(body, scalar.clone()));
        let result =
            self.function.insert_value(Position::EndOf(body), NewOp::new(kind, &arguments, [scalar]).at(&location));
        self.function.insert(Position::EndOf(body), NewOp::new(Return {}, &[result], []).at(&location));
        Ok(body)
    }

    /// The text pairs each accumulator with its element, but the region takes all the accumulators first.
    fn reducer(&mut self) -> Result<Region> {
        self.read(keyword("reducer"))?;
        let (mut accumulators, mut elements) = (Vec::new(), Vec::new());
        while self.eat("(") {
            accumulators.push(self.argument()?);
            self.expect(",")?;
            elements.push(self.argument()?);
            self.expect(")")?;
        }
        self.region(&[accumulators, elements].concat())
    }

    /// `(%state = %start, ...) : types cond { ops } do { ops }`
    fn while_loop(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let names: Vec<&str>;
        (names, draft.operands) = self.list("(", Self::binding, ")")?;
        if !names.is_empty() {
            self.expect(":")?;
            let start = self.rest;
            draft.result_types = self.commas::<_, Types>(Self::ty)?;
            self.check_uses(&draft.operands, &draft.result_types, start)?;
        }
        self.keyword_entries_into(&mut draft.attributes)?;
        let state: Vec<_> = names
            .iter()
            .zip(&draft.result_types)
            .map(|(name, ty)| Argument { name, ty: ty.clone(), location: self.span(name).into() })
            .collect();
        for label in ["cond", "do"] {
            self.read(keyword(label))?;
            draft.regions.push(self.region(&state)?);
        }
        Ok(())
    }
}

/// `, name =`
pub(super) fn clause<'a>(name: &'static str) -> impl Grammar<'a, ()> {
    terminated(punctuation(","), (keyword(name), punctuation("=")))
}

fn dot_dimensions(input: &str) -> Parsed<'_, DotDimensions> {
    let axes = || list("[", context("an axis", integer.map_opt(|axis| usize::try_from(axis).ok())), "]");
    let pair = |name| preceded(clause(name), cut(separated_pair(axes(), punctuation("x"), axes())));
    let (rest, (batching, contracting)) = (opt(pair("batching_dims")), pair("contracting_dims")).parse(input)?;
    let batching = batching.unwrap_or_default();
    let dimensions = DotDimensions {
        lhs_batching_dimensions: batching.0,
        rhs_batching_dimensions: batching.1,
        lhs_contracting_dimensions: contracting.0,
        rhs_contracting_dimensions: contracting.1,
    };
    Ok((rest, dimensions))
}

fn slice_range(input: &str) -> Parsed<'_, [i64; 3]> {
    let next = || preceded(punctuation(":"), cut(integer));
    (integer, next(), opt(next())).map(|(start, limit, stride)| [start, limit, stride.unwrap_or(1)]).parse(input)
}
