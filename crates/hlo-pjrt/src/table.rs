//! The entries of the C API, in the order of its header.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{Args, CountFirst, Handle, Query, Slice, Text};
use crate::buffer::{self, Buffer};
use crate::client::{self, DEVICES, MEMORIES, MEMORY_KIND};
use crate::error::{self, Code, Error, Result, boundary};
use crate::event;
use crate::executable::{self, Executable, Loaded};

/// The major and the minor version whose entries these are.
const VERSION: [i32; 2] = [0, 54];
/// A later caller may reach for entries past ours without asking the version.
const LATER_ENTRIES: usize = 256;

type Entry = unsafe extern "C" fn(*mut c_void) -> *mut Error;

#[repr(C)]
struct Api {
    version: Args<[i32; 2]>,
    entries: [Entry; ENTRIES.len()],
    later: [Entry; LATER_ENTRIES],
}

// SAFETY: its only pointers are null, or to functions.
unsafe impl Sync for Args<Api> {}

/// What `GetPjrtApi` gives.
pub fn api() -> *const c_void {
    static API: Args<Api> = Args {
        struct_size: size_of::<Args<Api>>() - size_of::<[Entry; LATER_ENTRIES]>(),
        ..Args::new(Api {
            version: Args::new(VERSION),
            entries: *ENTRIES.first_chunk().expect("the lengths are the same"),
            later: [entry!("a call that is newer than version 0.54 of its API"); LATER_ENTRIES],
        })
    };
    (&raw const API).cast()
}

/// A function of the C API that does `$call`, or that says that `$name` is lacking.
macro_rules! entry {
    ($name:expr, $call:expr) => {{
        unsafe extern "C" fn entry(args: *mut c_void) -> *mut Error {
            let call = $call;
            // SAFETY: the caller passes the arguments of this entry, whose fields `call` declares.
            unsafe { boundary(args.cast(), call) }
        }
        entry
    }};
    ($name:expr) => {
        entry!($name, |_: &mut ()| Err(Error::new(
            Code::Unimplemented,
            concat!("the PJRT plugin of hlo-opt lacks ", $name)
        )))
    };
}
use entry;

macro_rules! entries {
    ($($name:ident $(=> $call:expr)?,)*) => {
        const ENTRIES: &[Entry] = &[$(entry!(concat!("PJRT_", stringify!($name)) $(, $call)?),)*];
    };
}

fn nothing(_: &mut ()) -> Result {
    Ok(())
}

/// The same for any subject.
fn always<A>(answer: A) -> impl FnOnce(&mut Query<(), A>) -> Result {
    ask(|()| answer)
}

fn ask<S, A>(answer: impl FnOnce(&S) -> A) -> impl FnOnce(&mut Query<S, A>) -> Result {
    try_ask(|subject| Ok(answer(subject)))
}

fn try_ask<S, A>(answer: impl FnOnce(&S) -> Result<A>) -> impl FnOnce(&mut Query<S, A>) -> Result {
    |query| answer(query.subject.get()).map(|answer| query.answer = answer)
}

fn with<S>(act: impl FnOnce(&mut Handle<S>)) -> impl FnOnce(&mut Handle<S>) -> Result {
    |handle| {
        act(handle);
        Ok(())
    }
}

fn text(text: &str) -> Text {
    Slice::of(text.as_bytes())
}

fn stateless() -> impl FnOnce(&mut Query<(), Handle<()>>) -> Result {
    always(Handle::stateless())
}

entries! {
    Error_Destroy => error::destroy,
    Error_Message => error::message,
    Error_GetCode => error::code,
    Plugin_Initialize => nothing,
    Plugin_Attributes => client::attributes,
    Event_Destroy => nothing,
    Event_IsReady => always(true),
    Event_Error => nothing,
    Event_Await => nothing,
    Event_OnReady => event::on_ready,

    Client_Create => client::create,
    Client_Destroy => nothing,
    Client_PlatformName => always(text("hlo")),
    Client_ProcessIndex => always(0i32),
    Client_PlatformVersion => always(text(concat!("hlo-opt ", env!("CARGO_PKG_VERSION")))),
    Client_Devices => always(Slice::of(&DEVICES)),
    Client_AddressableDevices => always(Slice::of(&DEVICES)),
    Client_LookupDevice => client::lookup_device,
    Client_LookupAddressableDevice => client::lookup_device,
    Client_AddressableMemories => always(Slice::of(&MEMORIES)),
    Client_Compile => executable::compile,
    Client_DefaultDeviceAssignment => client::assign_devices,
    Client_BufferFromHostBuffer => buffer::from_host,

    DeviceDescription_Id => always(0i32),
    DeviceDescription_ProcessIndex => always(0i32),
    DeviceDescription_Attributes => always(CountFirst::<c_void> { len: 0, start: std::ptr::null() }),
    DeviceDescription_Kind => always(text("hlo")),
    DeviceDescription_DebugString => always(text("hlo:0")),
    DeviceDescription_ToString => always(text("HloDevice(id=0)")),
    Device_GetDescription => stateless(),
    Device_IsAddressable => always(true),
    Device_LocalHardwareId => always(0i32),
    Device_AddressableMemories => always(Slice::of(&MEMORIES)),
    Device_DefaultMemory => stateless(),
    Device_MemoryStats => client::memory_statistics,
    Memory_Id => always(0i32),
    Memory_Kind => always(text(MEMORY_KIND)),
    Memory_DebugString => always(text("hlo:0:device")),
    Memory_ToString => always(text("HloMemory(id=0)")),
    Memory_AddressableByDevices => always(Slice::of(&DEVICES)),

    Executable_Destroy => with(Handle::<Executable>::destroy),
    Executable_Name => always(text("main")),
    Executable_NumReplicas => always(1usize),
    Executable_NumPartitions => always(1usize),
    Executable_NumOutputs => ask(|it: &Executable| it.0.elements.len()),
    Executable_SizeOfGeneratedCodeInBytes => always(0i64),
    Executable_GetCostAnalysis,
    Executable_OutputMemoryKinds => executable::result_memory_kinds,
    Executable_OptimizedProgram,
    Executable_Serialize => executable::serialize,
    LoadedExecutable_Destroy => with(Handle::<Loaded>::destroy),
    LoadedExecutable_GetExecutable => ask(|it: &Loaded| Handle::new(Executable(it.program.clone()))),
    LoadedExecutable_AddressableDevices => always(Slice::of(&DEVICES)),
    LoadedExecutable_Delete => with(|it: &mut Handle<Loaded>| {
        it.get().is_deleted.store(true, Relaxed);
        it.get().program.executable.release_memory();
    }),
    LoadedExecutable_IsDeleted => ask(|it: &Loaded| it.is_deleted.load(Relaxed)),
    LoadedExecutable_Execute => executable::execute,
    Executable_DeserializeAndLoad => executable::deserialize,
    LoadedExecutable_Fingerprint => ask(|it: &Loaded| text(&it.program.fingerprint)),

    Buffer_Destroy => with(Handle::<Buffer>::destroy),
    Buffer_ElementType => ask(|it: &Buffer| it.element),
    Buffer_Dimensions => ask(|it: &Buffer| Slice::of(&it.shape)),
    Buffer_UnpaddedDimensions => ask(|it: &Buffer| Slice::of(&it.shape)),
    Buffer_DynamicDimensionIndices => always(Slice::<usize>::of(&[])),
    Buffer_GetMemoryLayout => buffer::layout,
    Buffer_OnDeviceSizeInBytes => try_ask(|it: &Buffer| Ok(it.tensor()?.byte_size())),
    Buffer_Device => stateless(),
    Buffer_Memory => stateless(),
    Buffer_Delete => with(|it: &mut Handle<Buffer>| it.get().delete()),
    Buffer_IsDeleted => ask(Buffer::is_deleted),
    Buffer_CopyToDevice => buffer::copy,
    Buffer_ToHostBuffer => buffer::to_host,
    // JAX would take a buffer on the CPU to have XLA's packing of narrow types.
    Buffer_IsOnCpu => always(false),
    Buffer_ReadyEvent => stateless(),
    Buffer_UnsafePointer => buffer::address,
    Buffer_IncreaseExternalReferenceCount => buffer::add_external_reference,
    Buffer_DecreaseExternalReferenceCount => buffer::drop_external_reference,
    Buffer_OpaqueDeviceMemoryDataPointer => buffer::address,

    CopyToDeviceStream_Destroy,
    CopyToDeviceStream_AddChunk,
    CopyToDeviceStream_TotalBytes,
    CopyToDeviceStream_GranuleSize,
    CopyToDeviceStream_CurrentBytes,
    TopologyDescription_Create,
    TopologyDescription_Destroy,
    TopologyDescription_PlatformName,
    TopologyDescription_PlatformVersion,
    TopologyDescription_GetDeviceDescriptions,
    TopologyDescription_Serialize,
    TopologyDescription_Attributes,
    Compile,

    Executable_OutputElementTypes => ask(|it: &Executable| Slice::of(&it.0.elements)),
    Executable_OutputDimensions => executable::result_shapes,
    Buffer_CopyToMemory => buffer::copy,
    Client_CreateViewOfDeviceBuffer,
    Executable_Fingerprint => ask(|it: &Executable| text(&it.0.fingerprint)),
    Client_TopologyDescription,
    Executable_GetCompiledMemoryStats,
    Memory_Kind_Id => always(0i32),
    ExecuteContext_Create,
    ExecuteContext_Destroy,
}
