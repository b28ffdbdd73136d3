//! What names mean in a kernel, and the registers and addresses that they are given.

use rustc_hash::FxHashMap;

use crate::arch::{DEFAULT_SHARED_BYTES, MAX_LOCAL_BYTES};
use crate::kernel::{Kernel, Label, Special};
use crate::registers::{Reg, WARP_SIZE};
use crate::syntax::{Statement, Variable};
use crate::types::{Space, Type};
use crate::{Error, Fault, Result};

/// A module's variables, with the address of each that lives in global memory.
pub type ModuleSymbols<'a> = FxHashMap<&'a str, (&'a Variable<'a>, Option<u64>)>;

const MAX_PARAM_BYTES: u64 = 32764;
/// What a register holds before its first write: a NaN in every format, and no valid address.
pub const POISON: u64 = 0x7ffb_ad00_7ffb_7ffb;

#[derive(Clone, Copy)]
pub enum Symbol {
    Register(Reg, Type),
    /// A constant, a special register, or the address of a variable in the given space.
    ReadOnly(Reg, Option<Space>),
}

#[derive(Default)]
struct Scope<'a> {
    symbols: FxHashMap<&'a str, Symbol>,
    /// Declarations such as `%r<9>`. Only the registers that are used get a slot.
    register_ranges: FxHashMap<&'a str, (u32, Type)>,
    labels: FxHashMap<&'a str, Label>,
    branch_targets: FxHashMap<&'a str, &'a [&'a str]>,
}

pub struct Symbols<'a> {
    pub kernel: Kernel,
    pub target: &'a str,
    module: &'a ModuleSymbols<'a>,
    /// Outermost first. The first holds parameters, and outside names once they are used.
    scopes: Vec<Scope<'a>>,
    constants: FxHashMap<u64, Reg>,
    /// The start of dynamic shared memory, known only when all static variables are placed.
    dynamic_shared: Reg,
    /// Where unwanted results go.
    pub sink: Reg,
    pub carry: Reg,
}

impl<'a> Symbols<'a> {
    pub fn new(mut kernel: Kernel, module: &'a ModuleSymbols<'a>, target: &'a str) -> Self {
        kernel.registers = vec![0; 3];
        let [dynamic_shared, sink, carry] = [0, 1, 2].map(Reg);
        let (scopes, constants) = (vec![Scope::default()], FxHashMap::default());
        Symbols { kernel, target, module, scopes, constants, dynamic_shared, sink, carry }
    }

    pub fn finish(mut self) -> Kernel {
        self.kernel.registers[self.dynamic_shared.0 as usize] = self.kernel.shared.clone().push_dynamic(0);
        self.kernel
    }

    /// Labels are declared first, because a branch may precede its target.
    pub fn enter_scope(&mut self, body: &'a [Statement<'a>]) -> Result<()> {
        let mut scope = Scope::default();
        for statement in body {
            match statement {
                Statement::Label(name) => {
                    if scope.labels.insert(name, Label(self.kernel.labels.len())).is_some() {
                        return Err(Fault::InvalidPtx.with(format_args!("label `{name}` is defined twice")));
                    }
                    self.kernel.labels.push(0);
                }
                Statement::BranchTargets { name, labels } => _ = scope.branch_targets.insert(name, labels),
                _ => {}
            }
        }
        self.scopes.push(scope);
        Ok(())
    }

    pub fn leave_scope(&mut self) {
        self.scopes.pop();
    }

    pub fn place_label(&mut self, name: &str) -> Result<()> {
        let label = self.label(name)?;
        self.kernel.labels[label.0] = self.kernel.code.len();
        Ok(())
    }

    pub fn label(&self, name: &str) -> Result<Label> {
        self.scopes.iter().rev().find_map(|scope| scope.labels.get(name).copied()).ok_or_else(|| undeclared(name))
    }

    pub fn branch_targets(&self, name: &str) -> Result<Vec<Label>> {
        let names = self.scopes.iter().rev().find_map(|scope| scope.branch_targets.get(name));
        names.ok_or_else(|| undeclared(name))?.iter().map(|name| self.label(name)).collect()
    }

    pub fn declare_registers(&mut self, name: &'a str, count: Option<u32>, ty: Type) {
        let innermost = self.scopes.len() - 1;
        match count {
            Some(count) => _ = self.scopes[innermost].register_ranges.insert(name, (count, ty)),
            None => _ = self.bind_register(innermost, name, ty),
        }
    }

    pub fn declare_variable(&mut self, variable: &Variable<'a>) -> Result<()> {
        let symbol = Symbol::ReadOnly(self.place(variable)?, Some(variable.space));
        self.bind(self.scopes.len() - 1, variable.name, symbol);
        Ok(())
    }

    pub fn constant(&mut self, value: u64) -> Reg {
        *self.constants.entry(value).or_insert_with(|| new_slot(&mut self.kernel, value))
    }

    pub fn resolve(&mut self, name: &'a str) -> Result<Symbol> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[prefix.len()..].parse::<u32>().ok();
        for (depth, scope) in self.scopes.iter().enumerate().rev() {
            if let Some(&symbol) = scope.symbols.get(name) {
                return Ok(symbol);
            }
            if let Some(&(count, ty)) = scope.register_ranges.get(prefix)
                && number.is_some_and(|number| number < count)
            {
                return Ok(self.bind_register(depth, name, ty));
            }
        }
        let symbol = self.resolve_outside(name)?;
        Ok(self.bind(0, name, symbol))
    }

    fn resolve_outside(&mut self, name: &str) -> Result<Symbol> {
        Ok(match self.module.get(name) {
            Some(&(variable, Some(address))) => Symbol::ReadOnly(self.constant(address), Some(variable.space)),
            Some(&(variable, None)) => Symbol::ReadOnly(self.place(variable)?, Some(variable.space)),
            None if name == "WARP_SZ" => Symbol::ReadOnly(self.constant(WARP_SIZE as u64), None),
            None => {
                let reg = new_slot(&mut self.kernel, POISON);
                self.kernel.specials.push((reg, special(name).ok_or_else(|| undeclared(name))?));
                Symbol::ReadOnly(reg, None)
            }
        })
    }

    /// Gives a variable room in this kernel, and returns the constant that holds its address.
    fn place(&mut self, variable: &Variable) -> Result<Reg> {
        let Variable { name, space, bytes, align, .. } = *variable;
        let (layout, limit) = match space {
            Space::Shared if bytes == 0 => {
                self.kernel.shared.dynamic_align = align.max(self.kernel.shared.dynamic_align);
                return Ok(self.dynamic_shared);
            }
            Space::Shared => (&mut self.kernel.shared, DEFAULT_SHARED_BYTES),
            Space::Local => (&mut self.kernel.local, MAX_LOCAL_BYTES),
            Space::Param if self.scopes.len() == 1 => (&mut self.kernel.params, MAX_PARAM_BYTES),
            _ => return Err(Fault::InvalidPtx.with(format_args!("`{name}` cannot be declared in a kernel's body"))),
        };
        if bytes > limit - layout.bytes() {
            return Err(Fault::InvalidPtx.with(format_args!("`{name}` takes its space past {limit} bytes")));
        }
        let address = layout.push(bytes, align);
        Ok(self.constant(address))
    }

    fn bind_register(&mut self, depth: usize, name: &'a str, ty: Type) -> Symbol {
        let symbol = Symbol::Register(new_slot(&mut self.kernel, POISON), ty);
        self.bind(depth, name, symbol)
    }

    fn bind(&mut self, depth: usize, name: &'a str, symbol: Symbol) -> Symbol {
        self.scopes[depth].symbols.insert(name, symbol);
        symbol
    }
}

fn new_slot(kernel: &mut Kernel, initial: u64) -> Reg {
    kernel.registers.push(initial);
    Reg(kernel.registers.len() as u32 - 1)
}

fn special(name: &str) -> Option<Special> {
    let (name, axis) = match name.split_once('.') {
        Some((name, axis)) => (name, Some(["x", "y", "z"].iter().position(|&known| known == axis)?)),
        None => (name, None),
    };
    Some(match (name, axis) {
        ("%tid", Some(axis)) => Special::Thread(axis),
        ("%ntid", Some(axis)) => Special::BlockSize(axis),
        ("%ctaid", Some(axis)) => Special::Block(axis),
        ("%nctaid", Some(axis)) => Special::GridSize(axis),
        ("%laneid", None) => Special::Lane,
        ("%warpid", None) => Special::Warp,
        ("%dynamic_smem_size", None) => Special::DynamicSharedBytes,
        ("%clusterid", Some(axis)) => Special::Cluster(axis),
        ("%nclusterid", Some(axis)) => Special::Clusters(axis),
        ("%cluster_ctarank", None) => Special::Rank,
        ("%cluster_nctarank", None) => Special::Ranks,
        _ => return None,
    })
}

fn undeclared(name: &str) -> Error {
    Fault::InvalidPtx.with(format_args!("`{name}` is not declared"))
}
