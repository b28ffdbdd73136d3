//! What `--compare` reports.

use crate::note;
use hlo::{Executable, Verdict};
use miette::{Result, bail};

/// A device agrees with itself, right or wrong.
pub fn check_distinct(one: &Executable, other: &Executable) -> Result<()> {
    let name = one.device_name();
    if name != other.device_name() {
        return Ok(());
    }
    bail!(help = "give --device and --compare two devices", "nothing was compared: both runs are on {name}")
}

pub fn report(one: &Executable, other: &Executable, verdicts: &[Verdict]) -> Result<()> {
    let (name, other_name) = (one.device_name(), other.device_name());
    let (mut differences, mut left_out) = (String::new(), Vec::new());
    for (index, verdict) in verdicts.iter().enumerate() {
        match verdict {
            Verdict::Differs(difference) => differences += &format!("\nresult {index}: {difference}"),
            Verdict::Empty => left_out.push(format!("result {index} has no elements")),
            Verdict::AllNan => left_out.push(format!("result {index} is all NaN on both devices")),
            _ => {}
        }
    }
    if !differences.is_empty() {
        bail!("{name} differs from {other_name}{differences}");
    }
    if verdicts.is_empty() {
        bail!("nothing was compared: the function has no results");
    }
    if left_out.len() == verdicts.len() {
        bail!("nothing was compared: {}", left_out.join(", and "));
    }
    left_out.iter().for_each(|reason| note(format_args!("warning: {reason}, so it was not compared")));
    note(format_args!("{name} agrees with {other_name}"));
    Ok(())
}
