//! `ldmatrix`, `stmatrix`, `mma` and `wgmma`.

use super::decoder::Decoder;
use super::memory::access_at;
use crate::Result;
use crate::kernel::{Fragments, MatrixOp, Op};
use crate::matrix::{InShared, Input, Mma, Product, ROW_BYTES, Source, Wgmma};
use crate::registers::Reg;
use crate::syntax::Operand;
use crate::types::{Space, Type};

fn require_all(d: &mut Decoder, names: &[&str]) -> Result<()> {
    names.iter().try_for_each(|name| d.require(&[name]).map(drop))
}

fn vector<'a>(d: &Decoder, operand: &'a Operand<'a>, length: usize) -> Result<&'a [Operand<'a>]> {
    match operand {
        Operand::Vector(elements) if elements.len() == length => Ok(elements),
        _ => Err(d.invalid(&format!("needs a vector of {length} registers"))),
    }
}

fn read_fragment<'a>(d: &mut Decoder<'_, 'a>, operand: &'a Operand<'a>, length: usize) -> Result<Vec<Reg>> {
    vector(d, operand, length)?.iter().map(|element| d.readable(element, Type::B32)).collect()
}

fn inputs(d: &mut Decoder, length: usize) -> Result<Vec<Reg>> {
    let operand = d.operand()?;
    read_fragment(d, operand, length)
}

fn outputs(d: &mut Decoder, length: usize) -> Result<Vec<Reg>> {
    let operand = d.operand()?;
    vector(d, operand, length)?.iter().map(|element| d.writable(element)).collect()
}

/// `ldmatrix` and `stmatrix`.
pub fn transfer(d: &mut Decoder) -> Result<Op> {
    require_all(d, &["sync", "aligned", "m8n8", "b16"])?;
    let count = d.modifier(|name| ["x1", "x2", "x4"].iter().position(|&known| known == name));
    let (count, transposed) = (1 << count.ok_or_else(|| d.unknown())?, d.flag("trans"));
    let space = d.modifier(|name| Space::named(name).filter(|&space| space == Space::Shared));
    let rows = |d: &mut Decoder| access_at(d, space.unwrap_or(Space::Generic), Type::B64, ROW_BYTES);
    Ok(Op::Matrix(if d.opcode == "ldmatrix" {
        d.needs("sm_75")?;
        MatrixOp::Load(Fragments { registers: outputs(d, count)?, rows: rows(d)?, transposed })
    } else {
        d.needs("sm_90")?;
        MatrixOp::Store(Fragments { rows: rows(d)?, registers: inputs(d, count)?, transposed })
    }))
}

/// Claims a shape that starts with `rows`, and the types of D, A and B. Returns N too.
fn product(d: &mut Decoder, rows: &str) -> Result<(Product, usize)> {
    let shape = d.modifier(|name| {
        let (columns, depth) = name.strip_prefix(rows)?.strip_prefix('n')?.split_once('k')?;
        Some((columns.parse().ok()?, depth.parse().ok()?))
    });
    let input = |name| match name {
        "f16" => Some(Input::F16),
        "bf16" => Some(Input::BF16),
        "tf32" => Some(Input::TF32),
        "s8" => Some(Input::S8),
        "u8" => Some(Input::U8),
        "e4m3" => Some(Input::E4M3),
        "e5m2" => Some(Input::E5M2),
        _ => None,
    };
    let (Some((columns, depth)), Some(a), Some(b)) = (shape, d.modifier(input), d.modifier(input)) else {
        return Err(d.unknown());
    };
    if a != b && !(a.is_integer() && b.is_integer()) && !(a.is_fp8() && b.is_fp8()) {
        return Err(d.unknown());
    }
    d.require(&[accumulator(a)])?;
    Ok((Product { a, b, depth, saturates: a.is_integer() && d.flag("satfinite") }, columns))
}

fn accumulator(input: Input) -> &'static str {
    if input.is_integer() { "s32" } else { "f32" }
}

pub fn mma(d: &mut Decoder) -> Result<Op> {
    let (product, columns) = product(d, "m16")?;
    require_all(d, &["sync", "aligned", accumulator(product.a)])?;
    let layouts = [d.require(&["row", "col"])?, d.require(&["row", "col"])?];
    let cores = [1, 2].into_iter().find(|cores| cores * product.a.per_row() == product.depth);
    let (Some(cores), 8, ["row", "col"]) = (cores, columns, layouts) else {
        return Err(d.unknown());
    };
    d.needs(if product.a.is_fp8() { "sm_89" } else { "sm_80" })?;
    let mma = Mma { product, d: outputs(d, 4)?, a: inputs(d, 2 * cores)?, b: inputs(d, cores)?, c: inputs(d, 4)? };
    Ok(Op::Matrix(MatrixOp::Mma(mma)))
}

pub fn wgmma(d: &mut Decoder) -> Result<Op> {
    require_all(d, &["sync", "aligned"])?;
    d.needs("sm_90a")?;
    d.symbols.kernel.has_wgmma = true;
    Ok(Op::Matrix(match d.require(&["fence", "commit_group", "wait_group", "mma_async"])? {
        "fence" => MatrixOp::Fence,
        "commit_group" => MatrixOp::Commit,
        "wait_group" => MatrixOp::Wait { pending: d.immediate()? },
        _ => MatrixOp::Wgmma(Box::new(mma_async(d)?)),
    }))
}

fn mma_async(d: &mut Decoder) -> Result<Wgmma> {
    let (product, columns) = product(d, "m64")?;
    let step = if product.a.is_integer() && columns > 32 { 16 } else { 8 };
    if !(8..=256).contains(&columns) || !columns.is_multiple_of(step) || product.depth != 2 * product.a.per_row() {
        return Err(d.unknown());
    }
    let accumulators = outputs(d, columns / 2)?;
    let mut a = match d.operand()? {
        fragment @ Operand::Vector(_) => Source::Registers(read_fragment(d, fragment, 4)?),
        other => Source::Shared(InShared { descriptor: d.readable(other, Type::B64)?, transposed: false }),
    };
    // The matrices have rules of their own.
    d.touches.clear();
    let mut b = InShared { descriptor: d.input(Type::B64)?, transposed: false };
    let accumulates = d.operand().and_then(|operand| d.condition(operand))?;
    let negated = !product.a.is_integer() && switch(d, [1, -1])? != switch(d, [1, -1])?;
    if matches!(product.a, Input::F16 | Input::BF16) {
        if let Source::Shared(a) = &mut a {
            a.transposed = switch(d, [0, 1])?;
        }
        b.transposed = switch(d, [0, 1])?;
    }
    Ok(Wgmma { product, d: accumulators, a, b, accumulates, negated })
}

/// Reads a constant that must be `off` or `on`.
fn switch(d: &mut Decoder, [off, on]: [i64; 2]) -> Result<bool> {
    match d.immediate()? as i64 {
        value if value == off || value == on => Ok(value == on),
        value => Err(d.invalid(&format!("needs {off} or {on}, not {value}"))),
    }
}
