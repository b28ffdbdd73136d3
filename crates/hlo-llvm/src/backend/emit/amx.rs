//! Intel's matrix instructions, with tiles named by their numbers.

use hlo_kernel::ir::{Address, AmxOp, Prim};

use super::{Emitter, scalar};

impl Emitter<'_, '_> {
    pub(super) fn amx(&self, op: AmxOp<Address>) {
        let tile = |number: u8| self.constant(scalar(Prim::U8), number.into());
        let rows = |number: u8, (start, stride): (Address, i64)| {
            vec![tile(number), self.unchecked(start), self.constant(scalar(Prim::I64), stride as u64)]
        };
        let (name, operands) = match op {
            AmxOp::Configure(shapes) => ("ldtilecfg", vec![self.unchecked(shapes)]),
            AmxOp::Release => ("tilerelease", Vec::new()),
            AmxOp::Zero(number) => ("tilezero", vec![tile(number)]),
            AmxOp::Load(number, from) => ("tileloadd64", rows(number, from)),
            AmxOp::Store(number, to) => ("tilestored64", rows(number, to)),
            AmxOp::AddDots(tiles, [left, right]) => {
                let names = [["tdpbuud", "tdpbusd"], ["tdpbsud", "tdpbssd"]];
                (names[usize::from(left)][usize::from(right)], tiles.map(tile).to_vec())
            }
        };
        self.call(&format!("llvm.x86.{name}"), &[], &operands);
    }
}
