//! The custom calls that `jax.export` writes for an op whose attributes would be symbolic sizes.

use crate::ops::{
    CustomCall, OpKind, Padding, ReduceWindow, RngBitGenerator, Site, TopK, TypeError, Types, ensure, shaped_result,
};
use crate::{Attribute, Dictionary, Function, Literal, Module, NewOp, Symbol, Value};

/// The op that such a call is once its sizes are known.
#[derive(Clone)]
pub struct StaticCall {
    kind: OpKind,
    /// It takes this many of the call's first operands.
    pub operands: usize,
    pub results: Types,
    /// The function that becomes its region.
    body: Option<Symbol>,
}

impl CustomCall {
    /// For a call that [`Self::with_sizes`] applies to: how many of its operands, all at the end, hold sizes.
    pub fn size_operands(&self) -> Option<usize> {
        match self.call_target_name.strip_prefix("stablehlo.dynamic_")? {
            "reduce_window" => Some(5),
            "rng_bit_generator" | "top_k" => Some(1),
            _ => None,
        }
    }

    /// The one function in `called_computations`.
    pub fn computation<'m>(&self, module: &'m Module) -> Result<&'m Function, TypeError> {
        let Some([Attribute::Symbol(name)]) = self.called_computations.as_deref() else {
            return Err("expects one function in `called_computations`".into());
        };
        let function = module.function(name).filter(|function| !function.is_declaration());
        function.ok_or_else(|| format!("names `@{name}`, which has no body to run").into())
    }

    /// `sizes` are the values of the last operands at `site`, and `attributes` those that are not the call's own.
    pub fn with_sizes(
        &self,
        module: &Module,
        attributes: &Dictionary,
        site: &Site,
        sizes: &[Literal],
    ) -> Result<StaticCall, TypeError> {
        let (mut site, mut attributes, mut body) = (site.clone(), attributes.clone(), None);
        site.operands.truncate(site.operands.len() - sizes.len());
        let kind: OpKind = match (self.call_target_name.trim_start_matches("stablehlo.dynamic_"), sizes) {
            ("reduce_window", [window, strides, base_dilations, window_dilations, padding]) => {
                let reducer = self.computation(module)?;
                (site.regions, body) = (vec![reducer.signature()], Some(reducer.name().clone()));
                ReduceWindow {
                    window_dimensions: integers(window)?,
                    window_strides: Some(integers(strides)?),
                    base_dilations: Some(integers(base_dilations)?),
                    window_dilations: Some(integers(window_dilations)?),
                    padding: Some(Padding::from_literal(padding).ok_or("expects padding of Nx2 integers")?),
                }
                .into()
            }
            ("rng_bit_generator", [shape]) if site.results.len() == 2 => {
                let bits = Site { results: site.results[1..].into(), ..Site::default() };
                site.results[1] = shaped_result(&bits, &integers(shape)?)?.into();
                let rng_algorithm = attributes.take("rng_algorithm").map_err(|error| error.to_string())?;
                RngBitGenerator { rng_algorithm }.into()
            }
            ("top_k", [k]) if k.ty().rank() == 0 => {
                let k = usize::try_from(integers(k)?[0]).map_err(|_| "expects a `k` that is not negative")?;
                TopK { k, is_stable: attributes.take("is_stable").map_err(|error| error.to_string())? }.into()
            }
            _ => return Err(format!("has the wrong operands or results for `@{}`", self.call_target_name).into()),
        };
        let results = kind.infer(&site)?;
        crate::ops::check_results(&results, &site.results)?;
        Ok(StaticCall { kind, operands: site.operands.len(), results, body })
    }
}

impl StaticCall {
    /// The op, ready to go into `function`. `operands` are the call's, and `module` is the one that it was in.
    pub fn build(&self, module: &Module, function: &mut Function, operands: &[Value]) -> NewOp {
        let body = self.body.iter().filter_map(|name| module.function(name));
        let regions = body.map(|body| function.copy_as_region(body)).collect();
        NewOp { regions, ..NewOp::new(self.kind.clone(), &operands[..self.operands], self.results.clone()) }
    }
}

fn integers(sizes: &Literal) -> Result<Vec<i64>, TypeError> {
    let (ty, most) = (sizes.ty(), Padding::MAX_AXES as usize);
    ensure!(ty.element().is_integer() && sizes.len() <= most, "expects an integer size for each axis, found {ty}");
    let values = sizes.elements().map(|size| i64::try_from(size.to_int()));
    Ok(values.collect::<Result<_, _>>().map_err(|_| "expects sizes below 2^63")?)
}
