//! Values of any type as 32-bit words, which is what shuffles move and what shared and scratch memory hold.

use hlo_index::Expr;

use crate::Val;
use crate::emitter::Emitter;
use crate::ir::{BufferId, Prim, Space};

pub(crate) fn words_in(prim: Prim) -> i64 {
    prim.bits().div_ceil(32).into()
}

pub(crate) fn to_words(x: Val<'_>) -> Vec<Val<'_>> {
    if x.prim().is_complex() {
        return x.parts().into_iter().flat_map(to_words).collect();
    }
    let bits = if x.prim() == Prim::Bool { x } else { x.bitcast(x.prim().unsigned()) };
    let high = (words_in(x.prim()) == 2).then(|| bits >> 32);
    [bits].into_iter().chain(high).map(|word| word.convert(Prim::U32)).collect()
}

pub(crate) fn from_words<'k>(words: &[Val<'k>], prim: Prim) -> Val<'k> {
    match words {
        _ if prim.is_complex() => {
            let (real, imaginary) = words.split_at(words.len() / 2);
            from_words(real, prim.part()).with_imaginary(from_words(imaginary, prim.part()))
        }
        [word] if prim == Prim::Bool => word.ne(0),
        [low, high] => (high.convert(Prim::U64) << 32 | low.convert(Prim::U64)).bitcast(prim),
        _ => words[0].convert(prim.unsigned()).bitcast(prim),
    }
}

/// What the thread numbered `thread ^ mask` has for `x`.
pub(crate) fn shuffle(x: Val<'_>, mask: u32) -> Val<'_> {
    from_words(&to_words(x).into_iter().map(|word| word.shuffle_xor(mask)).collect::<Vec<_>>(), x.prim())
}

/// What the thread at `lane` of this warp has for `x`.
pub(crate) fn shuffle_from<'k>(x: Val<'k>, lane: Val<'k>) -> Val<'k> {
    from_words(&Vec::from_iter(to_words(x).into_iter().map(|word| word.shuffle(lane.convert(Prim::U32)))), x.prim())
}

/// An array of `len` values in a buffer of words: all the low words, then any high ones.
#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub buffer: BufferId,
    pub first_word: i64,
    pub len: i64,
    pub prim: Prim,
}

impl Array {
    pub fn shared(emitter: &Emitter, prim: Prim, len: i64) -> Self {
        Self { buffer: emitter.k.buffer(Space::Shared, Prim::U32, len * words_in(prim)), first_word: 0, len, prim }
    }

    pub fn store<'k>(self, emitter: &Emitter<'k>, start: &Expr, lanes: Val<'k>) {
        to_words(lanes)
            .into_iter()
            .zip(0..)
            .for_each(|(word, plane)| emitter.store(self.buffer, &self.at(start, plane), word));
    }

    pub fn load<'k>(self, emitter: &Emitter<'k>, position: &Expr) -> Val<'k> {
        let words = (0..words_in(self.prim)).map(|plane| emitter.load(self.buffer, &self.at(position, plane)));
        from_words(&words.collect::<Vec<_>>(), self.prim)
    }

    fn at(self, position: &Expr, plane: i64) -> Expr {
        position.clone() + (self.first_word + plane * self.len)
    }
}
