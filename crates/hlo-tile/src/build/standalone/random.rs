//! `rng_bit_generator`, from the counter-based generators of Salmon et al. The bits are the interpreter's and XLA's.

use hlo_fusion::Nest;
use hlo_index::{Constraint, Expr, Range, ceil_div};
use hlo_ir::ElementType::{U32, U64};
use hlo_ir::Elementwise::{Add, Multiply, Or, ShiftLeft, ShiftRightLogical, Xor};
use hlo_ir::ops::{Direction, RngAlgorithm};
use hlo_ir::{self as ir, Elementwise, Scalar};

use crate::build::Builder;
use crate::ir::{Op, StepKind, Value};

impl Builder<'_> {
    pub(super) fn random_bits(&mut self, op: ir::Op, algorithm: RngAlgorithm, schedule: Option<Nest>) {
        let (state, bits) = (self.function.operands(op)[0], self.results()[1]);
        let (element, is_threefry) = (self.element_type(bits), algorithm == RngAlgorithm::ThreeFry);
        let blocks = Blocks::new(self.shape(bits), if element.bits() == 64 { 2 } else { 1 }, is_threefry);
        let (body, ()) = self.scoped(|builder| {
            for (word, place) in
                builder.state_after(state, blocks.count.into()).into_iter().zip(0..builder.shape(state)[0])
            {
                let stored = builder.op(Op::Bitcast(vec![word]), builder.element_type(state));
                builder.store(builder.result_buffer(0), place.into(), stored);
            }
        });
        let mut nests = vec![crate::ir::Nest { grid: Vec::new(), threads: 1, vector_lanes: 1, body }];
        nests.extend(schedule.map(|schedule| {
            self.map(&schedule, |builder, position| {
                let (block, member) = blocks.locate(position);
                let [key, low, high] = builder.state_after(state, block).map(|word| builder.halves(word));
                let mut words = if is_threefry {
                    builder.threefry(key, low).to_vec()
                } else {
                    builder.philox(key, low, high).to_vec()
                };
                if element.bits() == 64 {
                    words = words.chunks(2).map(|pair| builder.op(Op::Bitcast(pair.to_vec()), U64)).collect();
                }
                let own = words[1..].iter().zip(1..).fold(words[0], |own, (word, number)| {
                    builder.masked(vec![Constraint { expr: member.clone(), range: Range::exactly(number) }], *word, own)
                });
                // An element narrower than 32 bits still takes a whole word.
                let stored = builder.op(Op::Piece(own, 0.into()), element);
                builder.store(builder.result_buffer(1), position.clone(), stored);
            })
        }));
        self.push_step(StepKind::Nests(nests));
    }

    /// The key, and the two halves of the counter after so many blocks. With no third word, the key doubles as that.
    fn state_after(&mut self, state: ir::Value, blocks: Expr) -> [Value; 3] {
        let [key, low, high] = [0, 1, 2].map(|word| {
            let stored = self.element(state, &[(word % self.shape(state)[0]).into()]);
            self.op(Op::Bitcast(vec![stored]), U64)
        });
        let blocks = self.op(Op::Index(blocks), U64);
        let sum = self.pair(Add, low, blocks);
        let wraps = self.compare(Direction::Lt, [sum, low]);
        let carry = self.convert(wraps, U64);
        [key, sum, self.pair(Add, high, carry)]
    }

    /// The low half first.
    fn halves(&mut self, word: Value) -> [Value; 2] {
        [0, 1].map(|half| self.op(Op::Piece(word, half.into()), U32))
    }

    /// Threefry-2x32 with 20 rounds.
    fn threefry(&mut self, key: [Value; 2], counter: [Value; 2]) -> [Value; 2] {
        const ROTATIONS: [[i128; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
        let both = self.pair(Xor, key[0], key[1]);
        let keys = [key[0], key[1], self.by(Xor, both, 0x1BD1_1BDA)];
        let [mut a, mut b] = [0, 1].map(|word| self.pair(Add, counter[word], key[word]));
        for group in 1..=5 {
            for amount in ROTATIONS[(group - 1) % 2] {
                let (up, down) = (self.by(ShiftLeft, b, amount), self.by(ShiftRightLogical, b, 32 - amount));
                let rotated = self.pair(Or, up, down);
                a = self.pair(Add, a, b);
                b = self.pair(Xor, rotated, a);
            }
            let counted = self.by(Add, keys[(group + 1) % 3], group as i128);
            (a, b) = (self.pair(Add, a, keys[group % 3]), self.pair(Add, b, counted));
        }
        [a, b]
    }

    /// Philox-4x32 with 10 rounds.
    fn philox(&mut self, key: [Value; 2], low: [Value; 2], high: [Value; 2]) -> [Value; 4] {
        (0..10).fold([low[0], low[1], high[0], high[1]], |words, round| {
            let [[a, b], [c, d]] =
                [(0, 0xCD9E_8D57, 0x9E37_79B9), (1, 0xD251_1F53, 0xBB67_AE85)].map(|(side, factor, bump)| {
                    let wide = self.convert(words[2 - 2 * side], U64);
                    let product = self.by(Multiply, wide, factor);
                    let ([low, high], key) = (self.halves(product), self.by(Add, key[side], round * bump));
                    let mixed = self.pair(Xor, high, words[2 * side + 1]);
                    [self.pair(Xor, mixed, key), low]
                });
            [a, b, c, d]
        })
    }

    fn pair(&mut self, op: Elementwise, a: Value, b: Value) -> Value {
        self.apply(op, &[a, b], self.ty(a))
    }

    fn by(&mut self, op: Elementwise, word: Value, number: i128) -> Value {
        let number = self.constant(Scalar::from_int(self.ty(word), number));
        self.pair(op, word, number)
    }
}

/// Each block of random words makes `members` elements that are neighbours along an axis of `size` with this `stride`.
struct Blocks {
    members: i64,
    size: i64,
    stride: i64,
    count: i64,
}

impl Blocks {
    fn new(shape: &[i64], words_each: i64, is_threefry: bool) -> Self {
        let (elements, members) = (shape.iter().product::<i64>(), if is_threefry { 2 } else { 4 } / words_each);
        // Threefry takes the first even axis, else the first of the longest.
        let longest = (0..shape.len()).rev().max_by_key(|axis| shape[*axis]);
        let (size, stride) = match shape.iter().position(|size| size % 2 == 0).or(longest) {
            Some(axis) if is_threefry && elements > 0 => (shape[axis], shape[axis + 1..].iter().product()),
            _ => (elements.max(1), 1),
        };
        Self { members, size, stride, count: elements / size * ceil_div(size, members) }
    }

    /// The block that makes the element at `position`, and which of its members that is.
    fn locate(&self, position: &Expr) -> (Expr, Expr) {
        let along = position.floor_div(self.stride).modulo(self.size);
        let outer = position.floor_div(self.stride * self.size) * ceil_div(self.size, self.members);
        let block = (outer + along.floor_div(self.members)) * self.stride + position.modulo(self.stride);
        (block, along.modulo(self.members))
    }
}
