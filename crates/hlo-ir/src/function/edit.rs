//! Changes to a function, each of which keeps use lists and op order exact.

use smallvec::SmallVec;

use super::{Definition, Extras, Function, OpData, RegionData, Use, ValueData};
use crate::ops::FuncReturn;
use crate::{Dictionary, Id, Location, Op, OpKind, Region, Type, Value};

/// An op that is not yet in a function.
#[derive(Clone, Debug)]
pub struct NewOp {
    pub kind: OpKind,
    pub operands: SmallVec<[Value; 4]>,
    pub result_types: SmallVec<[Type; 1]>,
    /// From [`Function::new_region`], and held by no other op.
    pub regions: Vec<Region>,
    pub attributes: Dictionary,
    pub location: Location,
}

impl NewOp {
    pub fn new(kind: impl Into<OpKind>, operands: &[Value], result_types: impl IntoIterator<Item = Type>) -> Self {
        Self {
            kind: kind.into(),
            operands: operands.into(),
            result_types: result_types.into_iter().collect(),
            regions: Vec::new(),
            attributes: Dictionary::default(),
            location: Location::default(),
        }
    }

    pub fn at(self, location: &Location) -> Self {
        Self { location: location.clone(), ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Position {
    Before(Op),
    EndOf(Region),
}

impl Function {
    /// An empty region, to be filled and then given to a [`NewOp`].
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region::new(self.regions.len() as u32 - 1)
    }

    pub fn add_argument(&mut self, region: Region, ty: Type) -> Value {
        let index = self.arguments(region).len() as u32;
        let argument = self.new_value(ty, Definition::Argument { region, index });
        self.regions[region.index()].arguments.push(argument);
        self.revision += 1;
        argument
    }

    /// Drops the arguments of `region` that `keep` does not mark, which must be unused.
    pub fn retain_arguments(&mut self, region: Region, keep: &[bool]) {
        let (arguments, mut keep) = (&mut self.regions[region.index()].arguments, keep.iter());
        arguments.retain(|_| keep.next() == Some(&true));
        for (index, argument) in (0..).zip(arguments) {
            self.values[argument.index()].definition = Definition::Argument { region, index };
        }
        self.revision += 1;
    }

    /// Frees the regions of `op` for a [`NewOp`]. It must be erased by the time the function is next read.
    pub fn take_regions(&mut self, op: Op) -> Vec<Region> {
        self.ops[op.index()].extras.as_mut().map_or_else(Vec::new, |extras| std::mem::take(&mut extras.regions))
    }

    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value.index()].ty = ty;
        self.revision += 1;
    }

    pub fn insert(&mut self, position: Position, new: NewOp) -> Op {
        let op = Op::new(self.ops.len() as u32);
        let (first_operand, first_result) = (self.operands.len() as u32, self.values.len() as u32);
        for (index, ty) in (0..).zip(new.result_types) {
            self.new_value(ty, Definition::Result { op, index });
        }
        for region in &new.regions {
            self.regions[region.index()].owner = Some(op);
        }
        for (index, &value) in (0..).zip(&new.operands) {
            let slot = self.add_use(value, Use { op, index });
            self.operands.push(value);
            self.use_slots.push(slot);
        }
        let has_extras = !new.regions.is_empty() || !new.attributes.is_empty();
        self.ops.push(OpData {
            kind: new.kind,
            operands: first_operand..self.operands.len() as u32,
            results: first_result..self.values.len() as u32,
            extras: has_extras.then(|| Box::new(Extras { regions: new.regions, attributes: new.attributes })),
            location: new.location,
            parent: None,
            previous: None,
            next: None,
        });
        self.wrap_if_annotated(op);
        self.link(op, position);
        op
    }

    /// Hides an op on annotated tensors from code that matches the plain op.
    fn wrap_if_annotated(&mut self, op: Op) {
        let is_annotated = |value: Value| matches!(self.ty(value), Type::Annotated(_));
        if self.operands(op).iter().copied().chain(self.results(op)).any(is_annotated)
            || self.has_shaped_accumulator(op)
        {
            self.ops[op.index()].kind = self.kind(op).clone().on_annotated();
        }
    }

    /// Inserts an op with one result, and gives that result.
    pub fn insert_value(&mut self, position: Position, new: NewOp) -> Value {
        let op = self.insert(position, new);
        self.result(op)
    }

    /// Ends the body with a return of `values`, which fixes the function's result types.
    pub fn finish(&mut self, values: &[Value]) {
        self.result_types = self.types(values);
        let terminator = NewOp::new(FuncReturn {}, values, []).at(&self.location);
        self.insert(Position::EndOf(self.body()), terminator);
    }

    /// Removes `op` and all that its regions hold. Its results must be unused by the time the function is next read.
    pub fn erase(&mut self, op: Op) {
        self.unlink(op);
        let inner = self.regions(op).iter().flat_map(|region| self.walk(*region));
        for erased in inner.chain([op]).collect::<SmallVec<[Op; 4]>>() {
            for index in 0..self.operands(erased).len() as u32 {
                self.remove_use(Use { op: erased, index });
            }
            let data = &mut self.ops[erased.index()];
            data.operands = 0..0;
            data.parent = None;
        }
    }

    pub fn move_op(&mut self, op: Op, position: Position) {
        self.unlink(op);
        self.link(op, position);
    }

    pub fn set_operand(&mut self, operand: Use, value: Value) {
        self.remove_use(operand);
        let place = self.place(operand);
        (self.operands[place], self.use_slots[place]) = (value, self.add_use(value, operand));
        self.revision += 1;
    }

    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        while let Some(operand) = self.uses(old).last().filter(|_| old != new) {
            self.set_operand(*operand, new);
        }
    }

    /// Makes every use of `op`'s results use `values` instead, and erases it.
    pub fn replace_op(&mut self, op: Op, values: impl IntoIterator<Item = Value>) {
        for (old, new) in self.results(op).zip(values) {
            self.replace_all_uses(old, new);
        }
        self.erase(op);
    }

    pub fn set_kind(&mut self, op: Op, kind: impl Into<OpKind>) {
        self.ops[op.index()].kind = kind.into();
        self.wrap_if_annotated(op);
        self.revision += 1;
    }

    pub fn op_attributes_mut(&mut self, op: Op) -> &mut Dictionary {
        self.revision += 1;
        &mut self.ops[op.index()].extras.get_or_insert_default().attributes
    }

    fn new_value(&mut self, ty: Type, definition: Definition) -> Value {
        self.values.push(ValueData { ty, definition, uses: SmallVec::new() });
        Value::new(self.values.len() as u32 - 1)
    }

    fn add_use(&mut self, value: Value, operand: Use) -> u32 {
        let uses = &mut self.values[value.index()].uses;
        uses.push(operand);
        uses.len() as u32 - 1
    }

    fn remove_use(&mut self, operand: Use) {
        let place = self.place(operand);
        let (value, slot) = (self.operands[place], self.use_slots[place]);
        let uses = &mut self.values[value.index()].uses;
        uses.swap_remove(slot as usize);
        if let Some(&moved) = uses.get(slot as usize) {
            let place = self.place(moved);
            self.use_slots[place] = slot;
        }
    }

    /// Where `operands` and `use_slots` hold `operand`.
    fn place(&self, operand: Use) -> usize {
        let mut places = self.ops[operand.op.index()].operands.clone();
        places.nth(operand.index as usize).expect("the op has that operand") as usize
    }

    fn link(&mut self, op: Op, position: Position) {
        let (region, previous, next) = match position {
            Position::Before(next) => {
                (self.parent(next).expect("an erased op is no position"), self.previous_op(next), Some(next))
            }
            Position::EndOf(region) => (region, self.last_op(region), None),
        };
        self.ops[op.index()].parent = Some(region);
        self.join(region, previous, Some(op));
        self.join(region, Some(op), next);
    }

    fn unlink(&mut self, op: Op) {
        let region = self.parent(op).expect("the op is already erased");
        self.join(region, self.previous_op(op), self.next_op(op));
    }

    /// Makes two ops neighbours. `None` stands for an end of the region.
    fn join(&mut self, region: Region, first: Option<Op>, second: Option<Op>) {
        match first {
            Some(op) => self.ops[op.index()].next = second,
            None => self.regions[region.index()].first = second,
        }
        match second {
            Some(op) => self.ops[op.index()].previous = first,
            None => self.regions[region.index()].last = first,
        }
        self.revision += 1;
    }
}
