//! The ops whose results are made all at once, by launches of their own, and not one element at a time.

use hlo_ir::ops::{RngAlgorithm, WindowAxis};
use hlo_ir::{Function, Op, OpKind};

use crate::associative::is_associative;

/// Up to this length, a running total costs less to add up afresh for each element.
const SHORT_SCAN: i64 = 4;

/// Such an op is the last of its fusion, and its results are the fusion's.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Standalone {
    Scatter,
    SelectAndScatter,
    Sort {
        axis: usize,
    },
    TopK,
    /// A `reduce_window` that gives the running totals along one axis.
    Scan {
        axis: usize,
        is_reversed: bool,
    },
    RandomBits(RngAlgorithm),
}

impl Standalone {
    /// The op that ends a fusion, if it is one of these.
    pub fn root(function: &Function) -> Option<(Op, Self)> {
        let op = function.previous_op(function.last_op(function.body())?)?;
        Some((op, Self::of(function, op)?))
    }

    pub(crate) fn of(function: &Function, op: Op) -> Option<Self> {
        let shape = || function.tensor_type(function.operands(op)[0]).shape();
        match function.kind(op) {
            OpKind::Scatter(_) => Some(Self::Scatter),
            OpKind::SelectAndScatter(_) => Some(Self::SelectAndScatter),
            OpKind::Sort(sort) => Some(Self::Sort { axis: sort.axis(shape().len())? }),
            OpKind::TopK(_) => Some(Self::TopK),
            OpKind::RngBitGenerator(generator) => Some(Self::RandomBits(generator.rng_algorithm)),
            OpKind::ReduceWindow(reduce) => {
                Self::scan(&reduce.window().ok()?, shape(), || is_associative(function, function.regions(op)[0]))
            }
            _ => None,
        }
    }

    fn scan(window: &[WindowAxis], shape: &[i64], is_associative: impl FnOnce() -> bool) -> Option<Self> {
        let still = WindowAxis { size: 1, stride: 1, low: 0, high: 0, base_dilation: 1, window_dilation: 1 };
        let mut moving = window.iter().enumerate().filter(|(_, axis)| **axis != still);
        let ((axis, &found), None) = (moving.next()?, moving.next()) else { return None };
        let (size, is_reversed) = (found.size, found.low == 0);
        let [low, high] = if is_reversed { [0, size - 1] } else { [size - 1, 0] };
        let is_scan = found == WindowAxis { size, low, high, ..still } && size >= shape[axis] && size > SHORT_SCAN;
        // Going backwards changes which terms are combined first.
        (is_scan && (!is_reversed || is_associative())).then_some(Self::Scan { axis, is_reversed })
    }
}
