//! How results, errors and interrupts cross between Rust and Python.

use std::str::FromStr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use hlo::ErrorKind;
use miette::{GraphicalReportHandler, GraphicalTheme};
use pyo3::prelude::*;

pyo3::import_exception!(hlo._errors, Error);
pyo3::import_exception!(hlo._errors, InternalError);

/// Room for the deepest nesting that a module may have.
const STACK_BYTES: usize = 64 << 20;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// With its excerpt, as the programs show it.
pub fn exception(error: hlo::Error) -> PyErr {
    let mut text = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor()).with_wrap_lines(false);
    let text = handler
        .render_report(&mut text, &error)
        .map_or(error.to_string(), |()| text.trim().trim_start_matches("× ").to_owned());
    of_kind(error.kind(), text)
}

/// Without its position, which would be a line of this crate.
pub fn bare_exception(error: hlo::Error) -> PyErr {
    of_kind(error.kind(), error.message().to_owned())
}

pub fn of_kind(kind: ErrorKind, text: String) -> PyErr {
    let name = format!("{kind:?}").to_lowercase();
    if kind == ErrorKind::Internal { InternalError::new_err((text, name)) } else { Error::new_err((text, name)) }
}

pub fn parsed<T: FromStr<Err = hlo::Error>>(text: &str) -> PyResult<T> {
    text.parse().map_err(exception)
}

/// Runs `work` on a thread of its own. After Ctrl-C that goes on to its end, and its result is dropped.
pub fn interruptible<T: Send + 'static>(python: Python, work: impl FnOnce() -> T + Send + 'static) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work())))?;
    loop {
        let waiting = &mut receiver;
        match python.detach(move || waiting.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(output) => return Ok(output),
            Err(RecvTimeoutError::Timeout) => python.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => {
                let panic = python.detach(|| thread.join()).err();
                let text = panic.as_ref().and_then(|it| {
                    it.downcast_ref::<String>().map(String::as_str).or(it.downcast_ref::<&str>().copied())
                });
                return Err(of_kind(ErrorKind::Internal, format!("a fault in hlo-opt: {}", text.unwrap_or("a panic"))));
            }
        }
    }
}
