//! Compiling a program, running it, and saving it for JAX's compilation cache.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use hlo::{EntryRoles, Module, Tensor};

use crate::abi::{Args, CountFirst, Handle, Query, Slice, Text};
use crate::buffer::Buffer;
use crate::client::{self, Client, MEMORY_KIND};
use crate::element;
use crate::error::{Code, Error, Result};
use crate::event::Event;

const ENTRY: &str = "main";
/// Room for the deepest nesting that a module may have. The caller's own thread may have little.
const STACK_BYTES: usize = 64 << 20;

/// Is given the operands of each callback that returns nothing. An error fails the run, once that has ended.
pub type CallbackHandler = fn(&[Tensor]) -> std::result::Result<(), String>;

static CALLBACK_HANDLER: OnceLock<CallbackHandler> = OnceLock::new();

/// Only the first call has an effect.
pub fn set_callback_handler(handler: CallbackHandler) {
    CALLBACK_HANDLER.get_or_init(|| handler);
}

pub struct Program {
    /// As it was given, which is also what is saved. Its kernels are in the kernel cache.
    code: Vec<u8>,
    pub fingerprint: String,
    pub executable: hlo::Executable,
    roles: EntryRoles,
    /// Of each result, tokens included.
    pub elements: Vec<i32>,
    shapes: Vec<Vec<i64>>,
    sizes: Vec<i64>,
    ranks: Vec<usize>,
    memory_kinds: (Vec<StaticText>, Vec<usize>),
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct StaticText(&'static u8);

pub struct Executable(pub Arc<Program>);

pub struct Loaded {
    pub program: Arc<Program>,
    pub is_deleted: AtomicBool,
}

fn load(code: &[u8]) -> Result<Handle<Loaded>> {
    let program = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || Program::compile(code));
        thread
            .map_err(|error| Error::new(Code::Internal, error.to_string()))?
            .join()
            .unwrap_or_else(|it| std::panic::resume_unwind(it))
    })?;
    Ok(Handle::new(Loaded { program: Arc::new(program), is_deleted: AtomicBool::new(false) }))
}

impl Program {
    fn compile(code: &[u8]) -> Result<Self> {
        let module = Module::parse("the program", code)?;
        let (executable, roles) = (
            hlo::Executable::compile(&module, ENTRY, client::device()?, &client::options()?)?,
            module.entry_roles(ENTRY)?,
        );
        let (mut elements, mut shapes) = (Vec::new(), Vec::new());
        for ty in module.result_types(ENTRY)? {
            let shape: Option<Vec<i64>> = ty.shape().into_iter().map(|size| Some(size? as i64)).collect();
            shapes.push(shape.ok_or_else(|| {
                Error::new(Code::Unimplemented, format!("a result of a PJRT program cannot be a {ty}"))
            })?);
            elements.push(element::number(ty.element_name())?);
        }
        for place in &roles.token_results {
            elements.insert(*place, element::TOKEN);
            shapes.insert(*place, Vec::new());
        }
        Ok(Self {
            code: code.to_vec(),
            fingerprint: blake3::hash(code).to_string(),
            executable,
            roles,
            sizes: shapes.concat(),
            ranks: shapes.iter().map(Vec::len).collect(),
            memory_kinds: (
                vec![StaticText(&MEMORY_KIND.as_bytes()[0]); shapes.len()],
                vec![MEMORY_KIND.len(); shapes.len()],
            ),
            elements,
            shapes,
        })
    }

    fn run(&self, arguments: &[Handle<Buffer>], undonated: &[i64]) -> Result<Vec<Buffer>> {
        let tensors = arguments.iter().enumerate().filter(|(place, _)| !self.roles.token_arguments.contains(place));
        let inputs = tensors.map(|(_, buffer)| buffer.get().tensor()).collect::<Result<_>>()?;
        let donated = self.roles.donated_arguments.iter().filter(|place| !undonated.contains(&(**place as i64)));
        donated.filter_map(|place| arguments.get(*place)).for_each(|buffer| buffer.get().delete());
        let mut failure = None;
        let results = self.executable.run_donating_observed(inputs, |call| match CALLBACK_HANDLER.get() {
            Some(handler) if failure.is_none() => failure = handler(&call.values).err(),
            Some(_) => {}
            None => eprintln!("{call}"),
        });
        if let Some(message) = failure {
            return Err(Error::new(Code::Unknown, message));
        }
        let mut tensors = results?.into_iter();
        let buffer = |(element, shape): (&i32, &Vec<i64>)| match *element {
            element::TOKEN => Buffer::token(),
            _ => Ok(Buffer::new(tensors.next().expect("each other result is a tensor"), *element, shape.clone())),
        };
        self.elements.iter().zip(&self.shapes).map(buffer).collect()
    }
}

#[repr(C)]
pub struct Source {
    code: Text,
    format: Text,
}

#[repr(C)]
pub struct Compile {
    source: Handle<Args<Source>>,
    _options: Text,
    loaded: Handle<Loaded>,
}

pub fn compile(Query { answer: args, .. }: &mut Query<Client, Compile>) -> Result {
    let Source { code, format } = &args.source.get().fields;
    if format.get() != b"mlir" {
        return Err(Error::new(Code::Unimplemented, "hlo-opt compiles StableHLO, and not XLA's HLO"));
    }
    args.loaded = load(code.get())?;
    Ok(())
}

#[repr(C)]
pub struct Serialize {
    bytes: Text,
    owner: Handle<Executable>,
    release: extern "C" fn(Handle<Executable>),
}

pub fn serialize(Query { subject, answer }: &mut Query<Executable, Serialize>) -> Result {
    extern "C" fn release(mut owner: Handle<Executable>) {
        owner.destroy();
    }
    let program = &subject.get().0;
    *answer = Serialize { bytes: Slice::of(&program.code), owner: Handle::new(Executable(program.clone())), release };
    Ok(())
}

#[repr(C)]
pub struct Deserialize {
    bytes: Text,
    loaded: Handle<Loaded>,
}

pub fn deserialize(Query { answer: args, .. }: &mut Query<Client, Deserialize>) -> Result {
    args.loaded = load(args.bytes.get())?;
    Ok(())
}

#[repr(C)]
struct RunOptions {
    _transfers: [usize; 4],
    _launch: i32,
    undonated: Slice<i64>,
}

/// The lists have one row for each device.
#[repr(C)]
pub struct Execute {
    options: Handle<Args<RunOptions>>,
    arguments: *const *const Handle<Buffer>,
    devices: usize,
    argument_count: usize,
    results: *const *mut Handle<Buffer>,
    /// Null if the caller wants none.
    events: *mut Handle<Event>,
    _device: *const c_void,
}

pub fn execute(Query { subject, answer: args }: &mut Query<Loaded, Execute>) -> Result {
    let loaded = subject.get();
    if args.devices != 1 || loaded.is_deleted.load(Relaxed) {
        return Err(Error::new(
            Code::InvalidArgument,
            "expected one device, and an executable that has not been deleted",
        ));
    }
    // SAFETY: there is one row, of `argument_count` buffers.
    let start = if args.argument_count == 0 { std::ptr::null() } else { unsafe { *args.arguments } };
    let arguments = Slice { start, len: args.argument_count };
    let results = loaded.program.run(arguments.get(), args.options.get().fields.undonated.get())?;
    for (place, result) in results.into_iter().enumerate() {
        // SAFETY: the row has room for as many results as the executable says it has.
        unsafe { (*args.results).add(place).write(Handle::new(result)) };
    }
    if !args.events.is_null() {
        // SAFETY: there is room for the one device's.
        unsafe { args.events.write(Handle::stateless()) };
    }
    Ok(())
}

/// A count, and two lists that have something for each result.
#[repr(C)]
pub struct PerResult<T> {
    items: CountFirst<T>,
    lengths: *const usize,
}

pub fn result_shapes(query: &mut Query<Executable, PerResult<i64>>) -> Result {
    let Program { sizes, ranks, .. } = &*query.subject.get().0;
    query.answer = PerResult { items: CountFirst { len: ranks.len(), start: sizes.as_ptr() }, lengths: ranks.as_ptr() };
    Ok(())
}

pub fn result_memory_kinds(query: &mut Query<Executable, PerResult<c_void>>) -> Result {
    let (kinds, lengths) = &query.subject.get().0.memory_kinds;
    query.answer =
        PerResult { items: CountFirst { len: kinds.len(), start: kinds.as_ptr().cast() }, lengths: lengths.as_ptr() };
    Ok(())
}
