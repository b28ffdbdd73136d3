//! Each fault is planted, and must be reported at the right thread and line.

use bytemuck::bytes_of;
use ptx_sim::{Arch, Device, Fault, Launch};

use crate::harness::{BODY_LINE, assert_placed, download, module, run, run_shaped, upload};

const TILE: &str = ".shared .align 4 .b8 tile[256]; mov.u32 %r0, tile; mad.lo.u32 %r0, %t, 4, %r0;";
const FRAME: &str = ".local .align 4 .b8 frame[8];";

/// Runs 64 threads through `setup`, then through `faulty` on the next line.
#[track_caller]
fn assert_fault(fault: Fault, thread: u32, setup: &str, faulty: &str) {
    assert_placed(&run(64, &format!("{setup}\n{faulty}")).unwrap_err(), fault, thread);
}

#[test]
fn out_of_bounds() {
    assert_fault(Fault::OutOfBounds, 63, "", "st.global.u8 [%mine+4], 1;");
    assert_fault(Fault::OutOfBounds, 0, "", "ld.global.u32 %r1, [%mine+-4];");
    assert_fault(Fault::OutOfBounds, 0, "mov.u64 %d0, 0;", "ld.u32 %r1, [%d0];");
    assert_fault(Fault::OutOfBounds, 63, TILE, "st.shared.u32 [%r0+4], 1;");
    assert_fault(Fault::OutOfBounds, 0, FRAME, "st.local.u32 [frame+8], 1;");
    assert_fault(Fault::OutOfBounds, 0, "", "ld.param.u32 %r1, [pointer+8];");
}

#[test]
fn misaligned() {
    assert_fault(Fault::Misaligned, 1, "", "ld.global.v2.u32 {%r1, %r2}, [%mine];");
    assert_fault(Fault::Misaligned, 0, TILE, "st.shared.u16 [%r0+1], 1;");
}

#[test]
fn unwritten_shared_and_local() {
    assert_fault(Fault::Unwritten, 0, &format!("{TILE} st.shared.u16 [%r0], 1;"), "ld.shared.u32 %r1, [%r0];");
    assert_fault(Fault::Unwritten, 0, TILE, "atom.shared.add.u32 %r1, [%r0], 1;");
    let first_warp_writes = format!("{FRAME} setp.lt.u32 %p0, %t, 32; @%p0 st.local.u32 [frame], 1;");
    assert_fault(Fault::Unwritten, 32, &first_warp_writes, "ld.local.u32 %r1, [frame];");
}

#[test]
fn shared_memory_does_not_outlive_its_block() {
    let body =
        "mov.u32 %r1, %ctaid.x; setp.ne.u32 %p0, %r1, 999; @%p0 st.shared.u32 [%r0], 1; ld.shared.u32 %r1, [%r0];";
    let error = run_shaped(&module("", &format!("{TILE} {body}")), Launch::new([1000, 1, 1], [1; 3]), 1).unwrap_err();
    assert_eq!(error.fault, Fault::Unwritten);
    assert!(error.to_string().contains("block [999, 0, 0]"), "{error}");
}

#[test]
fn global_memory_is_tracked_by_the_byte() {
    let device = &mut Device::new(Arch::SM_90);
    let (buffer, copy) = (device.allocate(7).unwrap(), device.allocate(8).unwrap());
    assert_eq!((buffer % 256, copy % 256), (0, 0));
    device.write(buffer + 1, &[1, 2, 3, 4, 5]).unwrap();
    device.copy(copy + 1, buffer, 7).unwrap();
    assert_eq!(download::<u8>(device, copy + 2, 5), [1, 2, 3, 4, 5]);
    assert_eq!(device.read(copy + 2, &mut [0; 6]).unwrap_err().fault, Fault::Unwritten);
    assert_eq!(device.write(buffer, &[0; 8]).unwrap_err().fault, Fault::OutOfBounds);

    let module = device.load(&module("", "ld.global.u16 %h0, [%buffer];")).unwrap();
    let launch = |device: &mut Device| {
        device.launch(module.kernel("k").unwrap(), Launch::new([1; 3], [1; 3]), &[bytes_of(&buffer)]).unwrap_err().fault
    };
    assert_eq!(launch(device), Fault::Unwritten);
    device.free(buffer).unwrap();
    assert_eq!(launch(device), Fault::OutOfBounds);
    assert_eq!(device.free(buffer).unwrap_err().fault, Fault::InvalidValue);
}

#[test]
fn races() {
    let written = format!("{TILE} st.shared.u32 [%r0], %t;");
    assert_fault(Fault::Race, 1, &written, "ld.shared.u32 %r1, [tile];");
    assert_fault(Fault::Race, 32, &format!("{written} bar.warp.sync -1;"), "ld.shared.u32 %r1, [tile];");
    assert_fault(Fault::Race, 1, TILE, "st.shared.u32 [tile], %t;");
    assert_fault(
        Fault::Race,
        0,
        &format!("{written} bar.sync 0; ld.shared.u32 %r1, [tile];"),
        "st.shared.u32 [%r0], 9;",
    );
    assert_fault(Fault::Race, 1, &written, "red.shared.add.u32 [tile], 1;");
    let twice = format!("{TILE} setp.eq.u32 %p0, %t, 0; @%p0 st.shared.u32 [tile], 5;");
    assert_fault(Fault::Race, 1, &twice, "st.shared.u32 [tile], 7;");
    let counted = format!("{written} bar.sync 0; red.shared.add.u32 [tile], 1;");
    assert_fault(Fault::Race, 0, &counted, "ld.shared.u32 %r1, [tile];");
}

#[test]
fn ordered_or_identical_accesses_do_not_race() {
    let in_warp = "st.shared.u32 [%r0], %t; bar.warp.sync -1; xor.b32 %r0, %r0, 4; ld.shared.u32 %r1, [%r0];";
    assert_eq!(run(64, &format!("{TILE} {in_warp} st.global.u32 [%mine], %r1;")).unwrap()[32..34], [33, 32]);
    let in_block =
        "st.shared.u32 [tile], 5; bar.sync 0; st.shared.u32 [tile], 7; bar.sync 0; ld.shared.u32 %r1, [tile];";
    assert_eq!(run(64, &format!("{TILE} {in_block} st.global.u32 [%mine], %r1;")).unwrap(), [7; 64]);
}

#[test]
fn divergent_barriers() {
    assert_fault(Fault::DivergentBarrier, 0, "setp.lt.u32 %p0, %t, 40;", "@%p0 bar.sync 0;");
    assert_fault(Fault::DivergentBarrier, 0, "setp.lt.u32 %p0, %t, 32;", "@%p0 bar.sync 0;\n@!%p0 bar.sync 0;");
    let half_shuffles = "@%p0 shfl.sync.bfly.b32 %r1, %t, 1, 31, -1;\nbar.sync 0;";
    assert_fault(Fault::DivergentBarrier, 0, "setp.lt.u32 %p0, %t, 16;", half_shuffles);
    assert_fault(Fault::DivergentBarrier, 16, "", "shfl.sync.bfly.b32 %r1, %t, 1, 31, 0xffff;");
}

#[test]
fn non_coherent_loads_of_what_the_launch_writes() {
    assert_fault(Fault::ReadOnly, 0, "st.global.u32 [%mine], 1;", "ld.global.nc.u32 %r1, [%mine];");
    assert_fault(Fault::ReadOnly, 0, "ld.global.nc.u32 %r1, [%mine];", "st.global.u32 [%mine], 1;");
    assert_eq!(run(1, "ld.global.nc.u8 %h0, [%mine]; st.global.u8 [%mine+1], 1;").unwrap(), [256]);

    let device = &mut Device::new(Arch::SM_90);
    let buffer = upload(device, &[0u32]);
    for body in ["st.global.u32 [%mine], 1;", "ld.global.nc.u32 %r1, [%mine];", "st.global.u32 [%mine], 2;"] {
        let module = device.load(&module("", body)).unwrap();
        device.launch(module.kernel("k").unwrap(), Launch::new([1; 3], [1; 3]), &[bytes_of(&buffer)]).unwrap();
    }
    assert_eq!(download::<u32>(device, buffer, 1), [2]);
}

#[test]
fn trap() {
    assert_fault(Fault::Trap, 41, "setp.gt.u32 %p0, %t, 40;", "@%p0 trap;");
}

#[test]
fn launches_past_the_limits() {
    let fault = |directive: &str, shape| {
        let ptx = module("", "").replace("pointer) {", &format!("pointer) {directive} {{"));
        run_shaped(&ptx, shape, 1).err().map(|error| error.fault)
    };
    let shared = |dynamic_shared_bytes, dynamic_shared_limit| Launch {
        dynamic_shared_bytes,
        dynamic_shared_limit,
        ..Launch::new([1; 3], [1; 3])
    };
    for (directive, shape) in [
        ("", Launch::new([0, 1, 1], [1; 3])),
        ("", Launch::new([1, 65536, 1], [1; 3])),
        ("", Launch::new([1; 3], [1, 1, 65])),
        ("", Launch::new([1; 3], [33, 32, 1])),
        (".reqntid 128", Launch::new([1; 3], [64, 2, 1])),
        (".maxntid 64, 1, 1 .minnctapersm 2", Launch::new([1; 3], [65, 1, 1])),
        ("", shared((48 << 10) + 1, None)),
        ("", shared(228 << 10, Some(228 << 10))),
    ] {
        assert_eq!(fault(directive, shape), Some(Fault::InvalidLaunch), "{directive} {shape:?}");
    }
    assert_eq!(fault(".maxntid 64", Launch::new([1; 3], [8, 8, 1])), None);
    assert_eq!(fault("", shared(227 << 10, Some(227 << 10))), None);
}

#[test]
fn unknown_instructions_fail_even_if_never_reached() {
    for instruction in ["frobnicate.b32 %r0, %r1;", "add.wild.s32 %r0, %r1, %r2;", "ld.global.v4.b64 {%d0}, [%d1];"] {
        let error = run(1, &format!("ret;\n{instruction}")).unwrap_err();
        assert_eq!(error.fault, Fault::UnknownInstruction);
        assert!(error.to_string().ends_with(&format!("(kernel k, PTX line {})", BODY_LINE + 1)), "{error}");
    }
}

#[test]
fn invalid_modules() {
    for body in
        ["add.s32 %r0, %r1;", "mov.b32 %r4, 0;", "bra NOWHERE;", "add.s64 %d0, %r0, 1;", ".shared .b8 s[49153];"]
    {
        assert_eq!(run(1, body).unwrap_err().fault, Fault::InvalidPtx, "{body}");
    }
    let fault = |arch, ptx: &str| Device::new(arch).load(ptx).err().map(|error| error.fault);
    let ptx = module("", "");
    assert_eq!(fault(Arch::SM_89, &ptx), Some(Fault::UnsupportedTarget));
    assert_eq!(fault(Arch::SM_89, &ptx.replace("sm_90a", "sm_90")), Some(Fault::UnsupportedTarget));
    assert_eq!(fault(Arch::SM_90, &ptx), None);
    assert_eq!(fault(Arch::SM_90, &ptx.replace("8.0", "9.9")), Some(Fault::UnsupportedVersion));
}

#[test]
fn instructions_need_their_target() {
    for (instruction, lacking, having) in [
        ("cp.async.wait_all;", "sm_75", "sm_80"),
        ("cvt.rna.tf32.f32 %r0, %r1;", "sm_75", "sm_80"),
        ("add.rn.bf16x2 %r0, %r1, %r2;", "sm_89", "sm_90"),
        ("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%r0], {%r1};", "sm_89", "sm_90"),
        ("fence.proxy.async;", "sm_89", "sm_90"),
        ("wgmma.fence.sync.aligned;", "sm_90", "sm_90a"),
    ] {
        let load = |target| Device::new(Arch::SM_90).load(&module("", instruction).replace("sm_90a", target));
        let faults = [lacking, having].map(|target| load(target).err().map(|error| error.fault));
        assert_eq!(faults, [Some(Fault::UnsupportedTarget), None], "{instruction}");
    }
}

#[test]
fn dynamic_shared_memory_after_a_variable_is_aligned_only_as_declared() {
    let alignment = |align: u32, before: &str| {
        let declaration = format!(".extern .shared .align {align} .b8 rest[];");
        let ptx = module(&declaration, &format!("{before} mov.u32 %r1, rest; st.global.u32 [%buffer], %r1;"));
        1 << run_shaped(&ptx, Launch::new([1; 3], [1; 3]), 1).unwrap()[0].trailing_zeros()
    };
    assert_eq!([alignment(16, ""), alignment(16, TILE), alignment(1024, TILE)], [1024, 16, 1024]);
}

#[test]
fn truncated_text_is_an_error() {
    let ptx = crate::witness::VECTOR_ADD.trim_end();
    for end in ptx.find("vector_add").unwrap()..ptx.len() {
        assert!(Device::new(Arch::SM_90).load(&ptx[..end]).is_err());
    }
}
