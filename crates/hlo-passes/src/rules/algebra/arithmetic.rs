//! Neutral elements, and terms that cancel.

use crate::rewrite::{Rule, rules};
use crate::rules::conditions::{
    distinct, finite, is_zero, never_negative_zero, never_positive_zero, never_zero, reassociates, zero_sign_unseen,
};
use crate::rules::{FLOATS, NUMBERS, ORDERED, REALS};

pub(super) fn rules() -> Vec<Rule> {
    rules! {
        /// x + (-0) = x
        add_negative_zero: (add x C) => x, for FLOATS, if is_zero(C) && never_positive_zero(C);

        /// x - 0 = x
        ///
        /// -0 - (-0) is +0.
        subtract_zero: (subtract x C) => x, for NUMBERS,
            if is_zero(C) && never_negative_zero(C) || is_zero(C) && zero_sign_unseen(root);

        /// x * 1 = x
        ///
        /// A complex infinity times 1 has a NaN part.
        times_one: (multiply x 1) => x, for ORDERED;

        /// x / 1 = x
        divide_by_one: (divide x 1) => x, for REALS;

        /// x * 0 = 0
        ///
        /// NaN and infinity give NaN, and a negative number gives -0.
        times_zero: (multiply x 0) => 0, for ORDERED, if finite(x) && zero_sign_unseen(root);

        /// x - x = 0
        ///
        /// NaN and infinity give NaN.
        subtract_self: (subtract x x) => 0, for REALS, if finite(x);

        /// x / x = 1
        ///
        /// Zero, NaN and infinity give NaN, and the integer 0 gives -1.
        divide_self: (divide x x) => 1, for REALS, if finite(x) && never_zero(x);

        /// (x + y) - y = x
        ///
        /// A large float y swallows x.
        cancel_term: [(subtract (add x y) y) (add (subtract x y) y) (subtract y (subtract y x))] => x,
            for REALS, if reassociates(root);

        /// y - (x + y) = -x
        cancel_term_negated: [(subtract y (add x y)) (subtract (subtract y x) y)] => (negate x),
            for REALS, if reassociates(root);

        /// (x * y) / y = x
        ///
        /// Wrong where y is zero or the product overflows, and by a rounding elsewhere.
        cancel_factor: [(divide (multiply x y) y) (multiply (divide x y) y)] => x, for FLOATS, if reassociates(root);

        /// x * (1 / y) = x / y
        ///
        /// The reciprocal of a subnormal number overflows.
        times_reciprocal: (multiply x (divide 1 y)) => (divide x y), for FLOATS, if reassociates(root);

        /// (x + x) * y = x * y + x * y, which brings equal products to light
        ///
        /// x + x can overflow where x * y does not.
        double_out_of_product: (multiply (add x x) y) => (add (multiply x y) (multiply x y)),
            for REALS, if reassociates(root);

        /// x * z + y * z = (x + y) * z
        common_factor_of_sum: (add (multiply x z) (multiply y z)) => (multiply (add x y) z),
            for REALS, if reassociates(root), when distinct(x, y);

        /// x * z - y * z = (x - y) * z
        common_factor_of_difference: (subtract (multiply x z) (multiply y z)) => (multiply (subtract x y) z),
            for REALS, if reassociates(root);

        /// (x + x) - (y + y) = (x - y) + (x - y)
        double_out_of_difference: (subtract (add x x) (add y y)) => (add (subtract x y) (subtract x y)),
            for REALS, if reassociates(root);
    }
}
