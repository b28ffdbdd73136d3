//! The order of each op's properties, which bytecode holds without their names.

/// Each row has some ops of a dialect, a colon, and their properties in order.
///
/// `?` marks one that may be absent, and `#` the length of a list of segment sizes. `+N` marks those that MLIR added
/// in its Nth change to the op: a file from before then has fewer.
#[rustfmt::skip]
const LAYOUTS: &[(&str, &[&str])] = &[
    ("builtin", &["module: sym_name? sym_visibility? dlti?+1"]),
    ("func", &[
        "func: arg_attrs? function_type no_inline?+1 res_attrs? sym_name sym_visibility? dlti?+2",
        "call: arg_attrs?+1 callee no_inline?+2 res_attrs?+1",
        "call_indirect: arg_attrs? res_attrs?",
        "constant: value",
    ]),
    ("stablehlo", &[
        "all_gather: all_gather_dim channel_handle? replica_groups use_global_device_ids?",
        "all_reduce: channel_handle? replica_groups use_global_device_ids?",
        "all_to_all: channel_handle? concat_dimension replica_groups split_count split_dimension",
        "batch_norm_grad batch_norm_inference batch_norm_training: epsilon feature_index",
        "broadcast: broadcast_sizes",
        "broadcast_in_dim: broadcast_dimensions",
        "cbrt cosine exp2 exponential exponential_minus_one log log2 log_plus_one logistic rsqrt sine sqrt tan tanh: \
         result_accuracy?",
        "cholesky: lower?",
        "collective_broadcast: channel_handle? has_dynamic_root?+1 replica_groups",
        "collective_permute: channel_handle? source_target_pairs",
        "collective_reduce: channel_handle? has_dynamic_root? replica_groups use_global_device_ids?",
        "compare: compare_type? comparison_direction",
        "composite: composite_attributes? decomposition name version?",
        "concatenate get_dimension_size set_dimension_size: dimension",
        "constant: value",
        "convolution: batch_group_count dimension_numbers feature_group_count lhs_dilation? padding? precision_config? \
         rhs_dilation? window_reversal? window_strides?",
        "cross-replica-sum: replica_groups",
        "custom_call: api_version? backend_config? call_target_name called_computations? has_side_effect? \
         operand_layouts? output_operand_aliases? result_layouts? result_tilings?+1",
        "dot: precision_config?",
        "dot_general: algorithm?+1 dot_dimension_numbers precision_config?",
        "dynamic_broadcast_in_dim: broadcast_dimensions known_expanding_dimensions? known_nonexpanding_dimensions?",
        "dynamic_conv: batch_group_count dimension_numbers feature_group_count lhs_dilation? precision_config? \
         rhs_dilation? window_reversal? window_strides?",
        "dynamic_gather: dimension_numbers indices_are_sorted?",
        "dynamic_iota iota: iota_dimension",
        "dynamic_slice: slice_sizes",
        "einsum unary_einsum: einsum_config",
        "fft: fft_length fft_type",
        "gather: dimension_numbers indices_are_sorted? slice_sizes",
        "get_tuple_element: index",
        "infeed: infeed_config? layout?",
        "map reduce reverse: dimensions",
        "outfeed: outfeed_config?",
        "pad: edge_padding_high edge_padding_low interior_padding",
        "recv send: channel_handle is_host_transfer? source_target_pairs?+1",
        "reduce_precision: exponent_bits mantissa_bits",
        "reduce_scatter: channel_handle? replica_groups scatter_dimension use_global_device_ids?",
        "reduce_window: base_dilations? padding? window_dilations? window_dimensions window_strides?",
        "rng: rng_distribution",
        "rng_bit_generator: rng_algorithm",
        "scatter: indices_are_sorted? scatter_dimension_numbers unique_indices?",
        "select_and_scatter: padding? window_dimensions? window_strides?",
        "slice: limit_indices start_indices strides",
        "sort: dimension? is_stable?",
        "torch_index_select: batch_dims dim",
        "transpose: permutation",
        "triangular_solve: left_side lower transpose_a unit_diagonal",
    ]),
    ("chlo", &[
        "broadcast_add broadcast_and broadcast_atan2 broadcast_complex broadcast_divide broadcast_maximum \
         broadcast_minimum broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma broadcast_power \
         broadcast_remainder broadcast_shift_left broadcast_shift_right_arithmetic broadcast_shift_right_logical \
         broadcast_subtract broadcast_xor broadcast_zeta: broadcast_dimensions?",
        "broadcast_compare: broadcast_dimensions? compare_type? comparison_direction",
        "constant constant_like: value",
        "ragged_dot: precision_config? ragged_dot_dimension_numbers",
        "scan: dimension is_associative? is_reverse? operandSegmentSizes#2 resultSegmentSizes#2 scan_dim_size?",
        "top_k: is_stable?+1 k",
    ]),
    ("check", &[
        "expect_eq_const: value",
        "expect_almost_eq: tolerance?",
        "expect_almost_eq_const: tolerance? value",
        "expect_close: max_ulp_difference? min_ulp_difference?",
    ]),
    ("sdy", &[
        "all_gather: gathering_axes out_sharding",
        "all_reduce: out_sharding reduction_axes reduction_op?+1",
        "all_slice: out_sharding slicing_axes",
        "all_to_all: out_sharding params",
        "collective_permute: out_sharding",
        "constant: value",
        "data_flow_edge: sharding?",
        "manual_computation: in_shardings manual_axes out_shardings",
        "mesh: mesh sym_name",
        "named_computation: in_shardings? name out_shardings?",
        "propagation_barrier: allowed_direction",
        "reduce_scatter: out_sharding reduce_scatter_axes reduction_op?+1",
        "replicated_to_unreduced sharded_to_unreduced: axes out_sharding",
        "reshard sharding_constraint: sharding",
        "sharding_group: group_id",
    ]),
    ("arith", &[
        "addf subf mulf divf: fastmath? roundingmode?+1",
        "truncf: fastmath?+1 roundingmode?",
        "extf remf negf maximumf minimumf maxnumf minnumf: fastmath?",
        "addi subi muli shli trunci: overflowFlags?",
        "divsi divui shrsi shrui: isExact?",
        "extui index_castui uitofp: nonNeg?",
        "cmpf: fastmath?+1 predicate",
        "cmpi: predicate",
        "constant: value",
    ]),
    ("tensor", &[
        "collapse_shape: reassociation",
        "concat: dim",
        "expand_shape: reassociation static_output_shape+1",
        "extract_slice: operandSegmentSizes#4 static_offsets static_sizes static_strides",
        "insert_slice: operandSegmentSizes#5 static_offsets static_sizes static_strides",
    ]),
    ("shape", &["broadcast: error?", "const_shape: shape", "const_size: value", "const_witness: passing", "cstr_require: msg"]),
    ("scf", &["for: unsignedCmp?", "index_switch: cases"]),
    ("cf", &["assert: msg"]),
];

#[derive(Clone, Copy)]
pub struct Property {
    pub name: &'static str,
    pub is_optional: bool,
    pub segments: Option<usize>,
    /// How many changes to the op came before it was there.
    pub generation: u8,
}

impl Property {
    fn parse(word: &'static str) -> Self {
        let (word, generation) = word.split_once('+').unwrap_or((word, "0"));
        let (name, segments) = word.split_once('#').unwrap_or((word, ""));
        Self {
            name: name.trim_end_matches('?'),
            is_optional: name.ends_with('?'),
            segments: segments.parse().ok(),
            generation: generation.parse().unwrap_or_default(),
        }
    }
}

/// `None` for an op that has none, or that we do not know.
pub fn of_op(name: &str) -> Option<Vec<Property>> {
    if let Some(names) = hlo_vhlo::property_names(name) {
        return Some(names.into_iter().map(Property::parse).collect());
    }
    let (dialect, own) = name.split_once('.')?;
    let rows = LAYOUTS.iter().find(|(known, _)| *known == dialect)?.1;
    let (_, layout) =
        rows.iter().filter_map(|row| row.split_once(": ")).find(|(ops, _)| ops.split(' ').any(|op| op == own))?;
    Some(layout.split(' ').map(Property::parse).collect())
}

/// Whether a program that reads the file probably has code for the ops of `dialect`.
pub fn is_usual_dialect(dialect: &str) -> bool {
    ["mhlo", "vhlo"].contains(&dialect) || LAYOUTS.iter().any(|(known, _)| *known == dialect)
}
