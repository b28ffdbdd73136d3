//! The order in which warps take turns and bulk copies complete.

/// Without a seed, warps run in turn until they must wait, and a copy completes only when nothing else can happen.
pub struct Order(Option<u64>);

impl Order {
    pub fn new(seed: u64, cluster: usize) -> Order {
        Order((seed != 0).then(|| mix(seed).wrapping_add(cluster as u64)))
    }

    /// One of the first `count` natural numbers, which is the first without a seed.
    pub fn pick(&mut self, count: usize) -> usize {
        let Some(state) = &mut self.0 else { return 0 };
        *state = mix(*state);
        (*state % count.max(1) as u64) as usize
    }
}

/// A step of SplitMix64.
fn mix(state: u64) -> u64 {
    let bits = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
