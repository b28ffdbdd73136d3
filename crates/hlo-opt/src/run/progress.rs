//! The progress bar for compiling kernels.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar that is gone sooner than this would only flicker.
const PATIENCE: Duration = Duration::from_millis(300);

/// Takes how many kernels are ready, of how many. It draws only when standard error is a terminal.
pub fn bar() -> impl Fn(usize, usize) + Send + Sync + 'static {
    let (start, bar) = (Instant::now(), OnceLock::new());
    move |ready, total| {
        if start.elapsed() < PATIENCE {
            return;
        }
        let bar = bar.get_or_init(|| {
            let style = ProgressStyle::with_template("compiling kernels {wide_bar} {pos}/{len}");
            let style = style.expect("the template is well formed");
            ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear)
        });
        if ready < total { bar.set_position(ready as u64) } else { bar.finish_and_clear() }
    }
}
