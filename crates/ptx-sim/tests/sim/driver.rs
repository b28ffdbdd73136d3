//! The built library, loaded as `libcuda.so` by `cudarc`.

use cudarc::driver::sys::{CUdevice_attribute, CUevent_flags, CUfunction_attribute, CUresult};
use cudarc::driver::{CudaContext, DriverError, LaunchConfig, PushKernelArg};
use ptx_sim::stderr_with_driver;

use crate::harness::module;
use crate::witness::VECTOR_ADD;

#[test]
fn cudarc_drives_the_library() {
    let Some(stderr) = stderr_with_driver(&[("PTX_SIM_ARCH", "sm_86")], || client().unwrap()) else { return };
    let fault = "ptx-sim: cuLaunchKernel: out-of-bounds access: 4 bytes at offset 12 of a 12-byte global allocation \
                 (kernel vector_add, block [0, 0, 0], thread [0, 0, 0], PTX line 50)";
    assert!(stderr.contains(fault), "{stderr}");
    assert_eq!(stderr.lines().count(), 5, "one line for each failed call: {stderr}");
}

#[test]
#[expect(unsafe_code, reason = "cudarc's launches are unsafe")]
fn counters_cover_copies_and_matrix_loads() {
    // Rows 32 bytes apart use half of each sector, and take two passes in each quarter of the warp.
    let body = ".shared .align 16 .b8 tile[1024]; mov.u32 %r0, tile; mad.lo.u32 %r0, %t, 32, %r0;
                mad.wide.u32 %d0, %t, 32, %buffer; cp.async.cg.shared.global [%r0], [%d0], 16; cp.async.wait_all;
                ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r1, %r2}, [%r0];";
    let launch = || {
        let context = CudaContext::new(0)?;
        let (stream, function) =
            (context.default_stream(), context.load_module(module("", body).into())?.load_function("k")?);
        let shape = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (32, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: the argument matches the kernel's parameter, and the simulator checks every access.
        unsafe { stream.launch_builder(&function).arg(&stream.alloc_zeros::<u8>(1024)?).launch(shape) }
    };
    let settings = [("PTX_SIM_COUNTERS", "1")];
    let Some(stderr) = stderr_with_driver(&settings, || _ = launch().unwrap()) else { return };
    let counters = "global_bytes=512 global_sectors=32 wasted_sectors=16 shared_accesses=2 bank_conflicts=6";
    assert_eq!(stderr, format!("ptx-sim: launch k {counters}\n"));
}

fn code<T>(result: Result<T, DriverError>) -> CUresult {
    result.map_or_else(|error| error.0, |_| CUresult::CUDA_SUCCESS)
}

#[expect(unsafe_code, reason = "cudarc's launches and uninitialised allocations are unsafe")]
fn client() -> Result<(), DriverError> {
    let context = CudaContext::new(0)?;
    assert_eq!(context.name()?, "ptx-sim (simulator, not a GPU)");
    assert_eq!(context.compute_capability()?, (8, 6));
    assert_eq!(context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?, 72);
    let too_new = context.load_module(VECTOR_ADD.replace("sm_80", "sm_90").into()).unwrap_err();
    assert_eq!(too_new.error_name()?, c"CUDA_ERROR_INVALID_PTX");

    let function = context.load_module(VECTOR_ADD.into())?.load_function("vector_add")?;
    assert_eq!(function.max_threads_per_block()?, 128);
    let opt_in =
        |bytes| function.set_attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
    assert_eq!(code(opt_in(100 << 10)), CUresult::CUDA_ERROR_INVALID_VALUE);
    opt_in(99 << 10)?;

    for stream in [context.default_stream(), context.new_stream()?] {
        let x = stream.clone_htod(&[1f32, 2.0, 3.0])?;
        let (y, mut out) = (stream.clone_dtod(&x)?, stream.alloc_zeros::<f32>(3)?);
        let mut add = |n: u32| {
            let shape = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (128, 1, 1), shared_mem_bytes: 99 << 10 };
            // SAFETY: the arguments match the kernel's parameters, and the simulator checks every access.
            unsafe {
                stream
                    .launch_builder(&function)
                    .arg(&x)
                    .arg(&y)
                    .arg(&mut out)
                    .arg(&n)
                    .arg(&0u64)
                    .arg(&0u64)
                    .launch(shape)
            }
        };
        let start = stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT))?;
        add(2)?;
        assert!(start.elapsed_ms(&stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT))?)? >= 0.0);
        if !stream.cu_stream().is_null() {
            assert_eq!(code(add(4)), CUresult::CUDA_ERROR_ILLEGAL_ADDRESS);
        }
        stream.synchronize()?;
        assert_eq!(stream.clone_dtoh(&out)?, [2.0, 4.0, 0.0]);
    }

    let stream = context.default_stream();
    assert_eq!(code(stream.alloc_zeros::<u8>(9 << 30)), CUresult::CUDA_ERROR_OUT_OF_MEMORY);
    // SAFETY: the simulator refuses to copy the unwritten bytes.
    assert_eq!(code(stream.clone_dtoh(&unsafe { stream.alloc::<u8>(5) }?)), CUresult::CUDA_ERROR_INVALID_VALUE);
    assert_eq!(context.mem_get_info()?, (8 << 30, 8 << 30));
    context.synchronize()
}
