//! Matrices of any size, as right-looking blocked algorithms in counted loops.
//!
//! An inner loop factors a panel a column at a time, and a product then updates the rest of the matrix. A loop's shapes
//! are fixed, so each round computes on finished parts too, and a select keeps their old values. Whatever those parts
//! hold, NaN included, therefore reaches no other.

use hlo_ir::Elementwise::{Add, Maximum, Minimum, Sqrt};
use hlo_target::Machine;

use super::cost::pass_seconds;
use super::steps::{
    COLUMNS, Diagonal, ROWS, Reflector, Triangle, l1_norm, largest_part, multiplier, nan, over_real, squared_norm,
    transposed,
};
use super::unrolled;
use crate::expand::array::{Array, Operand};

/// The columns of a panel: a warp's worth, and enough terms that the product's arithmetic takes as long as its memory.
const PANEL: i64 = 32;
/// The rows of a triangular solve that one kernel holds, unrolled.
const SOLVED_ROWS: i64 = 8;

/// One loop over panels of one width, on what is left of the matrix from `start` on.
#[derive(Clone, Copy)]
struct Stage {
    start: i64,
    width: i64,
    panels: i64,
}

impl Stage {
    /// Those that finish `steps` rows or columns of `matrices`. A new one starts, with kernels of its own, as long as a
    /// pass over what is left takes longer than a launch.
    fn all(matrices: Array, steps: i64, machine: &Machine) -> Vec<Self> {
        let (mut stages, mut start) = (Vec::new(), 0);
        let bytes = matrices.ty().byte_size().unwrap_or(usize::MAX) as f64;
        while start < steps {
            let (left, width) = (steps - start, PANEL.min(steps - start));
            let bytes = bytes * left as f64 / matrices.dim(ROWS) as f64;
            let is_long = pass_seconds(bytes, machine) > 2.0 * machine.launch_seconds && left > steps / 4;
            let panels = if is_long { (steps / 4 / width).clamp(1, left / width) } else { left / width };
            stages.push(Self { start, width, panels });
            start += width * panels;
        }
        stages
    }

    fn rest<'a>(self, a: Array<'a>) -> Array<'a> {
        a.slice([ROWS, COLUMNS].map(|axis| (axis, self.start..a.dim(axis))))
    }

    fn with_rest<'a>(self, a: Array<'a>, rest: Array<'a>) -> Array<'a> {
        a.updated(rest, &[ROWS, COLUMNS].map(|axis| (axis, a.writer.index(self.start))))
    }

    /// `body` gets the position in the rest at which each panel starts.
    fn sweep<'a, const N: usize>(
        self,
        state: [Array<'a>; N],
        body: impl Fn(Array<'a>, [Array<'a>; N]) -> [Array<'a>; N],
    ) -> [Array<'a>; N] {
        state[0].writer.repeat(self.panels, state, |panel, state| body(panel * self.width, state))
    }
}

fn product<'a>(a: Array<'a>, b: Array<'a>) -> Array<'a> {
    a.dot(b, 1, [COLUMNS, ROWS])
}

fn adjoint_product<'a>(a: Array<'a>, b: Array<'a>) -> Array<'a> {
    a.conj().dot(b, 1, [ROWS, ROWS])
}

/// `old` with `panel` at `start` along `axis`, and what `later` gives after that.
fn advanced<'a>(
    old: Array<'a>,
    axis: usize,
    start: Array<'a>,
    panel: Array<'a>,
    later: impl FnOnce() -> Array<'a>,
) -> Array<'a> {
    if panel.ty() == old.ty() {
        return panel;
    }
    let positions = old.positions(axis);
    let new = old.unless(positions.ge(start + panel.dim(axis)), later());
    if panel.dim(axis) == 1 { new.unless(positions.eq(start), panel) } else { new.updated(panel, &[(axis, start)]) }
}

/// The position of the first element of the diagonal that `has_failed`, from 1, or else 0.
fn first_on_diagonal<'a>(a: Array<'a>, has_failed: impl Fn(Array<'a>) -> Array<'a>) -> Array<'a> {
    let (steps, n) = (a.dim(ROWS).min(a.dim(COLUMNS)), a.dim(COLUMNS));
    let diagonal = a.reshape(&[a.dim(0), a.dim(ROWS) * n, 1]).every(ROWS, n + 1).slice([(ROWS, 0..steps)]);
    let first =
        (diagonal.positions(ROWS) + 1).unless(!has_failed(diagonal), steps + 1).reduce(Minimum, steps + 1, ROWS);
    first.unless(first.gt(steps), 0)
}

/// The lower factor and `info`, with the conventions of `potrf` or else of `stablehlo.cholesky`.
pub(super) fn potrf<'a>(a: Array<'a>, is_potrf: bool, machine: &Machine) -> [Array<'a>; 2] {
    let (mut l, n) = (a, a.dim(ROWS));
    for stage in Stage::all(a, n, machine) {
        let [rest] = stage.sweep([stage.rest(l)], |start, [rest]| {
            let block = cholesky_block(rest.dynamic_slice([ROWS, COLUMNS].map(|axis| (axis, start, stage.width))));
            let below = substitute(
                block.conj(),
                transposed(rest.dynamic_slice([(COLUMNS, start, stage.width)])),
                Diagonal::Stored,
            );
            let panel = transposed(below).updated(block, &[(ROWS, start)]);
            [advanced(rest, COLUMNS, start, panel, || rest - panel.dot(panel.conj(), 1, [COLUMNS; 2]))]
        });
        l = stage.with_rest(l, rest);
    }
    let (is_above, info) = (a.positions(ROWS).lt(a.positions(COLUMNS)), first_on_diagonal(l, |it| it.real().le(0)));
    if is_potrf {
        return [l.unless(is_above, a), info];
    }
    // A failure at any step reaches the last.
    let has_failed = !l.slice([ROWS, COLUMNS].map(|axis| (axis, n - 1..n))).real().gt(0);
    [l.unless(is_above, 0).unless(has_failed, nan(a)), info]
}

/// A square that is not positive stays on the diagonal, to be found.
fn cholesky_block(block: Array) -> Array {
    block.writer.repeat(block.dim(COLUMNS), [block], |j, [block]| {
        let square = block.dynamic_slice([(ROWS, j, 1), (COLUMNS, j, 1)]).real();
        let root = square.apply(Sqrt);
        let below = over_real(block.dynamic_slice([(COLUMNS, j, 1)]), root);
        let column =
            below.unless(block.positions(ROWS).eq(j), root.unless(square.le(0), square).convert(block.element()));
        [advanced(block, COLUMNS, j, column, || block.minus_product(below, transposed(below).conj()))]
    })[0]
}

pub(super) fn trsm<'a>(
    a: Array<'a>,
    b: Array<'a>,
    triangle: Triangle,
    diagonal: Diagonal,
    machine: &Machine,
) -> Array<'a> {
    if triangle == Triangle::Upper {
        return trsm(a.reverse(&[ROWS, COLUMNS]), b.reverse(&[ROWS]), Triangle::Lower, diagonal, machine)
            .reverse(&[ROWS]);
    }
    let (mut x, n) = (b, b.dim(ROWS));
    for stage @ Stage { start: first, width, .. } in Stage::all(b, n, machine) {
        let [rest] = stage.sweep([x.slice([(ROWS, first..n)])], |start, [rest]| {
            let block = stage.rest(a).dynamic_slice([(ROWS, start, width), (COLUMNS, start, width)]);
            let solved = substitute(block, rest.dynamic_slice([(ROWS, start, width)]), diagonal);
            let panel = stage.rest(a).dynamic_slice([(COLUMNS, start, width)]);
            [advanced(rest, ROWS, start, solved, || rest - product(panel, solved))]
        });
        x = x.updated(rest, &[(ROWS, x.writer.index(first))]);
    }
    x
}

/// Forward substitution with a block of the diagonal. Multiplying by its inverse would be less accurate.
fn substitute<'a>(lower: Array<'a>, b: Array<'a>, diagonal: Diagonal) -> Array<'a> {
    let step = |x: Array<'a>, start: Array<'a>, rows: i64| {
        let block = lower.dynamic_slice([(ROWS, start, rows), (COLUMNS, start, rows)]);
        unrolled::trsm(block, x.dynamic_slice([(ROWS, start, rows)]), Triangle::Lower, diagonal)
    };
    let (rounds, left) = (b.dim(ROWS) / SOLVED_ROWS, b.dim(ROWS) % SOLVED_ROWS);
    let [x] = b.writer.repeat(rounds, [b], |round, [x]| {
        let (start, solved) = (round * SOLVED_ROWS, step(x, round * SOLVED_ROWS, SOLVED_ROWS));
        [advanced(x, ROWS, start, solved, || x - product(lower.dynamic_slice([(COLUMNS, start, SOLVED_ROWS)]), solved))]
    });
    let start = b.writer.index(rounds * SOLVED_ROWS);
    if left == 0 { x } else { x.updated(step(x, start, left), &[(ROWS, start)]) }
}

pub(super) fn getrf<'a>(a: Array<'a>, machine: &Machine) -> [Array<'a>; 3] {
    let (mut lu, mut all_pivots, m) = (a, Vec::new(), a.dim(ROWS));
    for stage @ Stage { start: first, width, .. } in Stage::all(a, m.min(a.dim(COLUMNS)), machine) {
        let (rest, pivots) = (stage.rest(lu), a.writer.index(0).expand(&[a.dim(0), 1, width * stage.panels]));
        let [rest, order, pivots] = stage.sweep([rest, unpermuted(rest), pivots], |start, [rest, order, pivots]| {
            let [panel, swaps, chosen] = lu_panel(rest.dynamic_slice([(COLUMNS, start, width)]), start);
            let swapped = rest.gather_rows(swaps);
            let rest = advanced(swapped, COLUMNS, start, panel, || {
                let [block, rows] = [panel, swapped].map(|it| it.dynamic_slice([(ROWS, start, width)]));
                let upper = substitute(block, rows, Diagonal::Unit);
                advanced(swapped, ROWS, start, upper, || swapped - product(panel, upper))
            });
            [rest, order.gather_rows(swaps), pivots.updated(chosen, &[(COLUMNS, start)])]
        });
        if first > 0 {
            let earlier = lu.slice([(ROWS, first..m), (COLUMNS, 0..first)]).gather_rows(order);
            lu = lu.updated(earlier, &[(ROWS, a.writer.index(first))]);
        }
        lu = stage.with_rest(lu, rest);
        all_pivots.push(pivots + (first + 1));
    }
    [lu, Array::concatenate(&all_pivots, COLUMNS), first_on_diagonal(lu, |it| it.eq(0))]
}

fn unpermuted(a: Array) -> Array {
    a.positions(ROWS).expand(&[a.dim(0), a.dim(ROWS), 1])
}

/// Its diagonal starts in row `start`. Also gives the row that each one was, and the pivots.
fn lu_panel<'a>(panel: Array<'a>, start: Array<'a>) -> [Array<'a>; 3] {
    let (m, pivots) = (panel.dim(ROWS), panel.writer.index(0).expand(&[panel.dim(0), 1, panel.dim(COLUMNS)]));
    panel.writer.repeat(panel.dim(COLUMNS), [panel, unpermuted(panel), pivots], |j, [panel, order, pivots]| {
        let (i, rows, column) = (start + j, panel.positions(ROWS), panel.dynamic_slice([(COLUMNS, j, 1)]));
        // The first of the largest. A NaN is never larger than the diagonal's element, which wins by default.
        let is_larger = rows.gt(i) & l1_norm(column).gt(l1_norm(column.dynamic_slice([(ROWS, i, 1)])));
        let size = l1_norm(column).unless(!is_larger, 0);
        let chosen = rows.unless(rows.lt(i) | size.lt(size.reduce(Maximum, 0, ROWS)), m).reduce(Minimum, m, ROWS);
        let swap = |it: Array<'a>| {
            it.unless(rows.eq(chosen), it.dynamic_slice([(ROWS, i, 1)])).unless(rows.eq(i), it.gather_rows(chosen))
        };
        let (swapped, below) = (swap(panel), multiplier(swap(column), column.gather_rows(chosen)));
        let eliminated =
            advanced(swapped, COLUMNS, j, below, || swapped.minus_product(below, panel.gather_rows(chosen)));
        [swapped.unless(rows.gt(i), eliminated), swap(order), pivots.unless(pivots.positions(COLUMNS).eq(j), chosen)]
    })
}

pub(super) fn geqrf<'a>(a: Array<'a>, machine: &Machine) -> [Array<'a>; 2] {
    let (mut qr, mut all_taus) = (a, Vec::new());
    for stage in Stage::all(a, a.dim(ROWS).min(a.dim(COLUMNS)), machine) {
        let taus = 0.beside(a).expand(&[a.dim(0), 1, stage.width * stage.panels]);
        let [rest, taus] = stage.sweep([stage.rest(qr), taus], |start, [rest, taus]| {
            let [panel, own] = qr_panel(rest.dynamic_slice([(COLUMNS, start, stage.width)]), start);
            let rest = advanced(rest, COLUMNS, start, panel, || reflected(rest, panel, own, start, By::Adjoint));
            [rest, taus.updated(own, &[(COLUMNS, start)])]
        });
        qr = stage.with_rest(qr, rest);
        all_taus.push(taus);
    }
    [qr, Array::concatenate(&all_taus, COLUMNS)]
}

/// Its diagonal starts in row `start`. Also gives the `tau`s.
fn qr_panel<'a>(panel: Array<'a>, start: Array<'a>) -> [Array<'a>; 2] {
    let taus = 0.beside(panel).expand(&[panel.dim(0), 1, panel.dim(COLUMNS)]);
    panel.writer.repeat(panel.dim(COLUMNS), [panel, taus], |j, [panel, taus]| {
        let (i, rows, column) = (start + j, panel.positions(ROWS), panel.dynamic_slice([(COLUMNS, j, 1)]));
        let (first, below) = (column.dynamic_slice([(ROWS, i, 1)]), column.unless(rows.le(i), 0));
        let squares = |scale| squared_norm(over_real(below, scale)).reduce(Add, 0, ROWS);
        let reflector = Reflector::new(first, largest_part(below).reduce(Maximum, 0, ROWS), squares);
        let v = reflector.vector(below).unless(rows.eq(i), 1);
        let image = reflector.tau.conj() * (v.conj() * panel).unless(rows.lt(i), 0).reduce(Add, 0, ROWS);
        let next = advanced(panel, COLUMNS, j, v.unless(rows.eq(i), reflector.beta), || panel.minus_product(v, image));
        [panel.unless(rows.ge(i), next), taus.unless(taus.positions(COLUMNS).eq(j), reflector.tau)]
    })
}

#[derive(Clone, Copy, PartialEq)]
enum By {
    Reflectors,
    Adjoint,
}

/// `H c` or `Hᴴ c`, where `H = I - V T Vᴴ` is the product of the reflectors of a panel.
/// Its diagonal starts in row `start`.
fn reflected<'a>(c: Array<'a>, panel: Array<'a>, taus: Array<'a>, start: Array<'a>, by: By) -> Array<'a> {
    let (rows, diagonal) = (panel.positions(ROWS), panel.positions(COLUMNS) + start);
    let (v, taus) = (panel.unless(rows.eq(diagonal), 1).unless(rows.lt(diagonal), 0), transposed(taus).conj());
    // Each reflector sees what those before it have left: `(I + diag(taus) lower(Vᴴ V)) Tᴴ = diag(taus)`.
    let overlaps = taus * adjoint_product(v, v);
    let is_diagonal = overlaps.positions(ROWS).eq(overlaps.positions(COLUMNS));
    let t_adjoint = substitute(overlaps, taus.unless(!is_diagonal, 0), Diagonal::Unit);
    let image = adjoint_product(v, c.unless(rows.lt(start), 0));
    let image = if by == By::Adjoint { product(t_adjoint, image) } else { adjoint_product(t_adjoint, image) };
    c.unless(rows.ge(start), c - product(v, image))
}

pub(super) fn ungqr<'a>(factors: Array<'a>, taus: Array<'a>, machine: &Machine) -> Array<'a> {
    let mut q = identity(factors);
    for stage @ Stage { width, .. } in Stage::all(factors, taus.dim(COLUMNS), machine).into_iter().rev() {
        let [rest] = stage.sweep([stage.rest(q)], |from_end, [rest]| {
            let start = -from_end + width * (stage.panels - 1);
            let panel = stage.rest(factors).dynamic_slice([(COLUMNS, start, width)]);
            let own = taus.dynamic_slice([(COLUMNS, start + stage.start, width)]);
            [rest.unless(rest.positions(COLUMNS).ge(start), reflected(rest, panel, own, start, By::Reflectors))]
        });
        q = stage.with_rest(q, rest);
    }
    q
}

pub(super) fn identity(like: Array) -> Array {
    0.beside(like).expand(like.ty().shape()).unless(like.positions(ROWS).eq(like.positions(COLUMNS)), 1)
}
