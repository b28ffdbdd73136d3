//! One kernel as one LLVM function: its statements here, and each family of instructions in a module.

mod amx;
mod arithmetic;
mod convert;
mod entry;
mod gpu;
mod inline;
mod lanes;
mod memory;

use hlo_kernel::ir::{Branch, Buffer, Carried, Id, Inst, Kernel, Prim, Space, Stmt, Type};
use inkwell::basic_block::BasicBlock;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::intrinsics::Intrinsic;
use inkwell::module::Module;
use inkwell::types::{BasicTypeEnum, VectorType};
use inkwell::values::{BasicValueEnum, CallSiteValue, FunctionValue, InstructionOpcode, PhiValue, PointerValue};

use crate::backend::processor::Machine;

/// An LLVM value, and the type that says what LLVM's does not: the sign, and which float 16 bits hold.
#[derive(Clone, Copy)]
struct Value<'c> {
    raw: BasicValueEnum<'c>,
    ty: Type,
}

struct Emitter<'a, 'c> {
    context: &'c Context,
    module: &'a Module<'c>,
    builder: Builder<'c>,
    machine: Machine<'a>,
    kernel: &'a Kernel,
    function: FunctionValue<'c>,
    buffers: Vec<Base<'c>>,
    values: Vec<Option<BasicValueEnum<'c>>>,
    inlined: Option<Inlined<'c>>,
}

/// Where a buffer starts, and what the outermost kernel knows of it.
#[derive(Clone, Copy)]
struct Base<'c> {
    pointer: PointerValue<'c>,
    is_invariant: bool,
    is_shared: bool,
}

/// Where a kernel runs inside that of a loop.
#[derive(Clone, Copy)]
struct Inlined<'c> {
    block: Value<'c>,
    thread: Value<'c>,
    is_whole_block: bool,
}

pub fn define<'c>(context: &'c Context, module: &Module<'c>, machine: Machine, symbol: &str, kernel: &Kernel) {
    let function = entry::declare(context, module, machine, symbol, kernel);
    let (builder, values) = (context.create_builder(), vec![None; kernel.types.len()]);
    let mut emitter =
        Emitter { context, module, builder, machine, kernel, function, buffers: Vec::new(), values, inlined: None };
    emitter.builder.position_at_end(emitter.new_block("entry"));
    let base = |(index, buffer): (usize, &Buffer)| Base {
        pointer: emitter.buffer(symbol, index),
        is_invariant: buffer.is_read_only(),
        is_shared: matches!(buffer.space, Space::Shared | Space::Arena),
    };
    emitter.buffers = kernel.buffers.iter().enumerate().map(base).collect();
    emitter.statements(&kernel.body);
    built(emitter.builder.build_return(None));
}

/// inkwell's builder fails only if it is outside a block. Types are checked later, by LLVM's verifier.
fn built<T>(outcome: Result<T, BuilderError>) -> T {
    outcome.expect("the builder is in a block")
}

fn scalar(prim: Prim) -> Type {
    Type { prim, lanes: 1 }
}

impl<'c> Emitter<'_, 'c> {
    fn statements(&mut self, body: &[Stmt]) {
        for stmt in body {
            match stmt {
                Stmt::Let(id, inst) => self.bind(*id, self.inst(inst, self.kernel.ty(*id)).raw),
                Stmt::Store { address, value, is_streaming } => self.store(*address, self.value(*value), *is_streaming),
                Stmt::If { condition, then, otherwise, results } => self.branch(*condition, [then, otherwise], results),
                Stmt::Loop { carried, body, again } => self.repeat(carried, body, *again),
                Stmt::MaskedStore { address, value, mask } => {
                    self.store_masked(*address, self.value(*value), self.value(*mask))
                }
                Stmt::Atomic { op, address, value } => self.atomic(*op, *address, self.value(*value)),
                Stmt::Prefetch(address) => self.prefetch(*address),
                Stmt::Barrier => self.barrier(),
                Stmt::Fence => self.fence(),
                Stmt::Gpu { op, operands, results } => self.gpu(op, operands, results),
                Stmt::Inline { kernel, views, block, thread } => self.run_inline(kernel, views, [*block, *thread]),
                Stmt::Amx(op) => self.amx(*op),
                Stmt::Swap(one, other) => self.swap(*one, *other),
                Stmt::HandBack(step) => self.hand_back(*step),
            }
        }
    }

    fn inst(&self, inst: &Inst, ty: Type) -> Value<'c> {
        let value = |id: &Id| self.value(*id);
        match inst {
            Inst::Const(bits) => self.constant(ty, *bits),
            Inst::Ints(lanes) => {
                let lanes = Vec::from_iter(
                    lanes
                        .iter()
                        .map(|it| self.constant(scalar(ty.prim), *it as u64 & u64::MAX >> (64 - ty.prim.bits())).raw),
                );
                Value { raw: VectorType::const_vector(&lanes).into(), ty }
            }
            Inst::LaneNumbers => self.convert(self.lane_numbers(0..ty.lanes), ty.prim),
            Inst::Splat(a) => self.splat(value(a), ty.lanes),
            Inst::Extract { vector, first } => self.extract(value(vector), *first, ty.lanes),
            Inst::Permute(a, b, sources) => self.shuffle(value(a), value(b), sources.iter().copied()),
            Inst::Pack(parts) => self.pack(&parts.iter().map(value).collect::<Vec<_>>()),
            Inst::Any(a) => self.any(value(a)),
            Inst::Unary(op, a) => self.unary(*op, value(a)),
            Inst::Binary(op, a, b) => self.binary(*op, value(a), value(b)),
            Inst::Fma(a, b, c) => self.overloaded("llvm.fma", &[a, b, c].map(value)),
            Inst::Compare(relation, a, b) => self.compare(*relation, value(a), value(b)),
            Inst::Select(condition, a, b) => self.select(value(condition), value(a), value(b)),
            Inst::Convert(a) => self.convert(value(a), ty.prim),
            Inst::Bitcast(a) => self.bitcast(value(a), ty.prim),
            Inst::Regroup(a) => self.regroup(value(a), ty),
            Inst::AddDots(total, a, b) => self.add_dots([total, a, b].map(value)),
            Inst::Part { complex, is_imaginary } => self.part(value(complex), *is_imaginary),
            Inst::Complex(real, imaginary) => self.interleave(value(real), value(imaginary), ty),
            Inst::Load(address) => self.load(*address, ty),
            Inst::MaskedLoad(address, mask) => self.load_masked(*address, value(mask), ty),
            Inst::Block => self.convert(self.block_number(), ty.prim),
            Inst::Thread => self.convert(self.thread_number(), ty.prim),
            Inst::ShuffleXor { value: a, mask } => self.warp_shuffle("bfly", value(a), self.word(*mask)),
            Inst::Shuffle { value: a, lane } => self.warp_shuffle("idx", value(a), value(lane)),
        }
    }

    fn branch(&mut self, condition: Id, branches: [&Branch; 2], results: &[Id]) {
        if let Some(known) = self.known(self.value(condition)) {
            let taken = branches[usize::from(known == 0)];
            self.statements(&taken.body);
            return results.iter().zip(&taken.yields).for_each(|(result, id)| self.bind(*result, self.value(*id).raw));
        }
        let [then, otherwise, join] = ["then", "else", "join"].map(|name| self.new_block(name));
        let fork = self.builder.build_conditional_branch(self.value(condition).raw.into_int_value(), then, otherwise);
        // A branch of the program's own follows its data, so short arms are better both computed.
        if branches.iter().all(|branch| branch.body.iter().any(|stmt| matches!(stmt, Stmt::Inline { .. }))) {
            self.mark(fork.ok(), "unpredictable", &[]);
        }
        self.builder.position_at_end(join);
        let phis: Vec<_> = results.iter().map(|result| self.phi(*result)).collect();
        for (block, branch) in [then, otherwise].into_iter().zip(branches) {
            self.builder.position_at_end(block);
            self.statements(&branch.body);
            self.feed(&phis, branch.yields.iter().copied(), self.current_block());
            built(self.builder.build_unconditional_branch(join));
        }
        self.builder.position_at_end(join);
    }

    fn repeat(&mut self, carried: &[Carried], body: &[Stmt], again: Id) {
        let (before, head) = (self.current_block(), self.new_block("loop"));
        built(self.builder.build_unconditional_branch(head));
        self.builder.position_at_end(head);
        let phis: Vec<_> = carried.iter().map(|carried| self.phi(carried.variable)).collect();
        self.feed(&phis, carried.iter().map(|carried| carried.initial), before);
        self.statements(body);
        self.feed(&phis, carried.iter().map(|carried| carried.next), self.current_block());
        let after = self.new_block("done");
        built(self.builder.build_conditional_branch(self.value(again).raw.into_int_value(), head, after));
        self.builder.position_at_end(after);
        for carried in carried {
            self.bind(carried.result, self.value(carried.next).raw);
        }
    }

    fn phi(&mut self, id: Id) -> PhiValue<'c> {
        let phi = built(self.builder.build_phi(self.llvm_type(self.kernel.ty(id)), ""));
        self.bind(id, phi.as_basic_value());
        phi
    }

    fn feed(&self, phis: &[PhiValue<'c>], values: impl Iterator<Item = Id>, from: BasicBlock<'c>) {
        for (phi, id) in phis.iter().zip(values) {
            phi.add_incoming(&[(&self.value(id).raw, from)]);
        }
    }

    /// A scalar integer that LLVM's builder has folded, as it does with the number of an inlined block.
    fn known(&self, value: Value<'c>) -> Option<i64> {
        value.raw.into_int_value().get_sign_extended_constant()
    }

    fn new_block(&self, name: &str) -> BasicBlock<'c> {
        self.context.append_basic_block(self.function, name)
    }

    fn current_block(&self) -> BasicBlock<'c> {
        self.builder.get_insert_block().expect("the builder is in a block")
    }

    fn bind(&mut self, id: Id, raw: BasicValueEnum<'c>) {
        self.values[id.0 as usize] = Some(raw);
    }

    fn value(&self, id: Id) -> Value<'c> {
        Value { raw: self.values[id.0 as usize].expect("a value is defined before its uses"), ty: self.kernel.ty(id) }
    }

    /// Narrow floats are held as integers, since LLVM widens and rounds them to move them on some processors. So are
    /// complex numbers, since a vector cannot hold pairs.
    fn llvm_type(&self, ty: Type) -> BasicTypeEnum<'c> {
        let lane = match ty.prim {
            Prim::F32 => self.context.f32_type().into(),
            Prim::F64 => self.context.f64_type().into(),
            prim => match prim.bits() {
                1 => self.context.bool_type().into(),
                8 => self.context.i8_type().into(),
                16 => self.context.i16_type().into(),
                32 => self.context.i32_type().into(),
                64 => self.context.i64_type().into(),
                _ => self.context.i128_type().into(),
            },
        };
        with_lanes(lane, ty.lanes)
    }

    fn constant(&self, ty: Type, bits: u64) -> Value<'c> {
        let holder = if ty.prim.is_float() { ty.prim.unsigned() } else { ty.prim };
        let bits = self.llvm_type(scalar(holder)).into_int_type().const_int(bits, false);
        let lane = self.bitcast(Value { raw: bits.into(), ty: scalar(holder) }, ty.prim).raw;
        let raw = if ty.lanes == 1 { lane } else { VectorType::const_vector(&vec![lane; ty.lanes as usize]).into() };
        Value { raw, ty }
    }

    fn cast(&self, opcode: InstructionOpcode, value: Value<'c>, prim: Prim) -> Value<'c> {
        let ty = Type { prim, ..value.ty };
        Value { raw: built(self.builder.build_cast(opcode, value.raw, self.llvm_type(ty), "")), ty }
    }

    fn bitcast(&self, value: Value<'c>, prim: Prim) -> Value<'c> {
        self.cast(InstructionOpcode::BitCast, value, prim)
    }

    fn call(&self, intrinsic: &str, overloads: &[BasicTypeEnum<'c>], operands: &[Value<'c>]) -> CallSiteValue<'c> {
        let operands: Vec<_> = operands.iter().map(|operand| operand.raw.into()).collect();
        built(self.builder.build_call(self.intrinsic(intrinsic, overloads), &operands, ""))
    }

    fn intrinsic(&self, name: &str, overloads: &[BasicTypeEnum<'c>]) -> FunctionValue<'c> {
        let found = Intrinsic::find(name).and_then(|found| found.get_declaration(self.module, overloads));
        found.expect("LLVM 22 has this intrinsic")
    }

    /// Calls an intrinsic that is overloaded on the type of its first operand, and gives that type.
    fn overloaded(&self, intrinsic: &str, operands: &[Value<'c>]) -> Value<'c> {
        let call = self.call(intrinsic, &[operands[0].raw.get_type()], operands);
        Value { raw: call.try_as_basic_value().unwrap_basic(), ty: operands[0].ty }
    }
}

fn with_lanes(lane: BasicTypeEnum<'_>, lanes: u32) -> BasicTypeEnum<'_> {
    match lane {
        _ if lanes == 1 => lane,
        BasicTypeEnum::FloatType(float) => float.vec_type(lanes).into(),
        _ => lane.into_int_type().vec_type(lanes).into(),
    }
}
