//! Lets a Rust test reach the simulator the way that a program reaches a GPU.

use std::io::ErrorKind;
use std::process::Command;
use std::{env, fs, thread};

const MARK: &str = "PTX_SIM_IN_TEST";

/// Runs `test` where `libcuda.so` is the simulator of `arch`, such as `sm_90`. Call it from a `#[test]` function of a
/// crate that depends on this one.
///
/// The loader reads `LD_LIBRARY_PATH` only at start-up, so the calling test runs again in a process of its own.
pub fn with_driver(arch: &str, test: impl FnOnce()) {
    stderr_with_driver(&[("PTX_SIM_ARCH", arch)], test);
}

/// As [`with_driver`], with these environment variables. Returns what the simulator printed, or `None` in the process
/// that runs `test`.
pub fn stderr_with_driver(settings: &[(&str, &str)], test: impl FnOnce()) -> Option<String> {
    if env::var_os(MARK).is_some() {
        test();
        return None;
    }
    let program = env::current_exe().unwrap();
    let folder = program.with_file_name("stand-in-driver");
    fs::create_dir_all(&folder).unwrap();
    if let Err(error) = std::os::unix::fs::symlink("../../deps/libptx_sim.so", folder.join("libcuda.so")) {
        assert_eq!(error.kind(), ErrorKind::AlreadyExists);
    }
    let mut again = Command::new(program);
    again.args(["--exact", thread::current().name().expect("a test's thread has its name")]);
    let output = again.env(MARK, "1").envs(settings.iter().copied()).env("LD_LIBRARY_PATH", folder).output().unwrap();
    let [report, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success() && report.contains("1 passed"), "{report}{stderr}");
    Some(stderr)
}
