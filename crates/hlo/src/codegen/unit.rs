//! What is compiled as one, and its kernels.

use std::hash::{Hash, Hasher};

use hlo_fusion::{Overwrite, Product, Reuse, Section};
use hlo_ir::{Dictionary, FpMode, Function, Location, Module, Symbol, names};
use hlo_kernel::ir::Kernel;
use hlo_plan::{Alias, Plan};
use hlo_target::{Machine, Target};
use serde::{Deserialize, Serialize};

#[derive(Clone, Hash)]
pub(crate) enum Unit<'a> {
    Fusion(FusionUnit<'a>),
    /// With its inlined kernels, in the order in which it lists them.
    Loop(hlo_loop::Source<'a>, Vec<FusionUnit<'a>>),
}

/// A decomposition that has passed [`check_kernel`](hlo_fusion::check_kernel), and the arguments that it overwrites.
#[derive(Clone, Copy)]
pub(crate) struct FusionUnit<'a> {
    pub function: &'a Function,
    pub aliases: &'a [Alias],
}

/// The kernels of one unit, and their names in the code that they compile to.
pub(crate) struct Lowered {
    /// Of each fusion, with its name.
    pub tiles: Vec<(String, hlo_tile::Program)>,
    pub symbols: Vec<String>,
    pub kernels: Vec<Kernel>,
    pub scratch_bytes: usize,
    /// One for each kernel.
    pub estimates: Vec<Estimate>,
}

/// What a launch is expected to do.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Estimate {
    pub seconds: f64,
    pub bytes: f64,
    /// What moving them takes at the whole bandwidth of the cache or the memory that holds them.
    pub memory_seconds: f64,
}

impl<'a> Unit<'a> {
    /// One for each of the plan's kernels, and then for each of its compiled loops.
    pub fn all_in(module: &'a Module, plan: &'a Plan) -> Vec<Self> {
        let loops = plan.compiled_loops().map(|(routine, root, kernel)| {
            let source = hlo_loop::Source { root, kernel, bytes: &routine.bytes };
            Self::Loop(source, source.inlined().iter().map(|it| FusionUnit::of(module, &plan.inlined[*it])).collect())
        });
        plan.kernels.iter().map(|kernel| Self::Fusion(FusionUnit::of(module, kernel))).chain(loops).collect()
    }

    pub fn name(&self) -> Symbol {
        match self {
            Self::Fusion(fusion) => fusion.function.name().clone(),
            Self::Loop(source, _) => source.kernel.name(),
        }
    }

    pub fn location(&self) -> &'a Location {
        match self {
            Self::Fusion(fusion) => &fusion.function.location,
            Self::Loop(source, _) => &source.root.location,
        }
    }

    /// The whole sizes of its operands and results.
    pub fn bytes(&self) -> u64 {
        let sizes = match self {
            Self::Fusion(FusionUnit { function, .. }) => {
                let signature = function.signature();
                signature.inputs.iter().chain(&signature.results).filter_map(|ty| ty.as_tensor()?.byte_size()).collect()
            }
            Self::Loop(source, _) => Vec::from_iter(source.kernel.slots.iter().map(|slot| source.bytes[*slot])),
        };
        sizes.into_iter().fold(0, |sum, bytes| sum.saturating_add(bytes as u64))
    }

    /// The name of its first kernel in PTX. No symbol has `$_` in it, so one with a mark is no other function's.
    pub fn symbol(&self) -> String {
        match self {
            Self::Fusion(fusion) => fusion.symbol(),
            Self::Loop(source, _) => format!("hlo_$_{}", source.kernel.name()),
        }
    }

    /// `first` is the symbol of its first kernel.
    pub fn lower(&self, first: &str, target: Target, fp: FpMode) -> Lowered {
        let _span = tracing::info_span!("lower").entered();
        let (source, fusions) = match self {
            Self::Fusion(fusion) => return fusion.lower(first, target, fp),
            Self::Loop(source, fusions) => (source, fusions),
        };
        let (numbers, inlined) = (source.inlined(), Vec::from_iter(fusions.iter().map(|it| it.lower("", target, fp))));
        let launches = |number: usize| &inlined[numbers.get_index_of(&number).expect("it is inlined")].kernels[..];
        let kernel = source.lower(&launches, &target.machine());
        let scratch = kernel.buffers.get(source.kernel.slots.len()).filter(|buffer| buffer.is_argument());
        let bytes = self.bytes() as f64;
        let memory_seconds = bytes / target.machine().bandwidth(bytes);
        Lowered {
            symbols: vec![first.to_owned()],
            scratch_bytes: scratch.map_or(0, |buffer| buffer.len as usize * size_of::<u32>()),
            estimates: vec![Estimate { seconds: source.kernel.seconds, bytes, memory_seconds }],
            tiles: inlined.into_iter().flat_map(|it| it.tiles).collect(),
            kernels: vec![kernel],
        }
    }
}

impl<'a> FusionUnit<'a> {
    pub fn of(module: &'a Module, kernel: &'a hlo_plan::Kernel) -> Self {
        Self { function: module.function(&kernel.name).expect("the plan is of this module"), aliases: &kernel.aliases }
    }

    pub fn products(self) -> impl Iterator<Item = Product> {
        self.function.ops(self.function.body()).filter_map(move |op| Product::of(self.function, op))
    }

    pub fn schedule(self, target: Target, fp: FpMode) -> Vec<Section> {
        hlo_fusion::schedule(self.function, &self.in_place().0, target, fp)
    }

    /// Up to `count` that are worth timing, from the one that [`Self::schedule`] gives.
    pub fn schedules(self, target: Target, fp: FpMode, count: usize) -> Vec<Vec<Section>> {
        let (overwrites, reuses) = self.in_place();
        let mut all = hlo_fusion::schedules(self.function, &overwrites, target, fp, count);
        all.retain(|sections| reuses.is_empty() || Reuse::is_safe_with(sections, target));
        all
    }

    /// Its aliases, which are all of one kind.
    fn in_place(self) -> (Vec<Overwrite>, Vec<Reuse>) {
        let mut overwrites = Overwrite::all(self.function);
        let reuses = self.aliases.iter().filter(|_| overwrites.is_empty());
        let reuses = reuses.map(|it| Reuse { argument: it.argument, result: it.result }).collect();
        overwrites.retain(|it| self.aliases.contains(&Alias { argument: it.argument, result: it.result }));
        (overwrites, reuses)
    }

    pub fn symbol(self) -> String {
        let marks = self.aliases.iter().map(|it| format!("$_over{}", it.argument));
        hlo_llvm::symbol(self.function.name()) + &String::from_iter(marks)
    }

    fn lower(self, first: &str, target: Target, fp: FpMode) -> Lowered {
        self.lower_as(&self.schedule(target, fp), first, target, fp)
    }

    pub fn lower_as(self, sections: &[Section], first: &str, target: Target, fp: FpMode) -> Lowered {
        let (tiles, machine) =
            (hlo_tile::build(self.function, sections, &self.in_place().1, target, fp), target.machine());
        let (kernels, launches) = (hlo_kernel::lower(&tiles, &machine), hlo_fusion::launches(sections));
        assert_eq!(launches.len(), kernels.len(), "lowering obeys the schedule");
        let symbol = |launch: usize| if launch == 0 { first.to_owned() } else { format!("{first}$_{launch}") };
        Lowered {
            symbols: (0..kernels.len()).map(symbol).collect(),
            scratch_bytes: tiles.scratch_words as usize * size_of::<u32>(),
            estimates: launches.iter().map(|launch| Estimate::of(launch, &machine)).collect(),
            tiles: vec![(self.symbol(), tiles)],
            kernels,
        }
    }
}

/// Takes in everything but names, locations and a kernel that is attached already.
impl Hash for FusionUnit<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        /// A list of empty dictionaries means the same as no list.
        fn stated(all: &[Dictionary]) -> Vec<(usize, &Dictionary)> {
            all.iter().enumerate().filter(|(_, attributes)| !attributes.is_empty()).collect()
        }
        let Self { function, aliases } = self;
        let mut attributes = function.attributes.clone();
        attributes.remove(names::KERNEL);
        let signature = (stated(&function.argument_attributes), stated(&function.result_attributes));
        (function.fingerprint(), &function.result_types, signature, attributes, aliases).hash(state);
    }
}

impl Estimate {
    fn of(launch: &hlo_target::Launch, machine: &Machine) -> Self {
        let memory_seconds = launch.bytes / machine.bandwidth(launch.footprint);
        Self { seconds: launch.seconds(machine), bytes: launch.bytes, memory_seconds }
    }
}

impl Lowered {
    pub fn named<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<(&'a String, &'a Kernel)> {
        all.into_iter().flat_map(|lowered| lowered.symbols.iter().zip(&lowered.kernels)).collect()
    }

    pub fn text(all: &[Self]) -> String {
        Self::named(all).iter().map(|(symbol, kernel)| format!("kernel {symbol} {kernel}")).collect()
    }

    /// Each fusion is in it once.
    pub fn tile_text(all: &[Self]) -> String {
        let tiles = indexmap::IndexMap::<_, _>::from_iter(all.iter().flat_map(|it| &it.tiles).map(|it| (&it.0, &it.1)));
        tiles.iter().map(|(symbol, tiles)| format!("{symbol} {tiles}")).collect()
    }
}
