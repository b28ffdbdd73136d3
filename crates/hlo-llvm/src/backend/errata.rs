//! PTX that is valid, but that `ptxas` or the driver's compiler gets wrong, and what stands in for it.
//!
//! LLVM finds `abs` and `neg` in many other spellings, as late as instruction selection, so only its output is a safe
//! place to remove them.
//!
//! - A 16-bit `neg` or `abs` is done in 32 bits and not wrapped, so -32768 becomes 32768 when it is widened or
//!   compared (llvm/llvm-project#160482).
//! - On Hopper, CUDA up to 12.6.2 drops an `abs` whose result goes through `min` or `max` and then `max` with zero, as
//!   a clamped index does (jax-ml/jax#25091).
//! - An `abs` is assumed never to be negative, which that of the lowest integer is.
//! - `max(x, -x)` is no way out: on Blackwell it can lose its negation (pytorch/pytorch#190973).

use std::borrow::Cow;

pub(super) fn avoid(ptx: &str) -> String {
    ptx.split_inclusive('\n').map(|line| replacement(line).map_or(Cow::Borrowed(line), Cow::Owned)).collect()
}

fn replacement(line: &str) -> Option<String> {
    let (opcode, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    let (to, from) = operands.split_once(',').map(|(to, from)| (to.trim(), from.trim()))?;
    let abs = |bits: u32, to: &str, from: &str| {
        let sign = format!(".reg .b{bits} %sign; shr.s{bits} %sign, {from}, {};", bits - 1);
        format!("{sign} xor.b{bits} {to}, {from}, %sign; sub.s{bits} {to}, {to}, %sign;")
    };
    let widened = |work: &str| format!(".reg .b32 %wide; cvt.s32.s16 %wide, {from}; {work} cvt.u16.u32 {to}, %wide;");
    let block = match opcode {
        "neg.s16" => widened("neg.s32 %wide, %wide;"),
        "abs.s16" => widened(&abs(32, "%wide", "%wide")),
        "abs.s32" => abs(32, to, from),
        "abs.s64" => abs(64, to, from),
        _ => return None,
    };
    Some(format!("\t{{ {block} }}\n"))
}
