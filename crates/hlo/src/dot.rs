//! A module as a graph for Graphviz.

use std::collections::BTreeSet;

use hlo_ir::{Function, Op, OpKind, Region, SideTable, Trait, Value};

use crate::Module;

/// A longer label is cut short, since Graphviz refuses very long strings.
const MAX_LINE: usize = 120;

impl Module {
    /// The graph of the module in Graphviz's DOT language. Each function, region and fusion is a cluster.
    pub fn to_dot(&self) -> String {
        let module = self.principal();
        let mut graph = Graph { module, lines: Vec::new(), edges: Vec::new(), depth: 1, items: 0 };
        let ops = module.functions().flat_map(|function| function.walk(function.body()).map(|op| function.kind(op)));
        let kernels: BTreeSet<_> = ops.filter(|kind| is_kernel(kind)).filter_map(OpKind::callee).collect();
        for function in module.functions().filter(|it| it.is_public() || !kernels.contains(it.name())) {
            graph.cluster(&[&format!("@{}", function.name())], "solid", |graph| {
                graph.region(&mut Scope { function, nodes: SideTable::default(), is_fused: false }, function.body());
            });
        }
        format!(
            "digraph {{\n  node [shape=box, fontname=Helvetica];\n{}{}}}\n",
            graph.lines.concat(),
            graph.edges.concat()
        )
    }
}

fn is_kernel(kind: &OpKind) -> bool {
    matches!(kind, OpKind::Composite(composite) if composite.is_kernel())
}

struct Graph<'m> {
    module: &'m hlo_ir::Module,
    lines: Vec<String>,
    /// They come last: an edge within a cluster would pull both its ends inside.
    edges: Vec<String>,
    depth: usize,
    /// How many nodes and clusters have a number.
    items: usize,
}

/// One drawing of a function.
struct Scope<'m> {
    function: &'m Function,
    nodes: SideTable<Value, usize>,
    is_fused: bool,
}

impl Graph<'_> {
    fn line(&mut self, text: String) {
        self.lines.push(format!("{}{text}\n", "  ".repeat(self.depth)));
    }

    fn cluster(&mut self, title: &[&str], style: &str, draw: impl FnOnce(&mut Self)) {
        self.items += 1;
        self.line(format!("subgraph cluster_{} {{", self.items));
        self.depth += 1;
        self.line(format!("label={}; style={style};", label(title)));
        draw(self);
        self.depth -= 1;
        self.line("}".to_owned());
    }

    fn node(&mut self, lines: &[&str], shape: &str, inputs: impl IntoIterator<Item = usize>) -> usize {
        self.items += 1;
        let node = self.items;
        self.line(format!("n{node} [label={}, shape={shape}];", label(lines)));
        self.edges.extend(inputs.into_iter().map(|input| format!("  n{input} -> n{node};\n")));
        node
    }

    /// Gives the node of the terminator.
    fn region(&mut self, scope: &mut Scope, region: Region) -> Option<usize> {
        let function = scope.function;
        for (place, argument) in function.arguments(region).iter().enumerate() {
            let lines = [&format!("argument {place}")[..], &function.ty(*argument).to_string()];
            scope.nodes[*argument] = self.node(&lines, "ellipse", []);
        }
        function.ops(region).map(|op| self.op(scope, op)).fold(None, |_, node| node)
    }

    fn op(&mut self, scope: &mut Scope, op: Op) -> Option<usize> {
        let (function, kind) = (scope.function, scope.function.kind(op));
        let mut inputs: Vec<usize> = function.operands(op).iter().map(|operand| scope.nodes[*operand]).collect();
        if let OpKind::Composite(composite) = kind
            && let Some(body) = self.module.function(&composite.decomposition)
            && composite.is_kernel()
            && !body.is_declaration()
            && !scope.is_fused
        {
            let mut inner = Scope { function: body, nodes: SideTable::default(), is_fused: true };
            body.arguments(body.body()).iter().zip(inputs).for_each(|(argument, node)| inner.nodes[*argument] = node);
            self.cluster(&[&composite.name, &format!("@{}", body.name())], "filled", |graph| {
                let ops = body.ops(body.body()).filter(|op| !body.kind(*op).has(Trait::Terminator));
                ops.for_each(|op| _ = graph.op(&mut inner, op));
            });
            let results = function.results(op).zip(body.returned(body.body()));
            results.for_each(|(result, returned)| scope.nodes[result] = inner.nodes[*returned]);
            return None;
        }
        let mut lines = vec![kind.name().to_owned()];
        lines.extend(detail(kind));
        for (place, region) in function.regions(op).iter().enumerate() {
            match function.combiner(*region) {
                Some(combiner) => lines.push(combiner.spec().name.to_owned()),
                None => self.cluster(&[&format!("region {place} of {}", kind.name())], "dashed", |graph| {
                    inputs.extend(graph.region(scope, *region));
                }),
            }
        }
        lines.extend(function.results(op).map(|result| function.ty(result).to_string()));
        let node = self.node(&Vec::from_iter(lines.iter().map(String::as_str)), "box", inputs);
        function.results(op).for_each(|result| scope.nodes[result] = node);
        Some(node)
    }
}

fn detail(kind: &OpKind) -> Option<String> {
    match kind {
        OpKind::Call(call) => Some(format!("@{}", call.callee)),
        OpKind::Composite(composite) => Some(composite.name.clone()),
        OpKind::CustomCall(call) => Some(format!("@{}", call.call_target_name)),
        OpKind::Compare(compare) => Some(format!("{:?}", compare.comparison_direction).to_uppercase()),
        OpKind::Constant(constant) => constant.value.as_splat().map(|_| {
            let text = hlo_syntax::print_literal(&constant.value, 1);
            text.split(" : ").next().unwrap_or_default().to_owned()
        }),
        _ => None,
    }
}

/// A quoted string in which Graphviz finds nothing but these lines of text.
fn label(lines: &[&str]) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '&' => "&amp;".to_owned(),
        _ if c.is_control() => format!("\\{}", c.escape_default()),
        _ => c.to_string(),
    };
    let escaped = lines.iter().map(|line| line.chars().take(MAX_LINE).map(escape).collect::<String>());
    format!("\"{}\"", Vec::from_iter(escaped).join("\\n"))
}
