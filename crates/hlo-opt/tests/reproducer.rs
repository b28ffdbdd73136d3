//! A panic in a program that is built as `hlo-opt` is, and what it leaves.

use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use clap::{CommandFactory, Parser};
use hlo_cli::{CommonArgs, take_arguments};

const TEXT: &str = "func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.negate %x : tensor<f32>
  %1 = stablehlo.negate %0 : tensor<f32>
  return %1 : tensor<f32>
}";

/// Holds the arguments of the process that panics, one on each line.
const ARGUMENTS: &str = "DOOMED_ARGUMENTS";

#[derive(Parser)]
struct Args {
    #[arg(short = 'O')]
    optimize: bool,
    #[arg(long)]
    passes: Vec<String>,
    #[arg(short, long)]
    output: Option<String>,
    #[command(flatten)]
    common: CommonArgs,
}

/// Runs the calling test again, as a process that reads `file` and panics on a worker thread. Then has the real
/// `hlo-opt` replay the reproducer.
fn panic_and_replay(file: &str) {
    if let Ok(words) = env::var(ARGUMENTS) {
        let args: Args = take_arguments(env::args_os().next(), Args::command().get_matches_from(words.lines()));
        let status = args.common.run(
            || Ok(hlo_cli::FileUses::default()),
            |_| {
                args.common.read_module()?;
                rayon::join(|| Ok(()), || panic!("planted")).0
            },
        );
        return assert_eq!(status, 101);
    }
    let folder = tempfile::Builder::new().prefix("it's here ").tempdir().unwrap();
    fs::write(folder.path().join("in.mlir"), TEXT).unwrap();
    let words = ["doomed", file, "-O", "--passes", "inline{composites=true max-growth=9}", "-j2", "-o", "out.mlir"];
    let mut again = Command::new(env::current_exe().unwrap());
    again.args(["--exact", thread::current().name().unwrap(), "--nocapture"]).env(ARGUMENTS, words.join("\n"));
    again.current_dir(&folder).env("TMPDIR", folder.path());
    let mut child = again.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(if file == "-" { TEXT.as_bytes() } else { b"" }).unwrap();
    let output = child.wait_with_output().unwrap();
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && report.starts_with("Internal error: planted (at "), "{report}");

    fs::remove_file(folder.path().join("in.mlir")).unwrap();
    let saved = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    assert!(report.contains(&format!("A reproducer is in {}.", saved.display())), "{report}");
    let read = |name| fs::read_to_string(saved.join(name)).unwrap();
    assert_eq!(read("input.mlir"), TEXT);
    assert!(read("error.txt").contains("planted"));
    let script = read("replay.sh");
    assert_eq!(script.lines().last(), report.lines().last().map(str::trim));
    assert!(script.contains("max-growth=9") && script.contains("--threads=2"), "{script}");

    let script = script.replace(env::current_exe().unwrap().to_str().unwrap(), env!("CARGO_BIN_EXE_hlo-opt"));
    let replayed = Command::new("sh").args(["-c", &script]).output().unwrap();
    assert!(String::from_utf8_lossy(&replayed.stdout).contains("return %arg0"), "{replayed:?}");
    assert!(!folder.path().join("out.mlir").exists());
}

#[test]
fn a_panic_leaves_a_copy_of_the_file_and_a_command() {
    panic_and_replay("in.mlir");
}

#[test]
fn a_panic_leaves_what_came_through_a_pipe() {
    panic_and_replay("-");
}
