//! Converts that change no value.

use hlo_analysis::uniform_constant;
use hlo_ir::ops::BitcastConvert;
use hlo_ir::{ElementType, Elementwise, Literal, Op, OpKind, Scalar, Value};

use crate::rewrite::{Head, Rewriter, ShapeRule, shape_rules};
use crate::rules::conditions::element_of;

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// A convert or a bitcast to the same type does nothing.
        convert_to_same_type on convert | bitcast_convert, "
            func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
              %0 = stablehlo.convert %x : tensor<3xf32>
              return %0 : tensor<3xf32>
            }";

        /// Two converts are one if the first keeps every value, or drops only bits that the second drops too.
        /// A round trip through a narrower type stays: it rounds, overflows or truncates.
        convert_twice on convert, "
            func.func @main(%x: tensor<3xbf16>) -> tensor<3xf16> {
              %0 = stablehlo.convert %x : (tensor<3xbf16>) -> tensor<3xf32>
              %1 = stablehlo.convert %0 : (tensor<3xf32>) -> tensor<3xf16>
              return %1 : tensor<3xf16>
            }";

        /// Two bitcasts are one, where at most one changes the width or the second undoes the first.
        bitcast_twice on bitcast_convert, "
            func.func @main(%x: tensor<3xf32>) -> tensor<3xui32> {
              %0 = stablehlo.bitcast_convert %x : (tensor<3xf32>) -> tensor<3xi32>
              %1 = stablehlo.bitcast_convert %0 : (tensor<3xi32>) -> tensor<3xui32>
              return %1 : tensor<3xui32>
            }";

        /// Integers and booleans that are converted without loss compare as they did before.
        compare_before_converting on compare, "
            func.func @main(%x: tensor<3xi8>) -> tensor<3xi1> {
              %five = stablehlo.constant dense<5.0> : tensor<3xf32>
              %0 = stablehlo.convert %x : (tensor<3xi8>) -> tensor<3xf32>
              %1 = stablehlo.compare LT, %0, %five : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
              return %1 : tensor<3xi1>
            }";

        /// An iota that is converted without loss is an iota of the new type.
        convert_iota on convert, "
            func.func @main() -> tensor<3xf32> {
              %0 = stablehlo.iota dim = 0 : tensor<3xi32>
              %1 = stablehlo.convert %0 : (tensor<3xi32>) -> tensor<3xf32>
              return %1 : tensor<3xf32>
            }";

        /// Rounding a whole number does nothing.
        round_whole_number on floor | ceil | round_nearest_afz | round_nearest_even, "
            func.func @main(%x: tensor<3xi32>) -> tensor<3xf32> {
              %0 = stablehlo.convert %x : (tensor<3xi32>) -> tensor<3xf32>
              %1 = stablehlo.floor %0 : tensor<3xf32>
              return %1 : tensor<3xf32>
            }";
    }
}

fn convert_to_same_type(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let x = function.operands(root)[0];
    (function.ty(x) == function.ty(function.result(root))).then(|| rewriter.replace(root, x))
}

fn convert_twice(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (middle, ty) = (function.operands(root)[0], function.tensor_type(function.result(root)).clone());
    let x = converted(rewriter, middle)?;
    let (from, via, to) = (element_of(rewriter, x), element_of(rewriter, middle), ty.element());
    let only_truncates = [from, via, to].iter().all(|element| element.is_integer()) && to.bits() <= via.bits();
    // Out of range, a float saturates where an integer wraps.
    let ends_alike = from.is_float() == via.is_float() || !to.is_integer() || keeps_values(rewriter, x, to);
    (only_truncates || keeps_values(rewriter, x, via) && ends_alike).then(|| {
        let direct = rewriter.insert(root, Elementwise::Convert.into(), &[x], ty);
        rewriter.replace(root, direct);
    })
}

fn bitcast_twice(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (middle, ty) = (function.operands(root)[0], function.tensor_type(function.result(root)).clone());
    let (OpKind::BitcastConvert(_), &[x]) = rewriter.producer(middle)? else { return None };
    let [from, via, to] = [element_of(rewriter, x), element_of(rewriter, middle), ty.element()].map(ElementType::bits);
    (from == via || via == to || from == to).then(|| {
        let direct = rewriter.insert(root, BitcastConvert {}.into(), &[x], ty);
        rewriter.replace(root, direct);
    })
}

fn compare_before_converting(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (head, operands) = (Head::of(function.kind(root))?, function.operands(root));
    let source = |value: Value| {
        let is_integral = |x: &Value| element_of(rewriter, *x).integer_bounds().is_some();
        converted(rewriter, value).filter(|x| is_integral(x) && keeps_values(rewriter, *x, element_of(rewriter, value)))
    };
    let narrow = function.tensor_type(operands.iter().find_map(|operand| source(*operand))?);
    let narrowed = |value: Value| match source(value) {
        Some(x) => (function.tensor_type(x) == narrow).then_some(Side::Value(x)),
        None => Literal::splat(narrow.shape(), exactly_as(uniform_constant(function, value)?, narrow.element())?)
            .map(Side::Constant),
    };
    let (sides, kind) = ([narrowed(operands[0])?, narrowed(operands[1])?], head.kind(narrow.element()));
    let ty = function.tensor_type(function.result(root)).clone();
    let sides = sides.map(|side| match side {
        Side::Value(value) => value,
        Side::Constant(literal) => rewriter.constant(root, literal),
    });
    let comparison = rewriter.insert(root, kind, &sides, ty);
    rewriter.replace(root, comparison);
    Some(())
}

enum Side {
    Value(Value),
    Constant(Literal),
}

fn exactly_as(constant: Scalar, element: ElementType) -> Option<Scalar> {
    let narrow = constant.convert(element);
    let is_same = narrow.to_f64() == constant.to_f64() && narrow.convert(constant.ty()) == constant;
    // Saturation can land on a number that rounds back to the constant.
    let is_equal = !constant.ty().is_float() || narrow.to_int() == constant.to_f64() as i128;
    (is_same && is_equal).then_some(narrow)
}

fn convert_iota(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (x, ty) = (function.operands(root)[0], function.ty(function.result(root)).as_static_tensor()?.clone());
    let (kind @ OpKind::Iota(iota), _) = rewriter.producer(x)? else { return None };
    let counts_up = rewriter.fact(x).as_int()?.max == i128::from(ty.dim(iota.iota_dimension)) - 1;
    let is_number = ty.element().is_integer() || ty.element().is_float();
    (counts_up && is_number && keeps_values(rewriter, x, ty.element())).then_some(())?;
    let direct = rewriter.insert(root, kind.clone(), &[], ty);
    rewriter.replace(root, direct);
    Some(())
}

fn round_whole_number(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    use Elementwise::*;
    let function = rewriter.function();
    let x = function.operands(root)[0];
    let is_whole = match rewriter.producer(x)? {
        (OpKind::Elementwise(Ceil | Floor | RoundNearestAfz | RoundNearestEven | Sign), _) => true,
        (OpKind::Elementwise(Convert), &[source]) => element_of(rewriter, source).integer_bounds().is_some(),
        _ => false,
    };
    // The largest number of a small float need not be whole.
    let is_wide = element_of(rewriter, x).bits() >= 16;
    (is_whole && is_wide && function.ty(x) == function.ty(function.result(root))).then(|| rewriter.replace(root, x))
}

/// The operand of the convert that makes `value`.
pub(super) fn converted(rewriter: &Rewriter, value: Value) -> Option<Value> {
    match rewriter.producer(value)? {
        (OpKind::Elementwise(Elementwise::Convert), &[x]) => Some(x),
        _ => None,
    }
}

/// Whether `to` holds every value that `x` can have.
fn keeps_values(rewriter: &Rewriter, x: Value, to: ElementType) -> bool {
    let from = element_of(rewriter, x);
    let wide = to.float_format().filter(|_| to.bits() >= 16);
    match (rewriter.fact(x).as_int(), from.float_format(), wide) {
        (Some(range), _, Some(wide)) => range.max.max(-range.min) <= 2 << wide.mantissa_bits,
        (Some(range), ..) => range.fits(to),
        (_, Some(narrow), Some(wide)) => from != ElementType::F8E8M0FNU && wide.holds(narrow),
        _ => false,
    }
}
