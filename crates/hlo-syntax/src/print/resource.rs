//! `{-# ... #-}`, and leaving large literals out.

use hlo_ir::{Attribute, Dictionary, Function, Module, OpKind, Resource, ResourceValue};
use rustc_hash::FxHashMap;

use super::literal::hex;
use super::text::{Text, name, new_line, put, written};

const OPENING: &str = "dense_resource<";

/// The section that follows `text`, which is the printed module. It has only the blobs that `text` uses.
pub(super) fn resource_section(resources: &[Resource], text: &str, longest: Option<usize>) -> String {
    let (blobs, others): (Vec<_>, Vec<_>) =
        resources.iter().partition(|resource| Resource::holds_blobs(&resource.section, &resource.group));
    let mut unmet: FxHashMap<String, _> = blobs.into_iter().map(|blob| (written(name(&blob.key)), blob)).collect();
    let uses = if unmet.is_empty() { "" } else { text }.split(OPENING).skip(1);
    let mut kept: Vec<&Resource> = uses.filter_map(|rest| unmet.remove(rest.split_once('>')?.0)).collect();
    kept.extend(others);
    kept.retain(|resource| longest.is_none_or(|longest| written(&resource.value).len() <= longest));
    if kept.is_empty() {
        return String::new();
    }
    kept.sort_by_key(|resource| &resource.section);

    let entry =
        |entry: &&Resource| written(|out: &mut String| put!(out, new_line(3), name(&entry.key), ": ", &entry.value));
    let group = |group: &[&Resource]| written(braced(2, &group[0].group, group.iter().map(entry)));
    let section = |section: &[&Resource]| {
        written(braced(1, &section[0].section, section.chunk_by(|a, b| a.group == b.group).map(group)))
    };
    let sections: Vec<String> = kept.chunk_by(|a, b| a.section == b.section).map(section).collect();
    format!("\n{{-#{}\n#-}}\n", sections.join(","))
}

impl Text for &ResourceValue {
    fn append_to(self, out: &mut String) {
        match self {
            ResourceValue::Written(text) => put!(out, &**text),
            ResourceValue::Elements { alignment, literal } => {
                put!(out, "\"0x", hex(&alignment.to_le_bytes()), hex(&literal.to_bytes()), "\"");
            }
        }
    }
}

fn braced(depth: usize, key: &str, items: impl Iterator<Item = String>) -> impl Text {
    move |out: &mut String| {
        put!(out, new_line(depth), name(key), ": {");
        items.enumerate().for_each(|(index, item)| put!(out, if index == 0 { "" } else { "," }, item.as_str()));
        put!(out, new_line(depth), "}");
    }
}

/// A copy of `module` whose literals of more than `most` elements, splats aside, print without their data.
pub(super) fn elided(module: &Module, most: usize) -> Module {
    let mut module = module.clone();
    elide_module(&mut module, most);
    module
}

fn elide_module(module: &mut Module, most: usize) {
    elide_entries(&mut module.attributes, most);
    elide_function(&mut module.globals, most);
    module.functions_mut().for_each(|function| elide_function(function, most));
    module.nested.iter_mut().for_each(|inner| elide_module(inner, most));
}

fn elide_function(function: &mut Function, most: usize) {
    let on_signature = function.argument_attributes.iter_mut().chain(&mut function.result_attributes);
    on_signature.chain([&mut function.attributes]).for_each(|entries| elide_entries(entries, most));
    for op in function.walk(function.body()).collect::<Vec<_>>() {
        elide_entries(function.op_attributes_mut(op), most);
        let mut properties = function.kind(op).properties();
        elide_entries(&mut properties, most);
        let kind = match function.kind(op) {
            OpKind::Unknown(op) => Some(hlo_ir::ops::Unknown { properties, ..(**op).clone() }.into()),
            known => known.spec().and_then(|spec| (spec.build)(&mut properties).ok()),
        };
        kind.into_iter().for_each(|kind: OpKind| function.set_kind(op, kind));
    }
}

fn elide_entries(entries: &mut Dictionary, most: usize) {
    entries.values_mut().for_each(|value| elide(value, most));
}

fn elide(attribute: &mut Attribute, most: usize) {
    match attribute {
        // As upstream, a resource stays.
        Attribute::Dense(literal) if literal.spelling().is_some_and(|spelling| spelling.starts_with(OPENING)) => {}
        Attribute::Dense(literal) if literal.len() > most && literal.as_splat().is_none() => {
            *literal = literal.clone().spelt(format!("{OPENING}__elided__>"));
        }
        Attribute::List(items) => items.iter_mut().for_each(|item| elide(item, most)),
        Attribute::Dictionary(entries) => elide_entries(entries, most),
        _ => {}
    }
}
