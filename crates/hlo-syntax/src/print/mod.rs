//! IR to text. This file writes the module and its functions.

mod attribute;
mod convolution;
mod core_dialects;
mod custom;
mod extensions;
mod layouts;
mod literal;
mod location;
mod names;
mod numeric;
mod op;
mod repeats;
mod resource;
mod structure;
mod structured_control;
mod text;
mod unknown;
mod vhlo;

use hlo_ir::{Attribute, Dictionary, Function, Location, Module, SideTable, Type, Value, Version};

pub use self::attribute::spell_array;
use self::attribute::unless_empty;
pub use self::literal::print_literal;
pub use self::location::DebugInfo;
use self::location::Locations;
pub use self::location::{LineStarts, spell_location};
use self::names::{Counters, Name};
use self::text::{Text, commas, name, new_line, put};

/// More than the usual line.
const BYTES_PER_OP: usize = 128;

#[derive(Clone, Copy, Default)]
pub struct PrintOptions<'a> {
    /// Whether every op takes the generic form.
    pub is_generic: bool,
    /// `None` leaves locations out.
    pub debug_info: Option<DebugInfo<'a>>,
    /// A literal with more elements than this, unless it is a splat, is printed without them.
    pub most_elements: Option<usize>,
    /// A resource whose text is longer than this is left out.
    pub longest_resource: Option<usize>,
}

/// Writes `module` as upstream MLIR does, with a line break at the end.
pub fn print(module: &Module) -> String {
    print_with(module, PrintOptions::default())
}

pub fn print_with(module: &Module, options: PrintOptions) -> String {
    let elided = options.most_elements.map(|most| resource::elided(module, most));
    let module = elided.as_ref().unwrap_or(module);
    let lowered = module.vhlo.and_then(|version| hlo_vhlo::lower(module, version).ok());
    let (module, vhlo) = (lowered.as_ref().unwrap_or(module), lowered.as_ref().and(module.vhlo));
    let locations = options.debug_info.map(Locations::new);
    let style = Style { is_generic: options.is_generic, locations: locations.as_ref(), vhlo };
    let mut text = style.file(module);
    if let Some(locations) = &locations {
        let [before, after] = locations.define_aliases();
        text = before + &style.file(module) + &after;
    }
    let resources = resource::resource_section(&module.resources, &text, options.longest_resource);
    text + &resources
}

pub fn spell_attribute(attribute: &Attribute) -> String {
    text::written(attribute)
}

pub fn spell_type(ty: &Type) -> String {
    text::written(ty)
}

#[derive(Clone, Copy)]
struct Style<'a> {
    is_generic: bool,
    locations: Option<&'a Locations<'a>>,
    /// The version that the module has been lowered to.
    vhlo: Option<Version>,
}

impl<'a> Style<'a> {
    fn file(self, module: &'a Module) -> String {
        // Growing would leave earlier copies behind in the heap. Room that goes unused costs nothing.
        let op_count: usize = module.walk().flat_map(Module::functions).map(Function::ops_inserted).sum();
        let mut text = String::with_capacity(op_count * BYTES_PER_OP);
        self.module(&self.named(module, &mut Counters::default()), 0, &mut text);
        text + "\n"
    }

    /// Names the values of all that `module` holds.
    fn named(self, module: &'a Module, counters: &mut Counters) -> NamedModule<'a> {
        let globals = self.printer(&module.globals, counters);
        // Upstream numbers the values of the last function first.
        let mut items = Vec::from_iter(module.items().into_iter().rev().map(|item| match item {
            hlo_ir::Item::Function(function) => Item::Function(self.printer(function, counters)),
            hlo_ir::Item::Module(inner) => Item::Module(self.named(inner, counters)),
        }));
        items.reverse();
        NamedModule { module, globals, items }
    }

    fn module(self, NamedModule { module, globals, items }: &NamedModule, depth: usize, out: &mut String) {
        let location = self.trailing(&module.location);
        put!(out, self.module_header(module));
        globals.ops(module.globals.body(), depth + 1, out);
        for item in items {
            put!(out, new_line(depth + 1));
            match item {
                Item::Function(printer) => printer.function(depth + 1, out),
                Item::Module(inner) => self.module(inner, depth + 1, out),
            }
        }
        if self.is_generic && items.is_empty() && module.globals.is_declaration() {
            put!(out, new_line(depth), "^bb0:");
        }
        put!(out, new_line(depth), "}");
        if self.is_generic {
            put!(out, generic_ending(&module.attributes));
        }
        put!(out, location.as_str());
    }

    fn module_header(self, module: &Module) -> impl Text {
        move |out: &mut String| {
            if self.is_generic {
                let properties: Dictionary =
                    module.name.iter().map(|name| ("sym_name", Attribute::string(name))).collect();
                return put!(out, generic_opening("builtin.module", &properties), "{");
            }
            put!(out, "module");
            if let Some(symbol) = &module.name {
                put!(out, " @", name(symbol));
            }
            put!(out, unless_empty(" attributes ", &module.attributes), " {");
        }
    }

    fn printer(self, function: &'a Function, counters: &mut Counters) -> Printer<'a> {
        Printer { function, names: names::name_values(function, self.is_generic.then_some(counters)), style: self }
    }

    /// What ends an op at `location`. Aliases are numbered in the order of these calls.
    fn trailing(self, location: &Location) -> String {
        self.locations.map(|locations| locations.trailing(location)).unwrap_or_default()
    }
}

struct NamedModule<'a> {
    module: &'a Module,
    globals: Printer<'a>,
    /// In the order of the text.
    items: Vec<Item<'a>>,
}

enum Item<'a> {
    Function(Printer<'a>),
    Module(NamedModule<'a>),
}

/// Writes one function. Each op starts with a line break, and `depth` is its indentation.
struct Printer<'a> {
    function: &'a Function,
    names: SideTable<Value, Name>,
    style: Style<'a>,
}

impl Printer<'_> {
    fn function(&self, depth: usize, out: &mut String) {
        let location = self.style.trailing(&self.function.location);
        if self.style.is_generic || self.style.vhlo.is_some() {
            self.generic_function(depth, out)
        } else {
            self.custom_function(depth, out)
        }
        put!(out, location.as_str());
    }

    fn custom_function(&self, depth: usize, out: &mut String) {
        let function = self.function;
        put!(out, "func.func ");
        if let Some(visibility) = function.visibility {
            put!(out, visibility.name(), " ");
        }
        put!(out, "@", name(function.name()));
        self.signature(out);
        put!(out, unless_empty(" attributes ", &function.attributes));
        if !function.is_declaration() {
            put!(out, " ", self.region(function.body(), depth));
        }
    }

    fn generic_function(&self, depth: usize, out: &mut String) {
        let function = self.function;
        if let Some(version) = self.style.vhlo {
            return self.vhlo_function(version, depth, out);
        }
        put!(out, generic_opening("func.func", &function.header()));
        if function.is_declaration() {
            put!(out, "{", new_line(depth), "}");
        } else {
            put!(out, self.labelled_region(function.body(), depth));
        }
        put!(out, generic_ending(&function.attributes));
    }

    fn signature(&self, out: &mut String) {
        let function = self.function;
        let arguments = function.arguments(function.body()).iter().enumerate().map(|(index, &argument)| {
            move |out: &mut String| {
                if !function.is_declaration() {
                    put!(out, self.names[argument], ": ");
                }
                put!(out, type_with_attributes(function.ty(argument), function.argument_attributes.get(index)));
                if !function.is_declaration() {
                    put!(out, self.argument_location(argument));
                }
            }
        });
        put!(out, "(", commas(arguments), ")");

        let attributes = &function.result_attributes;
        let results =
            function.result_types.iter().enumerate().map(|(index, ty)| type_with_attributes(ty, attributes.get(index)));
        match &function.result_types[..] {
            [] => {}
            [only] if attributes.iter().all(Dictionary::is_empty) && !text::is_function(only) => {
                put!(out, " -> ", only)
            }
            _ => put!(out, " -> (", commas(results), ")"),
        }
    }
}

/// What comes before the body of a module or a function in generic form.
fn generic_opening(op: &str, properties: &Dictionary) -> impl Text {
    move |out: &mut String| {
        put!(out, "\"", op, "\"()", unless_empty(" <", properties), if properties.is_empty() { " (" } else { "> (" });
    }
}

fn generic_ending(attributes: &Dictionary) -> impl Text {
    move |out: &mut String| put!(out, ")", unless_empty(" ", attributes), " : () -> ()")
}

fn type_with_attributes(ty: &Type, attributes: Option<&Dictionary>) -> impl Text {
    move |out: &mut String| {
        put!(out, ty);
        if let Some(attributes) = attributes {
            put!(out, unless_empty(" ", attributes));
        }
    }
}
