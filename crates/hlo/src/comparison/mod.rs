//! Whether two runs of a function agree.

mod products;

use hlo_eval::{Leeway, PerturbedRuns};
use hlo_ir::Literal;

use self::products::Products;
use crate::differences::differences;
use crate::executable::Entry;
use crate::{Error, ErrorKind, Module, Options, Result, Tensor};

/// The outcome of [`Module::compare`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Rounding explains every difference.
    Agrees,
    /// It does not. The text names the first such element, and counts them.
    Differs(String),
    /// Nothing was compared, as the result has no elements.
    Empty,
    /// Nothing was compared, as every element is NaN on both sides.
    AllNan,
}

impl Module {
    /// Judges each result that one run of `entry` on `inputs` has `found` against what another has `expected`.
    ///
    /// An element may be off by what its own computation explains. To learn that, the interpreter runs the function
    /// again with every rounding that `options.fp` leaves open perturbed, until the spread of each element that differs
    /// covers its difference. Results with the same bits take no such run.
    ///
    /// ```
    /// use hlo::{Module, Options, Tensor, Verdict};
    ///
    /// let text = "
    ///     func.func @main(%x: tensor<2xf32>) -> tensor<f32> {
    ///       %0 = stablehlo.dot %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
    ///       return %0 : tensor<f32>
    ///     }";
    /// let (module, x) = (Module::parse("norm.mlir", text)?, [Tensor::from_slice(&[2], &[0.3f32, 0.4])?]);
    /// let judge = |found: f32| module.compare("main", &x, &[Tensor::scalar(found)], &[Tensor::scalar(0.25f32)], &Options::default());
    /// assert_eq!(judge(0.25000003)?, [Verdict::Agrees]);
    /// assert!(matches!(judge(0.25001)?[0], Verdict::Differs(_)));
    /// # Ok::<(), hlo::Error>(())
    /// ```
    pub fn compare(
        &self,
        entry: &str,
        inputs: &[Tensor],
        found: &[Tensor],
        expected: &[Tensor],
        options: &Options,
    ) -> Result<Vec<Verdict>> {
        let _span = tracing::info_span!("compare").entered();
        let entry = Entry::find(self, entry, options)?;
        let (module, entry) = (&entry.module, entry.function());
        let count = entry.result_types.len();
        if found.len() != count || expected.len() != count {
            let (name, found, expected) = (entry.name(), found.len(), expected.len());
            let problem = format!("`@{name}` has {count} results, and {found} are to be compared with {expected}");
            return Err(Error::new(ErrorKind::Input, problem));
        }
        let [inputs, found, expected] =
            [inputs, found, expected].map(|tensors| Vec::from_iter(tensors.iter().map(|tensor| tensor.0.clone())));
        if found != expected {
            module.check_calls([&**entry.name()])?;
        }
        // A whole step is worth a report, even where `fast` is the cause.
        let leeway = Leeway { fp: options.fp.internal(), other_functions: true, before_steps: false };
        let products = Products::of(module);
        let multiplier = |kind: &_, operands: &_, ty: &_| products.multiply(kind, operands, ty);
        let runs = || PerturbedRuns::new(&module.ir, entry, &inputs, leeway, &multiplier);
        let differences = differences(&found, &expected, leeway.fp, runs)
            .map_err(|error| self.error_at(ErrorKind::Run, &error.location, error.message))?;
        let verdict = |((difference, found), expected): ((Option<String>, &Literal), &Literal)| match difference {
            Some(difference) => Verdict::Differs(difference),
            None if expected.is_empty() => Verdict::Empty,
            None if is_all_nan(found) && is_all_nan(expected) => Verdict::AllNan,
            None => Verdict::Agrees,
        };
        Ok(differences.into_iter().zip(&found).zip(&expected).map(verdict).collect())
    }
}

fn is_all_nan(tensor: &Literal) -> bool {
    let is_nan = |element: hlo_ir::Scalar| element.to_f64().is_nan();
    tensor.as_splat().map_or_else(|| tensor.elements().all(is_nan), is_nan)
}
