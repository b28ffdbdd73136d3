//! A fusion or a loop as PTX or host code, from the cache or else from LLVM.

use std::hash::Hash;

use hlo_ir::FpMode;
use hlo_kernel::ir::{self, Kernel};
use hlo_llvm::Processor;
use hlo_target::Target;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::internal_error;
use super::unit::{Estimate, FusionUnit, Lowered, Unit};
use crate::cache::Key;
use crate::dump::Stem;
use crate::{Cache, Options, Result};

/// How many schedules of a fusion are timed.
const CANDIDATES: usize = 8;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Binary {
    /// Each takes the operands, the results, and then scratch memory if there is any.
    pub launches: Vec<Launch>,
    pub scratch_bytes: usize,
    /// For a GPU, with an entry for each launch.
    pub ptx: String,
    /// For the host, one for each launch. Equal fusions have equal symbols.
    pub objects: Vec<ByteBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub entry: String,
    pub grid: usize,
    pub block: usize,
    /// Dynamic shared memory, beyond what the PTX declares.
    pub shared_bytes: usize,
    /// A kernel that came with a module has none.
    pub estimate: Option<Estimate>,
    pub is_persistent: bool,
    /// Its last parameters.
    pub tensor_maps: Vec<TensorMap>,
}

/// As in the kernel IR.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TensorMap {
    pub argument: usize,
    pub start_bytes: i64,
    pub sizes: Vec<i64>,
    pub stride_bytes: Vec<i64>,
    pub box_sizes: Vec<i64>,
}

/// An entry of the cache serves a fusion of any name, so its symbols are named after its key.
fn anonymous(key: Key) -> String {
    hlo_llvm::symbol(&key.to_string())
}

impl Binary {
    /// With `symbol` in its PTX, for the name that it has in the cache.
    pub fn renamed(mut self, key: Key, symbol: &str) -> Self {
        if self.objects.is_empty() {
            let (anonymous, entries) = (anonymous(key), self.launches.iter_mut().map(|launch| &mut launch.entry));
            entries.chain([&mut self.ptx]).for_each(|text| *text = text.replace(&anonymous, symbol));
        }
        self
    }
}

impl From<ir::TensorMap> for TensorMap {
    fn from(ir::TensorMap { buffer, start_bytes, sizes, stride_bytes, box_sizes }: ir::TensorMap) -> Self {
        Self { argument: buffer.0 as usize, start_bytes, sizes, stride_bytes, box_sizes }
    }
}

/// Compiles one batch of fusions for a target.
pub(crate) struct Generator<'a> {
    settings: Settings,
    cache: &'a Cache,
    dump: Option<Stem>,
}

/// All that a [`Binary`] depends on besides its fusion. The whole of it is in the cache's key, and it is all that
/// [`Settings::compile`] can see, so an option that changes the code cannot be left out of the key.
#[derive(Hash)]
struct Settings {
    target: Target,
    fp: FpMode,
    /// `None` for a GPU, whose PTX any machine may share.
    processor: Option<Processor>,
}

impl<'a> Generator<'a> {
    pub fn new(target: Target, options: &'a Options) -> Self {
        let processor = if let Target::Cpu(cpu) = target { Some(Processor::of(cpu)) } else { None };
        Self {
            settings: Settings { target, fp: options.fp.internal(), processor },
            cache: &options.cache,
            dump: options.dump.as_ref().map(|dump| dump.next(&format!("kernels-{}", target.name()))),
        }
    }

    /// `number` is the place of `unit` in the batch.
    pub fn binary(&self, number: usize, unit: &Unit) -> Result<Binary> {
        let _span = tracing::info_span!("kernel", name = %unit.name()).entered();
        let dump = self.dump_ir(number, unit)?;
        let key = self.key(unit);
        let binary = self.cache.get_or_make(key, || {
            let lowered = self.settings.lower(unit, &anonymous(key));
            self.settings
                .compile(&lowered)
                .map_err(|error| internal_error(error.to_string().replace(&anonymous(key), &unit.symbol())))
        })?;
        let binary = binary.renamed(key, &unit.symbol());
        dump.iter()
            .filter(|_| self.settings.processor.is_none())
            .try_for_each(|dump| dump.write("ptx", &binary.ptx))?;
        Ok(binary)
    }

    /// For the cache's entry of something that is compiled from `source`.
    pub fn key(&self, source: &impl Hash) -> Key {
        Key::of(&(&self.settings, source))
    }

    /// The distinct schedules of `unit` that are worth timing, each with a description, from the cost model's choice on.
    /// With `wgmma`, there is one without it.
    pub fn candidates(&self, unit: FusionUnit, key: Key) -> Result<Vec<(String, Binary)>> {
        let Settings { target, fp, .. } = self.settings;
        let mut all =
            Vec::from_iter(unit.schedules(target, fp, CANDIDATES).into_iter().map(|sections| (target, sections)));
        if let (Target::Gpu(arch), Some(_)) = (target, unit.products().next()) {
            let plain = Target::Gpu(arch.portable());
            all.extend(unit.schedules(plain, fp, 1).into_iter().map(|sections| (plain, sections)));
        }
        let lower = |(target, sections): &(Target, Vec<_>)| {
            let lowered = [unit.lower_as(sections, &anonymous(key), *target, fp)];
            (Lowered::text(&lowered), lowered)
        };
        let mut distinct = IndexMap::new();
        all.par_iter()
            .map(lower)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(text, it)| _ = distinct.entry(text).or_insert(it));
        let compile = |lowered: [Lowered; 1]| {
            Ok((lowered[0].tiles[0].1.headings(), self.settings.compile(&lowered).map_err(internal_error)?))
        };
        Vec::from_iter(distinct.into_values()).into_par_iter().map(compile).collect()
    }

    /// Writes the tile IR, the kernel IR and the LLVM IR if there is a dump, each before the next is made, and tells where.
    pub fn dump_ir(&self, number: usize, unit: &Unit) -> Result<Option<Stem>> {
        let Some(folder) = &self.dump else { return Ok(None) };
        let (stem, lowered) = (folder.inner(number, &unit.name()), self.settings.lower(unit, &unit.symbol()));
        stem.write("tile", &Lowered::tile_text(&lowered))?;
        stem.write("kernel", &Lowered::text(&lowered))?;
        match hlo_llvm::llvm_ir(&Lowered::named(&lowered), self.settings.target) {
            Err(hlo_llvm::Error::Absent) => {}
            text => stem.write("ll", &text.map_err(internal_error)?)?,
        }
        Ok(Some(stem))
    }
}

impl Settings {
    fn compile(&self, lowered: &[Lowered; 1]) -> hlo_llvm::Result<Binary> {
        let kernels = Lowered::named(lowered);
        let _span = tracing::info_span!("llvm").entered();
        let launch = |((symbol, kernel), estimate): (&(&String, &Kernel), Estimate)| Launch {
            entry: String::clone(symbol),
            grid: kernel.blocks as usize,
            block: kernel.threads as usize,
            shared_bytes: kernel.arena_bytes(),
            estimate: Some(estimate),
            is_persistent: kernel.is_persistent,
            tensor_maps: kernel.tensor_maps.iter().cloned().map(TensorMap::from).collect(),
        };
        let objects = self.processor.as_ref().map(|processor| hlo_llvm::objects(&kernels, processor)).transpose()?;
        Ok(Binary {
            launches: kernels.iter().zip(lowered[0].estimates.iter().copied()).map(launch).collect(),
            scratch_bytes: lowered[0].scratch_bytes,
            ptx: if let Target::Gpu(arch) = self.target { hlo_llvm::ptx(&kernels, arch)? } else { String::new() },
            objects: objects.into_iter().flatten().map(ByteBuf::from).collect(),
        })
    }

    fn lower(&self, unit: &Unit, symbol: &str) -> [Lowered; 1] {
        [unit.lower(symbol, self.target, self.fp)]
    }
}
