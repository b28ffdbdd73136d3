//! What only the kernel of a loop does: it runs other kernels in line, swaps arguments, and calls its caller.

use hlo_kernel::ir::{BufferId, Id, Kernel, Prim, Relation, Space, View};
use inkwell::AddressSpace;
use inkwell::values::PointerValue;

use super::{Base, Emitter, Inlined, Value, built, scalar};

impl<'c> Emitter<'_, 'c> {
    pub(super) fn run_inline(&mut self, kernel: &Kernel, views: &[View], [block, thread]: [Id; 2]) {
        let base = |view: &View| Base {
            pointer: self.advance(
                self.base(view.buffer),
                Prim::U8,
                self.constant(scalar(Prim::I64), view.offset_bytes as u64),
            ),
            ..self.buffers[view.buffer.0 as usize]
        };
        let is_whole_block = kernel.threads == self.kernel.threads;
        let mut inner = Emitter {
            builder: self.context.create_builder(),
            kernel,
            buffers: views.iter().map(base).collect(),
            values: vec![None; kernel.types.len()],
            inlined: Some(Inlined { block: self.value(block), thread: self.value(thread), is_whole_block }),
            ..*self
        };
        inner.builder.position_at_end(self.current_block());
        inner.statements(&kernel.body);
        self.builder.position_at_end(inner.current_block());
    }

    /// Where `buffer` starts at this moment.
    pub(super) fn base(&self, buffer: BufferId) -> PointerValue<'c> {
        match self.kernel.buffer(buffer).space {
            Space::Swapped => self.table_entry(buffer.0),
            _ => self.buffers[buffer.0 as usize].pointer,
        }
    }

    pub(super) fn swap(&self, one: BufferId, other: BufferId) {
        for (to, address) in [(one, self.base(other)), (other, self.base(one))] {
            built(self.builder.build_store(self.table_slot(to.0), address));
        }
    }

    pub(super) fn hand_back(&mut self, step: u32) {
        let arguments = self.kernel.buffers.iter().filter(|buffer| buffer.is_argument()).count() as u32;
        let [callee, caller] = [arguments, arguments + 1].map(|place| self.table_entry(place));
        let word = self.context.i32_type();
        let signature = word.fn_type(&[caller.get_type().into(), word.into()], false);
        let call =
            self.builder.build_indirect_call(signature, callee, &[caller.into(), self.word(step).raw.into()], "");
        let status = Value { raw: built(call).try_as_basic_value().unwrap_basic(), ty: scalar(Prim::U32) };
        let [stop, resume] = ["stop", "resume"].map(|name| self.new_block(name));
        let has_failed = self.compare(Relation::Ne, status, self.word(0)).raw.into_int_value();
        built(self.builder.build_conditional_branch(has_failed, stop, resume));
        self.builder.position_at_end(stop);
        built(self.builder.build_return(None));
        self.builder.position_at_end(resume);
    }

    /// Of the host's table of arguments.
    pub(super) fn table_entry(&self, place: u32) -> PointerValue<'c> {
        let pointer = self.context.ptr_type(AddressSpace::default());
        built(self.builder.build_load(pointer, self.table_slot(place), "buffer")).into_pointer_value()
    }

    fn table_slot(&self, place: u32) -> PointerValue<'c> {
        let table = self.function.get_first_param().expect("it was declared").into_pointer_value();
        self.advance(table, Prim::U64, self.constant(scalar(Prim::I64), place.into()))
    }
}
