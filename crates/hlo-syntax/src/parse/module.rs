//! The top of the grammar: a file, its aliases, its module and its functions.

use std::mem;

use hlo_ir::{Dictionary, Function, Module, OpKind, Type, Visibility, unless_all_empty};
use nom::Parser as _;
use nom::combinator::opt;
use nom::sequence::terminated;

use super::scope::Argument;
use super::token::{self, identifier, keyword, prefixed, punctuation};
use super::{Parser, Result, SyntaxError, next_token};

impl<'a> Parser<'a> {
    pub(super) fn file(mut self) -> Result<Module> {
        let mut module = Module::default();
        self.aliases_and_resources(&mut module)?;
        while !self.rest.is_empty() {
            self.item(&mut module, 0)?;
            self.aliases_and_resources(&mut module)?;
        }
        mem::swap(&mut module.globals, &mut self.function);
        // As in MLIR, what stands at the top is wrapped in a module, unless it is one.
        if module.nested.len() == 1 && module.functions().len() == 0 && module.globals.is_declaration() {
            let resources = module.resources;
            module = module.nested.remove(0);
            module.resources = resources;
        }
        self.resolve_locations(&mut module)?;
        if self.has_vhlo {
            hlo_vhlo::finish_upgrade(&mut module);
        }
        Ok(module)
    }

    fn aliases_and_resources(&mut self, module: &mut Module) -> Result<()> {
        self.aliases()?;
        while self.at("{-#") {
            module.resources.extend(self.resources()?);
            self.aliases()?;
        }
        Ok(())
    }

    /// Reads `module { ... }` in either form, if that comes next.
    fn module(&mut self, level: usize) -> Result<Option<Module>> {
        let (opening, mut module) = (next_token(self.rest), Module::default());
        if self.eat_keyword("module") || self.eat_keyword("builtin.module") {
            module.name = self.read(opt(token::symbol))?.map(Into::into);
            self.keyword_entries_into(&mut module.attributes)?;
            self.items(&mut module, level)?;
        } else if self.eat("\"builtin.module\"") {
            module.attributes = self.generic_wrapper(|parser| parser.items(&mut module, level))?;
            let name = module.attributes.take::<Option<String>>("sym_name");
            module.name = name.map_err(|error| self.error(opening, format!("the module {error}")))?.map(Into::into);
        } else {
            return Ok(None);
        }
        module.location = self.trailing_location(opening)?;
        Ok(Some(module))
    }

    /// What follows the name of a generic module or function. Gives its properties and attributes together.
    fn generic_wrapper(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<Dictionary> {
        self.read((punctuation("("), punctuation(")")))?;
        let mut attributes = self.properties()?;
        self.expect("(")?;
        body(self)?;
        self.expect(")")?;
        self.optional_entries_into(&mut attributes)?;
        [":", "(", ")", "->", "(", ")"].into_iter().try_for_each(|text| self.expect(text))?;
        Ok(attributes)
    }

    fn items(&mut self, module: &mut Module, level: usize) -> Result<()> {
        if level > Module::MAX_NESTING {
            return Err(
                self.error(next_token(self.rest), format!("modules nest more than {} deep", Module::MAX_NESTING))
            );
        }
        let outer = (mem::replace(&mut self.function, Function::new("".into())), mem::take(&mut self.scope));
        self.expect("{")?;
        self.read(opt((token::token(prefixed('^')), punctuation(":"))))?;
        while !self.eat("}") {
            if self.rest.is_empty() {
                return Err(self.expected("a function or `}`"));
            }
            self.item(module, level)?;
        }
        (module.globals, self.scope) = (mem::replace(&mut self.function, outer.0), outer.1);
        Ok(())
    }

    /// `level` modules are open around it.
    fn item(&mut self, module: &mut Module, level: usize) -> Result<()> {
        let start = self.rest;
        let mut function = if self.eat_keyword("func.func") {
            self.in_new_function(Self::custom_function)?
        } else if self.eat("\"func.func\"") {
            self.in_new_function(|parser| parser.generic_function(&start[1..="func.func".len()]))?
        } else if self.eat_keyword("vhlo.func_v1") {
            self.in_new_function(|parser| parser.vhlo_function(&start[.."vhlo.func_v1".len()]))?
        } else if self.eat("\"vhlo.func_v1\"") {
            self.in_new_function(|parser| parser.generic_function(&start[1..="vhlo.func_v1".len()]))?
        } else if let Some(inner) = self.module(level + 1)? {
            module.nested.push(inner);
            return Ok(());
        } else {
            return self.global();
        };
        function.location.origin = self.trailing_location(start)?.origin;
        let span = function.location.span;
        match module.insert(function) {
            None => Ok(()),
            Some(earlier) => Err(SyntaxError { message: format!("`@{}` is already defined", earlier.name()), span }),
        }
    }

    /// An op outside any function. Of those that we know, only a mesh belongs there.
    fn global(&mut self) -> Result<()> {
        let body = self.function.body();
        self.op(body)?;
        let known = self
            .function
            .last_op(body)
            .filter(|op| !matches!(self.function.kind(*op), OpKind::Unknown(_) | OpKind::Mesh(_)));
        known.map_or(Ok(()), |op| {
            let message = format!("`{}` must be inside a function", self.function.kind(op).name());
            Err(SyntaxError { message, span: self.function.op_location(op).span })
        })
    }

    /// Gives the function that `read` fills in. It sees no value from outside.
    fn in_new_function(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<Function> {
        let (globals, scope) = (mem::replace(&mut self.function, Function::new("".into())), mem::take(&mut self.scope));
        read(self)?;
        self.scope = scope;
        Ok(mem::replace(&mut self.function, globals))
    }

    /// `private @name(%a: T {attributes}) -> (U {attributes}) attributes {...} { ops }`
    fn custom_function(&mut self) -> Result<()> {
        let visibility = self.read(opt(identifier.map_opt(Visibility::from_name)))?;
        let start = self.rest;
        self.function = Function::new(self.read(token::symbol)?.into());
        self.function.visibility = visibility;
        self.function.location = self.span(self.since(start)).into();

        let (arguments, attributes): (Vec<Argument>, _) = self.list("(", Self::function_argument, ")")?;
        self.function.argument_attributes = unless_all_empty(attributes);
        if self.eat("->") {
            let (types, attributes) = self.function_results()?;
            (self.function.result_types, self.function.result_attributes) = (types, unless_all_empty(attributes));
        }
        if self.read(opt(keyword("attributes")))?.is_some() {
            self.function.attributes = self.dictionary()?;
        }
        self.function_body(&arguments)
    }

    /// In a declaration the name is left out, and is then empty.
    fn function_argument(&mut self) -> Result<(Argument<'a>, Dictionary)> {
        let name =
            if self.at("%") { self.read(terminated(token::value_name, punctuation(":")))? } else { &self.rest[..0] };
        let (ty, attributes) = self.type_with_attributes()?;
        Ok((Argument { name, ty, location: self.trailing_location(name)? }, attributes))
    }

    fn function_results(&mut self) -> Result<(Vec<Type>, Vec<Dictionary>)> {
        if self.at("(") { self.list("(", Self::type_with_attributes, ")") } else { Ok((vec![self.ty()?], Vec::new())) }
    }

    fn type_with_attributes(&mut self) -> Result<(Type, Dictionary)> {
        let (ty, mut attributes) = (self.ty()?, Dictionary::default());
        self.optional_entries_into(&mut attributes)?;
        Ok((ty, attributes))
    }

    fn function_body(&mut self, arguments: &[Argument<'a>]) -> Result<()> {
        let (body, start) = (self.function.body(), self.rest);
        if !self.at("{") {
            arguments.iter().for_each(|argument| _ = self.function.add_argument(body, argument.ty.clone()));
            return Ok(());
        }
        if let Some(unnamed) = arguments.iter().find(|argument| argument.name.is_empty()) {
            return Err(self.error(unnamed.name, "the arguments of a function with a body need names"));
        }
        self.block(body, arguments)?;
        if self.function.is_declaration() && !self.at("{") {
            return Err(self.error(&start[..1], "this body does not end with a return"));
        }
        Ok(())
    }

    fn generic_function(&mut self, op_name: &str) -> Result<()> {
        let attributes = self.generic_wrapper(|parser| parser.block(parser.function.body(), &[]))?;
        self.set_header(op_name, attributes)
    }

    /// A custom function, and then the rest of its header as attributes.
    fn vhlo_function(&mut self, op_name: &str) -> Result<()> {
        self.custom_function()?;
        let mut attributes = self.function.header();
        self.entries_into(&mut attributes)?;
        self.set_header(op_name, attributes)
    }

    fn set_header(&mut self, op_name: &str, mut attributes: Dictionary) -> Result<()> {
        self.upgrade(op_name, &mut attributes)?;
        let body = mem::replace(&mut self.function, Function::new("".into()));
        self.function =
            body.with_header(attributes).map_err(|why| self.error(op_name, format!("`{op_name}` {why}")))?;
        self.function.location = self.span(op_name).into();
        Ok(())
    }
}
