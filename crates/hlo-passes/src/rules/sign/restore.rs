//! Logic that takes a sign off only to put it back.

use crate::rewrite::{Rule, rules};
use crate::rules::conditions::{
    cancels_abs, enlarges, finite, is_zero, never_negative_zero, never_zero, opposites, zero_sign_unseen,
};
use crate::rules::{FLOATS, NUMBERS, REALS, SIGNED_REALS};

pub(super) fn rules() -> Vec<Rule> {
    rules! {
        /// sign(x) * |x| = x
        ///
        /// Exact: sign keeps NaN and both zeros, and the smallest integer wraps back to itself.
        sign_times_abs: (multiply (sign x) (abs x)) => x, for SIGNED_REALS;

        /// sign(x) * (|x| + |x|) = x + x
        sign_times_doubled_abs: (multiply (sign x) (add (abs x) (abs x))) => (add x x), for SIGNED_REALS;

        /// sign(x) * x = |x|
        sign_times_self: (multiply (sign x) x) => (abs x), for SIGNED_REALS;

        /// x / |x| = sign(x)
        ///
        /// Zero and infinity give NaN.
        divide_by_abs: [(divide x (abs x)) (divide (abs x) x)] => (sign x), for FLOATS, if finite(x) && never_zero(x);

        /// max(x, -x) = |x|
        larger_of_both_signs: (maximum x (negate x)) => (abs x), for SIGNED_REALS;

        /// (x >= 0 ? x : -x) = |x|
        ///
        /// Wrong at one zero, which takes the other's branch.
        select_magnitude: [(select [(ge x 0) (gt x 0)] x (negate x)) (select [(le x 0) (lt x 0)] (negate x) x)]
            => (abs x), for SIGNED_REALS, if zero_sign_unseen(root);

        /// (p ? 1 : -1) * x = (p ? x : -x)
        times_unit_sign: (multiply (select p 1 {-1}) x) => (select p x (negate x)), for SIGNED_REALS;

        /// (p ? -1 : 1) * x = (p ? -x : x)
        times_unit_sign_mirrored: (multiply (select p {-1} 1) x) => (select p (negate x) x), for SIGNED_REALS;

        /// x + 0 = x
        ///
        /// -0 + 0 is +0.
        add_zero: (add x 0) => x, for NUMBERS, if zero_sign_unseen(root) || never_negative_zero(x);

        /// (x >= 0 ? |x| : -|x|) = x + 0
        ///
        /// Both zeros pass the test, and come out as +0.
        restore_sign: [(select (ge x 0) (abs x) (negate (abs x))) (select (lt x 0) (negate (abs x)) (abs x))]
            => (add x 0), for SIGNED_REALS;

        /// (x > 0 ? |x| : -|x|) = -(0 - x)
        ///
        /// Both zeros fail the test, and come out as -0.
        restore_sign_above_zero:
            [(select (gt x 0) (abs x) (negate (abs x))) (select (le x 0) (negate (abs x)) (abs x))]
            => (negate (subtract 0 x)), for SIGNED_REALS;

        /// (x >= 0 ? -|x| : |x|) = -(x + 0)
        restore_opposite_sign: [(select (ge x 0) (negate (abs x)) (abs x)) (select (lt x 0) (abs x) (negate (abs x)))]
            => (negate (add x 0)), for SIGNED_REALS;

        /// (x > 0 ? -|x| : |x|) = 0 - x
        restore_opposite_sign_above_zero:
            [(select (gt x 0) (negate (abs x)) (abs x)) (select (le x 0) (abs x) (negate (abs x)))]
            => (subtract 0 x), for SIGNED_REALS;

        /// (p ? x : 0) - (p ? 0 : y) = (p ? x : 0 - y), which is how JAX differentiates abs
        ///
        /// -0 - (-0) is +0.
        join_masked_halves: (subtract (select p x C) (select p C y)) => (select p x (subtract C y)),
            for REALS, if is_zero(C) && never_negative_zero(C);

        /// (p ? 0 : x) - (p ? y : 0) = (p ? 0 - y : x)
        join_masked_halves_mirrored: (subtract (select p C x) (select p y C)) => (select p (subtract C y) x),
            for REALS, if is_zero(C) && never_negative_zero(C);

        /// (x >= 0 ? |x| * C : |x| * -C) = (x + 0) * C, where the negation has gone into the constant
        restore_scaled_sign: [
            (select (ge x 0) (multiply (abs x) C) (multiply (abs x) D))
            (select (lt x 0) (multiply (abs x) D) (multiply (abs x) C))
        ] => (multiply (add x 0) C), for SIGNED_REALS, if opposites(C, D);

        /// (x > 0 ? |x| * C : |x| * -C) = (0 - x) * -C
        restore_scaled_sign_above_zero: [
            (select (gt x 0) (multiply (abs x) C) (multiply (abs x) D))
            (select (le x 0) (multiply (abs x) D) (multiply (abs x) C))
        ] => (multiply (subtract 0 x) D), for SIGNED_REALS, if opposites(C, D);

        /// (x >= 0 ? |x| + |x| : 0 - (|x| + |x|)) = (x + x) + 0
        restore_doubled_sign: (select (ge x 0) (add (abs x) (abs x)) (subtract 0 (add (abs x) (abs x))))
            => (add (add x x) 0), for SIGNED_REALS;

        /// (x >= 0 ? |x| * C : 0 - |x| * C) = (x + 0) * C, which is JAX's gradient of |x|^2
        ///
        /// Where a small C makes the product underflow, the left side is +0 and the right -0.
        restore_enlarged_sign: (select (ge x 0) (multiply (abs x) C) (subtract 0 (multiply (abs x) C)))
            => (multiply (add x 0) C), for SIGNED_REALS, if enlarges(C);

        /// (p ? x * y : -(x * y)) = (p ? x : -x) * y
        sign_into_factor: (select p (multiply x y) (negate (multiply x y))) => (multiply (select p x (negate x)) y),
            for SIGNED_REALS, when cancels_abs(p, x);

        /// (p ? -(x * y) : x * y) = (p ? -x : x) * y
        sign_into_factor_mirrored:
            (select p (negate (multiply x y)) (multiply x y)) => (multiply (select p (negate x) x) y),
            for SIGNED_REALS, when cancels_abs(p, x);

        /// (p ? x + x : -(x + x)) = (p ? x : -x) + (p ? x : -x)
        sign_into_double:
            (select p (add x x) (negate (add x x))) => (add (select p x (negate x)) (select p x (negate x))),
            for SIGNED_REALS, when cancels_abs(p, x);

        /// (p ? -(x + x) : x + x) = (p ? -x : x) + (p ? -x : x)
        sign_into_double_mirrored:
            (select p (negate (add x x)) (add x x)) => (add (select p (negate x) x) (select p (negate x) x)),
            for SIGNED_REALS, when cancels_abs(p, x);
    }
}
