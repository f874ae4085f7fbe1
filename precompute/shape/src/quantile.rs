/// An even sample of `items`, large enough for a quantile.
pub fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(4096).max(1))
}

/// The value that `share` of the weight lies below.
pub fn weighted(mut values: Vec<(f32, f32)>, share: f32) -> f32 {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * values.iter().map(|(_, weight)| weight).sum::<f32>();
    let found = values.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    found.map_or(0.0, |(value, _)| *value)
}
