//! What a function gives, as far as that is known before it is compiled.

use indexmap::IndexSet;

use super::{Entry, EntryRoles};
use crate::tensor::numbered;
use crate::{ErrorKind, Module, Options, Result, TensorType};

impl Module {
    /// Which arguments and results of the function `entry` are tokens, and which arguments are donated.
    pub fn entry_roles(&self, entry: &str) -> Result<EntryRoles> {
        Ok(Entry::find(self, entry, &Options::default())?.roles)
    }

    /// The type of each result of the function `entry`. They must be tensors.
    pub fn result_types(&self, entry: &str) -> Result<Vec<TensorType>> {
        let entry = Entry::find(self, entry, &Options::default())?;
        super::signature::tensor_types(self, entry.function(), "result", &entry.function().result_types)
    }

    /// The `jax.result_info` of each result of `entry`, or `arr_N` for one that has none. No two may be the same.
    pub fn result_names(&self, entry: &str) -> Result<Vec<String>> {
        let entry = Entry::find(self, entry, &Options::default())?;
        let (function, mut names) = (entry.function(), IndexSet::new());
        for index in 0..function.result_types.len() {
            let stated = function.result_attributes.get(index).and_then(|it| it.get("jax.result_info")?.as_str());
            let name = stated.filter(|name| !name.is_empty()).map_or_else(|| numbered(index), String::from);
            if let (earlier, false) = names.insert_full(name) {
                let problem =
                    format!("results {earlier} and {index} are both named `{}`", names[earlier].escape_debug());
                return Err(self.error_at(ErrorKind::Input, &function.location, problem));
            }
        }
        Ok(Vec::from_iter(names))
    }
}
