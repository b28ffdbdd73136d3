#![no_main]

hlo_fuzz::target!(parse, PROGRAMS);
