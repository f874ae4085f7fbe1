//! Adds up the stretches of one line that triangles hide. The sum does not depend on their order.

use super::sight_plane::Sides;

type Range = [f64; 2];

#[derive(Default)]
pub(super) struct Cover {
    /// If the surfaces before each stretch are counted, the most that are of interest.
    deepest: Option<u32>,
    /// The number of steps at which it is next worth looking for stretches that lie deeper.
    next_look: usize,
    /// A shorter stretch is a crack between two surfaces.
    least: f64,
    /// What nothing hides yet, in order. While counting, what is not known to lie too deep.
    open: Vec<Range>,
    /// Where a surface starts or stops covering each side. Only one-sided ones, unless counting.
    steps: Vec<(f64, [i32; 2])>,
}

impl Cover {
    #[inline]
    pub fn reset(&mut self, deepest: Option<u32>, least: f64) {
        (self.deepest, self.least) = (deepest, least);
        self.next_look = deepest.map_or(usize::MAX, |own| (own as usize).saturating_mul(2));
        self.open.clear();
        self.open.push([0.0, 1.0]);
        self.steps.clear();
    }

    #[inline]
    pub fn add(&mut self, [from, to]: Range, sides: Sides) {
        let step = match sides {
            Sides::Both if !self.is_counting() => {
                return subtract(&mut self.open, [from, to], self.least);
            }
            Sides::Both => [1, 1],
            Sides::One(0) => [1, 0],
            Sides::One(_) => [0, 1],
        };
        self.steps
            .extend([(from, step), (to, step.map(|count| -count))]);
        if self.steps.len() > self.next_look {
            self.close_deeper_than(self.deepest.unwrap_or(0));
            self.next_look = self.steps.len() + self.steps.len() / 4;
        }
    }

    fn close_deeper_than(&mut self, deepest: u32) {
        sweep(&mut self.steps, self.least, |range, count| {
            if count > deepest {
                subtract(&mut self.open, range, self.least);
            }
        });
    }

    /// From the first open point to the last; `None` once nothing more can matter.
    #[inline]
    pub fn open_range(&self) -> Option<Range> {
        Some([self.open.first()?[0], self.open.last()?[1]])
    }

    #[inline]
    pub fn is_counting(&self) -> bool {
        self.deepest.is_some()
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
        if self.is_counting() {
            return sweep(&mut self.steps, self.least, report);
        }
        if !self.steps.is_empty() && !self.open.is_empty() {
            self.close_deeper_than(0);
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
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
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
