//! One instruction being decoded: its modifiers, each of which must be claimed, and its operands.

use super::symbols::{Symbol, Symbols};
use crate::arch::includes;
use crate::float::Rounding;
use crate::kernel::{Instruction, Op};
use crate::registers::{Guard, Reg, Value, each, lanewise};
use crate::syntax::{self, Literal, Operand};
use crate::types::Type;
use crate::{Error, Fault, Result};

pub struct Decoder<'s, 'a> {
    pub symbols: &'s mut Symbols<'a>,
    pub opcode: &'a str,
    source: &'a syntax::Instruction<'a>,
    /// Those not yet claimed.
    modifiers: Vec<&'a str>,
    /// Those not yet read.
    operands: &'a [Operand<'a>],
    /// The registers among those read.
    pub touches: Vec<Reg>,
}

/// A function that a warp's lanes can apply.
pub trait Pure: Copy + Send + Sync + 'static {}
impl<T: Copy + Send + Sync + 'static> Pure for T {}

pub fn compute<const N: usize, const M: usize>(
    outputs: [Reg; M],
    inputs: [Reg; N],
    operation: impl Fn([u64; N]) -> [u64; M] + Pure,
) -> Op {
    Op::Compute(Box::new(move |registers, mask| lanewise(registers, mask, outputs, inputs, operation)))
}

impl<'s, 'a> Decoder<'s, 'a> {
    /// Appends the decoded instruction to the kernel.
    pub fn run(
        symbols: &'s mut Symbols<'a>,
        source: &'a syntax::Instruction<'a>,
        decode: fn(&mut Decoder) -> Result<Op>,
    ) -> Result<()> {
        let mut parts = source.mnemonic.split('.');
        let opcode = parts.next().unwrap_or_default();
        let (modifiers, operands) = (parts.collect(), &source.operands);
        let mut decoder = Decoder { symbols, opcode, source, modifiers, operands, touches: Vec::new() };
        let guard = source.guard.as_ref().map(|guard| decoder.condition(guard)).transpose()?;
        let op = decode(&mut decoder)?;
        if !decoder.modifiers.is_empty() {
            return Err(decoder.unknown());
        }
        if decoder.has_operand() {
            return Err(decoder.invalid("has too many operands"));
        }
        decoder.symbols.kernel.code.push(Instruction { op, guard, line: source.line, touches: decoder.touches });
        Ok(())
    }

    pub fn unknown(&self) -> Error {
        Fault::UnknownInstruction.with(format_args!("`{}`", self.source.mnemonic))
    }

    pub fn invalid(&self, problem: &str) -> Error {
        Fault::InvalidPtx.with(format_args!("`{}` {problem}", self.source.mnemonic))
    }

    /// Fails unless the module's `.target` has the instructions of `target`.
    pub fn needs(&self, target: &str) -> Result<()> {
        if includes(self.symbols.target, target) {
            return Ok(());
        }
        Err(Fault::UnsupportedTarget.with(format_args!("`{}` needs `.target {target}`", self.source.mnemonic)))
    }

    pub fn resolve(&mut self, name: &'a str) -> Result<Symbol> {
        let symbol = self.symbols.resolve(name)?;
        if let Symbol::Register(reg, _) = symbol {
            self.touches.push(reg);
        }
        Ok(symbol)
    }

    /// Claims the first modifier that `read` understands.
    pub fn modifier<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, value) = self.modifiers.iter().enumerate().find_map(|(index, name)| Some((index, read(name)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    pub fn one_of(&mut self, names: &[&str]) -> Option<&'a str> {
        self.modifier(|name| names.contains(&name).then_some(name))
    }

    pub fn require(&mut self, names: &[&str]) -> Result<&'a str> {
        self.one_of(names).ok_or_else(|| self.unknown())
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.one_of(&[name]).is_some()
    }

    /// Claims the next type, which must be one that `allowed` accepts.
    pub fn ty(&mut self, allowed: impl Fn(Type) -> bool) -> Result<Type> {
        self.modifier(Type::named).filter(|&ty| allowed(ty)).ok_or_else(|| self.unknown())
    }

    /// Claims `.rn`, `.rz`, `.rm` or `.rp`, followed by `suffix`.
    pub fn rounding(&mut self, suffix: &str) -> Option<Rounding> {
        self.modifier(|name| match name.strip_suffix(suffix)? {
            "rn" => Some(Rounding::Nearest),
            "rz" => Some(Rounding::Zero),
            "rm" => Some(Rounding::Down),
            "rp" => Some(Rounding::Up),
            _ => None,
        })
    }

    pub fn is_float(&self) -> bool {
        self.modifiers.iter().any(|name| Type::named(name).is_some_and(|ty| ty.format().is_some()))
    }

    pub fn operands_left(&self) -> usize {
        self.operands.len()
    }

    pub fn has_operand(&self) -> bool {
        !self.operands.is_empty()
    }

    pub fn operand(&mut self) -> Result<&'a Operand<'a>> {
        self.operands.split_off_first().ok_or_else(|| self.invalid("has too few operands"))
    }

    /// The elements of the next operand: one, unless it is a vector.
    pub fn elements(&mut self) -> Result<&'a [Operand<'a>]> {
        Ok(match self.operand()? {
            Operand::Vector(elements) => elements,
            scalar => std::slice::from_ref(scalar),
        })
    }

    pub fn name(&mut self) -> Result<&'a str> {
        match self.operand()? {
            Operand::Name(name) => Ok(name),
            _ => Err(self.invalid("needs a name")),
        }
    }

    pub fn immediate(&mut self) -> Result<u64> {
        match self.operand()? {
            Operand::Literal(Literal::Integer(value)) => Ok(*value),
            _ => Err(self.invalid("needs an integer constant")),
        }
    }

    pub fn input(&mut self, ty: Type) -> Result<Reg> {
        let operand = self.operand()?;
        self.readable(operand, ty)
    }

    pub fn inputs<const N: usize>(&mut self, types: [Type; N]) -> Result<[Reg; N]> {
        let mut inputs = [self.symbols.sink; N];
        for (input, ty) in inputs.iter_mut().zip(types) {
            *input = self.input(ty)?;
        }
        Ok(inputs)
    }

    pub fn output(&mut self) -> Result<Reg> {
        let operand = self.operand()?;
        self.writable(operand)
    }

    /// `d|p`, or `d` alone with the second result dropped.
    pub fn two_outputs(&mut self) -> Result<[Reg; 2]> {
        match self.operand()? {
            Operand::Both(first, second) => Ok([self.register(first)?, self.register(second)?]),
            single => Ok([self.writable(single)?, self.symbols.sink]),
        }
    }

    pub fn readable(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Reg> {
        match operand {
            Operand::Name(name) => match self.resolve(name)? {
                // The bits that a narrower register lacks would be read as whatever the slot holds.
                Symbol::Register(_, declared) if declared.bits() < ty.bits() => {
                    Err(self.invalid(&format!("needs a wider register than `{name}`")))
                }
                Symbol::Register(reg, _) | Symbol::ReadOnly(reg, _) => Ok(reg),
            },
            Operand::Literal(literal) => {
                let bits = literal.bits(ty).ok_or_else(|| self.invalid("has a constant of the wrong type"))?;
                Ok(self.symbols.constant(bits))
            }
            _ => Err(self.invalid("needs a register or a constant")),
        }
    }

    pub fn writable(&mut self, operand: &Operand<'a>) -> Result<Reg> {
        match operand {
            Operand::Name(name) => self.register(name),
            _ => Err(self.invalid("needs a register for its result")),
        }
    }

    fn register(&mut self, name: &'a str) -> Result<Reg> {
        if name == "_" {
            return Ok(self.symbols.sink);
        }
        match self.resolve(name)? {
            Symbol::Register(reg, _) => Ok(reg),
            Symbol::ReadOnly(..) => Err(self.invalid(&format!("cannot write `{name}`"))),
        }
    }

    /// A predicate, which may be negated.
    pub fn condition(&mut self, operand: &Operand<'a>) -> Result<Guard> {
        Ok(match operand {
            Operand::Not(name) => Guard { predicate: self.readable(&Operand::Name(name), Type::Pred)?, negated: true },
            plain => Guard { predicate: self.readable(plain, Type::Pred)?, negated: false },
        })
    }

    /// The usual form: one result, then inputs of the given types as raw bits.
    pub fn map_raw<const N: usize>(&mut self, types: [Type; N], f: impl Fn([u64; N]) -> u64 + Pure) -> Result<Op> {
        Ok(compute(
            [self.output()?],
            self.inputs(types)?,
            #[inline(always)]
            move |inputs| [f(inputs)],
        ))
    }

    /// One result, then `N` inputs of type `ty`, seen as `T`.
    pub fn map<const N: usize, T: Value, R: Value>(&mut self, ty: Type, f: impl Fn([T; N]) -> R + Pure) -> Result<Op> {
        self.map_raw(
            [ty; N],
            #[inline(always)]
            move |raw| f(each(raw, T::from_lane)).to_lane(),
        )
    }
}

/// Evaluates `$body` with `$t` as the Rust type of the PTX integer type `$ty`.
macro_rules! with_integer {
    ($decoder:expr, $ty:expr, $t:ident => $body:expr) => {
        with_integer!($decoder, $ty, $t, $body,
            false 16 u16, true 16 i16, false 32 u32, true 32 i32, false 64 u64, true 64 i64)
    };
    ($decoder:expr, $ty:expr, $t:ident, $body:expr, $($signed:literal $bits:literal $rust:ty),+) => {
        match ($ty.is_signed(), $ty.bits()) {
            $(($signed, $bits) => {
                type $t = $rust;
                $body
            })+
            _ => Err($decoder.unknown()),
        }
    };
}
pub(super) use with_integer;
