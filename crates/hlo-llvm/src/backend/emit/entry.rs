//! How a kernel is called, where it runs, and how its threads meet.

use hlo_kernel::ir::{Buffer, Kernel, Prim, Space};
use hlo_target::GpuArch;
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::llvm_sys::core::LLVMCreateConstantRangeAttribute;
use inkwell::module::Module;
use inkwell::types::BasicMetadataTypeEnum;
use inkwell::values::FunctionValue;

use super::memory::GPU_GLOBAL;
use super::{Emitter, Inlined, Value, scalar};
use crate::backend::processor::Machine;

const PTX_KERNEL_CONVENTION: u32 = 71;
const TENSOR_MAP_BYTES: u32 = 128;
const TENSOR_MAP_ALIGN: u64 = 64;
const BLOCK_REGISTERS: u32 = 1 << 16;

pub(super) fn declare<'c>(
    context: &'c Context,
    module: &Module<'c>,
    machine: Machine,
    symbol: &str,
    kernel: &Kernel,
) -> FunctionValue<'c> {
    let flag = |name, value| context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), value);
    let add = |parameters: &[_], attributes: &[(&str, &str)]| {
        let function = module.add_function(symbol, context.void_type().fn_type(parameters, false), None);
        function.add_attribute(AttributeLoc::Function, flag("nounwind", 0));
        for (key, value) in attributes {
            function.add_attribute(AttributeLoc::Function, context.create_string_attribute(key, value));
        }
        function
    };
    match machine {
        Machine::Host(processor) => {
            let parameters = [context.ptr_type(AddressSpace::default()).into(), context.i64_type().into()];
            let (name, features) = (processor.name.as_str(), processor.features.as_str());
            // With probes, shared buffers that overflow the stack meet its guard page.
            let function =
                add(&parameters, &[("target-cpu", name), ("target-features", features), ("probe-stack", "inline-asm")]);
            function.add_attribute(AttributeLoc::Param(1), range(context, 64, kernel.blocks));
            function
        }
        Machine::Gpu(_) => {
            let arguments: Vec<_> = kernel.buffers.iter().filter(|buffer| buffer.is_argument()).collect();
            let mut parameters = vec![context.ptr_type(GPU_GLOBAL.into()).into(); arguments.len()];
            parameters.extend(
                kernel
                    .tensor_maps
                    .iter()
                    .map(|_| context.ptr_type(AddressSpace::default()))
                    .map(BasicMetadataTypeEnum::from),
            );
            let function = add(&parameters, &[("nvvm.reqntid", &kernel.threads.to_string())]);
            function.set_call_conventions(PTX_KERNEL_CONVENTION);
            // Logic on a sign bit must not become `neg` or `abs`, which lose the bits of a NaN.
            function.add_attribute(AttributeLoc::Function, flag("noimplicitfloat", 0));
            let by_value = Attribute::get_named_enum_kind_id("byval");
            for place in (arguments.len() as u32..parameters.len() as u32).map(AttributeLoc::Param) {
                let map = context.i8_type().array_type(TENSOR_MAP_BYTES);
                function.add_attribute(place, context.create_type_attribute(by_value, map.into()));
                function.add_attribute(place, flag("align", TENSOR_MAP_ALIGN));
                function.add_attribute(place, context.create_string_attribute("nvvm.grid_constant", ""));
            }
            if kernel.cluster > 1 {
                let size = context.create_string_attribute("nvvm.cluster_dim", &format!("{},1,1", kernel.cluster));
                function.add_attribute(AttributeLoc::Function, size);
            }
            if !kernel.tensor_maps.is_empty() {
                // A block with a producer takes all the registers, and `setmaxnreg` needs to know how many it starts with.
                let registers = (BLOCK_REGISTERS / kernel.threads / 8 * 8).to_string();
                function
                    .add_attribute(AttributeLoc::Function, context.create_string_attribute("nvvm.maxnreg", &registers));
            }
            for (place, buffer) in (0..).map(AttributeLoc::Param).zip(arguments) {
                if buffer.space != Space::State {
                    function.add_attribute(place, flag("noalias", 0));
                }
                function.add_attribute(place, flag("align", Buffer::ALIGN.into()));
                if buffer.space == Space::Input {
                    function.add_attribute(place, flag("readonly", 0));
                }
            }
            function
        }
    }
}

/// Says that an integer of `bits` is one of the first `count` natural numbers.
#[expect(unsafe_code, reason = "inkwell does not wrap range attributes")]
fn range(context: &Context, bits: u32, count: i64) -> Attribute {
    let (kind, end) = (Attribute::get_named_enum_kind_id("range"), count.max(1) as u64);
    // SAFETY: each bound is one word, which holds `bits`, and the attribute lives as long as the context.
    unsafe { Attribute::new(LLVMCreateConstantRangeAttribute(context.raw(), kind, bits, &0, &end)) }
}

impl<'c> Emitter<'_, 'c> {
    pub(super) fn block_number(&self) -> Value<'c> {
        if let Some(inlined) = self.inlined {
            return inlined.block;
        }
        if self.machine.is_gpu() {
            return self.special_register("llvm.nvvm.read.ptx.sreg.ctaid.x", self.kernel.blocks);
        }
        Value { raw: self.function.get_last_param().expect("it was declared"), ty: scalar(Prim::I64) }
    }

    pub(super) fn thread_number(&self) -> Value<'c> {
        if let Some(inlined) = self.inlined {
            return inlined.thread;
        }
        if self.machine.is_gpu() {
            return self.special_register("llvm.nvvm.read.ptx.sreg.tid.x", self.kernel.threads.into());
        }
        self.word(0)
    }

    pub(super) fn warp_shuffle(&self, mode: &str, value: Value<'c>, lane: Value<'c>) -> Value<'c> {
        assert!(self.machine.is_gpu(), "a task of the host has no warp");
        let [members, last_lane] = [self.warp_members(), GpuArch::WARP - 1].map(|word| self.word(word));
        let operands = [members, self.bitcast(value, Prim::U32), lane, last_lane];
        let raw =
            self.call(&format!("llvm.nvvm.shfl.sync.{mode}.i32"), &[], &operands).try_as_basic_value().unwrap_basic();
        self.bitcast(Value { raw, ty: scalar(Prim::U32) }, value.ty.prim)
    }

    pub(super) fn barrier(&self) {
        let threads = self.kernel.threads;
        let (intrinsic, operands) = match self.inlined {
            _ if !self.machine.is_gpu() => return,
            None | Some(Inlined { is_whole_block: true, .. }) => ("barrier.cta.sync.aligned.all", vec![0]),
            Some(_) if threads <= GpuArch::WARP => ("bar.warp.sync", vec![self.warp_members()]),
            // The other threads wait at barrier 0.
            Some(_) => ("barrier.cta.sync.aligned.count", vec![1, threads]),
        };
        self.call(
            &format!("llvm.nvvm.{intrinsic}"),
            &[],
            &Vec::from_iter(operands.into_iter().map(|it| self.word(it))),
        );
    }

    /// Beside an inlined kernel of less than a warp, the other lanes are alive but elsewhere.
    fn warp_members(&self) -> u32 {
        u32::MAX >> self.inlined.map_or(0, |_| GpuArch::WARP.saturating_sub(self.kernel.threads))
    }

    pub(super) fn fence(&self) {
        if !self.machine.is_gpu() {
            self.call("llvm.x86.sse.sfence", &[], &[]);
        }
    }

    fn special_register(&self, intrinsic: &str, count: i64) -> Value<'c> {
        let call = self.call(intrinsic, &[], &[]);
        call.add_attribute(AttributeLoc::Return, range(self.context, 32, count));
        Value { raw: call.try_as_basic_value().unwrap_basic(), ty: scalar(Prim::U32) }
    }

    pub(super) fn word(&self, bits: u32) -> Value<'c> {
        self.constant(scalar(Prim::U32), bits.into())
    }
}
