//! IR to bytecode. This file writes the ops; its neighbours fill the tables that they refer to.

mod attributes;
mod buffer;
mod locations;
mod resources;
mod tables;
mod types;

use hlo_ir::{
    Attribute, Dictionary, Function, Item, Literal, Location, Module, Op, OpKind, Region, SideTable, Symbol, Type,
    Value, Version,
};
use hlo_syntax::LineStarts;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use self::buffer::Buffer;
use self::tables::Tables;
use crate::codes::{PORTABLE_PRODUCER, has, section, since};
use crate::names::{is_dialect_name, is_op_name};
use crate::properties::is_usual_dialect;

/// The first release of StableHLO to use each version of the container, from the latest back.
const CONTAINERS: [(Version, u64); 5] = [
    (Version::new(0, 15), 6),
    (Version::new(0, 14), 4),
    (Version::new(0, 12), 3),
    (Version::new(0, 10), 1),
    (Version::OLDEST, 0),
];

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct WriteError {
    pub location: Location,
    pub message: String,
}

type Result<T> = std::result::Result<T, WriteError>;

/// `module` as bytecode, or as a portable artifact for a version of StableHLO.
///
/// `source` is the text that it was read from, and `file` the name of that.
pub fn write(module: &Module, portable: Option<Version>, file: &str, source: &str) -> Result<Vec<u8>> {
    let lowered = portable.map(|version| hlo_vhlo::lower(module, version)).transpose();
    let lowered = lowered.map_err(|error| WriteError { location: error.location, message: error.message })?;
    let container = CONTAINERS.iter().find(|(first, _)| portable.is_none_or(|version| version >= *first));
    let mut tables = Tables::default();
    let mut writer = Writer {
        builtin: tables.dialect("builtin"),
        tables,
        version: container.map_or(0, |(_, version)| *version),
        portable,
        file,
        source_name: None,
        line_starts: LineStarts::of(source),
        headers: FxHashMap::default(),
        types: Default::default(),
        locations: FxHashMap::default(),
        blobs: IndexMap::default(),
    };
    let mut ir = Buffer::default();
    writer.module(lowered.as_ref().unwrap_or(module), ir.bare_block(1))?;
    let resources = writer.resources(&module.resources);
    let producer = match portable {
        Some(version) => format!("{PORTABLE_PRODUCER}{version}"),
        None => format!("hlo-opt {}", env!("CARGO_PKG_VERSION")),
    };
    Ok(writer.tables.into_file(writer.version, &producer, &ir, &resources))
}

/// Whose encodings an attribute or a type takes.
#[derive(Clone, Copy, PartialEq)]
enum Flavor {
    Builtin,
    Vhlo,
}

impl Flavor {
    fn of(is_vhlo: bool) -> Self {
        if is_vhlo { Self::Vhlo } else { Self::Builtin }
    }

    fn choose<T>(self, builtin: T, vhlo: T) -> T {
        if self == Self::Builtin { builtin } else { vhlo }
    }

    fn dialect(self) -> &'static str {
        self.choose("builtin", "vhlo")
    }
}

/// The indices of an op's name, attributes and properties.
#[derive(Clone, Copy)]
struct Header {
    name: usize,
    attributes: Option<usize>,
    properties: Option<usize>,
}

struct Writer<'a> {
    tables: Tables,
    /// The index of that dialect.
    builtin: usize,
    /// Of the container.
    version: u64,
    portable: Option<Version>,
    file: &'a str,
    /// The attribute that holds `file`.
    source_name: Option<usize>,
    line_starts: LineStarts<'a>,
    headers: FxHashMap<(&'a OpKind, &'a Dictionary), Header>,
    /// For each flavor.
    types: [FxHashMap<Type, usize>; 2],
    /// Origins and their names, by address.
    locations: FxHashMap<usize, usize>,
    /// In the order of their handles.
    blobs: IndexMap<Symbol, Option<Literal>>,
}

/// A function, and the number of each of its values that has been met.
struct Numbered<'a> {
    function: &'a Function,
    numbers: SideTable<Value, u32>,
}

impl<'a> Writer<'a> {
    fn module(&mut self, module: &'a Module, out: &mut Buffer) -> Result<()> {
        let name = module.name.iter().map(|name| ("sym_name", Attribute::string(name))).collect();
        let header = self.header("builtin", "module", name, &module.attributes);
        self.open_op(header, has::REGIONS, &module.location, out);

        let (globals, items, mut body) = (&module.globals, module.items(), Buffer::with_code(1));
        let mut numbered = Numbered { function: globals, numbers: SideTable::default() };
        let (values, ops) = numbered.number(globals.body(), 0);
        body.varint(values.into()).bare_block(ops + items.len());
        globals.ops(globals.body()).try_for_each(|op| self.op(&mut numbered, op, values, &mut body))?;
        for item in items {
            match item {
                Item::Function(function) => self.function(function, &mut body)?,
                Item::Module(inner) => self.module(inner, &mut body)?,
            }
        }
        self.isolated(&body, out);
        Ok(())
    }

    fn function(&mut self, function: &'a Function, out: &mut Buffer) -> Result<()> {
        let (name, properties) = match self.portable {
            Some(version) => hlo_vhlo::lower_header(function, version),
            None => ("func.func".to_owned(), function.header()),
        };
        let (dialect, own) = name.split_once('.').unwrap_or_default();
        let header = self.header(dialect, own, properties, &function.attributes);
        self.open_op(header, has::REGIONS, &function.location, out);
        let mut body = Buffer::default();
        if function.is_declaration() {
            body.count(0);
        } else {
            self.region(&mut Numbered { function, numbers: SideTable::default() }, function.body(), 0, &mut body)?;
        }
        self.isolated(&body, out);
        Ok(())
    }

    fn isolated(&self, region: &Buffer, out: &mut Buffer) {
        let (regions, is_isolated) = (1, true);
        out.flagged(regions, is_isolated);
        if self.version >= since::NESTED_SECTIONS {
            out.section(section::IR, region)
        } else {
            out.append(region)
        };
    }

    fn header(&mut self, dialect: &str, own: &str, properties: Dictionary, others: &Dictionary) -> Header {
        let (flavor, is_registered) = (Flavor::of(dialect == "vhlo"), is_usual_dialect(dialect));
        let mut list = Buffer::default();
        let mut others = others.clone();
        // Any version of MLIR takes an op's own attributes from its dictionary, while their order as properties changes.
        if self.version < since::PROPERTIES || is_registered && flavor == Flavor::Builtin {
            properties.into_iter().for_each(|(name, value)| _ = others.insert(&name, value));
        } else if is_registered {
            properties.iter().for_each(|(_, value)| _ = list.count(self.attribute(value, flavor)));
        } else if !properties.is_empty() {
            list.count(self.attribute(&Attribute::Dictionary(properties), flavor));
        }
        let attributes = (!others.is_empty()).then(|| self.dictionary(&others, Flavor::Builtin, flavor));
        Header {
            name: self.tables.op_name(dialect, own, is_registered),
            attributes: attributes.map(|entry| self.intern_attribute("builtin", entry)),
            properties: (list.len() > 0).then(|| self.tables.properties.insert_full(list).0),
        }
    }

    fn op_header(&mut self, function: &'a Function, op: Op) -> Result<Header> {
        let (kind, others) = (function.kind(op), function.op_attributes(op));
        if let Some(known) = self.headers.get(&(kind, others)) {
            return Ok(*known);
        }
        let refusal = |why: &str| WriteError {
            location: function.op_location(op).clone(),
            message: format!("`{}` {why}", kind.name()),
        };
        if matches!(kind, OpKind::Unknown(it) if it.custom.as_ref().is_some_and(|form| !form.clauses.is_empty())) {
            return Err(refusal("is unknown, so bytecode can hold it only if it is given in the generic form"));
        }
        let (dialect, own) = kind.name().split_once('.').unwrap_or_default();
        if !is_dialect_name(dialect) || !is_op_name(own.as_bytes()) {
            return Err(refusal("needs a dialect and a plain name in bytecode"));
        }
        let header = self.header(dialect, own, kind.properties(), others);
        self.headers.insert((kind, others), header);
        Ok(header)
    }

    #[inline]
    fn open_op(&mut self, header: Header, parts: u8, location: &Location, out: &mut Buffer) {
        let parts =
            parts | header.attributes.map_or(0, |_| has::ATTRIBUTES) | header.properties.map_or(0, |_| has::PROPERTIES);
        out.count(header.name).byte(parts).count(self.location(location));
        header.attributes.into_iter().chain(header.properties).for_each(|index| _ = out.count(index));
    }

    /// The values of its regions are numbered from `first_free`.
    fn op(&mut self, numbered: &mut Numbered<'a>, op: Op, first_free: u32, out: &mut Buffer) -> Result<()> {
        let function = numbered.function;
        let (results, operands, regions) = (function.results(op), function.operands(op), function.regions(op));
        let counts = [(results.len(), has::RESULTS), (operands.len(), has::OPERANDS), (regions.len(), has::REGIONS)];
        let parts = counts.into_iter().filter(|(count, _)| *count > 0).fold(0, |parts, (_, part)| parts | part);
        let header = self.op_header(function, op)?;
        self.open_op(header, parts, function.op_location(op), out);
        if parts & has::RESULTS != 0 {
            out.count(results.len());
            results.for_each(|result| _ = out.count(self.value_type(function, result)));
        }
        if parts & has::OPERANDS != 0 {
            out.count(operands.len());
            operands.iter().for_each(|operand| _ = out.varint(numbered.numbers[*operand].into()));
        }
        if parts & has::REGIONS != 0 {
            let is_isolated = false;
            out.flagged(regions.len(), is_isolated);
        }
        regions.iter().try_for_each(|region| self.region(numbered, *region, first_free, out))
    }

    #[inline]
    fn value_type(&mut self, function: &Function, value: Value) -> usize {
        self.ty(function.ty(value), Flavor::of(self.portable.is_some() && hlo_vhlo::has_vhlo_type(function, value)))
    }

    fn region(&mut self, numbered: &mut Numbered<'a>, region: Region, first: u32, out: &mut Buffer) -> Result<()> {
        let (function, (values, ops)) = (numbered.function, numbered.number(region, first));
        let arguments = function.arguments(region);
        if ops == 0 && arguments.is_empty() {
            out.count(0);
            return Ok(());
        }
        out.count(1).varint(values.into()).flagged(ops, !arguments.is_empty());
        if !arguments.is_empty() {
            out.count(arguments.len());
            for argument in arguments {
                let ty = self.value_type(function, *argument);
                if self.version >= since::OPTIONAL_ARGUMENT_LOCATIONS {
                    let has_location = true;
                    out.flagged(ty, has_location)
                } else {
                    out.count(ty)
                };
                out.count(self.location(function.value_location(*argument)));
            }
            if self.version >= since::USE_LISTS {
                out.byte(0);
            }
        }
        function.ops(region).try_for_each(|op| self.op(numbered, op, first + values, out))
    }
}

impl Numbered<'_> {
    /// Numbers the values that `region` itself defines, and counts them and its ops.
    fn number(&mut self, region: Region, first: u32) -> (u32, usize) {
        let (function, mut next, mut ops) = (self.function, first, 0);
        let results = function.ops(region).inspect(|_| ops += 1).flat_map(|op| function.results(op));
        for value in function.arguments(region).iter().copied().chain(results) {
            self.numbers[value] = next;
            next += 1;
        }
        (next - first, ops)
    }
}
