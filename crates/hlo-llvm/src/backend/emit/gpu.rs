//! Asynchronous copies and tensor cores, as inline PTX, since LLVM has no intrinsic for `wgmma`.

use std::ops::Range;

use hlo_kernel::ir::{Address, Approximation, Binary, GpuOp, Id, Prim, SharedMatrix};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::types::BasicType;
use inkwell::values::{BasicValueEnum, CallSiteValue};

use super::{Emitter, Value, built, scalar};

/// The fields of a `wgmma` descriptor hold bytes in units of 16, in 14 bits.
const DESCRIPTOR_SHIFT: u64 = 4;
const DESCRIPTOR_FIELD: u64 = (1 << 14) - 1;
/// The 128-byte swizzle, with 1024 bytes from one group of eight rows to the next.
const DESCRIPTOR_LAYOUT: u64 = 1 << 62 | (1024 >> DESCRIPTOR_SHIFT) << 32;

/// The operands of some PTX are numbered through its results, and then through its inputs.
struct Assembly<'c> {
    text: String,
    inputs: Vec<Value<'c>>,
    /// Whether each result is the register of the input in the same place, counted from the last of both.
    is_in_place: bool,
}

impl<'c> Emitter<'_, 'c> {
    pub(super) fn gpu(&mut self, op: &GpuOp, operands: &[Id], results: &[Id]) {
        assert!(self.machine.is_gpu(), "the host has no {op:?}");
        let operands = operands.iter().map(|operand| self.value(*operand)).collect();
        let prims: Vec<Prim> = results.iter().map(|result| self.kernel.ty(*result).prim).collect();
        let assembly = self.assembly(op, operands, prims.len());
        for (result, raw) in results.iter().zip(self.inline(&assembly, &prims)) {
            self.bind(*result, raw);
        }
    }

    /// As PTX, which LLVM cannot fold to other bits than the instruction gives in another kernel.
    pub(super) fn approximate(&self, approximation: Approximation, x: Value<'c>) -> Value<'c> {
        let name = match approximation {
            Approximation::Exp2 => "ex2.approx.ftz",
            Approximation::Log2 => "lg2.approx",
            Approximation::Reciprocal => "rcp.approx",
            Approximation::NormalReciprocal => "rcp.approx.ftz",
            Approximation::Rsqrt => "rsqrt.approx",
            Approximation::Sqrt => "sqrt.approx",
            Approximation::Tanh => "tanh.approx",
        };
        let ty = x.raw.get_type().fn_type(&[x.raw.get_type().into()], false);
        let code =
            self.context.create_inline_asm(ty, format!("{name}.f32 $0, $1;"), "=f,f".into(), false, false, None, false);
        let call = built(self.builder.build_indirect_call(ty, code, &[x.raw.into()], ""));
        ["memory", "nounwind", "willreturn"].into_iter().for_each(|flag| self.flag(call, flag));
        Value { raw: call.try_as_basic_value().unwrap_basic(), ..x }
    }

    /// For `memory`, that says that it touches none.
    fn flag(&self, call: CallSiteValue<'c>, name: &str) {
        let attribute = self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
        call.add_attribute(AttributeLoc::Function, attribute);
    }

    fn assembly(&self, op: &GpuOp, operands: Vec<Value<'c>>, results: usize) -> Assembly<'c> {
        let of = |text: &str, inputs| Assembly { text: text.to_owned(), inputs, is_in_place: false };
        match op {
            GpuOp::Copy { to, from, bytes } => {
                // Only the widest copy can pass by L1.
                let cache = if *bytes == 16 { "cg" } else { "ca" };
                let read = operands.first().map(|is_read| self.select(*is_read, self.word(*bytes), self.word(0)));
                let size = if read.is_some() { ", $2" } else { "" };
                let inputs = [self.shared_address(*to), self.address_in(*from, Prim::U64)].into_iter().chain(read);
                of(&format!("cp.async.{cache}.shared.global [$0], [$1], {bytes}{size};"), inputs.collect())
            }
            GpuOp::CommitCopies => of("cp.async.commit_group;", operands),
            GpuOp::WaitCopies { pending } => of(&format!("cp.async.wait_group {pending};"), operands),
            GpuOp::LdMatrix { row, is_transposed } => {
                let suffix = if *is_transposed { ".trans" } else { "" };
                let text = format!("ldmatrix.sync.aligned.m8n8.x4{suffix}.shared.b16 {}, [$4];", registers(0..4));
                of(&text, vec![self.shared_address(*row)])
            }
            GpuOp::RoundToTf32 => of("cvt.rna.tf32.f32 $0, $1;", operands),
            GpuOp::Mma { factors } => {
                let (depth, [a, b]) = (32 / factors[0].bytes(), factors.map(factor_name));
                let sum = if factors[0].is_float() { "f32" } else { "s32" };
                let lists = [0..4, 4..8, 8..10, 10..14].map(registers).join(", ");
                let (fragments, accumulators) = operands.split_at(6);
                let words = fragments.iter().map(|it| self.regroup(*it, scalar(Prim::U32)));
                let text = format!("mma.sync.aligned.m16n8k{depth}.row.col.{sum}.{a}.{b}.{sum} {lists};");
                of(&text, words.chain(accumulators.iter().copied()).collect())
            }
            GpuOp::FenceProxyAsync => of("fence.proxy.async.shared::cta;", operands),
            GpuOp::Wgmma { products } => self.wgmma(products, operands, results),
            GpuOp::WgmmaOfFragments { rights } => self.wgmma_of_fragments(rights, operands, results),
            GpuOp::WaitWgmma => Assembly { is_in_place: true, ..of("wgmma.wait_group.sync.aligned 0;", operands) },
            GpuOp::SyncWarp => of("bar.warp.sync -1;", operands),
            GpuOp::Pin => of("mov.b32 $0, $1;", operands),
            GpuOp::CountBlocks => of("mov.u32 $0, %nctaid.x;", operands),
            GpuOp::SetRegisters { count, grows } => {
                of(&format!("setmaxnreg.{}.sync.aligned.u32 {count};", if *grows { "inc" } else { "dec" }), operands)
            }
            GpuOp::InitMbarrier { mbarrier, arrivals } => {
                of(&format!("mbarrier.init.shared::cta.b64 [$0], {arrivals};"), vec![self.shared_address(*mbarrier)])
            }
            // Under a predicate, since a branch would split the warp between two `wgmma`.
            GpuOp::Arrive { mbarrier } => {
                let arrive = match operands.len() {
                    1 => "@due mbarrier.arrive.shared::cta.b64 _, [$0];",
                    _ => {
                        ".reg .b32 far; @due mapa.shared::cluster.u32 far, $0, $2; @due mbarrier.arrive.shared::cluster.b64 _, [far];"
                    }
                };
                let inputs = [self.shared_address(*mbarrier), self.select(operands[0], self.word(1), self.word(0))];
                of(
                    &format!("{{ .reg .pred due; setp.ne.u32 due, $1, 0; {arrive} }}"),
                    [&inputs, &operands[1..]].concat(),
                )
            }
            GpuOp::SyncCluster => of(
                "fence.mbarrier_init.release.cluster;\n\tbarrier.cluster.arrive.aligned;\n\tbarrier.cluster.wait.aligned;",
                operands,
            ),
            GpuOp::ExpectBytes { mbarrier, bytes } => of(
                &format!("mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], {bytes};"),
                vec![self.shared_address(*mbarrier)],
            ),
            GpuOp::WaitPhase { mbarrier } => of(
                "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [$0], $1; @!done bra again; }",
                vec![self.shared_address(*mbarrier), operands[0]],
            ),
            GpuOp::LoadBox { to, map, mbarrier, blocks } => {
                let (multicast, mask) = match blocks {
                    1 => ("", String::new()),
                    _ => (".multicast::cluster", format!(", {}", (1 << blocks) - 1)),
                };
                let (rank, corner) = (operands.len(), registers(3..3 + operands.len()));
                let text = format!(
                    "cp.async.bulk.tensor.{rank}d.shared::cluster.global.mbarrier::complete_tx::bytes{multicast} \
                     [$0], [$1, {corner}], [$2]{mask};"
                );
                let addresses = [self.shared_address(*to), self.tensor_map(*map), self.shared_address(*mbarrier)];
                of(&text, addresses.into_iter().chain(operands).collect())
            }
        }
    }

    /// All in one piece, so that LLVM can put no move of an accumulator between the fence and the wait.
    fn wgmma(&self, products: &[[SharedMatrix; 2]], accumulators: Vec<Value<'c>>, count: usize) -> Assembly<'c> {
        let (is_in_place, list) = (!accumulators.is_empty(), registers(0..count));
        let multiply = |(number, matrices): (usize, &[SharedMatrix; 2])| {
            let prims = matrices.map(|matrix| self.kernel.buffer(matrix.start.buffer).prim);
            let [transposes_a, transposes_b] = matrices.map(|matrix| u8::from(matrix.panel_bytes.is_some()));
            let (sum, options) = match (prims[0].is_float(), prims[0].bytes()) {
                (false, _) => ("s32", String::new()),
                (true, 1) => ("f32", ", 1, 1".to_owned()),
                (true, _) => ("f32", format!(", 1, 1, {transposes_a}, {transposes_b}")),
            };
            let (columns, left, right) = (2 * count, count + 2 * number, count + 2 * number + 1);
            let (depth, [a, b], adds) =
                (32 / prims[0].bytes(), prims.map(factor_name), u8::from(is_in_place || number > 0));
            format!(
                "wgmma.mma_async.sync.aligned.m64n{columns}k{depth}.{sum}.{a}.{b} {list}, ${left}, ${right}, \
                 {adds}{options};\n\t"
            )
        };
        let multiplies: String = products.iter().enumerate().map(multiply).collect();
        let text = wgmma_group(&multiplies, is_in_place.into());
        let descriptors = products.iter().flatten().map(|matrix| self.descriptor(*matrix));
        Assembly { text, inputs: descriptors.chain(accumulators).collect(), is_in_place }
    }

    fn wgmma_of_fragments(&self, rights: &[SharedMatrix], operands: Vec<Value<'c>>, count: usize) -> Assembly<'c> {
        let multiply = |(number, right): (usize, &SharedMatrix)| {
            let name = factor_name(self.kernel.buffer(right.start.buffer).prim);
            let (first, is_transposed) = (count + rights.len() + 4 * number, u8::from(right.panel_bytes.is_some()));
            let (columns, [sums, left], right) =
                (2 * count, [0..count, first..first + 4].map(registers), count + number);
            format!(
                "wgmma.mma_async.sync.aligned.m64n{columns}k16.f32.{name}.{name} {sums}, {left}, ${right}, 1, 1, 1, {is_transposed};\n\t"
            )
        };
        let text = wgmma_group(&String::from_iter(rights.iter().enumerate().map(multiply)), 0);
        Assembly {
            text,
            inputs: rights.iter().map(|it| self.descriptor(*it)).chain(operands).collect(),
            is_in_place: true,
        }
    }

    /// Its generic address. The maps are the last parameters.
    fn tensor_map(&self, number: usize) -> Value<'c> {
        let place = self.function.count_params() - (self.kernel.tensor_maps.len() - number) as u32;
        let pointer = self.function.get_nth_param(place).expect("it was declared").into_pointer_value();
        let raw = built(self.builder.build_ptr_to_int(pointer, self.context.i64_type(), "")).into();
        Value { raw, ty: scalar(Prim::U64) }
    }

    fn descriptor(&self, matrix: SharedMatrix) -> Value<'c> {
        let with = |op, value: Value<'c>, bits| self.binary(op, value, self.constant(value.ty, bits));
        let start = with(Binary::Shr, self.shared_address(matrix.start), DESCRIPTOR_SHIFT);
        let start = self.convert(with(Binary::And, start, DESCRIPTOR_FIELD), Prim::U64);
        let leading = u64::from(matrix.panel_bytes.unwrap_or(0)) >> DESCRIPTOR_SHIFT;
        with(Binary::Or, start, DESCRIPTOR_LAYOUT | leading << 16)
    }

    /// In 32 bits, where ptxas folds a constant into the instruction.
    fn shared_address(&self, address: Address) -> Value<'c> {
        self.address_in(address, Prim::U32)
    }

    fn address_in(&self, Address { buffer, offset, .. }: Address, prim: Prim) -> Value<'c> {
        let (ty, offset) = (scalar(prim), self.value(offset));
        let base = self.builder.build_ptr_to_int(self.base(buffer), self.llvm_type(ty).into_int_type(), "");
        let elements = self.convert(self.bitcast(offset, offset.ty.prim.unsigned()), prim);
        let bytes =
            self.binary(Binary::Mul, elements, self.constant(ty, self.kernel.buffer(buffer).prim.bytes().into()));
        self.binary(Binary::Add, Value { raw: built(base).into(), ty }, bytes)
    }

    /// It keeps its place among the accesses to memory, and is never moved into a branch.
    fn inline(
        &self,
        Assembly { text, inputs, is_in_place }: &Assembly<'c>,
        results: &[Prim],
    ) -> Vec<BasicValueEnum<'c>> {
        let tied = if *is_in_place { results.len() } else { 0 };
        let constraints = (results.iter().map(|prim| format!("={}", constraint(*prim))))
            .chain(inputs[..inputs.len() - tied].iter().map(|input| constraint(input.ty.prim).to_owned()))
            .chain((0..tied).map(|result| result.to_string()))
            .chain(["~{memory}".to_owned()]);
        let parameters: Vec<_> = inputs.iter().map(|input| input.raw.get_type().into()).collect();
        let types: Vec<_> = results.iter().map(|prim| self.llvm_type(scalar(*prim))).collect();
        let ty = match types[..] {
            [] => self.context.void_type().fn_type(&parameters, false),
            [only] => only.fn_type(&parameters, false),
            _ => self.context.struct_type(&types, false).fn_type(&parameters, false),
        };
        let constraints = constraints.collect::<Vec<_>>().join(",");
        let code = self.context.create_inline_asm(ty, text.clone(), constraints, true, false, None, false);
        let arguments: Vec<_> = inputs.iter().map(|input| input.raw.into()).collect();
        let call = built(self.builder.build_indirect_call(ty, code, &arguments, ""));
        self.flag(call, "convergent");
        match call.try_as_basic_value().basic() {
            Some(BasicValueEnum::StructValue(all)) => {
                (0..results.len() as u32).map(|place| built(self.builder.build_extract_value(all, place, ""))).collect()
            }
            single => single.into_iter().collect(),
        }
    }
}

/// `multiplies` as one group, and a wait for all but the last `pending` groups.
fn wgmma_group(multiplies: &str, pending: u8) -> String {
    let end = format!("wgmma.commit_group.sync.aligned;\n\twgmma.wait_group.sync.aligned {pending};");
    format!("wgmma.fence.sync.aligned;\n\t{multiplies}{end}")
}

fn registers(numbers: Range<usize>) -> String {
    format!("{{{}}}", numbers.map(|number| format!("${number}")).collect::<Vec<_>>().join(", "))
}

fn constraint(prim: Prim) -> &'static str {
    match prim {
        Prim::F32 => "f",
        Prim::U64 => "l",
        _ => "r",
    }
}

fn factor_name(prim: Prim) -> &'static str {
    match prim {
        Prim::F32 => "tf32",
        Prim::I8 => "s8",
        Prim::U8 => "u8",
        Prim::F8E4M3FN => "e4m3",
        Prim::F8E5M2 => "e5m2",
        _ => prim.element().name(),
    }
}
