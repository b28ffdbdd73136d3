//! The names that upstream MLIR gives to values.
//!
//! A region's own values are named before any in the regions of its ops, and each of those starts counting from
//! where its parent stopped.

use hlo_ir::ops::CoreOp;
use hlo_ir::{Attribute, ElementType, Function, Op, OpKind, Region, SideTable, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::text::{Text, put};
use super::unknown::unread_constant;

/// `%` and a stem, then a number if there is one, then `#` and an index for one of several results.
#[derive(Clone, Copy, Default)]
pub(super) struct Name {
    stem: Stem,
    number: Option<u32>,
    pub index: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Stem {
    #[default]
    Result,
    Argument,
    IntegerConstant,
    Constant,
    Cast,
    LoopState,
    Input,
    Carry,
    /// One of [`result_names`]. The second reference keeps a name small.
    Given(&'static &'static str),
    /// A scalar constant, which is named for its value.
    Integer(ElementType, i64),
}

impl Text for Name {
    #[inline]
    fn append_to(self, out: &mut String) {
        let (stem, separator) = match self.stem {
            Stem::Result => ("%", ""),
            Stem::Argument => ("%arg", ""),
            Stem::IntegerConstant => ("%c", "_"),
            Stem::Constant => ("%cst", "_"),
            Stem::Cast => ("%cast", "_"),
            Stem::LoopState => ("%iterArg", "_"),
            Stem::Input => ("%input", "_"),
            Stem::Carry => ("%carry", "_"),
            Stem::Given(name) => (*name, "_"),
            Stem::Integer(ElementType::Bool, value) => (if value == 0 { "%false" } else { "%true" }, "_"),
            Stem::Integer(ty, value) => {
                put!(out, "%c", value);
                if ty != ElementType::Index {
                    put!(out, "_", ty.name());
                }
                ("", "_")
            }
        };
        put!(out, stem);
        if let Some(number) = self.number {
            put!(out, separator, number);
        }
        if let Some(index) = self.index {
            put!(out, "#", index);
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Counters {
    results: u32,
    arguments: u32,
    /// Shared by all the stems that go without a number the first time.
    repeats: u32,
}

/// The stems that are taken in a region and in those around it, outermost first.
type Used = IndexSet<Stem, FxBuildHasher>;

impl Counters {
    fn next(&mut self, stem: Stem, used: &mut Used) -> Name {
        let counter = match stem {
            Stem::Result => &mut self.results,
            Stem::Argument => &mut self.arguments,
            _ if used.insert(stem) => return Name { stem, ..Name::default() },
            _ => &mut self.repeats,
        };
        *counter += 1;
        Name { stem, number: Some(*counter - 1), index: None }
    }
}

/// The generic form has no stems of its own, and counts on from `generic` through the whole module.
pub(super) fn name_values(function: &Function, mut generic: Option<&mut Counters>) -> SideTable<Value, Name> {
    let (mut names, used) = (SideTable::default(), &mut Used::default());
    let mut pending = vec![(function.body(), Counters::default(), 0)];
    while let Some((region, mut counters, used_outside)) = pending.pop() {
        used.truncate(used_outside);
        let is_generic = generic.is_some();
        let counters = generic.as_deref_mut().unwrap_or(&mut counters);
        let arguments = if function.is_declaration() { &[] } else { function.arguments(region) };
        for (place, argument) in arguments.iter().enumerate() {
            let stem = if is_generic { Stem::Argument } else { argument_stem(function, region, place) };
            names[*argument] = counters.next(stem, used);
        }
        let mut inner = Vec::new();
        for op in function.ops(region) {
            inner.extend(function.regions(op));
            let count = function.results(op).len();
            let given = result_names(function.kind(op).plain());
            if count == given.len() && !is_generic {
                function
                    .results(op)
                    .zip(given)
                    .for_each(|(result, name)| names[result] = counters.next(Stem::Given(name), used));
            } else if count > 0 {
                let name = counters.next(if is_generic { Stem::Result } else { result_stem(function, op) }, used);
                for (index, result) in (0..).zip(function.results(op)) {
                    names[result] = Name { index: (count > 1).then_some(index), ..name };
                }
            }
        }
        pending.extend(inner.into_iter().map(|region: Region| (region, counters.clone(), used.len())));
    }
    names
}

/// The names of an op's results, where each has its own.
fn result_names(kind: &OpKind) -> &'static [&'static str] {
    match kind.plain() {
        OpKind::BatchNormGrad(_) => &["%grad_operand", "%grad_scale", "%grad_offset"],
        OpKind::BatchNormTraining(_) => &["%output", "%batch_mean", "%batch_var"],
        OpKind::RngBitGenerator(_) => &["%output_state", "%output"],
        OpKind::TopK(_) => &["%values", "%indices"],
        OpKind::Core(core) => match core.op {
            CoreOp::CollapseShape => &["%collapsed"],
            CoreOp::Concat => &["%concat"],
            CoreOp::Dim => &["%dim"],
            CoreOp::ExpandShape => &["%expanded"],
            CoreOp::Extract => &["%extracted"],
            CoreOp::ExtractSlice => &["%extracted_slice"],
            CoreOp::FromElements => &["%from_elements"],
            CoreOp::Insert => &["%inserted"],
            CoreOp::InsertSlice => &["%inserted_slice"],
            CoreOp::Rank => &["%rank"],
            CoreOp::Reshape => &["%reshape"],
            CoreOp::Splat => &["%splat"],
            CoreOp::SplitAt => &["%head", "%tail"],
            _ => &[],
        },
        _ => &[],
    }
}

fn argument_stem(function: &Function, region: Region, place: usize) -> Stem {
    match function.owner(region).map(|op| function.kind(op).plain()) {
        Some(OpKind::While(_)) => Stem::LoopState,
        Some(OpKind::Scan(scan)) if place < scan.inputs => Stem::Input,
        Some(OpKind::Scan(_)) => Stem::Carry,
        _ => Stem::Argument,
    }
}

fn result_stem(function: &Function, op: Op) -> Stem {
    let of_value = |value: Option<&Attribute>| match value {
        Some(Attribute::Scalar(it)) if it.ty().integer_bounds().is_some() => Stem::Integer(it.ty(), it.to_int() as i64),
        _ => Stem::Constant,
    };
    match function.kind(op).plain() {
        OpKind::ArithConstant(constant) => return of_value(Some(&constant.value)),
        OpKind::Core(core) if core.op == CoreOp::ConstSize => return of_value(core.properties.get("value")),
        OpKind::TensorCast(_) => return Stem::Cast,
        OpKind::Constant(_) => {}
        _ if unread_constant(function, op).is_some() => {}
        _ => return Stem::Result,
    }
    let Some(tensor) = function.ty(function.result(op)).expressed_tensor() else { return Stem::Constant };
    let element = tensor.element();
    if element.integer_bounds().is_some() && element != ElementType::Index {
        Stem::IntegerConstant
    } else {
        Stem::Constant
    }
}
