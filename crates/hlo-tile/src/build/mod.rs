//! Writes the tile IR for a fusion. Any value is computed at any index, once in each scope.

mod chain;
mod dot;
mod element;
mod fold;
mod movement;
mod nest;
mod standalone;

use hlo_analysis::Ranges;
use hlo_fusion::{Contraction, Reuse, Schedule, Section, element_count};
use hlo_index::{Expr, Range, Var, delinearize};
use hlo_ir::{self as ir, ElementType, FpMode, Function};
use hlo_target::Target;
use rustc_hash::FxHashMap;

use crate::ir::{Buffer, BufferId, Op, Program, Region, Space, Step, StepKind, Stmt, Value};

/// Each scratch buffer starts on a cache line.
const SCRATCH_ALIGN_WORDS: u64 = 16;

/// The program that computes `sections` of `function`, fitted to `target`.
///
/// The caller passes one buffer as the argument and the result of each of `reuses`.
pub fn build(function: &Function, sections: &[Section], reuses: &[Reuse], target: Target, fp: FpMode) -> Program {
    let (mut builder, mut loops) = (Builder::new(function, reuses, fp), Vec::new());
    for Section { results, schedule } in sections {
        match schedule {
            Schedule::Nest(nest) if nest.stages.passes.is_empty() => loops.extend(builder.nests(nest, results)),
            Schedule::Nest(nest) => {
                builder.nests(nest, results).into_iter().for_each(|nest| builder.push_step(StepKind::Nests(vec![nest])))
            }
            Schedule::Matmul(matmul) => builder.dot(matmul, results),
            Schedule::Chain(chain) => builder.chain(chain),
            Schedule::Standalone(op, schedule, _) => builder.standalone(*op, (**schedule).clone()),
            Schedule::SliceUpdates(..) => {}
        }
    }
    // Plain loops share a launch.
    if !loops.is_empty() {
        builder.push_step(StepKind::Nests(loops));
    }
    if let Some(Section { schedule: Schedule::SliceUpdates(slices, _), .. }) = sections.last() {
        builder.update_slices(slices);
    }
    let mut program = builder.finish();
    crate::run_passes(&mut program, &target.machine());
    debug_assert_eq!(program.verify(), Ok(()), "{program}");
    program
}

pub struct Builder<'f> {
    pub function: &'f Function,
    reuses: &'f [Reuse],
    program: Program,
    scopes: Vec<Scope>,
    /// The scopes before this one are outside the innermost region, and hidden from it.
    first_visible: usize,
    vars: u32,
    ranges: Ranges,
    /// Whether a narrow float may skip its rounding. Only the factor of a dot is ever computed in several kernels, where
    /// its readers could see different bits.
    may_skip_rounding: bool,
}

#[derive(Default)]
struct Scope {
    body: Vec<Stmt>,
    computed: FxHashMap<(ir::Value, Vec<Expr>), Value>,
    /// Each at one row-major position, or wherever it is read.
    supplied: FxHashMap<ir::Value, (Option<Expr>, Value)>,
    positions: FxHashMap<(Value, i64), Var>,
}

impl<'f> Builder<'f> {
    /// `function` has passed [`check_kernel`](hlo_fusion::check_kernel).
    pub fn new(function: &'f Function, reuses: &'f [Reuse], fp: FpMode) -> Self {
        let declare = |space: Space| {
            move |value: &ir::Value| Buffer {
                space,
                element: function.tensor_type(*value).element(),
                len: element_count(function, *value),
            }
        };
        let arguments = function.arguments(function.body()).iter().map(declare(Space::Argument));
        let buffers = arguments.chain(function.returned(function.body()).iter().map(declare(Space::Result))).collect();
        let is_dot = |op| Contraction::of(function, op).is_some_and(|it| it.is_dot());
        Self {
            function,
            reuses,
            program: Program { buffers, scratch_words: 0, types: Vec::new(), steps: Vec::new(), fp },
            scopes: Vec::new(),
            first_visible: 0,
            vars: 0,
            ranges: Ranges::of_function(function),
            may_skip_rounding: fp == FpMode::Fast && !function.ops(function.body()).any(is_dot),
        }
    }

    pub fn finish(self) -> Program {
        self.program
    }

    pub fn push_step(&mut self, kind: StepKind) {
        self.program.steps.push(Step { kind, index_bits: 64 });
    }

    pub fn results(&self) -> &'f [ir::Value] {
        self.function.returned(self.function.body())
    }

    /// The buffer from which the argument at `place` is read. Through its own, a load could move past the store.
    fn argument_buffer(&self, place: usize) -> BufferId {
        let reuse = self.reuses.iter().find(|it| it.argument == place);
        reuse.map_or(BufferId(place as u32), |it| self.result_buffer(it.result))
    }

    /// The buffer of the result at `place`.
    pub fn result_buffer(&self, place: usize) -> BufferId {
        BufferId((self.function.arguments(self.function.body()).len() + place) as u32)
    }

    pub fn scratch(&mut self, element: ElementType, len: i64) -> BufferId {
        let first_word = (self.program.scratch_words as u64).next_multiple_of(SCRATCH_ALIGN_WORDS) as i64;
        self.program.scratch_words = first_word + len * element.bytes().div_ceil(4) as i64;
        self.buffer(Buffer { space: Space::Scratch { first_word }, element, len })
    }

    pub fn buffer(&mut self, buffer: Buffer) -> BufferId {
        self.program.buffers.push(buffer);
        BufferId(self.program.buffers.len() as u32 - 1)
    }

    /// A new variable, from zero to below `size`.
    pub fn var(&mut self, size: i64) -> Var {
        self.vars += 1;
        Var { id: self.vars - 1, range: Range::below(size) }
    }

    /// A region over axes of these `sizes`, with arguments of these types. `fill` gives what it yields.
    pub fn region(
        &mut self,
        sizes: &[i64],
        arguments: &[ElementType],
        fill: impl FnOnce(&mut Self, &[Expr], &[Value]) -> Vec<Value>,
    ) -> Region {
        let axes = Vec::from_iter(sizes.iter().map(|size| self.var(*size)));
        let arguments = Vec::from_iter(arguments.iter().map(|element| self.value(*element)));
        let (index, outer) = (Vec::from_iter(axes.iter().map(|var| Expr::from(*var))), self.first_visible);
        self.first_visible = self.scopes.len();
        let (body, yields) = self.scoped(|builder| fill(builder, &index, &arguments));
        self.first_visible = outer;
        Region { axes, arguments, body, yields }
    }

    /// A region that gives the elements of `values`, which have one shape, at an index into that.
    pub fn elements(&mut self, values: &[ir::Value]) -> Region {
        self.region(self.shape(values[0]), &[], |builder, index, _| {
            values.iter().map(|value| builder.element(*value, index)).collect()
        })
    }

    /// The body of an op, such as a comparator, as a region with the same arguments.
    pub fn body(&mut self, body: ir::Region) -> Region {
        let types = Vec::from_iter(self.function.arguments(body).iter().map(|value| self.element_type(*value)));
        self.region(&[], &types, |builder, _, arguments| builder.call(body, arguments))
    }

    /// The statements that `fill` writes. What they define is forgotten afterwards.
    pub fn scoped<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> (Vec<Stmt>, T) {
        self.scopes.push(Scope::default());
        let outcome = fill(self);
        (self.scopes.pop().unwrap_or_default().body, outcome)
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.scope().body.push(stmt);
    }

    pub fn value(&mut self, element: ElementType) -> Value {
        self.program.types.push(element);
        Value(self.program.types.len() as u32 - 1)
    }

    pub fn op(&mut self, op: Op, element: ElementType) -> Value {
        let value = self.value(element);
        self.push(Stmt::Let(value, op));
        value
    }

    pub fn load(&mut self, buffer: BufferId, offset: Expr) -> Value {
        self.op(Op::Load { buffer, offset }, self.program.buffer(buffer).element)
    }

    pub fn store(&mut self, buffer: BufferId, offset: Expr, value: Value) {
        self.push(Stmt::Store { buffer, offset, value, is_streaming: false });
    }

    /// Computes and stores the elements at a row-major `position` of the results at `places`.
    pub fn store_results(&mut self, places: &[usize], position: &Expr) {
        // All loads come before any store, so that they are in flight together, and may be from the same buffer.
        let elements = Vec::from_iter(places.iter().map(|place| self.element_at(self.results()[*place], position)));
        for (place, element) in places.iter().zip(elements) {
            self.store(self.result_buffer(*place), position.clone(), element);
        }
    }

    pub fn element_at(&mut self, value: ir::Value, position: &Expr) -> Value {
        self.element(value, &delinearize(position, self.shape(value)))
    }

    /// Says what `value` is at a row-major `position`, for the rest of this scope. With none, only that element is wanted.
    pub fn supply(&mut self, value: ir::Value, position: Option<Expr>, element: Value) {
        self.scope().supplied.insert(value, (position, element));
    }

    pub fn ty(&self, value: Value) -> ElementType {
        self.program.ty(value)
    }

    pub fn shape(&self, value: ir::Value) -> &'f [i64] {
        self.function.tensor_type(value).shape()
    }

    pub fn element_type(&self, value: ir::Value) -> ElementType {
        self.function.tensor_type(value).element()
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("statements are written in a region or a nest")
    }

    fn recall<T>(&self, find: impl Fn(&Scope) -> Option<T>) -> Option<T> {
        self.scopes[self.first_visible..].iter().rev().find_map(find)
    }
}
