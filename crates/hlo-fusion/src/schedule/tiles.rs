//! Choosing to turn a transpose's operand a tile at a time, so that both sides of it walk memory in order.

use hlo_ir::{Op, OpKind, Value};

use super::Work;
use crate::reads::{Read, Variables, element_count};
use hlo_target::{GpuArch, Target};

/// Along a shorter axis, strided reads still use most of each cache line.
const MIN_SIDE: i64 = 16;
/// Each has a tile in shared memory.
const MAX_HEROES: usize = 4;

#[derive(Clone, Debug)]
pub struct Tiles {
    /// Transposes that are read only at the position of the result.
    pub heroes: Vec<Value>,
    /// The results as a tensor of rank 4. The heroes' operands run along axis 1, and the results along axis 3.
    pub shape: [i64; 4],
    pub lanes: u32,
}

impl Tiles {
    pub const GPU_SIDE: i64 = GpuArch::WARP as i64;
    /// With one word of padding, a column of the tile lies in as many banks as a row does.
    pub const GPU_PITCH: i64 = Self::GPU_SIDE + 1;
}

impl Work<'_> {
    pub(super) fn tiles(&self) -> Option<Tiles> {
        let (function, mut variables) = (self.cone.function, Variables::default());
        let mut turns = self
            .cone
            .ops
            .iter()
            .filter_map(|op| Some((function.results(*op).next()?, self.turned_shape(*op)?)))
            .peekable();
        turns.peek()?;
        let position = variables.below(element_count(function, self.results[0]));
        let reads = self
            .cone
            .trace(self.results.iter().map(|result| Read::at(function, *result, &position)), &mut variables)?;
        let turns: Vec<_> = turns.filter(|(value, _)| self.is_read_only_at(&reads, *value, &position)).collect();
        let shape = turns.last()?.1;
        // Any others are read where they lie.
        let mut room = self.target.machine().shared_bytes;
        let fits = |value: &Value| {
            let bytes = Tiles::GPU_SIDE * Tiles::GPU_PITCH * self.shared_bytes(*value);
            let fits = bytes <= room || matches!(self.target, Target::Cpu(_));
            room -= if fits { bytes } else { 0 };
            fits
        };
        let heroes =
            turns.iter().filter(|turn| turn.1 == shape).map(|turn| turn.0).filter(fits).take(MAX_HEROES).collect();
        Some(Tiles { heroes, shape, lanes: self.lanes(0) })
    }

    /// Axes that stay neighbours count as one.
    fn turned_shape(&self, op: Op) -> Option<[i64; 4]> {
        let OpKind::Transpose(transpose) = self.cone.function.kind(op) else { return None };
        let operand = self.cone.function.tensor_type(self.cone.function.operands(op)[0]).shape();
        let stride = |axis: usize| operand[axis + 1..].iter().product::<i64>();
        // The size of each run of axes in the result, and its stride in the operand.
        let mut runs: Vec<(i64, i64)> = Vec::new();
        for &axis in transpose.permutation.iter().filter(|axis| operand[**axis] != 1) {
            match runs.last_mut() {
                Some(run) if run.1 == stride(axis) * operand[axis] => *run = (run.0 * operand[axis], stride(axis)),
                _ => runs.push((operand[axis], stride(axis))),
            }
        }
        let (last, others) = runs.split_last()?;
        let across = others.iter().position(|run| run.1 == 1)?;
        let size = |runs: &[(i64, i64)]| runs.iter().map(|run| run.0).product();
        (others[across].0.min(last.0) >= MIN_SIDE)
            .then(|| [size(&others[..across]), others[across].0, size(&others[across + 1..]), last.0])
    }
}
