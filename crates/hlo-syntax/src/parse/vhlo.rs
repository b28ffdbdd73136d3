//! VHLO's text. Its attributes and types are respelt as those that they stand for, and read as such.

use std::borrow::Cow;

use hlo_ir::Dictionary;
use hlo_vhlo::{ALIAS_FIELDS, ScalarType};

use super::token::{bracketed, parametric, raw_string};
use super::{Parser, Result};

/// VHLO nests only as deep as a list of dictionaries of types does.
const MAX_DEPTH: usize = 64;

impl Parser<'_> {
    /// The name that an op has in today's StableHLO. Its attributes are changed to suit.
    pub(super) fn upgrade<'n>(&mut self, name: &'n str, attributes: &mut Dictionary) -> Result<Cow<'n, str>> {
        if !name.starts_with("vhlo.") {
            return Ok(name.into());
        }
        self.has_vhlo = true;
        hlo_vhlo::upgrade(name, attributes).map(Cow::Owned).map_err(|why| self.error(name, why))
    }

    pub(super) fn translated<T>(&self, text: &str, read: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
        let spelt = self.spelt_out(text)?;
        let plain = respelt(&spelt, 0).ok_or_else(|| self.error(text, "this is no attribute or type of VHLO"))?;
        let parser = Parser { depth: self.depth, ..Parser::new(&plain)? };
        parser.whole(read).map_err(|error| self.error(text, error.message))
    }
}

fn respelt(mut text: &str, depth: usize) -> Option<String> {
    let mut plain = String::new();
    while let Some(at) = text.find(['"', '#', '!']) {
        plain += &text[..at];
        let from = &text[at..];
        let length = if from[1..].starts_with("vhlo") && !from.starts_with('"') && depth < MAX_DEPTH {
            let whole = parametric(from).ok()?.1;
            let (name, body) = whole.split_at(whole.find('<').unwrap_or(whole.len()));
            let body = bracketed(body).map_or("", |(_, body)| &body[1..body.len() - 1]);
            let name = name.trim_end().trim_end_matches("_v1");
            plain += &meaning(name, respelt(body, depth + 1)?.trim())?;
            whole.len()
        } else {
            let kept = raw_string(from).map_or(&from[..1], |(_, string)| string);
            plain += kept;
            kept.len()
        };
        text = &from[length..];
    }
    (depth < MAX_DEPTH).then(|| plain + text)
}

/// What `name_v1<body>` stands for.
fn meaning(name: &str, body: &str) -> Option<String> {
    let own = name.get("#vhlo.".len()..).unwrap_or_default();
    Some(match (&name[..1], own) {
        ("#", "") => match body.split_once("_v1")? {
            ("result_accuracy_mode", case) => format!("#stablehlo.result_accuracy_mode<{}>", case.trim()),
            (kind, case) => format!("#stablehlo<{kind}{case}>"),
        },
        ("#", "array" | "bool" | "dict" | "float" | "integer" | "string" | "tensor" | "type") => body.to_owned(),
        ("#", "sub_axis_info") => {
            let (before, size) = body.split_once(',')?;
            format!("({}){}", before.split_once('=')?.1, size.split_once('=')?.1)
        }
        ("#", "output_operand_alias") => {
            let body = ALIAS_FIELDS.iter().fold(body.to_owned(), |body, (ours, theirs)| body.replace(theirs, ours));
            format!("#stablehlo.{own}<{body}>")
        }
        ("#", _) => format!("#stablehlo.{own}<{body}>"),
        (_, "tensor" | "tuple" | "complex") => format!("{own}<{body}>"),
        (_, "unranked_tensor") => format!("tensor<*x{body}>"),
        (_, "buffer") => format!("memref<{body}>"),
        (_, "future") => format!("!stablehlo.future<{body}>"),
        (_, "func") => {
            let (results, inputs) = bracketed(body).ok()?;
            let results = results.trim_start().strip_prefix("->")?.trim();
            // An empty list is written as `()`, inside any brackets of its own.
            format!("{} -> ({})", inputs.replace("(())", "()"), if results == "()" { "" } else { results })
        }
        (_, "quant" | "quant_per_axis") => quantized(body)?,
        _ => ScalarType::ALL.iter().find(|scalar| scalar.vhlo_name == own)?.name.to_owned(),
    })
}

/// From `i8:f32, scale:zero_point, min:max, is_signed`, or `i8:f32, axis, [scales], [zero_points], min:max, is_signed`.
fn quantized(body: &str) -> Option<String> {
    let (body, flags) = body.rsplit_once(',')?;
    let (body, limits) = body.rsplit_once(',')?;
    let (types, levels) = body.split_once(',')?;
    let (storage, expressed) = types.split_once(':')?;
    let storage =
        if flags.trim() == "0" && storage.starts_with('i') { storage.replacen('i', "u", 1) } else { storage.into() };
    let Some((axis, lists)) = levels.split_once(',') else {
        return Some(format!("!quant.uniform<{storage}<{limits}>:{expressed},{levels}>"));
    };
    let (scales, zero_points) = lists.split_once(']')?;
    let [scales, zero_points] = [scales, zero_points].map(|list| list.trim_matches([' ', ',', '[', ']']).split(','));
    let levels = Vec::from_iter(scales.zip(zero_points).map(|(scale, zero_point)| format!("{scale}:{zero_point}")));
    Some(format!("!quant.uniform<{storage}<{limits}>:{expressed}:{axis}, {{{}}}>", levels.join(",")))
}
