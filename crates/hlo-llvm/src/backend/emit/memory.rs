//! Buffers, loads and stores.

use std::ops::Range;

use hlo_kernel::ir::{Address, Binary, Buffer, BufferId, Prim, Space, Type};
use hlo_target::GpuArch;
use inkwell::llvm_sys::core::{LLVMGetSyncScopeID, LLVMSetAtomicSyncScopeID};
use inkwell::module::Linkage;
use inkwell::values::{AsValueRef, BasicMetadataValueEnum, BasicValue, InstructionValue, PointerValue};
use inkwell::{AtomicOrdering, AtomicRMWBinOp};

use super::{Emitter, Value, built, scalar};

pub(super) const GPU_GLOBAL: u16 = 1;
const GPU_SHARED: u16 = 3;

/// Consecutive lanes that one instruction moves.
struct Run {
    first: u32,
    lanes: u32,
    align: u32,
}

impl<'c> Emitter<'_, 'c> {
    pub(super) fn buffer(&self, symbol: &str, index: usize) -> PointerValue<'c> {
        let buffer = self.kernel.buffer(BufferId(index as u32));
        let holder = if buffer.prim.is_float() { buffer.prim.unsigned() } else { buffer.prim };
        let bits = self.llvm_type(scalar(holder)).into_int_type();
        let (space, contents) = match (&buffer.space, self.machine.is_gpu()) {
            (Space::Input | Space::Output | Space::State | Space::Swapped, _) => return self.argument(index as u32),
            (Space::Arena, _) => return self.arena(symbol),
            (Space::Shared, false) => {
                let slot = built(self.builder.build_alloca(bits.array_type(buffer.len as u32), "shared"));
                align(slot.as_instruction_value(), Buffer::ALIGN);
                return slot;
            }
            // PTX has no empty arrays.
            (Space::Shared, true) => (GPU_SHARED, bits.array_type(buffer.len.max(1) as u32).get_undef()),
            (Space::Table(table), is_gpu) => {
                let entries: Vec<_> = table.iter().map(|entry| bits.const_int(*entry, false)).collect();
                (if is_gpu { GPU_GLOBAL } else { 0 }, bits.const_array(&entries))
            }
        };
        // In a symbol, only upper-case hexadecimal follows a dollar.
        let global =
            self.module.add_global(contents.get_type(), Some(space.into()), &format!("{symbol}$buffer{index}"));
        global.set_initializer(&contents);
        global.set_linkage(Linkage::Internal);
        global.set_constant(buffer.is_read_only());
        global.set_alignment(Buffer::ALIGN);
        global.as_pointer_value()
    }

    /// An external array of no size is PTX's name for dynamic shared memory.
    fn arena(&self, symbol: &str) -> PointerValue<'c> {
        let name = format!("{symbol}$arena");
        let declare = || self.module.add_global(self.context.i8_type().array_type(0), Some(GPU_SHARED.into()), &name);
        let global = self.module.get_global(&name).unwrap_or_else(declare);
        global.set_alignment(Buffer::ARENA_ALIGN);
        global.as_pointer_value()
    }

    fn argument(&self, index: u32) -> PointerValue<'c> {
        if self.machine.is_gpu() {
            return self.function.get_nth_param(index).expect("it was declared").into_pointer_value();
        }
        let address = self.table_entry(index);
        if self.kernel.buffer(BufferId(index)).space != Space::Swapped {
            self.mark(address.as_instruction_value(), "invariant.load", &[]);
        }
        address
    }

    pub(super) fn load(&self, address: Address, ty: Type) -> Value<'c> {
        let (base, offset) = (self.base(address.buffer), self.value(address.offset));
        let read = |from, lanes, alignment| {
            let ty = Type { lanes, ..ty };
            let raw = built(self.builder.build_load(self.llvm_type(ty), from, ""));
            align(raw.as_instruction_value(), alignment);
            if self.buffers[address.buffer.0 as usize].is_invariant {
                self.mark(raw.as_instruction_value(), "invariant.load", &[]);
            }
            Value { raw, ty }
        };
        let parts: Vec<_> = if offset.ty.lanes > 1 {
            let element = |lane| self.advance(base, ty.prim, self.extract(offset, lane, 1));
            (0..ty.lanes).map(|lane| read(element(lane), 1, ty.prim.bytes())).collect()
        } else {
            self.runs(address, ty).into_iter().map(|(from, run)| read(from, run.lanes, run.align)).collect()
        };
        self.pack(&parts)
    }

    pub(super) fn store(&self, address: Address, value: Value<'c>, is_streaming: bool) {
        for (to, run) in self.runs(address, value.ty) {
            let store = Some(built(self.builder.build_store(to, self.extract(value, run.first, run.lanes).raw)));
            align(store, run.align);
            if is_streaming && !self.machine.is_gpu() {
                self.mark(store, "nontemporal", &[self.context.i32_type().const_int(1, false).into()]);
            }
        }
    }

    pub(super) fn load_masked(&self, address: Address, mask: Value<'c>, ty: Type) -> Value<'c> {
        if let Some((inside, lanes)) = self.inside_local(address, ty) {
            let old = self.load_run(inside, Type { lanes: lanes.len() as u32, ..ty });
            let nearest =
                (0..ty.lanes).map(|lane| self.extract(old, lane.clamp(lanes.start, lanes.end - 1) - lanes.start, 1));
            let zeros = Value { raw: self.llvm_type(ty).const_zero(), ty };
            return self.select(mask, self.pack(&Vec::from_iter(nearest)), zeros);
        }
        let (from, vector) = (self.unchecked(address), self.llvm_type(ty));
        let zeros = Value { raw: vector.const_zero(), ty };
        let call = self.call("llvm.masked.load", &[vector, from.raw.get_type()], &[from, mask, zeros]);
        Value { raw: call.try_as_basic_value().unwrap_basic(), ty }
    }

    pub(super) fn store_masked(&self, address: Address, value: Value<'c>, mask: Value<'c>) {
        if let Some((inside, lanes)) = self.inside_local(address, value.ty) {
            let [mask, value] = [mask, value].map(|it| self.extract(it, lanes.start, lanes.len() as u32));
            let new = self.select(mask, value, self.load_run(inside, value.ty));
            return align(Some(built(self.builder.build_store(inside, new.raw))), value.ty.prim.bytes());
        }
        let to = self.unchecked(address);
        self.call("llvm.masked.store", &[value.raw.get_type(), to.raw.get_type()], &[value, to, mask]);
    }

    /// The lanes of an access that lie inside a local buffer of a loop, if they are known, and where they start. LLVM
    /// keeps no buffer in registers that is accessed under a mask.
    fn inside_local(&self, address: Address, ty: Type) -> Option<(PointerValue<'c>, Range<u32>)> {
        self.inlined.filter(|_| self.buffers[address.buffer.0 as usize].is_shared)?;
        let offset = self.known(self.value(address.offset))?;
        let [first, end] =
            [-offset, self.kernel.buffer(address.buffer).len - offset].map(|it| it.clamp(0, ty.lanes.into()));
        let start = self.constant(scalar(Prim::I64), (offset + first) as u64);
        (first < end).then(|| (self.advance(self.base(address.buffer), ty.prim, start), first as u32..end as u32))
    }

    fn load_run(&self, from: PointerValue<'c>, ty: Type) -> Value<'c> {
        let raw = built(self.builder.build_load(self.llvm_type(ty), from, ""));
        align(raw.as_instruction_value(), ty.prim.bytes());
        Value { raw, ty }
    }

    /// An address of the host that may lie outside its buffer.
    #[expect(unsafe_code, reason = "inkwell's address arithmetic is unsafe")]
    pub(super) fn unchecked(&self, Address { buffer, offset, .. }: Address) -> Value<'c> {
        let (element, base) = (self.llvm_type(scalar(self.kernel.buffer(buffer).prim)), self.base(buffer));
        // SAFETY: inkwell asks that the indices fit the type, and a single index fits any.
        let raw = unsafe { self.builder.build_gep(element, base, &[self.value(offset).raw.into_int_value()], "") };
        Value { raw: built(raw).into(), ty: scalar(Prim::U64) }
    }

    #[expect(unsafe_code, reason = "inkwell does not wrap the scope of an atomic")]
    pub(super) fn atomic(&self, op: Binary, address: Address, value: Value<'c>) {
        let is_shared = self.buffers[address.buffer.0 as usize].is_shared;
        if is_shared && (!self.machine.is_gpu() || self.kernel.threads == 1 && self.inlined.is_none()) {
            return self.store(address, self.binary(op, self.load(address, value.ty), value), false);
        }
        let op = match (op, value.ty.prim.is_signed()) {
            (Binary::Add, _) => AtomicRMWBinOp::Add,
            (Binary::And, _) => AtomicRMWBinOp::And,
            (Binary::Or, _) => AtomicRMWBinOp::Or,
            (Binary::Xor, _) => AtomicRMWBinOp::Xor,
            (Binary::Min, true) => AtomicRMWBinOp::Min,
            (Binary::Min, false) => AtomicRMWBinOp::UMin,
            (Binary::Max, true) => AtomicRMWBinOp::Max,
            (Binary::Max, false) => AtomicRMWBinOp::UMax,
            _ => unreachable!("{op:?} has no atomic form"),
        };
        let place = self.advance(self.base(address.buffer), value.ty.prim, self.value(address.offset));
        let old = built(self.builder.build_atomicrmw(op, place, value.raw.into_int_value(), AtomicOrdering::Monotonic));
        if self.machine.is_gpu() {
            // By default it would also be atomic to the host, which costs more.
            let scope = if is_shared { "block" } else { "device" };
            // SAFETY: the name outlives the call, and `old` is an atomic instruction of this context.
            unsafe {
                let id = LLVMGetSyncScopeID(self.context.raw(), scope.as_ptr().cast(), scope.len());
                LLVMSetAtomicSyncScopeID(old.as_value_ref(), id);
            }
        }
    }

    pub(super) fn prefetch(&self, address: Address) {
        let line = self.unchecked(address);
        // For reading, into the second level, as data.
        let [access, locality, cache] = [0, 2, 1].map(|number| self.constant(scalar(Prim::U32), number));
        self.call("llvm.prefetch", &[line.raw.get_type()], &[line, access, locality, cache]);
    }

    /// On a GPU each run is aligned to its size. LLVM would round a load of three lanes up to four, past the buffer.
    fn runs(&self, address: Address, ty: Type) -> Vec<(PointerValue<'c>, Run)> {
        let start = self.advance(self.base(address.buffer), ty.prim, self.value(address.offset));
        if !self.machine.is_gpu() {
            return vec![(start, Run { first: 0, lanes: ty.lanes, align: address.align })];
        }
        let widest = address.align.min(GpuArch::ACCESS_BYTES) / ty.prim.bytes();
        let (mut runs, mut first) = (Vec::new(), 0);
        while first < ty.lanes {
            let lanes = widest.min(1 << (ty.lanes - first).ilog2());
            let place = self.advance(start, ty.prim, self.constant(scalar(Prim::I64), first.into()));
            runs.push((place, Run { first, lanes, align: lanes * ty.prim.bytes() }));
            first += lanes;
        }
        runs
    }

    #[expect(unsafe_code, reason = "inkwell's address arithmetic is unsafe")]
    pub(super) fn advance(&self, base: PointerValue<'c>, element: Prim, count: Value<'c>) -> PointerValue<'c> {
        let count = self.convert(self.bitcast(count, count.ty.prim.unsigned()), Prim::U64).raw.into_int_value();
        let element = self.llvm_type(scalar(element));
        // SAFETY: inkwell asks that the indices fit the type, and a single index fits any.
        built(unsafe { self.builder.build_in_bounds_gep(element, base, &[count], "") })
    }

    pub(super) fn mark(
        &self,
        instruction: Option<InstructionValue<'c>>,
        kind: &str,
        operands: &[BasicMetadataValueEnum<'c>],
    ) {
        let (node, kind) = (self.context.metadata_node(operands), self.context.get_kind_id(kind));
        instruction.expect("an access is never folded").set_metadata(node, kind).expect("it is a node");
    }
}

fn align(instruction: Option<InstructionValue<'_>>, bytes: u32) {
    instruction.expect("an access is never folded").set_alignment(bytes).expect("it is a power of two");
}
