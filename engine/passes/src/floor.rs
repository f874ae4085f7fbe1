//! The bytes that each pass must move: its inputs read once, and its results written once.

use drypoint_cache::{Cluster, Curvature, Face, LinePoint, Vertex};
use drypoint_shaders::passes::*;

use crate::frame::FrameData;
use crate::passes::SUPPRESSION_ROUNDS;

/// A face comes with half a vertex.
const FACE: usize = size_of::<Face>() + size_of::<Vertex>() / 2;
/// And with half a vertex's curvature at two levels.
const CURVED_FACE: usize = FACE + size_of::<Curvature>();
const WORD: usize = 4;

/// For a frame that left `queues`, by the name of the pass.
pub(crate) fn least_bytes(pass: &str, data: &FrameData, queues: &[Queue]) -> u64 {
    let (frame, count) = (&data.frame, |queue: u32| {
        queues[queue as usize].count as usize
    });
    let placements = frame.placements as usize;
    // Clusters are taken to be equally full.
    let faces = |queue: u32| count(queue) * data.faces / placements.max(1);
    let [pixels, density_cells, importance_cells] =
        [frame.size, frame.density_size, frame.importance_size]
            .map(|size| size.x as usize * size.y as usize);
    let (segments, samples) = (count(QUEUE_SEGMENTS), count(QUEUE_SAMPLES));
    let candidates = count(QUEUE_CANDIDATE_SAMPLES);
    let directions = DIRECTIONS as usize;
    let bytes = match pass {
        "cull" => {
            let queued: usize = (0..QUEUE_BANDS).map(count).sum();
            placements * size_of::<Cluster>() + queued * 4 * WORD
        }
        "depth" => faces(QUEUE_DEPTH) * FACE + pixels * WORD,
        "extract" => {
            (faces(QUEUE_EDGES) + faces(QUEUE_CONTOURS)) * FACE + faces(QUEUE_CURVED) * CURVED_FACE
        }
        "polylines" => {
            let points = data.batches.iter().map(|batch| batch.point_count as usize);
            points.sum::<usize>() * size_of::<LinePoint>()
        }
        // With the writing of the segments, which the two passes before it share.
        "link" => segments * 2 * size_of::<Segment>() + samples * 6 * WORD,
        "visibility" => samples * 14 * WORD,
        "emphasis" => samples * 8 * WORD,
        "threshold" => samples * 10 * WORD,
        "density" => samples * 8 * WORD + density_cells * 2 * WORD,
        "width" => candidates * 10 * WORD,
        "importance" => {
            SUPPRESSION_ROUNDS * (candidates * 7 + importance_cells * directions) * WORD
        }
        "eliminate" => SUPPRESSION_ROUNDS * candidates * (9 + directions) * WORD,
        "finish" => candidates * 9 * WORD,
        "ink" => (candidates * 4 + pixels) * WORD,
        _ => pixels * 2 * WORD,
    };
    bytes as u64
}
