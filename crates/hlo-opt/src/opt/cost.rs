//! `--emit=cost`: a table of source lines.

use std::collections::BTreeMap;

use hlo::LineCost;

/// The costs of one line, or of all, before and after the passes.
type Pair<'a> = [Option<&'a LineCost>; 2];

/// `before` is `None` where no pass ran.
pub fn table(before: Option<&[LineCost]>, after: &[LineCost]) -> String {
    let mut lines = BTreeMap::<(&str, usize), Pair>::new();
    for (side, costs) in [before.unwrap_or_default(), after].into_iter().enumerate() {
        costs.iter().for_each(|cost| lines.entry((&cost.file, cost.line)).or_default()[side] = Some(cost));
    }
    let dearer = |pair: &Pair| pair.iter().flatten().map(|cost| cost.time).fold(0.0, f64::max);
    let mut lines = Vec::from_iter(lines);
    lines.sort_by(|(_, a), (_, b)| dearer(b).total_cmp(&dearer(a)));

    let sides = if before.is_some() { 0..2 } else { 1..2 };
    let figures = |pairs: &[&Pair]| {
        let sum = |side: usize, figure: fn(&LineCost) -> f64| {
            amount(pairs.iter().filter_map(|pair| pair[side]).map(figure).sum())
        };
        String::from_iter(
            sides.clone().map(|side| format!("{:>12}  {:>12}  ", sum(side, |it| it.flops), sum(side, |it| it.bytes))),
        )
    };
    let heading = if before.is_some() {
        ["FLOPs before", "bytes before", "FLOPs after", "bytes after"].as_slice()
    } else {
        &["FLOPs", "bytes"]
    };
    let mut text = String::from_iter(heading.iter().map(|title| format!("{title:>12}  "))) + "line\n";
    for ((file, line), pair) in &lines {
        let op = pair.iter().flatten().next().map_or("", |cost| &cost.op);
        text += &format!("{}{file}:{line}  {op}\n", figures(&[pair]));
    }
    text + &figures(&Vec::from_iter(lines.iter().map(|(_, pair)| pair))) + "total\n"
}

/// Three digits, with a metric prefix.
fn amount(number: f64) -> String {
    let prefixes = ["", " k", " M", " G", " T", " P", " E"];
    let power =
        (0..prefixes.len()).find(|power| number < 999.5 * 1e3f64.powi(*power as i32)).unwrap_or(prefixes.len() - 1);
    let scaled = number.abs() / 1e3f64.powi(power as i32);
    let decimals = if power == 0 { 0 } else { usize::from(scaled < 99.95) + usize::from(scaled < 9.995) };
    format!("{scaled:.decimals$}{}", prefixes[power])
}
