//! What `cp.async` and `wgmma` allow between their issue and their wait, and what they do not.

use ptx_sim::{Fault, Launch};

use crate::harness::{assert_placed, module, run, run_on};

/// `%r0` is the thread's 16 bytes of a tile.
const TILE: &str = ".shared .align 1024 .b8 tile[2048]; mov.u32 %r0, tile; mad.lo.u32 %r0, %t, 16, %r0;";
const COPY: &str = "cp.async.ca.shared.global [%r0], [%mine], 4;";
const LOAD: &str = "ld.shared.u32 %r1, [%r0];";
const FILL: &str = "st.shared.v4.u32 [%r0], {0, 0, 0, 0};";
const PROXY: &str = "fence.proxy.async;";
const BARRIER: &str = "bar.sync 0;";
/// `%d0` describes the tile as A, or its start as B.
const DESCRIBE: &str = ".reg .b32 %c<8>, %a<4>; mov.u64 %d0, tile; shr.u64 %d0, %d0, 4; or.b64 %d0, %d0, 0x1000080000;";
const FENCE: &str = "wgmma.fence.sync.aligned;";
const WGMMA: &str = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%c0, %c1, %c2, %c3}, %d0, %d0, 0, 1, 1, 0, 0;";
const COMMIT: &str = "wgmma.commit_group.sync.aligned;";
const WAIT: &str = "wgmma.wait_group.sync.aligned 0;";

#[track_caller]
fn assert_fault(fault: Fault, thread: u32, setup: &[&str], faulty: &str) {
    let outcome = run(128, &format!("{TILE} {DESCRIBE} {}\n{faulty}", setup.concat()));
    assert_placed(&outcome.unwrap_err(), fault, thread);
}

#[track_caller]
fn assert_runs(body: &[&str]) {
    run(128, &format!("{TILE} {DESCRIBE} {}", body.concat())).unwrap();
}

#[test]
fn copies_fill_with_zeros_and_read_no_further_than_told() {
    let copied = |copy: &str| {
        let body = format!(
            "{TILE} st.shared.v4.u32 [%r0], {{9, 9, 9, 9}}; setp.eq.u32 %p0, %t, 0; cp.async.{copy}; cp.async.wait_all;
             ld.shared.v4.u32 {{%r0, %r1, %r2, %r3}}, [%r0]; st.global.v4.u32 [%buffer], {{%r0, %r1, %r2, %r3}};"
        );
        run_on(&module("", &body), Launch::new([1; 3], [1; 3]), &[1, 2, 3, 4, 5, 0x0606]).unwrap()[..4].to_vec()
    };
    assert_eq!(copied("cg.shared.global.L2::128B [%r0], [%buffer], 16"), [1, 2, 3, 4]);
    assert_eq!(copied("ca.shared.global [%r0+8], [%buffer+16], 8"), [9, 9, 5, 0x0606]);
    assert_eq!(copied("ca.shared::cta.global.L2::cache_hint [%r0+4], [%buffer], 4, %d1"), [9, 1, 9, 9]);
    assert_eq!(copied("cg.shared.global [%r0], [%buffer+16], 16, 5"), [5, 6, 0, 0]);
    assert_eq!(copied("cg.shared.global [%r0], [%buffer+999], 16, 0"), [0; 4]);
    assert_eq!(copied("ca.shared.global [%r0], [%buffer], 8, %p0"), [0, 0, 9, 9]);
}

#[test]
fn copies_are_checked_like_loads_and_stores() {
    assert_fault(Fault::Misaligned, 1, &[], "cp.async.ca.shared.global [%r0], [%mine], 8;");
    assert_fault(Fault::Misaligned, 0, &[], "cp.async.cg.shared.global [%r0+8], [%buffer], 16;");
    assert_fault(Fault::OutOfBounds, 127, &[], "cp.async.ca.shared.global [%r0], [%mine+4], 4, 1;");
    assert_fault(Fault::OutOfBounds, 127, &[], "cp.async.ca.shared.global [%r0+16], [%mine], 4;");
    assert_fault(Fault::OutOfBounds, 5, &[], "cp.async.ca.shared.global [%r0], [%mine], 4, %t;");
    assert_fault(Fault::Race, 0, &[FILL, BARRIER, "ld.shared.u32 %r1, [tile];"], COPY);
    assert_eq!(run(1, "cp.async.cg.shared.global [%r0], [%mine], 8;").unwrap_err().fault, Fault::InvalidPtx);
}

#[test]
fn a_copy_ends_only_at_the_wait_for_its_group() {
    let (commit, all_but_one) = ("cp.async.commit_group;", "cp.async.wait_group 1;");
    assert_fault(Fault::InFlight, 0, &[COPY, commit, BARRIER], LOAD);
    assert_fault(Fault::InFlight, 0, &[COPY, "cp.async.wait_group 0;"], LOAD);
    assert_fault(Fault::InFlight, 0, &[COPY, commit, all_but_one], LOAD);
    assert_fault(Fault::InFlight, 7, &[COPY, "setp.ne.u32 %p0, %t, 7; @%p0 cp.async.wait_all;"], LOAD);
    assert_fault(Fault::InFlight, 0, &[COPY], FILL);
    assert_fault(Fault::InFlight, 0, &[COPY, "st.global.u32 [%mine], 1;"], COPY);
    assert_runs(&[COPY, commit, commit, all_but_one, LOAD, COPY]);
}

#[test]
fn other_threads_see_a_copy_after_a_barrier_that_follows_its_wait() {
    let (wait, load) = ("cp.async.wait_all;", "ld.shared.u32 %r1, [tile];");
    assert_fault(Fault::Race, 1, &[COPY, BARRIER, wait], load);
    assert_runs(&[COPY, wait, BARRIER, load]);
}

#[test]
fn a_wgmma_needs_a_barrier_and_a_proxy_fence_after_a_write() {
    let copy = "cp.async.cg.shared.global [%r0], [%buffer], 16;";
    let (wait, by_one) = ("cp.async.wait_all;", "setp.eq.u32 %p0, %t, 0; @%p0 fence.proxy.async;");
    assert_fault(Fault::Unwritten, 0, &[FENCE], WGMMA);
    assert_fault(Fault::Race, 0, &[FILL, PROXY, FENCE], WGMMA);
    assert_fault(Fault::InFlight, 0, &[copy, PROXY, BARRIER, FENCE], WGMMA);
    assert_fault(Fault::MissingFence, 0, &[FILL, BARRIER, FENCE], WGMMA);
    assert_fault(Fault::MissingFence, 0, &[PROXY, FILL, BARRIER, FENCE], WGMMA);
    assert_fault(Fault::MissingFence, 0, &[FILL, BARRIER, "fence.proxy.async.global;", FENCE], WGMMA);
    assert_fault(Fault::MissingFence, 0, &[FILL, by_one, BARRIER, FENCE], WGMMA);
    assert_fault(Fault::MissingFence, 0, &[copy, PROXY, wait, BARRIER, FENCE], WGMMA);
    assert_runs(&[copy, wait, PROXY, BARRIER, FENCE, WGMMA]);
    assert_runs(&[FILL, BARRIER, PROXY, FENCE, WGMMA]);
    assert_runs(&[FILL, BARRIER, by_one, BARRIER, FENCE, WGMMA]);
}

#[test]
fn a_wgmma_holds_its_shared_memory_until_every_warp_has_waited() {
    let issued = &[FILL, PROXY, BARRIER, FENCE, WGMMA, COMMIT].concat();
    assert_fault(Fault::InFlight, 0, &[issued, BARRIER], FILL);
    assert_fault(Fault::InFlight, 0, &[issued, BARRIER], COPY);
    assert_fault(Fault::InFlight, 0, &[issued, BARRIER, WAIT], FILL);
    assert_fault(Fault::Race, 0, &[issued, WAIT], FILL);
    assert_runs(&[issued, LOAD, WAIT, BARRIER, FILL]);
}

#[test]
fn a_wgmma_holds_its_registers_from_a_fence_to_its_wait() {
    let ready = &[FILL, PROXY, BARRIER].concat();
    let (read, write_a) = ("st.global.u32 [%mine], %c3;", "mov.b32 %a1, 0;");
    let wider = &WGMMA.replace("n8", "n16").replace("%c3", "%c3, %c4, %c5, %c6, %c7");
    let from_registers = &WGMMA.replace("%d0, %d0, 0, 1, 1, 0", "{%a0, %a1, %a2, %a3}, %d0, 0, 1, 1");
    assert_fault(Fault::MissingFence, 0, &[ready], WGMMA);
    assert_fault(Fault::MissingFence, 0, &[ready, FENCE, "mov.b32 %c0, 0;"], WGMMA);
    assert_fault(Fault::MissingFence, 0, &[ready, FENCE, write_a], from_registers);
    assert_fault(Fault::MissingFence, 0, &[ready, FENCE, WGMMA, COMMIT, WAIT, read], WGMMA);
    assert_fault(Fault::InFlight, 0, &[ready, FENCE, WGMMA, COMMIT], read);
    assert_fault(Fault::InFlight, 0, &[ready, FENCE, WGMMA, WAIT], read);
    assert_fault(Fault::InFlight, 0, &[ready, FENCE, WGMMA, FENCE], wider);
    assert_fault(Fault::InFlight, 0, &[ready, FENCE, from_registers, COMMIT], write_a);
    assert_runs(&[ready, write_a, FENCE, from_registers, WGMMA, COMMIT, WAIT, read, write_a, FENCE, wider]);
}

#[test]
fn matrix_instructions_need_all_their_threads_to_agree() {
    let ready = &[FILL, PROXY, BARRIER, FENCE].concat();
    let below = |threads: u32| format!("setp.lt.u32 %p0, %t, {threads};");
    let load = "@%p0 ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r1}, [%r0];";
    assert_fault(Fault::DivergentBarrier, 0, &[ready, &below(8)], load);
    assert_fault(Fault::DivergentBarrier, 96, &[ready, &below(96)], &format!("@%p0 {WGMMA}"));
    for (threads, reported) in [(5, 0), (64, 64)] {
        assert_fault(
            Fault::DivergentBarrier,
            reported,
            &[ready, &below(threads), "@%p0 sub.u64 %d0, %d0, 0x10000;"],
            WGMMA,
        );
    }
    assert_placed(&run(96, &format!("{TILE} {DESCRIBE} {ready}\n{WGMMA}")).unwrap_err(), Fault::DivergentBarrier, 0);
}
