//! Some sinks of one set of scores, over a batch of rows and columns.

use hlo_index::{Expr, Range, Var, delinearize, linearize};
use hlo_ir::{ElementType, Function, Op, OpKind, Value};
use indexmap::{IndexMap, IndexSet};

use super::scores::{Scores, Sink, result_index};
use super::softmax::Softmax;
use crate::window::place;
use crate::{Contraction, Major, Product, Role, Side, Strided, role};

/// A batch, a row and a column.
pub type Point = [Expr; 3];

#[derive(Clone, Debug)]
pub struct Chain {
    /// Batches, rows and columns.
    pub size: [i64; 3],
    /// Each with the operand that gives its rows.
    pub inner: Vec<(Op, usize)>,
    pub sinks: Vec<Sink>,
    pub softmax: Option<Softmax>,
    /// For each variable of the scores: its size, and its place in a [`Point`].
    axes: Vec<(i64, usize)>,
    indices: IndexMap<Value, Vec<Expr>>,
}

impl Chain {
    /// `sinks` run along one side. `None` if a factor differs along both the rows and the columns.
    pub(super) fn new(
        function: &Function,
        scores: &Scores,
        sinks: Vec<Sink>,
        softmax: Option<Softmax>,
    ) -> Option<Self> {
        let along = Some(sinks.first()?.along).filter(|along| sinks.iter().all(|sink| sink.along == *along))?;
        let kind = |side: &Option<Side>| side.map_or(0, |side| if side == along { 2 } else { 1 });
        let axes = scores.shape.iter().copied().zip(scores.sides.iter().map(kind)).collect();
        let mut chain = Self { size: [0; 3], inner: Vec::new(), sinks, softmax, axes, indices: scores.indices.clone() };
        let mentions = |index: &[Expr], axes: &[(i64, usize)], kind: usize| {
            index.iter().any(|at| at.mentions(&|var| axes[var.id as usize].1 == kind))
        };
        // The factors that have a line for each column. Whatever else they differ along is part of the batch.
        let mut shared = Vec::new();
        for op in chain
            .values(function)
            .into_iter()
            .filter_map(|it| function.defining_op(it))
            .filter(|op| scores.inner.contains(op))
        {
            let contraction = Contraction::of(function, op)?;
            let factors =
                contraction.term(&scores.indices[&function.result(op)], &vec![0.into(); contraction.shape.len()]);
            let rows = factors.iter().position(|(_, index)| !mentions(index, &chain.axes, 2))?;
            chain.inner.push((op, rows));
            shared.extend(factors[1 - rows].1.clone());
        }
        for sink in chain.sinks.iter().filter(|sink| sink.combiner(function).is_none()) {
            let (index, term) = locate(function, *sink, &scores.indices[&sink.terms(function)], &0.into());
            shared.extend(Contraction::of(function, sink.op)?.term(&index, &term).swap_remove(1 - sink.operand).1);
        }
        for at in shared {
            at.for_each_var(&mut |var| chain.axes[var.id as usize].1 &= !1);
        }
        chain.size = [0, 1, 2].map(|kind| chain.axes.iter().filter(|axis| axis.1 == kind).map(|axis| axis.0).product());
        Some(chain)
    }

    /// The scores that its sinks are computed from.
    pub(super) fn values(&self, function: &Function) -> IndexSet<Value> {
        let (mut all, mut visited) = (IndexSet::from_iter(self.sinks.iter().map(|sink| sink.terms(function))), 0);
        while let Some(op) = all.get_index(visited).and_then(|value| function.defining_op(*value)) {
            all.extend(function.operands(op).iter().filter(|operand| self.indices.contains_key(*operand)));
            visited += 1;
        }
        all
    }

    /// In a decomposition: whether no sink needs the result of another.
    pub(super) fn has_independent_sinks(&self, function: &Function) -> bool {
        let is_returned = |op: Op| function.next_op(op).is_none();
        self.sinks.iter().all(|sink| function.uses(sink.stored(function)).iter().all(|reader| is_returned(reader.op)))
    }

    /// A variable for each place of a [`Point`], with that number.
    pub(super) fn variables(&self) -> Point {
        [0, 1, 2].map(|id| Var { id, range: Range::below(self.size[id as usize]) }.into())
    }

    /// Where one of the scores has its element for `point`.
    pub fn index(&self, value: Value, point: &Point) -> Vec<Expr> {
        let mut digits = [0, 1, 2].map(|kind| {
            let sizes = Vec::from_iter(self.axes.iter().filter(|axis| axis.1 == kind).map(|axis| axis.0));
            delinearize(&point[kind], &sizes).into_iter()
        });
        let variables = Vec::from_iter(self.axes.iter().filter_map(|axis| digits[axis.1].next()));
        self.indices[&value].iter().map(|at| at.substitute(&mut |var| variables[var.id as usize].clone())).collect()
    }

    /// How many results `sink` has for each row.
    pub fn width(&self, function: &Function, sink: Sink) -> i64 {
        crate::element_count(function, function.result(sink.op)) / (self.size[0] * self.size[1])
    }

    /// For the result of `sink` that has this `number` in the row of `point`: its index, and that of the point's term.
    pub fn locate(&self, function: &Function, sink: Sink, point: &Point, number: &Expr) -> (Vec<Expr>, Vec<Expr>) {
        locate(function, sink, &self.index(sink.terms(function), point), number)
    }

    /// Of the inner products.
    pub fn depths(&self, function: &Function) -> impl Iterator<Item = i64> {
        self.inner.iter().filter_map(|(op, _)| Some(Product::of(function, *op)?.size.depth))
    }

    /// Of the outer products.
    pub(super) fn widths(&self, function: &Function) -> impl Iterator<Item = i64> {
        self.outer(function).map(|sink| self.width(function, sink))
    }

    pub(super) fn outer(&self, function: &Function) -> impl Iterator<Item = Sink> {
        self.sinks.iter().copied().filter(|sink| sink.combiner(function).is_none())
    }

    /// The major axis of each factor that has a line for each column, if TMA can address them all.
    pub(super) fn tensor_copies(&self, function: &Function) -> Option<Vec<Major>> {
        let [batch, _, column] = self.variables();
        let point = [batch, 0.into(), column];
        // For a place along the factor's line: the index of the product's element, and of its term.
        type Locate<'a> = &'a dyn Fn(&Contraction, &Expr) -> (Vec<Expr>, Vec<Expr>);
        let copy = |op: Op, operand: usize, depth: i64, locate: Locate| {
            let vars = [(0, self.size[0]), (2, self.size[2]), (3, depth)]
                .map(|(id, size)| Var { id, range: Range::below(size) });
            let contraction = Contraction::of(function, op)?;
            let (index, term) = locate(&contraction, &vars[2].into());
            let (mut value, mut index) = contraction.term(&index, &term).swap_remove(operand);
            while let Some(view) =
                function.defining_op(value).filter(|op| role(function, *op).is_ok_and(|it| it == Role::View))
            {
                let source = function.sources(view, &index, |_, _, _| 0.into())?.pop()?;
                (value, index) = (function.operands(view)[source.operand], source.index);
            }
            let ty = Some(function.tensor_type(value))
                .filter(|ty| [ElementType::BF16, ElementType::F16].contains(&ty.element()))?;
            let offset = linearize(&index, ty.shape());
            [Major::K, Major::Mn].into_iter().find(|major| Strided::of(&offset, &vars, *major, 2).is_some())
        };
        let inner = self.inner.iter().zip(self.depths(function)).map(|(&(op, rows), depth)| {
            copy(op, 1 - rows, depth, &|it, at| (self.index(function.result(op), &point), delinearize(at, &it.shape)))
        });
        let outer = self.outer(function).map(|sink| {
            copy(sink.op, 1 - sink.operand, self.width(function, sink), &|_, at| {
                self.locate(function, sink, &point, at)
            })
        });
        inner.chain(outer).collect()
    }

    /// Where [`Sink::stored`] has that result.
    pub fn stored_index(&self, function: &Function, sink: Sink, point: &Point, number: &Expr) -> Vec<Expr> {
        let index = self.locate(function, sink, point, number).0;
        sink.epilogue(function).fold(index, |index, op| result_index(function, op, &index))
    }
}

/// `terms` is an index into the sink's operand.
fn locate(function: &Function, sink: Sink, terms: &[Expr], number: &Expr) -> (Vec<Expr>, Vec<Expr>) {
    let pick = |axes: &[usize]| Vec::from_iter(axes.iter().map(|axis| terms[*axis].clone()));
    match function.kind(sink.op) {
        OpKind::DotGeneral(dot) => {
            let types = [0, 1].map(|operand| function.tensor_type(function.operands(sink.op)[operand]));
            let axes = dot.dot_dimension_numbers.axes(types.map(|ty| ty.rank()));
            let (own, other) = (&axes[sink.operand], 1 - sink.operand);
            let sizes = Vec::from_iter(axes[other].free.iter().map(|axis| types[other].dim(*axis)));
            let mut free = [pick(&own.free), delinearize(number, &sizes)];
            free.rotate_left(sink.operand);
            ([pick(own.batching), free.concat()].concat(), pick(own.contracting))
        }
        OpKind::Reduce(reduce) => {
            (pick(&reduce.kept_axes(terms.len())), place(&[(&reduce.dimensions, &pick(&reduce.dimensions))]))
        }
        _ => unreachable!("a sink is one of those"),
    }
}
