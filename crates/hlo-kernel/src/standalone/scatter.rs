//! Applies the updates of a scatter, by each of its methods.

use hlo_fusion::{ScatterMethod, Spread, UpdateShape};
use hlo_index::{Expr, Range, ceil_div};
use hlo_ir::{Elementwise, Scalar};
use hlo_tile::Scatter;

use super::spread::{Fields, splat};
use crate::Val;
use crate::ir::{Binary, Prim, Unary};
use crate::site::{Grid, Site};
use crate::tile::Memory;

/// Launch `number`.
pub(crate) fn emit(site: &Site, scatter: &Scatter, number: usize) -> Grid {
    let updates = Updates { site, scatter, shape: scatter.schedule.shape, results: site.fields(&scatter.results) };
    match (&scatter.schedule.method, number) {
        (ScatterMethod::Walk { bands, spread }, _) => updates.walk(*bands, *spread),
        (ScatterMethod::Private { fill, .. }, 0) => site.each_vector(*fill, |_, start, lanes| {
            site.fields(&scatter.scratch).store(site, &start, &[site.emitter.k.constant(updates.op().1).splat(lanes)]);
        }),
        (ScatterMethod::Private { copies, spread, .. }, 1) => updates.to_copies(*copies, *spread),
        (ScatterMethod::Private { copies, joins, .. }, _) => {
            updates.join(if number == 2 { *copies } else { joins[number - 3].rows }, joins[number - 2])
        }
        (ScatterMethod::Atomic { shared, spread }, _) => updates.atomically(*shared, *spread),
        (ScatterMethod::Sorted { spread, .. }, _) => updates.in_runs(*spread),
    }
}

struct Updates<'a, 'k> {
    site: &'a Site<'a, 'k>,
    scatter: &'a Scatter,
    shape: UpdateShape,
    results: Fields,
}

impl<'k> Updates<'_, 'k> {
    fn op(&self) -> (Elementwise, Scalar) {
        self.scatter.op.expect("the verifier has looked")
    }

    fn combine(&self, old: &[Val<'k>], new: &[Val<'k>]) -> Vec<Val<'k>> {
        splat(&self.site.run(&self.scatter.body, &[], &[old, new].concat()), old[0].lanes())
    }

    /// Applies to `old` as many updates as it has lanes, from `column` of `slice` on.
    fn apply(&self, old: &[Val<'k>], slice: &Expr, column: &Expr) -> Vec<Val<'k>> {
        let columns = column.clone() + self.site.emitter.lane(old[0].lanes());
        self.combine(old, &self.site.run(&self.scatter.updates, &[slice.clone(), columns], &[]))
    }

    fn apply_in(&self, memory: &Fields, slot_start: Expr, slice: &Expr, column: &Expr, lanes: u32) {
        let start = slot_start + column.clone();
        memory.store(self.site, &start, &self.apply(&memory.load(self.site, &start, lanes), slice, column));
    }

    /// Gives `visit`, in order, each of `count` slices of `owner` that fits and whose slot is in `band`, with that slot. They
    /// are `stride` apart from the step `first` on.
    fn each_slice(
        &self,
        [owner, first]: [Expr; 2],
        [stride, count]: [i64; 2],
        band: (Expr, i64),
        visit: impl Fn(&Expr, Expr),
    ) {
        let (site, emitter, UpdateShape { steps, slots, .. }) = (self.site, self.site.emitter, self.shape);
        let find = |slices: Expr| {
            let found = site.run(&self.scatter.slot, &[slices], &[]);
            let from_start = found[1] - emitter.index(&band.0).convert(found[1].prim());
            let in_band = from_start.bitcast(from_start.prim().unsigned()).lt(band.1);
            (if band.1 < slots { found[0] & in_band } else { found[0] }, found[1])
        };
        let (ahead, own) = (self.scatter.schedule.lookahead, owner * steps);
        site.fold(ceil_div(count, ahead), &[], |round, _| {
            let step = first.clone() + round * (ahead * stride);
            if ahead == 1 {
                site.when_within(&step, Range::below(steps), |step| {
                    let (is_wanted, slot) = find(own.clone() + step.clone());
                    emitter.k.when(is_wanted, || visit(&(own.clone() + step.clone()), site.position(slot, slots)));
                });
                return Vec::new();
            }
            // The last vector moves back to end with the slices.
            let start = emitter.confine(&(own.clone() + step.clone()), Range::new(0, self.shape.slices() - ahead)).1;
            let (lanes, offset) = (ahead as u32, |step: Expr| emitter.index(&(own.clone() + step - start.clone())));
            let (is_wanted, found) = find(start.clone() + emitter.lane(lanes));
            let [skipped, end] = [offset(step), offset(first.clone() + count).min(offset(steps.into()))];
            let [skipped, end] = [skipped, end].map(|it| it.max(0).min(ahead).convert(Prim::U32));
            let (lane, memory) =
                (emitter.k.lane_numbers(Prim::U32, lanes), Memory::shared(emitter.k, found.prim(), ahead));
            memory.store(emitter, &0.into(), found.splat(lanes));
            each_set_lane(is_wanted & lane.ge(skipped) & lane.lt(end), |lane| {
                let lane = site.position(lane, ahead);
                visit(&(start.clone() + lane.clone()), site.position(memory.load(emitter, &lane, 1), slots));
            });
            Vec::new()
        });
    }

    fn walk(&self, bands: i64, spread: Spread) -> Grid {
        let UpdateShape { owners, steps, slots, pitch, .. } = self.shape;
        self.site.each_vector(spread, |row, column, lanes| {
            let band = (row.floor_div(owners) * ceil_div(slots, bands), ceil_div(slots, bands));
            self.each_slice([row.modulo(owners), 0.into()], [1, steps], band, |slice, slot| {
                self.apply_in(&self.results, slot * pitch, slice, &column, lanes);
            });
        })
    }

    fn to_copies(&self, copies: i64, spread: Spread) -> Grid {
        let (site, UpdateShape { steps, slots, pitch, elements, .. }) = (self.site, self.shape);
        // The threads of a warp take neighbouring slices.
        let (each, warp) = (ceil_div(steps, copies), site.machine.warp);
        site.each_vector(spread, |row, column, lanes| {
            let (owner, copy) = (row.floor_div(copies), row.modulo(copies));
            let first = copy.floor_div(warp) * (each * warp) + copy.modulo(warp);
            self.each_slice([owner, first], [warp, each], (0.into(), slots), |slice, slot| {
                let start = copy.clone() * elements + slot * pitch;
                self.apply_in(&site.fields(&self.scatter.scratch), start, slice, &column, lanes);
            });
        })
    }

    /// Folds the first `count` copies into as many as `spread` has rows.
    fn join(&self, count: i64, spread: Spread) -> Grid {
        let (site, copies) = (self.site, self.site.fields(&self.scatter.scratch));
        site.each_vector(spread, |row, column, lanes| {
            let start = |turn: Expr| (turn * spread.rows + row.clone()) * spread.run + column.clone();
            let (into, first) = if spread.rows == 1 { (&self.results, 0) } else { (&copies, 1) };
            let total =
                site.fold(count / spread.rows - first, &into.load(site, &start(0.into()), lanes), |turn, total| {
                    self.combine(total, &copies.load(site, &start(turn + first), lanes))
                });
            into.store(site, &start(0.into()), &total);
        })
    }

    fn atomically(&self, copies: i64, spread: Spread) -> Grid {
        let (site, emitter, UpdateShape { run, slots, pitch, elements, .. }) =
            (self.site, self.site.emitter, self.shape);
        let (op, result, identity) = (atomic_op(self.op().0), self.results.0[0], emitter.k.constant(self.op().1));
        // The copies of an element lie side by side, so the threads of a warp use different banks.
        let shared = (copies > 0).then(|| Memory::shared(emitter.k, identity.prim(), copies * elements));
        if let Some(shared) = shared {
            site.each_in_block(copies * elements, spread.threads, |place| shared.store(emitter, &place, identity));
            emitter.k.barrier();
        }
        let grid = site.each_vector(spread, |row, column, lanes| {
            let along = column.clone() + emitter.lane(lanes);
            let index = if run == 1 { [along, 0.into()] } else { [row, along] };
            let found = [site.run(&self.scatter.slot, &index[..1], &[]), site.run(&self.scatter.updates, &index, &[])];
            for lane in 0..lanes {
                let own = |value: Val<'k>| value.extract(lane.min(value.lanes() - 1), 1);
                let along = if run == 1 { 0.into() } else { column.clone() + i64::from(lane) };
                let (place, update) = (site.position(own(found[0][1]), slots) * pitch + along, own(found[1][0]));
                let (fits, copy) = (own(found[0][0]), site.thread(spread.threads as u32) + i64::from(lane));
                match shared {
                    // The identity, in the nearest slot, costs less than a branch.
                    Some(shared) => shared.update(
                        emitter,
                        &(place * copies + copy.modulo(copies)),
                        op,
                        fits.select(update, identity),
                    ),
                    None => emitter.k.when(fits, || result.update(emitter, &place, op, update)),
                }
            }
        });
        if let Some(shared) = shared {
            emitter.k.barrier();
            site.each_in_block(elements, spread.threads, |place| {
                let total = site.fold(copies, &[identity], |turn, total| {
                    let copy = (turn + place.clone()).modulo(copies);
                    vec![total[0].binary(op, shared.load(emitter, &(place.clone() * copies + copy), 1))]
                });
                emitter.k.when(total[0].ne(identity), || result.update(emitter, &place, op, total[0]));
            });
        }
        grid
    }

    /// The threads of the first slice in each slot apply all the slices that go there.
    fn in_runs(&self, spread: Spread) -> Grid {
        let (site, emitter, count) = (self.site, self.site.emitter, self.shape.slices());
        let [slots, origins] = [0, 1].map(|place| site.memory(self.scatter.scratch[place]));
        site.each_vector(spread, |first, column, lanes| {
            let slot_at = |place: &Expr| {
                let (is_inside, place) = emitter.confine(place, Range::below(count));
                is_inside.unwrap_or(emitter.k.int(Prim::Bool, 1)).select(slots.load(emitter, &place, 1), -1)
            };
            let slot = slot_at(&first);
            emitter.k.when(slot.lt(self.shape.slots) & slot.ne(slot_at(&(first.clone() - 1))), || {
                let start = site.position(slot, self.shape.slots) * self.shape.pitch + column.clone();
                let initial = [vec![emitter.index(&first)], self.results.load(site, &start, lanes)].concat();
                let last = emitter.k.repeat(&initial, |state| {
                    let place = site.position(state[0], count);
                    let slice = site.position(origins.load(emitter, &place, 1), count);
                    (
                        [vec![state[0] + 1], self.apply(&state[1..], &slice, &column)].concat(),
                        slot_at(&(place + 1)).eq(slot),
                    )
                });
                self.results.store(site, &start, &last[1..]);
            });
        })
    }
}

/// Gives `visit` the number of each lane in which `mask` holds, from the lowest. It has a power of two, up to 32.
fn each_set_lane<'k>(mask: Val<'k>, visit: impl Fn(Val<'k>)) {
    let k = mask.builder();
    let bits = mask.select(k.int(Prim::U32, 1) << k.lane_numbers(Prim::U32, mask.lanes()), 0);
    let halved =
        |bits: Val<'k>, _| bits.extract(0, bits.lanes() / 2) | bits.extract(bits.lanes() / 2, bits.lanes() / 2);
    let bits = (0..mask.lanes().ilog2()).fold(bits, halved);
    k.when(bits.ne(0), || {
        k.repeat(&[bits], |left| {
            visit((!left[0] & (left[0] - 1)).unary(Unary::CountOnes));
            let rest = left[0] & (left[0] - 1);
            (vec![rest], rest.ne(0))
        });
    });
}

fn atomic_op(op: Elementwise) -> Binary {
    match op {
        Elementwise::Add => Binary::Add,
        Elementwise::Minimum => Binary::Min,
        Elementwise::Maximum => Binary::Max,
        Elementwise::And => Binary::And,
        Elementwise::Or => Binary::Or,
        Elementwise::Xor => Binary::Xor,
        _ => unreachable!("no schedule has atomics for {op:?}"),
    }
}
