//! Asynchronous operations in flight, in the groups that `commit_group` closes and `wait_group` completes.

use std::collections::VecDeque;

pub struct Groups<T> {
    /// Oldest first, each with the number of its group.
    in_flight: VecDeque<(u64, T)>,
    /// The number of the group that is not yet committed.
    open: u64,
    /// The groups below this number are complete.
    complete: u64,
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Groups { in_flight: VecDeque::new(), open: 0, complete: 0 }
    }
}

impl<T> Groups<T> {
    pub fn open(&self) -> u64 {
        self.open
    }

    pub fn is_complete(&self, group: u64) -> bool {
        group < self.complete
    }

    pub fn push(&mut self, operation: T) {
        self.in_flight.push_back((self.open, operation));
    }

    pub fn commit(&mut self) {
        self.open += 1;
    }

    /// Completes all but the last `pending` committed groups, and yields their operations.
    pub fn wait(&mut self, pending: u64) -> impl Iterator<Item = T> {
        self.complete = self.complete.max(self.open.saturating_sub(pending));
        let count = self.in_flight.partition_point(|&(group, _)| group < self.complete);
        self.in_flight.drain(..count).map(|(_, operation)| operation)
    }
}
