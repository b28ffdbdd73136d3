fn main() -> std::process::ExitCode {
    hlo_cli::opt::main(std::env::args_os().collect()).into()
}
