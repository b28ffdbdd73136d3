//! What the compiled text and objects hold.

use hlo_kernel::ir::{Kernel, Prim, Space, Unary};
use hlo_kernel::{Builder, Caching};
use hlo_llvm::{HostCode, Processor, symbol};
use hlo_target::{GpuArch, Target};

/// Rounds 1024 floats down.
fn floor() -> Kernel {
    let k = Builder::default();
    let [from, to] = [Space::Input, Space::Output].map(|space| k.buffer(space, Prim::F32, 1024));
    let offset = (k.block(Prim::I32) * 128 + k.thread(Prim::I32)) * 4;
    let bias = k.load(k.table(Prim::F32, &[0, 1]), k.block(Prim::I32));
    k.store_as(Caching::Streaming, to, offset, (k.load_run(from, offset, 4, 4) + bias).unary(Unary::Floor), 4);
    k.fence();
    k.finish(2, 128)
}

#[test]
fn symbols_are_plain_and_distinct() {
    assert_eq!(["row_1", "a.b", "a$2Eb", "é"].map(symbol), ["hlo_row_1", "hlo_a$2Eb", "hlo_a$242Eb", "hlo_$C3$A9"]);
}

#[test]
fn kernels_share_one_ptx_file_with_wide_accesses() {
    let (kernel, symbols) = (floor(), ["fusion.1", "fusion 1"].map(symbol));
    let ptx = hlo_llvm::ptx(&symbols.each_ref().map(|symbol| (symbol, &kernel)), GpuArch::Sm90).unwrap();
    let counts = [".version", ".entry", ".reqntid 128", "ld.global.nc.v4", "st.global.v4", ".func"];
    assert_eq!(counts.map(|text| ptx.matches(text).count()), [1, 2, 2, 2, 2, 0], "{ptx}");
    let module = ptx_sim::Device::new(ptx_sim::Arch::SM_90).load(&ptx).unwrap();
    assert!(symbols.iter().all(|symbol| module.kernel(symbol).is_ok()));
}

#[test]
fn the_host_streams_and_knows_the_range_of_its_tasks() {
    let text = hlo_llvm::llvm_ir(&[("hlo_floor", &floor())], Target::host()).unwrap();
    assert!(["!nontemporal", "sfence", "range(i64 0, 2)"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn host_code_has_a_function_for_each_kernel() {
    let kernel = floor();
    assert_eq!(hlo_llvm::host(&[("hlo_a", &kernel), ("hlo_b", &kernel)]).unwrap().functions().len(), 2);
    assert!(hlo_llvm::host(&[("hlo_a", &kernel), ("hlo_a", &kernel)]).is_err());
}

#[test]
#[expect(unsafe_code, reason = "loading object code is unsafe")]
fn an_undefined_symbol_is_an_error() {
    let baseline = Processor { name: "x86-64".into(), features: String::new() };
    let mut object = hlo_llvm::objects(&[("hlo_a", &floor())], &baseline).unwrap().remove(0);
    let name = object.windows(6).position(|bytes| bytes == b"floorf").expect("SSE2 cannot round");
    object[name] = b'q';
    // SAFETY: the object is still well formed.
    let error = unsafe { HostCode::load([("hlo_a", object.as_slice())]) }.unwrap_err();
    assert!(error.to_string().contains("qloorf"), "{error}");
}
