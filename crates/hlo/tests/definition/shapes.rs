//! Broadcasting, reductions, shape ops and the batch rules of `matmul`.

use hlo::{DataType, Tensor};

use crate::{check, counting, on_every_device, tensor, vector};

#[test]
fn shapes_broadcast_as_in_numpy() {
    on_every_device(|| {
        check(&[counting(&[2, 1, 3]), tensor(&[2, 1], &[10, 20]), Tensor::scalar(2), counting(&[0])], |inputs| {
            let [a, b, scalar, empty] = inputs.try_into().unwrap();
            vec![
                (a + b, tensor(&[2, 2, 3], &[10, 11, 12, 20, 21, 22, 13, 14, 15, 23, 24, 25])),
                (b - a, tensor(&[2, 2, 3], &[10, 9, 8, 20, 19, 18, 7, 6, 5, 17, 16, 15])),
                (scalar * b, tensor(&[2, 1], &[20, 40])),
                (b + empty, counting(&[2, 0])),
                (a.less(scalar).select(b, scalar), tensor(&[2, 2, 3], &[10, 10, 2, 20, 20, 2, 2, 2, 2, 2, 2, 2])),
                (b.broadcast_to([Some(2), None, Some(2)]), tensor(&[2, 2, 2], &[10, 10, 20, 20, 10, 10, 20, 20])),
                (scalar.broadcast_to([3]), vector(&[2; 3])),
            ]
        });
    });
}

#[test]
fn reductions_take_any_axes() {
    on_every_device(|| {
        check(&[counting(&[2, 3, 2]), tensor::<f32>(&[0, 2], &[]), vector(&[1.0, f32::NAN])], |inputs| {
            let [x, empty, nan] = inputs.try_into().unwrap();
            vec![
                (x.sum(&[-1, 0]), vector(&[14, 22, 30])),
                (x.sum(&[0, 1, 2]), Tensor::scalar(66)),
                (x.sum(&[]), counting(&[2, 3, 2])),
                (x.max(&[0, 2]).expand_dims(&[0, 2]), tensor(&[1, 3, 1], &[7, 9, 11])),
                (x.cast(DataType::F64).mean(&[1, -1]), vector(&[2.5, 8.5])),
                (x.greater(8).any(&[0, 2]), vector(&[false, true, true])),
                (x.greater(2).all(&[0, 2]), vector(&[false, false, true])),
                (empty.sum(&[0]), vector(&[0f32; 2])),
                (empty.mean(&[0]), vector(&[f32::NAN; 2])),
                (empty.max(&[0]), vector(&[f32::NEG_INFINITY; 2])),
                (empty.cast(DataType::I64).min(&[0]), vector(&[i64::MAX; 2])),
                (nan.max(&[0]), Tensor::scalar(f32::NAN)),
            ]
        });
    });
}

#[test]
fn shape_ops_move_each_element_to_its_place() {
    on_every_device(|| {
        check(&[counting(&[2, 3]), tensor(&[1, 3], &[7, 8, 9]), counting(&[0, 4])], |inputs| {
            let [x, row, empty] = inputs.try_into().unwrap();
            vec![
                (x.reshape([3, 2]), counting(&[3, 2])),
                (x.reshape([None]), counting(&[6])),
                (x.reshape([None, Some(2)]), counting(&[3, 2])),
                (x.reshape([None, Some(1), None]), counting(&[2, 1, 3])),
                (empty.reshape([None, None, Some(2)]), counting(&[0, 2, 2])),
                (x.transpose(&[-1, 0]), tensor(&[3, 2], &[0, 3, 1, 4, 2, 5])),
                (x.expand_dims(&[0]).transpose(&[2, 0, 1]), tensor(&[3, 1, 2], &[0, 3, 1, 4, 2, 5])),
                (x.expand_dims(&[-1, 1]), counting(&[2, 1, 3, 1])),
                (row.squeeze(&[0]), vector(&[7, 8, 9])),
                (x.flip(&[-1]), tensor(&[2, 3], &[2, 1, 0, 5, 4, 3])),
                (x.slice(1, 1..), tensor(&[2, 2], &[1, 2, 4, 5])),
                (x.slice(1, ..-1), tensor(&[2, 2], &[0, 1, 3, 4])),
                (x.slice(1, -2..=-2), tensor(&[2, 1], &[1, 4])),
                (x.slice(0, 1..=1).slice(1, -1..=-1).squeeze(&[0, 1]), Tensor::scalar(5)),
                (x.slice(0, 2..), counting(&[0, 3])),
                (x.step_by(1, 2), tensor(&[2, 2], &[0, 2, 3, 5])),
                (x.step_by(0, usize::MAX), counting(&[1, 3])),
                (row.pad(-1, 1, 2, -1), tensor(&[1, 6], &[-1, 7, 8, 9, -1, -1])),
                (row.concatenate(0, &[x, row]), tensor(&[4, 3], &[7, 8, 9, 0, 1, 2, 3, 4, 5, 7, 8, 9])),
                (x.concatenate(-1, &[]), counting(&[2, 3])),
                (x.size(-1), Tensor::scalar(3i64)),
                (x.indices(1) - x.indices(0), tensor(&[2, 3], &[0i64, 1, 2, -1, 0, 1])),
            ]
        });
    });
}

/// The product of two [`counting`] tensors, whose shapes are given as a batch of two axes and a matrix.
fn product(a: [usize; 4], b: [usize; 4]) -> Vec<i32> {
    let element = |shape: [usize; 4], index: [usize; 4]| {
        shape.into_iter().zip(index).fold(0, |position, (size, index)| position * size + index % size) as i32
    };
    let mut elements = Vec::new();
    for (p, q) in (0..a[0].max(b[0])).flat_map(|p| (0..a[1].max(b[1])).map(move |q| (p, q))) {
        for (i, j) in (0..a[2]).flat_map(|i| (0..b[3]).map(move |j| (i, j))) {
            elements.push((0..a[3]).map(|k| element(a, [p, q, i, k]) * element(b, [p, q, k, j])).sum());
        }
    }
    elements
}

#[test]
fn matmul_has_numpys_batch_rules() {
    on_every_device(|| {
        let case = |a: &[usize], b: &[usize], result: &[usize], elements: Vec<i32>| {
            check(&[counting(a), counting(b)], |x| vec![(x[0].matmul(x[1]), tensor(result, &elements))]);
        };
        case(&[3], &[3], &[], vec![5]);
        case(&[2, 3], &[3], &[2], vec![5, 14]);
        case(&[2], &[2, 3], &[3], vec![3, 4, 5]);
        case(&[2, 0], &[0, 2], &[2, 2], vec![0; 4]);
        case(&[3], &[2, 3, 4], &[2, 4], product([1, 1, 1, 3], [1, 2, 3, 4]));
        case(&[2, 4, 3], &[3], &[2, 4], product([1, 2, 4, 3], [1, 1, 3, 1]));
        case(&[2, 4, 3], &[3, 5], &[2, 4, 5], product([1, 2, 4, 3], [1, 1, 3, 5]));
        case(&[4, 3], &[2, 3, 5], &[2, 4, 5], product([1, 1, 4, 3], [1, 2, 3, 5]));
        case(&[2, 1, 4, 3], &[3, 3, 5], &[2, 3, 4, 5], product([2, 1, 4, 3], [1, 3, 3, 5]));
    });
}
