//! Where inputs come from.

use std::path::{Path, PathBuf};

use crate::{note, read_file};
use hlo::{Executable, Tensor, TensorType};
use miette::{Report, Result, WrapErr, bail, miette};

use super::checkpoint::{Checkpoint, has_extension};

#[derive(clap::Args)]
pub struct InputArgs {
    /// A .npz file or a .safetensors checkpoint of arguments, by their names or as arr_0, arr_1, ...; may be repeated
    #[arg(long, value_name = "FILE")]
    inputs: Vec<PathBuf>,

    /// The next argument that no such file has: @FILE.npy, or a literal such as 'dense<1.0> : tensor<2xf32>'
    #[arg(long, value_name = "X")]
    input: Vec<String>,

    /// Draw the arguments at random [default seed: 0]
    #[arg(long, value_name = "SEED", num_args = 0..=1, require_equals = true, default_missing_value = "0")]
    #[arg(conflicts_with_all = ["inputs", "input"])]
    random_inputs: Option<u64>,
}

impl InputArgs {
    /// Every file that [`Self::read`] may read.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::from_iter(self.input.iter().filter_map(|text| text.strip_prefix('@')).map(PathBuf::from));
        for path in &self.inputs {
            let Checkpoint { shards, index, .. } = Checkpoint::at(path)?;
            files.extend(shards.into_iter().chain(index));
        }
        Ok(files)
    }

    pub fn read(&self, executable: &Executable) -> Result<Vec<Tensor>> {
        let types = executable.input_types();
        if let Some(seed) = self.random_inputs {
            let inputs = executable.random_inputs(seed)?;
            for (index, input) in inputs.iter().enumerate().filter(|(index, input)| input.ty() != types[*index]) {
                note(format_args!("{}, is drawn as a {}", describe(executable, index), input.ty()));
            }
            return Ok(inputs);
        }
        if let (Some(first), [], []) = (types.first(), &self.inputs[..], &self.input[..]) {
            let help = "give --inputs=FILE.npz, an --input for each argument, or --random-inputs";
            bail!(help = help, "no inputs were given, and argument 0 is a {first}");
        }
        let mut arguments = self.read_files(executable)?;
        let open = Vec::from_iter((0..types.len()).filter(|index| arguments[*index].is_none()));
        if !self.inputs.is_empty() && open.len() != self.input.len() {
            return Err(miscount(executable, &open, self.input.len()));
        }
        // With no files, a wrong count is for the executable to describe.
        arguments.resize(types.len().max(self.input.len()), None);
        for (index, text) in open.into_iter().chain(types.len()..).zip(&self.input) {
            let tensor = read_argument(text, types.get(index));
            arguments[index] = Some(tensor.wrap_err_with(|| format!("cannot read argument {index}"))?);
        }
        Ok(arguments.into_iter().flatten().collect())
    }

    /// What the `--inputs` files have for each argument.
    fn read_files(&self, executable: &Executable) -> Result<Vec<Option<Tensor>>> {
        let mut found: Vec<Option<(&Path, Tensor)>> = vec![None; executable.input_types().len()];
        let mut sharded = Vec::new();
        for path in &self.inputs {
            let checkpoint = Checkpoint::at(path)?;
            // Any shard stands for all, and the user may list them all.
            if checkpoint.shards.len() > 1 {
                let shards = Vec::from_iter(checkpoint.shards.iter().map(|shard| shard.canonicalize().ok()));
                if sharded.contains(&shards) {
                    continue;
                }
                sharded.push(shards);
            }
            for (index, tensor) in read_checkpoint(path, &checkpoint, executable)?.into_iter().enumerate() {
                let Some(tensor) = tensor else { continue };
                if let Some((earlier, _)) = found[index].replace((path, tensor)) {
                    bail!("both {} and {} have {}", earlier.display(), path.display(), describe(executable, index));
                }
            }
        }
        Ok(found.into_iter().map(|found| Some(found?.1)).collect())
    }
}

/// The files leave the arguments `open`, and `given` is another number of `--input` flags.
fn miscount(executable: &Executable, open: &[usize], given: usize) -> Report {
    const MOST_LISTED: usize = 4;
    let line = |index: &usize| format!("\n{}", describe(executable, *index));
    let mut list: String = open.iter().take(MOST_LISTED).map(line).collect();
    if open.len() > MOST_LISTED {
        list += &format!("\nand {} more", open.len() - MOST_LISTED);
    }
    let (left, total) = (open.len(), executable.input_types().len());
    miette!("--inputs lacks {left} of the {total} arguments, and --input gives {given}{list}")
}

fn describe(executable: &Executable, index: usize) -> String {
    let name = executable.input_name(index).map(|name| format!(" (`{name}`)")).unwrap_or_default();
    format!("argument {index}{name}, a {}", executable.input_types()[index])
}

fn read_argument(text: &str, meant: Option<&TensorType>) -> Result<Tensor> {
    match text.strip_prefix('@') {
        Some(path) => read_npy(Path::new(path), meant),
        None if has_extension(Path::new(text), "npy") => bail!("a file is given as --input=@{text}"),
        None => Ok(text.parse()?),
    }
}

fn read_npy(path: &Path, meant: Option<&TensorType>) -> Result<Tensor> {
    Tensor::from_npy(&read_file(path)?, meant).wrap_err_with(|| format!("cannot read {}", path.display()))
}

fn read_checkpoint(path: &Path, checkpoint: &Checkpoint, executable: &Executable) -> Result<Vec<Option<Tensor>>> {
    let Some(format) = checkpoint.format else {
        let first = executable.input_types().first();
        let first = first.ok_or_else(|| miette!("there is no argument to take {}", path.display()))?;
        return Ok(vec![Some(read_npy(path, Some(first))?)]);
    };
    let read = |shard: &PathBuf| Ok((shard.display().to_string(), read_file(shard)?));
    let files = checkpoint.shards.iter().map(read).collect::<Result<Vec<_>>>()?;
    let shards = Vec::from_iter(files.iter().map(|(name, bytes)| (&name[..], &bytes[..])));
    format.read_shards(&shards, executable).wrap_err_with(|| format!("cannot read {}", path.display()))
}
