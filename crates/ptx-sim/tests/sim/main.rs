//! The simulator, tested through its safe interface and through the C one.

mod asynchronous;
mod driver;
mod faults;
mod harness;
mod instructions;
mod matrices;
mod rounding;
mod threads;
mod witness;
