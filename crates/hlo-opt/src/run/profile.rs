//! What `--profile` prints.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use crate::note;
use hlo::{Bound, Executable, KernelProfile, ProfileKind};
use miette::Result;

const MEASURED: Duration = Duration::from_millis(200);
const MOST_RUNS: usize = 101;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Form {
    Table,
    Json,
}

pub fn show(executable: &Executable, bound: &mut Bound, form: Form) -> Result<()> {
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
    if form == Form::Json {
        for kernel in kernels {
            note(serde_json::json!({
                "name": kernel.name,
                "kind": kind(kernel),
                "device": executable.device_name(),
                "launches": kernel.launches,
                "measured_s": kernel.time.as_secs_f64(),
                "estimated_s": kernel.estimate.as_ref().map(Duration::as_secs_f64),
                "bytes": kernel.bytes,
                "flops": kernel.flops,
                "bandwidth_share": kernel.bandwidth_share,
                "flops_share": kernel.flops_share,
                "source": kernel.position.as_ref().map(ToString::to_string),
            }));
        }
        return Ok(());
    }
    if kernels.iter().all(|kernel| kernel.kind == ProfileKind::Dispatch) {
        note(format_args!("No kernel ran on {}", executable.device_name()));
        return Ok(());
    }

    let total: Duration = kernels.iter().map(|kernel| kernel.time).sum();
    let width = kernels.iter().map(|kernel| kernel.name.escape_debug().count()).fold("kernel".len(), usize::max);
    let row = |name: &str, launches: usize, time: Duration, estimate: Option<Duration>, bytes: u64| {
        let estimate = estimate.map_or("-".to_owned(), |it| format!("{:.1}", it.as_secs_f64() * 1e6));
        let (seconds, share) = (time.as_secs_f64(), time.div_duration_f64(total) * 100.0);
        let (name, rate) = (name.escape_debug().to_string(), bytes as f64 / seconds / 1e9);
        format!("{name:width$} {launches:8} {:12.1} {estimate:>10} {share:5.1}% {bytes:12} {rate:9.2}", seconds * 1e6)
    };
    note(format_args!("Kernels on {}", executable.device_name()));
    let heading = "launches microseconds  estimated  share        bytes      GB/s  of peak      kind         source";
    note(format_args!("{:width$} {heading}", "kernel"));
    for kernel in &kernels {
        let source = kernel.position.as_ref().map_or("-".to_owned(), ToString::to_string);
        let figures = row(&kernel.name, kernel.launches, kernel.time, kernel.estimate, kernel.bytes);
        note(format_args!("{figures}  {:12} {:11}  {source}", peak_share(kernel), kind(kernel)));
    }
    let (launches, bytes) = (kernels.iter().map(|it| it.launches).sum(), kernels.iter().map(|it| it.bytes).sum());
    let compiled = kernels.iter().filter(|it| matches!(it.kind, ProfileKind::Kernel | ProfileKind::Loop));
    note(row("total", launches, total, compiled.map(|it| it.estimate).sum(), bytes));
    Ok(())
}

/// Of whichever limit it comes closer to.
fn peak_share(kernel: &KernelProfile) -> String {
    match (kernel.bandwidth_share, kernel.flops_share) {
        (bytes, flops) if flops > bytes => format!("{:3.0}% FLOP/s", flops * 100.0),
        (bytes, _) if bytes > 0.0 => format!("{:3.0}% GB/s", bytes * 100.0),
        _ => "   -".to_owned(),
    }
}

fn kind(kernel: &KernelProfile) -> String {
    format!("{:?}", kernel.kind).to_lowercase()
}
