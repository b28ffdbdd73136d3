//! `chlo.broadcast_add` and its like: elementwise ops that broadcast their operands as NumPy does.

use super::as_written;
use crate::ops::define::Entry;
use crate::ops::site::{check_axes, one};
use crate::ops::{Compare, Inferred, OpSpec, Site, Syntax, Trait, TypeError, ensure};
use crate::{Attribute, AttributeError, DYNAMIC, Dictionary, ElementType, Elementwise, OpKind, TensorType};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Broadcasting {
    pub op: Broadcasted,
    /// Where the axes of the operand of lower rank go. Without it they are the last ones.
    pub broadcast_dimensions: Option<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Broadcasted {
    Elementwise(Elementwise),
    Compare(Compare),
}

const fn spec(
    name: &'static str,
    operands: usize,
    build: fn(&mut Dictionary) -> Result<OpKind, AttributeError>,
) -> OpSpec {
    OpSpec {
        name,
        operands: operands..=operands,
        regions: 0..=0,
        traits: &[Trait::Pure],
        syntax: Syntax::Special,
        build,
    }
}

macro_rules! broadcasting_ops {
    ($($op:ident $name:literal $operands:literal;)*) => {
        const OPS: &[Elementwise] = &[$(Elementwise::$op,)*];
        /// In the order of [`OPS`], and then the comparison.
        const SPECS: &[&OpSpec] = &[
            $(&spec(concat!("chlo.broadcast_", $name), $operands, |from| build(Broadcasted::Elementwise(Elementwise::$op), from)),)*
            &spec("chlo.broadcast_compare", 2, build_comparison),
        ];
    };
}

broadcasting_ops! {
    Add "add" 2; And "and" 2; Atan2 "atan2" 2; Complex "complex" 2; Divide "divide" 2; Maximum "maximum" 2;
    Minimum "minimum" 2; Multiply "multiply" 2; NextAfter "next_after" 2; Or "or" 2; Polygamma "polygamma" 2;
    Power "power" 2; Remainder "remainder" 2; Select "select" 3; ShiftLeft "shift_left" 2;
    ShiftRightArithmetic "shift_right_arithmetic" 2; ShiftRightLogical "shift_right_logical" 2; Subtract "subtract" 2;
    Xor "xor" 2; Zeta "zeta" 2;
}

fn build(op: Broadcasted, attributes: &mut Dictionary) -> Result<OpKind, AttributeError> {
    Ok(Broadcasting { op, broadcast_dimensions: attributes.take("broadcast_dimensions")? }.into())
}

/// The attributes of a comparison are StableHLO's, under another dialect's name.
fn build_comparison(attributes: &mut Dictionary) -> Result<OpKind, AttributeError> {
    for name in ["comparison_direction", "compare_type"] {
        if let Some(Attribute::Enum { kind, case }) = attributes.get(name).cloned() {
            attributes.insert(name, Attribute::Enum { kind: kind.trim_start_matches("chlo.").into(), case });
        }
    }
    let (comparison_direction, compare_type) =
        (attributes.take("comparison_direction")?, attributes.take("compare_type")?);
    build(Broadcasted::Compare(Compare { comparison_direction, compare_type }), attributes)
}

impl Broadcasting {
    /// What is applied once the operands have one shape.
    pub fn plain_kind(&self) -> OpKind {
        match &self.op {
            Broadcasted::Elementwise(op) => (*op).into(),
            Broadcasted::Compare(compare) => compare.clone().into(),
        }
    }

    /// Upstream lets a shift of any element type be written, and only its lowering refuses.
    pub fn lacks_meaning(&self, element: ElementType) -> bool {
        self.spec().name.contains("shift") && !element.is_integer()
    }

    /// The result axis of each axis of an operand.
    pub fn axes(&self, operand_rank: usize, result_rank: usize) -> Vec<usize> {
        let given = self.broadcast_dimensions.clone().filter(|_| operand_rank < result_rank);
        given.unwrap_or_else(|| (result_rank - operand_rank..result_rank).collect())
    }

    fn shape(&self, operands: &[&TensorType]) -> Result<Vec<i64>, TypeError> {
        let mut shape = vec![1; operands.iter().map(|operand| operand.rank()).max().unwrap_or(0)];
        for operand in operands {
            let axes = self.axes(operand.rank(), shape.len());
            check_axes("`broadcast_dimensions`", &axes, shape.len())?;
            ensure!(axes.len() == operand.rank(), "expects one of `broadcast_dimensions` for each axis of {operand}");
            for (axis, &size) in axes.into_iter().zip(operand.shape()) {
                shape[axis] = match (shape[axis], size) {
                    (1, size) | (size, 1) | (DYNAMIC, size) | (size, DYNAMIC) => size,
                    (known, size) if known == size => size,
                    (known, size) => {
                        return Err(format!("cannot broadcast sizes {known} and {size} in axis {axis}").into());
                    }
                };
            }
        }
        Ok(shape)
    }
}

impl Entry for Broadcasting {
    const SPEC: &'static OpSpec = SPECS[OPS.len()];
    const SPECS: &'static [&'static OpSpec] = SPECS;

    fn spec(&self) -> &'static OpSpec {
        OPS.iter().position(|op| self.op == Broadcasted::Elementwise(*op)).map_or(Self::SPEC, |place| SPECS[place])
    }

    fn properties(&self) -> Dictionary {
        let in_chlo = |(name, value): (&str, &Attribute)| match value.clone() {
            Attribute::Enum { kind, case } => {
                (name.to_owned(), Attribute::Enum { kind: format!("chlo.{kind}").into(), case })
            }
            other => (name.to_owned(), other),
        };
        let mut properties: Dictionary = self.plain_kind().properties().iter().map(in_chlo).collect();
        properties.put("broadcast_dimensions", &self.broadcast_dimensions);
        properties
    }

    fn infer(&self, site: &Site) -> Inferred {
        if let Some(written) = as_written(site, 1) {
            return written;
        }
        let operands = site.operands_from(0)?;
        let shape = self.shape(&operands)?;
        if self.lacks_meaning(operands[0].element()) {
            return one(operands[0].with_shape(shape));
        }
        let operands = operands.iter().map(|operand| operand.with_shape(shape.iter().copied()).into()).collect();
        self.plain_kind().infer(&Site { operands, results: site.results.clone(), regions: Vec::new() })
    }
}
