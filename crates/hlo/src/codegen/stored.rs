//! The attribute `hlo.kernel`, which carries a compiled kernel through text. `docs/gpu.md` gives its format.

use hlo_analysis::kernel_names;
use hlo_fusion::state_bounds;
use hlo_ir::{Attribute, AttributeValue, Dictionary, FpMode, Function, Module, Symbol, names};
use hlo_target::{GpuArch, Target};
use indexmap::IndexMap;

use super::{Binary, FusionUnit, Launch, TensorMap};
use crate::cache::digest;

/// A kernel of another version is compiled again, so a change of format or of calling convention only has to raise this.
const VERSION: i64 = 4;

#[derive(Clone)]
pub(crate) struct StoredKernel {
    target: String,
    fp: FpMode,
    /// See [`body_digest`].
    body: String,
    /// Empty for the host, whose code depends on the processor that runs it.
    pub binary: Binary,
}

impl StoredKernel {
    pub fn new(function: &Function, target: Target, fp: FpMode, binary: Binary) -> Self {
        let needed = match target {
            Target::Gpu(arch) => hlo_llvm::needed_arch(&binary.ptx, arch).name(),
            host => host.name(),
        };
        Self { target: needed.to_owned(), fp, body: body_digest(function), binary }
    }

    /// The kernel that `function` carries, if it was compiled from this body and this build can run it on `arch`.
    ///
    /// A strict run takes only strict kernels.
    pub fn of(function: &Function, arch: GpuArch, fp: FpMode) -> Option<Self> {
        let stored = Self::from_attribute(function.attributes.get(names::KERNEL)?.clone())?;
        let is_exact_enough = fp != FpMode::Strict || stored.fp == fp;
        let has_room = stored.binary.launches.iter().all(|launch| launch.shared_bytes <= arch.shared_bytes(1) as usize);
        let has_tma = arch.has_tma() || stored.binary.launches.iter().all(|launch| launch.tensor_maps.is_empty());
        let fits = GpuArch::from_name(&stored.target)?.runs_on(arch) && has_room && has_tma && is_exact_enough;
        (fits && stored.body == body_digest(function)).then_some(stored)
    }
}

/// The kernels that came with a module and fit the device, by the name of their decomposition.
#[derive(Default)]
pub(crate) struct StoredKernels(IndexMap<Symbol, StoredKernel>);

impl StoredKernels {
    pub fn all_in(module: &mut Module, arch: GpuArch, fp: FpMode) -> Self {
        // A kernel relies on the ranges of its arguments, which an edit to its callers may have outdated.
        if module.functions().any(|function| function.attributes.get(names::KERNEL).is_some()) {
            state_bounds(module, &kernel_names(module));
        }
        let stored = |function: &Function| Some((function.name().clone(), StoredKernel::of(function, arch, fp)?));
        Self(module.functions().filter_map(stored).collect())
    }

    /// The name of a function that is gone may be given to another.
    pub fn forget_all_but(&mut self, module: &Module) {
        self.0.retain(|name, _| module.function(name).is_some());
    }

    /// A stored kernel overwrites no argument.
    pub fn get(&self, unit: FusionUnit) -> Option<&StoredKernel> {
        self.0.get(unit.function.name()).filter(|_| unit.aliases.is_empty())
    }
}

/// A hash of all that a kernel is compiled from, the ranges of its arguments included, and of the compiler's version.
fn body_digest(function: &Function) -> String {
    digest(&(env!("CARGO_PKG_VERSION"), FusionUnit { function, aliases: &[] })).to_string()
}

impl AttributeValue for StoredKernel {
    const EXPECTED: &'static str = "a kernel";

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        let mut fields = Dictionary::from_attribute(attribute)?;
        if fields.take::<i64>("version").ok()? != VERSION {
            return None;
        }
        let launches: Vec<Attribute> = fields.take("launches").ok()?;
        Some(Self {
            target: fields.take("target").ok()?,
            fp: FpMode::from_name(&fields.take::<String>("fp").ok()?)?,
            body: fields.take("body").ok()?,
            binary: Binary {
                objects: Vec::new(),
                ptx: fields.take("ptx").ok()?,
                scratch_bytes: fields.take("scratch_bytes").ok()?,
                launches: launches.into_iter().map(Launch::from_attribute).collect::<Option<_>>()?,
            },
        })
    }

    fn to_attribute(&self) -> Option<Attribute> {
        let mut fields = Dictionary::default();
        fields.put("version", &VERSION);
        fields.put("target", &self.target);
        fields.put("fp", &self.fp.name().to_owned());
        fields.put("body", &self.body);
        fields.put("ptx", &self.binary.ptx);
        fields.put("launches", &self.binary.launches.iter().map(Launch::to_attribute).collect::<Option<Vec<_>>>()?);
        fields.put("scratch_bytes", &self.binary.scratch_bytes);
        fields.to_attribute()
    }
}

impl AttributeValue for Launch {
    const EXPECTED: &'static str = "a launch";

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        let mut fields = Dictionary::from_attribute(attribute)?;
        let maps: Option<Vec<Attribute>> = fields.take("tensor_maps").ok()?;
        Some(Self {
            tensor_maps: maps.into_iter().flatten().map(TensorMap::from_attribute).collect::<Option<_>>()?,
            entry: fields.take("entry").ok()?,
            grid: fields.take("grid").ok()?,
            block: fields.take("block").ok()?,
            shared_bytes: fields.take("shared_bytes").ok()?,
            estimate: None,
            is_persistent: fields.take::<Option<bool>>("persistent").ok()?.unwrap_or(false),
        })
    }

    fn to_attribute(&self) -> Option<Attribute> {
        let mut fields = Dictionary::default();
        fields.put("entry", &self.entry);
        fields.put("grid", &self.grid);
        fields.put("block", &self.block);
        fields.put("shared_bytes", &self.shared_bytes);
        fields.put("persistent", &self.is_persistent.then_some(true));
        let maps = self.tensor_maps.iter().map(TensorMap::to_attribute).collect::<Option<Vec<_>>>()?;
        fields.put("tensor_maps", &Some(maps).filter(|maps| !maps.is_empty()));
        fields.to_attribute()
    }
}

impl AttributeValue for TensorMap {
    const EXPECTED: &'static str = "a tensor map";

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        let mut fields = Dictionary::from_attribute(attribute)?;
        Some(Self {
            argument: fields.take("argument").ok()?,
            start_bytes: fields.take("start_bytes").ok()?,
            sizes: fields.take("sizes").ok()?,
            stride_bytes: fields.take("stride_bytes").ok()?,
            box_sizes: fields.take("box").ok()?,
        })
    }

    fn to_attribute(&self) -> Option<Attribute> {
        let mut fields = Dictionary::default();
        fields.put("argument", &self.argument);
        fields.put("start_bytes", &self.start_bytes);
        fields.put("sizes", &self.sizes);
        fields.put("stride_bytes", &self.stride_bytes);
        fields.put("box", &self.box_sizes);
        fields.to_attribute()
    }
}
