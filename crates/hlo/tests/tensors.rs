//! Tensors: host slices, files and comparison.

use hlo::{Archive, ErrorKind, Tensor, TensorType};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../testdata/tensors/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Reads `[1, 2] : 2xi32`.
fn tensor(text: &str) -> Tensor {
    let (elements, ty) = text.split_once(" : ").unwrap();
    format!("dense<{elements}> : tensor<{ty}>").parse().unwrap()
}

fn types_of(tensors: &[Tensor]) -> Vec<TensorType> {
    tensors.iter().map(Tensor::ty).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: hlo::Result<T>, reason: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == ErrorKind::Input && error.message().contains(reason), "{error}");
}

#[test]
fn slices_keep_their_values_and_must_fit() {
    let halves = [half::bf16::ONE; 3];
    assert_eq!(Tensor::from_slice(&[3], &halves).unwrap(), tensor("1.0 : 3xbf16"));
    assert_eq!(tensor("1.0 : 3xbf16").to_vec::<half::bf16>().unwrap(), halves);
    assert_eq!(tensor("(1.0, 2.0) : complex<f64>").to_vec::<[f64; 2]>().unwrap(), [[1.0, 2.0]]);
    assert_eq!(tensor(" : 0x2xi1").to_vec::<bool>().unwrap(), [false; 0]);
    assert_eq!(
        Tensor::from_bytes(&TensorType::new(&[2], "i1").unwrap(), vec![2, 0]).unwrap(),
        tensor("[true, false] : 2xi1")
    );

    assert_refused(Tensor::from_slice(&[3], &[1f32]), "has 12 bytes of elements, not 4");
    assert_refused(Tensor::from_slice(&[usize::MAX, 2], &[1f32]), "too large");
    assert_refused(tensor("1 : i32").to_vec::<u32>(), "are not ui32");
    assert_refused(tensor("1.0 : 1099511627776xf32").to_vec::<f32>(), "too large");
}

#[test]
fn a_large_tensor_displays_in_full_only_on_request() {
    let counts = Tensor::from_slice(&[1000], &(0..1000).collect::<Vec<i32>>()).unwrap();
    assert!(counts.to_string().ends_with("98, 99, ...]> : tensor<1000xi32>"));
    assert_eq!(format!("{counts:#}").parse::<Tensor>().unwrap(), counts);
}

#[test]
fn every_layout_that_numpy_writes_is_read() {
    let expected = [
        "[[[0, 1], [2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]] : 2x3x2xi16",
        "(1.0, 2.0) : 1xcomplex<f32>",
        "0.5 : f64",
        " : 0x3xui8",
        "[true, false] : 2xi1",
    ];
    assert_eq!(Archive::Npz.read(&sample("layouts.npz"), &[]).unwrap(), expected.map(tensor));
}

#[test]
fn the_signature_names_the_types_that_numpy_lacks() {
    let expected = ["[1.0, -2.0] : 2xbf16", "[1.0, -2.0] : 2xf8E4M3FN", "[1.0, -2.0] : 2xf8E5M2", "[1, -2] : 2xi4"];
    let (file, expected) = (sample("narrow.npz"), expected.map(tensor));
    assert_eq!(Archive::Npz.read(&file, &types_of(&expected)).unwrap(), expected);
    // Only one type is saved as `<f1`, so its values are converted, and its bits not taken for another's.
    let converted = [0, 1, 1, 3].map(|at| expected[at].clone());
    assert_eq!(Archive::Npz.read(&file, &types_of(&converted)).unwrap(), converted);
    assert_refused(Archive::Npz.read(&file, &[]), "arr_1: the array holds raw bytes");
    assert_refused(Archive::Npz.read(&file, &vec![tensor("0 : 2xi8").ty(); 4]), "where i8 is expected");
}

#[test]
fn default_and_narrower_types_fit_their_arguments() {
    let expected =
        ["[0.1, -2.0] : 2xf32", "[1, -2] : 2xi32", "[1.5, -2.0] : 2xf32", "[0.25, -2.0] : 2xf32"].map(tensor);
    assert_eq!(Archive::Npz.read(&sample("defaults.npz"), &types_of(&expected)).unwrap(), expected);
}

#[test]
fn an_array_fits_only_if_its_values_are_kept() {
    let read = |saved: &str, meant: &str| {
        let (file, meant) = (tensor(saved).to_npy().unwrap(), TensorType::new(&[], meant).unwrap());
        Tensor::from_npy(&file, Some(&meant))
    };
    let kept = [
        ("[-2147483648, 2147483647] : 2xi64", "i32", "[-2147483648, 2147483647] : 2xi32"),
        ("4294967295 : i64", "ui32", "4294967295 : ui32"),
        ("[0xFFF0000000000000, -0.0] : 2xf64", "f32", "[0xFF800000, -0.0] : 2xf32"),
        ("(0.1, 2.0) : complex<f64>", "complex<f32>", "(0.1, 2.0) : complex<f32>"),
        ("1.5 : f32", "bf16", "1.5 : bf16"),
        (" : 0xf64", "f32", " : 0xf32"),
        // The signature refuses these.
        ("1 : i64", "f32", "1 : i64"),
        ("1.0 : f64", "i32", "1.0 : f64"),
    ];
    for (saved, meant, expected) in kept {
        assert_eq!(read(saved, meant).unwrap(), tensor(expected));
    }
    assert_refused(read("[0, 2147483648] : 2xi64", "i32"), "element [1] is 2147483648, which i32 cannot hold");
    assert_refused(read("-1 : i64", "ui32"), "is -1, which ui32 cannot hold");
    assert_refused(read("8 : i8", "i4"), "is 8, which i4 cannot hold");
    assert_refused(read("1.0e300 : f64", "f32"), "which f32 cannot hold");
    assert_refused(read("1.001 : f32", "bf16"), "which bf16 cannot hold");
}

#[test]
fn bits_beyond_a_narrow_type_are_refused() {
    let from_byte = |element, byte| Tensor::from_bytes(&TensorType::new(&[], element).unwrap(), vec![byte]);
    for byte in [0x0E, 0xFE] {
        assert_eq!(from_byte("i4", byte).unwrap(), tensor("-2 : i4"));
    }
    for (element, byte) in [("i4", 0x21), ("i4", 0xF1), ("ui4", 0xFE), ("ui2", 0x04), ("f4E2M1FN", 0x38)] {
        assert_refused(from_byte(element, byte), &format!("which {element} cannot hold"));
    }
}

#[test]
fn archives_keep_every_bit_and_the_order_of_more_than_ten_tensors() {
    let elements =
        ["i1", "i8", "i64", "ui16", "ui32", "f8E4M3FN", "f8E5M2", "bf16", "f16", "f32", "f64", "complex<f32>"];
    let widths = [1, 1, 8, 2, 4, 1, 1, 2, 2, 4, 8, 8];
    let patterned = |(element, width): (&str, u8)| {
        let bytes = (0..6 * width).map(|byte| byte.wrapping_mul(255)).collect();
        Tensor::from_bytes(&TensorType::new(&[2, 3], element).unwrap(), bytes).unwrap()
    };
    let mut tensors: Vec<Tensor> = elements.into_iter().zip(widths).map(patterned).collect();
    tensors.extend([" : 3x0xf32", "-0.0 : f32", "7 : 5xi32"].map(tensor));
    for format in [Archive::Npz, Archive::Safetensors] {
        assert_eq!(format.read(&format.write(&tensors).unwrap(), &types_of(&tensors)).unwrap(), tensors);
        assert_eq!(format.read(&format.write(&[]).unwrap(), &[]).unwrap(), []);
    }
}

#[test]
fn a_file_that_cannot_be_used_says_why() {
    let grid = sample("grid.npy");
    assert_refused(Tensor::from_npy(&grid[..grid.len() - 1], None), "ends early");
    assert_refused(Tensor::from_npy(&grid.repeat(2), None), "goes on past");
    assert_refused(Tensor::from_npy(b"1, 2, 3\n", None), "not a .npy file");
    assert_refused(Tensor::from_npy(&sample("text.npy"), None), "NumPy's type `U1`");
    assert_refused(Archive::Npz.read(&sample("named.npz"), &[]), "an array `weights` and no `arr_0`");
    assert_refused(Archive::Safetensors.write(&[tensor("1 : i4")]), "cannot hold a tensor<i4>");

    let shape = grid.windows(6).position(|window| window == b"(2, 3)").unwrap();
    for (claimed, reason) in [("(99999999999,)}", "ends early"), ("(99999999999, 99999999999)}", "too large")] {
        let mut lying = grid.clone();
        lying[shape..][..claimed.len()].copy_from_slice(claimed.as_bytes());
        assert_refused(Tensor::from_npy(&lying, None), reason);
    }
}

#[test]
fn a_damaged_npz_is_refused_or_still_right() {
    let file = sample("layouts.npz");
    let original = Archive::Npz.read(&file, &[]).unwrap();
    for position in 0..file.len() {
        assert!(Archive::Npz.read(&file[..position], &[]).is_err(), "cut at {position}");
        let mut altered = file.clone();
        altered[position] ^= 0x55;
        assert!(Archive::Npz.read(&altered, &[]).ok().is_none_or(|read| read == original), "altered at {position}");
    }
}

#[test]
fn comparison_allows_rounding_and_nothing_else() {
    let agree = [
        ("[1.0001, 1.0001e-6] : 2xf32", "[1.0, 1.0e-6] : 2xf32"),
        ("[0x7FC00000, 0x7F800000, -0.0] : 3xf32", "[0xFFC00001, 0x7F800000, 0.0] : 3xf32"),
        ("1.0001 : 1099511627776xf32", "1.0 : 1099511627776xf32"),
        ("1.01 : bf16", "1.0 : bf16"),
    ];
    for (found, expected) in agree {
        assert_eq!(tensor(found).difference(&tensor(expected)), None, "{found}");
    }
    let differ = [
        ("[[1, 2], [4, 5]] : 2x2xi64", "[[1, 2], [3, 4]] : 2x2xi64", "element [1, 0] is 4, not 3; 2 of 4 differ"),
        ("1.0001 : f64", "1.0 : f64", "is 1.0001, not 1.0"),
        ("[-1.0e38, 1.5] : 2xf32", "[-1.0e38, 1.0] : 2xf32", "is 1.5, not 1.0"),
        ("[7.0, -1.0e9, -1.0e9] : 3xf32", "[6.0, -1.0e9, -1.0e9] : 3xf32", "is 7.0, not 6.0"),
        ("3.0e-7 : f32", "5.0e-7 : f32", "is 3e-7, not 5e-7"),
        ("0x7FC00000 : f32", "1.0 : f32", "is NaN"),
        ("3.0e38 : f32", "0x7F800000 : f32", "not inf"),
        ("(1.0, 2.0) : complex<f32>", "(1.0, -2.0) : complex<f32>", "is (1.0, 2.0)"),
        ("1 : i32", "1 : 1xi32", "the type is tensor<i32>"),
    ];
    for (found, expected, description) in differ {
        let difference = tensor(found).difference(&tensor(expected)).unwrap();
        assert!(difference.contains(description), "{difference}");
    }
}
