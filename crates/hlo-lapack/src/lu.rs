//! LU factorization with partial pivoting.

use crate::field::{add_multiple, first_largest};
use crate::{Field, Info, Matrix};

/// Leaves both factors in `a`, and gives the row that each step swapped with its own. The factors are complete even
/// if a pivot is zero; the error names the first.
pub fn getrf<T: Field>(a: &mut Matrix<T>) -> (Vec<usize>, Result<(), Info>) {
    let pivots = Vec::from_iter((0..a.rows().min(a.columns())).map(|step| eliminate(a, step)));
    let singular = (0..pivots.len()).find(|&step| a[(step, step)].is_zero());
    (pivots, singular.map_or(Ok(()), |step| Err(Info::at(step))))
}

fn eliminate<T: Field>(a: &mut Matrix<T>, step: usize) -> usize {
    let chosen = step + first_largest(a.column(step)[step..].iter().map(|x| x.l1_norm()));
    a.swap_rows(step, chosen);
    let pivot = a[(step, step)];
    if !pivot.is_zero() {
        a.column_mut(step)[step + 1..].iter_mut().for_each(|x| *x = x.over(pivot));
        for column in step + 1..a.columns() {
            let [multipliers, target] = a.two_columns(step, column);
            let factor = -target[step];
            add_multiple(&mut target[step + 1..], factor, &multipliers[step + 1..]);
        }
    }
    chosen
}
