//! Lets a GPU fetch a dot's factors while it multiplies earlier ones.
//!
//! A factor that is a plain aligned load becomes an asynchronous copy. Any other has its loads hoisted, so that they can
//! be made a K block ahead. The epilogue's are hoisted too, so that those of several vectors are in flight together.

use hlo_fusion::{GpuTiling, Major, Side, Strided, Tiling};
use hlo_index::{Constraint, Expr, Range, Var};
use hlo_ir::Elementwise;
use hlo_target::Machine;

use crate::ir::{
    AsyncCopy, BufferId, Chain, ChainFactor, Dot, Factor, Op, Program, Region, Space, Staged, Stmt, Value,
};

/// The narrowest asynchronous copy.
const MIN_COPY_BYTES: i64 = 4;
/// The ids of a run's variables are above those of any program.
const FIRST_ID: u32 = u32::MAX - 1;

pub(super) fn run(dot: &mut Dot, program: &Program, machine: &Machine) {
    let Tiling::Gpu(tiling) = dot.tiling else { return };
    for (side, factor) in [0, 1, 1].into_iter().zip(dot.factors.iter_mut().chain(&mut dot.twin)) {
        let (region, bytes) = (&factor.element.compute, tiling.arithmetic.factor_bytes());
        let along = region.axes[tiling.majors[side].axis()];
        let widest =
            (machine.vector_bytes / bytes).min(tiling.lines(Side::BOTH[side]) * tiling.depth / tiling.threads());
        let runs = (0..=widest.ilog2().min((along.range.max + 1).trailing_zeros())).map(|power| Run {
            along,
            lanes: 1 << power,
            program,
            machine,
        });
        // Of those that need the fewest accesses, the narrowest coalesces best.
        let run = runs.min_by_key(|run| run.accesses(region) * (widest / run.lanes)).expect("one lane always fits");
        let can_copy = machine.has_async_copies && run.lanes * bytes >= MIN_COPY_BYTES;
        factor.lanes = run.lanes;
        factor.copy = plain_load(region, region.yields[0]).filter(|copy| can_copy && run.is_one_copy(copy));
        if factor.copy.is_none() {
            factor.element = hoist_loads(region);
        }
    }
    dot.epilogue = hoist_loads(&dot.epilogue.compute);
    if tiling.is_persistent {
        use_tensor_copies(dot, tiling, program);
    }
}

/// The schedule has seen each factor only through its views. If the loads are less plain than that, threads copy them.
fn use_tensor_copies(dot: &mut Dot, tiling: GpuTiling, program: &Program) {
    let copy = |(factor, side, _): (&Factor, Side, i64)| {
        factor.copy.as_ref().and(tensor_copy(&factor.element.compute, tiling.majors[side as usize], program))
    };
    match dot.all_factors().map(copy).collect::<Option<Vec<_>>>() {
        Some(copies) => {
            dot.factors.iter_mut().chain(&mut dot.twin).zip(copies).for_each(|(it, copy)| it.copy = Some(copy))
        }
        None => dot.tiling = Tiling::Gpu(tiling.without_tma()),
    }
}

/// What `region` yields, if TMA can address that.
fn tensor_copy(region: &Region, major: Major, program: &Program) -> Option<AsyncCopy> {
    let copy = plain_load(region, region.yields[0]).filter(|it| it.constraints.is_empty())?;
    let buffer = Some(program.buffer(copy.buffer)).filter(|it| it.space == Space::Argument)?;
    Some(AsyncCopy {
        strided: Some(Strided::of(&copy.offset, &region.axes, major, buffer.element.bytes() as i64)?),
        ..copy
    })
}

/// A chain's factors are read along whichever axis takes fewer accesses.
pub(super) fn run_on_chain(chain: &mut Chain, program: &Program, machine: &Machine) {
    for ChainFactor { factor, major } in chain.factors_mut() {
        if machine.warp == 1 {
            let [along_lines, along_depths] = [1, 2].map(|axis| gathers(&factor.element.compute, axis));
            *major = if along_lines < along_depths { Major::Mn } else { Major::K };
            continue;
        }
        let region = &factor.element.compute;
        let bytes = program.ty(region.yields[0]).bytes() as i64;
        let widest = machine.vector_bytes / bytes;
        let runs = [Major::K, Major::Mn].into_iter().flat_map(|major| {
            let along = region.axes[major.axis()];
            let powers = 0..=widest.ilog2().min((along.range.max + 1).trailing_zeros());
            powers.map(move |power| (major, Run { along, lanes: 1 << power, program, machine }))
        });
        let run;
        (*major, run) =
            runs.min_by_key(|(_, run)| run.accesses(region) * (widest / run.lanes)).expect("one lane always fits");
        let can_copy = machine.has_async_copies && *major == Major::K && bytes * run.lanes >= MIN_COPY_BYTES;
        factor.copy = plain_load(region, region.yields[0]).filter(|copy| can_copy && run.is_one_copy(copy));
        factor.lanes = run.lanes;
    }
    if !chain.tiling.is_specialised {
        return;
    }
    let copies = chain.column_factors().map(|it| tensor_copy(&it.factor.element.compute, it.major, program));
    match copies.collect::<Option<Vec<_>>>() {
        Some(copies) => {
            let outer = chain.sinks.iter_mut().flat_map(|sink| &mut sink.factor);
            let factors = chain.inner.iter_mut().map(|[_, columns]| columns).chain(outer);
            factors.zip(copies).for_each(|(it, copy)| it.factor.copy = Some(copy));
        }
        None => chain.tiling = chain.tiling.in_lockstep(),
    }
}

/// How many loads of `region` are neither uniform nor contiguous along an axis.
fn gathers(region: &Region, axis: usize) -> usize {
    let (along, mut count) = (region.axes[axis], 0);
    let moves = |offset: &Expr| offset.mentions(&|var| var == along);
    Stmt::walk(&region.body, &mut |stmt| {
        let is_gathered = |(_, offset): (_, &Expr)| moves(offset) && moves(&(offset.clone() - Expr::from(along)));
        count += usize::from(along.range.max == 0 || stmt.access().is_some_and(is_gathered));
    });
    count
}

/// The neighbouring positions along an axis that one thread takes at once.
struct Run<'a> {
    along: Var,
    lanes: i64,
    program: &'a Program,
    machine: &'a Machine,
}

impl Run<'_> {
    /// `expr` in terms of a run and a lane in it; and that lane.
    fn spread(&self, expr: &Expr) -> (Expr, Var) {
        let run = Var { id: FIRST_ID, range: Range::below((self.along.range.max + 1) / self.lanes) };
        let lane = Var { id: FIRST_ID + 1, range: Range::below(self.lanes) };
        let position = Expr::from(run) * self.lanes + Expr::from(lane);
        (expr.substitute(&mut |var| if var == self.along { position.clone() } else { var.into() }), lane)
    }

    fn is_uniform(&self, expr: &Expr) -> bool {
        let (expr, lane) = self.spread(expr);
        !expr.mentions(&|var| var == lane)
    }

    /// How many of its elements each access of a load at `offset` gives.
    fn width(&self, buffer: BufferId, offset: &Expr) -> i64 {
        let (offset, lane) = self.spread(offset);
        let (start, bytes) = (offset - Expr::from(lane), self.program.buffer(buffer).element.bytes() as i64);
        let widest = self.lanes.min(self.machine.vector_bytes / bytes);
        if start.mentions(&|var| var == lane) { 1 } else { start.alignment(widest) }
    }

    fn accesses(&self, region: &Region) -> i64 {
        let mut count = 0;
        Stmt::walk(&region.body, &mut |stmt| {
            let Some((buffer, offset)) = stmt.access() else { return };
            count += if self.is_uniform(offset) { 1 } else { self.lanes / self.width(buffer, offset) };
        });
        count
    }

    fn is_one_copy(&self, AsyncCopy { buffer, offset, constraints, .. }: &AsyncCopy) -> bool {
        self.width(*buffer, offset) == self.lanes
            && self.program.buffer(*buffer).len >= self.lanes
            && constraints.iter().all(|constraint| self.is_uniform(&constraint.expr))
    }
}

/// `value` as a load under a mask, if it is no more than that and depends on no data for its position.
fn plain_load(region: &Region, value: Value) -> Option<AsyncCopy> {
    let op = |value: Value| {
        region.body.iter().find_map(|stmt| match stmt {
            Stmt::Let(defined, op) if *defined == value => Some(op),
            _ => None,
        })
    };
    let is_direct = |expr: &Expr| !expr.mentions(&|var| !region.axes.contains(&var));
    match op(value)? {
        Op::Load { buffer, offset } if is_direct(offset) => {
            Some(AsyncCopy { buffer: *buffer, offset: offset.clone(), constraints: Vec::new(), strided: None })
        }
        Op::Elementwise { op: Elementwise::Select, operands, .. } => {
            let (Op::Mask(mask), Op::Constant(outside)) = (op(operands[0])?, op(operands[2])?) else { return None };
            let is_plain = outside.bits() == 0 && mask.iter().all(|Constraint { expr, .. }| is_direct(expr));
            let mut copy = plain_load(region, operands[1]).filter(|_| is_plain)?;
            copy.constraints.extend(mask.iter().cloned());
            Some(copy)
        }
        _ => None,
    }
}

/// Loads inside a branch or a loop of the region stay there.
fn hoist_loads(region: &Region) -> Staged {
    let is_load = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, Op::Load { .. }));
    let is_store = |stmt: &Stmt| matches!(stmt, Stmt::Store { .. });
    let (body, needed) = slice(&region.body, &region.yields, is_load, is_store);
    let loaded = region.body.iter().filter(|stmt| is_load(stmt)).flat_map(Stmt::results);
    let yields = Vec::from_iter(loaded.filter(|value| needed.contains(value)));
    let (loads, needed) = slice(&region.body, &yields, |_| false, |_| false);
    // A position may be computed from the accumulator.
    if region.arguments.iter().any(|argument| needed.contains(argument)) {
        return region.clone().into();
    }
    let compute = Region { arguments: [&region.arguments[..], &yields].concat(), body, ..region.clone() };
    Staged { loads: Region { axes: region.axes.clone(), arguments: Vec::new(), body: loads, yields }, compute }
}

/// The statements that `roots` and those that are `kept` depend on, short of any that is `given`; and all that they read.
fn slice(
    body: &[Stmt],
    roots: &[Value],
    given: impl Fn(&Stmt) -> bool,
    kept: impl Fn(&Stmt) -> bool,
) -> (Vec<Stmt>, Vec<Value>) {
    let (mut values, mut vars, mut live) = (roots.to_vec(), Vec::new(), Vec::new());
    for stmt in body.iter().rev().filter(|stmt| !given(stmt)) {
        let is_read =
            stmt.results().iter().any(|it| values.contains(it)) || stmt.vars().iter().any(|it| vars.contains(&it.id));
        if is_read || kept(stmt) {
            Stmt::walk(std::slice::from_ref(stmt), &mut |stmt| {
                values.extend(stmt.operands().into_iter().chain(stmt.yields()));
                stmt.indices().into_iter().for_each(|expr| expr.for_each_var(&mut |var| vars.push(var.id)));
            });
            live.push(stmt.clone());
        }
    }
    live.reverse();
    (live, values)
}
