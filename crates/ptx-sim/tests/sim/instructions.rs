//! The results of single instructions at their edges.

use ptx_sim::Launch;

use crate::harness::{module, run_on, run_shaped};

/// Each case leaves its result in `%h0`, `%r0`, `%d0` or `%p0`: whichever it mentions last.
#[track_caller]
fn check(cases: &[(&str, u64)]) {
    for &(code, expected) in cases {
        let stores = [
            ("%h0", "st.global.b16 [%buffer], %h0;"),
            ("%r0", "st.global.b32 [%buffer], %r0;"),
            ("%d0", "st.global.b64 [%buffer], %d0;"),
            ("%p0", "@%p0 st.global.b32 [%buffer], 1;"),
        ];
        let (_, store) = stores.iter().max_by_key(|(register, _)| code.rfind(register)).unwrap();
        let words = run_shaped(&module("", &format!("{code}; {store}")), Launch::new([1; 3], [1; 3]), 2).unwrap();
        let result = u64::from(words[1]) << 32 | u64::from(words[0]);
        assert_eq!(result, expected, "`{code}` gave {result:#x}");
    }
}

#[test]
fn integers() {
    check(&[
        ("mul.hi.s16 %h0, -3, 18725", 0xffff),
        ("mul.hi.u32 %r0, -1, -1", 0xffff_fffe),
        ("mul.hi.u64 %d0, -1, -1", u64::MAX - 1),
        ("mul.hi.s64 %d0, -1, 5", u64::MAX),
        ("mul.wide.s32 %d0, -2, 3", -6i64 as u64),
        ("mad.wide.u32 %d0, -1, 2, 1", 0x1_ffff_ffff),
        ("mad.wide.u16 %r0, -1, 2, 1", 0x1_ffff),
        ("div.s32 %r0, -7, 2", -3i32 as u32 as u64),
        ("div.s32 %r0, 0x80000000, -1", 0x8000_0000),
        ("div.u16 %h0, 7, 0", 0xffff),
        ("rem.s64 %d0, -7, 2", u64::MAX),
        ("abs.s16 %h0, -5", 5),
        ("min.s16 %h0, -5, 1", 0xfffb),
        ("min.u16 %h0, -5, 1", 1),
        ("add.sat.s32 %r0, 0x7fffffff, 1", 0x7fff_ffff),
        ("add.s16x2 %r0, 0x0001ffff, 0x00010001", 0x2_0000),
        ("add.cc.s64 %d1, -1, 1; addc.cc.s64 %d0, 2, 3", 6),
        ("sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 3", 1),
        ("add.u32 %r1, 0xffffffff, 2; cvt.u64.u32 %d0, %r1", 1),
    ]);
}

#[test]
fn inputs_of_matrix_instructions() {
    check(&[
        ("cvt.rna.tf32.f32 %r0, 0fBF801000", 0xbf80_2000),
        ("cvt.rna.tf32.f32 %r0, 0f3F800FFF", 0x3f80_0000),
        ("cvt.rn.tf32.f32 %r0, 0f3F801000", 0x3f80_0000),
        ("cvt.rn.tf32.f32 %r0, 0f3F803000", 0x3f80_4000),
        ("cvt.rz.tf32.f32 %r0, 0f3F803FFF", 0x3f80_2000),
        ("cvt.rna.tf32.f32 %r0, 0f7F7FFFFF", 0x7f80_0000),
        ("cvt.rna.satfinite.tf32.f32 %r0, 0fFF800000", 0xff7f_e000),
        ("cvt.rna.tf32.f32 %r0, 0f7F800001", 0x7fff_e000),
        ("cvt.rn.f16x2.f32 %r1, 1.0, -2.0; fma.rn.f16x2 %r0, %r1, %r1, %r1", 0x4000_4000),
        ("cvt.rn.bf16x2.f32 %r1, 1.0, -2.0; mul.rn.bf16x2 %r0, %r1, %r1", 0x3f80_4080),
    ]);
}

#[test]
fn bits() {
    check(&[
        ("shl.b32 %r0, 1, 32", 0),
        ("shl.b64 %d0, 1, 64", 0),
        ("shr.u16 %h0, -1, 15", 1),
        ("shr.s32 %r0, 0x80000000, 99", 0xffff_ffff),
        ("shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3),
        ("shf.r.clamp.b32 %r0, 1, 2, 33", 2),
        ("bfe.s32 %r0, 0xf00, 8, 4", 0xffff_ffff),
        ("bfe.u32 %r0, -1, 28, 8", 15),
        ("bfe.s32 %r0, -1, 3, 0", 0),
        ("bfi.b32 %r0, 0xab, -1, 4, 4", 0xffff_ffbf),
        ("prmt.b32 %r0, 0x80332211, 0x55, 0xb340U", 0xff80_5511),
        ("popc.b64 %r0, -1", 64),
        ("clz.b32 %r0, 0", 32),
        ("brev.b32 %r0, 6", 0x6000_0000),
        ("bfind.s32 %r0, -5", 2),
        ("lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1a", 0x1a),
        ("mov.pred %p1, -1; not.pred %p0, %p1", 0),
        ("mov.b32 %r0, {-1, 2}", 0x2_ffff),
        ("{ .reg .b32 tmp; mov.b64 {tmp, _}, 0x500070009; mov.b32 {_, %h1}, tmp; } mov.b16 %h0, %h1", 7),
        ("mov.b32 %r1, 1; { .reg .b32 %r1; mov.b32 %r1, 2; } mov.b32 %r0, %r1", 1),
    ]);
}

#[test]
fn floats() {
    check(&[
        ("add.rp.f32 %r0, 1.0, 1.0e-30", 0x3f80_0001),
        ("sub.rm.f32 %r0, 1.0, 1.0", 0x8000_0000),
        ("add.rz.f64 %d0, 1.0, -1.0e-300", 0x3fef_ffff_ffff_ffff),
        ("sqrt.rz.f64 %d0, 2.0", 0x3ff6_a09e_667f_3bcc),
        ("sqrt.rp.f32 %r0, 2.0", 0x3fb5_04f4),
        ("mul.ftz.f32 %r0, 0f80000001, 1.0e30", 0x8000_0000),
        ("add.sat.f32 %r0, 0.75, 0.5", 0x3f80_0000),
        ("div.rn.f32 %r0, 0.0, 0.0", 0x7fff_ffff),
        ("add.rn.f32 %r0, 0fFFC00001, 1.0", 0x7fff_ffff),
        ("neg.f32 %r0, 0f7FC00000", 0x7fff_ffff),
        ("abs.f64 %d0, 0dFFF8000000000001", 0xfff8_0000_0000_0001),
        ("min.f32 %r0, 0.0, -0.0", 0x8000_0000),
        ("max.f32 %r0, 0fFFC00000, -1.0", 0xbf80_0000),
        ("max.NaN.f32 %r0, 1.0, 0f7FC00000", 0x7fff_ffff),
        ("copysign.f32 %r0, -1.0, 2.0", 0xc000_0000),
        ("ex2.approx.ftz.f32 %r0, -130.0", 0),
        ("lg2.approx.f32 %r0, 4.0", 0x4000_0000),
        ("rsqrt.approx.f64 %d0, 0.25", 0x4000_0000_0000_0000),
        ("mov.b32 %r1, 0x40003c00; add.rn.f16x2 %r0, %r1, %r1", 0x4400_4000),
        ("mov.b32 %r1, 0xbf803f80; neg.bf16x2 %r0, %r1", 0x3f80_bf80),
    ]);
}

#[test]
fn conversions() {
    check(&[
        ("cvt.s32.s8 %r0, 0x180", 0xffff_ff80),
        ("cvt.s8.s32 %h0, 0x180", 0xff80),
        ("cvt.sat.u8.s32 %h0, -4", 0),
        ("cvt.rni.s32.f32 %r0, 2.5", 2),
        ("cvt.rmi.s16.f32 %h0, -1.0e9", 0x8000),
        ("cvt.rzi.u64.f64 %d0, 1.0e30", u64::MAX),
        ("cvt.rzi.s32.f32 %r0, 0f7FC00000", 0),
        ("cvt.rzi.s64.f32 %d0, 0f7FC00000", 1 << 63),
        ("cvt.rpi.f32.f32 %r0, -0.5", 0x8000_0000),
        ("cvt.rn.f16.f32 %h0, 65520.0", 0x7c00),
        ("cvt.rz.f16.f32 %h0, 1.0e9", 0x7bff),
        ("cvt.rn.bf16.f32 %h0, 0f3F818000", 0x3f82),
        ("cvt.rn.bf16.f32 %h0, 0fFF800001", 0x7fff),
        ("cvt.rn.bf16x2.f32 %r0, 1.0, 2.0", 0x3f80_4000),
        ("mov.b16 %h1, 1; cvt.f32.f16 %r0, %h1", 0x3380_0000),
        ("mov.b16 %h1, 0xbf80; cvt.f32.bf16 %r0, %h1", 0xbf80_0000),
    ]);
}

#[test]
fn comparisons() {
    check(&[
        ("setp.lt.s16 %p0, -1, 0", 1),
        ("setp.lo.u32 %p0, -1, 0", 0),
        ("setp.ne.f32 %p0, 0f7FC00000, 1.0", 0),
        ("setp.neu.f32 %p0, 0f7FC00000, 1.0", 1),
        ("setp.nan.f64 %p0, 1.0, 1.0", 0),
        ("setp.eq.ftz.f32 %p0, 0f00000001, 0.0", 1),
        ("mov.pred %p2, 0; setp.gt.and.s32 %p1|%p0, 1, 2, !%p2", 1),
        ("mov.b32 %r1, 0x3c000000; mov.b32 %r2, 0; setp.gt.f16x2 %p1|%p0, %r1, %r2", 1),
        ("set.le.u32.s32 %r0, 1, 1", 0xffff_ffff),
        ("set.le.f32.f64 %r0, 1.0, 2.0", 0x3f80_0000),
        ("testp.infinite.f32 %p0, 0fFF800000", 1),
    ]);
}

#[test]
fn approximations_err_as_far_as_their_bounds_on_both_sides() {
    type Function = fn(f64) -> f64;
    type Error = fn(f64, f64) -> f64;
    let relative = |found: f64, exact: f64| found / exact - 1.0;
    let absolute = |found: f64, exact: f64| found - exact;
    let cases: [(&str, &str, Function, Error, f64); 7] = [
        ("ex2.approx.ftz", "f32", f64::exp2, relative, -22.0),
        ("rcp.approx", "f32", f64::recip, relative, -23.0),
        ("tanh.approx", "f32", f64::tanh, relative, -11.0),
        ("ex2.approx", "f16x2", f64::exp2, relative, -9.9),
        ("ex2.approx.ftz", "bf16x2", f64::exp2, relative, -7.0),
        ("tanh.approx", "f16x2", f64::tanh, absolute, -10.987),
        ("tanh.approx", "bf16x2", f64::tanh, absolute, -8.0),
    ];
    let arguments = Vec::from_iter((1..=128).map(|at| at as f32 / 64.0));
    for (opcode, ty, function, error, power) in cases {
        let code = match ty.strip_suffix("x2") {
            None => format!("{opcode}.f32 %r0, %r0;"),
            Some(half) => format!(
                "cvt.rn.{ty}.f32 %r0, %r0, %r0; {opcode}.{ty} %r0, %r0; mov.b32 {{%h0, %h1}}, %r0; cvt.f32.{half} %r0, %h1;"
            ),
        };
        let ptx = module("", &format!("ld.global.f32 %r0, [%mine]; {code} st.global.f32 [%mine], %r0;"));
        let results = run_on(&ptx, Launch::new([1; 3], [128, 1, 1]), bytemuck::cast_slice(&arguments)).unwrap();
        let pairs = results.iter().zip(&arguments);
        let errors = pairs.map(|(bits, x)| error(f32::from_bits(*bits).into(), function((*x).into())) / power.exp2());
        let (least, most) = errors.fold((0f64, 0f64), |(least, most), error| (least.min(error), most.max(error)));
        assert!((0.7..=1.0).contains(&-least) && (0.7..=1.0).contains(&most), "{opcode}.{ty}: {least} to {most}");
    }
}
