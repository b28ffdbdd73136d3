//! Lanes, memory, control flow and the meeting of threads.

use hlo_kernel::ir::Prim::*;
use hlo_kernel::ir::Space;
use hlo_kernel::{Builder, Caching};

use crate::device::{DEVICES, Device};

#[test]
fn lanes_split_and_join() {
    for device in DEVICES {
        for (prim, lanes) in [(U8, 7), (BF16, 8), (F16, 5), (F32, 128), (I64, 6)] {
            let input: Vec<_> = (0..u64::from(lanes)).collect();
            let results = device.map(lanes, &[(prim, &input)], prim, |x| {
                let (k, x) = (x[0].builder(), x[0]);
                let rotated = k.pack(&[x.extract(3, lanes - 3), x.extract(0, 1), x.extract(1, 2)]);
                let numbers = k.lane_numbers(prim.unsigned(), lanes);
                let has = |number| x.bitcast(prim.unsigned()).eq(number).any().select(x, rotated);
                vec![rotated, x.extract(2, 1).splat(lanes), numbers.bitcast(prim), has(4), has(200)]
            });
            let rotated = [&input[3..], &input[..3]].concat();
            let expected = [rotated.clone(), vec![2; input.len()], input.clone(), input, rotated];
            assert_eq!(results, expected, "{device:?} {prim}x{lanes}");
        }
    }
}

#[test]
fn a_vector_of_offsets_gathers_from_a_table() {
    for device in DEVICES {
        for prim in [U8, BF16, F32, U64] {
            let results = device.map(3, &[(U8, &[199, 0, 130, 5, 5, 1])], prim, |x| {
                let k = x[0].builder();
                vec![k.load(k.table(prim, &(50..250).collect::<Vec<_>>()), x[0])]
            });
            assert_eq!(results, [[249, 50, 180, 55, 55, 51]], "{device:?} {prim}");
        }
    }
}

#[test]
fn an_odd_run_stays_inside_its_buffer() {
    for device in DEVICES {
        for (prim, lanes) in [(F32, 3), (U8, 15), (F16, 7), (F64, 3)] {
            let k = Builder::default();
            let [from, to] = [Space::Input, Space::Output].map(|space| k.buffer(space, prim, lanes.into()));
            let start = k.int(I32, 0);
            k.store_as(Caching::Streaming, to, start, k.load_run(from, start, lanes, 64), 64);
            k.fence();
            let input: Vec<_> = (1..=u64::from(lanes)).collect();
            assert_eq!(device.run(&k.finish(1, 1), &[&input]), input, "{device:?} {prim}x{lanes}");
        }
    }
}

#[test]
fn neighbouring_loads_are_not_merged_past_the_end() {
    for device in DEVICES {
        for (prim, offsets) in [(F32, &[0, 1, 2][..]), (F32, &[0, 2]), (U8, &[0, 1, 2]), (BF16, &[0, 1, 2, 3, 4, 5, 6])]
        {
            let (k, len) = (Builder::default(), offsets[offsets.len() - 1] + 1);
            let (from, to) = (k.buffer(Space::Input, prim, len), k.buffer(Space::Output, prim, offsets.len() as i64));
            let loads: Vec<_> = offsets.iter().map(|offset| k.load(from, k.int(I32, *offset))).collect();
            k.store(to, k.int(I32, 0), k.pack(&loads), 1);
            let expected: Vec<_> = offsets.iter().map(|offset| *offset as u64).collect();
            assert_eq!(device.run(&k.finish(1, 1), &[&Vec::from_iter(0..len as u64)]), expected, "{device:?} {prim}");
        }
    }
}

#[test]
fn loops_and_branches_carry_values() {
    for device in DEVICES {
        let results = device.map(1, &[(I32, &[0, 1, 6, 27])], I32, |x| {
            let k = x[0].builder();
            let (zero, one) = (k.int(I32, 0), k.int(I32, 1));
            let fibonacci = k.count((zero, x[0], 1), &[zero, one], |_, pair| vec![pair[1], pair[0] + pair[1]]);
            let collatz = k.repeat(&[x[0], zero], |state| {
                let n = state[0];
                let next = k.either((n & 1).eq(0), |is_even| vec![if is_even { n / 2 } else { n * 3 + 1 }])[0];
                (vec![next, state[1] + 1], next.gt(1))
            });
            vec![fibonacci[0], collatz[1]]
        });
        assert_eq!(results, [[0, 1, 8, 196_418], [1, 3, 8, 111]], "{device:?}");
    }
}

#[test]
fn a_task_has_shared_buffers_of_its_own() {
    for device in DEVICES {
        let k = Builder::default();
        let (output, shared) = (k.buffer(Space::Output, I64, 3), k.buffer(Space::Shared, I64, 5000));
        let task = k.block(I64);
        k.count((k.int(I64, 0), k.int(I64, 5000), 4), &[], |at, _| {
            k.store(shared, at, (k.lane_numbers(I64, 4) + at) * task, 4);
            Vec::new()
        });
        k.barrier();
        k.store(output, task, k.load(shared, task + 4997), 1);
        assert_eq!(device.run(&k.finish(3, 1), &[]), [0, 4998, 9998], "{device:?}");
    }
}

#[test]
fn a_block_sums_with_shuffles_and_a_barrier() {
    let k = Builder::default();
    let (input, output) = (k.buffer(Space::Input, F32, 128), k.buffer(Space::Output, F32, 2));
    let (partial, thread) = (k.buffer(Space::Shared, F32, 2), k.thread(I32));
    let own = k.load(input, k.block(I32) * 64 + thread);
    let warp = [16, 8, 4, 2, 1].into_iter().fold(own, |sum, mask| sum + sum.shuffle_xor(mask));
    k.when((thread % 32).eq(0), || k.store(partial, thread / 32, warp, 1));
    k.barrier();
    k.when(thread.eq(0), || {
        let both = k.load_run(partial, k.int(I32, 0), 2, 2);
        k.store(output, k.block(I32), both.extract(0, 1) + both.extract(1, 1), 1);
    });
    let bits = |number: u16| u64::from(f32::from(number).to_bits());
    let numbers: Vec<_> = (0..128).map(bits).collect();
    assert_eq!(Device::Simulator.run(&k.finish(2, 64), &[&numbers]), [2016, 6112].map(bits));
}
