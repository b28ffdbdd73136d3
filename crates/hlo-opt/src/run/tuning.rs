//! What `--autotune` prints.

use std::time::Duration;

use crate::note;
use hlo::{Executable, Trial};

use super::profile::Form;

/// With a `form`, each schedule has a line. A refusal is always told, since it may be a fault of the compiler's.
pub fn show(executable: &Executable, form: Option<Form>) {
    let tunings = executable.tunings();
    for (name, trial) in tunings.iter().flat_map(|it| it.trials.iter().map(|trial| (&it.name, trial))) {
        let Trial { schedule, estimate, time, is_chosen, .. } = trial;
        match (form, time) {
            (Some(Form::Json), _) => note(serde_json::json!({
                "name": name,
                "kind": "trial",
                "device": executable.device_name(),
                "schedule": schedule,
                "measured_s": time.as_ref().map(Duration::as_secs_f64),
                "estimated_s": estimate.as_secs_f64(),
                "chosen": is_chosen,
            })),
            (_, None) => note(format_args!("warning: {name} gives other results as {schedule}, so that was refused")),
            (Some(Form::Table), Some(time)) => {
                let ([time, estimate], mark) =
                    ([time, estimate].map(|it| it.as_secs_f64() * 1e6), if *is_chosen { '*' } else { ' ' });
                note(format_args!("{mark} {name} {time:10.1} µs, estimated {estimate:10.1}: {schedule}"));
            }
            (None, Some(_)) => {}
        }
    }
    let changed = tunings.iter().filter(|it| !it.trials[0].is_chosen).count();
    if form != Some(Form::Json) {
        note(format_args!(
            "autotuned {} kernels on {}, and changed {changed}",
            tunings.len(),
            executable.device_name()
        ));
    }
}
