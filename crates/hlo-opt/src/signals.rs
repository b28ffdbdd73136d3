//! Keeps a signal from ending the program while it has a temporary file.

#![expect(unsafe_code, reason = "the standard library has no signal masks")]

use std::{io, mem, ptr, thread};

use libc::{SIG_BLOCK, SIG_UNBLOCK, SIGHUP, SIGINT, SIGTERM, SIGXFSZ, c_int, sigset_t};

const INTERRUPTS: [c_int; 3] = [SIGHUP, SIGINT, SIGTERM];

/// Must come before any other thread, since each starts with the mask of its parent.
pub fn defer_during_writes() -> io::Result<()> {
    mask(SIG_BLOCK, &INTERRUPTS);
    // A write past `ulimit -f` then fails, as one to a full disk does.
    mask(SIG_BLOCK, &[SIGXFSZ]);
    let watch = || {
        loop {
            let signal = next_interrupt();
            hlo::files::between_writes(|| deliver(signal));
        }
    };
    thread::Builder::new().spawn(watch).map(drop)
}

fn next_interrupt() -> c_int {
    let mut signal = 0;
    // SAFETY: both pointers are to live values.
    unsafe { libc::sigwait(&set_of(&INTERRUPTS), &mut signal) };
    signal
}

/// It ends the program, unless the program was started to ignore it, as by `nohup`.
fn deliver(signal: c_int) {
    mask(SIG_UNBLOCK, &[signal]);
    // SAFETY: no handler is installed, so no code runs.
    unsafe { libc::raise(signal) };
    mask(SIG_BLOCK, &[signal]);
}

fn mask(change: c_int, signals: &[c_int]) {
    // SAFETY: the set is live, and the old mask may be null.
    unsafe { libc::pthread_sigmask(change, &set_of(signals), ptr::null_mut()) };
}

fn set_of(signals: &[c_int]) -> sigset_t {
    // SAFETY: a set is plain integers, and the calls write only to it.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        signals.iter().for_each(|signal| _ = libc::sigaddset(&mut set, *signal));
        set
    }
}
