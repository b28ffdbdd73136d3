//! Loops over the rows of a tensor, rolled and unrolled. All their arithmetic is on integers.

use hlo_ir::ElementType::{Bool, I32};
use hlo_ir::Elementwise::{Add, Maximum, Multiply, Subtract, Xor};
use hlo_ir::ops::{Compare, Concatenate, Direction, DynamicSlice, DynamicUpdateSlice, Reshape, Return, Slice, While};
use hlo_ir::{NewOp, Position, Scalar, TensorType, Value, ValueMap};

use crate::Program;
use crate::generator::Generator;

/// What a piece of state does with each round's value.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Total,
    /// It depends on its own earlier values in a way that no reduction does.
    Recurrence,
    Last,
    Rows,
    /// It adds to a row.
    UpdatedRows,
    /// It adds a tensor of zeros with one row set.
    PaddedRows,
}

/// A `while` whose rounds each read a window of a tensor, work on it, and leave the result in some state.
pub fn loop_program(seed: u64) -> Program {
    use Role::*;
    let mut generator = Generator::redundant(seed);
    generator.elements = &[I32];
    let (trips, start, step) = (generator.between(0, 12), generator.between(0, 2), generator.pick(&[1, 1, 1, 2, -1]));
    let table = generator.table(2 * trips + 3);
    let function = &mut generator.function;
    let (outside, body) = (function.body(), function.new_region());
    let counter = function.add_argument(body, TensorType::scalar(I32).into());
    let mut initial = vec![generator.integer(start)];

    generator.region = body;
    let stride = generator.integer(step);
    let (mut next, mut roles) = (vec![generator.op(Add, &[counter, stride])], Vec::new());
    for _ in 0..generator.between(1, 3) {
        let (earlier, window) =
            (generator.function.arguments(body)[1..].last().copied(), generator.window(table, counter, trips));
        let source =
            generator.pick(&[table, window, window, window, earlier.unwrap_or(window), earlier.unwrap_or(window)]);
        let (value, role) = (
            generator.chain(source, 3),
            generator.pick(&[Total, Recurrence, Recurrence, Last, Rows, Rows, UpdatedRows, PaddedRows]),
        );
        let value = generator.convert(value, I32);
        let rows = generator.pick(&[trips.max(1), trips + 2]);
        let ty = generator.ty(value);
        let ty =
            if matches!(role, Total | Recurrence | Last) { ty } else { ty.with_shape([&[rows], ty.shape()].concat()) };
        initial.push(generator.argument(&ty));
        let state = generator.function.add_argument(body, ty.into());
        next.push(generator.next_state(role, [state, value, counter], trips));
        roles.push(role);
    }
    generator.function.insert(Position::EndOf(body), NewOp::new(Return {}, &next, []));

    generator.region = outside;
    let limit = Scalar::from_int(I32, (start + step * trips).into());
    let limit = if generator.one_in(5) { generator.input(limit.into()) } else { generator.splat(&[], limit) };
    let types = Vec::from_iter(initial.iter().map(|value| generator.ty(*value)));
    let condition = generator.region_of(&types, |it, state| {
        let comparison_direction = it.pick(&[if step > 0 { Direction::Lt } else { Direction::Gt }, Direction::Ne]);
        vec![it.op_to(
            Compare { comparison_direction, compare_type: None },
            &[state[0], limit],
            &TensorType::scalar(Bool),
        )]
    });
    let new =
        NewOp { regions: vec![condition, body], ..NewOp::new(While {}, &initial, generator.function.types(&initial)) };
    let op = generator.function.insert(Position::EndOf(outside), new);
    let mut results = Vec::from_iter(generator.function.results(op).skip(1));
    for (result, _) in results.iter_mut().zip(roles).filter(|(_, role)| *role == Rows) {
        if generator.one_in(3) {
            *result = generator.rows(*result, generator.ty(*result).dim(0) - 1, 1);
        }
    }
    generator.finish_with(&results)
}

/// The same ops on each of some slices of a tensor.
pub fn unrolled_program(seed: u64) -> Program {
    let mut generator = Generator::redundant(seed);
    generator.elements = &[I32];
    let (copies, size) = (generator.between(2, 8), generator.pick(&[1, 1, 2]));
    let (table, step) = (generator.table(3 * copies + 1), generator.pick(&[size, size, size, 1, 3]));
    let mut starts = Vec::from_iter((0..copies).map(|copy| copy * step));
    match generator.between(0, 5) {
        0 => starts.reverse(),
        1 => starts[0] += 1,
        _ => {}
    }
    let slices = Vec::from_iter(starts.iter().map(|start| generator.rows(table, *start, size)));
    let checkpoint = generator.function.checkpoint();
    let product = if generator.one_in(3) { slices[0] } else { generator.dot(slices[0]) };
    let last = generator.chain(product, 3);
    let (function, body) = (&mut generator.function, generator.region);
    let ops =
        Vec::from_iter(function.ops_since(checkpoint).into_iter().filter(|op| function.parent(*op) == Some(body)));
    let mut results = vec![last];
    for slice in &slices[1..] {
        let mut copies = ValueMap::from_iter([(slices[0], *slice)]);
        ops.iter().for_each(|op| _ = function.duplicate_op(Position::EndOf(body), *op, &mut copies));
        results.push(*copies.get(&last).unwrap_or(&last));
    }
    if let Some(dimension) = generator.shuffled_axes(generator.ty(last).rank()).pop().filter(|_| !generator.one_in(4)) {
        results = vec![generator.op(Concatenate { dimension }, &results)];
    }
    generator.finish_with(&results)
}

impl Generator {
    fn table(&mut self, rows: i64) -> Value {
        let shape = Vec::from_iter([rows].into_iter().chain((0..self.between(1, 2)).map(|_| self.pick(&[2, 5, 16]))));
        self.argument(&TensorType::new(shape, I32))
    }

    fn rows(&mut self, table: Value, start: i64, count: i64) -> Value {
        let shape = self.ty(table).shape().to_vec();
        let (mut start_indices, mut limit_indices) = (vec![0; shape.len()], shape.clone());
        (start_indices[0], limit_indices[0]) = (start, start + count);
        self.op(Slice { start_indices, limit_indices, strides: vec![1; shape.len()] }, &[table])
    }

    /// Starts that step with `counter` along the first axis, and may leave the tensor.
    fn stepping_starts(&mut self, rank: usize, counter: Value, trips: i64) -> Vec<Value> {
        let (op, number) =
            self.pick(&[(Add, 0), (Add, 0), (Add, 0), (Add, trips), (Multiply, 2), (Subtract, trips - 1), (Xor, 1)]);
        let number = self.integer(number);
        let (first, zero) = (self.op(op, &[number, counter]), self.integer(0));
        (0..rank).map(|axis| if axis == 0 { first } else { zero }).collect()
    }

    fn window(&mut self, table: Value, counter: Value, trips: i64) -> Value {
        let mut slice_sizes = self.ty(table).shape().to_vec();
        slice_sizes[0] = self.pick(&[1, 1, 2]);
        let starts = self.stepping_starts(slice_sizes.len(), counter, trips);
        self.op(DynamicSlice { slice_sizes }, &[&[table], &starts[..]].concat())
    }

    fn next_state(&mut self, role: Role, [state, value, counter]: [Value; 3], trips: i64) -> Value {
        let combiner = self.pick(&[Add, Add, Subtract, Multiply, Maximum, Xor]);
        match role {
            Role::Total => {
                let operands = self.pick(&[[state, value], [value, state]]);
                return self.op(combiner, &operands);
            }
            Role::Recurrence => {
                let square = self.op(Multiply, &[state, state]);
                return self.op(combiner, &[square, value]);
            }
            Role::Last => return value,
            Role::Rows | Role::UpdatedRows | Role::PaddedRows => {}
        }
        let (ty, slice_sizes) = (self.ty(state), [&[1], self.ty(value).shape()].concat());
        let starts = self.stepping_starts(ty.rank(), counter, trips);
        let mut row = self.op_to(Reshape {}, &[value], &ty.with_shape(slice_sizes.clone()));
        if role == Role::UpdatedRows {
            let read = if self.one_in(3) { self.stepping_starts(ty.rank(), counter, trips) } else { starts.clone() };
            let old = self.op(DynamicSlice { slice_sizes }, &[&[state], &read[..]].concat());
            row = self.op(combiner, &[old, row]);
        }
        let fill = self.pick(&[0, 0, 0, 1]);
        let base = if role == Role::PaddedRows { self.splat(ty.shape(), Scalar::from_int(I32, fill)) } else { state };
        let updated = self.op(DynamicUpdateSlice {}, &[&[base, row], &starts[..]].concat());
        if role == Role::PaddedRows { self.op(Add, &[state, updated]) } else { updated }
    }
}
