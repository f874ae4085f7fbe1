//! How long the lists are, and what is done when a frame overflows one.

use drypoint_shaders::passes::{self as shared, Queue, Sample, Segment, Uniforms};

use crate::passes::Work;

/// The bytes of an entry in the lists of bands and of candidates.
const ENTRY_BYTES: usize = 16;
/// At this factor a band is as high as any picture.
const MOST_BAND_SCALE: u32 = 1 << 12;
/// In pixels.
const FIRST_LEAST_SEGMENT: f32 = 0.125;
/// The threshold rises by this factor, until it is so high that no curvature line is found.
const THRESHOLD_STEP: f32 = 1.3;
const MOST_THRESHOLD: f32 = 4.0;

/// How many items the lists hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Capacity {
    pub bands: u32,
    pub candidates: u32,
    pub segments: u32,
    pub samples: u32,
    pub given_curves: u32,
    /// The rounds of pointer jumping in a real-time frame, where each costs a barrier even if it has
    /// nothing to do.
    rounds: u32,
    /// The submissions among which the bands are dealt out.
    pub band_slices: u32,
}

impl Capacity {
    /// Room for most models' first frame, which an overflow would draw twice. Only the segments'
    /// costs time when unused, since their hash table is cleared in every frame.
    pub const fn least() -> Self {
        Self {
            bands: 1 << 18,
            candidates: 1 << 19,
            segments: 1 << 16,
            samples: 1 << 18,
            given_curves: 0,
            rounds: 3,
            band_slices: 1,
        }
    }

    /// The rounds of pointer jumping. An exact drawing has as many as the longest curve could need,
    /// since it would lose more by starting again.
    pub fn rounds(&self, work: Work) -> u32 {
        let steps = 4 * u64::from(self.segments);
        let enough = (steps.ilog(shared::RUNS_A_ROUND.into()) + 1).min(shared::ROUNDS);
        if work == Work::Frame {
            self.rounds.min(enough)
        } else {
            enough
        }
    }

    /// Allows the next try the rounds and the slices that a frame asked for. Returns whether it had
    /// too few, and so was void. A slice of the bands may cover `most_area`.
    pub fn allow_for(&mut self, queues: &[Queue], work: Work, most_area: u32) -> bool {
        if work != Work::Frame {
            return false;
        }
        let (area, rounds) = (queues[shared::QUEUE_BANDS as usize].area, self.rounds(work));
        let lacks_slices = area / self.band_slices > most_area;
        // There is some to spare, so that the next frame of a moving camera is not drawn twice.
        self.band_slices = area.saturating_add(area / 4).div_ceil(most_area).max(1);
        let is_unfinished = queues[(shared::QUEUE_ROUNDS + rounds) as usize].groups.x > 0;
        self.rounds += u32::from(is_unfinished && !lacks_slices);
        lacks_slices || self.rounds(work) > rounds
    }

    /// Makes room for what a frame asked for, with some to spare if a binding of `most_bytes`
    /// allows. Returns whether any list had overflowed.
    pub fn grow_to(&mut self, queues: &[Queue], most_bytes: u32) -> bool {
        let before = *self;
        // Most candidates become segments, and a segment about one sample: do not wait for another
        // frame to find that out.
        let mut queues = queues.to_vec();
        for (from, capacity, to) in [
            (
                shared::QUEUE_CANDIDATES,
                self.candidates,
                shared::QUEUE_SEGMENTS,
            ),
            (shared::QUEUE_SEGMENTS, self.segments, shared::QUEUE_SAMPLES),
        ] {
            let count = queues[from as usize].count;
            if count > capacity {
                let likely =
                    count.min(most_bytes / size_of::<Sample>().max(size_of::<Segment>()) as u32);
                queues[to as usize].count = queues[to as usize].count.max(likely);
            }
        }
        for (capacity, queue, item_bytes) in [
            (&mut self.bands, shared::QUEUE_BANDS, ENTRY_BYTES),
            (&mut self.candidates, shared::QUEUE_CANDIDATES, ENTRY_BYTES),
            (
                &mut self.segments,
                shared::QUEUE_SEGMENTS,
                size_of::<Segment>(),
            ),
            (
                &mut self.samples,
                shared::QUEUE_SAMPLES,
                size_of::<Sample>(),
            ),
        ] {
            let count = queues[queue as usize].count;
            if count > *capacity {
                *capacity = count
                    .saturating_add(count / 2)
                    .min(most_bytes / item_bytes as u32)
                    .max(count);
            }
        }
        *self != before
    }
}

/// If a list needs more than a binding of `most_bytes`, has the next try ask for less. Returns
/// whether it did. The least binding holds over a million segments or samples, so by then the
/// lines are a solid tone, which fewer draw as well.
pub(crate) fn coarsen(frame: &mut Uniforms, work: Work, queues: &[Queue], most_bytes: u32) -> bool {
    let exceeds = |queue: u32, item_bytes: usize| {
        queues[queue as usize].count as usize * item_bytes > most_bytes as usize
    };
    let has_many_segments = exceeds(shared::QUEUE_SEGMENTS, size_of::<Segment>());
    let has_many_lines = has_many_segments || exceeds(shared::QUEUE_CANDIDATES, ENTRY_BYTES);
    if exceeds(shared::QUEUE_BANDS, ENTRY_BYTES) && frame.band_scale < MOST_BAND_SCALE {
        frame.band_scale *= 4;
    } else if has_many_lines && work == Work::Find && frame.threshold < MOST_THRESHOLD {
        // The weakest curvature lines go, and the others stay whole.
        frame.threshold = THRESHOLD_STEP * frame.threshold.max(0.1);
    } else if has_many_segments {
        frame.least_segment = (2.0 * frame.least_segment).max(FIRST_LEAST_SEGMENT);
    } else if exceeds(shared::QUEUE_SAMPLES, size_of::<Sample>())
        && !matches!(work, Work::Select { .. })
    {
        frame.spacing *= 2.0;
    } else {
        return false;
    }
    true
}

#[test]
fn a_list_that_outgrows_a_binding_is_made_shorter() {
    let coarsened = |queue: u32, count: u32, work| {
        let mut queues = [Queue::default(); shared::QUEUES as usize];
        queues[queue as usize].count = count;
        let mut frame = Uniforms::default();
        (frame.band_scale, frame.spacing, frame.threshold) = (1, 1.0, 0.5);
        coarsen(&mut frame, work, &queues, 1 << 27).then_some(frame)
    };
    let many = |queue, work| coarsened(queue, 9_000_000, work).unwrap();
    assert!(many(shared::QUEUE_BANDS, Work::Frame).band_scale > 1);
    assert!(many(shared::QUEUE_SEGMENTS, Work::Frame).least_segment > 0.0);
    assert!(many(shared::QUEUE_SAMPLES, Work::Frame).spacing > 1.0);
    assert!(many(shared::QUEUE_CANDIDATES, Work::Find).threshold > 0.5);
    assert!(coarsened(shared::QUEUE_SEGMENTS, 1_000_000, Work::Frame).is_none());
}
