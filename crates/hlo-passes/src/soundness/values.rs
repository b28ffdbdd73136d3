//! The values that rules are tried on.

use hlo_ir::{ElementType, Literal, Scalar, TensorType};
use indexmap::IndexSet;

use crate::Pattern;

/// The same choices in every run.
#[derive(Default)]
pub struct Dice(u64);

impl Dice {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(self.0 >> 33) as usize % choices.len()].clone()
    }

    pub fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        (1..items.len()).for_each(|last| items.swap(last, self.pick(&Vec::from_iter(0..=last))));
        items
    }
}

pub fn edge_values(element: ElementType) -> Vec<Scalar> {
    if let Some((min, max)) = element.integer_bounds() {
        let values = [min, min + 1, -4, -3, -1, 0, 1, 2, 3, 4, 6, 8, max - 1, max];
        return values
            .into_iter()
            .filter(|it| (min..=max).contains(it))
            .map(|it| Scalar::from_int(element, it))
            .collect();
    }
    let Some(format) = element.float_format() else {
        let parts = [0.0, -0.0, 1.5, -3.0, f64::INFINITY, f64::NAN];
        return parts.iter().flat_map(|real| parts.map(|other| Scalar::from_parts(element, *real, other))).collect();
    };
    let (subnormal, normal, largest) = (format.decode(1), format.smallest_normal(), format.largest_finite());
    let magnitudes = [0.0, subnormal, normal, 0.3, 1.0, 2.0, 3.0, 7.7, largest, f64::INFINITY, f64::NAN];
    magnitudes.iter().flat_map(|value| [*value, -value]).map(|value| Scalar::from_f64(element, value)).collect()
}

/// Every value of a type of 8 bits or fewer, and the edge values of another.
pub fn many_values(element: ElementType) -> Vec<Scalar> {
    match element.bits() {
        bits @ ..=8 => (0..1 << bits).map(|bits| Scalar::from_bits(element, bits)).collect(),
        _ => edge_values(element),
    }
}

/// Values that are neither at an edge nor round, and so show a change of rounding.
pub fn plain_values(element: ElementType) -> Vec<Scalar> {
    let values = [0.37, 0.61, 1.1, 1.73, 2.5, 2.9, 4.3, 5.21, 6.7, 19.0, 101.3, 1234.5]
        .into_iter()
        .flat_map(|it: f64| [it, -it]);
    values
        .map(|value| {
            if element.is_complex() {
                Scalar::from_parts(element, value, 1.0 - value)
            } else {
                Pattern::scalar(value, element)
            }
        })
        .collect()
}

/// The edge values, plain ones, those at and beside `numbers`, and those whose squares or sums go wrong.
pub fn values_near(numbers: &[f64], element: ElementType) -> Vec<Scalar> {
    let mut near = Vec::from_iter(numbers.iter().flat_map(|&it| [it, -it, it - 1.0, it + 1.0]));
    if let Some(format) = element.float_format() {
        let last_place = 0.5f64.powi(format.mantissa_bits as i32);
        near.extend(numbers.iter().flat_map(|it| [it * (1.0 - last_place / 2.0), it * (1.0 + last_place)]));
        let (overflows, underflows) =
            (4.0 * format.largest_finite().sqrt(), format.smallest_normal().sqrt() * last_place);
        near.extend([overflows, underflows, last_place / 4.0, 1e-3, 1.0 / last_place + 1.0]);
    }
    let near = near.into_iter().map(|number| Pattern::scalar(number, element));
    Vec::from_iter(IndexSet::<Scalar>::from_iter(
        edge_values(element).into_iter().chain(near).chain(plain_values(element)),
    ))
}

/// Bounds on both sides of those that conditions ask about.
pub fn ranges(element: ElementType) -> Vec<[Scalar; 2]> {
    if let Some((min, max)) = element.integer_bounds() {
        let bounds = [[0, max], [min, 0], [0, 1], [0, 3], [1, 3], [3, 7], [-2, 2]];
        return bounds.map(|pair| pair.map(|it| Scalar::from_int(element, it.clamp(min, max)))).into();
    }
    let (largest, infinity) = (element.float_format().map_or(0.0, |format| format.largest_finite()), f64::INFINITY);
    let bounds =
        [[0.0, infinity], [-infinity, 0.0], [1.0, 3.0], [-infinity, -1.0], [1.0, infinity], [-largest, largest]];
    bounds.map(|pair| pair.map(|it| Scalar::from_f64(element, it))).into()
}

/// One vector of `rows` for each list. Together they hold every combination if there is room, or else a sample.
pub fn combinations(lists: &[Vec<Scalar>], rows: usize) -> Vec<Literal> {
    let (is_complete, mut stride, mut dice) = (rows == lists.iter().map(Vec::len).product(), rows, Dice::default());
    let column = |list: &Vec<Scalar>| {
        stride /= list.len();
        let column = (0..rows).map(|row| if is_complete { list[row / stride % list.len()] } else { dice.pick(list) });
        Literal::from_elements(TensorType::new([rows as i64], list[0].ty()), column).expect("it has that many")
    };
    lists.iter().map(column).collect()
}
