//! Kernels written with the builder, run on this machine and on the PTX simulator.

mod accuracy;
mod amx;
mod device;
mod lanewise;
mod output;
mod products;
mod quad;
mod structure;
