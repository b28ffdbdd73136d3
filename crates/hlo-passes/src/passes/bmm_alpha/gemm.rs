//! A scaled matrix product, and its spelling as an `hlo.gemm` composite.

use hlo_ir::ops::{Composite, Constant};
use hlo_ir::{
    Attribute, Elementwise, Function, Literal, Location, Module, NewOp, Op, OpKind, Position, Scalar, Symbol,
    TensorType, Type, Visibility, names,
};

use crate::scaling::Scaling;

const ALPHA: &str = "alpha";

/// `dot(a, b) * alpha`, with a float result of static shape.
pub struct Gemm {
    dot: OpKind,
    operand_types: Vec<Type>,
    result_type: TensorType,
    location: Location,
    /// Not yet rounded to the element type, so that scales in a row round once.
    pub alpha: f64,
}

impl Gemm {
    /// Reads a `dot_general`, or an `hlo.gemm` that has nothing but a scale.
    pub fn of(module: &Module, function: &Function, op: Op) -> Option<Self> {
        match function.kind(op) {
            OpKind::Composite(composite) if composite.name == names::GEMM && function.op_attributes(op).is_empty() => {
                let mut attributes = composite.composite_attributes.iter().flat_map(|attributes| attributes.iter());
                let is_plain = attributes.all(|(name, _)| name == ALPHA);
                Self::of_decomposition(module.function(&composite.decomposition).filter(|_| is_plain)?)
            }
            _ => Self::of_dot(function, op),
        }
    }

    fn of_dot(function: &Function, op: Op) -> Option<Self> {
        let dot @ OpKind::DotGeneral(_) = function.kind(op) else { return None };
        let result_type = function.tensor_type(function.result(op));
        let is_foldable = result_type.element().is_float()
            && function.wider_product_element(op).is_none()
            && result_type.byte_size().is_some()
            && function.op_attributes(op).is_empty();
        is_foldable.then(|| Self {
            dot: dot.clone(),
            operand_types: function.types(function.operands(op)),
            result_type: result_type.clone(),
            location: function.op_location(op).clone(),
            alpha: 1.0,
        })
    }

    /// The body is what a composite means; its `alpha` only describes it.
    fn of_decomposition(function: &Function) -> Option<Self> {
        let body = function.body();
        let dot = function.ops(body).find(|op| function.operands(*op) == function.arguments(body))?;
        let gemm = Self::of_dot(function, dot)?;
        let scaling = Scaling::of_only_use(function, function.result(dot))?;
        let is_whole_body = !scaling.divides && function.returned(body) == [function.result(scaling.op)];
        is_whole_body.then(|| Self { alpha: scaling.constant.to_f64(), ..gemm })
    }

    /// How many elements of the result one row of the left operand gives.
    pub fn columns(&self) -> i64 {
        let (OpKind::DotGeneral(dot), Some(left)) = (&self.dot, self.operand_types[0].as_tensor()) else { return 1 };
        self.result_type.shape()[left.rank() - dot.dot_dimension_numbers.lhs_contracting_dimensions.len()..]
            .iter()
            .product()
    }

    pub fn composite(&self, decomposition: Symbol) -> Composite {
        composite(self.rounded_alpha(), Vec::new(), decomposition)
    }

    /// A private function, not yet named, that computes the product.
    pub fn decomposition(&self) -> Function {
        let mut function = Function::new("".into());
        function.visibility = Some(Visibility::Private);
        function.location = self.location.clone();
        let body = function.body();
        let arguments: Vec<_> = self.operand_types.iter().map(|ty| function.add_argument(body, ty.clone())).collect();
        let mut append = |kind: OpKind, operands: &[_]| {
            let new = NewOp::new(kind, operands, [self.result_type.clone().into()]).at(&self.location);
            function.insert_value(Position::EndOf(body), new)
        };
        let value = Literal::splat(self.result_type.shape(), self.rounded_alpha()).expect("the shape is static");
        let product = append(self.dot.clone(), &arguments);
        let alpha = append(Constant { value }.into(), &[]);
        let scaled = append(Elementwise::Multiply.into(), &[product, alpha]);
        function.finish(&[scaled]);
        function
    }

    fn rounded_alpha(&self) -> Scalar {
        Scalar::from_f64(self.result_type.element(), self.alpha)
    }
}

/// An `hlo.gemm` whose attributes are `alpha` and these `others`.
pub fn composite(alpha: Scalar, mut others: Vec<(&str, Attribute)>, decomposition: Symbol) -> Composite {
    others.insert(0, (ALPHA, Attribute::Scalar(alpha.to_f64().into())));
    let composite_attributes = Some(others.into_iter().collect());
    Composite { name: names::GEMM.to_owned(), composite_attributes, decomposition, version: None }
}
