//! A whole program.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::{Dictionary, Function, Literal, Location, Op, OpKind, Symbol, Version};

#[derive(Clone, Debug)]
pub struct Module {
    pub name: Option<Symbol>,
    pub attributes: Dictionary,
    pub location: Location,
    /// Holds, as its body, the top-level ops that are not functions, such as a sharding mesh.
    pub globals: Function,
    /// The entries of `{-# ... #-}`. The text of a [`Literal`](crate::Literal) may name one, so they go with it.
    pub resources: Vec<Resource>,
    /// The modules inside this one, in the order of the text. Each has its own symbols, and none of the `resources`.
    pub nested: Vec<Module>,
    /// The version of VHLO to write it as. In memory its ops are StableHLO all the same.
    pub vhlo: Option<Version>,
    functions: IndexMap<Symbol, Function, FxBuildHasher>,
}

pub enum Item<'a> {
    Function(&'a Function),
    Module(&'a Module),
}

/// `section: { group: { key: value } }`
#[derive(Clone, Debug)]
pub struct Resource {
    pub section: Arc<str>,
    pub group: Arc<str>,
    pub key: Arc<str>,
    pub value: ResourceValue,
}

#[derive(Clone, Debug)]
pub enum ResourceValue {
    Written(Arc<str>),
    /// A blob that shares its bytes with the constants that name it.
    Elements {
        alignment: u32,
        literal: Literal,
    },
}

impl Resource {
    /// Whether `dense_resource<key>` looks in this group.
    pub fn holds_blobs(section: &str, group: &str) -> bool {
        (section, group) == ("dialect_resources", "builtin")
    }
}

impl Default for Module {
    fn default() -> Self {
        Self {
            name: None,
            attributes: Dictionary::default(),
            location: Location::default(),
            globals: Function::new("".into()),
            resources: Vec::new(),
            nested: Vec::new(),
            vhlo: None,
            functions: IndexMap::default(),
        }
    }
}

impl Module {
    /// Every reader of the IR recurses over modules.
    pub const MAX_NESTING: usize = 64;

    /// Its functions and the modules directly inside it, in the order of the text.
    pub fn items(&self) -> Vec<Item<'_>> {
        let (mut nested, mut items) = (self.nested.iter().rev().peekable(), Vec::new());
        for function in self.functions().rev() {
            while let Some(later) = nested.next_if(|inner| inner.location.span.start > function.location.span.start) {
                items.push(Item::Module(later));
            }
            items.push(Item::Function(function));
        }
        items.extend(nested.map(Item::Module));
        items.reverse();
        items
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.get(name)
    }

    pub fn function_mut(&mut self, name: &str) -> Option<&mut Function> {
        self.functions.get_mut(name)
    }

    pub fn functions(&self) -> impl ExactSizeIterator<Item = &Function> + DoubleEndedIterator {
        self.functions.values()
    }

    pub fn functions_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Function> {
        self.functions.values_mut()
    }

    /// This module and those inside it at any depth, each before its own.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|module| pending.extend(module.nested.iter().rev())))
    }

    /// The first unknown op that ends a function or a region of a known op. What such a body gives is not known, so
    /// [`Function::returned`] means nothing for it.
    pub fn unknown_terminator(&self) -> Option<(&Function, Op)> {
        self.functions().find_map(|function| {
            let is_unknown = |op: &Op| matches!(function.kind(*op), OpKind::Unknown(_));
            let inner = function.walk(function.body()).filter(|op| !is_unknown(op)).flat_map(|op| function.regions(op));
            let mut ends = inner.copied().chain([function.body()]).filter_map(|region| function.last_op(region));
            Some((function, ends.find(is_unknown)?))
        })
    }

    pub fn par_functions(&self) -> impl IndexedParallelIterator<Item = &Function> {
        self.functions.par_values()
    }

    pub fn par_functions_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut Function> {
        self.functions.par_values_mut()
    }

    /// Every location in the module and in those inside it, in no particular order.
    pub fn locations_mut(&mut self) -> Box<dyn Iterator<Item = &mut Location> + '_> {
        let functions = self.functions.values_mut().chain([&mut self.globals]);
        let own = functions.flat_map(Function::locations_mut).chain([&mut self.location]);
        Box::new(own.chain(self.nested.iter_mut().flat_map(Self::locations_mut)))
    }

    /// Appends `function`, or puts it in the place of the one with its name and gives that one back.
    pub fn insert(&mut self, function: Function) -> Option<Function> {
        self.functions.insert(function.name().clone(), function)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Function) -> bool) {
        self.functions.retain(|_, function| keep(function));
    }

    /// The first of `stem_N`, counting up from `*next`, that no function has. Leaves `*next` past it.
    pub fn fresh_name(&self, stem: &str, next: &mut usize) -> Symbol {
        loop {
            let name = format!("{stem}_{next}");
            *next += 1;
            if self.function(&name).is_none() {
                return name.into();
            }
        }
    }
}
