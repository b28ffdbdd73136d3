//! The versions of each op, and the attributes of each version.

use std::sync::LazyLock;

use hlo_ir::{Attribute, Dictionary, ElementType, Version};
use rustc_hash::FxHashMap;

use crate::fields::Filler::*;
use crate::fields::{Field, Filler, Form, InRecord};

#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// Without the dialect and the version. Ops that are alike share a row.
    names: &'static str,
    /// The release that first had `_v1`, `_v2` and so on.
    pub since: &'static [Version],
    pub fields: &'static [&'static [Field]],
}

const fn row(names: &'static str, since: &'static [Version], fields: &'static [&'static [Field]]) -> Row {
    Row { names, since, fields }
}

const fn v(major: u32, minor: u32) -> Version {
    Version::new(major, minor)
}

const fn same(name: &'static str) -> Field {
    Field { name, form: Form::Same, default: None, record: None, versions: (1, usize::MAX) }
}

const fn array(name: &'static str) -> Field {
    Field { form: Form::Array, ..same(name) }
}

const fn symbol(name: &'static str) -> Field {
    Field { form: Form::Symbol, ..same(name) }
}

const fn flag(name: &'static str) -> Field {
    Field { form: Form::Flag, ..same(name) }.or(False)
}

/// Strides or dilations, for all axes of the operand but so many.
const fn ones(name: &'static str, but: usize) -> Field {
    array(name).or(EachAxis(ElementType::I64, 1, but))
}

const fn channel(name: &'static str, field: &'static str) -> Field {
    Field { record: Some(InRecord { attribute: "channel_handle", kind: "channel_handle", field }), ..same(name) }
}

impl Field {
    const fn or(self, default: Filler) -> Self {
        Self { default: Some(default), ..self }
    }

    const fn since_v2(self) -> Self {
        Self { versions: (2, usize::MAX), ..self }.or(if let Some(default) = self.default {
            default
        } else {
            EmptyTensor
        })
    }
}

/// The fields of `attribute = #stablehlo.kind<...>`.
const fn record<const N: usize>(attribute: &'static str, kind: &'static str, mut fields: [Field; N]) -> [Field; N] {
    let mut place = 0;
    while place < N {
        fields[place].record = Some(InRecord { attribute, kind, field: fields[place].name });
        place += 1;
    }
    fields
}

const ALWAYS: &[Version] = &[Version::OLDEST];
const FIRST: Version = Version::OLDEST;

const CHANNEL: Field = channel("channel_id", "handle").or(Integer(0));
const GROUPS: Field = symbol("replica_groups");
const GLOBAL_IDS: Field = flag("use_global_device_ids");
const PRECISIONS: Field = same("precision_config").or(DefaultPrecisions);
const ACCURACY: Field = same("result_accuracy").or(DefaultAccuracy);
const SORTED: Field = same("indices_are_sorted").or(False);
const CONV_PADDING: Field = same("padding").or(NoPadding(2));
const WINDOW: &[Field] = &[array("window_dimensions"), ones("window_strides", 0), same("padding").or(NoPadding(0))];

#[rustfmt::skip]
const CONV_DIMENSIONS: &[Field] = &record("dimension_numbers", "conv", [
    same("input_batch_dimension"), same("input_feature_dimension"), array("input_spatial_dimensions"),
    same("kernel_input_feature_dimension"), same("kernel_output_feature_dimension"), array("kernel_spatial_dimensions"),
    same("output_batch_dimension"), same("output_feature_dimension"), array("output_spatial_dimensions"),
]);
#[rustfmt::skip]
const CONV: &[Field] = &[
    ones("window_strides", 2), ones("lhs_dilation", 2), ones("rhs_dilation", 2),
    array("window_reversal").or(EachAxis(ElementType::Bool, 0, 2)),
    same("feature_group_count"), same("batch_group_count"), PRECISIONS,
];
#[rustfmt::skip]
const DOT_DIMENSIONS: &[Field] = &record("dot_dimension_numbers", "dot", [
    array("lhs_batching_dimensions"), array("rhs_batching_dimensions"),
    array("lhs_contracting_dimensions"), array("rhs_contracting_dimensions"),
]);

const fn of_algorithm(name: &'static str) -> Field {
    same(name).or(NoneType).since_v2()
}

#[rustfmt::skip]
const ALGORITHM: &[Field] = &record("algorithm", "dot_algorithm", [
    of_algorithm("lhs_precision_type"), of_algorithm("rhs_precision_type"), of_algorithm("accumulation_type"),
    of_algorithm("lhs_component_count"), of_algorithm("rhs_component_count"), of_algorithm("num_primitive_operations"),
    of_algorithm("allow_imprecise_accumulation"),
]);
#[rustfmt::skip]
const GATHER: &[Field] = &record("dimension_numbers", "gather", [
    array("offset_dims"), array("collapsed_slice_dims"), array("operand_batching_dims").since_v2(),
    array("start_indices_batching_dims").since_v2(), array("start_index_map"), same("index_vector_dim"),
]);
#[rustfmt::skip]
const SCATTER: &[Field] = &record("scatter_dimension_numbers", "scatter", [
    array("update_window_dims"), array("inserted_window_dims"), array("input_batching_dims").since_v2(),
    array("scatter_indices_batching_dims").since_v2(), array("scatter_dims_to_operand_dims"), same("index_vector_dim"),
]);
const LAYOUTS: [&str; 2] = ["operand_layouts", "result_layouts"];

#[rustfmt::skip]
const ROWS: &[Row] = &[
    row("abs add after_all and atan2 bitcast_convert case ceil clamp complex convert count_leading_zeros create_token \
         divide dynamic_pad dynamic_reshape dynamic_update_slice floor if imag is_finite maximum minimum multiply \
         negate not optimization_barrier or partition_id popcnt power real real_dynamic_slice remainder replica_id \
         reshape return round_nearest_afz round_nearest_even select shift_left shift_right_arithmetic \
         shift_right_logical sign subtract tuple uniform_dequantize uniform_quantize while xor", ALWAYS, &[]),
    row("async_start async_done", &[v(1, 15)], &[]),
    row("fma", &[v(1, 24)], &[]),

    row("cbrt cosine exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tanh", &[FIRST, v(1, 10)],
        &[&[ACCURACY.since_v2()]]),
    row("exponential", &[FIRST, v(1, 9)], &[&[ACCURACY.since_v2()]]),
    row("tan", &[v(1, 4), v(1, 10)], &[&[ACCURACY.since_v2()]]),
    row("exp2 log2", &[v(1, 23)], &[&[ACCURACY]]),
    row("compare", ALWAYS, &[&[same("comparison_direction"), same("compare_type").or(Case("comparison_type", "NOTYPE"))]]),
    row("reduce_precision", ALWAYS, &[&[same("exponent_bits"), same("mantissa_bits")]]),

    row("constant", ALWAYS, &[&[same("value")]]),
    row("iota dynamic_iota", ALWAYS, &[&[same("iota_dimension")]]),
    row("broadcast", ALWAYS, &[&[array("broadcast_sizes")]]),
    row("broadcast_in_dim", ALWAYS, &[&[array("broadcast_dimensions")]]),
    row("dynamic_broadcast_in_dim", ALWAYS, &[&[
        array("broadcast_dimensions"), array("known_expanding_dimensions").or(EmptyTensor),
        array("known_nonexpanding_dimensions").or(EmptyTensor),
    ]]),
    row("concatenate get_dimension_size set_dimension_size", ALWAYS, &[&[same("dimension")]]),
    row("map reduce reverse", ALWAYS, &[&[array("dimensions")]]),
    row("transpose", ALWAYS, &[&[array("permutation")]]),
    row("pad", ALWAYS, &[&[array("edge_padding_low"), array("edge_padding_high"), array("interior_padding")]]),
    row("slice", ALWAYS, &[&[array("start_indices"), array("limit_indices"), array("strides")]]),
    row("dynamic_slice", ALWAYS, &[&[array("slice_sizes")]]),
    row("gather", &[FIRST, v(1, 1)], &[GATHER, &[array("slice_sizes"), SORTED]]),
    row("dynamic_gather", &[FIRST, v(1, 1)], &[GATHER, &[SORTED]]),
    row("scatter", &[FIRST, v(1, 1)], &[SCATTER, &[SORTED, same("unique_indices").or(False)]]),
    row("torch_index_select", ALWAYS, &[&[same("dim"), same("batch_dims")]]),
    row("get_tuple_element", ALWAYS, &[&[same("index")]]),
    row("sort", ALWAYS, &[&[same("dimension").or(Integer(-1)), same("is_stable").or(False)]]),
    row("reduce_window", ALWAYS, &[WINDOW, &[ones("base_dilations", 0), ones("window_dilations", 0)]]),
    row("select_and_scatter", ALWAYS, &[WINDOW]),

    row("dot", ALWAYS, &[&[PRECISIONS]]),
    row("dot_general", &[FIRST, v(1, 6)], &[DOT_DIMENSIONS, ALGORITHM, &[PRECISIONS]]),
    row("einsum unary_einsum", ALWAYS, &[&[same("einsum_config")]]),
    row("convolution", ALWAYS, &[CONV_DIMENSIONS, CONV, &[CONV_PADDING]]),
    row("dynamic_conv", &[FIRST, v(0, 20)], &[CONV_DIMENSIONS, CONV, &[Field { versions: (1, 1), ..CONV_PADDING }]]),
    row("batch_norm_grad batch_norm_inference batch_norm_training", ALWAYS, &[&[same("epsilon"), same("feature_index")]]),
    row("cholesky", ALWAYS, &[&[same("lower").or(False)]]),
    row("triangular_solve", ALWAYS, &[&[same("left_side"), same("lower"), same("unit_diagonal"), same("transpose_a")]]),
    row("fft", ALWAYS, &[&[same("fft_type"), array("fft_length")]]),
    row("rng", ALWAYS, &[&[same("rng_distribution")]]),
    row("rng_bit_generator", ALWAYS, &[&[same("rng_algorithm")]]),

    row("all_gather", &[FIRST, v(1, 5)], &[&[same("all_gather_dim"), CHANNEL, GROUPS, GLOBAL_IDS]]),
    row("all_reduce", &[FIRST, v(1, 5)], &[&[CHANNEL, GROUPS, GLOBAL_IDS]]),
    row("all_to_all", &[FIRST, v(1, 5)],
        &[&[same("split_dimension"), same("concat_dimension"), same("split_count"), CHANNEL, GROUPS]]),
    row("reduce_scatter", ALWAYS, &[&[same("scatter_dimension"), CHANNEL, GROUPS, GLOBAL_IDS]]),
    row("collective_broadcast", &[v(0, 16), v(1, 20)], &[&[CHANNEL, GROUPS, flag("has_dynamic_root").since_v2()]]),
    row("collective_reduce", &[v(1, 19)], &[&[CHANNEL, GROUPS, GLOBAL_IDS, flag("has_dynamic_root")]]),
    row("collective_permute", ALWAYS, &[&[CHANNEL, same("source_target_pairs")]]),
    row("cross-replica-sum", ALWAYS, &[&[GROUPS]]),
    row("infeed", ALWAYS, &[&[same("infeed_config").or(EmptyString), same("layout").or(EmptyList)]]),
    row("outfeed", ALWAYS, &[&[same("outfeed_config").or(EmptyString)]]),
    row("send recv", &[FIRST, v(1, 12)], &[&[
        channel("channel_id", "handle"), channel("channel_type", "type"), same("is_host_transfer").or(False),
        same("source_target_pairs").since_v2(),
    ]]),

    row("func", ALWAYS, &[&[
        same("sym_name"), same("function_type"), same("sym_visibility").or(EmptyString),
        same("arg_attrs").or(EmptyList), same("res_attrs").or(EmptyList),
    ]]),
    row("call", ALWAYS, &[&[symbol("callee")]]),
    row("composite", &[v(0, 19), v(1, 14)], &[&[
        same("name"), symbol("decomposition"), same("composite_attributes").or(EmptyDictionary),
        same("version").or(Integer(0)),
    ]]),
    row("custom_call", &[FIRST, v(1, 18)], &[&[
        same("call_target_name"), same("has_side_effect").or(False), same("backend_config").or(EmptyString),
        Field { form: Form::ApiVersion, ..same("api_version") }.or(Case("api_version", "API_VERSION_ORIGINAL")),
        symbol("called_computations").or(EmptyList), same(LAYOUTS[0]).or(EmptyList), same(LAYOUTS[1]).or(EmptyList),
        same("output_operand_aliases").or(EmptyList), same("result_tilings").or(EmptyList).since_v2(),
    ]]),
];

impl Row {
    pub fn named(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, Row>> =
            LazyLock::new(|| ROWS.iter().flat_map(|row| row.names.split(' ').map(move |name| (name, *row))).collect());
        BY_NAME.get(name).copied()
    }

    pub fn fields(self) -> impl Iterator<Item = &'static Field> {
        self.fields.iter().copied().flatten()
    }
}

/// The name in VHLO, without a version, of an op of StableHLO or `func`.
pub(crate) fn own_name(name: &str) -> Option<&str> {
    match name.split_once('.')? {
        ("stablehlo", own) | ("func", own @ ("call" | "return")) => Some(own),
        _ => None,
    }
}

/// The first release whose VHLO has the op `name` of StableHLO or `func`.
pub fn first_with_op(name: &str) -> Option<Version> {
    Some(Row::named(own_name(name)?)?.since[0])
}

/// The own name, the row and the version in `vhlo.name_v1`.
fn find(name: &str) -> Option<(&str, Row, usize)> {
    let (own, version) = name.strip_prefix("vhlo.")?.rsplit_once("_v")?;
    let (row, version) = (Row::named(own)?, version.parse().ok()?);
    (1..=row.since.len()).contains(&version).then_some((own, row, version))
}

/// Those of the VHLO op `name`, sorted as bytecode has them.
pub fn property_names(name: &str) -> Option<Vec<&'static str>> {
    let (_, row, version) = find(name)?;
    let mut names = Vec::from_iter(row.fields().filter(|field| field.is_in(version)).map(|field| field.name));
    names.sort_unstable();
    Some(names)
}

/// The name in StableHLO or `func` of the VHLO op `name`, whose `attributes` are changed to suit.
///
/// Every return is StableHLO's, until [`finish_upgrade`](crate::finish_upgrade).
pub fn upgrade(name: &str, attributes: &mut Dictionary) -> Result<String, String> {
    let (own, row, version) =
        find(name).ok_or_else(|| format!("StableHLO {} has no op for `{name}`", Version::CURRENT))?;
    row.fields().filter(|field| field.is_in(version)).for_each(|field| field.upgrade(attributes));
    // The two lists go together, though one may be empty.
    if own == "custom_call" && LAYOUTS.iter().any(|list| attributes.get(list).is_some()) {
        for list in LAYOUTS.into_iter().filter(|list| attributes.get(list).is_none()).collect::<Vec<_>>() {
            attributes.insert(list, Attribute::List(Vec::new()));
        }
    }
    Ok(format!("{}.{own}", if matches!(own, "func" | "call") { "func" } else { "stablehlo" }))
}
