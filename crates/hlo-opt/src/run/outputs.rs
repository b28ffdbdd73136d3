//! Where results go.

use std::path::PathBuf;

use crate::write_output;
use hlo::{Module, Tensor};
use miette::{Result, WrapErr, bail};

use super::checkpoint::archive_format;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Save the results to a .npz, .safetensors or .npy file instead of printing them
    #[arg(short, long, value_name = "FILE")]
    pub outputs: Option<PathBuf>,

    /// Save them under their jax.result_info names, and not as arr_0, arr_1, ...
    #[arg(long, requires = "outputs")]
    named_outputs: bool,
}

impl OutputArgs {
    /// Fails if the file could not hold the results of `entry`. Gives their names, if they are to have them.
    pub fn prepare(&self, module: &Module, entry: &str) -> Result<Option<Vec<String>>> {
        let Some(path) = &self.outputs else { return Ok(None) };
        let types = module.result_types(entry)?;
        match archive_format(path) {
            Some(format) => (types.iter().try_for_each(|ty| format.check_holds(ty)))
                .wrap_err_with(|| format!("cannot write {}", path.display()))?,
            None if types.len() == 1 => {}
            None => bail!("{} can hold one result, and there are {}; use .npz", path.display(), types.len()),
        }
        Ok(self.named_outputs.then(|| module.result_names(entry)).transpose()?)
    }

    /// Saves `results` under the `names` that [`Self::prepare`] gave, or else prints them.
    pub fn write(&self, results: &[Tensor], names: Option<&[String]>) -> Result<()> {
        let Some(path) = &self.outputs else {
            return write_output(None, String::from_iter(results.iter().map(|it| format!("{it}\n"))).as_bytes());
        };
        let file = match (archive_format(path), names) {
            (Some(format), Some(names)) => format.write_named(names, results),
            (Some(format), None) => format.write(results),
            (None, _) => results[0].to_npy(),
        };
        write_output(Some(path), &file.wrap_err_with(|| format!("cannot write {}", path.display()))?)
    }
}
