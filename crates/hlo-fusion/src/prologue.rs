//! Whether an op is better computed where a dot or a convolution reads it, again for each tile, or once and stored.

use hlo_ir::{Function, Op, OpKind, Value};

use crate::reads::element_count;
use crate::{Role, role};

/// About how many lines of one factor share each computed element of the other.
const TILE_LINES: f64 = 128.0;
/// Every tile has at least this many lines, unless the product has fewer.
const LEAST_TILE_LINES: f64 = 64.0;
/// Reading this many times an op's bytes from a cache costs about as much as storing it and reading that for each tile.
const MAX_REREADS: f64 = 9.0;
/// How many ops back the sources of a prologue are sought.
const MAX_STEPS: usize = 32;

/// What an op would read from memory, if it and the ops before it were fused.
pub(crate) struct Prologue {
    /// Those bytes, for each byte of its own result.
    growth: f64,
    /// Whether another kernel makes a whole source, and so could compute the op once, for nothing.
    follows_kernel: bool,
}

impl Prologue {
    /// Whether `op`, each element of which is in `terms` terms of the dot or convolution `anchor`, should join it.
    pub fn pays(function: &Function, anchor: Op, op: Op, role: Role, terms: f64) -> bool {
        // Windows overlap, so a convolution computes its input again for each tap.
        let is_dot = matches!(function.kind(anchor), OpKind::DotGeneral(_));
        if !is_dot && matches!(function.kind(op), OpKind::Pad(_)) {
            return false;
        }
        let is_one_tile = is_dot && terms <= LEAST_TILE_LINES && is_thick(function, anchor);
        let prologue = Self::of(function, op, is_one_tile);
        let is_affordable = is_dot && prologue.growth * (terms / TILE_LINES).ceil() <= MAX_REREADS;
        (role == Role::Cheap || is_one_tile) && (prologue.widens() || is_affordable && !prologue.follows_kernel)
    }

    pub fn of(function: &Function, op: Op, takes_expensive: bool) -> Self {
        let elements = element_count(function, function.result(op));
        let bytes = |value: Value| {
            element_count(function, value).min(elements) as f64 * function.tensor_type(value).element().bytes() as f64
        };
        let (mut pending, mut seen) = (function.operands(op).to_vec(), Vec::new());
        let mut prologue = Self { growth: 0.0, follows_kernel: false };
        while let Some(value) = pending.pop() {
            if seen.contains(&value) {
                continue;
            }
            seen.push(value);
            let maker = function.defining_op(value).and_then(|maker| Some((maker, role(function, maker).ok()?)));
            let is_private = function.uses(value).iter().all(|it| it.op == function.uses(value)[0].op);
            let joins = |(_, role): &(Op, Role)| match role {
                Role::View => true,
                Role::Cheap => is_private,
                Role::Expensive => is_private && takes_expensive,
                Role::Contraction | Role::Standalone => false,
            };
            match maker.filter(|maker| joins(maker) && seen.len() < MAX_STEPS) {
                Some((maker, _)) => pending.extend(function.operands(maker)),
                None => {
                    prologue.growth += bytes(value) / bytes(function.result(op));
                    prologue.follows_kernel |= maker.is_some() && element_count(function, value) == elements;
                }
            }
        }
        prologue
    }

    /// Whether it reads far less than it makes, as when it dequantizes a weight.
    pub fn widens(&self) -> bool {
        self.growth < 0.75
    }
}

/// Whether every target computes `anchor` in tiles.
fn is_thick(function: &Function, anchor: Op) -> bool {
    crate::Product::of(function, anchor).is_some_and(|product| product.size.rows.min(product.size.columns) >= 16)
}
