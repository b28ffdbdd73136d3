//! Writing a kernel, so that its arithmetic reads as arithmetic.

mod control;
mod gpu;
mod lanes;
mod value;

use std::cell::RefCell;
use std::sync::Arc;

use hlo_ir::Scalar;
use rustc_hash::FxHashMap;

pub use self::lanes::Pick;
pub use self::value::{Operand, Val};
use crate::ir::{Address, AmxOp, Binary, Buffer, BufferId, Id, Inst, Kernel, Prim, Space, Stmt, TensorMap, Type, View};

#[derive(Clone, Copy, PartialEq)]
pub enum Caching {
    Cached,
    /// A non-temporal store, for data that will have left the cache before it is read.
    Streaming,
}

/// Appends to the innermost open list of statements. An instruction that is already in scope is not repeated.
pub struct Builder(RefCell<State>);

struct State {
    buffers: Vec<Buffer>,
    tensor_maps: Vec<TensorMap>,
    is_persistent: bool,
    cluster: u32,
    types: Vec<Type>,
    /// The depth and the serial number of the scope that defines each value.
    homes: Vec<(usize, u32)>,
    scopes: Vec<Scope>,
    scopes_opened: u32,
    known: FxHashMap<(Inst, Type), Id>,
    constants: FxHashMap<Id, u64>,
    /// The parts from which complex numbers were made.
    parts: FxHashMap<Id, [Id; 2]>,
    expansions: FxHashMap<(&'static str, Id), Vec<Id>>,
}

#[derive(Default)]
struct Scope {
    serial: u32,
    body: Vec<Stmt>,
}

impl State {
    fn new_value(&mut self, ty: Type) -> Id {
        let depth = self.scopes.len() - 1;
        self.types.push(ty);
        self.homes.push((depth, self.scopes[depth].serial));
        Id(self.types.len() as u32 - 1)
    }

    fn is_in_scope(&self, value: Id) -> bool {
        let (depth, serial) = self.homes[value.0 as usize];
        self.scopes.get(depth).is_some_and(|scope| scope.serial == serial)
    }

    fn push(&mut self, stmt: Stmt) {
        self.scopes.last_mut().expect("the body stays open").body.push(stmt);
    }

    fn is_repeatable(&self, inst: &Inst) -> bool {
        match inst {
            Inst::Load(address) | Inst::MaskedLoad(address, _) => {
                self.buffers[address.buffer.0 as usize].is_read_only()
            }
            Inst::ShuffleXor { .. } | Inst::Shuffle { .. } => false,
            _ => true,
        }
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self(RefCell::new(State {
            buffers: Vec::new(),
            tensor_maps: Vec::new(),
            is_persistent: false,
            cluster: 1,
            types: Vec::new(),
            homes: Vec::new(),
            scopes: vec![Scope::default()],
            scopes_opened: 0,
            known: FxHashMap::default(),
            constants: FxHashMap::default(),
            parts: FxHashMap::default(),
            expansions: FxHashMap::default(),
        }))
    }
}

impl Builder {
    pub fn finish(self, blocks: i64, threads: u32) -> Kernel {
        let State { buffers, tensor_maps, is_persistent, cluster, types, mut scopes, .. } = self.0.into_inner();
        Kernel {
            buffers,
            tensor_maps,
            is_persistent,
            cluster,
            blocks,
            threads,
            body: scopes.swap_remove(0).body,
            types,
        }
    }

    /// Arguments are declared before any other buffer.
    pub fn buffer(&self, space: Space, prim: Prim, len: i64) -> BufferId {
        let buffers = &mut self.0.borrow_mut().buffers;
        buffers.push(Buffer { space, prim, len });
        BufferId(buffers.len() as u32 - 1)
    }

    /// A read-only array of `bits`, which the kernel holds once however often it is asked for.
    pub fn table(&self, prim: Prim, bits: &[u64]) -> BufferId {
        let space = Space::Table(bits.to_vec());
        let known = self.0.borrow().buffers.iter().position(|buffer| buffer.space == space && buffer.prim == prim);
        known.map_or_else(|| self.buffer(space, prim, bits.len() as i64), |known| BufferId(known as u32))
    }

    pub fn constant(&self, value: Scalar) -> Val<'_> {
        if value.ty().is_complex() {
            return self.constant(value.parts().0).with_imaginary(self.constant(value.parts().1));
        }
        self.inst(Inst::Const(value.bits() as u64), Prim::of(value.ty()), 1)
    }

    /// `value` wraps to fit an integer type, and is rounded to a float.
    pub fn int(&self, prim: Prim, value: i64) -> Val<'_> {
        self.constant(Scalar::from_int(Prim::I64.element(), value.into()).convert(prim.element()))
    }

    pub fn float(&self, prim: Prim, value: f64) -> Val<'_> {
        self.constant(Scalar::from_f64(prim.element(), value))
    }

    /// An integer for each lane.
    pub fn ints(&self, prim: Prim, lanes: &[i64]) -> Val<'_> {
        match lanes.iter().all(|lane| *lane == lanes[0]) {
            true => self.int(prim, lanes[0]).splat(lanes.len() as u32),
            false => self.inst(Inst::Ints(lanes.to_vec()), prim, lanes.len() as u32),
        }
    }

    pub fn lane_numbers(&self, prim: Prim, lanes: u32) -> Val<'_> {
        self.inst(if lanes == 1 { Inst::Const(0) } else { Inst::LaneNumbers }, prim, lanes)
    }

    pub fn block(&self, prim: Prim) -> Val<'_> {
        self.inst(Inst::Block, prim, 1)
    }

    pub fn thread(&self, prim: Prim) -> Val<'_> {
        self.inst(Inst::Thread, prim, 1)
    }

    pub fn pack<'k>(&'k self, parts: &[Val<'k>]) -> Val<'k> {
        if let [only] = parts {
            return *only;
        }
        let lanes = parts.iter().map(|part| part.lanes()).sum();
        self.inst(Inst::Pack(parts.iter().map(|part| part.id()).collect()), parts[0].prim(), lanes)
    }

    /// Transposes a square whose side is a power of two, by swapping the corners of ever larger squares within it.
    pub fn transpose<'k>(&'k self, mut rows: Vec<Val<'k>>) -> Vec<Val<'k>> {
        let side = rows.len() as u32;
        for bit in (0..side.ilog2()).map(|stage| 1 << stage) {
            let swapped = |row: u32| {
                let [upper, lower] = [row & !bit, row | bit].map(|row| rows[row as usize]);
                let source = |lane: u32| (lane & !bit | row & bit) + if lane & bit == 0 { 0 } else { side };
                self.inst(Inst::Permute(upper.id(), lower.id(), (0..side).map(source).collect()), upper.prim(), side)
            };
            rows = (0..side).map(swapped).collect();
        }
        rows
    }

    /// The element at `offset`, lane by lane.
    pub fn load<'k>(&'k self, buffer: BufferId, offset: Val<'k>) -> Val<'k> {
        self.load_run(buffer, offset, offset.lanes(), 1)
    }

    /// `lanes` consecutive elements from the scalar `offset`, which is a multiple of `multiple`.
    pub fn load_run<'k>(&'k self, buffer: BufferId, offset: Val<'k>, lanes: u32, multiple: i64) -> Val<'k> {
        let (address, prim) = self.address(buffer, offset, multiple);
        self.inst(Inst::Load(address), prim, lanes)
    }

    /// Writes the lanes of `value` from the scalar `offset` on, which is a multiple of `multiple`.
    pub fn store(&self, buffer: BufferId, offset: Val<'_>, value: Val<'_>, multiple: i64) {
        self.store_as(Caching::Cached, buffer, offset, value, multiple);
    }

    pub fn store_as(&self, caching: Caching, buffer: BufferId, offset: Val<'_>, value: Val<'_>, multiple: i64) {
        let (address, prim) = self.address(buffer, offset, multiple);
        debug_assert!(prim == value.prim() && offset.lanes() == 1);
        self.0.borrow_mut().push(Stmt::Store {
            address,
            value: value.id(),
            is_streaming: caching == Caching::Streaming,
        });
    }

    pub fn load_masked<'k>(&'k self, buffer: BufferId, offset: Val<'k>, mask: Val<'k>) -> Val<'k> {
        let (address, prim) = self.address(buffer, offset, 1);
        self.inst(Inst::MaskedLoad(address, mask.id()), prim, mask.lanes())
    }

    pub fn store_masked(&self, buffer: BufferId, offset: Val<'_>, value: Val<'_>, mask: Val<'_>) {
        let (address, _) = self.address(buffer, offset, 1);
        self.0.borrow_mut().push(Stmt::MaskedStore { address, value: value.id(), mask: mask.id() });
    }

    pub fn atomic(&self, op: Binary, buffer: BufferId, offset: Val<'_>, value: Val<'_>) {
        let (address, _) = self.address(buffer, offset, 1);
        self.0.borrow_mut().push(Stmt::Atomic { op, address, value: value.id() });
    }

    pub fn prefetch(&self, buffer: BufferId, offset: Val<'_>) {
        let (address, _) = self.address(buffer, offset, 1);
        self.0.borrow_mut().push(Stmt::Prefetch(address));
    }

    pub fn barrier(&self) {
        self.0.borrow_mut().push(Stmt::Barrier);
    }

    pub fn fence(&self) {
        self.0.borrow_mut().push(Stmt::Fence);
    }

    pub fn amx(&self, op: AmxOp<Address>) {
        self.0.borrow_mut().push(Stmt::Amx(op));
    }

    pub fn inline(&self, kernel: Arc<Kernel>, views: Vec<View>, block: Val<'_>, thread: Val<'_>) {
        self.0.borrow_mut().push(Stmt::Inline { kernel, views, block: block.id(), thread: thread.id() });
    }

    pub fn swap(&self, one: BufferId, other: BufferId) {
        self.0.borrow_mut().push(Stmt::Swap(one, other));
    }

    pub fn hand_back(&self, step: u32) {
        self.0.borrow_mut().push(Stmt::HandBack(step));
    }

    pub fn value(&self, id: Id) -> Val<'_> {
        Val::new(self, id, self.0.borrow().types[id.0 as usize])
    }

    pub fn is_in_scope(&self, value: Val<'_>) -> bool {
        self.0.borrow().is_in_scope(value.id())
    }

    /// Where the scalar `offset`, which is a multiple of `multiple`, lies in `buffer`; and the type of what is there.
    pub fn address(&self, buffer: BufferId, offset: Val<'_>, multiple: i64) -> (Address, Prim) {
        let prim = self.0.borrow().buffers[buffer.0 as usize].prim;
        let zeros = (multiple.trailing_zeros() + prim.bytes().ilog2()).min(Buffer::ALIGN.ilog2());
        (Address { buffer, offset: offset.id(), align: 1 << zeros }, prim)
    }

    fn inst(&self, inst: Inst, prim: Prim, lanes: u32) -> Val<'_> {
        let (mut state, ty) = (self.0.borrow_mut(), Type { prim, lanes });
        let key = (inst, ty);
        if let Some(&known) = state.known.get(&key).filter(|known| state.is_in_scope(**known)) {
            return Val::new(self, known, ty);
        }
        let id = state.new_value(ty);
        if let Inst::Const(bits) = key.0 {
            state.constants.insert(id, bits);
        }
        state.push(Stmt::Let(id, key.0.clone()));
        if state.is_repeatable(&key.0) {
            state.known.insert(key, id);
        }
        Val::new(self, id, ty)
    }
}
