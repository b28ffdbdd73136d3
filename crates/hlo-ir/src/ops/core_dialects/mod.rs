//! The ops of MLIR's `arith`, `shape`, `tensor` and `scf` dialects, which exporters mix in for sizes and control.
//!
//! They are read, verified and printed as they are. To run, they are rewritten as StableHLO.

mod form;
mod infer;

use self::form::*;
pub use self::form::{FLOAT_PREDICATES, INTEGER_PREDICATES, Piece, ROUNDING_MODES};
use self::infer::*;
use super::define::{Entry, MANY};
use super::{Inferred, OpSpec, Site, Syntax, Trait, TypeError};
use crate::{Attribute, AttributeValue, Dictionary};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Core {
    pub op: CoreOp,
    /// The attributes that the op's form names.
    pub properties: Dictionary,
}

const PURE: &[Trait] = &[Trait::AnyType, Trait::Pure];
const CHECK: &[Trait] = &[Trait::AnyType];
const ENDS: &[Trait] = &[Trait::AnyType, Trait::Terminator];

macro_rules! core_ops {
    ($($op:ident $name:literal ($operands:expr $(, $regions:expr)?) $traits:ident $form:ident $infer:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum CoreOp {
            $($op,)*
        }

        impl CoreOp {
            const SPECS: &[&OpSpec] = &[$(Self::$op.spec(),)*];

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$op),)*
                    _ => None,
                }
            }

            pub const fn spec(self) -> &'static OpSpec {
                match self {
                    $(Self::$op => const {
                        &OpSpec {
                            name: $name,
                            operands: $operands,
                            regions: super::define::op!(@regions $($regions)?),
                            traits: $traits,
                            syntax: if $form.is_empty() { Syntax::Generic } else { Syntax::Special },
                            build: |attributes| Ok(Core::take(Self::$op, attributes).into()),
                        }
                    },)*
                }
            }

            fn entry(self) -> (&'static [Piece], fn(&Core, &Site) -> Inferred) {
                match self {
                    $(Self::$op => ($form, $infer),)*
                }
            }
        }
    };
}

// Each row: the op, its name, (operand counts, region counts), traits, custom form, type inference.
core_ops! {
    AddI "arith.addi" (2..=2) PURE WRAPPING integers;
    SubI "arith.subi" (2..=2) PURE WRAPPING integers;
    MulI "arith.muli" (2..=2) PURE WRAPPING integers;
    ShlI "arith.shli" (2..=2) PURE WRAPPING integers;
    DivSI "arith.divsi" (2..=2) PURE TRUNCATING integers;
    DivUI "arith.divui" (2..=2) PURE TRUNCATING integers;
    ShrSI "arith.shrsi" (2..=2) PURE TRUNCATING integers;
    ShrUI "arith.shrui" (2..=2) PURE TRUNCATING integers;
    CeilDivSI "arith.ceildivsi" (2..=2) PURE ONE_TYPE integers;
    CeilDivUI "arith.ceildivui" (2..=2) PURE ONE_TYPE integers;
    FloorDivSI "arith.floordivsi" (2..=2) PURE ONE_TYPE integers;
    RemSI "arith.remsi" (2..=2) PURE ONE_TYPE integers;
    RemUI "arith.remui" (2..=2) PURE ONE_TYPE integers;
    MaxSI "arith.maxsi" (2..=2) PURE ONE_TYPE integers;
    MaxUI "arith.maxui" (2..=2) PURE ONE_TYPE integers;
    MinSI "arith.minsi" (2..=2) PURE ONE_TYPE integers;
    MinUI "arith.minui" (2..=2) PURE ONE_TYPE integers;
    AndI "arith.andi" (2..=2) PURE ONE_TYPE integers;
    OrI "arith.ori" (2..=2) PURE ONE_TYPE integers;
    XorI "arith.xori" (2..=2) PURE ONE_TYPE integers;
    AddF "arith.addf" (2..=2) PURE FLOATING floats;
    SubF "arith.subf" (2..=2) PURE FLOATING floats;
    MulF "arith.mulf" (2..=2) PURE FLOATING floats;
    DivF "arith.divf" (2..=2) PURE FLOATING floats;
    RemF "arith.remf" (2..=2) PURE FLOATING floats;
    NegF "arith.negf" (1..=1) PURE FLOATING floats;
    MaximumF "arith.maximumf" (2..=2) PURE FLOATING floats;
    MinimumF "arith.minimumf" (2..=2) PURE FLOATING floats;
    MaxNumF "arith.maxnumf" (2..=2) PURE FLOATING floats;
    MinNumF "arith.minnumf" (2..=2) PURE FLOATING floats;
    CmpI "arith.cmpi" (2..=2) PURE INTEGER_COMPARISON comparison;
    CmpF "arith.cmpf" (2..=2) PURE FLOAT_COMPARISON comparison;
    Select "arith.select" (3..=3) PURE SELECT selection;
    IndexCast "arith.index_cast" (1..=1) PURE CAST cast;
    IndexCastUI "arith.index_castui" (1..=1) PURE UNSIGNED_CAST cast;
    ExtSI "arith.extsi" (1..=1) PURE CAST cast;
    ExtUI "arith.extui" (1..=1) PURE UNSIGNED_CAST cast;
    TruncI "arith.trunci" (1..=1) PURE WRAPPING_CAST cast;
    ExtF "arith.extf" (1..=1) PURE FLOAT_CAST cast;
    TruncF "arith.truncf" (1..=1) PURE FLOAT_CAST cast;
    SIToFP "arith.sitofp" (1..=1) PURE CAST cast;
    UIToFP "arith.uitofp" (1..=1) PURE UNSIGNED_CAST cast;
    FPToSI "arith.fptosi" (1..=1) PURE CAST cast;
    FPToUI "arith.fptoui" (1..=1) PURE CAST cast;
    Bitcast "arith.bitcast" (1..=1) PURE CAST cast;

    Dim "tensor.dim" (2..=2) PURE DIM size_of_axis;
    Rank "tensor.rank" (1..=1) PURE ONE_TYPE index;
    FromElements "tensor.from_elements" (0..=MANY) PURE RESULT_TYPE from_elements;
    Extract "tensor.extract" (1..=MANY) PURE EXTRACT extracted;
    Insert "tensor.insert" (2..=MANY) PURE INSERT inserted;
    Splat "tensor.splat" (1..=MANY) PURE SPLAT filled;
    Empty "tensor.empty" (0..=MANY) PURE EMPTY filled;
    Reshape "tensor.reshape" (2..=2) PURE RESHAPE written;
    CollapseShape "tensor.collapse_shape" (1..=1) PURE COLLAPSE written;
    ExpandShape "tensor.expand_shape" (1..=MANY) PURE EXPAND listed_sizes;
    ExtractSlice "tensor.extract_slice" (1..=MANY) PURE EXTRACT_SLICE listed_sizes;
    InsertSlice "tensor.insert_slice" (2..=MANY) PURE INSERT_SLICE listed_sizes;
    Concat "tensor.concat" (1..=MANY) PURE CONCAT written;

    ShapeOf "shape.shape_of" (1..=1) PURE ARROW written;
    ConstShape "shape.const_shape" (0..=0) PURE CONST_SHAPE written;
    ConstSize "shape.const_size" (0..=0) PURE CONST_SIZE size;
    BroadcastShapes "shape.broadcast" (1..=MANY) PURE ARROW written;
    AnyShape "shape.any" (1..=MANY) PURE ARROW written;
    ConcatShapes "shape.concat" (2..=2) PURE ARROW written;
    SplitAt "shape.split_at" (2..=2) PURE GENERIC two_written;
    NumElements "shape.num_elements" (1..=1) PURE ARROW written;
    GetExtent "shape.get_extent" (2..=2) PURE ARROW written;
    ShapeDim "shape.dim" (2..=2) PURE ARROW written;
    ShapeRank "shape.rank" (1..=1) PURE ARROW written;
    AddSizes "shape.add" (2..=2) PURE ARROW written;
    MulSizes "shape.mul" (2..=2) PURE ARROW written;
    DivSizes "shape.div" (2..=2) PURE ARROW written;
    FromExtents "shape.from_extents" (0..=MANY) PURE OPERAND_TYPES shape;
    FromExtentTensor "shape.from_extent_tensor" (1..=1) PURE OPERAND_TYPES shape;
    ToExtentTensor "shape.to_extent_tensor" (1..=1) PURE ARROW written;
    IndexToSize "shape.index_to_size" (1..=1) PURE UNTYPED size;
    SizeToIndex "shape.size_to_index" (1..=1) PURE OPERAND_TYPES index;
    ShapeEq "shape.shape_eq" (1..=MANY) PURE OPERAND_TYPES boolean;
    IsBroadcastable "shape.is_broadcastable" (1..=MANY) PURE OPERAND_TYPES boolean;
    ConstWitness "shape.const_witness" (0..=0) PURE CONST_WITNESS witness;
    CstrEq "shape.cstr_eq" (1..=MANY) CHECK OPERAND_TYPES witness;
    CstrBroadcastable "shape.cstr_broadcastable" (1..=MANY) CHECK OPERAND_TYPES witness;
    CstrRequire "shape.cstr_require" (1..=1) CHECK ASSERTION witness;
    AssumingAll "shape.assuming_all" (1..=MANY) PURE UNTYPED witness;
    Assuming "shape.assuming" (1..=1, 1..=1) PURE STRUCTURED branches;
    AssumingYield "shape.assuming_yield" (0..=MANY) ENDS YIELD nothing;

    If "scf.if" (1..=1, 2..=2) PURE STRUCTURED branches;
    IndexSwitch "scf.index_switch" (1..=1, 1..=MANY) PURE SWITCH branches;
    For "scf.for" (3..=MANY, 1..=1) PURE FOR counted_loop;
    While "scf.while" (0..=MANY, 2..=2) PURE STRUCTURED two_part_loop;
    Condition "scf.condition" (1..=MANY) ENDS CONDITION nothing;
    Yield "scf.yield" (0..=MANY) ENDS YIELD nothing;

    Assert "cf.assert" (1..=1) CHECK ASSERTION nothing;
    UnrealizedCast "builtin.unrealized_conversion_cast" (0..=MANY) PURE UNREALIZED_CAST all_written;
}

impl CoreOp {
    /// Empty where only the generic form exists.
    pub fn form(self) -> &'static [Piece] {
        self.entry().0
    }

    /// What the regions of the op end with where its form leaves that out.
    pub fn implied_terminator(self) -> Self {
        if self == Self::Assuming { Self::AssumingYield } else { Self::Yield }
    }
}

impl Core {
    /// How many of a slice's operands are its tensors, its offsets, its sizes and its strides.
    pub const OPERAND_COUNTS: &str = "operandSegmentSizes";

    /// Takes the op's own attributes out of `attributes`, and leaves the rest there.
    pub fn take(op: CoreOp, attributes: &mut Dictionary) -> Self {
        let own = |piece: &Piece| {
            let name = piece.property()?;
            let absent = matches!(piece, Piece::Flags { is_optional: false, .. }).then(|| piece.flags("none"));
            Some((name, attributes.remove(name).or(absent.flatten())?))
        };
        Self { op, properties: op.form().iter().filter_map(own).collect() }
    }

    pub fn property<T: AttributeValue>(&self, name: &'static str) -> Result<T, TypeError> {
        let mut only: Dictionary = self.properties.get(name).map(|value| (name, value.clone())).into_iter().collect();
        only.take(name).map_err(|error| error.to_string().into())
    }

    /// The word that the property `name` stands for, as a place in `words`.
    pub fn case(&self, name: &str, words: &[&'static str]) -> Option<&'static str> {
        let Attribute::Scalar(place) = self.properties.get(name)? else { return None };
        words.get(usize::try_from(place.bits()).ok()?).copied()
    }
}

impl Entry for Core {
    const SPEC: &'static OpSpec = CoreOp::SPECS[0];
    const SPECS: &'static [&'static OpSpec] = CoreOp::SPECS;

    fn spec(&self) -> &'static OpSpec {
        self.op.spec()
    }

    fn properties(&self) -> Dictionary {
        self.properties.clone()
    }

    fn infer(&self, site: &Site) -> Inferred {
        self.op.form().iter().try_for_each(|piece| check_property(self, piece))?;
        self.op.entry().1(self, site)
    }
}
