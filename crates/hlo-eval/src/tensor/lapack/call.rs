//! What the routines share: reading options, checking types, and the loop over the batch.

use hlo_ir::ops::CustomCall;
use hlo_ir::{Dictionary, ElementType, Literal, TensorType, Type};
use hlo_lapack::{Info, Precision, Triangle};
use num_complex::Complex64;
use rayon::prelude::*;

use super::Element;
use super::layout::Layout;
use crate::error::{EvalError, Result};
use crate::tensor::check_size;
use crate::tensor::storage::filled;

pub(super) struct Call<'a> {
    pub op: &'a CustomCall,
    pub attributes: &'a Dictionary,
    pub operands: &'a [Literal],
    /// As written, so sizes may be dynamic.
    pub results: &'a [Type],
    /// That of the matrices.
    pub element: ElementType,
}

/// One result of one problem of a batch, in the order of memory. If it is empty, the result is zero.
pub(super) type Output = Vec<Complex64>;

pub(super) fn output<T: Copy + Into<Complex64>>(numbers: &[T]) -> Output {
    numbers.iter().map(|number| (*number).into()).collect()
}

/// LAPACK counts from 1.
pub(super) fn places(indices: &[usize]) -> Output {
    indices.iter().map(|index| (*index as f64 + 1.0).into()).collect()
}

pub(super) fn status(result: std::result::Result<(), Info>) -> Output {
    output(&[result.map_or_else(|Info(code)| f64::from(code), |()| 0.0)])
}

impl Call<'_> {
    fn option(&self, name: &str) -> Option<i128> {
        self.op.option(self.attributes, name)
    }

    pub fn integer(&self, name: &str) -> Result<i128> {
        self.option(name).ok_or_else(|| EvalError::new(format!("expects `{name}` in its configuration")))
    }

    /// What the letter given for `name` means.
    pub fn choice<T: Copy>(&self, name: &str, meanings: &[(char, T)]) -> Result<T> {
        let meaning = meanings.iter().find(|(letter, _)| self.option(name) == Some(*letter as i128));
        meaning.map(|(_, meaning)| *meaning).ok_or_else(|| {
            let letters = Vec::from_iter(meanings.iter().map(|(letter, _)| format!("{} ({letter})", *letter as u8)));
            EvalError::new(format!("expects `{name}` in its configuration to be {}", letters.join(" or ")))
        })
    }

    pub fn triangle(&self) -> Result<Triangle> {
        self.choice("uplo", &[('L', Triangle::Lower), ('U', Triangle::Upper)])
    }

    pub fn precision(&self) -> Precision {
        if self.element.real_part() == ElementType::F32 { Precision::Single } else { Precision::Double }
    }

    /// The sizes of the last axes of an operand.
    pub fn sizes<const N: usize>(&self, operand: usize) -> Result<[usize; N]> {
        let sizes = self.operands.get(operand).and_then(|operand| operand.ty().shape().last_chunk::<N>());
        let missing = || EvalError::new(format!("expects an operand {operand} of rank {N} or more"));
        Ok(sizes.ok_or_else(missing)?.map(|size| size as usize))
    }

    /// The type of one problem's part of a batch.
    pub fn values<const N: usize>(&self, shape: [usize; N]) -> TensorType {
        TensorType::new(shape.map(|size| size as i64), self.element)
    }

    pub fn reals<const N: usize>(&self, shape: [usize; N]) -> TensorType {
        self.values(shape).with_element(self.element.real_part())
    }

    pub fn complexes<const N: usize>(&self, shape: [usize; N]) -> TensorType {
        self.values(shape).with_element(self.element.real_part().as_complex().expect("it is f32 or f64"))
    }

    pub fn integers<const N: usize>(&self, shape: [usize; N]) -> TensorType {
        self.values(shape).with_element(ElementType::I32)
    }

    /// Checks that the call has these `operands` and `results` for each problem, and solves them all.
    pub fn for_each<T: Element>(
        &self,
        operands: &[TensorType],
        results: &[TensorType],
        solve: &(dyn Fn(&[&[T]]) -> Vec<Output> + Sync),
    ) -> Result<Vec<Literal>> {
        let first = self.operands[0].ty();
        let batch = &first.shape()[..first.rank().saturating_sub(operands[0].rank())];
        let batched = |part: &TensorType| part.with_shape([batch, part.shape()].concat());
        let results = Vec::from_iter(results.iter().map(batched));
        let given = Vec::from_iter(self.operands.iter().map(|operand| operand.ty().clone().into()));
        self.check("operands", operands.iter().map(batched), &given)?;
        self.check("results", results.iter().cloned(), self.results)?;

        let zeros = |ty| filled(ty, check_size(ty)?, Complex64::ZERO);
        let mut outputs = results.iter().map(zeros).collect::<Result<Vec<_>>>()?;
        // With nothing to write, the batch may be too large to count.
        if outputs.iter().any(|output| !output.is_empty()) {
            let count: usize = batch.iter().map(|size| *size as usize).product();
            let store = |(index, operand): (usize, &Literal)| {
                Layout::of(self.op.operand_layouts.as_deref(), index, operand.ty().rank()).store(operand)
            };
            let inputs = self.operands.iter().enumerate().map(store).collect::<Result<Vec<Vec<T>>>>()?;
            let problem = |index: usize| {
                solve(&Vec::from_iter(inputs.iter().map(|all| &all[all.len() / count * index..][..all.len() / count])))
            };
            for (index, parts) in (0..count).into_par_iter().map(problem).collect::<Vec<_>>().iter().enumerate() {
                for (all, part) in outputs.iter_mut().zip(parts) {
                    let start = all.len() / count * index;
                    all[start..start + part.len()].copy_from_slice(part);
                }
            }
        }
        let layout = |index: usize| Layout::of(self.op.result_layouts.as_deref(), index, results[index].rank());
        (0..results.len()).map(|index| layout(index).load(&outputs[index], &results[index])).collect()
    }

    fn check(&self, what: &str, expected: impl Iterator<Item = TensorType>, found: &[Type]) -> Result<()> {
        let expected = Vec::from_iter(expected.map(Type::from));
        if Type::all_compatible(&expected, found) {
            return Ok(());
        }
        let (target, expected, found) =
            (&self.op.call_target_name, Type::display_list(&expected), Type::display_list(found));
        Err(EvalError::new(format!("expects the {what} {expected} for `@{target}`, found {found}")))
    }
}
