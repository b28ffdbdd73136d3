#![no_main]

hlo_fuzz::target!(optimize, PROGRAMS);
