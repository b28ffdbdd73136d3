//! Reading an executable's arguments from archives.

use super::Executable;
use crate::{Archive, Result, Tensor};

impl Archive {
    /// For each argument of `executable`, the tensor that `file` has for it. The other tensors are not read.
    ///
    /// That is `arr_N` for argument N, or the tensor with [its name](Executable::input_name). A name is a path, whose
    /// first part may be left out: `weights['head']['bias']` is also `weights/head/bias` or `head.bias`. So may the
    /// `.value` of Flax NNX. It is an error if a name fits two arguments, or if no name fits any.
    pub fn read_arguments(self, file: &[u8], executable: &Executable) -> Result<Vec<Option<Tensor>>> {
        self.read_shards(&[("", file)], executable)
    }

    /// Like [`Archive::read_arguments`], for one checkpoint in several files. Each has a name, for errors.
    pub fn read_shards(self, shards: &[(&str, &[u8])], executable: &Executable) -> Result<Vec<Option<Tensor>>> {
        let types = executable.input_types();
        self.read_named(shards, &Vec::from_iter((0..types.len()).map(|index| executable.input_name(index))), types)
    }
}
