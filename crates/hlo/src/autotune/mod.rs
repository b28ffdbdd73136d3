//! Times the best few schedules of a fusion on the device, and keeps the fastest that gives the right results.

mod testbed;

use std::time::Duration;

use hlo_runtime::Device;
use serde::{Deserialize, Serialize};

use self::testbed::Testbed;
use crate::codegen::{Binary, FusionUnit, Generator};
use crate::{Cache, Result};

/// The cost model's choice stands unless another takes at most this share of its time, which noise would not explain.
const CLEAR_WIN: f64 = 0.97;

/// What [`Options::autotune`](crate::Options::autotune) found for one fusion.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// That of the fusion's decomposition.
    pub name: String,
    /// The cost model's choice comes first.
    pub trials: Vec<Trial>,
}

/// One schedule of a [`Tuning`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// Its tiles, as [`Form::Tile`](crate::Form::Tile) prints them.
    pub schedule: String,
    /// What the cost model expected.
    pub estimate: Duration,
    /// The median of its runs. `None` if it was refused, because its results are not those of the plainest schedule.
    pub time: Option<Duration>,
    /// Whether it is the one that runs.
    pub is_chosen: bool,
}

/// The code to run for `unit` on `device`, and how it was chosen, unless it has only one schedule.
pub(crate) fn tune(
    unit: FusionUnit,
    generator: &Generator,
    cache: &Cache,
    device: &Device,
) -> Result<(Binary, Option<Tuning>)> {
    let _span = tracing::info_span!("autotune", name = %unit.function.name()).entered();
    // Cards of one architecture differ in their clocks, their memory and their multiprocessors.
    let key = generator.key(&(unit, "tuned on", device.name()));
    let (binary, trials): (Binary, Vec<Trial>) = cache.get_or_make(key, || {
        let mut candidates = generator.candidates(unit, key)?;
        let trials = if candidates.len() > 1 { try_all(unit, &candidates, device)? } else { Vec::new() };
        Ok((candidates.swap_remove(trials.iter().position(|trial| trial.is_chosen).unwrap_or(0)).1, trials))
    })?;
    let tuning = (!trials.is_empty()).then(|| Tuning { name: unit.function.name().to_string(), trials });
    Ok((binary.renamed(key, &unit.symbol()), tuning))
}

/// Each of `candidates` is a description and its code.
fn try_all(unit: FusionUnit, candidates: &[(String, Binary)], device: &Device) -> Result<Vec<Trial>> {
    let binaries = Vec::from_iter(candidates.iter().map(|(_, binary)| binary));
    let complexity = |it: &&Binary| {
        (
            it.ptx.contains("wgmma"),
            it.launches.len(),
            it.ptx.len() + it.objects.iter().map(|it| it.len()).sum::<usize>(),
        )
    };
    let plainest = (0..binaries.len()).min_by_key(|place| complexity(&binaries[*place])).expect("there are several");
    let times = Testbed::new(unit, &binaries, device)?.time_all(plainest)?;
    let handicapped = |place: usize| Some((times[place]?.mul_f64(if place == 0 { CLEAR_WIN } else { 1.0 }), place));
    let chosen = (0..times.len()).filter_map(handicapped).min().map_or(plainest, |(_, place)| place);
    let trial = |(place, (schedule, binary)): (usize, &(String, Binary))| {
        let seconds = binary.launches.iter().filter_map(|launch| Some(launch.estimate?.seconds)).sum();
        let estimate = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        Trial { schedule: schedule.clone(), estimate, time: times[place], is_chosen: place == chosen }
    };
    Ok(candidates.iter().enumerate().map(trial).collect())
}
