//! Shardy's attributes, which the IR keeps as text.

use hlo_ir::Attribute;

use super::cursor::{Cursor, Result};
use super::decoder::Decoder;
use super::types::{joined, unknown_code};

const MANUAL_AXES: u64 = 0;
const MESH_AXIS: u64 = 1;
const MESH: u64 = 2;
const SUB_AXIS: u64 = 3;
const AXIS: u64 = 4;
const DIMENSION: u64 = 5;
const SHARDING: u64 = 6;
const SHARDINGS: u64 = 7;
const DIMENSION_FACTORS: u64 = 8;
const TENSOR_FACTORS: u64 = 9;
const RULE: u64 = 10;
const AXES: u64 = 11;
const LISTS_OF_AXES: u64 = 12;
const ALL_TO_ALL: u64 = 13;
const ALL_TO_ALLS: u64 = 14;
const UNREDUCED_SHARDING: u64 = 15;
const UNREDUCED_SHARDINGS: u64 = 16;
const SHARDING_WITH_REDUCTION: u64 = 17;

const REDUCTIONS: [&str; 3] = ["", "max", "min"];
const SPECIAL_FACTORS: [&str; 4] = ["reduction", "need_replication", "permutation", "blocked_propagation"];

/// For each code, what the part has around it when it stands alone.
const WRAPPERS: &[(&str, &str)] = &[
    ("#sdy<manual_axes", ">"),
    ("#sdy<mesh_axis", ">"),
    ("#sdy.mesh", ""),
    ("#sdy<sub_axis_info", ">"),
    ("#sdy<axis_ref", ">"),
    ("#sdy<dimension_sharding", ">"),
    ("#sdy.sharding", ""),
    ("#sdy.sharding_per_value<", ">"),
    ("#sdy<dim_mapping ", ">"),
    ("#sdy<tensor_mapping", ">"),
    ("#sdy.op_sharding_rule<", ">"),
    ("#sdy<axis_ref_list", ">"),
    ("#sdy<list_of_axis_ref_lists", ">"),
    ("#sdy<all_to_all_param", ">"),
    ("#sdy<all_to_all_param_list", ">"),
    ("#sdy.sharding", ""),
    ("#sdy.sharding_per_value<", ">"),
    ("#sdy.sharding", ""),
];

impl Decoder<'_> {
    pub fn shardy_attribute(&mut self, data: &mut Cursor) -> Result<Attribute> {
        let (start, code) = (*data, data.varint()?);
        let (before, after) =
            WRAPPERS.get(code as usize).ok_or_else(|| unknown_code(&start, "sdy", "attribute", code))?;
        let text = match code {
            MANUAL_AXES => format!("{{{}}}", joined(data.list(|data| self.text(data))?)),
            MESH_AXIS => format!("{}={}", self.quoted(data)?, data.signed()?),
            MESH => match (self.parts(MESH_AXIS, data)?, data.integers()?) {
                (axes, devices) if devices.is_empty() => format!("<[{axes}]>"),
                (axes, devices) => format!("<[{axes}], device_ids=[{}]>", joined(devices.iter().map(i64::to_string))),
            },
            SUB_AXIS => format!("({}){}", data.signed()?, data.signed()?),
            AXIS => match (self.quoted(data)?, self.optional_attribute(data)?) {
                (name, None) => name,
                (name, Some(part)) => format!("{name}:{}", unwrapped(SUB_AXIS, &part, data)?),
            },
            DIMENSION => {
                let (axes, is_closed, (priority, has_priority)) =
                    (self.parts(AXIS, data)?, data.byte()? != 0, data.flagged()?);
                let opening = if is_closed {
                    ""
                } else if axes.is_empty() {
                    "?"
                } else {
                    ", ?"
                };
                format!("{{{axes}{opening}}}{}", if has_priority { format!("p{priority}") } else { String::new() })
            }
            SHARDING | UNREDUCED_SHARDING | SHARDING_WITH_REDUCTION => self.sharding(code, data)?,
            SHARDINGS | UNREDUCED_SHARDINGS => format!("[{}]", self.parts(SHARDING, data)?),
            DIMENSION_FACTORS => data.integers()?.into_iter().map(factor).collect(),
            TENSOR_FACTORS => format!("[{}]", self.parts(DIMENSION_FACTORS, data)?),
            RULE => self.sharding_rule(data)?,
            AXES => format!("{{{}}}", self.parts(AXIS, data)?),
            LISTS_OF_AXES => format!("[{}]", self.parts(AXES, data)?),
            ALL_TO_ALL => format!("{{{}}}: {}->{}", self.parts(AXIS, data)?, data.signed()?, data.signed()?),
            ALL_TO_ALLS => format!("[{}]", self.parts(ALL_TO_ALL, data)?),
            _ => unreachable!("each code that has a wrapper is above"),
        };
        self.parsed(&format!("{before}{text}{after}"), &start)
    }

    /// A list of attributes of the kind `code`, with commas between them.
    fn parts(&mut self, code: u64, data: &mut Cursor) -> Result<String> {
        Ok(joined(data.list(|data| self.attribute(data).and_then(|part| unwrapped(code, &part, data)))?))
    }

    fn sharding(&mut self, code: u64, data: &mut Cursor) -> Result<String> {
        let mesh = self.text(data)?;
        let mut text = format!("<{}, [{}]", mesh.trim_start_matches("#sdy."), self.parts(DIMENSION, data)?);
        let replicated = self.parts(AXIS, data)?;
        let unreduced = if code == SHARDING { String::new() } else { self.parts(AXIS, data)? };
        let reduction = if code == SHARDING_WITH_REDUCTION { data.signed()? } else { 0 };
        let reduction = REDUCTIONS
            .get(reduction as usize)
            .ok_or_else(|| data.error(format!("there is no reduction {reduction}")))?;
        for (name, axes) in [("replicated=".to_owned(), replicated), (format!("unreduced={reduction}"), unreduced)] {
            text.extend((!axes.is_empty()).then(|| format!(", {name}{{{axes}}}")));
        }
        Ok(text + ">")
    }

    fn sharding_rule(&mut self, data: &mut Cursor) -> Result<String> {
        let sizes = joined((0..).zip(data.integers()?).map(|(place, size)| format!("{}={size}", factor(place))));
        let mut text = format!("({})->({})", self.parts(TENSOR_FACTORS, data)?, self.parts(TENSOR_FACTORS, data)?);
        text.extend((!sizes.is_empty()).then(|| format!(" {{{sizes}}}")));
        for name in SPECIAL_FACTORS {
            let factors = joined(data.integers()?.into_iter().map(factor));
            text.extend((!factors.is_empty()).then(|| format!(" {name}={{{factors}}}")));
        }
        Ok(text + if data.byte()? == 0 { "" } else { ", custom" })
    }
}

fn unwrapped(code: u64, part: &Attribute, at: &Cursor) -> Result<String> {
    let (before, after) = WRAPPERS[code as usize];
    let inner = if let Attribute::Opaque(text) = part {
        text.strip_prefix(before).and_then(|it| it.strip_suffix(after))
    } else {
        None
    };
    inner.map(str::to_owned).ok_or_else(|| at.error(format!("expected `{before}...{after}`")))
}

/// `i` to `z`, and then `z_1` and so on.
fn factor(place: i64) -> String {
    let last = i64::from(b'z' - b'i');
    if (0..=last).contains(&place) {
        char::from(b'i' + place as u8).into()
    } else {
        format!("z_{}", place.wrapping_sub(last))
    }
}
