//! For tests: random programs, with inputs that are rich in edge values.
//!
//! Start at [`program`].
//!
//! # Invariants
//!
//! - A program depends only on its seed.
//! - Under `--fp=strict` its results are exact, apart from NaN payloads: it has no function whose accuracy is left open,
//!   it sums only small whole numbers, and it looks at the bits only of arguments.
//! - Shapes are seldom square or a power of two, and sometimes empty.

mod arithmetic;
mod checking;
mod contraction;
mod generator;
mod literal;
mod movement;
mod product;
mod redundancy;
mod sharing;
mod waste;

use hlo_ir::{Literal, Module};

pub use self::checking::{difference, is_same, seeds};
use self::generator::Generator;
pub use self::waste::{loop_program, partly_used_program, product_network_program, unrolled_program};

pub struct Program {
    /// Its one function is `@main`.
    pub module: Module,
    pub inputs: Vec<Literal>,
}

pub fn program(seed: u64) -> Program {
    grow(Generator::new(seed))
}

/// A program with much to simplify: small shapes, constant indices, and movements that merge or undo each other.
///
/// It also has scatters, sorts and convolutions.
pub fn redundant_program(seed: u64) -> Program {
    grow(Generator::redundant(seed))
}

/// A program of mostly narrow floats, whose rounded values have several readers. Any of them would show other bits.
pub fn sharing_program(seed: u64) -> Program {
    let mut generator = Generator::new(seed);
    generator.elements = sharing::FLOATS;
    for _ in 0..generator.between(1, 6) {
        let x = generator.recent_value();
        let result = match generator.between(0, 5) {
            0 => generator.arithmetic(x),
            1 => generator.movement(x),
            _ => generator.shared_rounding(x),
        };
        generator.offer(result);
    }
    generator.finish()
}

/// One dot or convolution that is large enough to be tiled, with a prologue and an epilogue.
pub fn product_program(seed: u64) -> Program {
    let mut generator = Generator::new(seed);
    let result = generator.fused_product();
    generator.offer(result);
    generator.finish()
}

fn grow(mut generator: Generator) -> Program {
    for _ in 0..generator.between(1, 14) {
        let x = generator.recent_value();
        let result = match generator.between(0, 9) {
            _ if generator.is_redundant && generator.one_in(2) => generator.redundancy(x),
            0..=3 => generator.arithmetic(x),
            4..=7 => generator.movement(x),
            _ => generator.contraction(x),
        };
        generator.offer(result);
    }
    generator.finish()
}
