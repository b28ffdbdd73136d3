//! `sort` and `top_k`. Only what the comparator reads is moved about; a last launch fetches the rest.

use hlo_index::{Expr, delinearize};
use hlo_ir::ops::{Compare, CompareType, Direction};
use hlo_ir::{Op, Region, Value};

use super::sorter::{Keys, Sorter};
use super::{Lowering, store_all};
use crate::Val;
use crate::emit::{Emitter, compare};
use crate::ir::{Kernel, Prim};

struct Rows<'a> {
    /// The operands that decide the order, with their places among all of them.
    keys: Vec<(usize, Value)>,
    /// Without one, the largest key goes first.
    comparator: Option<Region>,
    shape: &'a [i64],
    axis: usize,
}

impl Rows<'_> {
    fn index(&self, row: &Expr, position: &Expr) -> Vec<Expr> {
        let mut index = delinearize(row, &[&self.shape[..self.axis], &self.shape[self.axis + 1..]].concat());
        index.insert(self.axis, position.clone());
        index
    }

    fn sorter(&self, lowering: &mut Lowering, wanted: i64) -> Sorter {
        let prims: Vec<Prim> = self.keys.iter().map(|(_, key)| lowering.prim(*key)).collect();
        let length = self.shape[self.axis];
        Sorter::new(lowering, [self.shape.iter().product::<i64>() / length, length, wanted], &prims)
    }
}

impl Keys for Rows<'_> {
    fn read<'k>(&self, emitter: &Emitter<'k>, row: &Expr, position: &Expr) -> Vec<Val<'k>> {
        self.keys.iter().map(|(_, key)| emitter.exact_element(*key, &self.index(row, position))).collect()
    }

    fn goes_before<'k>(&self, emitter: &Emitter<'k>, a: &[Val<'k>], b: &[Val<'k>]) -> Val<'k> {
        let Some(comparator) = self.comparator else {
            let greater = Compare { comparison_direction: Direction::Gt, compare_type: Some(CompareType::TotalOrder) };
            return compare(&greater, a[0], b[0]);
        };
        let mut arguments: Vec<Val> =
            emitter.function.arguments(comparator).iter().map(|it| emitter.zero_of(*it)).collect();
        for (key, (place, _)) in self.keys.iter().enumerate() {
            (arguments[2 * place], arguments[2 * place + 1]) = (a[key], b[key]);
        }
        emitter.call(comparator, &arguments)[0]
    }
}

pub(super) fn lower(lowering: &mut Lowering, op: Op, axis: usize) -> Vec<Kernel> {
    let function = lowering.function;
    let (operands, comparator) = (function.operands(op), function.regions(op)[0]);
    let is_read = |(place, _): &(usize, Value)| {
        function.arguments(comparator)[2 * place..][..2].iter().any(|argument| !function.uses(*argument).is_empty())
    };
    let (keys, shape) = (operands.iter().copied().enumerate().filter(is_read).collect(), lowering.shape(operands[0]));
    let (rows, length) = (Rows { keys, comparator: Some(comparator), shape, axis }, shape[axis]);
    let (sorter, inner) = (rows.sorter(lowering, length), shape[axis + 1..].iter().product::<i64>());
    let mut launches = sorter.launches(lowering, &rows);
    launches.push(lowering.each(lowering.loop_over(sorter.rows * length, 1, 1), |site, position, _| {
        let row = position.floor_div(length * inner) * inner + position.modulo(inner);
        let slot = row.clone() * sorter.pitch + position.floor_div(inner).modulo(length);
        let (keys, index) = (sorter.keys(site, &slot), rows.index(&row, &sorter.origin(site, &slot)));
        let element = |(place, operand): (usize, &Value)| match rows.keys.iter().position(|key| key.0 == place) {
            Some(key) => keys[key],
            None => site.emitter.element(*operand, &index),
        };
        store_all(site, &position, &operands.iter().enumerate().map(element).collect::<Vec<_>>());
    }));
    launches
}

pub(super) fn lower_top_k(lowering: &mut Lowering, op: Op) -> Vec<Kernel> {
    let operand = lowering.function.operands(op)[0];
    let (shape, result) = (lowering.shape(operand), lowering.shape(lowering.function.result(op)));
    let rows = Rows { keys: vec![(0, operand)], comparator: None, shape, axis: shape.len() - 1 };
    let wanted = result[rows.axis];
    let sorter = rows.sorter(lowering, wanted);
    let mut launches = sorter.launches(lowering, &rows);
    launches.push(lowering.each(lowering.loop_over(sorter.rows * wanted, 1, 1), |site, position, _| {
        let slot = position.floor_div(wanted) * sorter.pitch + position.modulo(wanted);
        let origin = site.emitter.index(&sorter.origin(site, &slot)).convert(Prim::I32);
        store_all(site, &position, &[sorter.keys(site, &slot)[0], origin]);
    }));
    launches
}
