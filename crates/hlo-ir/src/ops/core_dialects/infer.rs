//! The result types and constraints of these ops. What depends on a type that we keep as text goes unchecked.

use smallvec::smallvec;

use super::{Core, CoreOp, Piece, ROUNDING_MODES};
use crate::ops::control::check_types;
use crate::ops::{Inferred, Site, TypeError, Types, ensure};
use crate::{Attribute, DYNAMIC, ElementType, Literal, Scalar, TensorType, Type};

/// A property must be one that its piece can spell.
pub(super) fn check_property(core: &Core, piece: &Piece) -> Result<(), TypeError> {
    let Some(name) = piece.property() else { return Ok(()) };
    let value = core.properties.get(name);
    let fits = match *piece {
        Piece::Mixed(_) => core.property::<Vec<i64>>(name).map(|_| true)?,
        Piece::Axis => core.property::<usize>(name).map(|_| true)?,
        Piece::Size => core.property::<Scalar>(name)?.ty() == ElementType::Index,
        Piece::Extents => core.property::<Literal>(name)?.ty().shape().len() == 1,
        Piece::Property(_) => core.property::<Attribute>(name).map(|_| true)?,
        Piece::Predicate(words) => core.case(name, words).is_some(),
        Piece::Rounding => value.is_none() || core.case(name, ROUNDING_MODES).is_some(),
        Piece::Flags { word, .. } => value.is_none_or(
            |value| matches!(value, Attribute::Opaque(text) if text.starts_with(&format!("#arith.{word}<"))),
        ),
        _ => true,
    };
    ensure!(fits, "has no valid attribute `{name}`");
    Ok(())
}

fn named(name: &str) -> Inferred {
    Ok(smallvec![Type::Opaque(name.into())])
}

/// The element type of a scalar or a ranked tensor.
fn element(ty: &Type) -> Option<ElementType> {
    ty.as_scalar().or(ty.as_tensor().map(TensorType::element))
}

fn check_indices(indices: &[Type], count: usize) -> Result<(), TypeError> {
    check_types("the indices", &vec![Type::scalar(ElementType::Index); count], indices)
}

pub(super) fn nothing(_: &Core, _: &Site) -> Inferred {
    Ok(Types::new())
}

pub(super) fn index(_: &Core, _: &Site) -> Inferred {
    named("index")
}

pub(super) fn boolean(_: &Core, _: &Site) -> Inferred {
    named("i1")
}

pub(super) fn size(_: &Core, _: &Site) -> Inferred {
    named("!shape.size")
}

pub(super) fn shape(_: &Core, _: &Site) -> Inferred {
    named("!shape.shape")
}

pub(super) fn witness(_: &Core, _: &Site) -> Inferred {
    named("!shape.witness")
}

pub(super) fn all_written(_: &Core, site: &Site) -> Inferred {
    ensure!(!site.results.is_empty(), "expects a result");
    Ok(site.results.clone())
}

pub(super) fn written(_: &Core, site: &Site) -> Inferred {
    ensure!(site.results.len() == 1, "expects 1 result, found {}", site.results.len());
    Ok(site.results.clone())
}

pub(super) fn two_written(_: &Core, site: &Site) -> Inferred {
    ensure!(site.results.len() == 2, "expects 2 results, found {}", site.results.len());
    Ok(site.results.clone())
}

#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    Integers,
    Floats,
}

fn common_type(types: &[Type], numbers: Numbers) -> Inferred {
    let (first, are_floats) = (&types[0], numbers == Numbers::Floats);
    ensure!(types.iter().all(|ty| ty == first), "expects operands of one type, found {}", Type::display_list(types));
    let fits = |element: ElementType| if are_floats { element.is_float() } else { element.integer_bounds().is_some() };
    ensure!(
        element(first).is_none_or(fits),
        "expects {}, found {first}",
        if are_floats { "floats" } else { "integers" }
    );
    Ok(smallvec![first.clone()])
}

pub(super) fn integers(_: &Core, site: &Site) -> Inferred {
    common_type(&site.operands, Numbers::Integers)
}

pub(super) fn floats(_: &Core, site: &Site) -> Inferred {
    common_type(&site.operands, Numbers::Floats)
}

pub(super) fn comparison(core: &Core, site: &Site) -> Inferred {
    let operand =
        common_type(&site.operands, if core.op == CoreOp::CmpF { Numbers::Floats } else { Numbers::Integers })?
            .remove(0);
    if let Some(tensor) = operand.expressed_tensor() {
        return Ok(smallvec![tensor.with_element(ElementType::Bool).into()]);
    }
    // A vector or an unranked tensor keeps its sizes.
    let text = operand.to_string();
    match text.find('<').map(|open| open + 1) {
        Some(start) => named(&format!("{}i1>", &text[..sizes_end(&text, start)])),
        None => named("i1"),
    }
}

/// Where the element type begins, in a shaped type whose sizes begin at `start`.
fn sizes_end(text: &str, start: usize) -> usize {
    let sizes = text[start..].split_inclusive('x').take_while(|part| !part.starts_with(char::is_alphabetic));
    start + sizes.filter(|part| part.ends_with('x')).map(str::len).sum::<usize>()
}

pub(super) fn selection(_: &Core, site: &Site) -> Inferred {
    let [condition, chosen, other] = [0, 1, 2].map(|place| &site.operands[place]);
    ensure!(element(condition).is_none_or(|it| it == ElementType::Bool), "expects an i1 condition, found {condition}");
    ensure!(chosen == other, "expects to choose between values of one type, found {chosen} and {other}");
    Ok(smallvec![chosen.clone()])
}

pub(super) fn cast(core: &Core, site: &Site) -> Inferred {
    use CoreOp::*;
    let results = written(core, site)?;
    let (from, to) = (&site.operands[0], &results[0]);
    let Some((source, target)) = element(from).zip(element(to)) else { return Ok(results) };
    let is_integer = |element: ElementType| element.integer_bounds().is_some();
    let (integers, floats) = (is_integer(source) && is_integer(target), source.is_float() && target.is_float());
    let fits = match core.op {
        ExtSI | ExtUI => integers && source.bits() < target.bits(),
        TruncI => integers && source.bits() > target.bits(),
        ExtF => floats && source.bits() < target.bits(),
        TruncF => floats && source.bits() > target.bits(),
        SIToFP | UIToFP => is_integer(source) && target.is_float(),
        FPToSI | FPToUI => source.is_float() && is_integer(target),
        Bitcast => source.bits() == target.bits(),
        _ => integers,
    };
    let same_shape = from.as_tensor().map(TensorType::shape) == to.as_tensor().map(TensorType::shape);
    ensure!(fits && same_shape, "cannot cast {from} to {to}");
    Ok(results)
}

pub(super) fn size_of_axis(_: &Core, site: &Site) -> Inferred {
    check_indices(&site.operands[1..], 1).and(named("index"))
}

pub(super) fn from_elements(core: &Core, site: &Site) -> Inferred {
    if let Some(result) = written(core, site)?[0].as_tensor() {
        let (found, element) = (site.operands.len(), Type::scalar(result.element()));
        ensure!(result.element_count() == Some(found as i64), "cannot make a {result} of {found} elements");
        ensure!(site.operands.iter().all(|ty| *ty == element), "expects elements of type {element}");
    }
    written(core, site)
}

pub(super) fn extracted(_: &Core, site: &Site) -> Inferred {
    match &site.operands[0] {
        Type::Opaque(text) if text.starts_with("tensor<") => {
            named(&text[sizes_end(text, "tensor<".len())..text.len() - 1])
        }
        ty => {
            let tensor = ty.expressed_tensor().ok_or_else(|| format!("expects a tensor, found {ty}"))?;
            check_indices(&site.operands[1..], tensor.rank()).and(named(tensor.element().name()))
        }
    }
}

pub(super) fn inserted(_: &Core, site: &Site) -> Inferred {
    if let Some(tensor) = site.operands[1].as_tensor() {
        check_types("to insert", &[Type::scalar(tensor.element())], &site.operands[..1])?;
        check_indices(&site.operands[2..], tensor.rank())?;
    }
    Ok(smallvec![site.operands[1].clone()])
}

/// After the element, if there is one, comes an operand for each dynamic size.
pub(super) fn filled(core: &Core, site: &Site) -> Inferred {
    if let Some(result) = written(core, site)?[0].as_tensor() {
        let (element, sizes) = site.operands.split_at(usize::from(core.op == CoreOp::Splat));
        check_types("to repeat", &vec![Type::scalar(result.element()); element.len()], element)?;
        check_indices(sizes, result.shape().iter().filter(|size| **size == DYNAMIC).count())?;
    }
    written(core, site)
}

/// After the tensors comes an operand for each number that a [`Piece::Mixed`] leaves open.
pub(super) fn listed_sizes(core: &Core, site: &Site) -> Inferred {
    let (tensors, mut open) = (*core.op.spec().operands.start(), 0);
    let whole = if core.op == CoreOp::ExpandShape { site.results.first() } else { site.operands.get(tensors - 1) };
    for piece in core.op.form() {
        let Piece::Mixed(name) = piece else { continue };
        let list: Vec<i64> = core.property(name)?;
        let fits = whole.and_then(Type::as_tensor).is_none_or(|whole| whole.rank() == list.len());
        ensure!(fits, "expects an entry of `{name}` for each axis, found {}", list.len());
        open += list.iter().filter(|entry| **entry == DYNAMIC).count();
    }
    check_indices(&site.operands[tensors..], open)?;
    if core.op == CoreOp::InsertSlice { Ok(smallvec![site.operands[1].clone()]) } else { written(core, site) }
}

pub(super) fn branches(core: &Core, site: &Site) -> Inferred {
    let selector = match core.op {
        CoreOp::If => named("i1"),
        CoreOp::Assuming => witness(core, site),
        _ => {
            let (cases, regions) = (core.property::<Vec<i64>>("cases")?.len(), site.regions.len());
            ensure!(cases + 1 == regions, "expects a region for the default and for each of its {cases} cases");
            named("index")
        }
    };
    check_types("to branch on", &selector?, &site.operands)?;
    for branch in &site.regions {
        check_types("each region to take", &[], &branch.inputs)?;
        check_types("each region to yield", &site.results, &branch.results)?;
    }
    Ok(site.results.clone())
}

pub(super) fn counted_loop(_: &Core, site: &Site) -> Inferred {
    let ((bounds, state), body) = (site.operands.split_at(3), &site.regions[0]);
    let counter = common_type(bounds, Numbers::Integers)?;
    check_types("its body to take", &[&counter[..], state].concat(), &body.inputs)?;
    check_types("its body to yield", state, &body.results)?;
    Ok(state.into())
}

/// The first region takes the state, and gives a condition and the results. The second makes the next state of those.
pub(super) fn two_part_loop(core: &Core, site: &Site) -> Inferred {
    let (before, after) = (&site.regions[0], &site.regions[1]);
    check_types("its first region to take", &site.operands, &before.inputs)?;
    check_types("its condition to give", &[&boolean(core, site)?[..], &site.results].concat(), &before.results)?;
    check_types("its second region to take", &site.results, &after.inputs)?;
    check_types("its second region to yield", &site.operands, &after.results)?;
    Ok(site.results.clone())
}
