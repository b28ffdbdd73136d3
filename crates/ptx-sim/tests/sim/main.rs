//! The simulator, tested through its safe interface and through the C one.

mod asynchronous;
mod barriers;
mod driver;
mod faults;
mod harness;
mod hopper;
mod instructions;
mod matrices;
mod rounding;
mod threads;
mod witness;
