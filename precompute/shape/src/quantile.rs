/// An even sample of the numbers below `count`, large enough for a quantile.
pub fn sample(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(4096).max(1))
}

/// The value that `share` of the weight lies below. No value is negative.
pub fn weighted(mut values: Vec<(f32, f32)>, share: f32) -> f32 {
    values.sort_unstable_by_key(|(value, _)| value.to_bits());
    let mut left = share * values.iter().map(|(_, weight)| weight).sum::<f32>();
    let found = values.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    found.map_or(0.0, |(value, _)| *value)
}
