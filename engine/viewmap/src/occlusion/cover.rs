//! Adds up the stretches of one line that triangles hide. The sum does not depend on their order.

use super::sight_plane::Sides;

type Range = [f64; 2];

#[derive(Default)]
pub(super) struct Cover {
    /// Whether the surfaces before each stretch are counted.
    counting: bool,
    /// A shorter stretch is a crack between two surfaces.
    least: f64,
    /// What nothing hides yet, in order. Not kept while counting.
    open: Vec<Range>,
    /// Where a surface starts or stops covering each side. Only one-sided ones, unless counting.
    steps: Vec<(f64, [i32; 2])>,
}

impl Cover {
    #[inline]
    pub fn reset(&mut self, counting: bool, least: f64) {
        (self.counting, self.least) = (counting, least);
        self.open.clear();
        self.open.push([0.0, 1.0]);
        self.steps.clear();
    }

    #[inline]
    pub fn add(&mut self, [from, to]: Range, sides: Sides) {
        let step = match sides {
            Sides::Both if !self.counting => {
                return subtract(&mut self.open, [from, to], self.least);
            }
            Sides::Both => [1, 1],
            Sides::One(0) => [1, 0],
            Sides::One(_) => [0, 1],
        };
        self.steps
            .extend([(from, step), (to, step.map(|count| -count))]);
    }

    /// From the first open point to the last; `None` once nothing more can matter.
    #[inline]
    pub fn open_range(&self) -> Option<Range> {
        Some([self.open.first()?[0], self.open.last()?[1]])
    }

    #[inline]
    pub fn is_counting(&self) -> bool {
        self.counting
    }

    #[inline]
    pub fn is_open_within(&self, [from, to]: Range) -> bool {
        self.open
            .iter()
            .any(|&[start, end]| (from < end) & (start < to))
    }

    /// Reports the line's stretches in order, each with its invisibility: at most 1 unless counting.
    #[inline]
    pub fn finish(&mut self, mut report: impl FnMut(Range, u32)) {
        if self.counting {
            return sweep(&mut self.steps, self.least, report);
        }
        if !self.steps.is_empty() && !self.open.is_empty() {
            sweep(&mut self.steps, self.least, |range, count| {
                if count > 0 {
                    subtract(&mut self.open, range, self.least);
                }
            });
        }
        let mut reached = 0.0;
        for &[from, to] in &self.open {
            if from > reached {
                report([reached, from], 1);
            }
            report([from, to], 0);
            reached = to;
        }
        if reached < 1.0 {
            report([reached, 1.0], 1);
        }
    }
}

#[inline]
fn subtract(open: &mut Vec<Range>, [from, to]: Range, least: f64) {
    let mut k = 0;
    while let Some(&[start, end]) = open.get(k)
        && start < to
    {
        match (end > from, from - start >= least, end - to >= least) {
            (false, ..) => {}
            (true, true, true) => {
                open[k][1] = from;
                open.insert(k + 1, [to, end]);
            }
            (true, true, false) => open[k][1] = from,
            (true, false, true) => open[k][0] = to,
            (true, false, false) => {
                open.remove(k);
                continue;
            }
        }
        k += 1;
    }
}

/// Reports the runs of one invisibility that make up 0..1. A run shorter than `least` joins the next.
fn sweep(steps: &mut Vec<(f64, [i32; 2])>, least: f64, mut report: impl FnMut(Range, u32)) {
    steps.push((1.0, [0; 2]));
    steps.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut counts, mut before) = ([0, 0], 0.0);
    let mut run: Option<(Range, u32)> = None;
    for &(t, step) in steps.iter() {
        let count = counts[0].min(counts[1]).max(0) as u32;
        if t - before >= least {
            match &mut run {
                Some((range, same)) if *same == count => range[1] = t,
                Some((range, other)) => {
                    report(*range, *other);
                    run = Some(([range[1], t], count));
                }
                None => run = Some(([0.0, t], count)),
            }
        }
        (counts, before) = ([counts[0] + step[0], counts[1] + step[1]], t);
    }
    if let Some(([from, _], count)) = run {
        report([from, 1.0], count);
    }
}
