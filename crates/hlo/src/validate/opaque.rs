//! Standing in for the custom calls that the interpreter cannot run.
//!
//! Each becomes a smooth function of all its operands, picked by its target and its attributes. Equal calls on equal
//! operands then agree, any other call differs, and a rounding before one stays small after it.

use std::hash::{DefaultHasher, Hash, Hasher};

use hlo_ir::Elementwise::{self, Abs, Add, Convert, Imag, Multiply, Real, Sine};
use hlo_ir::ops::{BroadcastInDim, Constant, DotDimensions, DotGeneral, Iota, Reshape};
use hlo_ir::{ElementType, Function, Literal, Module, NewOp, Op, OpKind, Position, Scalar, TensorType, Value};

/// Steps by which no two positions get the same phase.
const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
/// Integer results lie in `[0, 4)`, as random inputs do.
const INTEGER_SPAN: f64 = 3.99;

pub fn replace_unknown_calls(module: &mut Module) {
    for function in module.functions_mut() {
        for op in Vec::from_iter(function.walk(function.body())) {
            let OpKind::CustomCall(call) = function.kind(op) else { continue };
            let mut values = function.operands(op).iter().copied().chain(function.results(op));
            let is_shown = call.is_python_callback() && function.results(op).len() == 0;
            if !hlo_eval::can_run(call)
                && !is_shown
                && values.all(|value| function.ty(value).as_static_tensor().is_some())
            {
                let mut hasher = DefaultHasher::new();
                (&call.call_target_name, &call.backend_config, function.op_attributes(op).get("mhlo.backend_config"))
                    .hash(&mut hasher);
                StandIn { function, op, key: (hasher.finish() % 100_003) as f64 }.replace();
            }
        }
    }
}

struct StandIn<'a> {
    function: &'a mut Function,
    op: Op,
    key: f64,
}

impl StandIn<'_> {
    fn replace(mut self) {
        let mut digest = self.number(&[], 0.0);
        for operand in self.function.operands(self.op).to_vec() {
            let ty = self.function.tensor_type(operand).clone();
            let parts: &[Elementwise] = if ty.element().is_complex() { &[Real, Imag] } else { &[Convert] };
            for part in parts {
                let real = self.insert(*part, &[operand], ty.with_element(ty.element().real_part()));
                let term = self.weighted_sum(real);
                digest = self.apply(Add, &[digest, term]);
            }
        }
        let results = Vec::from_iter(self.function.results(self.op).map(|result| self.result(digest, result)));
        self.function.replace_op(self.op, results);
    }

    fn weighted_sum(&mut self, value: Value) -> Value {
        let ty = self.function.tensor_type(value).with_element(ElementType::F64);
        let count = ty.element_count().unwrap_or(0);
        let wide = self.insert(Convert, &[value], ty.clone());
        let flat = self.insert(Reshape {}, &[wide], ty.with_shape([count]));
        let phases = self.phases(count, STEPS[0]);
        let (weights, scale) =
            (self.apply(Sine, &[phases]), self.number(&[count], (count.max(1) as f64).sqrt().recip()));
        let weights = self.apply(Multiply, &[weights, scale]);
        let dot_dimension_numbers = DotDimensions {
            lhs_contracting_dimensions: vec![0],
            rhs_contracting_dimensions: vec![0],
            ..Default::default()
        };
        self.insert(
            DotGeneral { dot_dimension_numbers, precision_config: None, algorithm: None },
            &[flat, weights],
            ty.with_shape([]),
        )
    }

    fn result(&mut self, digest: Value, like: Value) -> Value {
        let ty = self.function.tensor_type(like).clone();
        let count = ty.element_count().unwrap_or(0);
        let spread = self.insert(
            BroadcastInDim { broadcast_dimensions: Vec::new() },
            &[digest],
            TensorType::new([count], ElementType::F64),
        );
        let phases = self.phases(count, STEPS[1]);
        let angles = self.apply(Add, &[spread, phases]);
        let mut numbers = self.apply(Sine, &[angles]);
        if ty.element().integer_bounds().is_some() {
            let (sizes, span) = (self.apply(Abs, &[numbers]), self.number(&[count], INTEGER_SPAN));
            let scaled = self.apply(Multiply, &[sizes, span]);
            numbers = self.apply(Elementwise::Floor, &[scaled]);
        }
        let converted = self.insert(Convert, &[numbers], ty.with_shape([count]));
        self.insert(Reshape {}, &[converted], ty)
    }

    /// Each use starts from another phase, so that the order of operands and of results counts.
    fn phases(&mut self, count: i64, step: f64) -> Value {
        self.key += 1.0;
        let positions = self.insert(Iota { iota_dimension: 0 }, &[], TensorType::new([count], ElementType::F64));
        let (step, start) = (self.number(&[count], step * std::f64::consts::TAU), self.number(&[count], self.key));
        let turns = self.apply(Multiply, &[positions, step]);
        self.apply(Add, &[turns, start])
    }

    fn number(&mut self, shape: &[i64], number: f64) -> Value {
        let value = Literal::splat(shape, Scalar::from(number)).expect("the shape is that of a static tensor");
        self.insert(Constant { value: value.clone() }, &[], value.ty().clone())
    }

    fn apply(&mut self, op: Elementwise, operands: &[Value]) -> Value {
        self.insert(op, operands, self.function.tensor_type(operands[0]).clone())
    }

    fn insert(&mut self, kind: impl Into<OpKind>, operands: &[Value], ty: TensorType) -> Value {
        let new = NewOp::new(kind, operands, [ty.into()]).at(self.function.op_location(self.op));
        self.function.insert_value(Position::Before(self.op), new)
    }
}
