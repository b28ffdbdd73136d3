//! The custom forms of `chlo`, `check` and `reduce_precision`. `parse::extensions` reads them.

use hlo_ir::ops::{ReducePrecision, Scan, TypeSyntax};
use hlo_ir::{Attribute, Op, OpKind};

use super::Printer;
use super::attribute::unless_empty;
use super::text::{commas, put};

impl Printer<'_> {
    pub(super) fn chlo_form(&self, op: Op, depth: usize, out: &mut String) {
        match self.function.kind(op).plain() {
            OpKind::ChloConstant(constant) => put!(out, self.attributes(op), " ", &constant.value),
            OpKind::Scan(scan) => self.scan(op, scan, depth, out),
            OpKind::TopK(top) => {
                let stability = if top.is_stable == Some(false) { ", is_stable = false" } else { "" };
                put!(out, "(", self.operands(op), ", k = ", top.k, stability, ")", self.attributes(op));
                put!(out, " : ", commas(self.operand_types(op)), " -> (", self.result_types(op), ")");
            }
            _ => {
                put!(out, " ", self.operands(op), unless_empty(" ", &self.attributes_besides(op, "")));
                put!(out, " : ", self.functional_type(op));
            }
        }
    }

    fn scan(&self, op: Op, scan: &Scan, depth: usize, out: &mut String) {
        let names = || self.function.operands(op).iter().map(|operand| self.names[*operand]);
        put!(out, "(", commas(names().take(scan.inputs)), ") inits (", commas(names().skip(scan.inputs)), ")");
        let mut attributes = self.attributes_besides(op, "dimension");
        attributes.remove(Scan::OPERAND_COUNTS);
        attributes.remove(Scan::RESULT_COUNTS);
        put!(out, " dimension=", scan.dimension, " ", unless_empty(" attributes ", &attributes), " ");
        put!(out, self.labelled_region(self.function.regions(op)[0], depth), " : ", self.functional_type(op));
    }

    pub(super) fn reduce_precision(&self, op: Op, format: &ReducePrecision, out: &mut String) {
        let (exponent, mantissa) = (i64::from(format.exponent_bits), i64::from(format.mantissa_bits));
        put!(out, " ", self.operands(op), ", format = e", exponent, "m", mantissa, self.attributes(op), " : ");
        self.op_types(op, TypeSyntax::Same, out);
    }

    pub(super) fn check_form(&self, op: Op, out: &mut String) {
        put!(out, " ", self.operands(op));
        let mut attributes = self.attributes_besides(op, "");
        if let Some(value @ Attribute::Dense(_)) =
            attributes.remove("value").filter(|_| self.function.operands(op).len() == 1)
        {
            return put!(out, ", ", &value, unless_empty(" ", &attributes));
        }
        let is_close = matches!(self.function.kind(op).plain(), OpKind::ExpectClose(_));
        for name in ["max_ulp_difference", "min_ulp_difference"].into_iter().filter(|_| is_close) {
            if let Some(Attribute::Scalar(bound)) = attributes.remove(name) {
                put!(out, ", ", name, " = ", bound.to_int().to_string().as_str());
            }
        }
        put!(
            out,
            unless_empty(" ", &attributes),
            " : ",
            commas(self.operand_types(op).take(if is_close { 2 } else { 1 }))
        );
    }
}
