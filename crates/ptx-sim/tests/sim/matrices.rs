//! The layouts of the matrix instructions, against formulas for single elements.

use ptx_sim::Launch;

use crate::harness::{bf16, module, product, run_on, small_integers};

#[derive(Clone, Copy)]
struct Element {
    name: &'static str,
    bytes: usize,
    encode: fn(f32) -> u32,
}

const F16: Element = Element { name: "f16", bytes: 2, encode: |x| half::f16::from_f32(x).to_bits().into() };
const BF16: Element = Element { name: "bf16", bytes: 2, encode: |x| bf16(x).into() };
const TF32: Element = Element { name: "tf32", bytes: 4, encode: |x| x.to_bits() | 0x1fff };
const S8: Element = Element { name: "s8", bytes: 1, encode: |x| (x as i8 as u8).into() };
const U8: Element = Element { name: "u8", bytes: 1, encode: |x| x as u32 };

impl Element {
    /// Bytes are spread over their range, so that their signs matter.
    fn samples(self, seed: u64, count: usize) -> Vec<f32> {
        let (scale, shift) = match self.name {
            "u8" => (31.0, 124.0),
            "s8" => (31.0, 0.0),
            _ => (1.0, 0.0),
        };
        small_integers(seed, count).iter().map(|x| x * scale + shift).collect()
    }

    fn accumulator(self) -> (&'static str, fn(f32) -> u32) {
        if self.bytes == 1 { ("s32", |x| x as i32 as u32) } else { ("f32", |x| (x + 0.0).to_bits()) }
    }

    /// A register that holds the values from `k` on, where `k` counts in registers.
    fn pack(self, k: usize, value: impl Fn(usize) -> f32) -> u32 {
        let count = 4 / self.bytes;
        (0..count).map(|index| (self.encode)(value(k * count + index)) << (8 * self.bytes * index)).sum()
    }

    fn fragment_of_a(self, a: &[f32], depth: usize, thread: usize) -> [u32; 4] {
        [(0, 0), (8, 0), (0, 4), (8, 4)]
            .map(|(down, right)| self.pack(thread % 4 + right, |k| a[(first_row(thread) + down) * depth + k % depth]))
    }
}

fn first_row(thread: usize) -> usize {
    thread / 32 * 16 + thread % 32 / 4
}

/// Where an accumulator lies in a result with this many columns.
fn place(thread: usize, register: usize, columns: usize) -> usize {
    (first_row(thread) + register / 2 % 2 * 8) * columns + register / 4 * 8 + thread % 4 * 2 + register % 2
}

fn vector(registers: std::ops::Range<usize>) -> String {
    format!("{{{}}}", registers.map(|index| format!("%v{index}")).collect::<Vec<_>>().join(", "))
}

/// Runs `body` with each thread's `%v0`, `%v1`, ... set from `registers` and the shared `tile` from `image`, and
/// returns the registers.
fn run_with(registers: &[Vec<u32>], image: &[u32], body: &str) -> Vec<Vec<u32>> {
    let (threads, count, start) = (registers.len(), registers[0].len(), 4 * image.len());
    let slot = |index| format!("[%mine+{}]", start + 4 * threads * index);
    let loads: String = (0..count).map(|index| format!("ld.global.b32 %v{index}, {};", slot(index))).collect();
    let stores: String = (0..count).map(|index| format!("st.global.b32 {}, %v{index};", slot(index))).collect();
    let body = format!(
        ".reg .b32 %v<{count}>; .shared .align 1024 .b8 tile[{start}]; {loads}
         mul.wide.u32 %d0, %t, 4; mov.u64 %d1, tile;
         FILL: add.u64 %d2, %buffer, %d0; ld.global.b32 %r1, [%d2]; add.u64 %d2, %d1, %d0; st.shared.b32 [%d2], %r1;
         add.u64 %d0, %d0, {step}; setp.lt.u64 %p0, %d0, {start}; @%p0 bra FILL;
         fence.proxy.async; bar.sync 0; {body} {stores}",
        step = 4 * threads
    );
    let mut words = image.to_vec();
    words.extend((0..count).flat_map(|index| registers.iter().map(move |thread| thread[index])));
    let words = run_on(&module("", &body), Launch::new([1; 3], [threads as u32, 1, 1]), &words).unwrap();
    (0..threads).map(|thread| words[image.len() + thread..].iter().step_by(threads).copied().collect()).collect()
}

#[test]
fn ldmatrix_and_stmatrix() {
    let halves: Vec<u16> = (0..256).collect();
    let image = bytemuck::pod_collect_to_vec(&halves);
    // Lane `l` names row `l ^ 5` of the tile.
    let rows = "xor.b32 %r0, %t, 5; mad.wide.u32 %d0, %r0, 16, %d1;";
    for (count, trans) in [1, 2, 4].into_iter().flat_map(|count| [(count, ""), (count, ".trans")]) {
        let element = |matrix: usize, row: usize, column: usize| {
            let (row, column) = if trans.is_empty() { (row, column) } else { (column, row) };
            (((8 * matrix + row) ^ 5) * 8 + column) as u32
        };
        let pair = |lane: usize, matrix| {
            element(matrix, lane / 4, lane % 4 * 2) | element(matrix, lane / 4, lane % 4 * 2 + 1) << 16
        };
        let fragments: Vec<Vec<_>> =
            (0..32).map(|lane| (0..count).map(|matrix| pair(lane, matrix)).collect()).collect();
        let (form, registers) = (format!("sync.aligned.m8n8.x{count}{trans}"), vector(0..count));
        let load = format!("{rows} cvta.shared.u64 %d0, %d0; ldmatrix.{form}.b16 {registers}, [%d0];");
        assert_eq!(run_with(&vec![vec![0; count]; 32], &image, &load), fragments, "{load}");

        let mut store = format!("{rows} stmatrix.{form}.shared.b16 [%d0], {registers}; bar.sync 0;");
        store += "mad.wide.u32 %d0, %t, 4, %d1;";
        store.extend((0..count).map(|index| format!("ld.shared.b32 %v{index}, [%d0+{}];", 128 * index)));
        let stored = run_with(&fragments, &[0; 128], &store);
        assert!((0..32 * count).all(|word| stored[word % 32][word / 32] == image[word]), "{store}");
    }
}

#[test]
fn mma() {
    let types = [(F16, F16), (BF16, BF16), (TF32, TF32), (S8, S8), (U8, S8), (S8, U8)];
    for ((left, right), cores) in types.into_iter().flat_map(|types| [(types, 1), (types, 2)]) {
        let (depth, (sum, encode)) = (16 * cores / left.bytes, left.accumulator());
        let (a, b, c) = (left.samples(1, 16 * depth), right.samples(2, depth * 8), small_integers(3, 128));
        let registers = |lane: usize| {
            let b = (0..cores).map(|core| right.pack(lane % 4 + 4 * core, |k| b[k * 8 + lane / 4]));
            (0..4)
                .map(|index| encode(c[place(lane, index, 8)]))
                .chain(left.fragment_of_a(&a, depth, lane))
                .chain(b)
                .collect()
        };
        let operands = [0..4, 4..4 + 2 * cores, 8..8 + cores, 0..4].map(vector).join(", ");
        let code =
            format!("mma.sync.aligned.m16n8k{depth}.row.col.{sum}.{}.{}.{sum} {operands};", left.name, right.name);
        let (results, products) =
            (run_with(&(0..32).map(registers).collect::<Vec<_>>(), &[0; 32], &code), product(&a, &b, depth));
        for (lane, result) in results.iter().enumerate() {
            let expected = [0, 1, 2, 3].map(|index| place(lane, index, 8)).map(|at| encode(products[at] + c[at]));
            assert_eq!(result[..4], expected, "{code}");
        }
    }
}

#[test]
fn integer_mma_wraps_unless_it_saturates() {
    for (modifier, expected) in [("", 0x8000_001f), (".satfinite", 0x7fff_ffff)] {
        let operands = [0..4, 4..8, 4..6, 0..4].map(vector).join(", ");
        let code = format!("mma.sync.aligned.m16n8k32.row.col{modifier}.s32.s8.s8.s32 {operands};");
        let registers = [[0x7fff_ffff; 4], [0x0101_0101; 4]].concat();
        assert_eq!(run_with(&vec![registers; 32], &[0; 32], &code)[9][..4], [expected; 4]);
    }
}

/// A layout in shared memory. `swizzle` is in bytes, and 16 for none.
#[derive(Clone, Copy, Debug)]
struct Layout {
    swizzle: usize,
    transposed: bool,
}

const PLAIN: Layout = Layout { swizzle: 16, transposed: false };
/// The room for the widest B.
const B_BYTES: usize = 32 << 10;

impl Layout {
    /// Puts a matrix of `extent` by K at `start` in `image`, and returns its descriptor within the tile.
    fn write(
        self,
        image: &mut [u8],
        start: usize,
        ty: Element,
        extent: usize,
        value: impl Fn(usize, usize) -> f32,
    ) -> u64 {
        let Layout { swizzle, transposed } = self;
        let (atom, across) = (8 * swizzle, swizzle / ty.bytes);
        let (leading, stride) = match (swizzle, transposed) {
            (16, _) => (5 << 10, atom),
            (_, false) => (16, atom),
            (_, true) => (atom, 5 << 10),
        };
        // A slice of K in the middle of a swizzled row, as a loop over K makes.
        let start = start + if transposed { 0 } else { swizzle.saturating_sub(32) };
        for (outer, k) in (0..extent).flat_map(|outer| (0..32 / ty.bytes).map(move |k| (outer, k))) {
            let offset = match (swizzle, transposed) {
                (16, false) => outer % 8 * 16 + outer / 8 * stride + k % across * ty.bytes + k / across * leading,
                (_, false) => outer % 8 * swizzle + outer / 8 * stride + k * ty.bytes,
                (16, true) => outer % 8 * 2 + outer / 8 * stride + k % 8 * 16 + k / 8 * leading,
                (_, true) => outer % across * 2 + outer / across * leading + k % 8 * swizzle + k / 8 * stride,
            };
            let address = (start + offset) ^ ((start + offset) / 128 % (swizzle / 16) * 16);
            image[address..][..ty.bytes].copy_from_slice(&(ty.encode)(value(outer, k)).to_le_bytes()[..ty.bytes]);
        }
        let mode = [16, 128, 64, 32].iter().position(|&bytes| bytes == swizzle).unwrap();
        ((start / 16) | (leading / 16) << 16 | (stride / 16) << 32 | mode << 62) as u64
    }
}

/// Checks `d = alpha * a * b + beta * d`, where `beta` is 0 or 1. Without a layout, A is in registers.
fn check_wgmma(ty: Element, columns: usize, left: Option<Layout>, right: Layout, [alpha, beta]: [i8; 2]) {
    let (depth, count, (sum, encode)) = (32 / ty.bytes, columns / 2, ty.accumulator());
    let (a, b, c) = (ty.samples(1, 64 * depth), ty.samples(2, depth * columns), small_integers(3, 64 * columns));
    let mut image = vec![0xff; B_BYTES + (8 << 10)];
    let of_b = right.write(&mut image, 0, ty, columns, |n, k| b[k * columns + n]);
    let of_a = left.unwrap_or(PLAIN).write(&mut image, B_BYTES, ty, 64, |m, k| a[m * depth + k]);
    let source = left.map_or(vector(count..count + 4), |_| "%d2".to_owned());
    let mut operands = format!("{}, {source}, %d3, {}", vector(0..count), beta);
    if ty.bytes > 1 {
        operands += &format!(", 1, {alpha}");
    }
    if ty.bytes == 2 {
        operands.extend(left.iter().chain([&right]).map(|layout| format!(", {}", u8::from(layout.transposed))));
    }
    let code = format!(
        "shr.u64 %d1, %d1, 4; add.u64 %d2, %d1, {of_a}; add.u64 %d3, %d1, {of_b}; wgmma.fence.sync.aligned;
         wgmma.mma_async.sync.aligned.m64n{columns}k{depth}.{sum}.{0}.{0} {operands};
         wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
        ty.name
    );
    let places = |thread| (0..count).map(move |index| place(thread, index, columns));
    let registers =
        |thread| places(thread).map(|at| encode(c[at])).chain(ty.fragment_of_a(&a, depth, thread)).collect();
    let results = run_with(&(0..128).map(registers).collect::<Vec<_>>(), &bytemuck::pod_collect_to_vec(&image), &code);
    let products = product(&a, &b, depth);
    for (thread, result) in results.iter().enumerate() {
        let expected = places(thread).map(|at| encode(f32::from(alpha) * products[at] + f32::from(beta) * c[at]));
        assert_eq!(result[..count], expected.collect::<Vec<_>>(), "{} {columns} {left:?} {right:?}", ty.name);
    }
}

fn layouts() -> impl Iterator<Item = Layout> + Clone {
    [16, 32, 64, 128].into_iter().flat_map(|swizzle| [false, true].map(|transposed| Layout { swizzle, transposed }))
}

#[test]
fn wgmma_in_every_layout() {
    for layout in layouts() {
        check_wgmma(BF16, 256, None, layout, [1, 1]);
        check_wgmma(F16, 72, Some(layout), PLAIN, [-1, 0]);
    }
    for layout in layouts().filter(|layout| !layout.transposed) {
        check_wgmma(TF32, 40, Some(layout), layout, [-1, 1]);
        check_wgmma(S8, 48, None, layout, [1, 1]);
    }
}

#[test]
fn wgmma_of_every_width() {
    for (columns, layout) in (8..=256).step_by(8).zip(layouts().cycle()) {
        check_wgmma(BF16, columns, Some(layout), layout, [1, 1]);
    }
}
