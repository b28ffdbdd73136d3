//! A custom call, and the constraints on its configuration, layouts and aliases.

use super::define::{MANY, op};
use super::site::{check_axes, check_per_axis};
use super::{Inferred, Site, Syntax, TypeError, ensure};
use crate::{Attribute, AttributeValue, ElementType, Type};

/// The `api_version` of XLA's foreign function interface, whose configuration is a dictionary.
const TYPED_FFI: i32 = 4;

op! {
    /// Runs code that the compiler cannot see. It is pure unless `has_side_effect` says otherwise.
    CustomCall "stablehlo.custom_call" {
        operands: 0..=MANY,
        attributes: {
            call_target_name: String,
            has_side_effect: Option<bool>,
            backend_config: Option<Attribute>,
            api_version: Option<i32>,
            called_computations: Option<Vec<Attribute>>,
            operand_layouts: Option<Vec<Attribute>>,
            result_layouts: Option<Vec<Attribute>>,
            output_operand_aliases: Option<Vec<Attribute>>,
        },
        traits: [AnyType],
        syntax: Syntax::Special,
        infer: called_types,
    }
}

fn called_types(op: &CustomCall, site: &Site) -> Inferred {
    check_configuration(op)?;
    match (&op.operand_layouts, &op.result_layouts) {
        (None, None) => {}
        (Some(operand_layouts), Some(result_layouts)) => {
            check_layouts("operands", operand_layouts, &site.operands)?;
            let results = if let [Type::Tuple(members)] = &site.results[..] { members } else { &site.results[..] };
            check_layouts("results", result_layouts, results)?;
        }
        _ => return Err("expects layouts for both its operands and its results, or for neither".into()),
    }
    op.output_operand_aliases.iter().flatten().try_for_each(|alias| check_alias(alias, site))?;
    let operand_count = match op.call_target_name.as_str() {
        "CreateBuffer" => 0,
        "Pin" | "Unpin" => 1,
        _ => site.operands.len(),
    };
    let (target, found) = (&op.call_target_name, site.operands.len());
    ensure!(found == operand_count, "expects {operand_count} operands for `@{target}`, found {found}");
    Ok(site.results.clone())
}

fn check_configuration(op: &CustomCall) -> Result<(), TypeError> {
    let version = op.api_version.unwrap_or(1);
    ensure!((0..=TYPED_FFI).contains(&version), "expects an `api_version` from 0 to {TYPED_FFI}, found {version}");
    match (&op.backend_config, version) {
        (None, _) | (Some(Attribute::Dictionary(_)), TYPED_FFI) | (Some(Attribute::String(_)), ..TYPED_FFI) => Ok(()),
        (_, TYPED_FFI) => Err("expects `backend_config` to be a dictionary, as `api_version` is 4".into()),
        _ => Err(format!("expects `backend_config` to be a string, as `api_version` is {version}").into()),
    }
}

fn check_layouts(what: &str, layouts: &[Attribute], types: &[Type]) -> Result<(), TypeError> {
    let (expected, found) = (types.len(), layouts.len());
    ensure!(expected == found, "expects a layout for each of its {expected} {what}, found {found}");
    for (layout, ty) in layouts.iter().zip(types) {
        let Attribute::Dense(layout) = layout else { return Err("expects each layout to be a dense literal".into()) };
        match (ty, ty.expressed_tensor()) {
            (Type::Tuple(_), _) => return Err(format!("cannot give a layout to {ty}").into()),
            (Type::Opaque(_), _) => {}
            (_, None) => ensure!(layout.is_empty(), "expects an empty layout for {ty}, found a {}", layout.ty()),
            (_, Some(tensor)) => {
                let axes = layout.elements().take(tensor.rank() + 1).map(|axis| axis.to_int() as usize);
                let axes: Vec<usize> = axes.collect();
                check_per_axis("an entry of the layout", &axes, tensor)?;
                check_axes("a layout", &axes, tensor.rank())?;
            }
        }
    }
    Ok(())
}

/// A part of the results may share its buffer with a part of an operand only if the two have one type.
fn check_alias(alias: &Attribute, site: &Site) -> Result<(), TypeError> {
    let malformed = || TypeError::from("expects each alias to be a #stablehlo.output_operand_alias of indices");
    let Attribute::Record { fields, .. } = alias else { return Err(malformed()) };
    let field = |wanted| fields.iter().find(|(name, _)| &**name == wanted).map(|(_, value)| value.clone());
    let path = |name| field(name).map_or(Some(Vec::new()), Vec::<usize>::from_attribute).ok_or_else(malformed);
    let index = field("operand_index").and_then(usize::from_attribute).ok_or_else(malformed)?;
    let count = site.operands.len();
    ensure!(index < count, "expects an alias of one of its {count} operands, found operand {index}");
    let results = if let [only] = &site.results[..] { only.clone() } else { Type::Tuple(site.results[..].into()) };
    let input = member(&site.operands[index], &path("operand_tuple_indices")?)?;
    let output = member(&results, &path("output_tuple_indices")?)?;
    ensure!(input == output, "expects an alias between equal types, found {input} and {output}");
    Ok(())
}

fn member<'a>(whole: &'a Type, path: &[usize]) -> Result<&'a Type, TypeError> {
    let step = |ty: &'a Type, index: &usize| if let Type::Tuple(members) = ty { members.get(*index) } else { None };
    path.iter().try_fold(whole, step).ok_or_else(|| format!("expects an alias within {whole}, found {path:?}").into())
}

impl CustomCall {
    pub const SHAPE_ASSERTION: &str = "shape_assertion";
    /// The attribute that lists the operands which only give the shapes of dynamic results.
    pub const SHAPE_OPERANDS: &str = "indices_of_shape_operands";

    /// Where those begin, if they are the last of the `operands`, as JAX puts them.
    pub fn first_shape_operand(attributes: &crate::Dictionary, operands: usize) -> Option<usize> {
        let Attribute::Dense(indices) = attributes.get(Self::SHAPE_OPERANDS)? else { return None };
        let first = operands.checked_sub(indices.len())?;
        indices.elements().zip(first..).all(|(index, place)| index.bits() == place as u128).then_some(first)
    }

    /// Whether it only says where or how its operands are stored, and gives them back.
    pub fn is_identity(&self) -> bool {
        ["Sharding", "InspectSharding", "xla.sdy.FuncResultSharding", "LayoutConstraint", "annotate_device_placement"]
            .contains(&self.call_target_name.as_str())
    }

    /// Whether JAX calls this target only on a CPU.
    pub fn is_for_cpu(&self) -> bool {
        ["lapack_", "cpu_"].iter().any(|prefix| self.call_target_name.starts_with(prefix))
    }

    /// The routine that a target such as `lapack_spotrf_ffi` names, and the element type that it works on.
    pub fn lapack_routine(target: &str) -> Option<(&str, ElementType)> {
        let (letter, name) = target.strip_prefix("lapack_")?.strip_suffix("_ffi")?.split_at_checked(1)?;
        Some((name, [ElementType::F32, ElementType::F64, ElementType::C64, ElementType::C128]["sdcz".find(letter)?]))
    }

    /// An integer or a letter of its configuration, which JAX puts among the op's other `attributes`.
    pub fn option(&self, attributes: &crate::Dictionary, name: &str) -> Option<i128> {
        match attributes.get("mhlo.backend_config").or(self.backend_config.as_ref())? {
            Attribute::Dictionary(options) => match options.get(name)? {
                Attribute::Scalar(given) if !given.ty().real_part().is_float() => Some(given.to_int()),
                _ => None,
            },
            _ => None,
        }
    }

    /// The function that it computes, if it calls one of the maths routines that JAX brings for each platform, or is
    /// XLA's spelling of a `chlo` function, as `@mhlo.erf` is.
    pub fn maths_function(&self) -> Option<super::Elementwise> {
        let target = Some(&self.call_target_name).filter(|_| self.has_side_effect != Some(true))?;
        if let Some(name) = target.strip_prefix("mhlo.") {
            let unary = super::Elementwise::ALL.iter().filter(|op| op.arity() == 1);
            return unary.copied().find(|op| op.spec().name.strip_prefix("chlo.") == Some(name));
        }
        match target.split_once('_')? {
            ("cpu" | "cu" | "hip", "lgamma_ffi") => Some(super::Elementwise::Lgamma),
            ("cpu" | "cu" | "hip", "digamma_ffi") => Some(super::Elementwise::Digamma),
            _ => None,
        }
    }

    /// Whether it runs a Python function, of which the text holds only a number.
    pub fn is_python_callback(&self) -> bool {
        let target = &self.call_target_name;
        target.starts_with("xla_") && target.contains("_python_") && target.ends_with("_callback")
    }

    pub fn is_shape_assertion(&self) -> bool {
        self.call_target_name == Self::SHAPE_ASSERTION
    }
}
