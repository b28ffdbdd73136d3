//! Keeps compiled kernels on disk, so that each is compiled once.

mod entry;
mod folder;
mod key;

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::{env, fmt, io};

use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::field::Empty;

use self::folder::Folder;
pub(crate) use self::key::{Key, digest};
use crate::{Error, ErrorKind, Result};

const DEFAULT_LIMIT_BYTES: u64 = 1 << 30;

/// Where compiled kernels are kept, as PTX or host code. It also holds, in memory, the executables of
/// the last 1,024 [`FusionDefinition`](crate::FusionDefinition)s. Clones share those, and their counts.
///
/// A kernel is found by its structure, whatever its name or module. Nothing that is wrong with a cache is an error: a
/// damaged entry is compiled again, and a folder that cannot be used gives a [`Cache::warning`].
///
/// ```
/// use hlo::{Cache, Device, Executable, Module, Options};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let mut options = Options::default();
/// options.cache = Cache::in_folder(folder.path());
/// let text = "
///     func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
///       %0 = stablehlo.tanh %x : tensor<8xf32>
///       return %0 : tensor<8xf32>
///     }";
/// for name in ["one.mlir", "other.mlir"] {
///     Executable::compile(&Module::parse(name, text)?, "main", Device::Cpu, &options)?;
/// }
/// assert_eq!((options.cache.misses(), options.cache.hits()), (1, 1));
/// assert_eq!(options.cache.statistics()?.entries, 1);
/// options.cache.reset()?;
/// assert_eq!(options.cache.statistics()?.entries, 0);
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cache(Arc<State>, Arc<OnceLock<Box<dyn Definitions>>>);

/// The executables that a cache holds in memory. Each holds a cache in turn, so their type is not named here.
pub(crate) trait Definitions: Any + Send + Sync + fmt::Debug {
    /// How many it holds, how many look-ups have found one, and how many have not.
    fn counts(&self) -> [usize; 3];

    fn reset(&self);
}

#[derive(Debug, Default)]
struct State {
    folder: Option<Folder>,
    hits: AtomicUsize,
    misses: AtomicUsize,
    warning: OnceLock<String>,
}

/// What a [`Cache`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStatistics {
    /// Kernels on disk, of any build.
    pub entries: usize,
    /// The room that they take.
    pub bytes: u64,
    /// The most that they may take.
    pub limit_bytes: u64,
    /// Definitions whose executables are in memory.
    pub definitions: usize,
    /// How many times a definition has found its executable.
    pub definition_hits: usize,
    /// How many times one has not.
    pub definition_misses: usize,
}

/// The one cache that a process shares: `$HLO_CACHE_DIR`, or else `hlo` in `$XDG_CACHE_HOME` or `~/.cache`.
impl Default for Cache {
    fn default() -> Self {
        static SHARED: LazyLock<Cache> = LazyLock::new(|| {
            let named = env::var_os("HLO_CACHE_DIR").filter(|path| !path.is_empty()).map(PathBuf::from);
            match named.map_or_else(|| etcetera::choose_base_strategy().map(|base| base.cache_dir().join("hlo")), Ok) {
                Ok(path) => Cache::in_folder(path),
                Err(error) => Cache::unusable(error),
            }
        });
        SHARED.clone()
    }
}

impl Cache {
    /// A cache in this folder, which is made when it is first written. Its limit is `$HLO_CACHE_MIB`, or else 1 GiB.
    pub fn in_folder(path: impl Into<PathBuf>) -> Self {
        if buildid::build_id().is_none() {
            return Self::unusable("this program was linked without `--build-id`");
        }
        let limit_bytes = match env::var("HLO_CACHE_MIB").ok().filter(|text| !text.is_empty()) {
            None => DEFAULT_LIMIT_BYTES,
            Some(text) => match text.parse::<u64>() {
                Ok(mebibytes) => mebibytes.saturating_mul(1 << 20),
                Err(_) => return Self::unusable(format_args!("HLO_CACHE_MIB is `{text}`, not a whole number")),
            },
        };
        Self::new(Some(Folder { path: path.into(), limit_bytes }))
    }

    /// A cache that reads and writes no file, so that every kernel is a miss.
    pub fn disabled() -> Self {
        Self::new(None)
    }

    /// A cache in the same folder, with counts of its own, that evicts the least recently used entries past `bytes`.
    #[must_use]
    pub fn with_limit(self, bytes: u64) -> Self {
        let Some(folder) = self.0.folder.clone() else { return self };
        Self::new(Some(Folder { limit_bytes: bytes, ..folder }))
    }

    /// `None` for a cache that is disabled.
    pub fn folder(&self) -> Option<&Path> {
        Some(&self.0.folder.as_ref()?.path)
    }

    /// How many kernels this process has found here.
    pub fn hits(&self) -> usize {
        self.0.hits.load(Ordering::Relaxed)
    }

    /// How many it has had to compile.
    pub fn misses(&self) -> usize {
        self.0.misses.load(Ordering::Relaxed)
    }

    /// The first reason that kernels could not be kept, such as a full disk, in one line.
    pub fn warning(&self) -> Option<&str> {
        self.0.warning.get().map(String::as_str)
    }

    /// Lists the folder, and counts the definitions.
    pub fn statistics(&self) -> Result<CacheStatistics> {
        let files = self.maintain("list", Folder::list)?;
        let [definitions, definition_hits, definition_misses] = self.1.get().map_or([0; 3], |it| it.counts());
        Ok(CacheStatistics {
            entries: files.iter().filter(|file| file.is_whole).count(),
            bytes: files.iter().map(|file| file.bytes).sum(),
            limit_bytes: self.0.folder.as_ref().map_or(0, |folder| folder.limit_bytes),
            definitions,
            definition_hits,
            definition_misses,
        })
    }

    /// Removes every entry and no other file, forgets every definition, and starts the counts again. Executables keep
    /// their kernels.
    pub fn reset(&self) -> Result<()> {
        [&self.0.hits, &self.0.misses].iter().for_each(|count| count.store(0, Ordering::Relaxed));
        self.1.get().into_iter().for_each(|definitions| definitions.reset());
        self.maintain("empty", Folder::clear)
    }

    pub(crate) fn definitions<T: Definitions + Default>(&self) -> &T {
        let definitions: &dyn Any = &**self.1.get_or_init(|| Box::new(T::default()));
        definitions.downcast_ref().expect("there is one kind of them")
    }

    /// The same kernels and their counts, without the definitions.
    pub(crate) fn for_kernels_alone(&self) -> Self {
        Self(Arc::clone(&self.0), Arc::default())
    }

    /// The entry for `key`, which `make` gives if it is missing or damaged.
    pub(crate) fn get_or_make<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let span = tracing::info_span!("cache look-up", %key, hit = Empty).entered();
        let bytes = self.try_in_folder(|folder| folder.read(key)).flatten();
        let found = bytes.and_then(|bytes| entry::decode(key, &bytes));
        span.record("hit", found.is_some());
        drop(span);
        if found.is_some() { &self.0.hits } else { &self.0.misses }.fetch_add(1, Ordering::Relaxed);
        let store = |made: &T| {
            let _span = tracing::info_span!("cache write", %key).entered();
            self.try_in_folder(|folder| folder.write(key, &entry::encode(key, made)));
        };
        found.map_or_else(|| make().inspect(store), Ok)
    }

    fn new(folder: Option<Folder>) -> Self {
        Self(Arc::new(State { folder, ..State::default() }), Arc::default())
    }

    fn unusable(reason: impl fmt::Display) -> Self {
        let warning = format!("kernels are not cached: {reason}").into();
        Self(Arc::new(State { warning, ..State::default() }), Arc::default())
    }

    /// A failure becomes the warning.
    fn try_in_folder<T>(&self, work: impl FnOnce(&Folder) -> io::Result<T>) -> Option<T> {
        let folder = self.0.folder.as_ref()?;
        let warn = |error| self.0.warning.set(format!("kernels are not cached in {}: {error}", folder.path.display()));
        work(folder).map_err(warn).ok()
    }

    fn maintain<T: Default>(&self, verb: &str, work: impl FnOnce(&Folder) -> io::Result<T>) -> Result<T> {
        let Some(folder) = &self.0.folder else { return Ok(T::default()) };
        work(folder)
            .map_err(|error| Error::new(ErrorKind::Usage, format!("cannot {verb} {}: {error}", folder.path.display())))
    }
}
