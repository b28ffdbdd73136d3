//! Reductions, dots, windows and convolutions, seen alike.

use hlo_index::Expr;
use hlo_ir::ops::WindowAxis;
use hlo_ir::{ElementType, Elementwise, Function, Op, OpKind, Scalar, Value};

use crate::window::{Index, Tap, convolution_term, place};

/// Each result element combines one term for each index of [`Self::shape`].
pub struct Contraction<'a> {
    pub(crate) function: &'a Function,
    op: Op,
    pub shape: Vec<i64>,
    window: Vec<WindowAxis>,
}

/// An associative and commutative way to combine terms, which lets them be spread over lanes and threads.
#[derive(Clone, Copy)]
pub struct Combiner {
    pub op: Elementwise,
    pub identity: Scalar,
}

impl Combiner {
    /// That of a dot, or of an op whose body is one such op.
    pub fn of(function: &Function, op: Op) -> Option<Self> {
        let element = function.tensor_type(function.result(op)).element();
        let Some(body) = function.regions(op).first() else {
            return Some(Self { op: Elementwise::Add, identity: Scalar::zero(element) });
        };
        let op = function.combiner(*body)?;
        if element.is_complex() {
            // No other op has an identity that leaves infinite parts as they are.
            return (op == Elementwise::Add).then(|| Self { op, identity: Scalar::from_parts(element, -0.0, -0.0) });
        }
        // The smallest floats may have no infinity and no negative zero.
        let element = if element.is_float() && element.bits() <= 8 { ElementType::F32 } else { element };
        let identity = match op {
            Elementwise::Add | Elementwise::Or | Elementwise::Xor => -0.0,
            Elementwise::Multiply => 1.0,
            Elementwise::Maximum if element == ElementType::Bool => 0.0,
            Elementwise::Maximum => f64::NEG_INFINITY,
            Elementwise::Minimum => f64::INFINITY,
            Elementwise::And => return Some(Self { op, identity: Scalar::from_int(element, -1) }),
            _ => return None,
        };
        Some(Self { op, identity: Scalar::from_f64(element, identity) })
    }

    /// Whether the order of the terms bears on the rounding error.
    pub fn is_float_sum(self) -> bool {
        self.op == Elementwise::Add && self.identity.ty().integer_bounds().is_none()
    }
}

impl<'a> Contraction<'a> {
    pub fn of(function: &'a Function, op: Op) -> Option<Self> {
        let mut axes = match function.kind(op) {
            OpKind::Reduce(reduce) => reduce.dimensions.clone(),
            OpKind::DotGeneral(dot) => dot.dot_dimension_numbers.lhs_contracting_dimensions.clone(),
            OpKind::ReduceWindow(reduce) => {
                return Some(Self {
                    function,
                    op,
                    shape: reduce.window_dimensions.clone(),
                    window: reduce.window().ok()?,
                });
            }
            OpKind::Convolution(convolution) => {
                let (kernel, axes) =
                    (function.tensor_type(function.operands(op)[1]), convolution.dimension_numbers.kernel_axes());
                let shape = axes[..axes.len() - 1].iter().map(|axis| kernel.dim(*axis)).collect();
                return Some(Self { function, op, shape, window: convolution.window(kernel).ok()? });
            }
            _ => return None,
        };
        if matches!(function.kind(op), OpKind::Reduce(_)) {
            axes.sort_unstable();
        }
        let first = function.tensor_type(function.operands(op)[0]);
        Some(Self { function, op, shape: axes.iter().map(|axis| first.dim(*axis)).collect(), window: Vec::new() })
    }

    pub fn op(&self) -> Op {
        self.op
    }

    /// Whether it sums products, as a convolution does too.
    pub fn is_dot(&self) -> bool {
        self.function.regions(self.op).is_empty()
    }

    pub fn element_count(&self) -> i64 {
        self.function.tensor_type(self.function.result(self.op)).shape().iter().product()
    }

    pub fn term_count(&self) -> i64 {
        self.shape.iter().product()
    }

    /// The elements that make up term `term` of the result at `index`: a reduce's inputs, or a dot's two factors.
    ///
    /// Under a window, the input's index is that of [`Self::tap`], and may lie outside it.
    pub fn term(&self, index: &[Expr], term: &[Expr]) -> Vec<(Value, Vec<Expr>)> {
        let operands = self.function.operands(self.op);
        let rank = |value: Value| self.function.tensor_type(value).rank();
        if let OpKind::DotGeneral(dot) = self.function.kind(self.op) {
            let sides = dot.dot_dimension_numbers.axes([rank(operands[0]), rank(operands[1])]);
            let (batch, free) = index.split_at(sides[0].batching.len());
            let free: [&[Expr]; 2] = free.split_at(sides[0].free.len()).into();
            let factor = |side: usize| {
                let axes = &sides[side];
                (operands[side], place(&[(axes.batching, batch), (&axes.free, free[side]), (axes.contracting, term)]))
            };
            return vec![factor(0), factor(1)];
        }
        if let Some((tap, weight)) = self.convolution_term(index, term) {
            return vec![(operands[0], tap.index), (operands[1], weight)];
        }
        let OpKind::Reduce(reduce) = self.function.kind(self.op) else {
            let tap = Tap::new(&self.window, index, term);
            return operands[..operands.len() / 2].iter().map(|input| (*input, tap.index.clone())).collect();
        };
        let mut reduced = reduce.dimensions.clone();
        reduced.sort_unstable();
        let read = place(&[(&reduce.kept_axes(rank(operands[0])), index), (&reduced, term)]);
        operands[..operands.len() / 2].iter().map(|input| (*input, read.clone())).collect()
    }

    /// Where a term lies on the input, for the ops that slide a window over it.
    pub fn tap(&self, index: &[Expr], term: &[Expr]) -> Option<Tap> {
        match self.function.kind(self.op) {
            OpKind::ReduceWindow(_) => Some(Tap::new(&self.window, index, term)),
            _ => self.convolution_term(index, term).map(|(tap, _)| tap),
        }
    }

    fn convolution_term(&self, index: &[Expr], term: &[Expr]) -> Option<(Tap, Index)> {
        let OpKind::Convolution(convolution) = self.function.kind(self.op) else { return None };
        let values = [self.function.operands(self.op)[1], self.function.result(self.op)];
        let shapes = values.map(|value| self.function.tensor_type(value).shape());
        Some(convolution_term(convolution, &self.window, shapes, index, term))
    }

    /// A reduce's initial values; a dot has none.
    pub fn initial_values(&self) -> &'a [Value] {
        let operands = self.function.operands(self.op);
        if self.is_dot() { &[] } else { &operands[operands.len() / 2..] }
    }

    /// `None` for a reduce whose body must be run term by term.
    pub fn combiner(&self) -> Option<Combiner> {
        Combiner::of(self.function, self.op)
    }
}

/// The type in which terms of `element` are accumulated.
pub fn accumulator_type(element: ElementType) -> ElementType {
    match element {
        ElementType::I2 | ElementType::I4 => ElementType::I8,
        ElementType::U2 | ElementType::U4 => ElementType::U8,
        _ if element.is_float() && element.bits() < 32 => ElementType::F32,
        _ => element,
    }
}
