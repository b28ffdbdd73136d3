//! Runs of consecutive elements in a buffer of the tile IR, whole or masked.

use hlo_index::{Expr, Range};
use hlo_tile::{self as tile, Space};

use super::TileEmitter;
use crate::Caching;
use crate::emitter::Emitter;
use crate::ir::{self, Binary, Buffer, BufferId, Prim};
use crate::site::Site;
use crate::words::{from_words, to_words, words_in};
use crate::{Builder, Val};

#[derive(Clone, Copy)]
pub(crate) struct Memory {
    buffer: BufferId,
    pub prim: Prim,
    pub len: i64,
    /// In scratch memory: where the first of its planes of words starts.
    first_word: Option<i64>,
}

impl Memory {
    pub fn shared(k: &Builder, prim: Prim, len: i64) -> Self {
        Self { buffer: k.buffer(ir::Space::Shared, prim.stored(), len), prim, len, first_word: None }
    }

    /// All the lanes lie inside the buffer.
    pub fn load<'k>(self, emitter: &Emitter<'k>, start: &Expr, lanes: u32) -> Val<'k> {
        let load = |at: &Expr| emitter.k.load_run(self.buffer, emitter.index(at), lanes, alignment(at));
        self.decode(&Vec::from_iter(self.planes(start).iter().map(load)))
    }

    pub fn store<'k>(self, emitter: &Emitter<'k>, start: &Expr, value: Val<'k>) {
        for (at, plane) in self.planes(start).iter().zip(self.encode(value)) {
            emitter.k.store(self.buffer, emitter.index(at), plane, alignment(at));
        }
    }

    /// Atomically, on an integer that is not in scratch memory.
    pub fn update<'k>(self, emitter: &Emitter<'k>, offset: &Expr, op: Binary, value: Val<'k>) {
        emitter.k.atomic(op, self.buffer, emitter.index(offset), value);
    }

    /// The offset of `start` in each plane.
    fn planes(self, start: &Expr) -> Vec<Expr> {
        let Some(first) = self.first_word else { return vec![start.clone()] };
        (0..words_in(self.prim)).map(|plane| start.clone() + (first + plane * self.len)).collect()
    }

    fn decode<'k>(self, planes: &[Val<'k>]) -> Val<'k> {
        match self.first_word {
            Some(_) => from_words(planes, self.prim),
            None if self.prim == Prim::Bool => planes[0].ne(0),
            None => planes[0],
        }
    }

    fn encode(self, value: Val<'_>) -> Vec<Val<'_>> {
        if self.first_word.is_some() { to_words(value) } else { vec![value.convert(self.prim.stored())] }
    }
}

impl Site<'_, '_> {
    /// A shared buffer is declared anew.
    pub(crate) fn memory(&self, id: tile::BufferId) -> Memory {
        let tile::Buffer { space, element, len } = self.program.buffer(id);
        let memory = Memory { buffer: BufferId(id.0), prim: Prim::of(element), len, first_word: None };
        match space {
            Space::Argument | Space::Result => memory,
            Space::Scratch { first_word } => {
                Memory { buffer: self.scratch.expect("it was declared"), first_word: Some(first_word), ..memory }
            }
            Space::Shared => Memory::shared(self.emitter.k, memory.prim, len),
        }
    }
}

impl<'k> TileEmitter<'_, 'k> {
    pub(super) fn memory(&mut self, id: tile::BufferId) -> Memory {
        *self.shared.entry(id).or_insert_with(|| self.site.memory(id))
    }

    /// The lanes that lie outside the buffer are unspecified.
    pub(super) fn read(&self, memory: Memory, start: &Expr, lanes: u32) -> Val<'k> {
        let (emitter, width) = (self.emitter, i64::from(lanes));
        let whole = |start: &Expr| memory.load(emitter, start, lanes);
        let starts = Range::new(0, memory.len - width);
        if starts.covers(start.range()) {
            return whole(start);
        }
        let is_aligned = alignment(start) % width == 0;
        if is_aligned && memory.len % width == 0 {
            return whole(&(emitter.confine(&start.floor_div(width), Range::below(memory.len / width)).1 * width));
        }
        if self.site.machine.has_masked_access {
            let mask = self.holds(start, &Vec::from_iter(0..width), Range::below(memory.len)).expect("it may not fit");
            let load = |at: &Expr| self.k.load_masked(memory.buffer, emitter.index(at), mask.splat(lanes));
            return memory.decode(&Vec::from_iter(memory.planes(start).iter().map(load)));
        }
        let each = || self.k.pack(&Vec::from_iter((0..width).map(|it| self.read(memory, &(start.clone() + it), 1))));
        if !is_aligned || memory.len < width {
            return each();
        }
        let (fits, vector) = emitter.confine(&start.floor_div(width), Range::below(memory.len / width));
        let Some(fits) = fits else { return whole(start) };
        self.k.either(fits, |fits| vec![if fits { whole(&(vector.clone() * width)) } else { each() }])[0]
    }

    /// Writes the lanes of `value` in which `mask` holds.
    pub(super) fn write(&self, memory: Memory, start: &Expr, value: Val<'k>, mask: Option<Val<'k>>, caching: Caching) {
        let planes = || memory.planes(start).into_iter().zip(memory.encode(value));
        match mask {
            None => planes().for_each(|(at, plane)| {
                // Streaming part of a cache line makes the processor read the rest of it.
                let line = i64::from(Buffer::ALIGN / plane.prim().bytes());
                let fills_lines = alignment(&at) % line == 0 && i64::from(plane.lanes()) % line == 0;
                let caching = if fills_lines { caching } else { Caching::Cached };
                self.k.store_as(caching, memory.buffer, self.emitter.index(&at), plane, alignment(&at));
            }),
            Some(mask) if mask.lanes() == 1 => self.k.when(mask, || self.write(memory, start, value, None, caching)),
            Some(mask) if self.site.machine.has_masked_access => {
                planes()
                    .for_each(|(at, plane)| self.k.store_masked(memory.buffer, self.emitter.index(&at), plane, mask));
            }
            Some(mask) => {
                self.k.either((!mask).any(), |is_partial| {
                    for lane in (0..value.lanes()).filter(|_| is_partial) {
                        let (start, mask) = (start.clone() + i64::from(lane), mask.extract(lane, 1));
                        self.write(memory, &start, value.extract(lane, 1), Some(mask), Caching::Cached);
                    }
                    if !is_partial {
                        self.write(memory, start, value, None, caching);
                    }
                    Vec::new()
                });
            }
        }
    }

    pub(super) fn prefetch_line(&self, memory: Memory, start: &Expr) {
        self.k.prefetch(memory.buffer, self.emitter.index(start));
    }
}

/// In elements.
fn alignment(start: &Expr) -> i64 {
    start.alignment(Buffer::ALIGN.into())
}
