//! What `jax.export.Exported.serialize` writes: a FlatBuffer that holds a portable artifact, and one for each gradient.
//!
//! All but those stays byte for byte. Only the offsets that reach across one are changed.

use std::ops::Range;

use self::Slot::*;
use crate::ReadError;

type Result<T> = std::result::Result<T, ReadError>;

/// What a field of a table holds.
#[derive(Clone, Copy)]
enum Slot {
    Number,
    /// A string, or a vector of numbers.
    Bytes,
    Strings,
    Table(&'static Schema),
    Tables(&'static Schema),
    Module,
}

struct Schema(&'static [Slot]);

static TREE: Schema = Schema(&[Number, Tables(&TREE), Strings, Bytes, Bytes]);
static DEVICE: Schema = Schema(&[Bytes, Number, Bytes]);
static MESH: Schema = Schema(&[Bytes, Strings, Bytes, Table(&DEVICE)]);
static PARTITION_SPEC: Schema = Schema(&[Tables(&Schema(&[Strings])), Strings, Strings]);
static NAMED_SHARDING: Schema = Schema(&[Table(&MESH), Table(&PARTITION_SPEC), Bytes, Number]);
static SHARDING: Schema = Schema(&[Number, Bytes, Table(&NAMED_SHARDING)]);
static VALUE: Schema = Schema(&[Number, Strings, Number, Number, Number]);
static EFFECT: Schema = Schema(&[Bytes]);
static DISABLED_CHECK: Schema = Schema(&[Number, Bytes]);
#[rustfmt::skip]
static EXPORTED: Schema = Schema(&[
    Number, Bytes, Table(&TREE), Tables(&VALUE), Table(&TREE), Tables(&VALUE), Number, Tables(&SHARDING),
    Tables(&SHARDING), Strings, Tables(&EFFECT), Tables(&EFFECT), Tables(&DISABLED_CHECK), Module, Number, Bytes, Number,
    Table(&EXPORTED), Number, Tables(&VALUE), Tables(&MESH), Tables(&NAMED_SHARDING), Bytes, Bytes, Bytes, Bytes, Bytes,
]);
const MODULE_SLOT: usize = 13;
const GRADIENT_SLOT: usize = 17;

/// The size of an offset, and of a vector's length.
const WORD: usize = 4;
/// What follows a module moves by a multiple of this, so it stays aligned.
const ALIGNMENT: usize = 8;
const MAX_DEPTH: usize = 256;

/// An artifact without its modules.
#[derive(Clone, Debug)]
pub struct Exported {
    /// The bytes before, between and after them.
    pieces: Vec<Vec<u8>>,
    /// Where the data of each was: the function's, its gradient's, and so on.
    modules: Vec<Range<usize>>,
    /// An error here does not stop the modules from being read.
    offsets: Result<Vec<Offset>>,
}

#[derive(Clone, Copy, Debug)]
struct Offset {
    place: usize,
    target: usize,
    /// That of a table to its list of fields is subtracted from its place.
    is_subtracted: bool,
}

impl Exported {
    /// Whether `bytes` start as one does. It has no magic number, but text never starts with a small offset.
    pub fn is_one(bytes: &[u8]) -> bool {
        Reader::new(bytes)
            .root()
            .and_then(|root| Reader::new(bytes).fields(root))
            .is_ok_and(|fields| fields.len() > MODULE_SLOT)
    }

    /// The artifact, and where each of its modules is in `bytes`.
    pub fn read(bytes: &[u8]) -> Result<(Self, Vec<Range<usize>>)> {
        let (mut reader, mut modules) = (Reader::new(bytes), Vec::new());
        let root = reader.root()?;
        let mut next = Some(root);
        while let Some(table) = next.filter(|_| modules.len() < MAX_DEPTH) {
            let fields = reader.fields(table)?;
            let field = |slot: usize| fields.get(slot).copied().flatten();
            let vector =
                reader.follow(field(MODULE_SLOT).ok_or_else(|| error(table, "this artifact of JAX has no module"))?)?;
            modules.push(reader.vector(vector, 1)?);
            next = field(GRADIENT_SLOT).map(|place| reader.follow(place)).transpose()?;
        }
        let mut in_order = modules.clone();
        in_order.sort_by_key(|range| range.start);
        let (mut pieces, mut done) = (Vec::new(), 0);
        for range in in_order.iter().chain([&(bytes.len()..bytes.len())]) {
            pieces
                .push(bytes.get(done..range.start).ok_or_else(|| error(range.start, "two modules overlap"))?.to_vec());
            done = range.end;
        }
        let offsets = reader.table(root, &EXPORTED, 0).map(|()| reader.offsets);
        Ok((Self { pieces, modules: modules.clone(), offsets }, modules))
    }

    /// The artifact with `modules` in the places of its own.
    pub fn write(&self, modules: &[Vec<u8>]) -> std::result::Result<Vec<u8>, String> {
        let offsets =
            self.offsets.as_ref().map_err(|error| format!("the artifact of JAX cannot be written back: {error}"))?;
        let mut order = Vec::from_iter(self.modules.iter().zip(modules));
        order.sort_by_key(|(range, _)| range.start);
        let (mut file, mut moves) = (self.pieces[0].clone(), Vec::new());
        for ((old, module), piece) in order.into_iter().zip(&self.pieces[1..]) {
            let start = file.len().saturating_sub(WORD);
            file.splice(start.., (module.len() as u32).to_le_bytes());
            file.extend_from_slice(module);
            file.resize(file.len() + old.end.wrapping_sub(file.len()) % ALIGNMENT, 0);
            moves.push((old.end, file.len()));
            file.extend_from_slice(piece);
        }
        if i32::try_from(file.len()).is_err() {
            return Err("an artifact of JAX cannot be larger than 2 GiB".to_owned());
        }
        let moved =
            |place: usize| moves.iter().rfind(|(old, _)| *old <= place).map_or(place, |(old, new)| place - old + new);
        for &Offset { place, target, is_subtracted } in offsets {
            let (place, distance) = (moved(place), moved(target) as i32 - moved(place) as i32);
            let word = file.get_mut(place..place + WORD).ok_or("the artifact of JAX has an offset inside a module")?;
            word.copy_from_slice(&(if is_subtracted { -distance } else { distance }).to_le_bytes());
        }
        Ok(file)
    }
}

fn error(offset: usize, message: &str) -> ReadError {
    ReadError { offset, message: message.to_owned() }
}

struct Reader<'a> {
    bytes: &'a [u8],
    offsets: Vec<Offset>,
}

impl<'a> Reader<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offsets: Vec::new() }
    }

    fn number<const N: usize>(&self, place: usize) -> Result<[u8; N]> {
        let bytes = self.bytes.get(place..).and_then(|rest| rest.first_chunk().copied());
        bytes.ok_or_else(|| error(self.bytes.len().min(place), "this artifact of JAX is cut short or damaged"))
    }

    fn root(&mut self) -> Result<usize> {
        self.follow(0)
    }

    fn follow(&mut self, place: usize) -> Result<usize> {
        let target = place + u32::from_le_bytes(self.number(place)?) as usize;
        self.note(Offset { place, target, is_subtracted: false })
    }

    /// Each offset takes a word of the file, unless tables share their children to make the walk endless.
    fn note(&mut self, offset: Offset) -> Result<usize> {
        if self.offsets.len() > self.bytes.len() {
            return Err(error(offset.place, "the tables of this artifact of JAX refer to each other"));
        }
        self.number::<2>(offset.target)?;
        self.offsets.push(offset);
        Ok(offset.target)
    }

    /// The bytes of its items, which are `width` wide.
    fn vector(&self, place: usize, width: usize) -> Result<Range<usize>> {
        let end = place + WORD + u32::from_le_bytes(self.number(place)?) as usize * width;
        self.number::<0>(end).map(|_| place + WORD..end)
    }

    /// The place of each field that the table has.
    fn fields(&mut self, table: usize) -> Result<Vec<Option<usize>>> {
        let target = table.wrapping_add_signed(-(i32::from_le_bytes(self.number(table)?) as isize));
        let list = self.note(Offset { place: table, target, is_subtracted: true })?;
        let short = |place| self.number(place).map(|bytes| usize::from(u16::from_le_bytes(bytes)));
        let places = (list + WORD..list + short(list)?.min(MAX_DEPTH)).step_by(2);
        places.map(|place| Ok(Some(short(place)?).filter(|it| *it != 0).map(|it| table + it))).collect()
    }

    fn table(&mut self, table: usize, schema: &Schema, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(error(table, "its tables nest too deep"));
        }
        for (slot, place) in self.fields(table)?.into_iter().enumerate() {
            let Some(place) = place else { continue };
            match *schema.0.get(slot).ok_or_else(|| error(place, "it has a field from a later JAX than we know"))? {
                Number => {}
                Bytes | Module => _ = self.follow(place)?,
                Table(inner) => self.follow(place).and_then(|target| self.table(target, inner, depth + 1))?,
                items @ (Strings | Tables(_)) => {
                    for item in self.follow(place).and_then(|vector| self.vector(vector, WORD))?.step_by(WORD) {
                        let target = self.follow(item)?;
                        if let Tables(inner) = items {
                            self.table(target, inner, depth + 1)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
