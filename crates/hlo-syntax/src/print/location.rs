//! `loc(...)`, with the aliases and the numbering that upstream MLIR gives.
//!
//! The module is written twice: once to meet its locations in order, and again when each has its number.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hlo_ir::{Location, OriginKind, Span};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::text::{Text, put, quoted, written};

/// What printing locations needs.
#[derive(Clone, Copy)]
pub struct DebugInfo<'a> {
    /// The name and the text of what was parsed, which place each op that has no `loc(...)` of its own.
    pub file: &'a str,
    pub source: &'a str,
    /// Whether to spell out each location where it is used, with no aliases.
    pub is_inline: bool,
}

pub(super) struct Locations<'a> {
    info: DebugInfo<'a>,
    line_starts: LineStarts<'a>,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    /// Each distinct location, after those inside it.
    nodes: IndexSet<Node, FxBuildHasher>,
    by_address: FxHashMap<usize, usize>,
    /// The nodes that an argument uses. Their aliases come before the module, and the rest after it.
    early: FxHashSet<usize>,
    /// Of each node's alias.
    numbers: Vec<usize>,
}

/// Each child follows a piece of text, and `tail` follows them all.
#[derive(PartialEq, Eq, Hash)]
struct Node {
    children: Vec<(String, usize)>,
    tail: String,
    depth: usize,
}

impl<'a> Locations<'a> {
    pub fn new(info: DebugInfo<'a>) -> Self {
        Self { info, line_starts: LineStarts::of(info.source), table: Mutex::default() }
    }

    /// ` loc(#alias)`. The location counts as met now, though the text is for the end of the op.
    pub fn trailing(&self, location: &Location) -> String {
        let table = &mut *self.table();
        let node = self.intern(location, table);
        written(|out: &mut String| put!(out, " loc(", self.reference(table, node), ")"))
    }

    /// ` loc(...)` for an argument, where upstream spells out the first level.
    pub fn of_argument(&self, location: &Location) -> String {
        let table = &mut *self.table();
        let node = self.intern(location, table);
        let mut pending = vec![node];
        while let Some(early) = pending.pop() {
            if table.early.insert(early) {
                pending.extend(table.nodes[early].children.iter().map(|(_, child)| child));
            }
        }
        written(|out: &mut String| put!(out, " loc(", self.spelling(table, node), ")"))
    }

    /// Numbers the locations met so far. Gives the definitions that go before the module, and those that go after it.
    pub fn define_aliases(&self) -> [String; 2] {
        let (table, mut definitions) = (&mut *self.table(), [String::new(), String::new()]);
        if self.info.is_inline {
            return definitions;
        }
        let mut order: Vec<usize> = (0..table.nodes.len()).collect();
        order.sort_by_key(|node| table.nodes[*node].depth);
        table.numbers = vec![0; order.len()];
        for (number, node) in order.into_iter().enumerate() {
            table.numbers[node] = number;
            let out = &mut definitions[usize::from(!table.early.contains(&node))];
            put!(out, self.reference(table, node), " = loc(", self.spelling(table, node), ")\n");
        }
        definitions
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reference(&self, table: &Table, node: usize) -> impl Text {
        move |out: &mut String| match table.numbers.get(node) {
            _ if self.info.is_inline => self.spell(table, node, out),
            None | Some(0) => put!(out, "#loc"),
            Some(number) => put!(out, "#loc", *number),
        }
    }

    fn spelling(&self, table: &Table, node: usize) -> impl Text {
        move |out: &mut String| self.spell(table, node, out)
    }

    fn spell(&self, table: &Table, node: usize, out: &mut String) {
        let Node { children, tail, .. } = &table.nodes[node];
        children.iter().for_each(|(before, child)| put!(out, before.as_str(), self.reference(table, *child)));
        put!(out, tail.as_str());
    }

    fn intern(&self, location: &Location, table: &mut Table) -> usize {
        let Some(origin) = &location.origin else { return table.add(Vec::new(), self.place_in_source(location.span)) };
        if let Some(known) = table.by_address.get(&Arc::as_ptr(origin).addr()) {
            return *known;
        }
        let node = match &origin.kind {
            OriginKind::Unknown => table.add(Vec::new(), "unknown".into()),
            OriginKind::File { name, start, end } => table.add(Vec::new(), file_range(name, *start, *end)),
            OriginKind::Name { name, child: None } => table.add(Vec::new(), written(quoted(name))),
            OriginKind::Name { name, child: Some(child) } => {
                let child = self.intern(child, table);
                table.add(vec![(written(quoted(name)) + "(", child)], ")".into())
            }
            OriginKind::CallSite { callee, caller } => {
                let (callee, caller) = (self.intern(callee, table), self.intern(caller, table));
                table.add(vec![("callsite(".into(), callee), (" at ".into(), caller)], ")".into())
            }
            OriginKind::Fused { metadata, parts } => {
                let parts: IndexSet<usize> = parts.iter().map(|part| self.intern(part, table)).collect();
                let opening = metadata.as_ref().map_or("fused[".into(), |value| format!("fused<{}>[", written(value)));
                let separators = [opening].into_iter().chain(std::iter::repeat(", ".into()));
                match metadata {
                    None if parts.len() == 1 => parts[0],
                    _ => table.add(separators.zip(parts).collect(), "]".into()),
                }
            }
        };
        table.by_address.insert(Arc::as_ptr(origin).addr(), node);
        node
    }

    fn place_in_source(&self, span: Span) -> String {
        let place = self.line_starts.line_and_column(span);
        place.map_or_else(|| "unknown".into(), |place| file_range(self.info.file.as_bytes(), place, place))
    }
}

/// Places spans in the text that a module was read from.
pub struct LineStarts<'a> {
    source: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineStarts<'a> {
    pub fn of(source: &'a str) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at + 1);
        Self { source, starts: [0].into_iter().chain(after_breaks).collect() }
    }

    pub fn line_and_column(&self, span: Span) -> Option<(u32, u32)> {
        let before = self.source.get(..span.start as usize).filter(|_| span != Span::default())?;
        // The span of a generic op leaves out its quotes.
        let start = before.strip_suffix('"').unwrap_or(before).len();
        let line = self.starts.partition_point(|line_start| *line_start <= start);
        Some((line as u32, (start - self.starts[line - 1] + 1) as u32))
    }
}

impl Table {
    fn add(&mut self, children: Vec<(String, usize)>, tail: String) -> usize {
        let depth = children.iter().map(|(_, child)| self.nodes[*child].depth + 1).max().unwrap_or(0);
        self.nodes.insert_full(Node { children, tail, depth }).0
    }
}

/// `loc(...)` with no alias in it.
pub fn spell_location(location: &Location) -> String {
    Locations::new(DebugInfo { file: "", source: "", is_inline: true }).trailing(location).trim_start().to_owned()
}

fn file_range(name: &[u8], start: (u32, u32), end: (u32, u32)) -> String {
    written(|out: &mut String| {
        put!(out, quoted(name), ":", start.0, ":", start.1);
        if end.0 != start.0 {
            put!(out, " to ", end.0, ":", end.1);
        } else if end.1 != start.1 {
            put!(out, " to :", end.1);
        }
    })
}
