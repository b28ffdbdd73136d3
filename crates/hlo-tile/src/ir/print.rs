//! A program as text, for people and tests to read.

use std::fmt::{self, Display, Formatter};

use super::{Axis, BufferId, Combiner, Dot, Fold, Nest, Op, Program, Region, Space, StepKind, Stmt, Value};

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

impl Display for BufferId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl Display for Axis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (layout, is_ragged) = (self.layout, self.size() % self.layout.tile() != 0 || self.skew != 0.into());
        let counts = [
            (if self.is_unrolled { "unrolled" } else { "rounds" }, layout.rounds),
            ("repeats", layout.repeats),
            ("threads", layout.threads),
            ("lanes", layout.lanes),
        ];
        let words = (self.block != 0.into()).then(|| format!("block {}", self.block)).into_iter();
        let words = words
            .chain(counts.iter().filter(|(_, count)| *count > 1).map(|(name, count)| format!("{name} {count}")))
            .chain(layout.is_ordered.then(|| "ordered".to_owned()))
            .chain(is_ragged.then(|| format!("{:?}", self.edge).to_lowercase()))
            .chain((self.skew != 0.into()).then(|| format!("skew {}", self.skew)));
        write!(f, "v{} < {} [{}]", self.var.id, self.size(), list(words))
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (name, operands) = (|op: &hlo_ir::Elementwise| short(op.spec().name), list(self.operands()));
        match self {
            Self::Constant(value) if value.ty().is_complex() => {
                write!(f, "({:?}, {:?})", value.parts().0.to_f64(), value.parts().1.to_f64())
            }
            Self::Constant(value) if value.ty().is_float() => write!(f, "{:?}", value.to_f64()),
            Self::Constant(value) => write!(f, "{}", value.to_int()),
            Self::Index(expr) => write!(f, "index {expr}"),
            Self::Mask(constraints) => write!(f, "mask {}", list(constraints)),
            Self::Load { buffer, offset } => write!(f, "load {buffer}[{offset}]"),
            Self::Elementwise { op, is_rounded: true, .. } => write!(f, "{} {operands}", name(op)),
            Self::Elementwise { op, .. } => write!(f, "{} {operands} unrounded", name(op)),
            Self::NaturalDivision(op, _) => write!(f, "{} {operands} natural", name(op)),
            Self::Compare(compare, _) => write!(f, "compare {} {operands}", compare.comparison_direction.name()),
            Self::ReducePrecision(to, _) => {
                write!(f, "reduce_precision {operands} to e{}m{}", to.exponent_bits, to.mantissa_bits)
            }
            Self::Bitcast(_) => write!(f, "bitcast {operands}"),
            Self::Piece(_, number) => write!(f, "piece {number} of {operands}"),
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { program: self, f, depth: 0 };
        printer.block("", |printer| {
            for (buffer, number) in self.buffers.iter().zip(0..) {
                let space = match buffer.space {
                    Space::Argument => "argument",
                    Space::Result => "result",
                    Space::Scratch { .. } => "scratch",
                    Space::Shared => "shared",
                };
                printer.line(format_args!("{space} {}: {}[{}]", BufferId(number), buffer.element, buffer.len))?;
            }
            self.steps.iter().try_for_each(|step| {
                printer.block(format_args!("step with i{} indices ", step.index_bits), |printer| match &step.kind {
                    StepKind::Nests(nests) => nests.iter().try_for_each(|nest| printer.nest(nest)),
                    StepKind::Dot(dot) => printer.dot(dot),
                    StepKind::Chain(it) => printer.with_regions(&it.heading(), &it.regions()),
                    StepKind::Scan(it) => printer.with_regions(&it.heading(), &it.regions()),
                    StepKind::Sort(it) => printer.with_regions(&it.heading(), &it.regions()),
                    StepKind::Scatter(it) => printer.with_regions(&it.heading(), &it.regions()),
                })
            })
        })
    }
}

impl Program {
    /// The tiles of its products, and the loops of its nests that are not serial, in one line.
    pub fn headings(&self) -> String {
        let mut all = Vec::new();
        for step in &self.steps {
            match &step.kind {
                StepKind::Dot(dot) => all.push(dot.to_string()),
                StepKind::Chain(chain) => all.extend(chain.heading()),
                _ => {}
            }
            for nest in step.kind.nests() {
                Stmt::walk(&nest.body, &mut |stmt| {
                    let spread = stmt.axes().iter().filter(|axis| axis.layout.tile() > 1 || axis.block != 0.into());
                    all.extend(spread.map(Axis::to_string));
                });
            }
        }
        all.dedup();
        list(all)
    }
}

pub(super) struct Printer<'a, 'f> {
    program: &'a Program,
    f: &'a mut Formatter<'f>,
    depth: usize,
}

impl Printer<'_, '_> {
    pub fn line(&mut self, text: impl Display) -> fmt::Result {
        writeln!(self.f, "{:indent$}{text}", "", indent = 2 * self.depth)
    }

    pub fn block(&mut self, head: impl Display, fill: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        self.line(format_args!("{head}{{"))?;
        self.depth += 1;
        fill(self)?;
        self.depth -= 1;
        self.line("}")
    }

    pub fn region(&mut self, name: &str, region: &Region) -> fmt::Result {
        let axes = region.axes.iter().map(|var| format!("v{} < {}", var.id, var.range.max + 1));
        let parameters = list(axes.chain(region.arguments.iter().map(|value| self.typed(*value))));
        self.block(format_args!("{name}({parameters}) "), |printer| {
            printer.body(&region.body)?;
            if region.yields.is_empty() { Ok(()) } else { printer.line(format_args!("yield {}", list(&region.yields))) }
        })
    }

    /// An op with an algorithm of its own. The lines of `heading` after the first give its schedule.
    fn with_regions(&mut self, heading: &[String], regions: &[(&str, &Region)]) -> fmt::Result {
        self.block(format_args!("{} ", heading[0]), |printer| {
            heading[1..].iter().try_for_each(|line| printer.line(line))?;
            regions.iter().try_for_each(|(name, region)| printer.region(name, region))
        })
    }

    pub fn nest(&mut self, nest: &Nest) -> fmt::Result {
        let grid = list(nest.grid.iter().map(|var| format!("v{} in [{}, {}]", var.id, var.range.min, var.range.max)));
        self.block(format_args!("grid({grid}) threads {} ", nest.threads), |printer| printer.body(&nest.body))
    }

    fn dot(&mut self, dot: &Dot) -> fmt::Result {
        self.block(format_args!("{dot} "), |printer| {
            let factors = ["left", "right", "twin"].into_iter().zip(dot.all_factors().map(|it| Some(it.0)));
            for ((name, factor), staged) in factors.chain([("epilogue", None)]).zip(dot.stages()) {
                if let Some(lanes) = factor.map(|factor| factor.lanes).filter(|lanes| *lanes > 1) {
                    printer.line(format_args!("{name} lanes {lanes}"))?;
                }
                if let Some(copy) = factor.and_then(|factor| factor.copy.as_ref()) {
                    let mask = String::from_iter(copy.constraints.iter().map(|it| format!(" if {it}")));
                    let kind = if copy.strided.is_some() { "tensor" } else { "async" };
                    printer.line(format_args!("{name} {kind} copy {}[{}]{mask}", copy.buffer, copy.offset))?;
                }
                if !staged.loads.yields.is_empty() {
                    printer.region(&format!("{name} ahead"), &staged.loads)?;
                }
                printer.region(name, &staged.compute)?;
            }
            Ok(())
        })
    }

    fn body(&mut self, body: &[Stmt]) -> fmt::Result {
        body.iter().try_for_each(|stmt| match stmt {
            Stmt::Let(value, op) => self.line(format_args!("{} = {op}", self.typed(*value))),
            Stmt::Position { var, value, known } => {
                let known = known
                    .as_ref()
                    .map(|it| format!(" known in [{}, {}]", it.range.min, it.range.max))
                    .unwrap_or_default();
                self.line(format_args!("v{} = clamp {value} to [0, {}]{known}", var.id, var.range.max))
            }
            Stmt::Store { buffer, offset, value, is_streaming } => self
                .line(format_args!("{} {buffer}[{offset}], {value}", if *is_streaming { "stream" } else { "store" })),
            Stmt::Prefetch { buffer, offset } => self.line(format_args!("prefetch {buffer}[{offset}]")),
            Stmt::Choose { result, position, arms } => {
                self.block(format_args!("{} = choose {position} ", self.typed(*result)), |printer| {
                    arms.iter().try_for_each(|arm| {
                        let head = format!("v{} < {} from {} ", arm.var.id, arm.var.range.max + 1, arm.start);
                        printer.block(head, |printer| {
                            printer.body(&arm.body)?;
                            printer.line(format_args!("yield {}", arm.value))
                        })
                    })
                })
            }
            Stmt::For { axes, body } => self.block(format_args!("for {} ", list(axes)), |printer| printer.body(body)),
            Stmt::Reduce(reduce) => self.block(format_args!("reduce {} ", list(&reduce.axes)), |printer| {
                printer.body(&reduce.body)?;
                reduce.folds.iter().try_for_each(|fold| printer.fold(fold))
            }),
        })
    }

    fn fold(&mut self, fold: &Fold) -> fmt::Result {
        let results = list(fold.results.iter().map(|result| self.typed(*result)));
        let mask = fold.mask.map(|mask| format!(" where {mask}")).unwrap_or_default();
        let initial = if fold.initial.is_empty() { String::new() } else { format!(" from {}", list(&fold.initial)) };
        let head = format!("{results} = fold {}{mask}{initial} by ", list(&fold.terms));
        match &fold.combiner {
            Combiner::Op { .. } if fold.terms.len() > 1 => self.line(head + "fma"),
            Combiner::Op { op, .. } => self.line(head + short(op.spec().name)),
            Combiner::Region(region) => self.region(&head, region),
        }
    }

    fn typed(&self, value: Value) -> String {
        format!("{value}: {}", self.program.ty(value))
    }
}

fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
