//! The line that `--bench` prints.

use std::time::{Duration, Instant};

use hlo::{Bound, Cache, Executable};
use miette::{IntoDiagnostic, Result};

const WARM_UP: Duration = Duration::from_millis(100);
const MEASURED: Duration = Duration::from_secs(1);
const FEWEST_RUNS: usize = 3;

#[derive(serde::Serialize)]
struct Figures<'a> {
    device: &'a str,
    compile_s: f64,
    run_s: f64,
    launches: usize,
    bytes: u64,
    cache_hits: usize,
    cache_misses: usize,
}

/// What it took to make one executable.
pub struct Compilation {
    time: Duration,
    hits: usize,
    misses: usize,
}

impl Compilation {
    /// `cache` has served no other.
    pub fn new(time: Duration, cache: &Cache) -> Self {
        Self { time, hits: cache.hits(), misses: cache.misses() }
    }
}

pub fn measure(executable: &Executable, bound: &mut Bound, compilation: Compilation) -> Result<String> {
    // Tracing these runs would slow them, and bury the first.
    let _untraced = tracing::dispatcher::set_default(&tracing::Dispatch::none());
    time_runs(bound, WARM_UP, 1)?;
    let mut times = time_runs(bound, MEASURED, FEWEST_RUNS)?;
    times.sort_unstable();
    let figures = Figures {
        device: executable.device_name(),
        compile_s: compilation.time.as_secs_f64(),
        run_s: times[times.len() / 2].as_secs_f64(),
        launches: executable.launches(),
        bytes: executable.bytes(),
        cache_hits: compilation.hits,
        cache_misses: compilation.misses,
    };
    Ok(serde_json::to_string(&figures).into_diagnostic()? + "\n")
}

fn time_runs(bound: &mut Bound, at_least: Duration, fewest_runs: usize) -> Result<Vec<Duration>> {
    let (beginning, mut times) = (Instant::now(), Vec::new());
    while times.len() < fewest_runs || beginning.elapsed() < at_least {
        let start = Instant::now();
        bound.run()?;
        times.push(start.elapsed());
    }
    Ok(times)
}
