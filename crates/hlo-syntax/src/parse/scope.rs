//! The names of values, and the regions that bound them.

use hlo_ir::{Location, Region, Type, Value};

use super::bindings::Bindings;
use super::{Parser, Result, counted, token};

#[derive(Default)]
pub(super) struct Scope<'a> {
    /// What each visible name stands for, as a range of `values`.
    bindings: Bindings<'a>,
    values: Vec<Value>,
    /// The keys of `bindings` that end with a region, oldest first.
    names: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub value: Value,
    pub name: &'a str,
}

/// An argument of a region that has yet to be read.
#[derive(Clone)]
pub(super) struct Argument<'a> {
    pub name: &'a str,
    pub ty: Type,
    pub location: Location,
}

impl<'a> Parser<'a> {
    pub(super) fn define(&mut self, name: &'a str, values: impl Iterator<Item = Value>) -> Result<()> {
        if self.scope.bindings.get(name).is_some() {
            return Err(self.error(name, format!("`{name}` is already defined")));
        }
        let first = self.scope.values.len() as u32;
        self.scope.values.extend(values);
        self.scope.bindings.insert(name, first..self.scope.values.len() as u32);
        if self.depth > 0 {
            self.scope.names.push(name);
        }
        Ok(())
    }

    pub(super) fn define_arguments(&mut self, region: Region, arguments: &[Argument<'a>]) -> Result<()> {
        arguments.iter().try_for_each(|Argument { name, ty, location }| {
            let value = self.function.add_argument(region, ty.clone());
            self.function.set_argument_location(value, location.clone());
            self.define(name, std::iter::once(value))
        })
    }

    /// Runs `inner`, and forgets the names that it defines.
    pub(super) fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.scope.names.len();
        let output = inner(self)?;
        for name in self.scope.names.drain(outer..) {
            self.scope.bindings.remove(name);
        }
        Ok(output)
    }

    pub(super) fn operand(&mut self) -> Result<Operand<'a>> {
        let (name, index) = self.read(token::value_use)?;
        let Some(bound) = self.scope.bindings.get(name) else {
            return Err(self.error(name, format!("`{name}` is not defined at this point")));
        };
        let values = &self.scope.values[bound.start as usize..bound.end as usize];
        let missing = || self.error(name, format!("`{name}` has {}, so no #{index}", counted(values.len(), "result")));
        Ok(Operand { value: *values.get(index).ok_or_else(missing)?, name })
    }

    /// `%name: type`
    pub(super) fn argument(&mut self) -> Result<Argument<'a>> {
        let name = self.read(token::value_name)?;
        self.expect(":")?;
        let ty = self.ty()?;
        Ok(Argument { name, ty, location: self.trailing_location(name)? })
    }

    #[inline]
    pub(super) fn check_use(&self, Operand { value, name }: &Operand, written: &Type) -> Result<()> {
        match self.function.ty(*value) {
            defined if defined == written => Ok(()),
            defined => Err(self.error(name, format!("`{name}` has type {defined}, but is used as {written}"))),
        }
    }
}
