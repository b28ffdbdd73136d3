//! Arguments of a fusion whose buffers its results may take, because each element is read only where it is then written.

use hlo_ir::{FpMode, Function, Value};
use hlo_target::Target;

use crate::fusion::Fusion;
use crate::reads::{Read, Variables, element_count};
use crate::{Schedule, Section, schedule};

/// Both are places in the signature of the fusion. The kernel reads the argument from the result's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reuse {
    pub argument: usize,
    pub result: usize,
}

impl Reuse {
    /// Every possible pair. Any few that share no argument and no result can be lowered together.
    ///
    /// Each choice is another kernel to compile, which only a tensor that no cache holds is worth.
    pub fn all(function: &Function, target: Target, fp: FpMode) -> Vec<Self> {
        let (arguments, results) = (function.arguments(function.body()), function.returned(function.body()));
        let layout = |value: Value| (function.tensor_type(value).element(), element_count(function, value));
        let cache = target.reference_machine().caches[2].bytes as usize;
        let is_large = |result: &usize| function.tensor_type(results[*result]).byte_size() > Some(cache);
        let pairs = (0..results.len()).filter(is_large).flat_map(|result| {
            let alike =
                (0..arguments.len()).filter(move |argument| layout(arguments[*argument]) == layout(results[result]));
            alike.map(move |argument| Self { argument, result })
        });
        let mut pairs = Vec::from_iter(pairs);
        let is_uniform =
            || results.iter().all(|it| element_count(function, *it) == element_count(function, results[0]));
        if pairs.is_empty() || !is_uniform() || !Self::is_safe_with(&schedule(function, &[], target, fp), target) {
            return Vec::new();
        }
        let (ops, mut variables) = (Vec::from_iter(function.ops(function.body())), Variables::default());
        let position = variables.below(element_count(function, results[0]));
        let starts = results.iter().map(|result| Read::at(function, *result, &position));
        let Some(reads) = Fusion::of(function, &ops[..ops.len() - 1]).trace(starts, &mut variables) else {
            return Vec::new();
        };
        pairs.retain(|it| {
            let argument = arguments[it.argument];
            reads.get(&argument).into_iter().flatten().all(|read| read.position(function, argument) == position)
        });
        pairs
    }

    /// Whether one thread makes all loads of a position, and then all its stores. The edge tiles of a host's dot overlap.
    pub fn is_safe_with(sections: &[Section], target: Target) -> bool {
        let is_gpu_dot = |it: &Section| matches!((&it.schedule, target), (Schedule::Matmul(_), Target::Gpu(_)));
        matches!(sections, [only] if only.is_plain_loop() || is_gpu_dot(only))
    }
}
