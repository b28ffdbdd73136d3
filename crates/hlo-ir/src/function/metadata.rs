//! What a rewrite may do with the attributes that are not fields of an op's kind.

use super::{Function, NewOp};
use crate::{Attribute, Op, OpKind, Trait, names};

/// JAX's `set_xla_metadata` writes it. As in XLA, the ops that replace an op take over its tags.
const TAGS: &str = "mhlo.frontend_attributes";

/// Whether XLA reads the tag as an order to schedule, place or fuse the op in some way.
fn is_directive(tag: &str) -> bool {
    tag.starts_with('_')
        || tag.starts_with("xla")
        || ["inlineable", "MUST_FUSE", "keep_original_value", "async"].contains(&tag)
}

impl Function {
    /// Whether a rewrite may replace `op`, or look past it.
    #[inline]
    pub fn is_plain(&self, op: Op) -> bool {
        self.op_attributes(op).is_empty() || self.opaque_attribute(op).is_none()
    }

    /// An attribute of `op` that a rewrite would lose.
    pub fn opaque_attribute(&self, op: Op) -> Option<&str> {
        self.opaque_attributes(op).next()
    }

    /// Whether `op` is a custom call whose attributes only describe its target, so that a copy may stand elsewhere.
    pub fn is_plain_call(&self, op: Op) -> bool {
        let describes_target = |name| ["mhlo.backend_config", "sdy.sharding_rule"].contains(&name);
        matches!(self.kind(op), OpKind::CustomCall(_)) && self.opaque_attributes(op).all(describes_target)
    }

    fn opaque_attributes(&self, op: Op) -> impl Iterator<Item = &str> {
        let is_opaque = |(name, value): &(&str, &Attribute)| match (*name, value) {
            (TAGS, Attribute::Dictionary(tags)) => tags.iter().any(|(tag, _)| is_directive(tag)),
            // It is derived again wherever it is needed.
            (names::RANGE, _) => false,
            _ => true,
        };
        self.op_attributes(op).iter().filter(is_opaque).map(|(name, _)| name)
    }

    /// Gives `op` the tags of `source`, unless it has its own.
    pub(super) fn inherit_tags(&mut self, op: Op, source: Op) {
        let tags = self.op_attributes(source).get(TAGS).filter(|_| self.is_plain(source) && takes_tags(self.kind(op)));
        if let Some(tags) = tags.filter(|_| self.op_attributes(op).get(TAGS).is_none()).cloned() {
            self.op_attributes_mut(op).insert(TAGS, tags);
        }
    }
}

impl NewOp {
    /// With the location and the tags of `source`, which it helps to replace.
    pub fn derived_from(mut self, function: &Function, source: Op) -> Self {
        let tags =
            function.op_attributes(source).get(TAGS).filter(|_| function.is_plain(source) && takes_tags(&self.kind));
        if let Some(tags) = tags.filter(|_| self.attributes.get(TAGS).is_none()) {
            self.attributes.insert(TAGS, tags.clone());
        }
        self.at(function.op_location(source))
    }
}

fn takes_tags(kind: &OpKind) -> bool {
    !matches!(kind, OpKind::Constant(_)) && !kind.has(Trait::Terminator)
}
