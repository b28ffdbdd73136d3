//! The large dots and convolutions of perturbed runs, as CPU kernels: the interpreter would take minutes over them.
//!
//! Those runs only measure how far rounding moves a result. A wrong kernel cannot make that large.

use std::cell::RefCell;

use hlo_ir::{Function, Literal, NewOp, OpKind, Position, TensorType};
use rustc_hash::FxHashMap;

use crate::{Cache, Device, Executable, FpMode, Module, Options, Tensor};

/// The fewest multiplications for which compiling a product is faster than interpreting it.
const LEAST_WORK: f64 = (1 << 25) as f64;

type Signature = (OpKind, Vec<TensorType>, TensorType);

pub(super) struct Products<'a> {
    module: &'a Module,
    /// `None` for a product that has no kernel.
    compiled: RefCell<FxHashMap<Signature, Option<Executable>>>,
}

impl<'a> Products<'a> {
    pub fn of(module: &'a Module) -> Self {
        Self { module, compiled: RefCell::default() }
    }

    pub fn multiply(&self, kind: &OpKind, operands: &[Literal], ty: &TensorType) -> Option<Literal> {
        // An `m` by `k` matrix, a `k` by `n` one and their product have `(m * n * k)^2` elements when multiplied.
        let elements: f64 = operands.iter().map(|operand| operand.len() as f64).product();
        if (elements * ty.element_count()? as f64).sqrt() < LEAST_WORK {
            return None;
        }
        let signature = (kind.clone(), operands.iter().map(|operand| operand.ty().clone()).collect(), ty.clone());
        let executable =
            self.compiled.borrow_mut().entry(signature).or_insert_with_key(|it| self.compile(it)).clone()?;
        Some(executable.run(&Vec::from_iter(operands.iter().cloned().map(Tensor))).ok()?.pop()?.0)
    }

    fn compile(&self, (kind, operands, result): &Signature) -> Option<Executable> {
        let mut function = Function::new("main".into());
        let body = function.body();
        let arguments = Vec::from_iter(operands.iter().map(|ty| function.add_argument(body, ty.clone().into())));
        let product = NewOp::new(kind.clone(), &arguments, [result.clone().into()]);
        let product = function.insert_value(Position::EndOf(body), product);
        function.finish(&[product]);
        let mut module = Module { ir: hlo_ir::Module::default(), source: self.module.source.clone() };
        module.ir.insert(function);
        let options = Options { fp: FpMode::Strict, cache: Cache::disabled(), fallback: false, ..Options::default() };
        Executable::compile(&module, "main", Device::Cpu, &options).ok()
    }
}
