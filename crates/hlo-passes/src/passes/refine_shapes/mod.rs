//! Specialising a module of dynamic shapes to the shapes of its arguments.
//!
//! Sizes flow forward, with the small integer tensors that hold them. A callee gets a copy for each way it is called.

mod apply;
mod assertions;
mod infer;

use hlo_analysis::{Effects, call_groups, expanded_sizes, for_each_reference};
use hlo_ir::{Function, Literal, Location, Module, OpKind, Symbol, TensorType, Type, Visibility, names};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::assertions::CheckAssertions;
use self::assertions::is_assertion;
use super::symbol_dce::erase_unreached;
use crate::{OptionInfo, OptionValue, Options, Pass, PassError, Settings};

const SHAPES: OptionInfo = OptionInfo {
    name: "shapes",
    description: "The shape of each dynamic argument, as in 5x4x8:5",
    default: OptionValue::text(""),
};
const TYPES: OptionInfo = OptionInfo {
    name: "types",
    description: "Or the type of every argument, as in tensor<5xf32>,tensor<i32>",
    default: OptionValue::text(""),
};
const ENTRY: OptionInfo = OptionInfo {
    name: "entry",
    description: "The function that takes them; without @main, each that nothing calls",
    default: OptionValue::text("main"),
};
const KEEP_ASSERTIONS: OptionInfo = OptionInfo {
    name: "keep-assertions",
    description: "Leave shape assertions unchecked, with constants as their operands",
    default: OptionValue::Flag(false),
};
pub const OPTIONS: &[OptionInfo] = &[SHAPES, TYPES, ENTRY, KEEP_ASSERTIONS];

/// Specialising recurses along calls, so their depth has a limit.
const MAX_CALL_DEPTH: usize = 100;
/// Each call may need copies for new shapes, and each loop another round of those inside it. So visits to ops are counted.
const VISITS_PER_OP: usize = 16;
const SPARE_VISITS: usize = 1_000_000;

pub struct RefineShapes {
    shapes: String,
    types: String,
    entry: String,
    assertions: Assertions,
}

#[derive(Clone, Copy, PartialEq)]
enum Assertions {
    Checked,
    Kept,
}

impl RefineShapes {
    pub fn new(settings: &Settings) -> Self {
        let assertions = if settings.flag(&KEEP_ASSERTIONS) { Assertions::Kept } else { Assertions::Checked };
        Self { shapes: settings.text(&SHAPES), types: settings.text(&TYPES), entry: settings.text(&ENTRY), assertions }
    }

    fn argument_types(&self, entry: &Function) -> Result<Vec<Type>, String> {
        let mut types = match hlo_syntax::parse_type(&format!("tuple<{}>", self.types)) {
            _ if self.types.is_empty() => entry.signature().inputs,
            Ok(Type::Tuple(types)) => types.to_vec(),
            _ => return Err(format!("`{}` is not a list of types", self.types)),
        };
        if self.shapes.is_empty() {
            return Ok(types);
        }
        let shapes: Vec<&str> = self.shapes.split(':').collect();
        let dynamic = Vec::from_iter(types.iter_mut().filter(|ty| ty.as_tensor().is_some_and(|ty| !ty.is_static())));
        if shapes.len() != dynamic.len() {
            let (name, wanted, found) = (entry.name(), dynamic.len(), shapes.len());
            return Err(format!("`@{name}` needs a shape for each dynamic argument: {wanted}, not {found}"));
        }
        for (ty, shape) in dynamic.into_iter().zip(shapes) {
            let sizes = shape.split('x').map(|size| size.parse().ok().filter(|size| *size >= 0));
            let sizes: Vec<i64> = sizes.collect::<Option<_>>().ok_or(format!("`{shape}` is not a shape like 5x4x8"))?;
            *ty = ty.as_tensor().map_or(ty.clone(), |tensor| tensor.with_shape(sizes).into());
        }
        Ok(types)
    }
}

impl Pass for RefineShapes {
    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let entries = match module.function(&self.entry) {
            None if self.entry == "main" => uncalled_functions(module),
            _ => vec![self.entry.as_str().into()],
        };
        if entries.len() != 1 && !(self.shapes.is_empty() && self.types.is_empty()) {
            return Err(PassError::new(
                &Location::default(),
                "there is no `@main`, so `entry` must say which function takes these",
            ));
        }
        let mut refined = module.clone();
        for name in &entries {
            let entry = find_entry(&refined, name)?;
            let types = self.argument_types(entry).map_err(|message| PassError::new(&entry.location, message))?;
            specialise_entry(&mut refined, name, &types, self.assertions)?;
        }
        erase_unreached(&mut refined, &entries);
        *module = refined;
        Ok(())
    }
}

fn named_functions(module: &Module) -> FxHashSet<&Symbol> {
    let mut named = FxHashSet::default();
    module
        .functions()
        .for_each(|function| for_each_reference(module, function, &mut |it, _| _ = named.insert(it.name())));
    named
}

fn uncalled_functions(module: &Module) -> Vec<Symbol> {
    let named = named_functions(module);
    module
        .functions()
        .filter(|it| !it.is_declaration() && !named.contains(it.name()))
        .map(|it| it.name().clone())
        .collect()
}

fn find_entry<'m>(module: &'m Module, name: &str) -> Result<&'m Function, PassError> {
    let entry = module.function(name).filter(|function| !function.is_declaration());
    entry.ok_or_else(|| PassError::new(&Location::default(), format!("there is no function `@{name}` to specialise")))
}

/// Gives the function `entry` these argument types, and makes static every size that follows from them.
///
/// Shape assertions that hold are erased, and one that fails is an error. After an error the module is as it was.
pub fn refine_shapes(module: &mut Module, entry: &str, types: &[Type]) -> Result<(), PassError> {
    specialise_entry(module, entry, types, Assertions::Checked).map(|()| erase_unreached(module, &[entry.into()]))
}

fn specialise_entry(module: &mut Module, entry: &str, types: &[Type], assertions: Assertions) -> Result<(), PassError> {
    let function = find_entry(module, entry)?;
    check_arguments(module, function, types).map_err(|message| PassError::new(&function.location, message))?;
    let mut specialiser = Specialiser::new(module, assertions);
    let arguments: Vec<Known> = types.iter().map(|ty| Known { ty: ty.clone(), value: None }).collect();
    let (refined, _) = specialiser.specialise(function, &arguments)?;
    let copies = specialiser.copies.into_values().map(|(copy, _)| copy);
    for function in copies.chain([refined]).collect::<Vec<_>>() {
        module.insert(function);
    }
    Ok(())
}

fn check_arguments(module: &Module, entry: &Function, types: &[Type]) -> Result<(), String> {
    let (name, written) = (entry.name(), entry.signature().inputs);
    let is_too_large = |ty: &TensorType| ty.is_static() && ty.byte_size().is_none();
    if !Type::all_compatible(&written, types) || types.iter().filter_map(Type::as_tensor).any(is_too_large) {
        return Err(format!("`@{name}` takes {}, not {}", Type::display_list(&written), Type::display_list(types)));
    }
    let is_named = named_functions(module).contains(name);
    if is_named { Err(format!("`@{name}` has callers, so its signature cannot change")) } else { Ok(()) }
}

/// What is known of a value: its type, and its elements if they may be sizes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Known {
    ty: Type,
    value: Option<Literal>,
}

struct Specialiser<'m> {
    module: &'m Module,
    assertions: Assertions,
    effects: Effects,
    /// The functions with a dynamic size, a size as an operand or a shape assertion, in them or in a callee.
    dynamic: FxHashSet<&'m Symbol>,
    /// By the original's name and its arguments: each copy, and its results.
    copies: IndexMap<(Symbol, Vec<Known>), (Function, Vec<Known>)>,
    expanded_sizes: FxHashMap<&'m Symbol, u64>,
    visits_left: usize,
    next_number: usize,
    depth: usize,
}

impl<'m> Specialiser<'m> {
    fn new(module: &'m Module, assertions: Assertions) -> Self {
        let mut dynamic = FxHashSet::default();
        for function in call_groups(module).into_iter().flat_map(|group| group.functions) {
            let is_dynamic = |value| function.ty(value).as_tensor().is_some_and(|ty| !ty.is_static());
            let needs_sizes = |op| {
                let kind = function.kind(op);
                function.results(op).any(is_dynamic)
                    || is_assertion(function, op)
                    || takes_sizes(kind)
                    || kind.callee().is_some_and(|callee| dynamic.contains(callee))
            };
            if function.arguments(function.body()).iter().copied().any(is_dynamic)
                || function.walk(function.body()).any(needs_sizes)
                || function.result_types.iter().filter_map(Type::as_tensor).any(|ty| !ty.is_static())
            {
                dynamic.insert(function.name());
            }
        }
        let ops: usize = module.functions().map(|function| function.walk(function.body()).count()).sum();
        Self {
            module,
            assertions,
            effects: Effects::of(module),
            dynamic,
            copies: IndexMap::new(),
            expanded_sizes: expanded_sizes(module),
            visits_left: VISITS_PER_OP * ops + SPARE_VISITS,
            next_number: 0,
            depth: 0,
        }
    }

    fn specialise(&mut self, original: &Function, arguments: &[Known]) -> Result<(Function, Vec<Known>), PassError> {
        let (findings, results) = infer::infer(self, original, arguments)?;
        let mut function = original.clone();
        apply::apply(&mut function, &findings, self.module, &self.effects);
        if function.revision() != original.revision() {
            function.attributes.remove(names::KERNEL);
        }
        Ok((function, results))
    }

    /// The name of the copy of `callee` for these arguments, and its results.
    fn copy_for(&mut self, callee: &Function, arguments: Vec<Known>) -> Result<(Symbol, Vec<Known>), PassError> {
        let key = (callee.name().clone(), arguments);
        if !self.copies.contains_key(&key) {
            if callee.is_declaration() || self.depth == MAX_CALL_DEPTH {
                let reason = if callee.is_declaration() { "it has no body" } else { "its calls nest too deeply" };
                return Err(PassError::new(&callee.location, format!("cannot specialise `@{}`: {reason}", key.0)));
            }
            self.depth += 1;
            let (mut copy, results) = self.specialise(callee, &key.1)?;
            self.depth -= 1;
            copy.visibility = Some(Visibility::Private);
            let name = self.module.fresh_name(callee.name(), &mut self.next_number);
            self.copies.insert(key.clone(), (copy.renamed(name), results));
        }
        let (copy, results) = &self.copies[&key];
        Ok((copy.name().clone(), results.clone()))
    }
}

/// Whether some of the op's operands stand for the attributes of a static op.
pub fn takes_sizes(kind: &OpKind) -> bool {
    matches!(kind, OpKind::CustomCall(call) if call.size_operands().is_some()) || matches!(kind, OpKind::DynamicConv(_))
}
