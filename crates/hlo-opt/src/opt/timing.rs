//! The table that `--timing` prints.

use std::fmt;
use std::time::{Duration, Instant};

use hlo::Report;

#[derive(Default)]
pub struct Timing {
    stages: Vec<(String, Duration)>,
}

impl Timing {
    pub fn measure<T>(&mut self, name: &str, stage: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let output = stage();
        self.stages.push((name.to_owned(), start.elapsed()));
        output
    }

    pub fn add_passes(&mut self, report: &Report) {
        self.stages.extend(report.pass_times().map(|(name, time)| (name.to_owned(), time)));
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: Duration = self.stages.iter().map(|(_, time)| *time).sum();
        let row = |name: &str, time: Duration| {
            format!("{:10.3} ms {:5.1}%  {name}", time.as_secs_f64() * 1e3, time.div_duration_f64(total) * 100.0)
        };
        self.stages.iter().try_for_each(|(name, time)| writeln!(f, "{}", row(name, *time)))?;
        f.write_str(&row("total", total))
    }
}
