//! The custom form of a convolution. `parse::convolution` reads it.

use hlo_ir::Op;
use hlo_ir::ops::Convolution;

use super::Printer;
use super::attribute::unless_empty;
use super::layouts::{bracketed, layouts};
use super::text::{commas, integer_list, put};

impl Printer<'_> {
    pub(super) fn convolution(&self, op: Op, conv: &Convolution, out: &mut String) {
        let pairs = conv.padding.as_ref().map(|padding| bracketed(padding.0.iter().map(|pair| integer_list(pair))));
        let numbers = |numbers: &Option<Vec<i64>>| numbers.as_ref().map(|numbers| bracketed(numbers.iter().copied()));
        let flag = |flag: &bool| if *flag { "true" } else { "false" };
        let window = [
            ("stride", numbers(&conv.window_strides)),
            ("pad", pairs),
            ("lhs_dilate", numbers(&conv.lhs_dilation)),
            ("rhs_dilate", numbers(&conv.rhs_dilation)),
            ("reverse", conv.window_reversal.as_ref().map(|flags| bracketed(flags.iter().map(flag)))),
        ];
        let window = window.iter().filter_map(|(word, list)| {
            list.as_deref().map(|list| move |out: &mut String| put!(out, *word, " = ", list))
        });
        let mut attributes = self.function.op_attributes(op).clone();
        attributes.put("batch_group_count", &conv.batch_group_count);
        attributes.put("feature_group_count", &conv.feature_group_count);
        attributes.put("precision_config", &conv.precision_config);
        let layouts = layouts(&conv.dimension_numbers).unwrap_or_default();
        put!(out, "(", self.operands(op), ") dim_numbers = ", layouts.as_str());
        put!(out, ", window = {", commas(window), "}", unless_empty(" ", &attributes));
    }
}
