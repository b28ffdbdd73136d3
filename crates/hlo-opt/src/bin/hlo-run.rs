fn main() -> std::process::ExitCode {
    hlo_cli::run::main(std::env::args_os().collect()).into()
}
