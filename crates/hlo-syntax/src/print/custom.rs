//! The custom forms that are peculiar to one op each. `parse::custom` reads them.

use hlo_ir::ops::{Compare, DotGeneral, Reduce, Slice};
use hlo_ir::{Attribute, AttributeValue, Dictionary, Elementwise, Op, OpKind, Trait};

use super::Printer;
use super::attribute::{record_fields, unless_empty};
use super::numeric::precisions;
use super::text::{Text, commas, integer_list, name, new_line, put, quoted};

impl Printer<'_> {
    pub(super) fn special_form(&self, op: Op, depth: usize, out: &mut String) {
        match self.function.kind(op).plain() {
            OpKind::Constant(_) if self.function.ty(self.function.result(op)).as_tensor().is_none() => {
                put!(out, "() <", &self.function.kind(op).properties(), ">", self.attributes(op));
            }
            OpKind::Constant(constant) => return put!(out, self.attributes(op), " ", &constant.value),
            OpKind::Reduce(reduce) => return self.reduce(op, reduce, depth, out),
            OpKind::ReducePrecision(format) => return self.reduce_precision(op, format, out),
            kind if kind.name().starts_with("chlo.") => return self.chlo_form(op, depth, out),
            kind if kind.name().starts_with("check.") => return self.check_form(op, out),
            OpKind::Core(core) => return self.core_form(op, core, depth, out),
            OpKind::While(_) => return self.while_loop(op, depth, out),
            OpKind::Call(call) => put!(out, " @", name(&call.callee), "(", self.operands(op), ")", self.attributes(op)),
            OpKind::CustomCall(call) => {
                put!(out, " @", name(&call.call_target_name), "(", self.operands(op), ")");
                put!(out, unless_empty(" ", &self.attributes_besides(op, "call_target_name")));
            }
            OpKind::Composite(composite) => {
                let regions = self.function.regions(op);
                let space = if self.function.operands(op).is_empty() && regions.is_empty() { "" } else { " " };
                put!(out, " ", quoted(composite.name.as_bytes()), space, self.operands(op));
                if !regions.is_empty() {
                    put!(out, " (", commas(regions.iter().map(|region| self.labelled_region(*region, depth))), ")");
                }
                put!(out, unless_empty(" ", &self.attributes_besides(op, "name")));
            }
            OpKind::Compare(compare) => self.compare(op, compare, out),
            OpKind::DotGeneral(dot) => self.dot_general(op, dot, out),
            OpKind::Convolution(conv) => self.convolution(op, conv, out),
            OpKind::Cholesky(cholesky) => return self.cholesky(op, cholesky, out),
            OpKind::Dot(dot) => {
                put!(out, " ", self.operands(op), precisions(&dot.precision_config), self.attributes(op))
            }
            OpKind::Fft(fft) => self.fft(op, fft, out),
            OpKind::Rng(rng) => self.operands_and_case(op, "distribution", rng.rng_distribution.name(), out),
            OpKind::RngBitGenerator(rng) => self.operands_and_case(op, "algorithm", rng.rng_algorithm.name(), out),
            OpKind::Slice(slice) => put!(out, " ", self.operands(op), " [", ranges(slice), "]", self.attributes(op)),
            _ => return self.structural_form(op, depth, out),
        }
        put!(out, " : ", self.functional_type(op));
    }

    /// All of the op's attributes, apart from the one that its form has spelt and those at their defaults.
    pub(super) fn attributes_besides(&self, op: Op, spelt: &str) -> Dictionary {
        let mut attributes = self.function.op_attributes(op).clone();
        for (name, value) in self.function.kind(op).properties().iter() {
            if name != spelt && !is_default(name, value) {
                attributes.insert(name, value.clone());
            }
        }
        attributes
    }

    fn compare(&self, op: Op, compare: &Compare, out: &mut String) {
        put!(out, " ", compare.comparison_direction.name(), ", ", self.operands(op));
        if let Some(compare_type) = compare.compare_type {
            put!(out, ", ", compare_type.name());
        }
        put!(out, self.attributes(op));
    }

    fn dot_general(&self, op: Op, dot: &DotGeneral, out: &mut String) {
        let axes = &dot.dot_dimension_numbers;
        put!(out, " ", self.operands(op));
        let (lhs, rhs) = (&axes.lhs_batching_dimensions, &axes.rhs_batching_dimensions);
        if !lhs.is_empty() || !rhs.is_empty() {
            put!(out, ", batching_dims = ", integer_list(lhs), " x ", integer_list(rhs));
        }
        let (lhs, rhs) = (&axes.lhs_contracting_dimensions, &axes.rhs_contracting_dimensions);
        put!(out, ", contracting_dims = ", integer_list(lhs), " x ", integer_list(rhs));
        put!(out, precisions(&dot.precision_config));
        if let Some(Attribute::Record { fields, .. }) = dot.algorithm.to_attribute() {
            put!(out, ", algorithm = ", record_fields(&fields));
        }
        put!(out, self.attributes(op));
    }

    fn reduce(&self, op: Op, reduce: &Reduce, depth: usize, out: &mut String) {
        let pairs = paired_halves(self.function.operands(op)).map(|(input, initial)| {
            move |out: &mut String| put!(out, "(", self.names[input], " init: ", self.names[initial], ")")
        });
        put!(out, commas(pairs));
        let combiner = self.compact_combiner(op);
        if let Some(combiner) = combiner {
            put!(out, " applies ", combiner.spec().name);
        }
        put!(out, " across dimensions = ", integer_list(&reduce.dimensions), self.attributes(op));
        put!(out, " : ", self.functional_type(op));
        if combiner.is_none() {
            let body = self.function.regions(op)[0];
            put!(out, new_line(depth), " reducer");
            for (accumulator, element) in paired_halves(self.function.arguments(body)) {
                put!(out, "(", self.argument(accumulator), ", ", self.argument(element), ") ");
            }
            put!(out, " ", self.region(body, depth));
        }
    }

    /// The op of a reduce's body, when `applies` can stand for the whole of it.
    fn compact_combiner(&self, op: Op) -> Option<Elementwise> {
        let (function, body) = (self.function, self.function.regions(op)[0]);
        let inner = function.first_op(body).filter(|inner| function.results(*inner).len() == 1)?;
        let combiner = function.written_combiner(body)?;
        let scalar = function.ty(function.operands(op)[0]).element_as_tensor()?;
        let mut types = self.operand_types(inner).chain([function.ty(function.result(inner))]);
        let is_plain = function.ops(body).all(|op| function.op_attributes(op).is_empty());
        (is_plain && function.kind(inner).plain().has(Trait::Commutative) && types.all(|ty| *ty == scalar))
            .then_some(combiner)
    }

    fn while_loop(&self, op: Op, depth: usize, out: &mut String) {
        let (function, regions) = (self.function, self.function.regions(op));
        put!(out, "(", self.bindings(function.arguments(regions[1]), function.operands(op)), ")");
        if !function.operands(op).is_empty() {
            put!(out, " : ", commas(self.operand_types(op)));
        }
        put!(out, unless_empty(" attributes ", function.op_attributes(op)));
        put!(out, new_line(depth), "cond ", self.region(regions[0], depth), " do ", self.region(regions[1], depth));
    }
}

/// Whether a property of a composite or a custom call has the value that its absence means.
fn is_default(name: &str, value: &Attribute) -> bool {
    match (name, value) {
        ("has_side_effect" | "version", Attribute::Scalar(value)) => value.bits() == 0,
        ("api_version", Attribute::Scalar(value)) => value.bits() == 1,
        ("called_computations" | "output_operand_aliases", Attribute::List(items)) => items.is_empty(),
        ("composite_attributes", Attribute::Dictionary(entries)) => entries.is_empty(),
        _ => false,
    }
}

fn ranges(slice: &Slice) -> impl Text {
    let axes = slice.start_indices.iter().zip(&slice.limit_indices).zip(&slice.strides);
    commas(axes.map(|((&start, &limit), &stride)| {
        move |out: &mut String| {
            if stride == 1 { put!(out, start, ":", limit) } else { put!(out, start, ":", limit, ":", stride) }
        }
    }))
}

fn paired_halves<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    let (first, second) = items.split_at(items.len() / 2);
    first.iter().copied().zip(second.iter().copied())
}
