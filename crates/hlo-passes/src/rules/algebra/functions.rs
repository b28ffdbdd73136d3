//! Powers, and functions that combine or undo each other.

use crate::rewrite::{Rule, rules};
use crate::rules::conditions::{may_approximate, never_negative, never_negative_zero, reassociates};
use crate::rules::{FLOATS, REALS};

pub(super) fn rules() -> Vec<Rule> {
    rules! {
        /// x^0 = 1, even for NaN
        power_zero: (power x 0) => 1, for REALS;

        /// x^1 = x
        power_one: (power x 1) => x, for REALS;

        /// x^2 = x * x
        power_two: (power x 2) => (multiply x x), for FLOATS;

        /// x^-1 = 1 / x
        power_minus_one: (power x {-1}) => (divide 1 x), for FLOATS;

        /// x^0.5 = sqrt(x)
        ///
        /// They differ at -0 and at minus infinity.
        power_half: (power x 0.5) => (sqrt x), for FLOATS, if never_negative(x) && never_negative_zero(x);

        /// 1 / sqrt(x) = rsqrt(x)
        reciprocal_of_root: (divide 1 (sqrt x)) => (rsqrt x), for FLOATS, if may_approximate(root);

        /// 1 / (1 + exp(x)) = logistic(-x), which is how JAX spells it
        ///
        /// Where exp(x) overflows, the left side is zero and the right subnormal.
        spelt_out_logistic: (divide 1 (add 1 (exponential x))) => (logistic (negate x)), for FLOATS, if may_approximate(root);

        /// log(exp(x)) = exp(log(x)) = x
        ///
        /// exp overflows and underflows, and log gives NaN for a negative number.
        log_and_exponential: [(log (exponential x)) (exponential (log x))] => x, for FLOATS, if reassociates(root);

        /// sqrt(x) * sqrt(x) = x
        square_of_root: (multiply (sqrt x) (sqrt x)) => x, for FLOATS, if reassociates(root);

        /// sqrt(x * x) = |x|
        ///
        /// The square overflows and underflows.
        root_of_square: (sqrt (multiply x x)) => (abs x), for FLOATS, if reassociates(root);

        /// exp(x) * exp(y) = exp(x + y)
        product_of_exponentials: (multiply (exponential x) (exponential y)) => (exponential (add x y)),
            for FLOATS, if reassociates(root);
    }
}
