//! The estimated times of would-be fusions. The layers of a model repeat, so each is remembered by its structure.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};

use hlo_ir::{FpMode, Function, Op, Value};
use hlo_target::Target;
use rustc_hash::{FxHashMap, FxHasher};

use crate::Section;
use crate::fusion::Fusion;

type Price = Result<f64, &'static str>;

pub(crate) struct Prices {
    pub target: Target,
    pub fp: FpMode,
    known: RefCell<FxHashMap<u64, Price>>,
}

impl Prices {
    pub fn new(target: Target, fp: FpMode) -> Self {
        Self { target: target.reference(), fp, known: RefCell::default() }
    }

    /// What `ops` take as one fusion with these `results`, or why they should not be one.
    pub fn seconds(&self, function: &Function, ops: &[Op], results: &[Value]) -> Price {
        let price = || self.price(Fusion::of(function, ops), results);
        *self.known.borrow_mut().entry(structure(function, ops, results)).or_insert_with(price)
    }

    fn price(&self, fusion: Fusion, results: &[Value]) -> Price {
        if !fusion.fits(results) {
            return Err("the kernel would be too large");
        }
        let section =
            Section::best(fusion, results, &Vec::from_iter(0..results.len()), (self.target, self.fp), 1).remove(0);
        if section.results.len() < results.len() {
            return Err("their loops differ");
        }
        // In two orders, it could round differently.
        if section.sums_twice() {
            return Err("its elements would be computed more than once");
        }
        Ok(section.seconds(&self.target.machine()))
    }
}

fn structure(function: &Function, ops: &[Op], results: &[Value]) -> u64 {
    let (mut hasher, mut numbers) = (FxHasher::default(), FxHashMap::default());
    let mut name = |value: Value, hasher: &mut FxHasher| {
        let next = numbers.len();
        (*numbers.entry(value).or_insert(next), function.ty(value)).hash(hasher);
    };
    for &outer in ops {
        for op in function.regions(outer).iter().flat_map(|region| function.walk(*region)).chain([outer]) {
            function.kind(op).hash(&mut hasher);
            function.operands(op).iter().copied().chain(function.results(op)).for_each(|it| name(it, &mut hasher));
        }
    }
    results.iter().for_each(|result| name(*result, &mut hasher));
    hasher.finish()
}
