//! Named barriers, `mbarrier`, clusters and tensor maps, in kernels small enough to show one rule each.

use ptx_sim::{Arch, Device, Fault, Launch, Result, TensorMap};

use crate::harness::{assert_placed, download, module, run, run_on, run_shaped, upload};

/// `%r0` is the word of the thread's lane in a tile, `%p0` holds in warp 0, and `%p1` in thread 0.
const SETUP: &str = ".shared .align 128 .b8 tile[128]; .shared .align 8 .b64 flag; mov.u32 %r0, tile;
    and.b32 %r1, %t, 31; mad.lo.u32 %r0, %r1, 4, %r0; setp.lt.u32 %p0, %t, 32; setp.eq.u32 %p1, %t, 0;";
const WRITE: &str = "@%p0 st.shared.u32 [%r0], %t;";
const READ: &str = "ld.shared.u32 %r1, [%r0]; st.global.u32 [%mine], %r1;";

fn init(count: u32) -> String {
    format!("@%p1 mbarrier.init.shared.b64 [flag], {count}; bar.sync 0;")
}

fn wait(parity: u32) -> String {
    format!("{{ AGAIN: mbarrier.try_wait.parity.shared.b64 %p2, [flag], {parity}; @!%p2 bra AGAIN; }}")
}

fn seeded(seed: u64, threads: u32, body: &str) -> Result<Vec<u32>> {
    let device = &mut Device::new(Arch::SM_90);
    device.seed = seed;
    let (buffer, module) = (upload(device, &[0u32; 128]), device.load(&module("", &format!("{SETUP} {body}")))?);
    device.launch(module.kernel("k")?, Launch::new([1; 3], [threads, 1, 1]), &[&buffer.to_le_bytes()])?;
    Ok(download(device, buffer, threads as usize))
}

/// In every order, the second warp reads what the first wrote.
#[track_caller]
fn assert_passes(threads: u32, body: &str) {
    (0..8).for_each(|seed| assert_eq!(seeded(seed, threads, body).unwrap()[32..64], Vec::from_iter(0..32)));
}

/// In every order. A read that runs ahead of the write that it races with finds nothing written.
#[track_caller]
fn assert_fails(fault: Fault, threads: u32, body: &str) {
    for error in (0..8).map(|seed| seeded(seed, threads, body).unwrap_err()) {
        assert!(error.fault == fault || (fault, error.fault) == (Fault::Race, Fault::Unwritten), "{error}");
    }
}

#[test]
fn a_named_barrier_orders_only_those_that_take_part() {
    let third_skips = "setp.ge.u32 %p3, %t, 64; @%p3 bra END;";
    assert_passes(96, &format!("{third_skips} {WRITE} bar.sync 3, 64; {READ} END:"));
    assert_passes(64, &format!("{WRITE} mov.u32 %r2, 5; @%p0 bar.arrive %r2, 64; @%p0 ret; bar.sync 5, 64; {READ}"));
    assert_fails(Fault::Race, 96, &format!("{third_skips} {WRITE} bar.sync 3, 64; END: {READ}"));
    assert_fails(Fault::Race, 64, &format!("@%p0 bar.arrive 1, 64; {WRITE} @!%p0 bar.sync 1, 64; {READ}"));
    assert_fails(Fault::DivergentBarrier, 64, "bar.sync 1, 96;");
    assert_fails(Fault::DivergentBarrier, 64, "selp.u32 %r2, 64, 96, %p0; bar.sync 1, %r2;");
    assert_fails(Fault::DivergentBarrier, 64, "bar.sync 1, 48;");
    assert_fails(Fault::DivergentBarrier, 64, "bar.sync 16;");
}

#[test]
fn an_arrival_releases_what_its_own_thread_has_seen() {
    let (arrive, receive) = ("mbarrier.arrive.shared.b64 _, [flag];", format!("{} {READ}", wait(0)));
    assert_passes(64, &format!("{} {WRITE} @%p0 {arrive} {receive}", init(32)));
    assert_passes(64, &format!("{} {WRITE} bar.warp.sync -1; @%p1 {arrive} {receive}", init(1)));
    assert_fails(Fault::Race, 64, &format!("{} {WRITE} @%p1 {arrive} {receive}", init(1)));
    assert_fails(Fault::Race, 64, &format!("{} @%p0 {arrive} {WRITE} {receive}", init(32)));
    let by_state = "mbarrier.arrive.shared.b64 %d0, [flag];
        AGAIN: mbarrier.test_wait.shared.b64 %p2, [flag], %d0; @!%p2 bra AGAIN;";
    assert_passes(64, &format!("{} {WRITE} {by_state} {READ}", init(64)));
}

#[test]
fn a_write_waits_for_every_reader() {
    // Warps 1 and 2 read and arrive, and warp 0 then writes again.
    let body = |arrivals| {
        let read = format!("@%p0 bra OWNER; {READ} setp.lt.u32 %p3, %t, {};", 32 + arrivals);
        let arrive = "@%p3 mbarrier.arrive.shared.b64 _, [flag]; ret;";
        format!("{WRITE} {} {read} {arrive} OWNER: {} st.shared.u32 [%r0], 99;", init(arrivals), wait(0))
    };
    assert_passes(96, &body(64));
    assert_fails(Fault::Race, 96, &body(32));
}

#[test]
fn misuse_of_an_mbarrier() {
    let arrive = "@%p1 mbarrier.arrive.shared.b64 _, [flag];";
    assert_fails(Fault::Unwritten, 32, arrive);
    assert_fails(Fault::Race, 64, &format!("@%p1 mbarrier.init.shared.b64 [flag], 1; {}", wait(1)));
    assert_fails(Fault::Phase, 32, &format!("{} {arrive} {arrive}", init(1)));
    assert_fails(Fault::Phase, 32, &init(0));
    assert_fails(Fault::InFlight, 32, &format!("{} st.shared.u64 [flag], 0;", init(1)));
    let lapped = format!("{} @%p0 bra LATE; setp.eq.u32 %p1, %t, 32; @!%p1 ret;", init(1))
        + &format!("{arrive} {} {arrive} ret; LATE: {}", wait(0), wait(0));
    assert!((0..8).any(|seed| seeded(seed, 64, &lapped).is_err_and(|error| error.fault == Fault::Phase)));
}

#[test]
fn a_deadlock_says_who_waits_where() {
    let body = format!("{} {} @!%p0 bar.sync 1, 96; @!%p0 ret;\n{}", SETUP.replace('\n', ""), init(1), wait(0));
    let error = run(96, &body).unwrap_err();
    assert_placed(&error, Fault::Deadlock, 0);
    assert!(error.to_string().contains("warp 0 waits on line 9 for phase 0 at"), "{error}");
    assert!(error.to_string().contains("; warps 1 to 2 wait on line 8"), "{error}");
}

#[test]
fn a_seed_picks_one_order() {
    let order = |seed| seeded(seed, 128, "atom.global.add.u32 %r1, [%buffer], 1; @!%p1 st.global.u32 [%mine], %r1;");
    assert_eq!(order(0).unwrap()[1..], Vec::from_iter(1..128));
    assert_eq!(order(1).unwrap(), order(1).unwrap());
    assert!((2..6).any(|seed| order(seed).unwrap() != order(1).unwrap()));
}

#[test]
fn a_bulk_copy_of_plain_bytes_goes_both_ways() {
    let body = format!(
        "{SETUP} {} mbarrier.arrive.expect_tx.shared.b64 _, [flag], 16;
         cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%buffer], 16, [flag]; {}
         cp.async.bulk.global.shared::cta.bulk_group [%buffer+16], [tile], 16; cp.async.bulk.commit_group;
         cp.async.bulk.wait_group 0; st.shared.u32 [tile], 0; fence.proxy.async;",
        init(1),
        wait(0)
    );
    let run = |body: &str| run_on(&module("", body), Launch::new([1; 3], [1; 3]), &[1, 2, 3, 4, 0, 0, 0, 0]);
    assert_eq!(run(&body).unwrap(), [1, 2, 3, 4, 1, 2, 3, 4]);
    assert_eq!(run(&body.replace("wait_group 0", "wait_group 1")).unwrap_err().fault, Fault::InFlight);
    assert_eq!(run(&body[..body.find("{ AGAIN").unwrap()]).unwrap_err().fault, Fault::InFlight);
}

#[test]
fn blocks_of_a_cluster_reach_each_other() {
    let sync = "barrier.cluster.arrive; barrier.cluster.wait;";
    let run = |before: &str, after: &str, blocks| {
        let body = format!(
            "{SETUP} mov.u32 %r2, %ctaid.x; st.shared.u32 [tile], %r2; {before} mov.u32 %r3, %cluster_ctarank;
             xor.b32 %r3, %r3, 1; mapa.shared::cluster.u32 %r0, %r0, %r3; ld.shared::cluster.u32 %r1, [%r0];
             mad.wide.u32 %d0, %r2, 4, %buffer; st.global.u32 [%d0], %r1; {after}"
        );
        let ptx = module("", &body).replace("pointer) {", "pointer) .reqnctapercluster 2 {");
        run_shaped(&ptx, Launch::new([blocks, 1, 1], [1; 3]), 4).map_err(|error| error.fault)
    };
    assert_eq!(run(sync, sync, 4), Ok(vec![1, 0, 3, 2]));
    assert_eq!(run(sync, "", 4), Err(Fault::OutOfBounds));
    assert_eq!(run(&sync.replace("arrive", "arrive.relaxed"), sync, 4), Err(Fault::Race));
    assert_eq!(run(sync, sync, 3), Err(Fault::InvalidLaunch));
}

#[test]
fn tensor_maps_keep_to_the_documented_limits() {
    let valid = TensorMap {
        data_type: 1,
        address: 256,
        sizes: vec![100, 7],
        strides: vec![208],
        box_sizes: vec![64, 256],
        swizzle: 3,
        fills_with_nan: false,
    };
    valid.encode().unwrap();
    let changes: [fn(&mut TensorMap); 11] = [
        |map| map.address = 264,
        |map| map.sizes[1] = 0,
        |map| map.sizes[1] = (1 << 32) + 1,
        |map| map.strides[0] = 200,
        |map| map.strides[0] = 192,
        |map| map.strides[0] = 1 << 40,
        |map| map.box_sizes[1] = 257,
        |map| map.box_sizes[0] = 60,
        |map| map.swizzle = 2,
        |map| map.fills_with_nan = true,
        |map| (map.sizes, map.strides, map.box_sizes) = (vec![8; 6], vec![1 << 30; 5], vec![8; 6]),
    ];
    for change in changes {
        let mut map = valid.clone();
        change(&mut map);
        assert_eq!(map.encode().unwrap_err().fault, Fault::InvalidValue, "{map:?}");
    }
}
