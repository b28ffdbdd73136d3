//! The locations of a function's ops and arguments. Changing one is no edit of the body.

use super::{Definition, Function};
use crate::{Id, Location, Op, OriginKind, Value};

impl Function {
    /// An argument that was given none has the location of the op or the function that it belongs to.
    pub fn value_location(&self, value: Value) -> &Location {
        let owner = match self.definition(value) {
            Definition::Result { op, .. } => Some(op),
            Definition::Argument { region, .. } => self.owner(region),
        };
        self.argument_locations.get(&value).unwrap_or(owner.map_or(&self.location, |op| self.op_location(op)))
    }

    /// The name in an argument's own location, if it is one line of text.
    pub fn argument_name(&self, argument: Value) -> Option<&str> {
        let OriginKind::Name { name, .. } = self.argument_locations.get(&argument)?.kind()? else { return None };
        str::from_utf8(name).ok().filter(|name| !name.contains(char::is_control))
    }

    pub fn set_argument_location(&mut self, argument: Value, location: Location) {
        self.argument_locations.insert(argument, location);
    }

    pub fn set_op_location(&mut self, op: Op, location: Location) {
        self.ops[op.index()].location = location;
    }

    /// Every location in the function, in no particular order.
    pub fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let of_ops = self.ops.iter_mut().map(|op| &mut op.location);
        of_ops.chain(self.argument_locations.values_mut()).chain([&mut self.location])
    }
}
