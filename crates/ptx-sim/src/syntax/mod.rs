//! PTX text as a tree. Nothing here knows what an instruction means.

mod lexer;
mod parser;

pub use parser::parse;

use crate::types::{Space, Type};

pub struct Module<'a> {
    pub version: (u32, u32),
    pub target: &'a str,
    pub variables: Vec<Variable<'a>>,
    pub entries: Vec<Entry<'a>>,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub space: Space,
    pub ty: Type,
    pub align: u64,
    /// Zero for an array of unstated length.
    pub bytes: u64,
    pub initial: Vec<Literal>,
    pub line: u32,
}

#[derive(Default)]
pub struct Entry<'a> {
    pub name: &'a str,
    pub params: Vec<Variable<'a>>,
    pub required_block: Option<[u32; 3]>,
    pub max_block: Option<[u32; 3]>,
    pub cluster: Option<[u32; 3]>,
    pub max_registers: Option<u32>,
    pub min_blocks: Option<u32>,
    pub body: Vec<Statement<'a>>,
}

pub enum Statement<'a> {
    /// `%r<4>` has a count, and declares `%r0` to `%r3`.
    Register {
        name: &'a str,
        count: Option<u32>,
        ty: Type,
    },
    Variable(Variable<'a>),
    Label(&'a str),
    BranchTargets {
        name: &'a str,
        labels: Vec<&'a str>,
    },
    Scope(Vec<Statement<'a>>),
    Instruction(Instruction<'a>),
}

pub struct Instruction<'a> {
    pub guard: Option<Operand<'a>>,
    /// The opcode with its modifiers: `ld.global.f32`.
    pub mnemonic: &'a str,
    pub operands: Vec<Operand<'a>>,
    pub line: u32,
}

pub enum Operand<'a> {
    Name(&'a str),
    Literal(Literal),
    /// `!%p`
    Not(&'a str),
    /// `%p|%q`
    Both(&'a str, &'a str),
    /// `table+8`
    Offset(&'a str, u64),
    /// `{%r1, %r2}`
    Vector(Vec<Operand<'a>>),
    /// `[%rd1+8]`
    Address(Box<Operand<'a>>),
    /// `[%rd1, {%r1, %r2}]`
    Tensor(Box<Operand<'a>>, Vec<Operand<'a>>),
}

#[derive(Clone, Copy)]
pub enum Literal {
    Integer(u64),
    Single(f32),
    Double(f64),
}

impl Literal {
    /// The literal as a value of type `ty`, if it can be one.
    pub fn bits(self, ty: Type) -> Option<u64> {
        match (self, ty) {
            (Literal::Integer(value), Type::Pred) => Some((value != 0).into()),
            (Literal::Integer(value), _) if ty.is_integer() => Some(value),
            (Literal::Single(value), Type::F32 | Type::B32) => Some(value.to_bits().into()),
            (Literal::Single(value), Type::F64) => Some(f64::from(value).to_bits()),
            (Literal::Double(value), Type::F32) => Some((value as f32).to_bits().into()),
            (Literal::Double(value), Type::F64 | Type::B64) => Some(value.to_bits()),
            _ => None,
        }
    }
}
