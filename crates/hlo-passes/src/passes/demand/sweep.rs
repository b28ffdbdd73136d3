//! The backward analysis: which parts of each value in a region are used, and which ops can compute just those.

use hlo_analysis::{Cost, is_fused};
use hlo_ir::{Function, Op, OpKind, Region, TensorType, Value};
use rustc_hash::FxHashMap;

use super::narrowing::Narrowing;
use super::part::Part;
use super::readers::Reader;
use crate::costed::Judge;
use crate::rules::shape_of;

/// More parts of one op than this are computed as their hull.
const MAX_PARTS: usize = 4;
/// An op is computed whole where this share of it is used.
const MOST_SHARE: f64 = 0.75;
/// Parts are computed as their hull where that is at most this much larger.
const HULL_SLACK: f64 = 1.25;

/// A position in the region. A part is computed just before its first reader, since its indices may not exist earlier.
pub type Place = usize;

pub enum Role {
    /// Its result is used whole, and it takes a part of its operand.
    Reader(Box<Reader>),
    Narrowed(Vec<(Narrowing, Place)>),
}

pub struct Demands {
    /// Those of the region, by place.
    pub ops: Vec<Op>,
    /// In the order of the text.
    pub roles: Vec<(Place, Role)>,
}

/// What the users of a value have asked for so far.
#[derive(Default)]
struct Requests {
    parts: Vec<(Part, Place)>,
    /// The uses that need no more than these parts.
    uses: usize,
}

pub fn demands(function: &Function, region: Region, judge: &Judge) -> Demands {
    let ops = Vec::from_iter(function.ops(region));
    let (mut requests, mut roles) = (FxHashMap::<Value, Requests>::default(), Vec::new());
    for (place, &op) in ops.iter().enumerate().rev() {
        let narrowed = wanted(function, op, &requests).and_then(|wanted| narrowings(function, op, wanted, judge));
        let mut request = |value: Value, parts: Vec<(Part, Place)>| {
            let is_local = function.defining_op(value).is_some_and(|op| function.parent(op) == Some(region));
            if is_local && !parts.iter().any(|(part, _)| part.is_whole(shape_of(function, value))) {
                let requests = requests.entry(value).or_default();
                requests.uses += 1;
                parts.into_iter().for_each(|part| merge(&mut requests.parts, part, function.tensor_type(value)));
            }
        };
        if let Some(narrowings) = narrowed {
            for (index, operand) in function.operands(op).iter().enumerate() {
                let part = |(narrowing, place): &(Narrowing, Place)| Some((narrowing.operands[index].clone()?, *place));
                request(*operand, narrowings.iter().filter_map(part).collect());
            }
            roles.push((place, Role::Narrowed(narrowings)));
        } else if let Some(reader) = Reader::of(function, op) {
            request(function.operands(op)[0], vec![(reader.part.clone(), place)]);
            roles.push((place, Role::Reader(reader.into())));
        }
    }
    roles.reverse();
    Demands { ops, roles }
}

/// The parts of its results that `op` must give, unless some use needs one whole.
fn wanted(function: &Function, op: Op, requests: &FxHashMap<Value, Requests>) -> Option<Vec<(Part, Place)>> {
    let mut parts = Vec::new();
    for result in function.results(op).filter(|result| !function.uses(*result).is_empty()) {
        let requests = requests.get(&result).filter(|it| it.uses == function.uses(result).len())?;
        parts.extend(requests.parts.iter().cloned());
    }
    Some(parts).filter(|parts| !parts.is_empty())
}

fn narrowings(
    function: &Function,
    op: Op,
    wanted: Vec<(Part, Place)>,
    judge: &Judge,
) -> Option<Vec<(Narrowing, Place)>> {
    let is_plain = |value: Value| function.ty(value).as_static_tensor().is_some_and(|ty| ty.element_count() > Some(0));
    let mut values = function.operands(op).iter().copied().chain(function.results(op));
    let is_narrowable = function.is_plain(op)
        && values.all(is_plain)
        && judge.effects.is_pure(function, op)
        && function.results(op).all(|result| shape_of(function, result) == shape_of(function, function.result(op)));
    let ty = is_narrowable.then(|| function.tensor_type(function.result(op)))?;
    let mut parts = Vec::new();
    for (part, place) in wanted {
        merge(&mut parts, (Narrowing::of(function, op, &part)?.part, place), ty);
    }
    let narrow = |(part, place): &(Part, Place)| Some((Narrowing::of(function, op, part)?, *place));
    let narrowings: Vec<_> = parts.iter().map(narrow).collect::<Option<_>>()?;
    is_gain(function, op, &narrowings, judge).then_some(narrowings)
}

fn merge(parts: &mut Vec<(Part, Place)>, (mut part, mut place): (Part, Place), ty: &TensorType) {
    // Two sums of one element may round differently, and all its readers must see the same bits.
    let (shape, may_round) = (ty.shape(), ty.element().integer_bounds().is_none());
    loop {
        let growth = |(other, _): &(Part, Place)| match may_round && part.may_overlap(other) {
            true => 0.0,
            false => part.hull(other, shape).elements() / (part.elements() + other.elements()),
        };
        let nearest = parts.iter().map(growth).enumerate().min_by(|(_, a), (_, b)| a.total_cmp(b));
        let Some((at, _)) = nearest.filter(|(_, growth)| *growth <= HULL_SLACK || parts.len() == MAX_PARTS) else {
            return parts.push((part, place));
        };
        let (other, other_place) = parts.swap_remove(at);
        (part, place) = (part.hull(&other, shape), place.min(other_place));
    }
}

/// A first estimate, op by op. It keeps one bad step from spoiling a chain of good ones, which are priced together.
fn is_gain(function: &Function, op: Op, narrowings: &[(Narrowing, Place)], judge: &Judge) -> bool {
    let whole = Part::whole(shape_of(function, function.result(op))).elements();
    let share = narrowings.iter().map(|(it, _)| it.part.elements()).sum::<f64>() / whole;
    if share > MOST_SHARE || is_fused(function, function.result(op)) {
        return share <= MOST_SHARE;
    }
    let before = Cost::of_op_alone(function, op);
    let mut after = Cost { bytes: 0.0, launches: before.launches, ..before * share };
    let element_bytes = |value: Value| function.tensor_type(value).element().bytes() as f64;
    after.bytes += whole * share * element_bytes(function.result(op));
    for (narrowing, _) in narrowings {
        for (operand, part) in function.operands(op).iter().zip(&narrowing.operands) {
            let Some(part) = part else { continue };
            // A part of an operand that stays whole must be copied out, unless the op reads it in place.
            let may_narrow = function.uses(*operand).len() == 1 && function.defining_op(*operand).is_some();
            let reads_in_place = matches!(function.kind(op), OpKind::Reduce(_));
            let is_copied = !part.is_whole(shape_of(function, *operand)) && !may_narrow && !reads_in_place;
            let is_read = !reads_in_place || !is_fused(function, *operand);
            after.bytes +=
                part.elements() * element_bytes(*operand) * (f64::from(is_read) + 2.0 * f64::from(is_copied));
        }
    }
    judge.time(after) < judge.time(before)
}
