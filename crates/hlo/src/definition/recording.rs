//! The records of a definition, with their types and the lines that made them.

use std::hash::{Hash, Hasher};

use hlo_ir::{DYNAMIC, Scalar, TensorType};
use smallvec::SmallVec;

use super::infer::{Mistake, infer};
use super::record::{Caller, Id, MAX_OPEN_SIZE, Op, Record};
use crate::executable::Origin;
use crate::{ErrorKind, Position, Result};

/// Two are equal if they compute the same, wherever they were written.
#[derive(Clone, Default)]
pub(super) struct Recording {
    pub records: Vec<Record>,
    pub outputs: Vec<Id>,
    /// By record.
    pub types: Vec<TensorType>,
    callers: Vec<Caller>,
}

impl Recording {
    pub fn push(&mut self, op: Op, operands: SmallVec<[Id; 3]>, caller: Caller) -> Result<Id, Mistake> {
        let record = Record { op, operands };
        self.types.push(infer(&record, &self.types)?);
        self.records.push(record);
        self.callers.push(caller);
        Ok(self.records.len() - 1)
    }

    pub fn push_constant(&mut self, constant: Scalar, caller: Caller) -> Result<Id, Mistake> {
        self.push(Op::Constant(constant), SmallVec::new(), caller)
    }

    fn inputs(&self) -> impl Iterator<Item = Id> {
        (0..self.records.len()).filter(|id| matches!(self.records[*id].op, Op::Input(..)))
    }
}

impl Origin for Recording {
    fn argument_position(&self, index: usize) -> Option<Position> {
        self.inputs().nth(index).map(|id| Position::of(self.callers[id]))
    }

    fn check(&self, inputs: &[crate::TensorType]) -> Result<()> {
        if self.inputs().all(|id| self.types[id].is_static()) {
            return Ok(());
        }
        let (mut inputs, mut types) = (inputs.iter(), Vec::with_capacity(self.types.len()));
        for ((record, recorded), caller) in self.records.iter().zip(&self.types).zip(&self.callers) {
            let ty = match record.op {
                Op::Input(..) => inputs.next().expect("the inputs have been counted").0.clone(),
                _ => infer(record, &types).map_err(|mistake| mistake.at(caller))?,
            };
            if recorded.shape().iter().zip(ty.shape()).any(|(was, size)| *was == DYNAMIC && *size > MAX_OPEN_SIZE) {
                let problem = format!("an open size of a {ty} is above {MAX_OPEN_SIZE}; give it in the definition");
                return Err(Mistake(ErrorKind::Limit, problem).at(caller));
            }
            types.push(ty);
        }
        Ok(())
    }
}

impl PartialEq for Recording {
    fn eq(&self, other: &Self) -> bool {
        (&self.records, &self.outputs) == (&other.records, &other.outputs)
    }
}

impl Eq for Recording {}

impl Hash for Recording {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.records, &self.outputs).hash(state);
    }
}
