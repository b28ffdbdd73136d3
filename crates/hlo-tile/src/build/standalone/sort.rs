//! `sort` and `top_k`. Only keys and positions are moved about, and the operands are fetched at the end.

use hlo_fusion::{SortKey, compared_operands};
use hlo_index::{Expr, delinearize, linearize};
use hlo_ir::{self as ir, ElementClass, ElementType, Elementwise, Scalar};

use super::common::position_type;
use crate::build::Builder;
use crate::ir::{Op, Region, Sort, StepKind, Value};

impl Builder<'_> {
    pub(super) fn sort(&mut self, op: ir::Op, schedule: hlo_fusion::Sort) {
        let (function, operands) = (self.function, self.function.operands(op));
        let (shape, body) = (self.shape(operands[0]), function.regions(op).first().copied());
        let axis = match function.kind(op) {
            ir::OpKind::Sort(sort) => sort.axis(shape.len()).expect("the verifier has read it"),
            _ => shape.len() - 1,
        };
        let index = |row: &Expr, position: &Expr| {
            let mut index = delinearize(row, &[&shape[..axis], &shape[axis + 1..]].concat());
            index.insert(axis, position.clone());
            index
        };
        let key = body.and_then(|body| SortKey::of(function, body));
        let places = body.map_or(vec![0], |body| compared_operands(function, body));
        let keys = self.region(&[schedule.rows, schedule.length], &[], |builder, at, _| {
            let read =
                Vec::from_iter(places.iter().map(|place| builder.element(operands[*place], &index(&at[0], &at[1]))));
            match (body, key) {
                (None, _) => {
                    // `top_k` has no comparator.
                    let is_descending = true;
                    vec![builder.rank(read[0], is_descending)]
                }
                (Some(body), Some(key)) => {
                    builder.compare_operands(body, &places, [&read, &read]);
                    let element = builder.element(key.value, &[]);
                    vec![builder.rank(element, key.is_descending)]
                }
                _ => read,
            }
        });
        let types = Vec::from_iter(keys.yields.iter().map(|key| self.ty(*key)));
        let comparator = body.filter(|_| key.is_none()).map(|body| {
            self.region(&[], &types.repeat(2), |builder, _, both| {
                builder.compare_operands(body, &places, both.split_at(types.len()).into())
            })
        });
        self.sort_rows(schedule, keys, comparator, |builder, [row, place, position]| {
            let mut elements = Vec::from_iter(operands.iter().map(|it| builder.element(*it, &index(row, position))));
            elements.extend(body.is_none().then(|| builder.op(Op::Index(position.clone()), ElementType::I32)));
            let offset = linearize(&index(row, place), builder.shape(function.result(op)));
            for (buffer, element) in builder.result_buffers().into_iter().zip(elements) {
                builder.store(buffer, offset.clone(), element);
            }
        });
    }

    /// See [`Sort`] for the regions.
    pub(super) fn sort_rows(
        &mut self,
        schedule: hlo_fusion::Sort,
        keys: Region,
        comparator: Option<Region>,
        write: impl FnOnce(&mut Self, [&Expr; 3]),
    ) {
        let write = self.region(&[schedule.rows, schedule.wanted, schedule.length], &[], |builder, at, _| {
            write(builder, [&at[0], &at[1], &at[2]]);
            Vec::new()
        });
        let fields = match schedule.packed_bits {
            Some(bits) => vec![unsigned(bits)],
            None => keys.yields.iter().map(|key| self.ty(*key)).chain([position_type(2 * schedule.length)]).collect(),
        };
        let len = schedule.rows * schedule.pitch() * schedule.lanes;
        let copy = |_| fields.iter().map(|field| self.scratch(*field, len)).collect();
        let copies = (1..schedule.passes.len().min(3)).map(copy).collect();
        self.push_step(StepKind::Sort(Box::new(Sort { schedule, keys, comparator, write, fields, copies })));
    }

    /// Runs a comparator on two sides, each of which has the operands at `places`.
    fn compare_operands(&mut self, body: ir::Region, places: &[usize], sides: [&[Value]; 2]) -> Vec<Value> {
        let arguments = Vec::from_iter(self.function.arguments(body).iter().enumerate().map(|(number, argument)| {
            let key = places.iter().position(|place| *place == number / 2);
            key.map_or_else(|| self.zero(*argument), |key| sides[number % 2][key])
        }));
        self.call(body, &arguments)
    }

    /// An unsigned integer in the order of `key`, which for floats is the total one.
    fn rank(&mut self, key: Value, is_descending: bool) -> Value {
        let (class, bits) = (self.ty(key).class(), SortKey::rank_bits(self.ty(key)));
        let (ty, sign) = (unsigned(bits), 1i128 << (bits - 1));
        let xor = |builder: &mut Self, x: Value, mask: i128| {
            let mask = builder.constant(Scalar::from_int(ty, mask));
            builder.apply(Elementwise::Xor, &[x, mask], ty)
        };
        let ascending = match class {
            ElementClass::Float => {
                let wide = if self.ty(key).bytes() == 1 { self.convert(key, ElementType::F32) } else { key };
                let (stored, last) =
                    (self.op(Op::Bitcast(vec![wide]), ty), self.constant(Scalar::from_int(ty, (bits - 1).into())));
                // Negative floats count away from zero.
                let negative = self.apply(Elementwise::ShiftRightArithmetic, &[stored, last], ty);
                let one = self.constant(Scalar::from_int(ty, 1));
                let flips = self.apply(Elementwise::ShiftRightLogical, &[negative, one], ty);
                self.apply(Elementwise::Xor, &[stored, flips], ty)
            }
            _ => self.convert(key, ty),
        };
        let has_sign = matches!(class, ElementClass::Float | ElementClass::Signed);
        xor(self, ascending, (if has_sign { sign } else { 0 }) ^ if is_descending { -1 } else { 0 })
    }
}

pub(super) fn unsigned(bits: u32) -> ElementType {
    [ElementType::U8, ElementType::U16, ElementType::U32, ElementType::U64][bits.ilog2() as usize - 3]
}
