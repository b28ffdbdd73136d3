//! `result_accuracy`, with which a transcendental op asks for a tolerance.

use super::{TypeError, ensure};
use crate::{Attribute, Dictionary};

const DEFAULT_MODE: &str = "#stablehlo.result_accuracy_mode<DEFAULT>";

/// Whether a verified op with these other attributes wants a tolerance met, or the highest accuracy.
pub fn asks_for_accuracy(attributes: &Dictionary) -> bool {
    let Some(Attribute::Record { fields, .. }) = attributes.get("result_accuracy") else { return false };
    !fields.iter().any(|(_, value)| matches!(value, Attribute::Opaque(mode) if &**mode == DEFAULT_MODE))
}

/// Checks the `result_accuracy` among an op's other attributes, if there is one.
pub(crate) fn check_accuracy(attributes: &Dictionary) -> Result<(), TypeError> {
    let Some(accuracy) = attributes.get("result_accuracy") else { return Ok(()) };
    let malformed = "expects `result_accuracy` to be a #stablehlo.result_accuracy of atol, rtol, ulps and a mode";
    let Attribute::Record { fields, .. } = accuracy else { return Err(malformed.into()) };
    let (mut mode, mut has_tolerance) = (None, false);
    for (name, value) in fields {
        match (&**name, value) {
            ("atol" | "rtol" | "ulps", Attribute::Scalar(tolerance)) => {
                let tolerance = tolerance.to_f64();
                ensure!((0.0..).contains(&tolerance), "expects `{name}` not to be negative, found {tolerance}");
                has_tolerance |= tolerance > 0.0;
            }
            ("mode", Attribute::Opaque(text)) => {
                mode = text.strip_prefix("#stablehlo.result_accuracy_mode<").and_then(|rest| rest.strip_suffix('>'));
            }
            _ => return Err(malformed.into()),
        }
    }
    match mode.ok_or(malformed)? {
        "TOLERANCE" => ensure!(has_tolerance, "expects a tolerance above zero with the accuracy mode TOLERANCE"),
        mode @ ("DEFAULT" | "HIGHEST") => ensure!(!has_tolerance, "expects no tolerance with the accuracy mode {mode}"),
        mode => return Err(format!("expects the accuracy mode DEFAULT, HIGHEST or TOLERANCE, found {mode}").into()),
    }
    Ok(())
}
