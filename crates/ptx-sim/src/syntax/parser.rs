//! A recursive-descent parser for PTX modules.

use super::lexer::{Lexer, Token, number, starts_name};
use super::{Entry, Instruction, Literal, Module, Operand, Statement, Variable};
use crate::types::{Space, Type};
use crate::{Error, Fault, Result};

/// Bounds the recursion, here and in the decoder.
const MAX_SCOPE_DEPTH: u32 = 64;

pub fn parse(text: &str) -> Result<Module<'_>> {
    let mut lexer = Lexer::new(text);
    Parser { next: lexer.token(), lexer }.module()
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    next: Token<'a>,
}

impl<'a> Parser<'a> {
    fn module(&mut self) -> Result<Module<'a>> {
        let mut module = self.header()?;
        while !self.next.text.is_empty() {
            if self.skip_annotation()? || [".visible", ".extern", ".weak"].iter().any(|linkage| self.eat(linkage)) {
                continue;
            }
            if self.eat(".entry") {
                module.entries.push(self.entry()?);
            } else if self.next.text == ".func" {
                return Err(Fault::UnknownInstruction.with("`.func`: calls are not simulated").at(self.line()));
            } else {
                module.variables.push(self.variable()?);
                self.expect(";")?;
            }
        }
        Ok(module)
    }

    fn header(&mut self) -> Result<Module<'a>> {
        self.expect(".version")?;
        let version = self.token("a version", |text| {
            let (major, minor) = text.split_once('.')?;
            Some((major.parse().ok()?, minor.parse().ok()?))
        })?;
        self.expect(".target")?;
        let target = self.list(Self::name)?[0];
        self.expect(".address_size")?;
        self.expect("64")?;
        Ok(Module { version, target, variables: Vec::new(), entries: Vec::new() })
    }

    /// Skips a directive that has no bearing on results.
    fn skip_annotation(&mut self) -> Result<bool> {
        let Token { text, line } = self.next;
        match text {
            ".file" | ".loc" => while self.next.line == line && !self.bump().is_empty() {},
            ".pragma" => {
                self.bump();
                self.list(|parser| parser.token("a string", |text| text.strip_prefix('"')))?;
                self.expect(";")?;
            }
            ".explicitcluster" => _ = self.bump(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn entry(&mut self) -> Result<Entry<'a>> {
        let mut entry = Entry { name: self.name()?, ..Entry::default() };
        if self.eat("(") && !self.eat(")") {
            entry.params = self.list(Self::variable)?;
            self.expect(")")?;
        }
        while !self.eat("{") {
            if self.eat(".reqntid") {
                entry.required_block = Some(self.extents()?);
            } else if self.eat(".maxntid") {
                entry.max_block = Some(self.extents()?);
            } else if self.eat(".reqnctapercluster") {
                entry.cluster = Some(self.extents()?);
            } else if self.eat(".maxnreg") {
                entry.max_registers = Some(self.count()?);
            } else if self.eat(".minnctapersm") {
                entry.min_blocks = Some(self.count()?);
            } else if !self.skip_annotation()? {
                return Err(self.expected("`{`"));
            }
        }
        entry.body = self.scope(0)?;
        Ok(entry)
    }

    fn extents(&mut self) -> Result<[u32; 3]> {
        let given = self.list(Self::count)?;
        Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
    }

    fn variable(&mut self) -> Result<Variable<'a>> {
        let line = self.next.line;
        let space = self.token("a declaration", |text| Space::named(text.strip_prefix('.')?))?;
        let align = self.alignment()?;
        let ty = self.ty()?;
        if self.eat(".ptr") {
            // What follows describes the memory pointed to.
            self.accept(|text| Space::named(text.strip_prefix('.')?));
            self.alignment()?;
        }
        let name = self.name()?;
        let mut bytes = ty.bytes();
        while self.eat("[") {
            let length = if self.next.text == "]" { 0 } else { self.count()? };
            bytes = bytes.checked_mul(length.into()).ok_or_else(|| self.expected("a smaller array"))?;
            self.expect("]")?;
        }
        let initial = if self.eat("=") { self.initialiser()? } else { Vec::new() };
        if bytes == 0 {
            bytes = initial.len() as u64 * ty.bytes();
        }
        Ok(Variable { name, space, ty, align: align.unwrap_or(ty.bytes()), bytes, initial, line })
    }

    fn alignment(&mut self) -> Result<Option<u64>> {
        let power_of_two = |text: &str| text.parse().ok().filter(|align: &u16| align.is_power_of_two());
        self.eat(".align").then(|| self.token("a power of two", power_of_two).map(u64::from)).transpose()
    }

    fn initialiser(&mut self) -> Result<Vec<Literal>> {
        if self.eat("{") { self.rest_of_braces(Self::literal) } else { Ok(vec![self.literal()?]) }
    }

    /// The statements up to the closing brace.
    fn scope(&mut self, depth: u32) -> Result<Vec<Statement<'a>>> {
        if depth > MAX_SCOPE_DEPTH {
            return Err(self.expected("fewer nested scopes"));
        }
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.skip_annotation()? {
                continue;
            }
            if self.eat("{") {
                statements.push(Statement::Scope(self.scope(depth + 1)?));
            } else if self.eat(".reg") {
                statements.extend(self.registers()?);
            } else if self.next.text.starts_with('.') {
                statements.push(Statement::Variable(self.variable()?));
                self.expect(";")?;
            } else {
                statements.push(self.label_or_instruction()?);
            }
        }
        Ok(statements)
    }

    fn registers(&mut self) -> Result<Vec<Statement<'a>>> {
        let ty = self.ty()?;
        let registers = self.list(|parser| {
            let name = parser.name()?;
            let count = parser.eat("<").then(|| parser.count()).transpose()?;
            if count.is_some() {
                parser.expect(">")?;
            }
            Ok(Statement::Register { name, count, ty })
        })?;
        self.expect(";")?;
        Ok(registers)
    }

    fn label_or_instruction(&mut self) -> Result<Statement<'a>> {
        let line = self.next.line;
        let guard = self.eat("@").then(|| self.scalar()).transpose()?;
        let name = self.name()?;
        let statement = if guard.is_none() && self.eat(":") {
            if !self.eat(".branchtargets") {
                return Ok(Statement::Label(name));
            }
            Statement::BranchTargets { name, labels: self.list(Self::name)? }
        } else {
            let operands = if self.next.text == ";" { Vec::new() } else { self.list(Self::operand)? };
            Statement::Instruction(Instruction { guard, mnemonic: name, operands, line })
        };
        self.expect(";")?;
        Ok(statement)
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        if self.eat("{") {
            return self.rest_of_braces(Self::scalar).map(Operand::Vector);
        }
        if self.eat("[") {
            let address = Box::new(self.scalar()?);
            let operand = match self.eat(",") {
                true => Operand::Tensor(address, self.expect("{").and_then(|()| self.rest_of_braces(Self::scalar))?),
                false => Operand::Address(address),
            };
            self.expect("]")?;
            return Ok(operand);
        }
        self.scalar()
    }

    fn scalar(&mut self) -> Result<Operand<'a>> {
        if self.eat("!") {
            return self.name().map(Operand::Not);
        }
        if !self.next.text.starts_with(starts_name) {
            return self.literal().map(Operand::Literal);
        }
        let name = self.bump();
        if self.eat("|") {
            return Ok(Operand::Both(name, self.name()?));
        }
        if !self.eat("+") && self.next.text != "-" {
            return Ok(Operand::Name(name));
        }
        match self.literal()? {
            Literal::Integer(offset) => Ok(Operand::Offset(name, offset)),
            _ => Err(self.expected("an integer offset")),
        }
    }

    fn literal(&mut self) -> Result<Literal> {
        let negative = self.eat("-");
        Ok(match self.token("a number", number)? {
            literal if !negative => literal,
            Literal::Integer(value) => Literal::Integer(value.wrapping_neg()),
            Literal::Single(value) => Literal::Single(-value),
            Literal::Double(value) => Literal::Double(-value),
        })
    }

    fn count(&mut self) -> Result<u32> {
        self.token("a count", |text| text.parse().ok())
    }

    fn ty(&mut self) -> Result<Type> {
        self.token("a type", |text| Type::named(text.strip_prefix('.')?))
    }

    fn name(&mut self) -> Result<&'a str> {
        self.token("a name", |text| text.starts_with(starts_name).then_some(text))
    }

    fn rest_of_braces<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.list(item)?;
        self.expect("}")?;
        Ok(items)
    }

    /// One or more items, separated by commas.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn token<T>(&mut self, what: &str, read: impl Fn(&'a str) -> Option<T>) -> Result<T> {
        self.accept(read).ok_or_else(|| self.expected(what))
    }

    fn accept<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let value = read(self.next.text)?;
        self.bump();
        Some(value)
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn eat(&mut self, text: &str) -> bool {
        self.accept(|next| (next == text).then_some(())).is_some()
    }

    fn bump(&mut self) -> &'a str {
        std::mem::replace(&mut self.next, self.lexer.token()).text
    }

    fn expected(&self, what: &str) -> Error {
        Fault::InvalidPtx.with(format_args!("expected {what}, found {:?}", self.next.text)).at(self.line())
    }

    fn line(&self) -> String {
        format!("PTX line {}", self.next.line)
    }
}
