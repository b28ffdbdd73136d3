//! The numbers that the format is made of.

pub const MAGIC: &[u8; 4] = b"ML\xefR";
/// A portable artifact's producer is this and its version.
pub const PORTABLE_PRODUCER: &str = "StableHLO_v";
/// What fills the gap before aligned data.
pub const PADDING: u8 = 0xCB;

/// The version of the container that first had each feature.
pub mod since {
    pub const DIALECT_VERSIONS: u64 = 1;
    pub const NESTED_SECTIONS: u64 = 2;
    pub const USE_LISTS: u64 = 3;
    pub const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub const PROPERTIES: u64 = 5;
    pub const INLINE_SEGMENT_SIZES: u64 = 6;
    pub const LATEST: u64 = 6;
}

pub mod section {
    pub const STRINGS: u8 = 0;
    pub const DIALECTS: u8 = 1;
    pub const ENTRIES: u8 = 2;
    pub const ENTRY_OFFSETS: u8 = 3;
    pub const IR: u8 = 4;
    pub const RESOURCES: u8 = 5;
    pub const RESOURCE_OFFSETS: u8 = 6;
    pub const PROPERTIES: u8 = 8;
    pub const IS_ALIGNED: u8 = 0x80;
}

/// The bits that say which parts an op has.
pub mod has {
    pub const ATTRIBUTES: u8 = 1;
    pub const RESULTS: u8 = 2;
    pub const OPERANDS: u8 = 4;
    pub const SUCCESSORS: u8 = 8;
    pub const REGIONS: u8 = 16;
    pub const USE_LISTS: u8 = 32;
    pub const PROPERTIES: u8 = 64;
}

pub mod resource {
    pub const BLOB: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const STRING: u8 = 2;
}

pub mod builtin_attribute {
    pub const LIST: u64 = 0;
    pub const DICTIONARY: u64 = 1;
    pub const STRING: u64 = 2;
    pub const TYPED_STRING: u64 = 3;
    pub const SYMBOL: u64 = 4;
    pub const NESTED_SYMBOL: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const UNIT: u64 = 7;
    pub const INTEGER: u64 = 8;
    pub const FLOAT: u64 = 9;
    pub const CALL_SITE: u64 = 10;
    pub const FILE: u64 = 11;
    pub const FUSED: u64 = 12;
    pub const FUSED_WITH_METADATA: u64 = 13;
    pub const NAME: u64 = 14;
    pub const UNKNOWN: u64 = 15;
    pub const RESOURCE: u64 = 16;
    pub const ARRAY: u64 = 17;
    pub const DENSE: u64 = 18;
    pub const DENSE_STRINGS: u64 = 19;
    pub const SPARSE: u64 = 20;
    pub const DISTINCT: u64 = 21;
    pub const FILE_RANGE: u64 = 22;
    pub const AFFINE_MAP: u64 = 23;
    pub const AFFINE_SET: u64 = 24;
    pub const STRIDED: u64 = 25;
}

pub mod builtin_type {
    pub const INTEGER: u64 = 0;
    pub const FUNCTION: u64 = 2;
    pub const COMPLEX: u64 = 9;
    pub const MEMREF: u64 = 10;
    pub const MEMREF_IN_SPACE: u64 = 11;
    pub const TENSOR: u64 = 13;
    pub const ENCODED_TENSOR: u64 = 14;
    pub const TUPLE: u64 = 15;
    pub const UNRANKED_MEMREF: u64 = 16;
    pub const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
    pub const UNRANKED_TENSOR: u64 = 18;
    pub const VECTOR: u64 = 19;
    pub const SCALABLE_VECTOR: u64 = 20;

    /// Those without parameters that every version of MLIR reads.
    pub const ORIGINAL: &[(u64, &str)] =
        &[(1, "index"), (3, "bf16"), (4, "f16"), (5, "f32"), (6, "f64"), (7, "f80"), (8, "f128"), (12, "none")];
    /// Older versions write these as text.
    #[rustfmt::skip]
    pub const LATER: &[(u64, &str)] = &[
        (21, "tf32"), (22, "f8E5M2"), (23, "f8E4M3"), (24, "f8E4M3FN"), (25, "f8E5M2FNUZ"), (26, "f8E4M3FNUZ"),
        (27, "f8E4M3B11FNUZ"), (28, "f8E3M4"), (29, "f4E2M1FN"), (30, "f6E2M3FN"), (31, "f6E3M2FN"), (32, "f8E8M0FNU"),
    ];
}

pub mod vhlo_attribute {
    pub const LIST: u64 = 1;
    pub const BOOL: u64 = 2;
    pub const DICTIONARY: u64 = 6;
    pub const FLOAT: u64 = 8;
    pub const INTEGER: u64 = 9;
    pub const STRING: u64 = 14;
    pub const TENSOR: u64 = 15;
    pub const TYPE: u64 = 17;
    pub const BOUNDS: u64 = 18;
}

/// Those without parameters are in [`hlo_vhlo::ScalarType`].
pub mod vhlo_type {
    pub const COMPLEX: u64 = 1;
    pub const FUNCTION: u64 = 8;
    pub const TENSOR: u64 = 20;
    pub const ENCODED_TENSOR: u64 = 21;
    pub const TUPLE: u64 = 23;
    pub const QUANTIZED: u64 = 24;
    pub const UNRANKED_TENSOR: u64 = 25;
    pub const QUANTIZED_PER_AXIS: u64 = 30;
    pub const BUFFER: u64 = 41;
    pub const FUTURE: u64 = 42;
}

pub mod stablehlo {
    pub const BOUNDS: u64 = 13;
    pub const TOKEN: u64 = 0;
    pub const FUTURE: u64 = 1;
}

pub mod quant_type {
    pub const UNIFORM: u64 = 4;
    pub const PER_AXIS: u64 = 5;
}
