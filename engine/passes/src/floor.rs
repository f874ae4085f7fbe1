//! The bytes that each pass must move, from the buffers that its commands use.
//!
//! Each item of a command touches each of those buffers once: a word or a texel of it, read or
//! written or both. No more is counted than the buffer holds.

use drypoint_gpu::Buffer;
use drypoint_shaders::Use;
use drypoint_shaders::passes::*;

use crate::frame::FrameData;
use crate::workspace::storage_binding;

/// What a command runs over.
#[derive(Clone, Copy)]
pub(crate) enum Items {
    Queued(u32),
    Counted(usize),
}

/// What one command moves in one buffer.
pub(crate) struct Traffic {
    pass: &'static str,
    items: Items,
    item_bytes: usize,
    buffer_bytes: usize,
    /// 2 if it both reads and writes.
    times: usize,
}

impl Traffic {
    pub fn of_shader(pass: &'static str, items: Items, used: Use, buffer: &Buffer) -> Self {
        Self {
            pass,
            items,
            item_bytes: match storage_binding(used.binding) {
                BIND_TWINS
                | BIND_SALIENCY
                | BIND_COLORS
                | BIND_DEPTH
                | BIND_BUCKETS
                | BIND_CANDIDATE_SAMPLES
                | BIND_VALUES
                | BIND_DENSITY
                | BIND_PICTURE
                | BIND_GROUND => 4,
                // Of the faces of a cluster, few have an entry in any of these lists.
                BIND_VISIBLE_CLUSTERS | BIND_BANDS | BIND_CANDIDATES | BIND_SEGMENTS
                    if matches!(items, Items::Queued(..QUEUE_BANDS)) =>
                {
                    0
                }
                // A face comes with half a vertex.
                BIND_VERTICES => 8,
                _ => 16,
            },
            buffer_bytes: buffer.size(),
            times: usize::from(used.reads) + usize::from(used.writes),
        }
    }

    /// Of a command that writes so many bytes of a buffer.
    pub fn of_whole(pass: &'static str, bytes: usize) -> Self {
        Self {
            pass,
            items: Items::Counted(1),
            item_bytes: bytes,
            buffer_bytes: bytes,
            times: 1,
        }
    }
}

/// For a frame that left `queues`.
pub(crate) fn least_bytes(pass: &str, all: &[Traffic], data: &FrameData, queues: &[Queue]) -> u64 {
    let count = |queue: u32| queues[queue as usize].count as usize;
    let bytes = |own: &Traffic| {
        let items = match own.items {
            // Clusters are taken to be equally full.
            Items::Queued(queue @ ..QUEUE_BANDS) => {
                count(queue) * data.faces / data.frame.placements.max(1) as usize
            }
            // A round of linking goes over all segments or none.
            Items::Queued(round @ QUEUE_ROUNDS..) => {
                count(QUEUE_SEGMENTS) * usize::from(queues[round as usize].groups.x > 0)
            }
            Items::Queued(queue) => count(queue),
            Items::Counted(count) => count,
        };
        ((items * own.item_bytes).min(own.buffer_bytes) * own.times) as u64
    };
    all.iter().filter(|own| own.pass == pass).map(bytes).sum()
}
