//! The parts of the text that Shardy's attributes are kept as.

use super::{ManualAxes, MeshAxes, Sharding, Shardings};

/// `<@mesh, [{"x"}, {}], replicated={"y"}>`, cut at its commas.
pub struct TensorSharding<'a> {
    pub mesh: &'a str,
    pub dimensions: Vec<&'a str>,
    pub rest: Vec<&'a str>,
}

impl<'a> TensorSharding<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut parts = items(text)?.into_iter();
        Some(Self { mesh: parts.next()?, dimensions: items(parts.next()?)?, rest: parts.collect() })
    }

    /// The mesh axes that split dimension `axis`, the slowest first. `None` if one is only a part of a mesh axis.
    pub fn mesh_axes(&self, axis: usize) -> Option<Vec<&'a str>> {
        let text = self.dimensions.get(axis)?;
        items(&text[..=text.rfind('}')?])?.into_iter().filter(|item| *item != "?").map(unquoted).collect()
    }
}

impl Sharding {
    pub fn parse(&self) -> Option<TensorSharding<'_>> {
        TensorSharding::parse(&self.0)
    }
}

impl Shardings {
    pub fn parse(&self) -> Option<Vec<TensorSharding<'_>>> {
        items(&self.0)?.into_iter().map(TensorSharding::parse).collect()
    }
}

impl ManualAxes {
    pub fn names(&self) -> Option<Vec<&str>> {
        items(&self.0)?.into_iter().map(unquoted).collect()
    }
}

impl MeshAxes {
    /// The name and the size of each axis, the slowest first.
    pub fn axes(&self) -> Option<Vec<(&str, usize)>> {
        let sized = items(items(&self.0)?.first()?)?.into_iter().map(|item| item.rsplit_once('='));
        sized.map(|axis| Some((unquoted(axis?.0.trim())?, axis?.1.trim().parse().ok()?))).collect()
    }

    /// The devices in the order of the mesh, unless that is their own.
    pub fn device_ids(&self) -> Option<Vec<usize>> {
        let (_, ids) = items(&self.0)?.get(1)?.split_once('=')?;
        items(ids.trim())?.into_iter().map(|id| id.parse().ok()).collect()
    }
}

/// What stands between the commas inside the brackets that `text` starts and ends with.
fn items(text: &str) -> Option<Vec<&str>> {
    let inner = text.trim().strip_prefix(['<', '[', '{'])?.strip_suffix(['>', ']', '}'])?;
    let (mut depth, mut is_quoted) = (0i32, false);
    let ends_item = |c: char| {
        is_quoted ^= c == '"';
        depth += i32::from(!is_quoted && "<[{(".contains(c)) - i32::from(!is_quoted && ">]})".contains(c));
        c == ',' && depth == 0 && !is_quoted
    };
    Some(inner.split(ends_item).map(str::trim).filter(|item| !item.is_empty()).collect())
}

fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"')
}
