//! `cvt`.

use super::decoder::Decoder;
use super::float::{Clamp, Mode};
use crate::Result;
use crate::float::{Format, Rounding};
use crate::kernel::Op;
use crate::matrix::TF32_MASK;
use crate::types::Type;

pub fn convert(d: &mut Decoder) -> Result<Op> {
    if d.flag("tf32") {
        return to_tf32(d);
    }
    let convertible = |ty| !matches!(ty, Type::Pred | Type::Bits(_));
    let (to, from) = (d.ty(convertible)?, d.ty(convertible)?);
    let flush = d.flag("ftz");
    // In a conversion, `.ftz` concerns single precision alone.
    let mode = |format| Mode { flush: flush && format == Format::F32, ..Mode::plain(format) };
    match (to.format(), from) {
        (_, Type::Pair(_)) => Err(d.unknown()),
        (None, Type::Float(source)) => float_to_integer(d, to, mode(source)),
        (None, _) if d.flag("sat") => d.map_raw([from], move |[a]| to.saturate(from.integer(a))),
        (None, _) => d.map_raw([from], move |[a]| to.extend(from.extend(a))),
        (Some(target), Type::Float(source)) => float_to_float(d, to, mode(target), mode(source)),
        (Some(target), _) if to == Type::Float(target) => integer_to_float(d, target, from),
        _ => Err(d.unknown()),
    }
}

/// `.rna` rounds ties away from zero.
fn to_tf32(d: &mut Decoder) -> Result<Op> {
    let (from, rounding) = (d.ty(|ty| ty == Type::F32)?, d.require(&["rna", "rn", "rz"])?);
    d.needs(if rounding == "rna" { "sm_80" } else { "sm_90" })?;
    let last_place = !TF32_MASK + 1;
    let [if_even, if_odd] = match rounding {
        "rna" => [last_place / 2; 2],
        "rn" => [last_place / 2 - 1, last_place / 2],
        _ => [0; 2],
    };
    let largest = if d.flag("satfinite") { f32::MAX } else { f32::INFINITY }.to_bits();
    d.map(from, move |[a]: [f32; 1]| {
        let magnitude = a.abs().to_bits();
        let rounded = (magnitude + if magnitude & last_place == 0 { if_even } else { if_odd }).min(largest);
        TF32_MASK & if a.is_nan() { u32::MAX >> 1 } else { rounded | (a.to_bits() ^ magnitude) }
    })
}

/// Always saturates. NaN gives zero, or the top bit alone if either type is 64 bits wide.
fn float_to_integer(d: &mut Decoder, to: Type, source: Mode) -> Result<Op> {
    let rounding = d.rounding("i").ok_or_else(|| d.unknown())?;
    d.flag("sat");
    let nan = if source.format == Format::F64 || to.bits() == 64 { to.extend(1 << (to.bits() - 1)) } else { 0 };
    let from = Type::Float(source.format);
    if from == Type::F32 && to == Type::Signed(32) && source.is_plain() {
        return d.map(from, move |[a]: [f32; 1]| rounding.to_integer(a.into()) as i32);
    }
    d.map_raw([from], move |[a]| match rounding.to_integer(source.read(a)) {
        x if x.is_nan() => nan,
        x if to.is_signed() => to.saturate((x as i64).into()),
        x => to.saturate((x as u64).into()),
    })
}

fn integer_to_float(d: &mut Decoder, format: Format, from: Type) -> Result<Op> {
    let rounding = d.rounding("").ok_or_else(|| d.unknown())?;
    let target = Mode { rounding, clamp: Clamp::claim(d), ..Mode::plain(format) };
    match (format, from) {
        (Format::F32, Type::Signed(32)) if target.is_plain() => d.map(from, |[a]: [i32; 1]| a as f32),
        (Format::F32, Type::Unsigned(32)) if target.is_plain() => d.map(from, |[a]: [u32; 1]| a as f32),
        _ => d.map_raw([from], move |[a]| target.write(format.round_integer(from.integer(a), rounding))),
    }
}

fn float_to_float(d: &mut Decoder, to: Type, target: Mode, source: Mode) -> Result<Op> {
    let from = Type::Float(source.format);
    let target = Mode { rounding: d.rounding("").unwrap_or(Rounding::Nearest), clamp: Clamp::claim(d), ..target };
    let plain = target.is_plain() && source.is_plain();
    let convert = move |raw| target.write(source.read(raw));
    match (to, from, d.rounding("i")) {
        (Type::Pair(Format::BF16), Type::F32, None) if plain => {
            d.map(from, |[high, low]| nearest_bf16(high) << 16 | nearest_bf16(low))
        }
        (Type::Pair(_), Type::F32, None) => d.map_raw([from; 2], move |[high, low]| convert(high) << 16 | convert(low)),
        (Type::Pair(_), ..) => Err(d.unknown()),
        (Type::F32, Type::F32, Some(whole)) if plain => {
            d.map(from, move |[a]: [f32; 1]| whole.to_integer(a.into()) as f32)
        }
        (_, _, Some(whole)) => d.map_raw([from], move |[a]| target.write(whole.to_integer(source.read(a)))),
        (Type::F32, Type::Float(Format::BF16), None) if plain => d.map_raw([from], |[a]| a << 16),
        (Type::F32, _, None) if plain => d.map(from, move |[a]| source.format.decode(a) as f32),
        (Type::Float(Format::BF16), Type::F32, None) if plain => d.map(from, |[a]| nearest_bf16(a)),
        (_, _, None) => d.map_raw([from], move |[a]| convert(a)),
    }
}

#[inline]
fn nearest_bf16(x: f32) -> u32 {
    if x.is_nan() { 0x7fff } else { half::bf16::from_f32(x).to_bits().into() }
}
