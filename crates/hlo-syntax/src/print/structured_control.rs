//! The custom forms of `scf`'s branches and loops, and of `shape.assuming`. `parse::structured_control` reads them.

use hlo_ir::ops::{Core, CoreOp};
use hlo_ir::{ElementType, Op, Region, Value};

use super::Printer;
use super::attribute::unless_empty;
use super::text::{Text, commas, new_line, put};

impl Printer<'_> {
    pub(super) fn structured_form(&self, op: Op, core: &Core, depth: usize, out: &mut String) {
        let (function, regions) = (self.function, self.function.regions(op));
        match core.op {
            CoreOp::While => return self.scf_while(op, depth, out),
            CoreOp::IndexSwitch => return self.index_switch(op, core, depth, out),
            CoreOp::For => self.loop_header(op, core, out),
            _ => put!(out, " ", self.operands(op), self.arrow_types(op)),
        }
        put!(out, " ", self.yielding_region(regions[0], depth));
        if let Some(&otherwise) = regions.get(1).filter(|region| function.first_op(**region).is_some()) {
            put!(out, " else ", self.yielding_region(otherwise, depth));
        }
        put!(out, self.attributes(op));
    }

    /// ` -> (A, B)`, or nothing.
    fn arrow_types(&self, op: Op) -> impl Text {
        move |out: &mut String| {
            if self.function.results(op).len() > 0 {
                put!(out, " -> (", self.result_types(op), ")");
            }
        }
    }

    /// Leaves out a terminator that says nothing.
    fn yielding_region(&self, region: Region, depth: usize) -> impl Text {
        let function = self.function;
        let says_more = |last: Op| !function.operands(last).is_empty() || !function.op_attributes(last).is_empty();
        let ops = function.ops(region).filter(move |op| function.next_op(*op).is_some() || says_more(*op));
        move |out: &mut String| {
            put!(out, "{");
            self.lines(ops, depth + 1, out);
            put!(out, new_line(depth), "}");
        }
    }

    fn index_switch(&self, op: Op, core: &Core, depth: usize, out: &mut String) {
        let regions = self.function.regions(op);
        put!(out, " ", self.operands(op), self.attributes(op), " ");
        if self.function.results(op).len() > 0 {
            put!(out, "-> ", self.result_types(op), " ");
        }
        for (case, region) in core.property::<Vec<i64>>("cases").unwrap_or_default().into_iter().zip(&regions[1..]) {
            put!(out, new_line(depth), "case ", case, " ", self.region(*region, depth));
        }
        put!(out, new_line(depth), "default ", self.yielding_region(regions[0], depth));
    }

    fn loop_header(&self, op: Op, core: &Core, out: &mut String) {
        let (operands, arguments) = (self.function.operands(op), self.function.arguments(self.function.regions(op)[0]));
        let sign = if core.properties.is_empty() { " " } else { " unsigned " };
        put!(out, sign, self.bindings(arguments, &operands[..1]));
        put!(out, " to ", self.names[operands[1]], " step ", self.names[operands[2]]);
        if operands.len() > 3 {
            let state = arguments.get(1..).unwrap_or_default();
            put!(out, " iter_args(", self.bindings(state, &operands[3..]), ")", self.arrow_types(op));
        }
        if self.function.ty(operands[0]).as_scalar() != Some(ElementType::Index) {
            put!(out, "  : ", self.types(&operands[..1]));
        }
    }

    fn scf_while(&self, op: Op, depth: usize, out: &mut String) {
        let (function, regions) = (self.function, self.function.regions(op));
        if !function.operands(op).is_empty() {
            put!(out, " (", self.bindings(function.arguments(regions[0]), function.operands(op)), ")");
        }
        put!(out, " : ", self.functional_type(op), " ", self.region(regions[0], depth));
        put!(out, " do ", self.labelled_region(regions[1], depth));
        put!(out, unless_empty(" attributes ", function.op_attributes(op)));
    }

    /// `%state = %start, ...`
    pub(super) fn bindings(&self, arguments: &[Value], starts: &[Value]) -> impl Text {
        let pairs = arguments.iter().zip(starts);
        commas(pairs.map(move |(state, start)| {
            move |out: &mut String| put!(out, self.names[*state], " = ", self.names[*start])
        }))
    }
}
