//! The ops that only a GPU has, and finding the reads that it can leave to a copy.

use super::{Builder, Val};
use crate::ir::{Address, GpuOp, Id, Inst, Space, Stmt, Type};

/// A value that is a run of an input as it stands where `condition` holds, and zeros elsewhere.
pub struct PlainRun<'k> {
    pub address: Address,
    pub condition: Option<Val<'k>>,
}

impl Builder {
    /// Gives a value of each of the types `results`.
    pub fn gpu<'k>(&'k self, op: GpuOp, operands: &[Val<'k>], results: &[Type]) -> Vec<Val<'k>> {
        let mut state = self.0.borrow_mut();
        let ids: Vec<Id> = results.iter().map(|ty| state.new_value(*ty)).collect();
        state.push(Stmt::Gpu { op, operands: operands.iter().map(|it| it.id()).collect(), results: ids.clone() });
        ids.into_iter().zip(results).map(|(id, ty)| Val::new(self, id, *ty)).collect()
    }

    pub fn as_plain_run<'k>(&'k self, value: Val<'k>) -> Option<PlainRun<'k>> {
        match self.definition(value.id())? {
            Inst::Load(address) => {
                let is_input = self.0.borrow().buffers[address.buffer.0 as usize].space == Space::Input;
                (is_input && self.value(address.offset).lanes() == 1).then_some(PlainRun { address, condition: None })
            }
            Inst::Select(condition, inside, outside) if self.value(outside).as_constant()?.bits() == 0 => {
                let condition = match self.definition(condition) {
                    Some(Inst::Splat(scalar)) => self.value(scalar),
                    _ => Some(self.value(condition)).filter(|condition| condition.lanes() == 1)?,
                };
                let run = self.as_plain_run(self.value(inside))?;
                Some(PlainRun { condition: Some(run.condition.map_or(condition, |inner| inner & condition)), ..run })
            }
            _ => None,
        }
    }

    fn definition(&self, value: Id) -> Option<Inst> {
        let state = self.0.borrow();
        state.scopes.get(state.homes[value.0 as usize].0)?.body.iter().rev().find_map(|stmt| match stmt {
            Stmt::Let(id, inst) if *id == value => Some(inst.clone()),
            _ => None,
        })
    }
}
