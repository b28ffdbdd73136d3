//! The ops that have launches of their own. Their operands are still computed in place, at whatever index is wanted.

mod bitonic;
mod carry;
mod in_place;
mod merge_sort;
mod random;
mod scan;
mod scatter;
mod select_and_scatter;
mod sort;
mod sorter;

use hlo_fusion::{Loop, Standalone};
use hlo_index::Expr;
use hlo_ir::{Op, Value};
use hlo_target::Target;

pub use self::in_place::{Overwrite, lower_in_place};
use super::words::{Array, words_in};
use super::{Lowering, Program, Site, elements};
use crate::Val;
use crate::ir::{Buffer, Kernel, Prim};

/// About as many threads as keep a large GPU busy.
const GPU_THREADS: i64 = 1 << 17;

pub(super) fn lower(mut lowering: Lowering, op: Op, kind: Standalone) -> Program {
    let launches = match kind {
        _ if lowering.function.results(op).all(|result| lowering.shape(result).contains(&0)) => Vec::new(),
        Standalone::Scatter => scatter::lower(&mut lowering, op),
        Standalone::SelectAndScatter => select_and_scatter::lower(&mut lowering, op),
        Standalone::Sort { axis } => sort::lower(&mut lowering, op, axis),
        Standalone::TopK => sort::lower_top_k(&mut lowering, op),
        Standalone::Scan { axis, is_reversed } => scan::lower(&mut lowering, op, axis, is_reversed),
        Standalone::RandomBits(algorithm) => vec![random::lower(&lowering, op, algorithm)],
    };
    Program { launches, scratch_bytes: lowering.scratch_words as usize * size_of::<u32>() }
}

/// An array in scratch memory, which outlives a launch.
#[derive(Clone, Copy)]
struct Reserved {
    first_word: i64,
    len: i64,
    prim: Prim,
}

impl Reserved {
    fn open(self, site: &Site) -> Array {
        let Self { first_word, len, prim } = self;
        Array { buffer: site.scratch.expect("it has been reserved"), first_word, len, prim }
    }
}

impl<'a> Lowering<'a> {
    /// Comes before the first kernel, since each of them declares all the scratch memory.
    fn reserve(&mut self, prim: Prim, len: i64) -> Reserved {
        let first_word = (self.scratch_words as u64).next_multiple_of(u64::from(Buffer::ALIGN / 4)) as i64;
        self.scratch_words = first_word + len * words_in(prim);
        Reserved { first_word, len, prim }
    }

    /// A loop over `elements` of `terms` steps each. No vector crosses the end of a `run`.
    fn loop_over(&self, elements: i64, run: i64, terms: i64) -> Loop {
        let lanes = match self.target {
            _ if run == 1 => 1,
            Target::Cpu(hlo_target::Cpu { vector_bytes, .. }) => vector_bytes / 2,
            Target::Gpu(_) if run == elements => 4,
            Target::Gpu(_) => 1 << run.trailing_zeros().min(2),
        };
        Loop { elements, lanes, run: if lanes == 1 { elements } else { run }, terms }
    }

    /// A kernel that gives `work` the start and the lanes of each vector of `spread`.
    fn each(&self, spread: Loop, work: impl Fn(&Site, Expr, u32)) -> Kernel {
        self.kernel(|site| elements::spread(site, &[spread], |_, start, lanes| work(site, start, lanes)))
    }

    fn is_for_gpu(&self) -> bool {
        matches!(self.target, Target::Gpu(_))
    }

    fn shape(&self, value: Value) -> &'a [i64] {
        self.function.tensor_type(value).shape()
    }

    fn prim(&self, value: Value) -> Prim {
        Prim::of(self.function.tensor_type(value).element())
    }
}

/// The narrowest type that holds the positions up to `count`, and -1.
fn position_type(count: i64) -> Prim {
    if count <= i32::MAX.into() { Prim::I32 } else { Prim::I64 }
}

fn store_all<'k>(site: &Site<'_, 'k>, start: &Expr, elements: &[Val<'k>]) {
    elements.iter().enumerate().for_each(|(place, element)| site.emitter.store_result(place, start, *element, false));
}
