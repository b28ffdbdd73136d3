//! Stream capture and graphs. A capture records launches and copies on the device; any other use of its stream spoils it.

use std::sync::Arc;
use std::thread::{self, ThreadId};

use super::{Driver, FIRST_HANDLE, Handle, Out, current, driver, on_stream, put};
use crate::error::say;
use crate::{Fault, Launch, Result};

// `CUstreamCaptureStatus`.
const NOT_CAPTURING: u32 = 0;
const ACTIVE: u32 = 1;
const INVALIDATED: u32 = 2;

// `CUstreamCaptureMode`.
const GLOBAL: u32 = 0;
const THREAD_LOCAL: u32 = 1;

#[derive(Default)]
pub enum Stream {
    #[default]
    Running,
    Capturing(Capture),
    Spoilt,
}

pub struct Capture {
    nodes: Vec<Node>,
    thread: ThreadId,
    mode: u32,
}

pub type Graph = Arc<[Node]>;

pub enum Node {
    Kernel { function: Handle, shape: Launch, args: Vec<Vec<u8>> },
    Copy { to: u64, from: u64, bytes: u64 },
}

impl Driver {
    /// Fails if `action` conflicts with a capture, which it then spoils.
    pub(super) fn spoil_captures(&mut self, action: &str, conflicts: impl Fn(&Capture) -> bool) -> Result<()> {
        let mut outcome = Ok(());
        for stream in self.streams.0.values_mut() {
            if matches!(stream, Stream::Capturing(capture) if conflicts(capture)) {
                (*stream, outcome) = (Stream::Spoilt, Err(Fault::Capture.with(action)));
            }
        }
        outcome
    }

    pub(super) fn check_thread_is_not_capturing(&mut self) -> Result<()> {
        let is_here = |capture: &Capture| capture.mode == THREAD_LOCAL && capture.thread == thread::current().id();
        self.spoil_captures("allocating or freeing memory", |capture| capture.mode == GLOBAL || is_here(capture))
    }

    fn run(&mut self, node: &Node) -> Result<()> {
        match node {
            Node::Kernel { function, shape, args } => {
                let args: Vec<&[u8]> = args.iter().map(Vec::as_slice).collect();
                self.device.launch(&self.functions.get(*function)?.kernel, *shape, &args)
            }
            Node::Copy { to, from, bytes } => self.device.copy(*to, *from, *bytes),
        }
    }
}

/// Runs `node`, or records it if `stream` is capturing.
pub fn submit(stream: Handle, node: Node) -> Result<()> {
    if let Some(Stream::Capturing(capture)) = driver()?.streams.0.get_mut(&stream) {
        capture.nodes.push(node);
        return Ok(());
    }
    on_stream(stream)?.run(&node)
}

export! {
    fn cuStreamBeginCapture_v2(stream: Handle, mode: u32) {
        if stream < FIRST_HANDLE {
            return Err(Fault::Capture.with("a default stream cannot be captured"));
        }
        let capture = Capture { nodes: Vec::new(), thread: thread::current().id(), mode };
        *on_stream(stream)?.streams.get(stream)? = Stream::Capturing(capture);
        Ok(())
    }
    fn cuStreamEndCapture(stream: Handle, graph: Out<Handle>) {
        let mut driver = driver()?;
        match std::mem::take(driver.streams.get(stream)?) {
            Stream::Capturing(capture) => put(graph, driver.graphs.insert(capture.nodes.into())),
            Stream::Spoilt => Err(Fault::Capture.with("an earlier call spoilt the capture")),
            Stream::Running => Err(Fault::InvalidValue.with("the stream is not capturing")),
        }
    }
    fn cuStreamIsCapturing(stream: Handle, status: Out<u32>) {
        let mut driver = driver()?;
        put(status, match (stream >= FIRST_HANDLE).then(|| driver.streams.get(stream)).transpose()? {
            None | Some(Stream::Running) => NOT_CAPTURING,
            Some(Stream::Capturing(_)) => ACTIVE,
            Some(Stream::Spoilt) => INVALIDATED,
        })
    }

    fn cuGraphInstantiateWithFlags(instance: Out<Handle>, graph: Handle, _: u64) {
        let mut driver = current()?;
        let nodes = driver.graphs.get(graph)?.clone();
        put(instance, driver.instances.insert(nodes))
    }
    fn cuGraphUpload(instance: Handle, stream: Handle) { on_stream(stream)?.instances.get(instance).map(drop) }
    fn cuGraphLaunch(instance: Handle, stream: Handle) {
        let mut driver = on_stream(stream)?;
        let nodes = driver.instances.get(instance)?.clone();
        if driver.device.reports_counters {
            say(format_args!("graph nodes={}", nodes.len()));
        }
        nodes.iter().try_for_each(|node| driver.run(node))
    }
    fn cuGraphExecDestroy(instance: Handle) { driver()?.instances.remove(instance).map(drop) }
    fn cuGraphDestroy(graph: Handle) { driver()?.graphs.remove(graph).map(drop) }
}
