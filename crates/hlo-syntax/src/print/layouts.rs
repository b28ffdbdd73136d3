//! The short form of a convolution's dimension numbers.

use hlo_ir::ops::ConvDimensions;

use super::text::{Text, commas, put};

/// `[b, 0, f]x[0, i, o]->[b, 0, f]`, if each tensor's axes are all named once.
pub(super) fn layouts(dims: &ConvDimensions) -> Option<String> {
    let input = [("b", dims.input_batch_dimension), ("f", dims.input_feature_dimension)];
    let kernel = [("i", dims.kernel_input_feature_dimension), ("o", dims.kernel_output_feature_dimension)];
    let output = [("b", dims.output_batch_dimension), ("f", dims.output_feature_dimension)];
    Some(format!(
        "{}x{}->{}",
        layout(input, &dims.input_spatial_dimensions)?,
        layout(kernel, &dims.kernel_spatial_dimensions)?,
        layout(output, &dims.output_spatial_dimensions)?
    ))
}

fn layout(lettered: [(&str, usize); 2], spatial: &[usize]) -> Option<String> {
    let mut labels = vec![None; spatial.len() + 2];
    let numbered = spatial.iter().enumerate().map(|(number, axis)| (number.to_string(), *axis));
    for (label, axis) in numbered.chain(lettered.map(|(letter, axis)| (letter.to_owned(), axis))) {
        *labels.get_mut(axis)? = Some(label);
    }
    Some(bracketed(labels.iter().map(Option::as_deref).collect::<Option<Vec<_>>>()?))
}

pub(super) fn bracketed(items: impl IntoIterator<Item = impl Text>) -> String {
    let mut text = String::new();
    put!(&mut text, "[", commas(items), "]");
    text
}
