//! `--trace`: the library's spans, in the JSON that Perfetto reads.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use miette::{IntoDiagnostic, Result};
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing_chrome::{ChromeLayerBuilder, EventOrSpan, FlushGuard};
use tracing_subscriber::layer::{Context, Layered, SubscriberExt};
use tracing_subscriber::{Layer, Registry};

use crate::files::write_output;

/// Records the spans of every thread, from its start.
pub struct Trace<'a> {
    path: &'a Path,
    text: Buffer,
    writer: FlushGuard,
}

impl<'a> Trace<'a> {
    pub fn start(path: &'a Path) -> Result<Self> {
        let text = Buffer::default();
        let builder = ChromeLayerBuilder::new().writer(text.clone()).include_args(true).include_locations(false);
        let (chrome, writer) = builder.name_fn(Box::new(title)).build();
        tracing::subscriber::set_global_default(Registry::default().with(Titles).with(chrome)).into_diagnostic()?;
        Ok(Self { path, text, writer })
    }

    pub fn save(self) -> Result<()> {
        drop(self.writer);
        write_output(Some(self.path), &self.text.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// `tracing_chrome` panics when a write fails, so it writes to memory.
#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Gives each span that has a `name` field a [`Title`], so that a timeline shows `pass cse` and not only `pass`.
struct Titles;

struct Title(String);

impl Layer<Registry> for Titles {
    fn on_new_span(&self, attributes: &Attributes, id: &Id, context: Context<Registry>) {
        attributes.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            if let ("name", Some(span)) = (field.name(), context.span(id)) {
                span.extensions_mut().insert(Title(format!("{} {value:?}", span.name())));
            }
        });
    }
}

fn title(item: &EventOrSpan<Layered<Titles, Registry>>) -> String {
    match item {
        EventOrSpan::Span(span) => span.extensions().get::<Title>().map_or(span.name(), |title| &title.0).to_owned(),
        EventOrSpan::Event(event) => event.metadata().name().to_owned(),
    }
}
