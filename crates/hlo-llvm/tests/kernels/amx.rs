//! AMX for a processor that lacks it: each instruction traps, and is done here by Intel's rules.
#![expect(unsafe_code, reason = "it handles a signal, on the registers and the memory of generated code")]

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};

use libc::{REG_R8, REG_RAX, REG_RBP, REG_RBX, REG_RCX, REG_RDI, REG_RDX, REG_RIP, REG_RSI, REG_RSP, c_int, c_void};

pub static PRODUCTS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
struct Tile {
    rows: usize,
    bytes: usize,
    data: [[u8; 64]; 16],
}

thread_local! {
    /// `None` until they are configured.
    static TILES: RefCell<Option<[Tile; 8]>> = const { RefCell::new(None) };
}

pub fn emulate() {
    // SAFETY: the handler has the signature that `SA_SIGINFO` asks for.
    unsafe {
        let action = libc::sigaction {
            sa_sigaction: handle as *const () as usize,
            sa_flags: libc::SA_SIGINFO,
            ..std::mem::zeroed()
        };
        assert_eq!(libc::sigaction(libc::SIGILL, &raw const action, std::ptr::null_mut()), 0);
    }
}

/// A broken rule ends the process, as it would on the processor.
extern "C" fn handle(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes this thread's context.
    let registers = unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs };
    let (start, mut length) = (registers[REG_RIP as usize], 0);
    let mut next = || {
        length += 1;
        // SAFETY: it is a byte of the instruction.
        unsafe { *((start + length - 1) as *const u8) }
    };
    let [escape, first, second, opcode, modrm] = [(); 5].map(|()| next());
    assert_eq!((escape, first & 0x1f, second & 0x84), (0xc4, 2, 0), "it is not AMX");
    let register = |number: u8, is_high: bool| {
        let low = [REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI][usize::from(number & 7)];
        registers[if is_high { REG_R8 + c_int::from(number & 7) } else { low } as usize]
    };
    let (mode, rm, mut address, mut stride) = (modrm >> 6, modrm & 7, 0, 0);
    if mode != 3 {
        let (sib, [high_index, high_base]) = ((rm == 4).then(&mut next), [0x40, 0x20].map(|bit| first & bit == 0));
        let base = sib.unwrap_or(rm) & 7;
        let is_relative = mode == 0 && base == 5;
        address = match mode {
            1 => i64::from(next() as i8),
            _ if mode == 2 || is_relative => i32::from_le_bytes([(); 4].map(|()| next())).into(),
            _ => 0,
        };
        address += if is_relative { start + length } else { register(base, high_base) };
        stride = sib
            .filter(|sib| high_index || sib >> 3 & 7 != 4)
            .map_or(0, |sib| register(sib >> 3, high_index) << (sib >> 6));
    }
    // SAFETY: the instruction would access the same bytes.
    let memory = |row: usize, bytes| unsafe {
        std::slice::from_raw_parts_mut((address + row as i64 * stride) as *mut u8, bytes)
    };
    let [target, left, right] = [modrm >> 3 & 7, rm, !second >> 3 & 15].map(usize::from);
    TILES.with_borrow_mut(|tiles| match (opcode, second & 3, tiles.as_mut()) {
        (0x49, 0, _) => *tiles = (mode != 3).then(|| configured(memory(0, 64))),
        (0x49, 3, Some(tiles)) => tiles[target].data = [[0; 64]; 16],
        (0x4b, kind @ (2 | 3), Some(tiles)) => {
            let Tile { rows, bytes, data } = &mut tiles[target];
            assert!(*rows > 0 && *bytes % 4 == 0);
            for (number, row) in data[..*rows].iter_mut().enumerate() {
                let (row, memory) = (&mut row[..*bytes], memory(number, *bytes));
                if kind == 3 { row.copy_from_slice(memory) } else { memory.copy_from_slice(row) }
            }
        }
        (0x5e, signs, Some(tiles)) => add_dots(tiles.get_disjoint_mut([target, left, right]).unwrap(), signs),
        _ => panic!("opcode {opcode:#x} is unknown, or the tiles have no shapes"),
    });
    registers[REG_RIP as usize] += length;
}

fn configured(bytes: &[u8]) -> [Tile; 8] {
    assert!(bytes[0] == 1 && [&bytes[1..16], &bytes[32..48], &bytes[56..]].concat().iter().all(|byte| *byte == 0));
    std::array::from_fn(|tile| {
        let (rows, bytes) =
            (bytes[48 + tile].into(), u16::from_le_bytes([bytes[16 + 2 * tile], bytes[17 + 2 * tile]]).into());
        assert!(rows <= 16 && bytes <= 64 && (rows == 0) == (bytes == 0));
        Tile { rows, bytes, data: [[0xaa; 64]; 16] }
    })
}

/// The high bit of `signs` is for the left tile.
fn add_dots([sums, left, right]: [&mut Tile; 3], signs: u8) {
    assert!(sums.rows == left.rows && sums.bytes == right.bytes && left.bytes == 4 * right.rows && sums.bytes % 4 == 0);
    let term = |byte: u8, sign: u8| if signs & sign != 0 { i32::from(byte as i8) } else { byte.into() };
    for (sums, terms) in sums.data.iter_mut().zip(&left.data) {
        for (column, sum) in sums.as_chunks_mut().0.iter_mut().enumerate() {
            let products =
                (0..left.bytes).map(|at| term(terms[at], 2) * term(right.data[at / 4][4 * column + at % 4], 1));
            *sum = products.fold(i32::from_le_bytes(*sum), i32::wrapping_add).to_le_bytes();
        }
    }
    PRODUCTS.fetch_add(1, Ordering::Relaxed);
}
