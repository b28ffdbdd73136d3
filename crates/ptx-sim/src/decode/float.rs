//! Floating-point arithmetic. An approximate function errs by as much as its bound allows.

use super::decoder::{Decoder, Pure};
use crate::Result;
use crate::float::{Arithmetic, Format, Rounding};
use crate::kernel::Op;
use crate::registers::each;
use crate::types::Type;

/// How an instruction reads and writes floats of one format.
#[derive(Clone, Copy)]
pub struct Mode {
    pub format: Format,
    pub rounding: Rounding,
    pub flush: bool,
    pub clamp: Clamp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clamp {
    None,
    /// `.sat`: into [0, 1], with NaN as 0.
    Unit,
    /// `.relu`: negatives become 0.
    Positive,
}

impl Clamp {
    pub fn claim(d: &mut Decoder) -> Clamp {
        match d.one_of(&["sat", "relu"]) {
            Some("sat") => Clamp::Unit,
            Some(_) => Clamp::Positive,
            None => Clamp::None,
        }
    }
}

impl Mode {
    pub fn plain(format: Format) -> Mode {
        Mode { format, rounding: Rounding::Nearest, flush: false, clamp: Clamp::None }
    }

    pub fn is_plain(self) -> bool {
        self.rounding == Rounding::Nearest && !self.flush && self.clamp == Clamp::None
    }

    #[inline(always)]
    fn flushed(self, raw: u64) -> u64 {
        if self.flush { self.format.flush(raw) } else { raw }
    }

    #[inline(always)]
    pub fn read(self, raw: u64) -> f64 {
        self.format.decode(self.flushed(raw))
    }

    #[inline(always)]
    pub fn write(self, x: f64) -> u64 {
        let clamped = match self.clamp {
            Clamp::Unit if x > 0.0 => x.min(1.0),
            Clamp::Unit => 0.0,
            Clamp::Positive if x <= 0.0 => 0.0,
            _ => x,
        };
        self.flushed(self.format.encode(clamped, self.rounding))
    }
}

/// Applies a function of 16-bit values to both halves of its inputs.
#[inline(always)]
pub fn both_halves<const N: usize>(inputs: [u64; N], f: impl Fn([u64; N]) -> u64) -> u64 {
    f(inputs) & 0xffff | f(each(inputs, |pair| pair >> 16)) << 16
}

/// The operations that the host does just as the device does, when no modifier is in the way.
macro_rules! native {
    ($d:expr, $ty:expr, $t:ty, $finish:expr) => {
        match $d.opcode {
            "add" => return $d.map($ty, |[a, b]: [$t; 2]| $finish(a + b)),
            "sub" => return $d.map($ty, |[a, b]: [$t; 2]| $finish(a - b)),
            "mul" => return $d.map($ty, |[a, b]: [$t; 2]| $finish(a * b)),
            "div" => return $d.map($ty, |[a, b]: [$t; 2]| $finish(a / b)),
            "fma" | "mad" => return $d.map($ty, |[a, b, c]: [$t; 3]| $finish(a.mul_add(b, c))),
            "rcp" => return $d.map($ty, |[a]: [$t; 1]| $finish(a.recip())),
            "sqrt" => return $d.map($ty, |[a]: [$t; 1]| $finish(a.sqrt())),
            _ => {}
        }
    };
}

/// The device's single-precision arithmetic gives only one NaN.
#[inline(always)]
fn canonical(x: f32) -> f32 {
    if x.is_nan() { f32::from_bits(u32::MAX >> 1) } else { x }
}

pub fn arithmetic(d: &mut Decoder) -> Result<Op> {
    let ty = d.ty(|_| true)?;
    let format = ty.format().ok_or_else(|| d.unknown())?;
    if format == Format::BF16 {
        d.needs(if matches!(d.opcode, "fma" | "min" | "max" | "neg" | "abs") { "sm_80" } else { "sm_90" })?;
    }
    let precision = d.one_of(&["approx", "full"]);
    let rounding = d.rounding("").unwrap_or(Rounding::Nearest);
    let mode = Mode { format, rounding, flush: d.flag("ftz"), clamp: Clamp::claim(d) };
    if precision == Some("approx") {
        return approximate(d, ty, mode);
    }
    match ty {
        Type::F32 if mode.is_plain() => native!(d, ty, f32, canonical),
        Type::F64 if mode.is_plain() => native!(d, ty, f64, std::convert::identity),
        _ => {}
    }
    let (exact, sign) = (Arithmetic { format, rounding }, format.sign_bit());
    match d.opcode {
        "add" => on_values(d, ty, mode, move |[a, b]| exact.add(a, b)),
        "sub" => on_values(d, ty, mode, move |[a, b]| exact.add(a, -b)),
        "mul" => on_values(d, ty, mode, move |[a, b]| exact.mul(a, b)),
        "div" => on_values(d, ty, mode, move |[a, b]| exact.div(a, b)),
        "fma" | "mad" => on_values(d, ty, mode, move |[a, b, c]| exact.fma(a, b, c)),
        "rcp" => on_values(d, ty, mode, move |[a]| exact.div(1.0, a)),
        "sqrt" => on_values(d, ty, mode, move |[a]| exact.sqrt(a)),
        "min" | "max" => extremum(d, ty, mode),
        // Neither sets the sign of a NaN.
        "neg" => on_values(d, ty, mode, |[a]| if a.is_nan() { a } else { -a }),
        "abs" => on_values(d, ty, mode, |[a]| if a.is_nan() { a } else { a.abs() }),
        "copysign" => on_bits(d, ty, move |[a, b]| a & sign | b & !sign),
        _ => Err(d.unknown()),
    }
}

fn approximate(d: &mut Decoder, ty: Type, mode: Mode) -> Result<Op> {
    let function: fn(f64) -> f64 = match d.opcode {
        // The device multiplies by a reciprocal, which is zero for a huge divisor.
        "div" => {
            return on_values(
                d,
                ty,
                mode,
                |[a, b]| if b.abs() > 2f64.powi(126) { a * 0f64.copysign(b) } else { a / b },
            );
        }
        // Only the upper 32 bits of the argument and the result count.
        "rcp" | "rsqrt" if ty == Type::F64 && mode.flush => {
            let (upper, root) = (|x: f64| f64::from_bits(x.to_bits() >> 32 << 32), d.opcode == "rsqrt");
            return on_values(d, ty, mode, move |[a]| upper(if root { upper(a).sqrt() } else { upper(a) }.recip()));
        }
        "rcp" => f64::recip,
        "sqrt" => f64::sqrt,
        "rsqrt" => |x| x.sqrt().recip(),
        "ex2" => f64::exp2,
        "lg2" => f64::log2,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tanh" => f64::tanh,
        _ => return Err(d.unknown()),
    };
    let bound = Bound::of(d.opcode, mode.format);
    let limit = if d.opcode == "tanh" { 1.0 } else { f64::INFINITY };
    on_values(d, ty, mode, move |[a]| bound.spoil(function(a), a, mode.format).clamp(-limit, limit))
}

/// The greatest error that the PTX ISA allows an approximate instruction.
#[derive(Clone, Copy)]
enum Bound {
    Ulps(f64),
    /// Powers of two.
    Relative(f64),
    Absolute(f64),
    /// Absolute for a result below 1, and relative above.
    Mixed(f64),
}

impl Bound {
    fn of(opcode: &str, format: Format) -> Bound {
        match (opcode, format) {
            (_, Format::F64) => Bound::Ulps(0.0),
            ("ex2", Format::F16) => Bound::Relative(-9.9),
            ("ex2", Format::BF16) => Bound::Relative(-7.0),
            ("ex2", _) => Bound::Ulps(2.0),
            ("tanh", Format::F16) => Bound::Absolute(-10.987),
            ("tanh", Format::BF16) => Bound::Absolute(-8.0),
            ("tanh", _) => Bound::Relative(-11.0),
            ("rcp", _) => Bound::Ulps(1.0),
            ("sqrt", _) => Bound::Relative(-23.0),
            ("rsqrt", _) => Bound::Relative(-22.9),
            ("lg2", _) => Bound::Mixed(-22.0),
            _ => Bound::Absolute(-20.5),
        }
    }

    /// The value of `format` that is furthest from `exact` within the bound, on a side that `argument` picks.
    /// A result that needs no rounding, such as a power of two, stays as it is.
    fn spoil(self, exact: f64, argument: f64, format: Format) -> f64 {
        let round = |x: f64, rounding| format.decode(format.encode(x, rounding));
        let (nearest, gap) =
            (round(exact, Rounding::Nearest), round(exact, Rounding::Up) - round(exact, Rounding::Down));
        if !gap.is_normal() || nearest == 0.0 {
            return nearest;
        }
        let error = match self {
            Bound::Ulps(count) => count * gap,
            Bound::Relative(power) => power.exp2() * exact.abs(),
            Bound::Absolute(power) => power.exp2(),
            Bound::Mixed(power) => power.exp2() * exact.abs().max(1.0),
        };
        let spoilt = match argument.to_bits().count_ones() % 2 {
            0 => round(exact + error, Rounding::Down),
            _ => round(exact - error, Rounding::Up),
        };
        if (spoilt - exact).abs() > error || spoilt / exact <= 0.0 { nearest } else { spoilt }
    }
}

/// -0 is below +0. A NaN loses to a number, unless `.NaN` is given.
fn extremum(d: &mut Decoder, ty: Type, mode: Mode) -> Result<Op> {
    let (is_min, nan_wins) = (d.opcode == "min", d.flag("NaN"));
    let pick = move |a: f64, b: f64| {
        let takes_a = if a.is_nan() | b.is_nan() { a.is_nan() == nan_wins } else { a.total_cmp(&b).is_lt() == is_min };
        if takes_a { a } else { b }
    };
    match ty {
        Type::F32 if mode.is_plain() => d.map(ty, move |[a, b]: [f32; 2]| canonical(pick(a.into(), b.into()) as f32)),
        _ => on_values(d, ty, mode, move |[a, b]| pick(a, b)),
    }
}

fn on_values<const N: usize>(d: &mut Decoder, ty: Type, mode: Mode, f: impl Fn([f64; N]) -> f64 + Pure) -> Result<Op> {
    on_bits(
        d,
        ty,
        #[inline(always)]
        move |raw: [u64; N]| mode.write(f(each(raw, |raw| mode.read(raw)))),
    )
}

fn on_bits<const N: usize>(d: &mut Decoder, ty: Type, f: impl Fn([u64; N]) -> u64 + Pure) -> Result<Op> {
    match ty {
        Type::Pair(_) => d.map_raw([ty; N], move |inputs| both_halves(inputs, f)),
        _ => d.map_raw([ty; N], f),
    }
}
