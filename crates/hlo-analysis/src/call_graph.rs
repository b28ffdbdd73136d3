//! The order in which functions call each other.

use hlo_ir::{Function, Module, Symbol};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Reference, for_each_reference};

/// Functions that all reach each other. Without recursion, that is one function.
pub struct CallGroup<'m> {
    pub functions: Vec<&'m Function>,
    pub is_recursive: bool,
}

/// Every function, with each group after those that it calls or names.
pub fn call_groups(module: &Module) -> Vec<CallGroup<'_>> {
    groups_along(module, |_, _| true)
}

/// The functions that never return, since calls outside any branch or loop lead round in a circle.
pub fn endless_recursions(module: &Module) -> FxHashSet<&Symbol> {
    let is_certain = |caller: &Function, reference| matches!(reference, Reference::Call(op) if caller.parent(op) == Some(caller.body()));
    let mut endless = FxHashSet::default();
    for CallGroup { functions, is_recursive } in groups_along(module, is_certain) {
        let mut callees = functions[0].ops(functions[0].body()).filter_map(|op| functions[0].kind(op).callee());
        if is_recursive || callees.any(|callee| endless.contains(callee)) {
            endless.extend(functions.iter().map(|function| function.name()));
        }
    }
    endless
}

fn groups_along(module: &Module, follows: impl Fn(&Function, Reference) -> bool) -> Vec<CallGroup<'_>> {
    let mut graph = DiGraph::<&Function, ()>::new();
    let nodes: FxHashMap<&str, NodeIndex> =
        module.functions().map(|function| (&**function.name(), graph.add_node(function))).collect();
    for caller in module.functions() {
        for_each_reference(module, caller, &mut |callee, reference| {
            if follows(caller, reference) {
                graph.add_edge(nodes[&**caller.name()], nodes[&**callee.name()], ());
            }
        });
    }
    let group = |members: Vec<NodeIndex>| CallGroup {
        is_recursive: members.len() > 1 || graph.contains_edge(members[0], members[0]),
        functions: members.iter().map(|node| graph[*node]).collect(),
    };
    kosaraju_scc(&graph).into_iter().map(group).collect()
}
