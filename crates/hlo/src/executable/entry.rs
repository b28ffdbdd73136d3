//! From a file and the name of an entry to the module that a device runs.

use hlo_ir::ops::{Constant, CreateToken, FuncReturn};
use hlo_ir::{Function, NewOp, OpKind, Position, Type, Visibility};

use super::platform;
use crate::{Error, ErrorKind, Module, Options, Result};

/// How many functions a message lists.
const MOST_LISTED: usize = 8;

/// A function, in a module of StableHLO alone that holds only what it reaches.
pub(crate) struct Entry {
    pub module: Module,
    name: String,
    pub platform_index: Option<usize>,
    pub warnings: Vec<String>,
    pub roles: EntryRoles,
}

/// What JAX marks among the arguments and the results of an entry. Each list has places in its signature as written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EntryRoles {
    /// They order effects, and are not among an [`Executable`](crate::Executable)'s inputs.
    pub token_arguments: Vec<usize>,
    /// Nor are these among its results.
    pub token_results: Vec<usize>,
    /// The caller gives them up.
    pub donated_arguments: Vec<usize>,
}

impl EntryRoles {
    fn of(function: &Function) -> Self {
        let tokens = |types: &[Type], attributes: &[hlo_ir::Dictionary]| {
            let is_token = |place: &usize| {
                types[*place] == Type::Token && attributes.get(*place).is_some_and(|it| it.get("jax.token").is_some())
            };
            (0..types.len()).filter(is_token).collect()
        };
        let inputs = function.signature().inputs;
        Self {
            token_arguments: tokens(&inputs, &function.argument_attributes),
            token_results: tokens(&function.result_types, &function.result_attributes),
            donated_arguments: (0..inputs.len()).filter(|place| function.is_donated(*place)).collect(),
        }
    }
}

impl Entry {
    /// `path` is the name of a function, perhaps after those of modules around it, as in `outer::inner::main`.
    pub fn find(file: &Module, path: &str, options: &Options) -> Result<Self> {
        let mut names = Vec::from_iter(path.split("::").map(|name| name.strip_prefix('@').unwrap_or(name)));
        let whole = path.strip_prefix('@').unwrap_or(path);
        if file.ir.function(whole).is_some() {
            names = vec![whole];
        }
        let name = names.pop().unwrap_or_default();
        let mut homes = homes(&file.ir, &names, name);
        let home = homes.next().ok_or_else(|| no_such_function(file, whole))?;
        if let Some(declared) = home.function(name).filter(|function| function.is_declaration()) {
            return Err(file.error_at(ErrorKind::Compile, &declared.location, format!("`@{name}` has no body to run")));
        }
        let mut warnings = Vec::new();
        if !std::ptr::eq(home, &file.ir) && homes.next().is_some() {
            warnings.push(format!("several modules have a `@{whole}`, and the first is run"));
        }

        let mut module = Module { ir: home.clone(), source: file.source.clone() };
        module.ir.nested.clear();
        // Lets the passes drop what the entry does not need, and keeps them from dropping it.
        for function in module.ir.functions_mut() {
            function.visibility = (**function.name() != *name).then_some(Visibility::Private);
        }
        let has_callers = hlo_passes::keep_reached_from(&mut module.ir, name);
        if module.ir.unknown_terminator().is_none() {
            hlo_passes::legalize(&mut module.ir)
                .map_err(|error| module.error_at(ErrorKind::Compile, &error.location, error.message))?;
        }
        let platform = module.ir.function(name).and_then(|function| platform::choose(&module.ir, function));
        let (mut platform_index, roles) = (None, module.ir.function(name).map(EntryRoles::of).unwrap_or_default());
        if let Some(function) = module.ir.function_mut(name).filter(|_| !has_callers) {
            supply_tokens(function, &roles);
            if let Some(choice) = platform.filter(|_| options.supply_platform_index) {
                supply(function, 0, Constant { value: choice.index.into() }.into());
                platform_index = Some(choice.index.to_int() as usize);
                warnings.extend(choice.doubt);
            }
        }
        Ok(Self { module, name: name.to_owned(), platform_index, warnings, roles })
    }

    pub fn function(&self) -> &Function {
        self.module.ir.function(&self.name).expect("it was found in this module")
    }
}

/// The modules that have a function called `name`, and lie along `path` from some module. Outer ones come first.
fn homes<'a>(file: &'a hlo_ir::Module, path: &[&str], name: &str) -> impl Iterator<Item = &'a hlo_ir::Module> {
    let inner =
        |outer: &'a hlo_ir::Module, name: &&str| outer.nested.iter().find(|it| it.name.as_deref() == Some(name));
    let ends = file.walk().filter_map(move |start| path.iter().try_fold(start, inner));
    ends.filter(move |module| module.function(name).is_some())
}

/// JAX threads a token through the entry for each kind of ordered effect. It holds no data.
fn supply_tokens(function: &mut Function, roles: &EntryRoles) {
    roles.token_arguments.iter().rev().for_each(|place| supply(function, *place, CreateToken {}.into()));
    let keep = Vec::from_iter((0..function.result_types.len()).map(|place| !roles.token_results.contains(&place)));
    let ends = |op: &_| function.kind(*op).has(hlo_ir::Trait::Terminator);
    if let Some(terminator) = function.last_op(function.body()).filter(ends).filter(|_| keep.contains(&false)) {
        let returned = function.operands(terminator).iter().zip(&keep).filter(|(_, keep)| **keep);
        let returned = Vec::from_iter(returned.map(|(value, _)| *value));
        let new = NewOp::new(FuncReturn {}, &returned, []).at(function.op_location(terminator));
        function.insert(Position::Before(terminator), new);
        function.erase(terminator);
        function.result_types = function.types(&returned);
        let mut keep = keep.into_iter();
        function.result_attributes.retain(|_| keep.next() == Some(true));
    }
}

/// Puts an op of no operands in the place of an argument that has attributes.
fn supply(function: &mut Function, place: usize, kind: OpKind) {
    let (body, count) = (function.body(), function.argument_attributes.len());
    let (argument, first) = (function.arguments(body)[place], function.first_op(body).expect("the entry has a body"));
    let new = NewOp::new(kind, &[], [function.ty(argument).clone()]).at(&function.location);
    let value = function.insert_value(Position::Before(first), new);
    function.replace_all_uses(argument, value);
    function.retain_arguments(body, &Vec::from_iter((0..count).map(|other| other != place)));
    function.argument_attributes.remove(place);
}

fn no_such_function(file: &Module, name: &str) -> Error {
    let error = Error::new(ErrorKind::Usage, format!("{} has no function `@{name}`", file.name()));
    let functions = file.ir.walk().flat_map(hlo_ir::Module::functions);
    let mut names = functions.map(|function| format!("`@{}`", function.name()));
    let listed = names.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    match names.count() {
        _ if listed.is_empty() => error,
        0 => error.with_help(format!("it has {listed}")),
        more => error.with_help(format!("it has {listed} and {more} more")),
    }
}
