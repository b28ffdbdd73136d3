//! The executables that a [`Cache`](crate::Cache) keeps in memory, by their definitions.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::lower::{ENTRY, to_module};
use super::recording::Recording;
use crate::cache::Definitions;
use crate::executable::MAX_WARM;
use crate::{CpuFeatures, Device, Executable, FpMode, Options, Result, Target};

/// Those that were used longest ago go first.
const MAX_KEPT: usize = 1024;

#[derive(Default)]
struct Executables(Mutex<Kept>);

struct Kept {
    executables: LruCache<Key, Executable, FxBuildHasher>,
    hits: usize,
    misses: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    recording: Arc<Recording>,
    device: Device,
    fp: FpMode,
    target: Target,
    cpu_features: CpuFeatures,
    kernel_timeout: Option<std::time::Duration>,
    switches: [bool; 6],
}

pub(super) fn find_or_compile(recording: &Arc<Recording>, device: Device, options: &Options) -> Result<Executable> {
    let Options {
        fp,
        target,
        wgmma,
        tma,
        autotune,
        kernel_timeout,
        cpu_features,
        fallback,
        verify_each,
        validate,
        remarks: _,
        ref cache,
        ref dump,
        supply_platform_index: _,
        device_target: _,
    } = *options;
    let compile = || {
        // An executable with open sizes holds its options, and must not keep itself alive through them.
        let options = Options { cache: cache.for_kernels_alone(), ..options.clone() };
        Executable::compile(&to_module(recording)?, ENTRY, device, &options)
    };
    if dump.is_some() {
        return compile();
    }
    let key = Key {
        recording: Arc::clone(recording),
        device,
        fp,
        target,
        cpu_features,
        kernel_timeout,
        switches: [wgmma, tma, autotune, fallback, verify_each, validate],
    };
    let executables: &Executables = cache.definitions();
    let executable = match executables.find(&key) {
        Some(executable) => executable,
        // No lock is held while compiling, which may run another caller's work on this thread.
        None => compile().inspect(|executable| executables.keep(key, executable.clone()))?,
    };
    let cold = executables.kept().executables.iter().nth(MAX_WARM).map(|(_, cold)| cold.clone());
    cold.iter().for_each(Executable::release_memory);
    Ok(executable)
}

impl Definitions for Executables {
    fn counts(&self) -> [usize; 3] {
        let kept = self.kept();
        [kept.executables.len(), kept.hits, kept.misses]
    }

    fn reset(&self) {
        // Freeing an executable waits for its device, so it is done after the lock is released.
        let _freed = std::mem::take(&mut *self.kept());
    }
}

impl Executables {
    fn find(&self, key: &Key) -> Option<Executable> {
        let span = tracing::info_span!("definition look-up", hit = tracing::field::Empty).entered();
        let kept = &mut *self.kept();
        let found = kept.executables.get(key).cloned();
        *if found.is_some() { &mut kept.hits } else { &mut kept.misses } += 1;
        span.record("hit", found.is_some());
        found
    }

    fn keep(&self, key: Key, executable: Executable) {
        let _freed = {
            let executables = &mut self.kept().executables;
            (executables.put(key, executable), (executables.len() > MAX_KEPT).then(|| executables.pop_lru()))
        };
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Kept {
    fn default() -> Self {
        Self { executables: LruCache::unbounded_with_hasher(FxBuildHasher), hits: 0, misses: 0 }
    }
}

impl fmt::Debug for Executables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Executables").finish_non_exhaustive()
    }
}
