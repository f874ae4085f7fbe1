//! What was measured and what it is held against, worst gap first.

use std::time::Duration;

/// What a time is held against.
#[derive(Clone, Copy)]
pub enum Against {
    /// It should take no longer than this.
    Goal(Duration),
    /// It should be `lead` times faster than the peer.
    Peer {
        name: &'static str,
        time: Duration,
        lead: f64,
    },
    Nothing,
}

impl Against {
    /// For work that no peer does: it may take `factor` times as long as other work of ours, which
    /// was timed in the same run.
    pub fn within(factor: f64, name: &'static str, time: Duration) -> Self {
        let lead = factor.recip();
        Self::Peer { name, time, lead }
    }
}

struct Row {
    work: String,
    ours: String,
    /// The other figure with its name, its ratio to ours, and the ratio that is wanted.
    against: Option<(String, f64, f64)>,
    /// How many like rows it stands for in the short table. 0 if another stands for it.
    stands_for: usize,
}

impl Row {
    /// What is allowed over what we take: below 1 falls short.
    fn margin(&self) -> f64 {
        let against = self.against.as_ref();
        against.map_or(f64::INFINITY, |(_, ratio, wanted)| ratio / wanted)
    }
}

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
    not_measured: Vec<String>,
}

impl Table {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn time(&mut self, work: String, ours: Duration, against: Against) {
        let against = match against {
            Against::Goal(time) => Some(("goal", time, 1.0)),
            Against::Peer { name, time, lead } => Some((name, time, lead)),
            Against::Nothing => None,
        };
        let beside = |(name, time, lead): (&str, Duration, f64)| {
            let ratio = time.div_duration_f64(ours);
            (format!("{name}, {time:.2?}"), ratio, lead)
        };
        self.rows.push(Row {
            work,
            ours: format!("{ours:.2?}"),
            against: against.map(beside),
            stands_for: 1,
        });
    }

    /// Peak bytes, which may be `factor` times those of `name`.
    pub fn memory(&mut self, work: String, ours: u64, (factor, name, theirs): (f64, &str, u64)) {
        let ratio = theirs as f64 / ours as f64;
        let against = format!("{name}, {} MiB", theirs >> 20);
        self.rows.push(Row {
            work,
            ours: format!("{} MiB", ours >> 20),
            against: Some((against, ratio, factor.recip())),
            stands_for: 1,
        });
    }

    /// Lets the worst of the rows from `first` on stand for them all.
    pub fn fold_from(&mut self, first: usize) {
        let (count, rows) = (self.rows.len() - first, &mut self.rows[first..]);
        rows.sort_by(|a, b| a.margin().total_cmp(&b.margin()));
        for (rank, row) in rows.iter_mut().enumerate() {
            row.stands_for = if rank == 0 { count } else { 0 };
        }
    }

    pub fn skip(&mut self, reason: String) {
        if !self.not_measured.contains(&reason) {
            self.not_measured.push(reason);
        }
    }

    pub fn print(&mut self, all: bool) {
        self.rows.sort_by(|a, b| a.margin().total_cmp(&b.margin()));
        println!("| Work | Ours | Held against | Ratio | Wanted |\n|---|---|---|---|---|");
        let is_shown = |row: &&Row| all || row.stands_for > 0 || row.margin() < 1.0;
        for row in self.rows.iter().filter(is_shown) {
            let worst = match row.stands_for {
                0 | 1 => String::new(),
                count => format!(" (the worst of {count})"),
            };
            let verdict = if row.margin() < 1.0 { "MISSED" } else { "met" };
            let against = row.against.as_ref().map_or("| |".into(), |against| {
                let (name, ratio, wanted) = against;
                format!("{name} | {ratio:.2}x | {wanted:.2}x, {verdict}")
            });
            println!("| {}{worst} | {} | {against} |", row.work, row.ours);
        }
        for reason in &self.not_measured {
            println!("Not measured: {reason}");
        }
    }
}
