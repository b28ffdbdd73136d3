//! A kernel as text, for people to read.

use std::fmt::{self, Display, Formatter};

use super::{Address, AmxOp, Branch, BufferId, GpuOp, Id, Inst, Kernel, Prim, Space, Stmt, TensorMap};

impl Display for Id {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Display for BufferId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}] align {}", self.buffer, self.offset, self.align)
    }
}

impl Display for AmxOp<Address> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Configure(shapes) => write!(f, "configure {shapes}"),
            Self::Release => f.write_str("release"),
            Self::Zero(tile) => write!(f, "zero t{tile}"),
            Self::Load(tile, (from, stride)) => write!(f, "load t{tile}, {from} stride {stride}"),
            Self::Store(tile, (to, stride)) => write!(f, "store {to} stride {stride}, t{tile}"),
            Self::AddDots([sums, a, b], signs) => write!(f, "add_dots t{sums}, t{a}, t{b} signed {signs:?}"),
        }
    }
}

impl Display for GpuOp {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let suffix = |is_transposed: bool| if is_transposed { " transposed" } else { "" };
        let matrix = |it: &super::SharedMatrix| format!("{}{}", it.start, suffix(it.panel_bytes.is_some()));
        match self {
            Self::Copy { to, from, bytes } => write!(f, "copy<{bytes} bytes to {to} from {from}>"),
            Self::CommitCopies => f.write_str("commit_copies"),
            Self::WaitCopies { pending } => write!(f, "wait_copies<{pending}>"),
            Self::LdMatrix { row, is_transposed } => write!(f, "ldmatrix<{row}{}>", suffix(*is_transposed)),
            Self::RoundToTf32 => f.write_str("round_to_tf32"),
            Self::Mma { factors } => write!(f, "mma<{}>", list(factors)),
            Self::FenceProxyAsync => f.write_str("fence_proxy_async"),
            Self::Wgmma { products } => write!(f, "wgmma<{}>", list(products.iter().flatten().map(matrix))),
            Self::WgmmaOfFragments { rights } => write!(f, "wgmma_of_fragments<{}>", list(rights.iter().map(matrix))),
            Self::WaitWgmma => f.write_str("wait_wgmma"),
            Self::SyncWarp => f.write_str("sync_warp"),
            Self::Pin => f.write_str("pin"),
            Self::CountBlocks => f.write_str("count_blocks"),
            Self::SetRegisters { count, .. } => write!(f, "set_registers<{count}>"),
            Self::InitMbarrier { mbarrier, arrivals } => write!(f, "init_mbarrier<{mbarrier}, {arrivals} arrivals>"),
            Self::Arrive { mbarrier } => write!(f, "arrive<{mbarrier}>"),
            Self::ExpectBytes { mbarrier, bytes } => write!(f, "expect_bytes<{mbarrier}, {bytes}>"),
            Self::WaitPhase { mbarrier } => write!(f, "wait_phase<{mbarrier}>"),
            Self::LoadBox { to, map, mbarrier, blocks } => {
                write!(f, "load_box<to {to} from map{map} on {mbarrier} in {blocks}>")
            }
            Self::SyncCluster => f.write_str("sync_cluster"),
        }
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "blocks {} threads {} {{", self.blocks, self.threads)?;
        for (buffer, number) in self.buffers.iter().zip(0..) {
            let space = match buffer.space {
                Space::Input => "input",
                Space::Output => "output",
                Space::State => "state",
                Space::Swapped => "swapped",
                Space::Shared => "shared",
                Space::Arena => "arena",
                Space::Table(_) => "table",
            };
            writeln!(f, "  {space} {}: {}[{}]", BufferId(number), buffer.prim, buffer.len)?;
        }
        for (number, TensorMap { buffer, start_bytes, sizes, stride_bytes, box_sizes }) in
            self.tensor_maps.iter().enumerate()
        {
            writeln!(
                f,
                "  map{number}: {buffer} + {start_bytes} sizes {sizes:?} strides {stride_bytes:?} box {box_sizes:?}"
            )?;
        }
        self.print_body(f, &self.body, "  ")?;
        writeln!(f, "}}")
    }
}

impl Kernel {
    fn print_body(&self, f: &mut Formatter<'_>, body: &[Stmt], indent: &str) -> fmt::Result {
        let inner = format!("{indent}  ");
        for stmt in body {
            f.write_str(indent)?;
            match stmt {
                Stmt::Let(id, inst) => writeln!(f, "{id}: {} = {}", self.ty(*id), spell(inst, self.ty(*id).prim))?,
                Stmt::Store { address, value, is_streaming } => {
                    writeln!(f, "{} {address}, {value}", if *is_streaming { "stream" } else { "store" })?;
                }
                Stmt::If { condition, then, otherwise, results } => {
                    writeln!(f, "{}if {condition} {{", assigned(results))?;
                    self.print_branch(f, then, &inner)?;
                    if !otherwise.body.is_empty() || !results.is_empty() {
                        writeln!(f, "{indent}}} else {{")?;
                        self.print_branch(f, otherwise, &inner)?;
                    }
                    writeln!(f, "{indent}}}")?;
                }
                Stmt::Loop { carried, body, again } => {
                    let results: Vec<Id> = carried.iter().map(|state| state.result).collect();
                    let starts = list(carried.iter().map(|state| format!("{} = {}", state.variable, state.initial)));
                    writeln!(f, "{}loop {starts} {{", assigned(&results))?;
                    self.print_body(f, body, &inner)?;
                    writeln!(f, "{inner}yield {}", list(carried.iter().map(|state| state.next)))?;
                    writeln!(f, "{indent}}} while {again}")?;
                }
                Stmt::MaskedStore { address, value, mask } => writeln!(f, "store {address}, {value} where {mask}")?,
                Stmt::Atomic { op, address, value } => {
                    writeln!(f, "atomic {} {address}, {value}", format!("{op:?}").to_lowercase())?
                }
                Stmt::Prefetch(address) => writeln!(f, "prefetch {address}")?,
                Stmt::Inline { kernel, views, block, thread } => {
                    let views = list(views.iter().map(|it| format!("{} + {}", it.buffer, it.offset_bytes)));
                    let text = kernel.to_string().trim_end().replace('\n', &format!("\n{indent}"));
                    writeln!(f, "inline({views}) block {block} thread {thread} of {text}")?;
                }
                Stmt::Amx(op) => writeln!(f, "amx {op}")?,
                Stmt::Swap(one, other) => writeln!(f, "swap {one}, {other}")?,
                Stmt::HandBack(step) => writeln!(f, "hand back step {step}")?,
                Stmt::Barrier => writeln!(f, "barrier")?,
                Stmt::Fence => writeln!(f, "fence")?,
                Stmt::Gpu { op, operands, results } => writeln!(f, "{}{op}({})", assigned(results), list(operands))?,
            }
        }
        Ok(())
    }

    fn print_branch(&self, f: &mut Formatter<'_>, branch: &Branch, indent: &str) -> fmt::Result {
        self.print_body(f, &branch.body, indent)?;
        if branch.yields.is_empty() { Ok(()) } else { writeln!(f, "{indent}yield {}", list(&branch.yields)) }
    }
}

fn spell(inst: &Inst, prim: Prim) -> String {
    let lowercase = |name: &dyn fmt::Debug| format!("{name:?}").to_lowercase();
    match inst {
        Inst::Const(bits) if prim == Prim::F64 => format!("{:?}", f64::from_bits(*bits)),
        Inst::Const(bits) if prim.is_float() => format!("{:?}", prim.scalar(*bits).to_f64() as f32),
        Inst::Const(bits) => prim.scalar(*bits).to_int().to_string(),
        Inst::Ints(lanes) => format!("{lanes:?}"),
        Inst::MaskedLoad(address, mask) => format!("load {address} where {mask}"),
        Inst::LaneNumbers => "lanes".to_owned(),
        Inst::Splat(value) => format!("splat {value}"),
        Inst::Extract { vector, first } => format!("extract {vector} from {first}"),
        Inst::Permute(a, b, sources) => format!("permute {a}, {b} by {sources:?}"),
        Inst::Pack(parts) => format!("pack {}", list(parts)),
        Inst::Any(value) => format!("any {value}"),
        Inst::Unary(op, value) => format!("{} {value}", lowercase(op)),
        Inst::Binary(op, a, b) => format!("{} {a}, {b}", lowercase(op)),
        Inst::Fma(a, b, c) => format!("fma {a}, {b}, {c}"),
        Inst::Compare(relation, a, b) => format!("{} {a}, {b}", lowercase(relation)),
        Inst::Select(condition, a, b) => format!("select {condition}, {a}, {b}"),
        Inst::Convert(value) => format!("convert {value}"),
        Inst::Part { complex, is_imaginary } => format!("{} {complex}", if *is_imaginary { "imag" } else { "real" }),
        Inst::Complex(real, imaginary) => format!("complex {real}, {imaginary}"),
        Inst::Bitcast(value) => format!("bitcast {value}"),
        Inst::Regroup(value) => format!("regroup {value}"),
        Inst::AddDots(total, a, b) => format!("add_dots {total}, {a}, {b}"),
        Inst::Load(address) => format!("load {address}"),
        Inst::Block => "block".to_owned(),
        Inst::Thread => "thread".to_owned(),
        Inst::Shuffle { value, lane } => format!("shuffle {value} from {lane}"),
        Inst::ShuffleXor { value, mask } => format!("shuffle {value} xor {mask}"),
    }
}

fn assigned(results: &[Id]) -> String {
    if results.is_empty() { String::new() } else { format!("{} = ", list(results)) }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
