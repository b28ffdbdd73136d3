//! The op table. One entry holds an op's attributes, traits, syntax, type inference and index map.
//!
//! Verifying an op means inferring its result types and comparing them with the written ones.

mod accuracy;
mod annotated;
mod batch_norm;
mod check;
mod chlo;
mod collective;
mod control;
mod convolution;
mod core_dialects;
mod custom_call;
mod define;
mod dot_algorithm;
mod dynamic;
mod elementwise;
mod fft;
mod index_map;
mod indexing;
mod legacy;
mod linear_algebra;
mod precision;
mod process_groups;
mod product_element;
mod quantized;
mod random;
mod reduction;
mod scatter;
mod shape;
mod sharding;
mod sharding_text;
mod site;
mod sort_and_map;
mod syntax;
mod transfer;
mod triangular;
mod tuple;
mod unknown;
mod window;

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

pub use self::accuracy::asks_for_accuracy;
pub(crate) use self::accuracy::check_accuracy;
pub use self::annotated::Annotated;
pub use self::batch_norm::*;
pub use self::check::*;
pub use self::chlo::*;
pub use self::collective::*;
pub use self::control::*;
pub use self::convolution::*;
pub use self::core_dialects::*;
pub use self::custom_call::*;
use self::define::Entry;
pub use self::dot_algorithm::*;
pub use self::dynamic::*;
pub use self::elementwise::*;
pub use self::fft::*;
pub use self::index_map::{ReadSite, Source};
pub use self::indexing::*;
pub use self::legacy::*;
pub use self::linear_algebra::*;
pub use self::precision::*;
pub use self::product_element::product_element;
pub use self::quantized::*;
pub use self::random::*;
pub use self::reduction::*;
pub use self::scatter::*;
pub use self::shape::*;
pub use self::sharding::*;
pub use self::sharding_text::TensorSharding;
pub use self::site::{Inferred, Site, TypeError, Types};
pub(crate) use self::site::{check_results, ensure};
pub use self::sort_and_map::*;
pub use self::syntax::{Syntax, TypeSyntax};
pub use self::transfer::*;
pub use self::triangular::*;
pub use self::tuple::*;
pub use self::unknown::{CustomForm, Unknown};
pub use self::window::*;
use crate::{Attribute, AttributeError, Dictionary, Symbol};

/// A fact about an op that lets one rule serve many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// It does nothing but compute its results, apart from what its regions or its callee do.
    Pure,
    /// Its two operands may be swapped.
    Commutative,
    /// Each result element depends only on the operand elements at its own index.
    Elementwise,
    /// Each result element is a copy of some operand's element.
    MovesData,
    /// It hands values on without computing on them, or deals with annotated tensors itself.
    AnyType,
    /// Its regions use no value from outside.
    Isolated,
    /// It ends a region.
    Terminator,
}

macro_rules! op_kinds {
    ($($op:ident),* $(,)?) => {
        /// What an op does, with its typed attributes. Cloning is cheap.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum OpKind {
            Elementwise(Elementwise),
            $($op(Arc<$op>),)*
            Annotated(Arc<Annotated>),
            Unknown(Arc<Unknown>),
        }

        $(impl From<$op> for OpKind {
            fn from(op: $op) -> Self {
                Self::$op(Arc::new(op))
            }
        })*

        impl OpSpec {
            /// Every op that we know.
            pub fn all() -> impl Iterator<Item = &'static Self> {
                Elementwise::ALL.iter().map(|op| op.spec()).chain([$($op::SPECS,)*].into_iter().flatten().copied())
            }
        }

        impl OpKind {
            /// `None` for an unknown op.
            pub fn spec(&self) -> Option<&'static OpSpec> {
                match self {
                    Self::Elementwise(op) => Some(op.spec()),
                    $(Self::$op(op) => Some(op.spec()),)*
                    Self::Annotated(op) => op.plain.spec(),
                    Self::Unknown(_) => None,
                }
            }

            /// The same for clones, and for no unequal kind that is alive.
            #[inline]
            pub(crate) fn address(&self) -> usize {
                match self {
                    Self::Elementwise(op) => *op as usize,
                    $(Self::$op(op) => Arc::as_ptr(op).addr(),)*
                    Self::Annotated(op) => Arc::as_ptr(op).addr(),
                    Self::Unknown(op) => Arc::as_ptr(op).addr(),
                }
            }

            /// The op's own attributes, as the generic form spells them.
            pub fn properties(&self) -> Dictionary {
                match self {
                    Self::Elementwise(_) => Dictionary::default(),
                    $(Self::$op(op) => op.properties(),)*
                    Self::Annotated(op) => op.plain.properties(),
                    Self::Unknown(op) => op.properties.clone(),
                }
            }

            /// The result types that follow from `site`, or the constraint that it breaks.
            pub fn infer(&self, site: &Site) -> Inferred {
                self.spec().map_or(Ok(()), |spec| site.check_counts(spec))?;
                match self {
                    Self::Elementwise(op) => op.infer(site),
                    $(Self::$op(op) => op.infer(site),)*
                    Self::Annotated(op) => op.infer(site),
                    Self::Unknown(_) => Ok(site.results.clone()),
                }
            }

            /// For an op that only moves data: its element is that of the first source whose constraints hold.
            pub fn sources(&self, at: &mut ReadSite) -> Option<Vec<Source>> {
                match self {
                    $(Self::$op(op) => op.reads(at).map(Source::possible),)*
                    Self::Elementwise(_) | Self::Annotated(_) | Self::Unknown(_) => None,
                }
            }
        }
    };
}

op_kinds! {
    UniformQuantize, UniformDequantize,
    Broadcast, GetDimensionSize, SetDimensionSize,
    DynamicIota, DynamicReshape, DynamicBroadcastInDim, DynamicPad, RealDynamicSlice, DynamicGather,
    Tuple, GetTupleElement, TensorCast, ArithConstant, Core,
    CreateToken, AfterAll, Infeed, Outfeed, Send, Recv, AsyncStart, AsyncDone,
    ReplicaId, PartitionId, AllGather, AllReduce, ReduceScatter, AllToAll, CrossReplicaSum,
    CollectiveReduce, CollectiveBroadcast, CollectivePermute,
    Mesh, ShardingConstraint, Reshard, ShardingGroup, PropagationBarrier,
    ManualComputation, NamedComputation, ShardyReturn,
    Compare, BitcastConvert, ReducePrecision,
    Broadcasting, ChloConstant, ConstantLike, RaggedDot, Scan, TopK,
    ExpectEq, ExpectEqConst, ExpectAlmostEq, ExpectAlmostEqConst, ExpectClose,
    Constant, Iota, BroadcastInDim, Reshape, Transpose, Reverse, Slice, Concatenate, Pad,
    DynamicSlice, DynamicUpdateSlice, Gather,
    Reduce, DotGeneral,
    Scatter, ReduceWindow, SelectAndScatter, Sort, Map, Convolution, DynamicConv, Cholesky, TriangularSolve, Fft,
    BatchNormInference, BatchNormTraining, BatchNormGrad, Rng, RngBitGenerator,
    Dot, Einsum, UnaryEinsum, TorchIndexSelect,
    Call, Composite, CustomCall, While, If, Case, OptimizationBarrier, Return, FuncReturn,
}

/// What all ops of one name have in common.
#[derive(Debug)]
pub struct OpSpec {
    pub name: &'static str,
    /// The least and the most operands.
    pub operands: std::ops::RangeInclusive<usize>,
    pub regions: std::ops::RangeInclusive<usize>,
    pub traits: &'static [Trait],
    pub syntax: Syntax,
    /// Takes the op's own attributes out of a dictionary, and leaves the rest there.
    pub build: fn(&mut Dictionary) -> Result<OpKind, AttributeError>,
}

impl OpSpec {
    pub fn named(name: &str) -> Option<&'static Self> {
        static SPECS: LazyLock<FxHashMap<&str, &OpSpec>> =
            LazyLock::new(|| OpSpec::all().map(|spec| (spec.name, spec)).collect());
        SPECS.get(name).copied()
    }

    /// Like `build`, but a constant whose value was kept as text is an unknown op.
    pub fn read(&self, attributes: &mut Dictionary) -> Result<OpKind, AttributeError> {
        if self.name == "stablehlo.constant" && attributes.get("value").is_some_and(Attribute::is_unread_literal) {
            let properties = attributes.remove("value").into_iter().map(|value| ("value", value)).collect();
            return Ok(Unknown { name: self.name.into(), properties, custom: None }.into());
        }
        (self.build)(attributes)
    }
}

impl OpKind {
    pub fn name(&self) -> &str {
        match self {
            Self::Unknown(op) => &op.name,
            _ => self.spec().map_or("", |spec| spec.name),
        }
    }

    pub fn has(&self, wanted: Trait) -> bool {
        let is_hidden = matches!(self, Self::Annotated(_)) && wanted != Trait::Pure;
        !is_hidden && self.spec().is_some_and(|spec| spec.traits.contains(&wanted))
    }

    /// The function that the op runs: that of a call, or a composite's decomposition.
    pub fn callee(&self) -> Option<&Symbol> {
        match self {
            Self::Call(call) => Some(&call.callee),
            Self::Composite(composite) => Some(&composite.decomposition),
            _ => None,
        }
    }
}

impl From<Elementwise> for OpKind {
    fn from(op: Elementwise) -> Self {
        Self::Elementwise(op)
    }
}

impl From<Unknown> for OpKind {
    fn from(op: Unknown) -> Self {
        Self::Unknown(Arc::new(op))
    }
}
