//! Selects that choose nothing, or that spell a simpler op.

use crate::rewrite::{Rule, rules};
use crate::rules::conditions::{always_false, always_true, never_nan, zero_sign_unseen};
use crate::rules::{BOOLEANS, EVERY_CLASS, NUMBERS, REALS};

pub(super) fn rules() -> Vec<Rule> {
    rules! {
        /// (true ? x : y) = x
        select_true: (select p x y) => x, for EVERY_CLASS, if always_true(p);

        /// (false ? x : y) = y, which drops JAX's wrap of an index that is never negative
        select_false: (select p x y) => y, for EVERY_CLASS, if always_false(p);

        /// (p ? x : x) = x
        select_same: (select p x x) => x, for EVERY_CLASS;

        /// (!p ? x : y) = (p ? y : x)
        select_on_not: (select (not p) x y) => (select p y x), for EVERY_CLASS;

        /// (p ? (p ? x : z) : y) = (p ? x : (p ? z : y)) = (p ? x : y)
        select_again: [(select p (select p x z) y) (select p x (select p z y))] => (select p x y), for EVERY_CLASS;

        /// (p ? (q ? x : y) : y) = (p and q ? x : y)
        select_on_both: (select p (select q x y) y) => (select (and p q) x y), for NUMBERS;

        /// (p ? x : (q ? x : y)) = (p or q ? x : y)
        select_on_either: (select p x (select q x y)) => (select (or p q) x y), for NUMBERS;

        /// (p ? q : false) = p and q
        select_as_and: (select p q 0) => (and p q), for BOOLEANS;

        /// (p ? true : q) = p or q
        select_as_or: (select p 1 q) => (or p q), for BOOLEANS;

        /// (p ? false : true) = !p
        select_as_not: (select p 0 1) => (not p), for BOOLEANS;

        /// (x == y ? x : y) = y
        ///
        /// The two zeros are equal.
        select_among_equals: [(select (eq x y) x y) (select (ne x y) y x)] => y, for REALS, if zero_sign_unseen(root);

        /// (x > y ? x : y) = max(x, y)
        ///
        /// The select drops a NaN in x, and takes the zeros for equal.
        select_larger: (select [(gt x y) (ge x y)] x y) => (maximum x y),
            for REALS, if never_nan(x) && zero_sign_unseen(root);

        /// (x < y ? x : y) = min(x, y)
        select_smaller: (select [(lt x y) (le x y)] x y) => (minimum x y),
            for REALS, if never_nan(x) && zero_sign_unseen(root);

        /// (p ? x : C) + (p ? C : y) = (p ? x : y) + C, which with C = 0 is how JAX differentiates a select
        add_masked_halves: (add (select p x C) (select p C y)) => (add (select p x y) C), for NUMBERS;

        /// (p ? C : D) * E = (p ? C * E : D * E)
        scale_choices: (multiply (select p C D) E) => (select p (multiply C E) (multiply D E)), for REALS;
    }
}
