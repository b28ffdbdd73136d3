//! The few candidates of a choice that are worth timing.

/// Up to `count` of `all`, from the cheapest on. Each `kind` has its best in before any has its second, since a cost
/// model errs most between kinds.
pub(crate) fn shortlist<T, Cost: Ord, Kind: PartialEq>(
    all: impl IntoIterator<Item = T>,
    count: usize,
    cost: impl Fn(&T) -> Cost,
    kind: impl Fn(&T) -> Kind,
) -> Vec<T> {
    if count == 1 {
        return Vec::from_iter(all.into_iter().min_by_key(cost));
    }
    let (mut all, mut kinds) = (Vec::from_iter(all), Vec::new());
    all.sort_by_cached_key(cost);
    let mut ranked = Vec::from_iter(all.into_iter().map(|it| {
        let own = kind(&it);
        let better = kinds.iter().filter(|known| **known == own).count();
        kinds.push(own);
        (better, it)
    }));
    ranked.sort_by_key(|(better, _)| *better);
    ranked.into_iter().map(|(_, it)| it).take(count).collect()
}

#[cfg(test)]
mod tests {
    use super::shortlist;

    #[test]
    fn each_kind_has_its_turn() {
        let pick = |count| shortlist([25, 12, 11, 21, 13], count, |it| *it, |it| it / 10);
        assert_eq!([pick(1), pick(4)], [vec![11], vec![11, 21, 12, 25]]);
    }
}
