//! Turns an entry's syntax into a [`Kernel`], once. Each family of instructions has a file; [`decode`] picks it.

mod asynchronous;
mod bits;
mod bulk;
mod compare;
mod control;
mod convert;
mod decoder;
mod float;
mod integer;
mod matrix;
mod mbarrier;
mod memory;
mod symbols;

use crate::arch::{MAX_THREADS_PER_BLOCK, REGISTERS_PER_MULTIPROCESSOR};
use crate::kernel::{Instruction, Kernel, Op};
use crate::syntax::{Entry, Statement};
use crate::{Error, Result};
use decoder::Decoder;
use symbols::{ModuleSymbols, Symbols};

/// The widest access that one thread can make.
const MAX_ACCESS_BYTES: u64 = 16;

pub fn kernel<'a>(entry: &'a Entry<'a>, module: &'a ModuleSymbols<'a>, target: &'a str) -> Result<Kernel> {
    let block = entry.required_block.or(entry.max_block);
    let threads = block.map_or(u32::MAX, |block| block.into_iter().fold(1, u32::saturating_mul));
    let share = |blocks: u32| REGISTERS_PER_MULTIPROCESSOR.checked_div(threads.checked_mul(blocks)?);
    let kernel = Kernel {
        cluster: entry.cluster.unwrap_or([1; 3]),
        register_limit: entry.max_registers.or(entry.min_blocks.and_then(share)).map(|count| count.min(256) / 8 * 8),
        name: entry.name.to_owned(),
        required_block: entry.required_block,
        max_threads: threads.min(MAX_THREADS_PER_BLOCK),
        shared_cell_bytes: MAX_ACCESS_BYTES,
        ..Kernel::default()
    };
    let mut symbols = Symbols::new(kernel, module, target);
    for param in &entry.params {
        symbols.declare_variable(param).map_err(at(entry, param.line))?;
    }
    scope(&mut symbols, entry, &entry.body)?;
    let mut kernel = symbols.finish();
    kernel.code.push(Instruction { op: Op::Exit, guard: None, line: 0, touches: Vec::new() });
    Ok(kernel)
}

fn scope<'a>(symbols: &mut Symbols<'a>, entry: &Entry, body: &'a [Statement<'a>]) -> Result<()> {
    symbols.enter_scope(body).map_err(|error| error.at(format_args!("kernel {}", entry.name)))?;
    for statement in body {
        match statement {
            Statement::Register { name, count, ty } => symbols.declare_registers(name, *count, *ty),
            Statement::Variable(variable) => symbols.declare_variable(variable).map_err(at(entry, variable.line))?,
            Statement::Label(name) => symbols.place_label(name)?,
            Statement::BranchTargets { .. } => {}
            Statement::Scope(inner) => scope(symbols, entry, inner)?,
            Statement::Instruction(instruction) => {
                Decoder::run(symbols, instruction, decode).map_err(at(entry, instruction.line))?;
            }
        }
    }
    symbols.leave_scope();
    Ok(())
}

fn at(entry: &Entry, line: u32) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("kernel {}, PTX line {line}", entry.name))
}

fn decode(d: &mut Decoder) -> Result<Op> {
    let opcode = d.opcode;
    match opcode {
        "ld" | "ldu" => memory::load(d),
        "st" => memory::store(d),
        "atom" | "red" => memory::atomic(d),
        "cvta" => memory::convert_address(d),
        "cp" if d.flag("bulk") => d.require(&["async"]).and_then(|_| bulk::copy(d)),
        "cp" => asynchronous::copy(d),
        "prefetch" => bulk::prefetch(d),
        "mbarrier" => mbarrier::mbarrier(d),
        "mapa" => mbarrier::map_address(d),
        "setmaxnreg" => control::set_registers(d),
        "elect" => control::elect(d),
        "ldmatrix" | "stmatrix" => matrix::transfer(d),
        "mma" => matrix::mma(d),
        "wgmma" => matrix::wgmma(d),
        "fence" | "membar" => memory::fence(d),
        "bra" | "brx" | "ret" | "exit" | "trap" => control::jump(d),
        "bar" | "barrier" => control::barrier(d),
        "shfl" => control::shuffle(d),
        "vote" => control::vote(d),
        "redux" => control::reduce(d),
        "activemask" => control::active_mask(d),
        "setp" | "set" => compare::set(d),
        "selp" => compare::select(d),
        "testp" => compare::classify(d),
        "cvt" => convert::convert(d),
        "mov" => bits::mov(d),
        "and" | "or" | "xor" | "not" | "cnot" | "lop3" => bits::logic(d),
        "shl" | "shr" => bits::shift(d),
        "shf" => bits::funnel_shift(d),
        "popc" | "clz" | "brev" | "bfind" => bits::scan(d),
        "bfe" | "bfi" => bits::field(d),
        "prmt" => bits::permute(d),
        _ if d.is_float() => float::arithmetic(d),
        _ => integer::arithmetic(d),
    }
}
