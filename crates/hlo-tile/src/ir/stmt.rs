//! Statements on tiles.

use hlo_index::{Constraint, Expr, Range, Var};
use hlo_ir::ops::{Compare, ReducePrecision};
use hlo_ir::{Elementwise, Scalar};

use super::axis::Axis;

/// A tile. It is in scope from its definition to the end of the list of statements that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub u32);

/// Statements that every block of a grid runs.
#[derive(Clone, Debug)]
pub struct Nest {
    /// A block's index, from the slowest digit to the fastest.
    pub grid: Vec<Var>,
    /// In each block: a power of two.
    pub threads: i64,
    /// The most lanes of one vector.
    pub vector_lanes: i64,
    pub body: Vec<Stmt>,
}

/// A function of an index and of some elements. It refers to nothing outside itself but buffers.
#[derive(Clone, Debug)]
pub struct Region {
    pub axes: Vec<Var>,
    pub arguments: Vec<Value>,
    pub body: Vec<Stmt>,
    pub yields: Vec<Value>,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(Value, Op),
    /// Makes a position of the integer `value`, clamped to the range of `var`.
    Position {
        var: Var,
        value: Value,
        known: Option<Known>,
    },
    /// `is_streaming` says that the data will have left the cache before it is read.
    Store {
        buffer: BufferId,
        offset: Expr,
        value: Value,
        is_streaming: bool,
    },
    /// Asks for the lines that a load at `offset` would read.
    Prefetch {
        buffer: BufferId,
        offset: Expr,
    },
    /// `result` is that of the arm which `position` lies in. The arms ascend, and leave no gap.
    Choose {
        result: Value,
        position: Expr,
        arms: Vec<Arm>,
    },
    /// Runs `body` on each tile of `axes`, in any order.
    For {
        axes: Vec<Axis>,
        body: Vec<Stmt>,
    },
    Reduce(Reduce),
}

/// What is proved of an integer. That holds only for the elements of its tensor, so not in a lane that is masked.
#[derive(Clone, Debug)]
pub struct Known {
    pub range: Range,
    /// That its index is inside the tensor.
    pub provided: Vec<Constraint>,
}

#[derive(Clone, Debug)]
pub struct Arm {
    /// The position less `start`.
    pub var: Var,
    pub start: i64,
    pub body: Vec<Stmt>,
    pub value: Value,
}

/// Runs `body` on each tile of `axes`, and combines what that gives along them. Every thread gets the results.
#[derive(Clone, Debug)]
pub struct Reduce {
    pub axes: Vec<Axis>,
    pub body: Vec<Stmt>,
    pub folds: Vec<Fold>,
}

#[derive(Clone, Debug)]
pub struct Fold {
    pub combiner: Combiner,
    /// One for each result, or two factors whose product is summed.
    pub terms: Vec<Value>,
    /// Where this is false, a term does not count.
    pub mask: Option<Value>,
    /// They count once, before all terms. There may be none.
    pub initial: Vec<Value>,
    pub results: Vec<Value>,
}

#[derive(Clone, Debug)]
pub enum Combiner {
    /// It is associative and commutative. Narrow types are accumulated in wider ones.
    Op { op: Elementwise, identity: Scalar },
    /// From the earlier values and the later ones, their combination. Terms stay in order.
    Region(Region),
}

/// An op converts to, and rounds to, the type of the value that it defines.
#[derive(Clone, Debug)]
pub enum Op {
    Constant(Scalar),
    Index(Expr),
    /// Whether all of them hold.
    Mask(Vec<Constraint>),
    Load {
        buffer: BufferId,
        offset: Expr,
    },
    /// A narrow float that is not `is_rounded` may keep the precision of `f32`.
    Elementwise {
        op: Elementwise,
        operands: Vec<Value>,
        is_rounded: bool,
    },
    /// An integer quotient or remainder, whose dividend is not negative and whose divisor is positive, unless some axis
    /// is outside its size.
    NaturalDivision(Elementwise, [Value; 2]),
    Compare(Compare, [Value; 2]),
    ReducePrecision(ReducePrecision, Value),
    /// The same bits. Several values are joined, the lowest first.
    Bitcast(Vec<Value>),
    /// The piece of a value's bits that has this number, counted from the lowest.
    Piece(Value, Expr),
}

impl Nest {
    pub fn blocks(&self) -> i64 {
        self.grid.iter().map(|digit| digit.range.max - digit.range.min + 1).product()
    }
}

impl Op {
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Constant(_) | Self::Index(_) | Self::Mask(_) | Self::Load { .. } => &[],
            Self::Elementwise { operands, .. } | Self::Bitcast(operands) => operands,
            Self::NaturalDivision(_, operands) | Self::Compare(_, operands) => operands,
            Self::ReducePrecision(_, operand) | Self::Piece(operand, _) => std::slice::from_ref(operand),
        }
    }
}

impl Stmt {
    /// The values that it reads before any statements of its own run.
    pub fn operands(&self) -> Vec<Value> {
        match self {
            Self::Let(_, op) => op.operands().to_vec(),
            Self::Position { value, .. } | Self::Store { value, .. } => vec![*value],
            Self::Reduce(reduce) => reduce.folds.iter().flat_map(|fold| &fold.initial).copied().collect(),
            Self::Prefetch { .. } | Self::Choose { .. } | Self::For { .. } => Vec::new(),
        }
    }

    /// The values that it reads after the statements of its own.
    pub fn yields(&self) -> Vec<Value> {
        match self {
            Self::Choose { arms, .. } => arms.iter().map(|arm| arm.value).collect(),
            Self::Reduce(it) => it.folds.iter().flat_map(|fold| fold.terms.iter().chain(&fold.mask)).copied().collect(),
            _ => Vec::new(),
        }
    }

    /// The values that it defines.
    pub fn results(&self) -> Vec<Value> {
        match self {
            Self::Let(value, _) | Self::Choose { result: value, .. } => vec![*value],
            Self::Reduce(reduce) => reduce.folds.iter().flat_map(|fold| &fold.results).copied().collect(),
            _ => Vec::new(),
        }
    }

    /// The variables that it defines.
    pub fn vars(&self) -> Vec<Var> {
        match self {
            Self::Position { var, .. } => vec![*var],
            Self::Choose { arms, .. } => arms.iter().map(|arm| arm.var).collect(),
            _ => self.axes().iter().map(|axis| axis.var).collect(),
        }
    }

    pub fn indices(&self) -> Vec<&Expr> {
        match self {
            Self::Let(_, Op::Index(expr) | Op::Load { offset: expr, .. } | Op::Piece(_, expr)) => vec![expr],
            Self::Let(_, Op::Mask(constraints)) => constraints.iter().map(|constraint| &constraint.expr).collect(),
            Self::Store { offset, .. } | Self::Prefetch { offset, .. } => vec![offset],
            Self::Choose { position, .. } => vec![position],
            Self::Position { known: Some(known), .. } => known.provided.iter().map(|it| &it.expr).collect(),
            _ => self.axes().iter().flat_map(|axis| [&axis.block, &axis.skew]).collect(),
        }
    }

    /// The buffer and the offset of a load or a store.
    pub fn access(&self) -> Option<(BufferId, &Expr)> {
        match self {
            Self::Let(_, Op::Load { buffer, offset }) | Self::Store { buffer, offset, .. } => Some((*buffer, offset)),
            _ => None,
        }
    }

    pub fn axes(&self) -> &[Axis] {
        match self {
            Self::For { axes, .. } | Self::Reduce(Reduce { axes, .. }) => axes,
            _ => &[],
        }
    }

    pub fn axes_mut(&mut self) -> &mut [Axis] {
        match self {
            Self::For { axes, .. } | Self::Reduce(Reduce { axes, .. }) => axes,
            _ => &mut [],
        }
    }

    pub fn bodies(&self) -> Vec<&[Stmt]> {
        match self {
            Self::Choose { arms, .. } => arms.iter().map(|arm| &arm.body[..]).collect(),
            Self::For { body, .. } | Self::Reduce(Reduce { body, .. }) => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Self::Choose { arms, .. } => arms.iter_mut().map(|arm| &mut arm.body).collect(),
            Self::For { body, .. } | Self::Reduce(Reduce { body, .. }) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Visits each statement of `body`, and then those inside it.
    pub fn walk<'a>(body: &'a [Self], visit: &mut impl FnMut(&'a Self)) {
        for stmt in body {
            visit(stmt);
            stmt.bodies().into_iter().for_each(|inner| Self::walk(inner, visit));
        }
    }

    /// Visits each statement of `body` after those inside it.
    pub fn walk_mut(body: &mut [Self], visit: &mut impl FnMut(&mut Self)) {
        for stmt in body {
            stmt.bodies_mut().into_iter().for_each(|inner| Self::walk_mut(inner, visit));
            visit(stmt);
        }
    }
}
