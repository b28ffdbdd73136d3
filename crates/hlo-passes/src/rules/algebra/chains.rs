//! Constants merge along chains of sums and of products.

use crate::rewrite::{Rule, rules};
use crate::rules::conditions::{
    finite_sum, hides_no_overflow, integral, may_round, normal_product, normal_quotient, normal_reciprocal,
    power_of_two, reassociates,
};
use crate::rules::{FLOATS, REALS};

pub(super) fn rules() -> Vec<Rule> {
    rules! {
        /// (x + C) + D = x + (C + D)
        ///
        /// In floats, adding and then subtracting a large constant is a way to round x.
        add_after_add: (add (add x C) D) => (add x (add C D)), for REALS, if reassociates(root) && finite_sum(C, D);

        /// (x + C) - D = x + (C - D)
        add_and_subtract: [(subtract (add x C) D) (add (subtract x D) C)] => (add x (subtract C D)),
            for REALS, if reassociates(root) && finite_sum(C, D);

        /// (x - C) - D = x - (C + D)
        subtract_after_subtract: (subtract (subtract x C) D) => (subtract x (add C D)),
            for REALS, if reassociates(root) && finite_sum(C, D);

        /// (C - x) + D = (C + D) - x
        add_to_reflection: [(add (subtract C x) D) (subtract C (subtract x D))] => (subtract (add C D) x),
            for REALS, if reassociates(root) && finite_sum(C, D);

        /// (C - x) - D = (C - D) - x
        subtract_from_reflection: [(subtract (subtract C x) D) (subtract C (add x D))] => (subtract (subtract C D) x),
            for REALS, if reassociates(root) && finite_sum(C, D);

        /// C - (D - x) = x + (C - D)
        reflect_twice: (subtract C (subtract D x)) => (add x (subtract C D)),
            for REALS, if reassociates(root) && finite_sum(C, D);

        /// (x * C) * D = x * (C * D)
        ///
        /// With C = 1e30 and D = 1e-30 the left side overflows.
        scale_twice: (multiply (multiply x C) D) => (multiply x (multiply C D)), for REALS,
            if integral(root)
            || may_round(root) && hides_no_overflow(x, root) && normal_product(C, D)
            || reassociates(root) && normal_product(C, D);

        /// (x * C) / D = x * (C / D)
        divide_after_scale: (divide (multiply x C) D) => (multiply x (divide C D)), for FLOATS,
            if may_round(root) && hides_no_overflow(x, root) && normal_quotient(C, D)
            || reassociates(root) && normal_quotient(C, D);

        /// (x / C) * D = x * (D / C)
        scale_after_divide: (multiply (divide x C) D) => (multiply x (divide D C)), for FLOATS,
            if may_round(root) && hides_no_overflow(x, root) && normal_quotient(D, C)
            || reassociates(root) && normal_quotient(D, C);

        /// (x / C) / D = x / (C * D)
        divide_twice: (divide (divide x C) D) => (divide x (multiply C D)), for FLOATS,
            if may_round(root) && hides_no_overflow(x, root) && normal_product(C, D)
            || reassociates(root) && normal_product(C, D);

        /// x / C = x * (1 / C)
        ///
        /// Exact for a power of two. In f16 the reciprocal of 2^-17 is infinite.
        divide_by_constant: (divide x C) => (multiply x (divide 1 C)), for FLOATS,
            if power_of_two(C) && normal_reciprocal(C) || reassociates(root) && normal_reciprocal(C);
    }
}
