//! The simulated device: its memory, and the modules loaded onto it.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::arch::{Arch, MAX_CONST_BYTES, MAX_PTX_VERSION};
use crate::error::say;
use crate::exec::{self, Launch};
use crate::kernel::Kernel;
use crate::memory::GlobalMemory;
use crate::syntax::{self, Variable};
use crate::types::Space;
use crate::{Counters, Fault, Result, decode};

/// A simulated device. Addresses are those that kernels see.
pub struct Device {
    pub(crate) arch: Arch,
    /// Whether each launch prints its counters.
    pub(crate) reports_counters: bool,
    /// Picks the order in which warps interleave. With 0 they run in turn.
    pub seed: u64,
    memory: GlobalMemory,
}

/// The kernels and variables of one PTX text.
#[derive(Default)]
pub struct Module {
    kernels: FxHashMap<String, Arc<Kernel>>,
    /// The address and size of each `.global` and `.const` variable.
    variables: FxHashMap<String, (u64, u64)>,
}

impl Module {
    pub fn kernel(&self, name: &str) -> Result<&Arc<Kernel>> {
        self.kernels.get(name).ok_or_else(|| Fault::NotFound.with(format_args!("the module has no kernel `{name}`")))
    }

    /// The address and size of a `.global` or `.const` variable.
    pub fn variable(&self, name: &str) -> Result<(u64, u64)> {
        let missing = || Fault::NotFound.with(format_args!("the module has no variable `{name}`"));
        self.variables.get(name).copied().ok_or_else(missing)
    }
}

impl Device {
    pub fn new(arch: Arch) -> Device {
        Device { arch, reports_counters: false, seed: 0, memory: GlobalMemory::default() }
    }

    pub fn free_bytes(&self) -> u64 {
        self.memory.free_bytes()
    }

    /// Reserves unwritten memory, aligned to 256 bytes.
    pub fn allocate(&mut self, bytes: u64) -> Result<u64> {
        self.memory.allocate(bytes, Space::Global)
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        self.memory.free(address)
    }

    pub fn write(&mut self, address: u64, data: &[u8]) -> Result<()> {
        self.memory.write(address, data).map_err(|error| error.at("copy to the device"))
    }

    /// Fails if any of the bytes was never written.
    pub fn read(&self, address: u64, data: &mut [u8]) -> Result<()> {
        self.memory.read(address, data).map_err(|error| error.at("copy to the host"))
    }

    /// Unwritten bytes may be copied, and stay unwritten.
    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<()> {
        self.memory.copy(to, from, bytes).map_err(|error| error.at("copy on the device"))
    }

    /// Writes `pattern` `count` times.
    pub fn fill(&mut self, address: u64, pattern: &[u8], count: usize) -> Result<()> {
        let bytes = count.saturating_mul(pattern.len()) as u64;
        self.memory.find(address, bytes).map_err(|error| error.at("memset"))?;
        self.memory.write(address, &pattern.repeat(count))
    }

    /// Decodes every entry, so that an unknown instruction is an error even where it would not run.
    pub fn load(&mut self, ptx: &str) -> Result<Module> {
        let source = syntax::parse(ptx)?;
        self.check_loadable(&source)?;
        let mut module = Module::default();
        match self.populate(&mut module, &source) {
            Ok(()) => Ok(module),
            Err(error) => self.unload(module).and(Err(error)),
        }
    }

    /// Frees the module's variables.
    pub fn unload(&mut self, module: Module) -> Result<()> {
        module.variables.into_values().try_for_each(|(address, _)| self.memory.free(address))
    }

    /// Runs a kernel to its end. `args` holds the bytes of each parameter.
    pub fn launch(&mut self, kernel: &Kernel, shape: Launch, args: &[&[u8]]) -> Result<()> {
        if !self.reports_counters {
            return exec::run(kernel, shape, args, &mut self.memory, self.arch, self.seed, None);
        }
        let counters = self.launch_counting(kernel, shape, args)?;
        say(format_args!("launch {} {counters}", kernel.name));
        Ok(())
    }

    /// As [`Self::launch`], and counts the accesses to memory.
    pub fn launch_counting(&mut self, kernel: &Kernel, shape: Launch, args: &[&[u8]]) -> Result<Counters> {
        let counters = Mutex::default();
        exec::run(kernel, shape, args, &mut self.memory, self.arch, self.seed, Some(&counters))?;
        Ok(counters.into_inner().unwrap_or_default())
    }

    fn check_loadable(&self, source: &syntax::Module) -> Result<()> {
        if source.version > MAX_PTX_VERSION {
            let ((major, minor), (max_major, max_minor)) = (source.version, MAX_PTX_VERSION);
            return Err(
                Fault::UnsupportedVersion.with(format_args!("{major}.{minor} is after {max_major}.{max_minor}"))
            );
        }
        let constants = source.variables.iter().filter(|variable| variable.space == Space::Const);
        let bytes = constants.fold(0, |sum, variable| variable.bytes.saturating_add(sum));
        if bytes > MAX_CONST_BYTES {
            return Err(Fault::InvalidPtx.with(format_args!("{bytes} bytes of .const exceed {MAX_CONST_BYTES}")));
        }
        self.arch.check_runs(source.target)
    }

    fn populate(&mut self, module: &mut Module, source: &syntax::Module) -> Result<()> {
        let twice = |name| Fault::InvalidPtx.with(format_args!("`{name}` is defined twice"));
        let mut symbols = FxHashMap::default();
        for variable in &source.variables {
            let address =
                self.define(module, variable).map_err(|e| e.at(format_args!("PTX line {}", variable.line)))?;
            if symbols.insert(variable.name, (variable, address)).is_some() {
                return Err(twice(variable.name));
            }
        }
        let kernels: Vec<_> =
            source.entries.par_iter().map(|entry| decode::kernel(entry, &symbols, source.target)).collect();
        for (entry, kernel) in source.entries.iter().zip(kernels) {
            if module.kernels.insert(entry.name.to_owned(), Arc::new(kernel?)).is_some() {
                return Err(twice(entry.name));
            }
        }
        Ok(())
    }

    /// Allocates and initialises a variable, unless it is one that each kernel places for itself.
    fn define(&mut self, module: &mut Module, variable: &Variable) -> Result<Option<u64>> {
        let Variable { name, space, ty, bytes, .. } = *variable;
        if !matches!(space, Space::Global | Space::Const) || module.variables.contains_key(name) {
            return Ok(None);
        }
        let address = self.memory.allocate(bytes, space)?;
        module.variables.insert(name.to_owned(), (address, bytes));
        let unfit = || Fault::InvalidPtx.with(format_args!("the initialiser of `{name}` does not fit its type"));
        let mut data = Vec::new();
        for literal in &variable.initial {
            data.extend(&literal.bits(ty).ok_or_else(unfit)?.to_le_bytes()[..ty.bytes() as usize]);
        }
        if data.len() as u64 > bytes {
            return Err(unfit());
        }
        data.resize(bytes as usize, 0);
        self.memory.write(address, &data)?;
        Ok(Some(address))
    }
}
