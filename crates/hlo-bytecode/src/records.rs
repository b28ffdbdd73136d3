//! The enums and the records of StableHLO, CHLO and VHLO, field by field.

use Part::*;

/// An attribute that one of these dialects encodes.
pub struct Encoded {
    /// As in [`hlo_ir::Attribute::Enum`] and [`hlo_ir::Attribute::Record`].
    pub kind: &'static str,
    pub code: u64,
    pub body: Body,
}

pub enum Body {
    /// The number of a case is its place.
    Cases(&'static [&'static str]),
    Fields(&'static [(&'static str, Part)]),
}

#[derive(Clone, Copy)]
pub enum Part {
    Integer,
    Integers,
    Float,
    Bool,
    Text,
    Type,
    Attribute,
    Attributes,
    /// After a byte that says whether it is there.
    AfterByte,
    /// Likewise after a varint.
    AfterVarint,
    /// Its index has a flag for that.
    Optional,
}

const fn cases(kind: &'static str, code: u64, cases: &'static [&'static str]) -> Encoded {
    Encoded { kind, code, body: Body::Cases(cases) }
}

const fn fields(kind: &'static str, code: u64, fields: &'static [(&'static str, Part)]) -> Encoded {
    Encoded { kind, code, body: Body::Fields(fields) }
}

const DIRECTIONS: &[&str] = &["EQ", "NE", "GE", "GT", "LE", "LT"];
const COMPARISONS: &[&str] = &["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"];
const FFTS: &[&str] = &["FFT", "IFFT", "RFFT", "IRFFT"];
const PRECISIONS: &[&str] = &["DEFAULT", "HIGH", "HIGHEST"];
const ALGORITHMS: &[&str] = &["DEFAULT", "THREE_FRY", "PHILOX"];
const DISTRIBUTIONS: &[&str] = &["", "UNIFORM", "NORMAL"];
const TRANSPOSES: &[&str] = &["TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"];
const MODES: &[&str] = &["DEFAULT", "HIGHEST", "TOLERANCE"];

const ALIAS: &[(&str, Part)] =
    &[("output_tuple_indices", Integers), ("operand_index", Integer), ("operand_tuple_indices", Integers)];
const ACCURACY: &[(&str, Part)] = &[("atol", Float), ("rtol", Float), ("ulps", Integer), ("mode", Attribute)];
const SUB_AXIS: &[(&str, Part)] = &[("pre_size", Integer), ("size", Integer)];

#[rustfmt::skip]
const STABLEHLO: &[Encoded] = &[
    fields("channel_handle", 1, &[("handle", Integer), ("type", Integer)]),
    cases("comparison_direction", 2, DIRECTIONS),
    cases("comparison_type", 3, COMPARISONS),
    fields("conv", 4, &[
        ("input_batch_dimension", Integer), ("input_feature_dimension", Integer), ("input_spatial_dimensions", Integers),
        ("kernel_input_feature_dimension", Integer), ("kernel_output_feature_dimension", Integer),
        ("kernel_spatial_dimensions", Integers),
        ("output_batch_dimension", Integer), ("output_feature_dimension", Integer), ("output_spatial_dimensions", Integers),
    ]),
    fields("dot", 5, &[
        ("lhs_batching_dimensions", Integers), ("rhs_batching_dimensions", Integers),
        ("lhs_contracting_dimensions", Integers), ("rhs_contracting_dimensions", Integers),
    ]),
    cases("fft_type", 6, FFTS),
    fields("gather", 7, &[
        ("offset_dims", Integers), ("collapsed_slice_dims", Integers), ("operand_batching_dims", Integers),
        ("start_indices_batching_dims", Integers), ("start_index_map", Integers), ("index_vector_dim", Integer),
    ]),
    cases("precision", 8, PRECISIONS),
    cases("rng_algorithm", 9, ALGORITHMS),
    cases("rng_distribution", 10, DISTRIBUTIONS),
    fields("scatter", 11, &[
        ("update_window_dims", Integers), ("inserted_window_dims", Integers), ("input_batching_dims", Integers),
        ("scatter_indices_batching_dims", Integers), ("scatter_dims_to_operand_dims", Integers),
        ("index_vector_dim", Integer),
    ]),
    cases("transpose", 12, TRANSPOSES),
    fields("output_operand_alias", 14, ALIAS),
    fields("dot_algorithm", 15, &[
        ("lhs_precision_type", Type), ("rhs_precision_type", Type), ("accumulation_type", Type),
        ("lhs_component_count", Integer), ("rhs_component_count", Integer), ("num_primitive_operations", Integer),
        ("allow_imprecise_accumulation", Bool),
    ]),
    cases("result_accuracy_mode", 16, MODES),
    fields("result_accuracy", 17, ACCURACY),
    fields("replica_group_mesh_axes", 18, &[("mesh", Attribute), ("axes", Attributes)]),
    fields("sub_axis_info", 19, SUB_AXIS),
    fields("axis_ref", 20, &[("name", Text), ("sub_axis_info", AfterByte)]),
    fields("mesh_axis", 21, &[("name", Text), ("size", Integer)]),
    fields("mesh", 22, &[("axes", Attribute), ("device_ids", AfterByte)]),
];

const CHLO: &[Encoded] =
    &[cases("chlo.comparison_direction", 0, DIRECTIONS), cases("chlo.comparison_type", 1, COMPARISONS)];

const VHLO: &[Encoded] = &[
    cases("comparison_direction", 3, DIRECTIONS),
    cases("comparison_type", 4, COMPARISONS),
    cases("api_version", 5, hlo_vhlo::API_VERSIONS),
    cases("fft_type", 7, FFTS),
    fields("output_operand_alias", 10, ALIAS),
    cases("precision", 11, PRECISIONS),
    cases("rng_algorithm", 12, ALGORITHMS),
    cases("rng_distribution", 13, DISTRIBUTIONS),
    cases("transpose", 16, TRANSPOSES),
    cases("result_accuracy_mode", 19, MODES),
    fields("result_accuracy", 20, ACCURACY),
    fields("sub_axis_info", 21, SUB_AXIS),
    fields("axis_ref", 22, &[("name", Attribute), ("sub_axis_info", AfterVarint)]),
    fields("replica_group_mesh_axes", 23, &[("mesh", Attribute), ("axes", Attribute)]),
    fields("mesh_axis", 24, &[("name", Attribute), ("size", Integer)]),
    fields("mesh", 25, &[("axes", Attribute), ("device_ids", Optional)]),
];

pub fn of_dialect(dialect: &str) -> &'static [Encoded] {
    match dialect {
        "stablehlo" => STABLEHLO,
        "chlo" => CHLO,
        "vhlo" => VHLO,
        _ => &[],
    }
}
