//! Files that hold several tensors.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};

use hlo_ir::ElementType;
use safetensors::SafeTensors;
use safetensors::tensor::{Dtype, TensorView};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::names::{self, numbered};
use super::{Tensor, TensorType, invalid, static_type};
use crate::{Error, Result};

const SAFETENSORS_TYPES: &[(ElementType, Dtype)] = {
    use ElementType::*;
    &[
        (Bool, Dtype::BOOL),
        (I8, Dtype::I8),
        (I16, Dtype::I16),
        (I32, Dtype::I32),
        (I64, Dtype::I64),
        (U8, Dtype::U8),
        (U16, Dtype::U16),
        (U32, Dtype::U32),
        (U64, Dtype::U64),
        (F8E4M3FN, Dtype::F8_E4M3),
        (F8E4M3FNUZ, Dtype::F8_E4M3FNUZ),
        (F8E5M2, Dtype::F8_E5M2),
        (F8E5M2FNUZ, Dtype::F8_E5M2FNUZ),
        (F8E8M0FNU, Dtype::F8_E8M0),
        (BF16, Dtype::BF16),
        (F16, Dtype::F16),
        (F32, Dtype::F32),
        (F64, Dtype::F64),
        (C64, Dtype::C64),
    ]
};

/// A file format for a list of tensors, which it names `arr_0`, `arr_1` and so on.
///
/// ```
/// let tensors = vec![hlo::Tensor::from_slice(&[3], &[true, false, true])?];
/// let file = hlo::Archive::Npz.write(&tensors)?;
/// assert_eq!(hlo::Archive::Npz.read(&file, &[])?, tensors);
/// # Ok::<(), hlo::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Archive {
    /// What `numpy.savez` and `numpy.savez_compressed` write.
    Npz,
    /// The `.safetensors` format.
    Safetensors,
}

impl Archive {
    /// Reads every tensor of `file`. `meant` gives their element types, as in [`Tensor::from_npy`].
    pub fn read(self, file: &[u8], meant: &[TensorType]) -> Result<Vec<Tensor>> {
        let mut reader = Reader::open(self, file)?;
        let names = reader.names()?;
        let read = |(index, name): (usize, &String)| reader.tensor(name, meant.get(index));
        names::in_order(&names)?.iter().enumerate().map(read).collect()
    }

    /// For each argument with these names and types, the tensor that one of `shards` has for it.
    pub(crate) fn read_named(
        self,
        shards: &[(&str, &[u8])],
        arguments: &[Option<&str>],
        types: &[TensorType],
    ) -> Result<Vec<Option<Tensor>>> {
        let within =
            |shard: usize| move |error: Error| if shards.len() == 1 { error } else { error.within(shards[shard].0) };
        let (mut readers, mut homes) = (Vec::new(), BTreeMap::new());
        for (shard, (shard_name, file)) in shards.iter().enumerate() {
            let reader = Reader::open(self, file).map_err(within(shard))?;
            for name in reader.names().map_err(within(shard))? {
                if let Some(earlier) = homes.insert(name.clone(), shard) {
                    let (earlier, name) = (shards[earlier].0, name.escape_debug());
                    return Err(invalid(format!("both {earlier} and {shard_name} have an array `{name}`")));
                }
            }
            readers.push(reader);
        }
        let names = homes.keys().cloned().collect();
        let mut read = |name: &str, ty| readers[homes[name]].tensor(name, Some(ty)).map_err(within(homes[name]));
        let chosen = names::by_argument(&names, arguments)?;
        chosen.into_iter().zip(types).map(|(name, ty)| name.map(|name| read(name, ty)).transpose()).collect()
    }

    /// The bytes of a file that holds `tensors`.
    pub fn write(self, tensors: &[Tensor]) -> Result<Vec<u8>> {
        self.write_named(&Vec::from_iter((0..tensors.len()).map(numbered)), tensors)
    }

    /// Like [`Archive::write`], with a name of its own for each tensor, as from [`Module::result_names`](crate::Module::result_names).
    pub fn write_named(self, names: &[String], tensors: &[Tensor]) -> Result<Vec<u8>> {
        if BTreeSet::from_iter(names).len() != names.len() || names.len() != tensors.len() {
            return Err(invalid(format!("each of the {} tensors needs a name of its own", tensors.len())));
        }
        match self {
            Self::Npz => write_npz(names, tensors),
            Self::Safetensors => write_safetensors(names, tensors),
        }
    }

    /// Fails if this format has no name for the elements of `ty`.
    pub fn check_holds(self, ty: &TensorType) -> Result<()> {
        match self {
            Self::Npz => Ok(()),
            Self::Safetensors => safetensors_type(ty).map(drop),
        }
    }
}

enum Reader<'a> {
    Npz(ZipArchive<Cursor<&'a [u8]>>),
    Safetensors(SafeTensors<'a>),
}

impl<'a> Reader<'a> {
    fn open(format: Archive, file: &'a [u8]) -> Result<Self> {
        match format {
            Archive::Npz => ZipArchive::new(Cursor::new(file)).map(Self::Npz).map_err(damaged_npz),
            Archive::Safetensors => SafeTensors::deserialize(file)
                .map(Self::Safetensors)
                .map_err(|error| invalid(format!("this is not a whole .safetensors file: {error}"))),
        }
    }

    fn names(&self) -> Result<BTreeSet<String>> {
        match self {
            Self::Npz(archive) => (archive.file_names())
                .map(|member| member.map(|member| member.strip_suffix(".npy").unwrap_or(&member).to_owned()))
                .collect::<Result<_, _>>()
                .map_err(damaged_npz),
            Self::Safetensors(archive) => Ok(archive.names().into_iter().map(String::from).collect()),
        }
    }

    fn tensor(&mut self, name: &str, meant: Option<&TensorType>) -> Result<Tensor> {
        let tensor = match self {
            Self::Npz(archive) => read_member(archive, name, meant),
            Self::Safetensors(archive) => {
                archive.tensor(name).map_err(invalid).and_then(|it| read_view(it)?.fitted_to(meant))
            }
        };
        tensor.map_err(|error| error.within(name.escape_debug()))
    }
}

fn damaged_npz(error: zip::result::ZipError) -> Error {
    invalid(format!("this is not a whole .npz file: {error}"))
}

fn read_member(archive: &mut ZipArchive<Cursor<&[u8]>>, name: &str, meant: Option<&TensorType>) -> Result<Tensor> {
    let mut member = Vec::new();
    archive.by_name(&format!("{name}.npy")).map_err(invalid)?.read_to_end(&mut member).map_err(invalid)?;
    Tensor::from_npy(&member, meant)
}

fn write_npz(names: &[String], tensors: &[Tensor]) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    for (name, tensor) in names.iter().zip(tensors) {
        archive.start_file(format!("{name}.npy"), options).map_err(invalid)?;
        tensor.write_npy(&mut archive)?;
    }
    Ok(archive.finish().map_err(invalid)?.into_inner())
}

fn read_view(view: TensorView) -> Result<Tensor> {
    let known = SAFETENSORS_TYPES.iter().find(|(_, dtype)| *dtype == view.dtype());
    let (element, _) = known.ok_or_else(|| invalid(format!("the packed type {} cannot be read", view.dtype())))?;
    Tensor::from_bytes(&TensorType(static_type(view.shape().iter().copied(), *element)?), view.data().to_vec())
}

fn safetensors_type(ty: &TensorType) -> Result<Dtype> {
    let known = SAFETENSORS_TYPES.iter().find(|(element, _)| *element == ty.0.element());
    let unknown = || invalid(format!("a .safetensors file cannot hold a {ty}; a .npz file can"));
    known.map(|(_, dtype)| *dtype).ok_or_else(unknown)
}

fn write_safetensors(names: &[String], tensors: &[Tensor]) -> Result<Vec<u8>> {
    let bytes = tensors.iter().map(Tensor::to_bytes).collect::<Result<Vec<_>>>()?;
    let mut views = Vec::new();
    for ((name, tensor), bytes) in names.iter().zip(tensors).zip(&bytes) {
        views.push((name, TensorView::new(safetensors_type(&tensor.ty())?, tensor.shape(), bytes).map_err(invalid)?));
    }
    safetensors::serialize(views, None).map_err(invalid)
}
