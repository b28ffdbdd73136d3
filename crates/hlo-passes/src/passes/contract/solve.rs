//! Triangular solves, as StableHLO and as JAX's LAPACK calls spell them.

use hlo_ir::ops::{Transposition, TriangularSolve};
use hlo_ir::{Attribute, Dictionary, ElementType, Function, NewOp, Op, OpKind, Scalar, Value};

use crate::costed::Draft;
use crate::rules::Node;

const CONFIG: &str = "mhlo.backend_config";
/// It names the sizes of the operands.
const SHARDING_RULE: &str = "sdy.sharding_rule";

#[derive(Clone, Copy)]
pub struct Solve {
    op: Op,
    is_left: bool,
    is_transposed: bool,
}

impl Solve {
    pub fn of(function: &Function, op: Op) -> Option<Self> {
        match function.kind(op) {
            OpKind::TriangularSolve(solve) => {
                let is_complex = function.tensor_type(function.result(op)).element().is_complex();
                let is_transposed = solve.transpose_a != Transposition::None;
                (solve.transpose_a != Transposition::Adjoint || !is_complex).then_some(Self {
                    op,
                    is_left: solve.left_side,
                    is_transposed,
                })
            }
            OpKind::CustomCall(call) if call.has_side_effect != Some(true) => {
                let routine = call.call_target_name.strip_prefix("lapack_")?.get(1..)?;
                let attributes = function.op_attributes(op);
                let Attribute::Dictionary(config) = attributes.get(CONFIG)? else { return None };
                let (side, transposition) = (letter(config, "side")?, letter(config, "trans_x")?);
                (routine == "trsm_ffi"
                    && function.is_plain_call(op)
                    && has_solve_types(function, op)
                    && transposition != b'C')
                    .then_some(Self { op, is_left: side == b'L', is_transposed: transposition == b'T' })
            }
            _ => None,
        }
    }

    /// A LAPACK call has attributes, so [`Node::making`] passes it over.
    pub fn node(function: &Function, value: Value) -> Option<Node> {
        let op = function.defining_op(value).filter(|op| matches!(function.kind(*op), OpKind::CustomCall(_)))?;
        Self::of(function, op)?;
        let (kind, operands) = (function.kind(op).clone(), function.operands(op).into());
        Some(Node { op, kind, operands, result: value, ty: function.tensor_type(value).clone() })
    }

    /// The axis of the right-hand side and the result along which it solves.
    pub fn axis(self, rank: usize) -> usize {
        rank - 1 - usize::from(self.is_left)
    }

    /// The matrix that multiplies along the same axis as this one, transposed.
    pub fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    /// Solves along the rows of `columns`, which has the batch axes of the matrix.
    pub fn apply(self, draft: &mut Draft, columns: Value) -> Value {
        let function = draft.function();
        let (matrix, mut attributes) = (function.operands(self.op)[0], function.op_attributes(self.op).clone());
        // `x * a = b` is `transpose(a) * x = b` along the other axis.
        let is_transposed = self.is_transposed == self.is_left;
        let mut kind = function.kind(self.op).clone();
        if let OpKind::TriangularSolve(solve) = &kind {
            let transpose_a = if is_transposed { Transposition::Transpose } else { Transposition::None };
            kind = TriangularSolve { left_side: true, transpose_a, ..**solve }.into();
        } else if let Some(Attribute::Dictionary(mut config)) = attributes.remove(CONFIG) {
            for (name, letter) in [("side", b'L'), ("trans_x", if is_transposed { b'T' } else { b'N' })] {
                config.insert(name, Attribute::Scalar(Scalar::from_int(ElementType::U8, letter.into())));
            }
            attributes.insert(CONFIG, Attribute::Dictionary(config));
            attributes.remove(SHARDING_RULE);
        }
        let op =
            draft.insert_op(NewOp { attributes, ..NewOp::new(kind, &[matrix, columns], [draft.ty(columns).into()]) });
        draft.function().result(op)
    }
}

fn letter(config: &Dictionary, name: &str) -> Option<u8> {
    let Attribute::Scalar(code) = config.get(name)? else { return None };
    u8::try_from(code.ty().is_integer().then(|| code.to_int())?).ok()
}

/// Nothing verifies a custom call.
fn has_solve_types(function: &Function, op: Op) -> bool {
    let (&[matrix, sides], 1) = (function.operands(op), function.results(op).len()) else { return false };
    let [Some(a), Some(b)] = [matrix, sides].map(|it| function.ty(it).as_static_tensor()) else { return false };
    let (Some((batch, [rows, columns])), Some((other, [m, n]))) =
        (a.shape().split_last_chunk(), b.shape().split_last_chunk())
    else {
        return false;
    };
    let fits = batch == other && rows == columns && (rows == m || rows == n) && a.element() == b.element();
    fits && function.ty(sides) == function.ty(function.result(op))
}
