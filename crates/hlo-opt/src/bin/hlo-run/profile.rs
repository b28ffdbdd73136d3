//! The table that `--profile` prints.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use hlo::{Bound, Executable, KernelProfile};
use hlo_cli::note;
use miette::Result;

const MEASURED: Duration = Duration::from_millis(200);
const MOST_RUNS: usize = 101;

pub fn show(executable: &Executable, bound: &mut Bound) -> Result<()> {
    let (start, mut runs) = (Instant::now(), vec![bound.profile()?]);
    while runs.len() < MOST_RUNS && start.elapsed() < MEASURED {
        runs.push(bound.profile()?);
    }
    // Every run has the same inputs, so it launches the same kernels.
    let median = |place: usize| {
        let mut samples = Vec::from_iter(runs.iter().map(|run| &run[place]));
        samples.sort_by_key(|sample| sample.time);
        samples[samples.len() / 2]
    };
    let mut kernels: Vec<&KernelProfile> = (0..runs[0].len()).map(median).collect();
    kernels.sort_by_key(|kernel| Reverse(kernel.time));
    if kernels.is_empty() {
        note(format_args!("No kernel ran on {}", executable.device_name()));
        return Ok(());
    }

    let total: Duration = kernels.iter().map(|kernel| kernel.time).sum();
    let width = kernels.iter().map(|kernel| kernel.name.escape_debug().count()).fold("kernel".len(), usize::max);
    let row = |name: &str, launches: usize, time: Duration, bytes: u64| {
        let (seconds, share) = (time.as_secs_f64(), time.div_duration_f64(total) * 100.0);
        let (name, rate) = (name.escape_debug().to_string(), bytes as f64 / seconds / 1e9);
        format!("{name:width$} {launches:8} {:12.1} {share:5.1}% {bytes:12} {rate:9.2}", seconds * 1e6)
    };
    note(format_args!("Kernels on {}", executable.device_name()));
    note(format_args!("{:width$} launches microseconds  share        bytes      GB/s  source", "kernel"));
    for kernel in &kernels {
        let source = kernel.position.as_ref().map_or("-".to_owned(), ToString::to_string);
        note(format_args!("{}  {source}", row(&kernel.name, kernel.launches, kernel.time, kernel.bytes)));
    }
    let (launches, bytes) = (kernels.iter().map(|it| it.launches).sum(), kernels.iter().map(|it| it.bytes).sum());
    note(row("total", launches, total, bytes));
    Ok(())
}
