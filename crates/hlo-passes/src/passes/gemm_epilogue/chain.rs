//! Following a product through its users, as far as the table has a name for what they do.

use hlo_ir::{Elementwise, Function, Module, Op, OpKind, Use, Value};

use super::activation::{activations_of, constant};
use super::bias::Bias;
use super::keeps_numbers;
use super::table::{EPILOGUES, Step};
use crate::scaling::Scaling;

/// How many chains one product tries, so that a long run of scales or reshapes takes linear time.
const MAX_TRIES: usize = 64;

/// A product and ops after it. Nothing else uses a value on the way.
#[derive(Clone)]
pub struct Chain {
    /// In an order in which they can run. The last gives the result.
    pub ops: Vec<Op>,
    /// Those of the product, then one for each step that takes one.
    pub operands: Vec<Value>,
    pub alpha: f64,
    /// The scale of the bias.
    pub beta: f64,
    steps: Vec<Step>,
    /// How many of the ops depend on the product.
    length: usize,
}

pub struct Search<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    /// How many elements a bias has.
    pub columns: i64,
}

impl Search<'_> {
    /// The longest chain that has a name, and that name. `product` has the scale `alpha` already.
    pub fn longest(&self, product: Op, alpha: f64) -> Option<(&'static str, Chain)> {
        let operands = self.function.operands(product).to_vec();
        let mut chains = vec![Chain { ops: vec![product], operands, alpha, beta: 1.0, steps: Vec::new(), length: 0 }];
        for tried in 0..MAX_TRIES {
            let Some(chain) = chains.get(tried) else { break };
            let longer = self.extensions(chain);
            chains.extend(longer.into_iter().filter(|it| EPILOGUES.iter().any(|row| row.1.starts_with(&it.steps))));
        }
        let named = chains
            .into_iter()
            .filter(|chain| self.ends_in_work(chain))
            .filter_map(|chain| EPILOGUES.iter().position(|(_, steps)| *steps == chain.steps).map(|row| (row, chain)));
        let (row, chain) = named.min_by_key(|(row, chain)| (std::cmp::Reverse(chain.length), *row))?;
        Some((EPILOGUES[row].0, chain))
    }

    /// A bare product has no epilogue, and a reshape or a conversion at the end adds none.
    fn ends_in_work(&self, chain: &Chain) -> bool {
        let is_bare = matches!(self.function.kind(chain.last()), OpKind::DotGeneral(_));
        !is_bare && !keeps_numbers(self.function, chain.last())
    }

    fn extensions(&self, chain: &Chain) -> Vec<Chain> {
        let (function, value) = (self.function, self.function.result(chain.last()));
        let may_apply =
            |(_, steps): &(_, &[Step])| matches!(steps.strip_prefix(&chain.steps[..]), Some([Step::Apply(_), ..]));
        let mut longer = Vec::new();
        if EPILOGUES.iter().any(may_apply) {
            let activations = activations_of(self.module, function, value).into_iter();
            longer.extend(activations.map(|(activation, ops)| chain.with(&ops, Some(Step::Apply(activation)), None)));
        }
        if let [by] = function.uses(value)
            && function.parent(by.op) == function.parent(chain.last())
            && function.op_attributes(by.op).is_empty()
            && function.results(by.op).all(|result| function.ty(result).as_static_tensor().is_some())
        {
            longer.extend(keeps_numbers(function, by.op).then(|| chain.with(&[by.op], None, None)));
            longer.extend(self.scaled(chain, *by));
            longer.extend(self.biased(chain, *by));
            longer.extend(self.combined(chain, *by));
        }
        longer
    }

    /// A scale after a bias scales the bias too.
    fn scaled(&self, chain: &Chain, by: Use) -> Option<Chain> {
        let scaling = Scaling::of_use(self.function, by)?;
        // The decomposition keeps the ops, so a merged scale only describes them and rounds nothing.
        let merged = |scale| scaling.merged_into(scale).ok();
        let beta = match chain.steps[..] {
            [] => chain.beta,
            [Step::Bias] => merged(chain.beta)?,
            _ => return None,
        };
        Some(Chain { alpha: merged(chain.alpha)?, beta, ..chain.with(&[by.op], None, None) })
    }

    fn biased(&self, chain: &Chain, by: Use) -> Option<Chain> {
        let bias = Bias::of(self.function, self.other_operand(by, Elementwise::Add)?, self.columns)?;
        let mut longer = Chain { beta: bias.scale, ..chain.clone() };
        longer.ops.extend(bias.ops);
        Some(longer.with(&[by.op], Some(Step::Bias), Some(bias.vector)))
    }

    fn combined(&self, chain: &Chain, by: Use) -> Option<Chain> {
        [(Elementwise::Add, Step::Add), (Elementwise::Multiply, Step::Mul)].into_iter().find_map(|(op, step)| {
            let tensor = self.other_operand(by, op).filter(|other| constant(self.function, *other).is_none())?;
            Some(chain.with(&[by.op], Some(step), Some(tensor)))
        })
    }

    fn other_operand(&self, by: Use, op: Elementwise) -> Option<Value> {
        (*self.function.kind(by.op) == op.into()).then(|| self.function.operands(by.op)[1 - by.index as usize])
    }
}

impl Chain {
    pub fn last(&self) -> Op {
        self.ops[self.ops.len() - 1]
    }

    fn with(&self, ops: &[Op], step: Option<Step>, operand: Option<Value>) -> Self {
        let mut longer = Self { length: self.length + ops.len(), ..self.clone() };
        longer.ops.extend(ops);
        longer.steps.extend(step);
        longer.operands.extend(operand);
        longer
    }
}
