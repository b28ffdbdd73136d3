//! `--tolerance`: a comparison by one stated bound, which costs little at any size.

use crate::note;
use hlo::Tensor;
use miette::{Result, bail};

pub fn parse(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..1.0).contains(share)).ok_or("expected a number from 0 up to 1")
}

pub fn compare([name, other]: [&str; 2], found: &[Tensor], expected: &[Tensor], tolerance: f64) -> Result<()> {
    if name == other || found.is_empty() {
        bail!("nothing was compared: that takes two devices and a result");
    }
    let mut largest: f64 = 0.0;
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        match found.deviation(expected) {
            None => bail!("nothing was compared in result {index}: it has no finite element"),
            Some(error) if error > tolerance => {
                bail!("{name} differs from {other}\nresult {index}: an element is off by {error:.1e} of its size")
            }
            Some(error) => largest = largest.max(error),
        }
    }
    note(format_args!("{name} agrees with {other} to {largest:.1e}"));
    Ok(())
}
