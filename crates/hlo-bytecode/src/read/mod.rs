//! Bytecode to IR. This file reads the ops; [`decoder`] reads all that they refer to.

mod affine;
mod attributes;
mod container;
mod cursor;
mod decoder;
mod headers;
mod locations;
mod shardy;
mod types;

use hlo_ir::{Dictionary, Function, Location, Module, NewOp, OpKind, Position, Region, Span, Type, Value, Version};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::container::Container;
use self::cursor::{Cursor, Result};
use self::decoder::Decoder;
use self::headers::{Header, HeaderKey};
use crate::codes::{has, section, since};

/// The release of StableHLO that a portable artifact is for.
pub fn portable_version(bytes: &[u8]) -> Option<Version> {
    container::header(&mut Cursor::new(bytes)).ok()?.1
}

/// Reads a module, and upgrades any VHLO in it. It does not verify. The span of each op starts at its first byte.
pub fn read(bytes: &[u8]) -> Result<Module> {
    read_any_version(bytes).map_err(|mut error| {
        if let Some(version) = portable_version(bytes).filter(|version| version.is_newer_than_ours()) {
            error.message +=
                &format!("; it is for StableHLO {version}, and the latest that we know is {}", Version::CURRENT);
        }
        error
    })
}

fn read_any_version(bytes: &[u8]) -> Result<Module> {
    let file = Container::read(bytes)?;
    let decoder = Decoder::new(&file, bytes.len());
    let mut reader =
        Reader { decoder, headers: FxHashMap::default(), values: Vec::new(), scope: Scope::default(), modules: 0 };
    let (mut top, mut data) = (Module::default(), file.ir);
    reader.block(&mut data, &mut Holder::Module(&mut top))?;
    data.finish("the section of ops")?;
    let is_wrapper = top.nested.len() == 1 && top.functions().len() == 0 && top.globals.is_declaration();
    let mut module = if is_wrapper { top.nested.remove(0) } else { top };
    module.resources = reader.decoder.resources()?;
    if file.dialects.contains(&"vhlo") {
        hlo_vhlo::finish_upgrade(&mut module);
    }
    Ok(module)
}

struct Reader<'a> {
    decoder: Decoder<'a>,
    /// With what a clone of each allocates.
    headers: FxHashMap<HeaderKey, (Header, usize)>,
    /// Each open region has a stretch for its own values, which fills as they are defined.
    values: Vec<Option<Value>>,
    scope: Scope,
    /// How many are open.
    modules: usize,
}

/// Places in [`Reader::values`].
#[derive(Clone, Copy, Default)]
struct Scope {
    /// Where the numbers of values count from.
    base: usize,
    /// The first that belongs to this function.
    floor: usize,
    /// The next to be defined.
    next: usize,
}

/// What the ops of a block go into.
enum Holder<'h> {
    Module(&'h mut Module),
    Region(&'h mut Function, Region),
}

impl Holder<'_> {
    fn place(&mut self) -> (&mut Function, Region) {
        match self {
            Self::Module(module) => {
                let body = module.globals.body();
                (&mut module.globals, body)
            }
            Self::Region(function, region) => (function, *region),
        }
    }
}

impl<'a> Reader<'a> {
    fn op(&mut self, data: &mut Cursor<'a>, holder: &mut Holder) -> Result<()> {
        let (start, file) = (*data, self.decoder.file);
        let (name, parts) = (data.index(file.op_names.len(), "op name")?, data.byte()?);
        let location = self.location(data, &start)?;
        let attributes = (parts & has::ATTRIBUTES != 0).then(|| data.varint()).transpose()?;
        let properties =
            (parts & has::PROPERTIES != 0).then(|| data.index(file.properties.len(), "property list")).transpose()?;
        let header = self.header((name, attributes, properties), &start)?;

        let (mut result_types, mut operands) = (SmallVec::<[Type; 1]>::new(), SmallVec::new());
        for _ in 0..if parts & has::RESULTS != 0 { data.count()? } else { 0 } {
            result_types.push(self.decoder.value_type(data.varint()?, data)?);
        }
        for _ in 0..if parts & has::OPERANDS != 0 { data.count()? } else { 0 } {
            operands.push(self.operand(data)?);
        }
        if parts & has::SUCCESSORS != 0 {
            return Err(start.error("a region may have only one block, so no op may branch"));
        }
        if parts & has::USE_LISTS != 0 {
            skip_use_lists(data, result_types.len())?;
        }
        let (kind, attributes) = match (header, &mut *holder) {
            (Header::Op(kind, attributes), _) => (kind, attributes),
            (header, Holder::Module(module)) if parts & has::REGIONS != 0 && result_types.is_empty() => {
                return self.item(header, location, data, module);
            }
            _ => return Err(start.error("a function or a module must have a body, and be directly in a module")),
        };
        if matches!(holder, Holder::Module(_)) && !matches!(kind, OpKind::Unknown(_) | OpKind::Mesh(_)) {
            return Err(start.error(format!("`{}` must be inside a function", kind.name())));
        }
        let ((function, region), mut regions) = (holder.place(), Vec::new());
        if parts & has::REGIONS != 0 {
            self.regions(data, |reader, data| {
                let inner = function.new_region();
                regions.push(inner);
                reader.region(data, &mut Holder::Region(function, inner))
            })?;
        }
        let op = function
            .insert(Position::EndOf(region), NewOp { kind, operands, result_types, regions, attributes, location });
        function.results(op).try_for_each(|result| self.define(result, &start))
    }

    #[inline]
    fn header(&mut self, key: HeaderKey, at: &Cursor) -> Result<Header> {
        let (header, memory) = match self.headers.get(&key) {
            Some(known) => known.clone(),
            None => {
                let (header, memory) = self.decoder.metered(|decoder| decoder.header(key, at))?;
                let is_shared = matches!(&header, Header::Op(_, attributes) if attributes.is_empty());
                self.headers.entry(key).or_insert((header, if is_shared { 0 } else { memory })).clone()
            }
        };
        self.decoder.spend(memory, at).map(|()| header)
    }

    #[inline]
    fn location(&mut self, data: &mut Cursor, of: &Cursor) -> Result<Location> {
        let span = Span { start: u32::try_from(of.offset()).unwrap_or(u32::MAX), len: 0 };
        Ok(Location { span, origin: self.decoder.location(data)?.origin })
    }

    /// The body of a function or of a module.
    fn item(&mut self, header: Header, location: Location, data: &mut Cursor<'a>, outer: &mut Module) -> Result<()> {
        let (start, floor) = (*data, std::mem::replace(&mut self.scope.floor, self.values.len()));
        match header {
            Header::Module(attributes) => {
                let mut module = self.module(attributes, data)?;
                module.location = location;
                outer.nested.push(module);
            }
            Header::Function(attributes) | Header::Op(_, attributes) => {
                let mut function = Function::new("".into());
                let body = function.body();
                self.only_region(data, &mut Holder::Region(&mut function, body))?;
                function.location = location;
                let function =
                    function.with_header(attributes).map_err(|why| start.error(format!("`func.func` {why}")))?;
                if let Some(earlier) = outer.insert(function) {
                    return Err(start.error(format!("`@{}` is already defined", earlier.name())));
                }
            }
        }
        self.scope.floor = floor;
        Ok(())
    }

    fn module(&mut self, mut attributes: Dictionary, data: &mut Cursor<'a>) -> Result<Module> {
        let mut module = Module::default();
        let name =
            attributes.take::<Option<String>>("sym_name").map_err(|why| data.error(format!("the module {why}")))?;
        (module.name, module.attributes) = (name.map(Into::into), attributes);
        self.modules += 1;
        if self.modules > Module::MAX_NESTING {
            return Err(data.error(format!("modules nest more than {} deep", Module::MAX_NESTING)));
        }
        self.only_region(data, &mut Holder::Module(&mut module))?;
        self.modules -= 1;
        Ok(module)
    }

    fn only_region(&mut self, data: &mut Cursor<'a>, holder: &mut Holder) -> Result<()> {
        if { *data }.flagged()?.0 != 1 {
            return Err(data.error("a function or a module has one region"));
        }
        self.regions(data, |reader, data| reader.region(data, holder))
    }

    /// Those of an isolated op number their values anew, and have a section of their own.
    fn regions(
        &mut self,
        data: &mut Cursor<'a>,
        mut region: impl FnMut(&mut Self, &mut Cursor<'a>) -> Result<()>,
    ) -> Result<()> {
        let ((count, is_isolated), outer) = (data.flagged()?, self.scope);
        let mut own = None;
        if is_isolated {
            self.scope.base = self.values.len();
            if self.decoder.file.version >= since::NESTED_SECTIONS && count > 0 {
                let (at, (id, inner)) = (*data, data.section()?);
                own = Some((id == section::IR).then_some(inner).ok_or_else(|| at.error("expected a section of ops"))?);
            }
        }
        let data = own.as_mut().unwrap_or(data);
        (0..data.bounded(count)?).try_for_each(|_| region(self, data))?;
        self.scope = outer;
        own.map_or(Ok(()), |own| own.finish("this op"))
    }

    fn region(&mut self, data: &mut Cursor<'a>, holder: &mut Holder) -> Result<()> {
        let start = *data;
        match data.varint()? {
            0 => return Ok(()),
            1 => {}
            _ => return Err(start.error("a region may have only one block")),
        }
        let (count, first) = (data.count()?, self.values.len());
        self.decoder.spend(count * size_of::<Option<Value>>(), &start)?;
        self.values.resize(first + count, None);
        self.scope.next = first;
        self.decoder.enter(&start)?;
        decoder::with_room_on_the_stack(|| self.block(data, holder))?;
        self.decoder.leave();
        self.values.truncate(first);
        Ok(())
    }

    fn block(&mut self, data: &mut Cursor<'a>, holder: &mut Holder) -> Result<()> {
        let (op_count, has_arguments) = data.flagged()?;
        if has_arguments {
            let Holder::Region(function, region) = holder else {
                return Err(data.error("a module takes no arguments"));
            };
            self.arguments(data, function, *region)?;
        }
        (0..data.bounded(op_count)?).try_for_each(|_| self.op(data, holder))
    }

    fn arguments(&mut self, data: &mut Cursor<'a>, function: &mut Function, region: Region) -> Result<()> {
        let (version, count) = (self.decoder.file.version, data.count()?);
        for _ in 0..count {
            let start = *data;
            let (ty, has_location) =
                if version >= since::OPTIONAL_ARGUMENT_LOCATIONS { data.flagged()? } else { (data.varint()?, true) };
            let argument = function.add_argument(region, self.decoder.value_type(ty, &start)?);
            let location = if has_location { self.location(data, &start)? } else { hlo_ir::OriginKind::Unknown.into() };
            function.set_argument_location(argument, location);
            self.define(argument, &start)?;
        }
        if version >= since::USE_LISTS && data.byte()? != 0 { skip_use_lists(data, count) } else { Ok(()) }
    }

    #[inline]
    fn define(&mut self, value: Value, at: &Cursor) -> Result<()> {
        let slot = self
            .values
            .get_mut(self.scope.next)
            .ok_or_else(|| at.error("this region has more values than it declares"))?;
        *slot = Some(value);
        self.scope.next += 1;
        Ok(())
    }

    #[inline]
    fn operand(&self, data: &mut Cursor) -> Result<Value> {
        let (start, number) = (*data, data.varint()?);
        let place = self.scope.base.saturating_add(number as usize);
        let value = self.values.get(place).copied().flatten().filter(|_| place >= self.scope.floor);
        value.ok_or_else(|| start.error(format!("the value {number} is not defined at this point")))
    }
}

/// The order of a value's uses means nothing to us.
fn skip_use_lists(data: &mut Cursor, values: usize) -> Result<()> {
    for _ in 0..if values > 1 { data.count()? } else { 1 } {
        if values > 1 {
            data.varint()?;
        }
        let (count, _) = data.flagged()?;
        (0..count).try_for_each(|_| data.varint().map(drop))?;
    }
    Ok(())
}
