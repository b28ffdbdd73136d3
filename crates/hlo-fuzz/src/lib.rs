//! For tests: what the targets of `cargo fuzz` check, start from, and mutate with.
//!
//! Start at [`check`]. Each file of `src/bin` joins one check to libFuzzer, and `make fuzz` runs them.
//!
//! # Invariants
//!
//! - A check panics only at a fault of the product. Any input may be refused.
//! - Checks use only the public API of `hlo`, so a user can meet whatever they find.

pub mod check;
mod mutator;
pub mod seeds;

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

pub use mutator::Mutator;

/// Adds `seeds` to the corpus of `target`, before libFuzzer reads it. Making them may need the pool, so they come lazily.
pub fn prepare(target: &str, seeds: &LazyLock<Vec<impl AsRef<[u8]>>>) {
    // Handing work to other threads costs more than a small input does, and makes coverage vary.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is no pool yet");

    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).expect("the corpus can be written");
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
}

/// Defines the target `$name`, which gives mutations of `$seeds` to the check of that name.
#[macro_export]
macro_rules! target {
    ($name:ident, $seeds:ident) => {
        static MUTATOR: std::sync::LazyLock<$crate::Mutator> =
            std::sync::LazyLock::new(|| $crate::Mutator::new(&$crate::seeds::$seeds));

        libfuzzer_sys::fuzz_target!(
            init: $crate::prepare(stringify!($name), &$crate::seeds::$seeds),
            |input: &[u8]| $crate::check::$name(input)
        );

        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
            match MUTATOR.mutate(&buffer[..size], seed.into()).filter(|text| text.len() <= max_size) {
                Some(text) => {
                    buffer[..text.len()].copy_from_slice(text.as_bytes());
                    text.len()
                }
                None => libfuzzer_sys::fuzzer_mutate(buffer, size, max_size),
            }
        });
    };
}
