//! The client, its device and its memory. A process has one of each, so their handles hold nothing.

use std::ffi::c_void;
use std::str::FromStr;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use crate::abi::{Args, Handle, NamedList, Query, Slice};
use crate::error::{Code, Error, Result};

pub struct Client;
pub struct Device;
pub struct Memory;

pub const MEMORY_KIND: &str = "device";
pub static DEVICES: [Handle<Device>; 1] = [Handle::stateless()];
pub static MEMORIES: [Handle<Memory>; 1] = [Handle::stateless()];

/// They tell the caller which portable artifacts it may send.
static ATTRIBUTES: [Args<NamedList>; 2] = [
    NamedList::new("stablehlo_current_version", &hlo::Version::CURRENT.numbers()),
    NamedList::new("stablehlo_minimum_version", &hlo::Version::OLDEST.numbers()),
];

static BYTES_IN_USE: AtomicI64 = AtomicI64::new(0);
static PEAK_BYTES: AtomicI64 = AtomicI64::new(0);
static ALLOCATIONS: AtomicI64 = AtomicI64::new(0);

fn setting<T: FromStr<Err = hlo::Error> + Default>(variable: &str) -> Result<T> {
    let parsed =
        std::env::var(variable).ok().filter(|text| !text.is_empty()).map_or(Ok(T::default()), |text| text.parse());
    parsed.map_err(|error| Error::new(Code::InvalidArgument, format!("{variable}: {error}")))
}

/// Where buffers are, and programs run.
pub fn device() -> Result<hlo::Device> {
    static CHOSEN: std::sync::OnceLock<hlo::Device> = std::sync::OnceLock::new();
    CHOSEN.get().copied().map_or_else(|| setting("HLO_DEVICE").map(|device| *CHOSEN.get_or_init(|| device)), Ok)
}

pub fn options() -> Result<hlo::Options> {
    let mut options = hlo::Options::default();
    (options.fp, options.cpu_features, options.supply_platform_index) =
        (setting("HLO_FP")?, setting("HLO_CPU_FEATURES")?, false);
    Ok(options)
}

/// Counts a buffer in the device's statistics while it lives.
pub struct Usage(i64);

impl Usage {
    pub fn of(bytes: usize) -> Self {
        let bytes = bytes as i64;
        PEAK_BYTES.fetch_max(BYTES_IN_USE.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        ALLOCATIONS.fetch_add(1, Relaxed);
        Self(bytes)
    }
}

impl Drop for Usage {
    fn drop(&mut self) {
        BYTES_IN_USE.fetch_sub(self.0, Relaxed);
    }
}

pub fn attributes(answer: &mut Slice<Args<NamedList>>) -> Result {
    *answer = Slice::of(&ATTRIBUTES);
    Ok(())
}

#[repr(C)]
pub struct Create {
    _options: Slice<c_void>,
    _key_value_store: [*const c_void; 4],
    client: Handle<Client>,
}

pub fn create(args: &mut Create) -> Result {
    args.client = Handle::stateless();
    Ok(())
}

#[repr(C)]
pub struct Lookup {
    id: i32,
    device: Handle<Device>,
}

pub fn lookup_device(Query { answer: args, .. }: &mut Query<Client, Lookup>) -> Result {
    args.device = Handle::stateless();
    if args.id == 0 {
        Ok(())
    } else {
        Err(Error::new(Code::InvalidArgument, format!("there is no device {}", args.id)))
    }
}

#[repr(C)]
pub struct Assignment {
    replicas: i32,
    partitions: i32,
    len: usize,
    ids: *mut i32,
}

pub fn assign_devices(Query { answer: args, .. }: &mut Query<Client, Assignment>) -> Result {
    if (args.replicas, args.partitions) != (1, 1) || args.len == 0 {
        return Err(Error::new(Code::Unimplemented, "hlo-opt runs on one device; use `hlo.optimize` for several"));
    }
    // SAFETY: the caller has room for `len` ids.
    unsafe { args.ids.write(0) };
    Ok(())
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Optional {
    value: i64,
    is_set: bool,
}

#[repr(C)]
pub struct Statistics {
    bytes_in_use: i64,
    peak_bytes: Optional,
    allocations: Optional,
    others: [Optional; 8],
}

pub fn memory_statistics(query: &mut Query<Device, Statistics>) -> Result {
    let known = |counter: &AtomicI64| Optional { value: counter.load(Relaxed), is_set: true };
    let (peak_bytes, allocations) = (known(&PEAK_BYTES), known(&ALLOCATIONS));
    query.answer =
        Statistics { bytes_in_use: BYTES_IN_USE.load(Relaxed), peak_bytes, allocations, others: Default::default() };
    Ok(())
}
