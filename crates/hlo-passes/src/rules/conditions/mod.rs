//! The questions that rules ask about the values they match. Each comment opens with the arguments.

mod constant;
mod mode;
mod motive;
mod range;

pub(super) use self::constant::*;
pub(super) use self::mode::*;
pub(super) use self::motive::*;
pub(super) use self::range::*;
use crate::rewrite::Predicate;

macro_rules! predicates {
    ($($name:ident($($parameter:ident),*),)*) => {
        &[$(Predicate { name: stringify!($name), parameters: &[$(stringify!($parameter)),*], holds: $name }),*]
    };
}

/// What a rule can name after `if` and `when`.
pub const CONDITIONS: &[Predicate] = predicates! {
    integral(x),
    zero_sign_unseen(x),
    may_round(x),
    may_approximate(x),
    reassociates(x),
    always_true(p),
    always_false(p),
    never_nan(x),
    finite(x),
    never_zero(x),
    never_negative_zero(x),
    never_positive_zero(x),
    never_negative(x),
    never_positive(x),
    never_less(x, y),
    zeros_in_order(x, y),
    smaller_in_size(x, y),
    multiple_of(x, C),
    within_mask(x, C),
    product_fits(x, y),
    are_digits(x, C, y),
    hides_no_overflow(x, root),
    is_zero(C),
    power_of_two(C),
    opposites(C, D),
    normal_reciprocal(C),
    normal_product(C, D),
    normal_quotient(C, D),
    enlarges(C),
    finite_sum(C, D),
    shifts_add_up(C, D),
    distinct(x, y),
    cancels_abs(p, y),
    is_matrix(x),
};
