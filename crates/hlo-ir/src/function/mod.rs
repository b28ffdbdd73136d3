//! A function's storage, and how to read it.

mod copy;
mod edit;
mod fingerprint;
mod header;
mod index_map;
mod likeness;
mod locations;
mod metadata;
mod queries;
mod rollback;

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::copy::ValueMap;
pub use self::edit::{NewOp, Position};
pub use self::fingerprint::Fingerprint;
pub use self::header::unless_all_empty;
pub use self::likeness::Likeness;
pub use self::rollback::Checkpoint;
use crate::{Dictionary, FunctionType, Id, Location, Op, OpKind, Region, Symbol, TensorType, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Private,
    Nested,
}

/// A `func.func`. One whose body has no ops is a declaration.
#[derive(Clone, Debug)]
pub struct Function {
    name: Symbol,
    /// `None` when the text gives none, which means public.
    pub visibility: Option<Visibility>,
    pub attributes: Dictionary,
    /// One for each argument, or none at all.
    pub argument_attributes: Vec<Dictionary>,
    /// One for each result, or none at all.
    pub result_attributes: Vec<Dictionary>,
    pub result_types: Vec<Type>,
    pub location: Location,
    ops: Vec<OpData>,
    /// The operands of all ops, end to end.
    operands: Vec<Value>,
    /// Where each operand's use list mentions it, so that a use is removed in constant time.
    use_slots: Vec<u32>,
    values: Vec<ValueData>,
    regions: Vec<RegionData>,
    argument_locations: FxHashMap<Value, Location>,
    revision: u64,
}

/// Kept small, since much of the time to read a large module goes on touching fresh memory.
#[derive(Clone, Debug)]
struct OpData {
    kind: OpKind,
    operands: Range<u32>,
    results: Range<u32>,
    extras: Option<Box<Extras>>,
    location: Location,
    /// `None` once erased.
    parent: Option<Region>,
    previous: Option<Op>,
    next: Option<Op>,
}

/// What few ops have.
#[derive(Clone, Debug, Default)]
struct Extras {
    regions: Vec<Region>,
    attributes: Dictionary,
}

#[derive(Clone, Debug)]
struct ValueData {
    ty: Type,
    definition: Definition,
    uses: SmallVec<[Use; 2]>,
}

#[derive(Clone, Debug, Default)]
struct RegionData {
    arguments: Vec<Value>,
    owner: Option<Op>,
    first: Option<Op>,
    last: Option<Op>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Result { op: Op, index: u32 },
    Argument { region: Region, index: u32 },
}

/// Operand number `index` of `op`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub op: Op,
    pub index: u32,
}

/// The results of an op. It does not borrow the function.
pub type Values = std::iter::Map<Range<u32>, fn(u32) -> Value>;

impl Function {
    /// A function with no arguments, results or ops.
    pub fn new(name: Symbol) -> Self {
        Self {
            name,
            visibility: None,
            attributes: Dictionary::default(),
            argument_attributes: Vec::new(),
            result_attributes: Vec::new(),
            result_types: Vec::new(),
            location: Location::default(),
            ops: Vec::new(),
            operands: Vec::new(),
            use_slots: Vec::new(),
            values: Vec::new(),
            regions: vec![RegionData::default()],
            argument_locations: FxHashMap::default(),
            revision: 0,
        }
    }

    pub fn name(&self) -> &Symbol {
        &self.name
    }

    /// For a function that is not yet in a module.
    pub fn renamed(self, name: Symbol) -> Self {
        Self { name, ..self }
    }

    pub fn is_public(&self) -> bool {
        matches!(self.visibility, None | Some(Visibility::Public))
    }

    /// Whether the caller gives up the argument at `place`. JAX marks each of its `donate_argnums` in one of two ways.
    pub fn is_donated(&self, place: usize) -> bool {
        self.argument_attributes.get(place).is_some_and(|attributes| {
            attributes.get("tf.aliasing_output").is_some()
                || attributes.get("jax.buffer_donor") == Some(&crate::Attribute::Scalar(true.into()))
        })
    }

    pub fn is_declaration(&self) -> bool {
        self.last_op(self.body()).is_none()
    }

    /// Whether `fuse` marked it as a [chain](crate::names::CHAIN).
    pub fn is_chain(&self) -> bool {
        self.attributes.get(crate::names::CHAIN).is_some()
    }

    pub fn signature(&self) -> FunctionType {
        FunctionType { inputs: self.types(self.arguments(self.body())), results: self.result_types.clone() }
    }

    /// Grows with every edit of the body.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many ops the function has held, the erased ones included.
    pub fn ops_inserted(&self) -> usize {
        self.ops.len()
    }

    // Regions

    pub fn body(&self) -> Region {
        Region::new(0)
    }

    pub fn arguments(&self, region: Region) -> &[Value] {
        &self.regions[region.index()].arguments
    }

    /// The op that holds `region`; `None` for the body.
    pub fn owner(&self, region: Region) -> Option<Op> {
        self.regions[region.index()].owner
    }

    pub fn first_op(&self, region: Region) -> Option<Op> {
        self.regions[region.index()].first
    }

    pub fn last_op(&self, region: Region) -> Option<Op> {
        self.regions[region.index()].last
    }

    /// The operands of the region's terminator.
    pub fn returned(&self, region: Region) -> &[Value] {
        self.last_op(region).map_or(&[], |terminator| self.operands(terminator))
    }

    pub fn region_type(&self, region: Region) -> FunctionType {
        FunctionType { inputs: self.types(self.arguments(region)), results: self.types(self.returned(region)) }
    }

    /// The ops directly in `region`, in order, with its terminator.
    pub fn ops(&self, region: Region) -> impl Iterator<Item = Op> {
        std::iter::successors(self.first_op(region), |op| self.next_op(*op))
    }

    /// Every op in `region` at any depth, in the order of the text.
    pub fn walk(&self, region: Region) -> impl Iterator<Item = Op> {
        let mut pending: SmallVec<[Op; 8]> = self.first_op(region).into_iter().collect();
        std::iter::from_fn(move || {
            let op = pending.pop()?;
            let inner = self.regions(op).iter().rev().filter_map(|inner| self.first_op(*inner));
            self.next_op(op).into_iter().chain(inner).for_each(|later| pending.push(later));
            Some(op)
        })
    }

    // Ops

    #[inline]
    pub fn kind(&self, op: Op) -> &OpKind {
        &self.ops[op.index()].kind
    }

    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        let Range { start, end } = self.ops[op.index()].operands;
        &self.operands[start as usize..end as usize]
    }

    #[inline]
    pub fn results(&self, op: Op) -> Values {
        self.ops[op.index()].results.clone().map(Value::new)
    }

    /// The first result of an op that has one.
    #[inline]
    pub fn result(&self, op: Op) -> Value {
        let results = &self.ops[op.index()].results;
        debug_assert!(!results.is_empty());
        Value::new(results.start)
    }

    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        self.ops[op.index()].extras.as_ref().map_or(&[], |extras| &extras.regions)
    }

    /// The attributes that are not fields of the op's kind.
    #[inline]
    pub fn op_attributes(&self, op: Op) -> &Dictionary {
        self.ops[op.index()].extras.as_ref().map_or(Dictionary::EMPTY, |extras| &extras.attributes)
    }

    #[inline]
    pub fn op_location(&self, op: Op) -> &Location {
        &self.ops[op.index()].location
    }

    /// The region that holds `op`; `None` once it is erased.
    #[inline]
    pub fn parent(&self, op: Op) -> Option<Region> {
        self.ops[op.index()].parent
    }

    pub fn is_erased(&self, op: Op) -> bool {
        self.parent(op).is_none()
    }

    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].next
    }

    pub fn previous_op(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].previous
    }

    // Values

    #[inline]
    pub fn ty(&self, value: Value) -> &Type {
        &self.values[value.index()].ty
    }

    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|value| self.ty(*value).clone()).collect()
    }

    /// The type of a value that the verifier has shown to be a tensor, such as an operand of an elementwise op.
    pub fn tensor_type(&self, value: Value) -> &TensorType {
        self.ty(value).as_tensor().expect("the verifier admits only tensors here")
    }

    pub fn definition(&self, value: Value) -> Definition {
        self.values[value.index()].definition
    }

    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.definition(value) {
            Definition::Result { op, .. } => Some(op),
            Definition::Argument { .. } => None,
        }
    }

    /// In no particular order, but the same on every run.
    pub fn uses(&self, value: Value) -> &[Use] {
        &self.values[value.index()].uses
    }
}
