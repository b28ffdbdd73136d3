//! A loop over the slices of tensors.

use crate::ops::define::{Entry, MANY};
use crate::ops::site::check_axes;
use crate::ops::{Inferred, OpSpec, Site, Syntax, Trait, ensure};
use crate::tensor_type::sizes_agree;
use crate::{Attribute, AttributeError, DYNAMIC, Dictionary, ElementType, OpKind, Type};

/// Operands: the inputs, then the initial carries. Results: the outputs, then the final carries.
///
/// The body takes a slice of each input and the carries, and gives a slice of each output and the next carries.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    pub dimension: usize,
    pub scan_dim_size: Option<i64>,
    pub is_reverse: Option<bool>,
    pub is_associative: Option<bool>,
    pub inputs: usize,
    pub outputs: usize,
    pub carries: usize,
}

impl Scan {
    pub const OPERAND_COUNTS: &str = "operandSegmentSizes";
    pub const RESULT_COUNTS: &str = "resultSegmentSizes";

    /// The attribute that says how many operands, or results, are of each sort.
    pub fn counts(first: usize, second: usize) -> Attribute {
        Attribute::Array(ElementType::I32, vec![first as i64, second as i64])
    }

    fn build(attributes: &mut Dictionary) -> Result<OpKind, AttributeError> {
        let mut counts = |name| match attributes.take(name)? {
            Attribute::Array(_, counts) if matches!(counts[..], [(0..), (0..)]) => {
                Ok((counts[0] as usize, counts[1] as usize))
            }
            _ => Err(AttributeError::WrongKind { name, expected: "an array of two counts" }),
        };
        let ((inputs, carries), (outputs, _)) = (counts(Self::OPERAND_COUNTS)?, counts(Self::RESULT_COUNTS)?);
        let scan = Self {
            dimension: attributes.take("dimension")?,
            scan_dim_size: attributes.take("scan_dim_size")?,
            is_reverse: attributes.take("is_reverse")?,
            is_associative: attributes.take("is_associative")?,
            inputs,
            outputs,
            carries,
        };
        Ok(scan.into())
    }
}

impl Entry for Scan {
    const SPEC: &'static OpSpec = &OpSpec {
        name: "chlo.scan",
        operands: 0..=MANY,
        regions: 1..=1,
        traits: &[Trait::Pure],
        syntax: Syntax::Special,
        build: Self::build,
    };

    fn properties(&self) -> Dictionary {
        let mut properties = Dictionary::default();
        properties.put("dimension", &self.dimension);
        properties.put("scan_dim_size", &self.scan_dim_size);
        properties.put("is_reverse", &self.is_reverse);
        properties.put("is_associative", &self.is_associative);
        properties.insert(Self::OPERAND_COUNTS, Self::counts(self.inputs, self.carries));
        properties.insert(Self::RESULT_COUNTS, Self::counts(self.outputs, self.carries));
        properties
    }

    fn infer(&self, site: &Site) -> Inferred {
        let (operands, body, axis) = (site.operands_from(0)?, &site.regions[0], self.dimension);
        let (wanted, found) = (self.inputs.saturating_add(self.carries), operands.len());
        ensure!(wanted == found, "expects {wanted} operands, found {found}");
        let (mut steps, mut slices) = (self.scan_dim_size.unwrap_or(DYNAMIC), Vec::new());
        ensure!(self.scan_dim_size.is_none_or(|size| size >= 0), "expects a `scan_dim_size` that is not negative");
        for input in &operands[..self.inputs] {
            check_axes("`dimension`", &[axis], input.rank())?;
            ensure!(sizes_agree(steps, input.dim(axis)), "expects {steps} steps along axis {axis}, found {input}");
            steps = steps.max(input.dim(axis));
            slices.push(input.with_shape([&input.shape()[..axis], &input.shape()[axis + 1..]].concat()).into());
        }
        let (carries, list) = (&site.operands[self.inputs..], Type::display_list);
        let taken = [&slices, carries].concat();
        ensure!(
            Type::all_compatible(&taken, &body.inputs),
            "expects a body that takes {}, found {}",
            list(&taken),
            list(&body.inputs)
        );
        let parts = body.results.split_at_checked(self.outputs).filter(|(_, next)| Type::all_compatible(carries, next));
        let (outputs, _) =
            parts.ok_or_else(|| format!("expects a body that ends its results with {}", list(carries)))?;
        let stacked = outputs.iter().map(|slice| {
            let slice = slice.as_tensor().filter(|slice| axis <= slice.rank());
            let slice = slice.ok_or_else(|| format!("expects outputs that can be stacked along axis {axis}"))?;
            Ok(slice.with_shape([&slice.shape()[..axis], &[steps], &slice.shape()[axis..]].concat()).into())
        });
        stacked.chain(carries.iter().cloned().map(Ok)).collect()
    }
}
