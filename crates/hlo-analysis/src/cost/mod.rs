//! What ops cost, on a machine that fuses elementwise work as XLA and our own back end do.
//!
//! The figures rank two ways to compute one value. They predict no particular device's time.

mod arithmetic;
mod traffic;

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub};

use hlo_ir::{DYNAMIC, Function, Module, Op, OpKind, Region, Symbol, Type, Value};
use rustc_hash::FxHashMap;

pub use self::arithmetic::{element_flops, running_axis};
pub use self::traffic::{is_fused, read_cost};
use crate::{call_groups, trip_count};

/// The rounds that a loop is taken to run where its count is unknown.
pub const ASSUMED_TRIPS: f64 = 16.0;
/// What a dynamic size is taken to be.
const ASSUMED_SIZE: f64 = 64.0;
/// Between the ratios of a CPU, about 5, and of a GPU without its tensor cores, about 20.
const FLOPS_PER_BYTE: f64 = 8.0;
/// How many times as long other FLOPs take as those of a matmul.
const VECTOR_SLOWDOWN: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub flops: f64,
    /// Those of `flops` that are in floating-point dots and convolutions, which run at a machine's peak.
    pub matmul_flops: f64,
    /// Read from and written to memory. A value that stays inside a fusion has none.
    pub bytes: f64,
    /// Kernels started. An op that fuses counts as a fraction, so that no op is free.
    pub launches: f64,
}

impl Cost {
    /// The FLOPs that take as long as starting a kernel.
    pub const FLOPS_PER_LAUNCH: usize = 1 << 15;

    /// The time, in the FLOPs of a matmul.
    pub fn time(self) -> f64 {
        self.time_with(Self::FLOPS_PER_LAUNCH as f64)
    }

    pub fn time_with(self, flops_per_launch: f64) -> f64 {
        let arithmetic = self.matmul_flops + (self.flops - self.matmul_flops) * VECTOR_SLOWDOWN;
        arithmetic + self.bytes * FLOPS_PER_BYTE + self.launches * flops_per_launch
    }

    /// What `op` costs without the ops that it runs through [`region_runs`], and without its callee.
    pub fn of_op_alone(function: &Function, op: Op) -> Self {
        use OpKind::*;
        let flops = arithmetic::flops(function, op);
        let is_matmul = matches!(function.kind(op), DotGeneral(_) | Dot(_) | RaggedDot(_) | Convolution(_))
            && function.tensor_type(function.result(op)).element().integer_bounds().is_none();
        Self { flops, matmul_flops: if is_matmul { flops } else { 0.0 }, ..traffic::traffic(function, op) }
    }
}

/// Knows what each function costs. A recursive call counts as one op.
#[derive(Default)]
pub struct Costs {
    functions: FxHashMap<Symbol, Cost>,
}

impl Costs {
    pub fn of(module: &Module) -> Self {
        Self::of_functions(module, |_| true)
    }

    /// Enough for [`Self::of_op`] and [`Self::of_region`], and nearly free once calls are inlined.
    pub fn of_callees(module: &Module) -> Self {
        Self::of_functions(module, |function| !function.is_public())
    }

    fn of_functions(module: &Module, is_wanted: impl Fn(&Function) -> bool) -> Self {
        let mut costs = Self::default();
        if module.functions().any(&is_wanted) {
            for function in call_groups(module).into_iter().flat_map(|group| group.functions) {
                costs.functions.insert(function.name().clone(), costs.of_region(function, function.body()));
            }
        }
        costs
    }

    pub fn of_function(&self, name: &str) -> Cost {
        self.functions.get(name).copied().unwrap_or_default()
    }

    /// One run of `region`.
    pub fn of_region(&self, function: &Function, region: Region) -> Cost {
        function.ops(region).map(|op| self.of_op(function, op)).sum()
    }

    /// One run of `op`, with all that it holds and calls.
    pub fn of_op(&self, function: &Function, op: Op) -> Cost {
        let inner = function.regions(op).iter().zip(region_runs(function, op));
        let inner: Cost = inner.map(|(region, runs)| self.of_region(function, *region) * runs).sum();
        let callee = function.kind(op).plain().callee().map(|name| self.of_function(name));
        Cost::of_op_alone(function, op) + inner + callee.unwrap_or_default()
    }
}

/// How often each region of `op` runs for one run of `op`. Branches are taken to be equally likely.
///
/// It is empty for a region on single elements, such as a reduction's, which [`Cost::of_op_alone`] counts.
pub fn region_runs(function: &Function, op: Op) -> Vec<f64> {
    let regions = function.regions(op).len();
    match function.kind(op).plain() {
        _ if regions == 0 => Vec::new(),
        OpKind::While(_) => {
            let trips = trip_count(function, op).map_or(ASSUMED_TRIPS, |trips| trips as f64);
            vec![trips + 1.0, trips]
        }
        OpKind::If(_) | OpKind::Case(_) => vec![1.0 / regions as f64; regions],
        OpKind::Scan(_) => vec![ASSUMED_TRIPS],
        OpKind::ManualComputation(_) | OpKind::NamedComputation(_) | OpKind::Unknown(_) => vec![1.0; regions],
        _ => Vec::new(),
    }
}

fn shape(function: &Function, value: Value) -> &[i64] {
    function.ty(value).expressed_tensor().map_or(&[], |ty| ty.shape())
}

fn size(dimension: i64) -> f64 {
    if dimension == DYNAMIC { ASSUMED_SIZE } else { dimension as f64 }
}

fn elements(function: &Function, value: Value) -> f64 {
    shape(function, value).iter().map(|dimension| size(*dimension)).product()
}

fn bytes(function: &Function, value: Value) -> f64 {
    let element_bytes = match function.ty(value) {
        Type::Annotated(_) => function.ty(value).stored().as_tensor().map(|ty| ty.element().bytes()),
        ty => ty.as_tensor().map(|ty| ty.element().bytes()),
    };
    elements(function, value) * element_bytes.unwrap_or(0) as f64
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            flops: self.flops + other.flops,
            matmul_flops: self.matmul_flops + other.matmul_flops,
            bytes: self.bytes + other.bytes,
            launches: self.launches + other.launches,
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Cost {
    type Output = Self;

    fn mul(self, times: f64) -> Self {
        Self {
            flops: self.flops * times,
            matmul_flops: self.matmul_flops * times,
            bytes: self.bytes * times,
            launches: self.launches * times,
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Add::add)
    }
}
