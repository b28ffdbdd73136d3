//! Keeps a signal from ending the program while it has a temporary file.
//!
//! It masks them and installs no handler, so one that the program was started to ignore, as by `nohup`, stays ignored.

use std::{io, thread};

use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use nix::sys::signal::{SigSet, Signal, raise};

/// Must come before any other thread, since each starts with the mask of its parent.
pub fn defer_during_writes() -> io::Result<()> {
    let interrupts = SIGHUP | SIGINT | SIGTERM;
    // A write past `ulimit -f` then fails, as one to a full disk does.
    (interrupts | SIGXFSZ).thread_block()?;
    let watch = move || -> nix::Result<()> {
        loop {
            let signal = interrupts.wait()?;
            hlo::files::between_writes(|| deliver(signal))?;
        }
    };
    thread::Builder::new().spawn(watch).map(drop)
}

fn deliver(signal: Signal) -> nix::Result<()> {
    SigSet::from(signal).thread_unblock()?;
    raise(signal)?;
    SigSet::from(signal).thread_block()
}
