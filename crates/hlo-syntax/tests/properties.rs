//! Printing and parsing undo each other, and damaged text gives an error and never a panic.

use hlo_ir::{ElementType, Literal, Scalar, TensorType};
use hlo_syntax::{DebugInfo, PrintOptions, parse, parse_literal, print, print_literal, print_with};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const PROGRAMS: [&str; 8] = [
    include_str!("../../../testdata/models/fourier_feature_grad.mlir"),
    include_str!("../../../testdata/kernels/embedding_add.cpu.mlir"),
    include_str!("../../../lit-tests/syntax/attributes.mlir"),
    include_str!("../../../lit-tests/syntax/generic-form.mlir"),
    include_str!("../../../lit-tests/syntax/regions.mlir"),
    include_str!("../../../lit-tests/syntax/locations.mlir"),
    include_str!("../../../lit-tests/syntax/resources.mlir"),
    include_str!("../../../lit-tests/syntax/unknown-ops.mlir"),
];

const FRAGMENTS: [&str; 20] =
    ["", "(", ")", "<", ">", "[", "]", "{", "}", "\"", "\\", ",", "-", "?", "%0", "0", "99999999999", "é", "\n", "//"];

/// Any bits at all: NaN payloads, subnormals and both zeros included.
fn literals() -> impl Strategy<Value = Literal> {
    (select(ElementType::ALL), prop::collection::vec(0..7i64, 0..4)).prop_flat_map(|(element, shape)| {
        let ty = TensorType::new(shape, element);
        let count = ty.byte_size().unwrap() / element.bytes();
        prop::collection::vec(any::<u128>(), count).prop_map(move |elements| {
            let scalars = elements.iter().map(|bits| Scalar::from_bits(element, bits >> (128 - element.bits())));
            let bytes = scalars.flat_map(|scalar| scalar.bits().to_le_bytes().into_iter().take(element.bytes()));
            Literal::from_bytes(ty.clone(), bytes.collect()).unwrap()
        })
    })
}

/// A program with a few stretches replaced, each by a fragment or by another stretch of itself.
fn damaged_programs() -> impl Strategy<Value = String> {
    let edit = (any::<Index>(), 0..6usize, prop::option::of(select(&FRAGMENTS[..])), any::<Index>());
    (select(&PROGRAMS[..]), prop::collection::vec(edit, 1..3)).prop_map(|(program, edits)| {
        let mut text = program.to_owned();
        for (place, len, fragment, other_place) in edits {
            let stretch = |place: Index| {
                let start = text.floor_char_boundary(place.index(text.len()));
                start..text.floor_char_boundary(start + len)
            };
            let (range, new) = (stretch(place), fragment.unwrap_or(&text[stretch(other_place)]).to_owned());
            text.replace_range(range, &new);
        }
        text
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_literal_reads_back_bit_for_bit(literal in literals()) {
        prop_assert_eq!(&parse_literal(&print_literal(&literal, usize::MAX))?, &literal);

        // In a module, a long literal is written in hex instead.
        let module = parse(&format!("module attributes {{test.value = {}}} {{}}", print_literal(&literal, usize::MAX)))?;
        prop_assert_eq!(parse(&print(&module))?.attributes, module.attributes);
    }

    #[test]
    fn a_generated_module_reads_back_the_same(seed: u64, is_generic: bool, has_locations: bool) {
        let module = hlo_generate::program(seed).module;
        let debug_info = has_locations.then_some(DebugInfo { file: "", source: "", is_inline: false });
        let options = PrintOptions { is_generic, debug_info, ..PrintOptions::default() };
        let printed = print_with(&module, options);
        let read = parse(&printed)?;
        prop_assert_eq!(print_with(&read, options), printed);
        let [original, copy] = [&module, &read].map(|module| module.function("main").unwrap());
        prop_assert!(original.fingerprint() == copy.fingerprint());
    }

    #[test]
    fn damaged_text_is_refused_or_prints_stably(text in damaged_programs()) {
        match parse(&text) {
            Err(error) => prop_assert!(text.get(error.span.start as usize..(error.span.start + error.span.len) as usize).is_some()),
            Ok(module) if hlo_ir::verify(&module).is_ok() => {
                let printed = print(&module);
                prop_assert_eq!(print(&parse(&printed)?), printed);
            }
            Ok(_) => {}
        }
    }
}

#[test]
fn a_module_cut_short_anywhere_is_refused() {
    let program = PROGRAMS[1].trim_end();
    for end in 1..program.len() {
        assert!(parse(&program[..end]).is_err(), "accepted the first {end} bytes");
    }
    for ending in ["%0 = stable", "%0 = stablehlo.ab", "%0 = stablehlo.abs %ar", "%0 = stablehlo.abs %arg : tenso"] {
        let error = parse(&format!("func.func @main(%arg: tensor<f32>) {{ {ending}")).unwrap_err();
        assert!(error.message.ends_with("the text ends early"), "{error}");
    }
}
