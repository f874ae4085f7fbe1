//! The commands that passes are made of.
//!
//! A pass names a shader and what it runs over. The shader's own bindings say what it reads and
//! writes, and from that the recorder derives its barriers, and `floor` the bytes that it moves.

use std::mem::offset_of;

use drypoint_gpu::{Buffer, Pipeline, Recorder, Target};
use drypoint_shaders::passes::{
    AS_TEXELS, BIND_DENSITY, BIND_DRAWS, BIND_IMPORTANCE, BIND_QUEUES, DIRECTIONS, GROUP,
    GROUPS_ACROSS, QUEUE_BANDS, QUEUE_DEPTH, Queue, Slice,
};
use glam::UVec2;

use crate::floor::{Items, Traffic};
use crate::passes::Passes;
use crate::workspace::{IMPORTANCES, storage_binding};

impl<'a> Passes<'a> {
    pub fn pass(
        &self,
        r: &mut Recorder<'a>,
        name: &'static str,
        record: impl FnOnce(&mut Recorder<'a>),
    ) {
        self.current.set(name);
        r.pass(name, record);
    }

    pub fn buffer(&self, binding: u32) -> &'a Buffer {
        let (read, claimed) = self.rounds.get();
        let index = match binding {
            BIND_IMPORTANCE => IMPORTANCES[claimed],
            _ if binding == BIND_IMPORTANCE + AS_TEXELS => IMPORTANCES[read],
            _ => storage_binding(binding),
        };
        let of_model = self.model.buffers.iter().find(|own| own.binding == index);
        of_model.map_or_else(|| self.workspace.buffer(index), |own| &own.buffer)
    }

    /// Records commands that append to the same lists, in no order.
    pub fn appending(
        &self,
        r: &mut Recorder<'a>,
        lists: &[u32],
        record: impl FnOnce(&mut Recorder<'a>),
    ) {
        let bindings = lists.iter().chain(&[BIND_QUEUES]);
        r.sharing(
            &Vec::from_iter(bindings.map(|&own| self.buffer(own))),
            record,
        );
    }

    /// Fills as much of a buffer as this frame uses.
    pub fn fill(&self, r: &mut Recorder<'a>, binding: u32, word: u32) {
        r.fill(self.whole(binding), self.used_words(binding), word);
    }

    pub fn copy_target(&self, r: &mut Recorder<'a>, target: &'a Target, binding: u32) {
        r.copy_target(target, self.whole(binding));
    }

    /// Runs a shader over what is in a queue.
    pub fn each(&self, r: &mut Recorder<'a>, shader: &'static str, queue: u32) {
        if let Some(pipeline) = self.prepare(r, shader, Items::Queued(queue)) {
            let offset = queue as usize * size_of::<Queue>();
            r.dispatch_indirect(pipeline, self.buffer(BIND_QUEUES), offset);
        }
    }

    /// Draws what is in a queue, as one instance each.
    pub fn draw(&self, r: &mut Recorder<'a>, shader: &'static str, queue: u32) {
        if let Some(pipeline) = self.prepare(r, shader, Items::Queued(queue)) {
            let offset = queue as usize * size_of::<Queue>() + offset_of!(Queue, vertices);
            r.draw_indirect(pipeline, self.buffer(BIND_QUEUES), offset);
        }
    }

    /// Records the slices of some work on a queue of clusters.
    pub fn by_clusters(&self, r: &mut Recorder<'a>, record: impl FnMut(&mut Recorder<'a>, Slice)) {
        let count = self
            .data
            .frame
            .placements
            .div_ceil(self.slice_limits.clusters);
        self.slice_limits.record(r, count.max(1), record);
    }

    /// The most items of a queue of clusters or of bands that a slice can have.
    fn share(&self, queue: u32, slice: Slice) -> u32 {
        let most = match queue {
            QUEUE_BANDS => self.data.frame.band_capacity,
            _ => self.data.frame.placements,
        };
        most.div_ceil(slice.count)
    }

    /// As [`Self::each`], for a slice of a queue whose items have a workgroup each.
    pub fn each_of(&self, r: &mut Recorder<'a>, shader: &'static str, queue: u32, slice: Slice) {
        r.push(&slice);
        if slice.count == 1 {
            self.each(r, shader, queue);
        } else if let Some(pipeline) = self.prepare_slice(r, shader, queue, slice) {
            let groups = self.share(queue, slice);
            r.dispatch(
                pipeline,
                [groups.min(GROUPS_ACROSS), groups.div_ceil(GROUPS_ACROSS)],
            );
        }
    }

    /// As [`Self::draw`], for a slice of a queue of clusters that have so many `vertices` each.
    pub fn draw_of(
        &self,
        r: &mut Recorder<'a>,
        shader: &'static str,
        (queue, vertices): (u32, u32),
        slice: Slice,
    ) {
        r.push(&slice);
        if slice.count == 1 {
            self.draw(r, shader, queue);
        } else if let Some(pipeline) = self.prepare_slice(r, shader, queue, slice) {
            r.draw(pipeline, vertices, self.share(queue, slice));
        }
    }

    /// Draws a slice of the clusters by their indices. Culling has given those it drops no instance.
    pub fn draw_indexed(
        &self,
        r: &mut Recorder<'a>,
        shader: &'static str,
        indices: &'a Buffer,
        slice: Slice,
    ) {
        if let Some(pipeline) = self.prepare_slice(r, shader, QUEUE_DEPTH, slice) {
            let share = self.share(QUEUE_DEPTH, slice);
            let [first, end] =
                [0, 1].map(|k| ((slice.index + k) * share).min(self.data.frame.placements));
            r.draw_indexed(pipeline, indices, self.buffer(BIND_DRAWS), first..end);
        }
    }

    /// The first slice stands for the traffic of all.
    fn prepare_slice(
        &self,
        r: &mut Recorder<'a>,
        shader: &'static str,
        queue: u32,
        slice: Slice,
    ) -> Option<&'a Pipeline> {
        let counted = self.traffic.borrow().len();
        let pipeline = self.prepare(r, shader, Items::Queued(queue));
        if slice.index > 0 {
            self.traffic.borrow_mut().truncate(counted);
        }
        pipeline
    }

    /// Runs a shader once for each of `count` items.
    pub fn items(&self, r: &mut Recorder<'a>, shader: &'static str, count: u32) {
        let row = GROUP * GROUPS_ACROSS;
        self.grid(r, shader, UVec2::new(count.min(row), count.div_ceil(row)));
    }

    /// Runs a shader once for each cell of a grid.
    pub fn grid(&self, r: &mut Recorder<'a>, shader: &'static str, size: UVec2) {
        let cells = Items::Counted(size.x as usize * size.y as usize);
        if let Some(pipeline) = self.prepare(r, shader, cells) {
            r.dispatch(pipeline, [size.x.div_ceil(GROUP), size.y]);
        }
    }

    /// Binds what the shader uses. `None` if its pipeline is yet to be built.
    fn prepare(
        &self,
        r: &mut Recorder<'a>,
        shader: &'static str,
        items: Items,
    ) -> Option<&'a Pipeline> {
        let queue = match items {
            Items::Queued(queue) => queue,
            Items::Counted(_) => 0,
        };
        let pipeline = self.pipelines.get(shader, queue)?;
        for used in pipeline.uses() {
            let buffer = self.buffer(used.binding);
            r.bind(used.binding, buffer);
            let traffic = Traffic::of_shader(self.current.get(), items, used, buffer);
            self.traffic.borrow_mut().push(traffic);
        }
        Some(pipeline)
    }

    fn used_words(&self, binding: u32) -> usize {
        let cells = |size: UVec2| size.as_usizevec2().element_product();
        match binding {
            BIND_IMPORTANCE => DIRECTIONS as usize * cells(self.data.frame.importance_size),
            // The filtered half is written in any case.
            BIND_DENSITY => cells(self.data.frame.density_size),
            _ => self.buffer(binding).size() / 4,
        }
    }

    /// A buffer that is about to be written whole.
    pub fn whole(&self, binding: u32) -> &'a Buffer {
        let bytes = 4 * self.used_words(binding);
        (self.traffic.borrow_mut()).push(Traffic::of_whole(self.current.get(), bytes));
        self.buffer(binding)
    }
}
