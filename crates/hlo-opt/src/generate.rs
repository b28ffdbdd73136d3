//! `--generate`: the man page and the shell completions, from the definition of the arguments.

use clap::{Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

/// What the man pages say of both programs, and `--help` has no room for.
const CONVENTIONS: &str = "Results go to standard output, and everything else to standard error. \
    A failed run leaves an existing output file as it was.\n\n\
    The exit status is 0 for success, 1 for bad input or a failed check, 2 for bad usage, \
    and 101 for a fault in the compiler, which leaves a reproducer.";

#[derive(Clone, Copy, ValueEnum)]
pub enum Generated {
    Man,
    Bash,
    Fish,
    Zsh,
}

impl Generated {
    pub fn text(self, command: Command) -> Vec<u8> {
        match self {
            Self::Man => man_page(command),
            Self::Bash => completions(Shell::Bash, command),
            Self::Fish => completions(Shell::Fish, command),
            Self::Zsh => completions(Shell::Zsh, command),
        }
    }
}

fn man_page(mut command: Command) -> Vec<u8> {
    // Built after it has a long description, it would say that `--help` prints more than `-h`.
    command.build();
    let description = format!("{}.\n\n{CONVENTIONS}", command.get_about().cloned().unwrap_or_default());
    let mut page = Vec::new();
    Man::new(command.long_about(description)).render(&mut page).expect("a vector takes any bytes");
    String::from_utf8_lossy(&page).replace(".SH EXTRA\nExamples:", ".SH EXAMPLES").into()
}

fn completions(shell: Shell, mut command: Command) -> Vec<u8> {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    script
}
