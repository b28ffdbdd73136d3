//! A recording as the Rust source that makes it.

use std::fmt::{self, Display};
use std::ops::Bound;

use hlo_ir::{ElementClass, Scalar};

use super::record::{Op, Record};
use super::recording::Recording;
use super::{DEFAULT_MAX_LENGTH, DataType};

pub(super) fn source(recording: &Recording) -> impl Display {
    let Recording { records, outputs, .. } = recording;
    let mut is_used = vec![false; records.len()];
    records.iter().flat_map(|record| &record.operands).chain(outputs).for_each(|id| is_used[*id] = true);
    fmt::from_fn(move |f| {
        writeln!(f, "fn definition() -> hlo::FusionDefinition {{")?;
        match records.len() {
            ..=DEFAULT_MAX_LENGTH => writeln!(f, "    let fd = hlo::FusionDefinition::new();")?,
            length => writeln!(f, "    let fd = hlo::FusionDefinition::with_max_length({length});")?,
        }
        for (id, record) in records.iter().enumerate() {
            writeln!(f, "    let {}v{id} = {};", if is_used[id] { "" } else { "_" }, expression(record))?;
        }
        outputs.iter().try_for_each(|id| writeln!(f, "    fd.output(v{id});"))?;
        writeln!(f, "    fd\n}}")
    })
}

fn expression(Record { op, operands }: &Record) -> String {
    let (name, operands) = (op.name(), Vec::from_iter(operands.iter().map(|id| format!("v{id}"))));
    let (receiver, others) = operands.split_first().map_or(("fd", &[][..]), |(first, others)| (first, others));
    let (others, is_operator) = (others.join(", "), !name.starts_with(char::is_alphabetic));
    let arguments = match op {
        Op::Map(_) if is_operator && others.is_empty() => return format!("{name}{receiver}"),
        Op::Map(_) if is_operator => return format!("{receiver} {name} {others}"),
        Op::Map(_) | Op::Select | Op::Matmul => others,
        Op::Input(ty, sizes) if sizes.is_empty() => data_type(*ty),
        Op::Input(ty, sizes) => format!("{}, {}", data_type(*ty), shape(sizes)),
        Op::Constant(constant) => format!("{}, {}", data_type(DataType::of(constant.ty())), number(*constant)),
        Op::Cast(ty) => data_type(*ty),
        Op::Reduce(_, axes) | Op::Transpose(axes) | Op::ExpandDims(axes) | Op::Squeeze(axes) | Op::Flip(axes) => {
            format!("&{axes:?}")
        }
        Op::Reshape(sizes) | Op::BroadcastTo(sizes) => shape(sizes),
        Op::Slice { axis, range: bounds, step: 1 } => format!("{axis}, {}", range(*bounds)),
        Op::Slice { axis, step, .. } => format!("{axis}, {step}"),
        Op::Pad { axis, before, after } => format!("{axis}, {before}, {after}, {others}"),
        Op::Concatenate(axis) => format!("{axis}, &[{others}]"),
        Op::Size(axis) | Op::Indices(axis) => axis.to_string(),
    };
    format!("{receiver}.{name}({arguments})")
}

fn data_type(ty: DataType) -> String {
    format!("hlo::DataType::{ty:?}")
}

fn shape(sizes: &[Option<usize>]) -> String {
    match sizes.iter().copied().collect::<Option<Vec<usize>>>() {
        // Rust cannot tell the type of `[]`.
        _ if sizes.is_empty() => "[0; 0]".into(),
        Some(known) => format!("{known:?}"),
        None => format!("{sizes:?}"),
    }
}

fn range((start, end): (Bound<isize>, Bound<isize>)) -> String {
    let start = match start {
        Bound::Included(index) => index.to_string(),
        Bound::Excluded(_) => return format!("(std::ops::Bound::{start:?}, std::ops::Bound::{end:?})"),
        Bound::Unbounded => String::new(),
    };
    match end {
        Bound::Included(index) => format!("{start}..={index}"),
        Bound::Excluded(index) => format!("{start}..{index}"),
        Bound::Unbounded => format!("{start}.."),
    }
}

fn number(constant: Scalar) -> String {
    match constant.ty().class() {
        ElementClass::Bool => (constant.to_int() != 0).to_string(),
        ElementClass::Signed | ElementClass::Unsigned => format!("{}i64", constant.to_int()),
        ElementClass::Float => float(constant.to_f64()),
        ElementClass::Complex => format!("[{}, {}]", float(constant.to_f64()), float(constant.parts().1.to_f64())),
    }
}

fn float(number: f64) -> String {
    match number {
        f64::INFINITY => "f64::INFINITY".into(),
        f64::NEG_INFINITY => "f64::NEG_INFINITY".into(),
        _ if number.is_nan() => format!("f64::from_bits({:#x})", number.to_bits()),
        _ => format!("{number:?}"),
    }
}
