//! The same work on the host and, through the driver's interface, on the simulator.

#![expect(unsafe_code, reason = "launching a kernel is unsafe")]

use std::sync::Arc;

use hlo_runtime::{Buffer, Cuda, Device, Kernel, LaunchShape, RuntimeError};

/// Each block adds its number to its own byte.
const PTX: &str = "
.version 8.0
.target sm_80
.address_size 64
.visible .entry add_index(.param .u64 data) {
    .reg .b16 %h<2>; .reg .b32 %r<1>; .reg .b64 %d<2>;
    ld.param.u64 %d0, [data];
    cvta.to.global.u64 %d0, %d0;
    mov.u32 %r0, %ctaid.x;
    cvt.u64.u32 %d1, %r0;
    add.u64 %d0, %d0, %d1;
    ld.global.u8 %h0, [%d0];
    cvt.u16.u32 %h1, %r0;
    add.u16 %h0, %h0, %h1;
    st.global.u8 [%d0], %h0;
    ret;
}";

unsafe extern "C" fn add_index(buffers: *const *mut u8, task: i64) {
    // SAFETY: the one buffer has a byte for each task.
    unsafe {
        assert!((*buffers).addr().is_multiple_of(64));
        let byte = (*buffers).offset(task as isize);
        *byte = (*byte).wrapping_add(task as u8);
    }
}

fn filled(device: &Device, data: &[u8]) -> Buffer {
    let mut buffer = device.allocate(data.len()).unwrap();
    device.upload(&mut buffer, data).unwrap();
    buffer
}

fn each_task_runs_once(device: &Device, kernel: &Kernel, tasks: usize) {
    let buffer = filled(device, &vec![1; tasks]);
    for _ in 0..3 {
        // SAFETY: the buffer has a byte for each task.
        unsafe { device.launch(kernel, [&buffer]) }.unwrap();
    }
    let (copy, mut result) = (filled(device, &vec![7; tasks + 1]), vec![0; tasks + 1]);
    // SAFETY: these are two buffers of this thread's.
    unsafe { device.copy((&copy).into(), (&buffer).into()) }.unwrap();
    device.download(&mut result, &copy).unwrap();
    assert!(result.into_iter().eq((0..tasks).map(|task| (1 + 3 * task) as u8).chain([7])), "{tasks} tasks");
}

fn mistakes_are_errors(device: &Device) {
    for bytes in [1 << 60, usize::MAX / 2] {
        assert!(matches!(device.allocate(bytes), Err(RuntimeError::OutOfMemory { .. })));
    }
    let (mut small, large) = (filled(device, &[0; 2]), filled(device, &[0; 3]));
    let too_small = Err(RuntimeError::BufferTooSmall { bytes: 3, capacity: 2 });
    assert_eq!(device.upload(&mut small, &[0; 3]), too_small);
    assert_eq!(device.download(&mut [0; 3], &small), too_small);
    // SAFETY: these are two buffers of this thread's.
    assert_eq!(unsafe { device.copy((&small).into(), (&large).into()) }, too_small);
}

#[test]
fn the_host_runs_each_task_once_from_any_thread() {
    let sweep = || {
        for tasks in (0..200).chain([4099, (2 << 20) + 1]) {
            each_task_runs_once(&Device::Host, &Kernel::host(add_index, tasks as u64, Arc::new(())), tasks);
        }
    };
    sweep();
    for threads in [1, 7] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| rayon::join(sweep, sweep));
    }
    mistakes_are_errors(&Device::Host);
}

#[test]
fn cuda_runs_on_the_simulator() {
    ptx_sim::with_driver("sm_89", on_the_simulator);
}

fn on_the_simulator() {
    let cuda = Cuda::open().unwrap();
    assert_eq!(cuda.compute_capability(), (8, 9));
    let (device, module) = (Device::Cuda(cuda.clone()), cuda.load("example", PTX).unwrap());
    assert_eq!(device.name(), "ptx-sim (simulator, not a GPU)");
    let shape = |blocks| LaunchShape { grid: [blocks, 1, 1], block: [1; 3], dynamic_shared_bytes: 64 << 10 };
    for tasks in [0, 1, 300] {
        let kernel = module.kernel("add_index", shape(tasks)).unwrap().into();
        std::thread::scope(|scope| drop(scope.spawn(|| each_task_runs_once(&device, &kernel, tasks as usize))));
    }
    mistakes_are_errors(&device);
    assert_eq!(Device::Host.upload(&mut filled(&device, &[0]), &[0]), Err(RuntimeError::WrongDevice));

    let message = |error: Option<RuntimeError>| error.unwrap().to_string();
    let invalid = message(cuda.load("broken", &PTX.replace("add.u16", "frob.u16")).err());
    assert!(invalid.contains("`broken`") && invalid.contains("frob"), "{invalid}");
    assert!(message(module.kernel("absent", shape(1)).err()).contains("`absent`"));
    let (kernel, short) = (module.kernel("add_index", shape(3)).unwrap().into(), filled(&device, &[0; 2]));
    // SAFETY: the simulator stops the access that is out of bounds.
    let fault = message(unsafe { device.launch(&kernel, [&short]) }.err());
    assert!(fault.starts_with("kernel `add_index` failed") && fault.contains("ILLEGAL_ADDRESS"), "{fault}");
}

#[test]
fn a_graph_runs_only_when_it_is_replayed() {
    ptx_sim::with_driver("sm_90", || {
        let cuda = Cuda::open().unwrap();
        let shape = LaunchShape { grid: [3, 1, 1], block: [1; 3], dynamic_shared_bytes: 0 };
        let kernel = cuda.load("example", PTX).unwrap().kernel("add_index", shape).unwrap().into();
        let device = Device::Cuda(cuda.clone());
        let (buffer, copy, mut result) = (filled(&device, &[0; 3]), filled(&device, &[9; 3]), [0; 3]);
        let work = |recorder: &Cuda| {
            let recorder = Device::Cuda(recorder.clone());
            // SAFETY: the buffer has a byte for each block.
            unsafe { recorder.launch(&kernel, [&buffer]) }?;
            // SAFETY: these are two buffers of this thread's.
            unsafe { recorder.copy((&copy).into(), (&buffer).into()) }
        };
        let mut graph = cuda.record(work).unwrap();
        for expected in [[9; 3], [0, 1, 2], [0, 2, 4]] {
            device.download(&mut result, &copy).unwrap();
            assert_eq!(result, expected);
            // SAFETY: the kernel and both buffers are alive.
            unsafe { graph.replay() }.unwrap();
        }
        let waiting = cuda.record(|recorder| Device::Cuda(recorder.clone()).synchronize()).err().unwrap().to_string();
        assert!(waiting.contains("STREAM_CAPTURE_UNSUPPORTED"), "{waiting}");
        device.synchronize().unwrap();
    });
}

#[test]
fn another_thread_may_use_the_device_while_a_graph_is_recorded() {
    ptx_sim::with_driver("sm_90", || {
        let cuda = Cuda::open().unwrap();
        let other = || Device::Cuda(Cuda::open()?).allocate(1).map(drop);
        cuda.record(|_| std::thread::spawn(other).join().unwrap()).unwrap();
        assert!(cuda.record(|recorder| Device::Cuda(recorder.clone()).allocate(1).map(drop)).is_err());
    });
}

#[test]
fn an_upload_has_read_its_data_when_it_returns() {
    ptx_sim::with_driver("sm_90", || {
        let (device, mut data) = (Device::Cuda(Cuda::open().unwrap()), [1, 2, 3]);
        let buffer = filled(&device, &data);
        std::hint::black_box(&mut data).fill(0);
        device.download(&mut data, &buffer).unwrap();
        assert_eq!(data, [1, 2, 3]);
    });
}
