//! `rng_bit_generator`, from the counter-based generators of Salmon et al. The bits are the interpreter's and XLA's.

use hlo_index::Expr;
use hlo_ir::Op;
use hlo_ir::ops::RngAlgorithm;

use super::Lowering;
use crate::Val;
use crate::emit::{Emitter, low_bits};
use crate::ir::{Kernel, Prim};
use crate::schedule::{ceil_div, elements};

pub(super) fn lower(lowering: &Lowering, op: Op, algorithm: RngAlgorithm) -> Kernel {
    let (state, results) = (lowering.function.operands(op)[0], lowering.function.results(op).collect::<Vec<_>>());
    let (words, shape, prim) = (lowering.shape(state)[0], lowering.shape(results[1]), lowering.prim(results[1]));
    let (count, is_threefry) = (shape.iter().product(), algorithm == RngAlgorithm::ThreeFry);
    let layout = Layout::new(shape, if prim.bits() == 64 { 2 } else { 1 }, is_threefry);
    let mut loops = vec![lowering.loop_over(1, 1, 1)];
    loops.extend((count > 0).then(|| lowering.loop_over(count, count, 1)));
    lowering.kernel(|site| {
        let emitter = site.emitter;
        elements::spread(site, &loops, |which, start, lanes| {
            // With no third word, the key doubles as the high half of the counter.
            let [key, low, high] =
                [0, 1, 2].map(|word| emitter.element(state, &[(word % words).into()]).bitcast(Prim::U64));
            let counter = |block: &Expr| {
                let sum = low + emitter.index(block).convert(Prim::U64);
                [sum, high + sum.lt(low).convert(Prim::U64)]
            };
            if which == 0 {
                let [low, high] = counter(&layout.blocks.into());
                for (word, place) in [key, low, high].into_iter().zip(0..words) {
                    emitter.store_result(0, &place.into(), word.bitcast(emitter.prim(state)), false);
                }
                return;
            }
            let (block, member) = layout.locate(&(start.clone() + emitter.lane(lanes)));
            let [low, high] = counter(&block).map(halves);
            let block =
                if is_threefry { threefry(halves(key), low).to_vec() } else { philox(halves(key), low, high).to_vec() };
            emitter.store_result(1, &start, pick(emitter, &block, &member, prim).splat(lanes), false);
        })
    })
}

/// Each block of random words makes `members` elements that are neighbours along an axis of `size` with this `stride`.
struct Layout {
    members: i64,
    size: i64,
    stride: i64,
    blocks: i64,
}

impl Layout {
    fn new(shape: &[i64], words_each: i64, is_threefry: bool) -> Self {
        let (count, members) = (shape.iter().product::<i64>(), if is_threefry { 2 } else { 4 } / words_each);
        // Threefry takes the first even axis, else the first of the longest.
        let longest = (0..shape.len()).rev().max_by_key(|axis| shape[*axis]);
        let (size, stride) = match shape.iter().position(|size| size % 2 == 0).or(longest) {
            Some(axis) if is_threefry && count > 0 => (shape[axis], shape[axis + 1..].iter().product()),
            _ => (count.max(1), 1),
        };
        Self { members, size, stride, blocks: count / size * ceil_div(size, members) }
    }

    /// The block that makes the element at `position`, and which of its members that is.
    fn locate(&self, position: &Expr) -> (Expr, Expr) {
        let along = position.floor_div(self.stride).modulo(self.size);
        let outer = position.floor_div(self.stride * self.size) * ceil_div(self.size, self.members);
        (
            (outer + along.floor_div(self.members)) * self.stride + position.modulo(self.stride),
            along.modulo(self.members),
        )
    }
}

/// An element narrower than 32 bits still takes a whole word.
fn pick<'k>(emitter: &Emitter<'k>, words: &[Val<'k>], member: &Expr, prim: Prim) -> Val<'k> {
    let members: Vec<Val> = match prim.bits() {
        64 => words.chunks(2).map(|pair| pair[1].convert(Prim::U64) << 32 | pair[0].convert(Prim::U64)).collect(),
        _ => words.to_vec(),
    };
    let member = emitter.index(member);
    let bits = members[1..]
        .iter()
        .zip(1i64..)
        .fold(members[0], |bits, (other, number)| member.eq(number).select(*other, bits));
    low_bits(bits, prim)
}

/// The low half first.
fn halves(word: Val<'_>) -> [Val<'_>; 2] {
    [word, word >> 32].map(|half| half.convert(Prim::U32))
}

/// Threefry-2x32 with 20 rounds.
fn threefry<'k>(key: [Val<'k>; 2], counter: [Val<'k>; 2]) -> [Val<'k>; 2] {
    const ROTATIONS: [[i64; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let keys = [key[0], key[1], key[0] ^ key[1] ^ 0x1BD1_1BDA];
    (1..=5).fold([counter[0] + key[0], counter[1] + key[1]], |words, group: usize| {
        let mix = |[a, b]: [Val<'k>; 2], by: i64| [a + b, (b << by | b >> (32 - by)) ^ (a + b)];
        let [a, b] = ROTATIONS[(group - 1) % 2].into_iter().fold(words, mix);
        [a + keys[group % 3], b + (keys[(group + 1) % 3] + group as i64)]
    })
}

/// Philox-4x32 with 10 rounds.
fn philox<'k>(key: [Val<'k>; 2], low: [Val<'k>; 2], high: [Val<'k>; 2]) -> [Val<'k>; 4] {
    (0..10i64).fold([low[0], low[1], high[0], high[1]], |words, round| {
        let first = halves(words[0].convert(Prim::U64) * 0xD251_1F53);
        let second = halves(words[2].convert(Prim::U64) * 0xCD9E_8D57);
        let key = [key[0] + round * 0x9E37_79B9, key[1] + round * 0xBB67_AE85];
        [second[1] ^ words[1] ^ key[0], second[0], first[1] ^ words[3] ^ key[1], first[0]]
    })
}
