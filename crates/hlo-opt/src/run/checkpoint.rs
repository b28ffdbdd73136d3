//! The files that one `--inputs` stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::read_file;
use hlo::Archive;
use miette::{Result, bail, miette};
use regex_lite::Regex;

/// One file of tensors, or the shards of one checkpoint.
pub struct Checkpoint {
    /// `None` for a file of one array.
    pub format: Option<Archive>,
    pub shards: Vec<PathBuf>,
    pub index: Option<PathBuf>,
}

/// `model.safetensors.index.json`
#[derive(serde::Deserialize)]
struct Index {
    weight_map: BTreeMap<String, PathBuf>,
}

impl Checkpoint {
    /// `path` is a file, an index, any one shard, or the folder of one checkpoint.
    pub fn at(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Self::in_folder(path);
        }
        if has_extension(path, "json") {
            return Self::of_index(path);
        }
        Ok(Self { format: archive_format(path), shards: with_other_shards(path), index: None })
    }

    fn of_index(path: &Path) -> Result<Self> {
        let text = read_file(path)?;
        let index: Index = serde_json::from_str(&encoding_rs::UTF_8.decode(&text).0)
            .map_err(|error| miette!("{} is not an index of .safetensors files: {error}", path.display()))?;
        let shards = BTreeSet::from_iter(index.weight_map.into_values().map(|name| path.with_file_name(name)));
        Ok(Self { format: Some(Archive::Safetensors), shards: Vec::from_iter(shards), index: Some(path.to_owned()) })
    }

    fn in_folder(folder: &Path) -> Result<Self> {
        let files = files_in(folder);
        let ending = |end: &'static str| files.iter().filter(move |path| path.to_string_lossy().ends_with(end));
        let mut found = Vec::from_iter(ending(".safetensors.index.json").map(|index| vec![index.clone()]));
        if found.is_empty() {
            found.extend(ending(".safetensors").map(|file| with_other_shards(file)));
            found.dedup();
        }
        match &found[..] {
            [only] if !only[0].is_dir() => Self::at(&only[0]),
            [one, other, ..] => {
                let (one, other) = (one[0].display(), other[0].display());
                bail!(help = "give --inputs one of them", "both {one} and {other} could be the checkpoint")
            }
            _ => bail!("the folder {} has no .safetensors file", folder.display()),
        }
    }
}

/// `model-00001-of-00003.safetensors` and those of its set that are beside it, in order.
fn with_other_shards(path: &Path) -> Vec<PathBuf> {
    let pattern = Regex::new(r"^(.*)-\d+(-of-\d+\.safetensors)$").expect("the pattern is well formed");
    let set_of = |path: &Path| Some(pattern.captures(path.file_name()?.to_str()?)?.extract::<2>().1.concat());
    let Some(set) = set_of(path).filter(|_| path.exists()) else { return vec![path.to_owned()] };
    let beside = files_in(&path.with_file_name(".")).into_iter().filter(|other| set_of(other).as_ref() == Some(&set));
    let beside = beside.filter_map(|other| Some(path.with_file_name(other.file_name()?)));
    Vec::from_iter(BTreeSet::from_iter(beside.chain([path.to_owned()])))
}

/// In order, without the hidden files that some systems leave beside real ones.
fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path()).collect()
}

/// `None` for a file of one array. A name that says nothing, like that of a pipe, means `.npz`.
pub fn archive_format(path: &Path) -> Option<Archive> {
    if has_extension(path, "npy") {
        return None;
    }
    Some(if has_extension(path, "safetensors") { Archive::Safetensors } else { Archive::Npz })
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
