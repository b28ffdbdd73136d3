//! Checks a program: scopes, the types of accesses, and that each layout covers its axis.

use hlo_index::{Expr, Var};
use hlo_ir::ElementType;

use super::{Axis, Combiner, Edge, Fold, Op, Program, Region, Space, StepKind, Stmt, Value};

type Verdict = Result<(), String>;

impl Program {
    pub fn verify(&self) -> Verdict {
        for step in &self.steps {
            for nest in step.kind.nests() {
                let vars = nest.grid.iter().map(|var| var.id).collect();
                Scope { vars, threads: nest.threads, ..Scope::new(self) }.body(&nest.body)?;
            }
            step.kind.regions().into_iter().try_for_each(|region| Scope::new(self).region(region))?;
            if let StepKind::Dot(dot) = &step.kind {
                dot.check(|region| region.yields.first().map(|value| self.ty(*value)))?;
            }
            let is_consistent = match &step.kind {
                StepKind::Chain(it) => it.is_consistent(),
                StepKind::Scan(it) => it.is_consistent(),
                StepKind::Sort(it) => it.is_consistent(),
                StepKind::Scatter(it) => it.is_consistent(),
                _ => true,
            };
            ensure(is_consistent, || "a step's regions and buffers do not fit its schedule".to_owned())?;
        }
        Ok(())
    }
}

#[derive(Clone)]
struct Scope<'a> {
    program: &'a Program,
    values: Vec<Value>,
    vars: Vec<u32>,
    threads: i64,
    /// The bits of a thread's number that the enclosing axes take.
    thread_bits: i64,
}

impl<'a> Scope<'a> {
    fn new(program: &'a Program) -> Self {
        Self { program, values: Vec::new(), vars: Vec::new(), threads: 1, thread_bits: 0 }
    }

    fn region(mut self, region: &Region) -> Verdict {
        self.vars.extend(region.axes.iter().map(|var| var.id));
        self.values.extend(&region.arguments);
        self.body(&region.body)?;
        self.uses(&region.yields)
    }

    fn body(&mut self, body: &[Stmt]) -> Verdict {
        body.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Verdict {
        self.uses(&stmt.operands())?;
        stmt.indices().into_iter().filter(|_| stmt.axes().is_empty()).try_for_each(|expr| self.index(expr))?;
        match stmt {
            Stmt::Let(value, op) => {
                if let Op::Load { buffer, .. } = op {
                    self.has_type(*value, self.program.buffer(*buffer).element)?;
                }
                self.values.push(*value);
            }
            Stmt::Position { var, .. } => self.vars.push(var.id),
            Stmt::Store { buffer, offset, value, .. } => {
                let (declared, reach) = (self.program.buffer(*buffer), offset.range());
                ensure(declared.space != Space::Argument, || format!("{buffer} is an argument, and is stored to"))?;
                ensure(reach.min >= 0 && reach.max < declared.len, || format!("{offset} is outside {buffer}"))?;
                self.has_type(*value, declared.element)?;
            }
            Stmt::Prefetch { .. } => {}
            Stmt::Choose { result, arms, .. } => {
                let adjoin = arms.windows(2).all(|pair| pair[0].start + pair[0].var.range.max + 1 == pair[1].start);
                ensure(adjoin && !arms.is_empty(), || format!("the arms of {result} leave a gap"))?;
                for arm in arms {
                    let mut inner = self.clone();
                    inner.vars.push(arm.var.id);
                    inner.body(&arm.body)?;
                    inner.uses(&[arm.value])?;
                    inner.has_type(arm.value, self.program.ty(*result))?;
                }
                self.values.push(*result);
            }
            Stmt::For { axes, body } => self.within(axes)?.body(body)?,
            Stmt::Reduce(reduce) => {
                let mut inner = self.within(&reduce.axes)?;
                inner.body(&reduce.body)?;
                inner.uses(&stmt.yields())?;
                reduce.folds.iter().try_for_each(|fold| self.fold(fold))?;
            }
        }
        Ok(())
    }

    fn fold(&mut self, fold: &Fold) -> Verdict {
        let count = fold.results.len();
        let fits = match &fold.combiner {
            Combiner::Op { .. } => count == 1 && (1..=2).contains(&fold.terms.len()),
            Combiner::Region(region) => {
                Self::new(self.program).region(region)?;
                [fold.terms.len(), region.yields.len(), region.arguments.len() / 2] == [count; 3]
            }
        };
        self.values.extend(&fold.results);
        ensure(fits && [0, count].contains(&fold.initial.len()), || "a fold's terms do not fit its combiner".to_owned())
    }

    fn within(&self, axes: &[Axis]) -> Result<Self, String> {
        let mut inner = self.clone();
        for axis in axes {
            let (layout, bits) = (axis.layout, axis.layout.thread_bits());
            let has_threads = layout.threads.count_ones() == 1 && bits & inner.thread_bits == 0 && bits < self.threads;
            ensure(has_threads, || format!("{axis} has no threads of its own"))?;
            let may_overlap = layout.tile() <= axis.size() && layout.threads == 1 && axis.skew == 0.into();
            ensure(axis.edge != Edge::Overlap || may_overlap, || format!("{axis} cannot overlap"))?;
            ensure(axis.edge != Edge::Skip || axis.has_whole_vectors(), || format!("{axis} cannot skip"))?;
            // A peeled nest has only some of the blocks.
            let is_covered = axis.block.as_constant().is_none() || layout.rounds >= axis.tiles();
            ensure(is_covered, || format!("{axis} is not covered"))?;
            inner.index(&axis.block)?;
            inner.index(&axis.skew)?;
            inner.thread_bits |= bits;
            inner.vars.push(axis.var.id);
        }
        Ok(inner)
    }

    fn uses(&self, values: &[Value]) -> Verdict {
        values.iter().try_for_each(|value| ensure(self.values.contains(value), || format!("{value} is not in scope")))
    }

    fn index(&self, expr: &Expr) -> Verdict {
        ensure(!expr.mentions(&|var: Var| !self.vars.contains(&var.id)), || format!("{expr} has an unknown axis"))
    }

    fn has_type(&self, value: Value, element: ElementType) -> Verdict {
        ensure(self.program.ty(value) == element, || format!("{value} is not {element}"))
    }
}

fn ensure(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}
