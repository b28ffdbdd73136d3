//! Branches and loops.

use super::{Builder, Scope, Val};
use crate::ir::{Branch, Carried, Id, Stmt};

impl Builder {
    pub fn when<'k>(&'k self, condition: Val<'k>, mut then: impl FnMut()) {
        self.either(condition, |is_taken| {
            if is_taken {
                then();
            }
            Vec::new()
        });
    }

    /// Calls `branch` for each way that the scalar `condition` can go. Both calls give values of the same types.
    pub fn either<'k>(&'k self, condition: Val<'k>, mut branch: impl FnMut(bool) -> Vec<Val<'k>>) -> Vec<Val<'k>> {
        if let Some(known) = condition.as_constant() {
            return branch(known.bits() != 0);
        }
        let [(then, values), (otherwise, others)] = [true, false].map(|is_taken| self.scoped(|| branch(is_taken)));
        debug_assert!(condition.lanes() == 1 && values.iter().map(|v| v.ty()).eq(others.iter().map(|v| v.ty())));
        let results = self.fresh_like(&values);
        self.0.borrow_mut().push(Stmt::If {
            condition: condition.id(),
            then: Branch { body: then, yields: ids(&values) },
            otherwise: Branch { body: otherwise, yields: ids(&others) },
            results: ids(&results),
        });
        results
    }

    /// Runs `round` at least once. From the state it gives the next state, and whether to go round again.
    pub fn repeat<'k>(
        &'k self,
        initial: &[Val<'k>],
        round: impl FnOnce(&[Val<'k>]) -> (Vec<Val<'k>>, Val<'k>),
    ) -> Vec<Val<'k>> {
        let (body, (variables, (next, again))) = self.scoped(|| {
            let variables = self.fresh_like(initial);
            let outcome = round(&variables);
            (variables, outcome)
        });
        debug_assert!(again.lanes() == 1 && initial.iter().map(|v| v.ty()).eq(next.iter().map(|v| v.ty())));
        let results = self.fresh_like(initial);
        let carried = (0..initial.len()).map(|at| Carried {
            variable: variables[at].id(),
            initial: initial[at].id(),
            next: next[at].id(),
            result: results[at].id(),
        });
        self.0.borrow_mut().push(Stmt::Loop { carried: carried.collect(), body, again: again.id() });
        results
    }

    /// Folds `round` over the counters `start`, `start + step` and so on below `end`. `end + step` fits their type.
    pub fn count<'k>(
        &'k self,
        (start, end, step): (Val<'k>, Val<'k>, i64),
        initial: &[Val<'k>],
        mut round: impl FnMut(Val<'k>, &[Val<'k>]) -> Vec<Val<'k>>,
    ) -> Vec<Val<'k>> {
        self.either(start.lt(end), |has_rounds| {
            if !has_rounds {
                return initial.to_vec();
            }
            let results = self.repeat(&[&[start], initial].concat(), |state| {
                let next = round(state[0], &state[1..]);
                let counter = state[0] + step;
                ([vec![counter], next].concat(), counter.lt(end))
            });
            results[1..].to_vec()
        })
    }

    /// Gives what `expand` gave for this `name` and `operand`, while that is in scope. Branches and loops are
    /// otherwise repeated.
    pub fn once<'k>(
        &'k self,
        name: &'static str,
        operand: Val<'k>,
        expand: impl FnOnce() -> Vec<Val<'k>>,
    ) -> Vec<Val<'k>> {
        let key = (name, operand.id());
        let known = self.0.borrow().expansions.get(&key).cloned();
        if let Some(known) = known.filter(|known| known.iter().all(|id| self.0.borrow().is_in_scope(*id))) {
            return known.into_iter().map(|id| self.value(id)).collect();
        }
        let values = expand();
        self.0.borrow_mut().expansions.insert(key, ids(&values));
        values
    }

    fn scoped<T>(&self, fill: impl FnOnce() -> T) -> (Vec<Stmt>, T) {
        let mut state = self.0.borrow_mut();
        state.scopes_opened += 1;
        let serial = state.scopes_opened;
        state.scopes.push(Scope { serial, body: Vec::new() });
        drop(state);
        let outcome = fill();
        (self.0.borrow_mut().scopes.pop().unwrap_or_default().body, outcome)
    }

    fn fresh_like(&self, values: &[Val<'_>]) -> Vec<Val<'_>> {
        values.iter().map(|value| Val::new(self, self.0.borrow_mut().new_value(value.ty()), value.ty())).collect()
    }
}

fn ids(values: &[Val<'_>]) -> Vec<Id> {
    values.iter().map(|value| value.id()).collect()
}
