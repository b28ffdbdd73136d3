//! What each visible name stands for. Exporters number their values in order, so most names need no hashing.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// How many different texts MLIR's printer often puts before a number.
const STEMS: usize = 4;

/// How far a number may run ahead of the count of names and still get a slot.
const SLACK: usize = 1024;
const MOST_DIGITS: usize = 9;

/// From names to ranges that are not empty.
#[derive(Default)]
pub(super) struct Bindings<'a> {
    numbered: [Vec<Range<u32>>; STEMS],
    others: FxHashMap<&'a str, Range<u32>>,
    insertions: usize,
}

impl<'a> Bindings<'a> {
    #[inline]
    pub fn get(&self, name: &str) -> Option<Range<u32>> {
        let slot = slot(name).and_then(|(stem, number)| self.numbered[stem].get(number));
        slot.filter(|range| !range.is_empty()).or_else(|| self.others.get(name)).cloned()
    }

    /// For a name that is not bound.
    pub fn insert(&mut self, name: &'a str, range: Range<u32>) {
        self.insertions += 1;
        match slot(name).filter(|(_, number)| *number < self.insertions + SLACK) {
            Some((stem, number)) => {
                let slots = &mut self.numbered[stem];
                slots.resize(slots.len().max(number + 1), 0..0);
                slots[number] = range;
            }
            None => _ = self.others.insert(name, range),
        }
    }

    pub fn remove(&mut self, name: &str) {
        if self.others.remove(name).is_none()
            && let Some((stem, number)) = slot(name)
        {
            self.numbered[stem][number] = 0..0;
        }
    }
}

/// The stem and the number of `name`. With a leading zero it is another name, and has neither.
#[inline]
fn slot(name: &str) -> Option<(usize, usize)> {
    let (stem, digits) = match name.as_bytes() {
        [b'%', b'c', b's', b't', b'_', digits @ ..] => (0, digits),
        [b'%', b'c', b'_', digits @ ..] => (1, digits),
        [b'%', b'a', b'r', b'g', digits @ ..] => (2, digits),
        [b'%', digits @ ..] => (3, digits),
        _ => return None,
    };
    if !matches!(digits, [b'0'] | [b'1'..=b'9', ..]) || digits.len() > MOST_DIGITS {
        return None;
    }
    let append = |number, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + usize::from(digit - b'0'));
    Some((stem, digits.iter().try_fold(0, append)?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_that_look_alike_stay_apart() {
        let names = ["%1", "%01", "%arg1", "%1a", "%c_1", "%cst_1", "%4000000000", "%x1"];
        let mut bindings = super::Bindings::default();
        (0..).zip(names).for_each(|(index, name)| bindings.insert(name, index..index + 1));
        for (index, name) in (0..).zip(names) {
            assert_eq!(bindings.get(name), Some(index..index + 1));
            bindings.remove(name);
            assert_eq!(bindings.get(name), None);
        }
    }
}
