//! The flags that show and empty the kernel cache.

use hlo::Cache;
use miette::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "The kernel cache")]
pub struct CacheArgs {
    /// Report what the cache holds, after the run or without a FILE
    #[arg(long)]
    cache_stats: bool,

    /// Empty the cache, before the run or without a FILE
    #[arg(long)]
    cache_reset: bool,
}

impl CacheArgs {
    pub fn are_given(&self) -> bool {
        self.cache_stats || self.cache_reset
    }

    pub fn reset(&self, cache: &Cache) -> Result<()> {
        Ok(if self.cache_reset { cache.reset() } else { Ok(()) }?)
    }

    /// One line of JSON, if it was asked for.
    pub fn statistics(&self, cache: &Cache) -> Result<Option<String>> {
        let describe = |held: hlo::CacheStatistics| {
            let line = serde_json::json!({
                "folder": cache.folder().map(|folder| folder.to_string_lossy()),
                "entries": held.entries,
                "bytes": held.bytes,
                "limit_bytes": held.limit_bytes,
                "cache_hits": cache.hits(),
                "cache_misses": cache.misses(),
            });
            line.to_string()
        };
        Ok(self.cache_stats.then(|| cache.statistics().map(describe)).transpose()?)
    }
}
