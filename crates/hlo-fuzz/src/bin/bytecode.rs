#![no_main]

libfuzzer_sys::fuzz_target!(
    init: hlo_fuzz::prepare("bytecode", &hlo_fuzz::seeds::BINARIES),
    |input: &[u8]| hlo_fuzz::check::bytecode(input)
);
