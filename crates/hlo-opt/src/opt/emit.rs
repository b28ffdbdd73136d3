//! The forms that the output can take.

use std::io::IsTerminal;
use std::path::Path;

use clap::ValueEnum;
use hlo::{Form, LineCost, Module, Options, PrintOptions, Version};

use super::cost;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    /// The module, as StableHLO text
    Mlir,
    /// As MLIR bytecode
    Bytecode,
    /// As a portable artifact of StableHLO
    Portable,
    /// As the artifact of jax.export that it came from
    Exported,
    /// FLOPs and bytes by source line, before and after the passes
    Cost,
    /// Its graph, for Graphviz
    Dot,
    /// The tile IR of each fusion
    Tile,
    /// Each kernel, in the kernel IR
    Kernel,
    /// Each kernel, as optimized LLVM IR
    Llvm,
    /// One PTX file with every kernel
    Ptx,
    /// The launches and their memory, as JSON
    Plan,
}

/// What some forms need besides the module.
pub struct Context<'a> {
    pub printing: PrintOptions,
    pub version: Option<Version>,
    /// That of the portable artifact which the output takes the place of.
    pub replaced_version: Option<Version>,
    pub cost_before: Option<&'a [LineCost]>,
    pub options: &'a Options,
}

impl Emit {
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Bytecode | Self::Portable | Self::Exported)
    }

    pub fn module(self, module: &Module, context: &Context) -> hlo::Result<Vec<u8>> {
        let form = match self {
            Self::Mlir => return Ok(module.print(&context.printing).into()),
            Self::Bytecode => return module.to_bytecode(),
            Self::Portable | Self::Exported => {
                let version = context.version.or(module.vhlo_version()).or(context.replaced_version);
                return module.to_portable(version.unwrap_or(Version::CURRENT));
            }
            Self::Cost => return Ok(cost::table(context.cost_before, &module.cost()).into()),
            Self::Dot => return Ok(module.to_dot().into()),
            Self::Tile => Form::Tile,
            Self::Kernel => Form::Kernel,
            Self::Llvm => Form::Llvm,
            Self::Ptx => Form::Ptx,
            Self::Plan => Form::Plan,
        };
        module.emit(form, context.options).map(String::into_bytes)
    }
}

pub fn is_terminal(output: Option<&Path>) -> bool {
    match output.filter(|path| *path != "-") {
        None => std::io::stdout().is_terminal(),
        Some(path) => {
            path.starts_with("/dev")
                && std::fs::File::options().append(true).open(path).is_ok_and(|it| it.is_terminal())
        }
    }
}
