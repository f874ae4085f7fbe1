//! Derives the order of commands, and the barriers between them, from what each reads and writes.
//!
//! A command joins the first batch that comes after all commands on which it depends. The commands
//! of a batch run together, behind one barrier that names only the stages and accesses at stake.

use std::collections::HashMap;

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};

const WRITES: Flags = Flags::from_raw(
    Flags::SHADER_WRITE.as_raw()
        | Flags::TRANSFER_WRITE.as_raw()
        | Flags::COLOR_ATTACHMENT_WRITE.as_raw()
        | Flags::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw(),
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Buffer(vk::Buffer),
    /// Its contents are undefined when a recording begins.
    Image(vk::Image, vk::ImageAspectFlags),
}

/// One side of a dependency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scope {
    pub stages: Stage,
    pub flags: Flags,
}

impl Scope {
    pub const fn new(stages: Stage, flags: Flags) -> Self {
        Self { stages, flags }
    }

    fn add(&mut self, other: Self) {
        self.stages |= other.stages;
        self.flags |= other.flags;
    }

    fn writes(self) -> bool {
        self.flags.intersects(WRITES)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub resource: Resource,
    pub scope: Scope,
    /// `UNDEFINED` for a buffer.
    pub layout: Layout,
    /// Accesses of one group touch different places, or the same ones atomically.
    pub group: Option<u32>,
}

impl Access {
    pub fn new(resource: Resource, scope: Scope, layout: Layout) -> Self {
        Self {
            resource,
            scope,
            layout,
            group: None,
        }
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        let writes = [self, other].map(|own| own.scope.writes());
        // The validation layers take writes from two stages for a hazard, wherever they fall.
        let is_shared = self.group.is_some()
            && self.group == other.group
            && (self.scope.stages == other.scope.stages || writes.contains(&false));
        self.layout != other.layout || !is_shared && writes.contains(&true)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Barrier {
    pub from: Scope,
    pub to: Scope,
    pub images: Vec<vk::ImageMemoryBarrier2<'static>>,
}

impl Barrier {
    /// Returns whether there was anything to record.
    ///
    /// # Safety
    /// `commands` is recording, outside any rendering, and the images are alive.
    pub unsafe fn record(&self, device: &ash::Device, commands: vk::CommandBuffer) -> bool {
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(self.from.stages)
            .src_access_mask(self.from.flags)
            .dst_stage_mask(self.to.stages)
            .dst_access_mask(self.to.flags)];
        let memory = &memory[..usize::from(!self.from.stages.is_empty())];
        let is_needed = !(memory.is_empty() && self.images.is_empty());
        if is_needed {
            let dependency = vk::DependencyInfo::default()
                .memory_barriers(memory)
                .image_memory_barriers(&self.images);
            // SAFETY: the caller's promise.
            unsafe { device.cmd_pipeline_barrier2(commands, &dependency) };
        }
        is_needed
    }
}

/// Gives each command its batch, as they are recorded.
#[derive(Default)]
pub(crate) struct Batches {
    history: HashMap<Resource, Vec<(usize, Access)>>,
    first_open: usize,
    count: usize,
}

impl Batches {
    pub fn place(&mut self, accesses: &[Access]) -> usize {
        let mut batch = self.first_open;
        for access in accesses {
            let earlier = self.history.get(&access.resource).into_iter().flatten();
            for (own, _) in earlier.filter(|(_, other)| other.conflicts_with(access)) {
                batch = batch.max(own + 1);
            }
        }
        for &access in accesses {
            (self.history.entry(access.resource).or_default()).push((batch, access));
        }
        self.count = self.count.max(batch + 1);
        batch
    }

    /// No later command joins the batches so far. Returns how many they are.
    pub fn close(&mut self) -> usize {
        self.first_open = self.count;
        self.count
    }
}

/// What earlier batches have done to a resource.
#[derive(Default)]
struct State {
    written: Scope,
    /// The stages that have read it since.
    readers: Stage,
    /// To whom the write has been made visible.
    visible: Vec<Scope>,
    layout: Layout,
}

/// Gives each batch its barrier, in the order in which they run.
#[derive(Default)]
pub(crate) struct Hazards {
    states: HashMap<Resource, State>,
}

impl Hazards {
    pub fn before<'a>(&mut self, batch: impl Iterator<Item = &'a Access> + Clone) -> Barrier {
        let mut barrier = Barrier::default();
        for access in batch.clone() {
            let state = self.states.entry(access.resource).or_default();
            state.wait_in(&mut barrier, access);
        }
        for access in batch.clone().filter(|access| access.scope.writes()) {
            let state = self.states.entry(access.resource).or_default();
            *state = State {
                layout: state.layout,
                ..State::default()
            };
        }
        for &Access {
            resource, scope, ..
        } in batch
        {
            let state = self.states.entry(resource).or_default();
            match scope.writes() {
                true => (state.written).add(Scope::new(scope.stages, scope.flags & WRITES)),
                false => state.readers |= scope.stages,
            }
        }
        barrier
    }

    /// The barrier after which the host may read every buffer.
    pub fn before_host(&self) -> Barrier {
        let mut barrier = Barrier {
            to: Scope::new(Stage::HOST, Flags::HOST_READ),
            ..Barrier::default()
        };
        for (resource, state) in &self.states {
            if matches!(resource, Resource::Buffer(_)) {
                barrier.from.add(state.written);
            }
        }
        barrier
    }
}

impl State {
    fn wait_in(&mut self, barrier: &mut Barrier, access: &Access) {
        let to = access.scope;
        let all_so_far = Scope::new(self.written.stages | self.readers, self.written.flags);
        if let Resource::Image(image, aspect) = access.resource
            && self.layout != access.layout
        {
            let change = vk::ImageMemoryBarrier2::default()
                .src_stage_mask(all_so_far.stages)
                .src_access_mask(all_so_far.flags)
                .dst_stage_mask(to.stages)
                .dst_access_mask(to.flags)
                .old_layout(std::mem::replace(&mut self.layout, access.layout))
                .new_layout(access.layout);
            (barrier.images).push(change.image(image).subresource_range(whole(aspect)));
            self.visible = vec![to];
        } else if to.writes() && !all_so_far.stages.is_empty() {
            barrier.from.add(all_so_far);
            barrier.to.add(to);
        } else if self.written.writes() && !self.visible.contains(&to) {
            barrier.from.add(self.written);
            barrier.to.add(to);
            self.visible.push(to);
        }
    }
}

/// All of an image that has one level and one layer.
pub(crate) fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(1)
        .layer_count(1)
}

#[cfg(test)]
mod tests {
    use ash::vk::Handle;

    use super::*;

    const FILL: Scope = Scope::new(Stage::ALL_TRANSFER, Flags::TRANSFER_WRITE);
    const READ: Scope = Scope::new(Stage::COMPUTE_SHADER, Flags::SHADER_READ);
    const WRITE: Scope = Scope::new(Stage::COMPUTE_SHADER, Flags::SHADER_WRITE);

    fn on(buffer: u64, scope: Scope) -> Access {
        let buffer = Resource::Buffer(vk::Buffer::from_raw(buffer));
        Access::new(buffer, scope, Layout::UNDEFINED)
    }

    #[test]
    fn a_command_waits_only_for_those_that_it_conflicts_with() {
        let appends = |group| Access {
            group: Some(group),
            ..on(3, WRITE)
        };
        let mut batches = Batches::default();
        for (accesses, batch) in [
            (&[on(1, FILL)][..], 0),
            (&[on(1, READ), on(2, WRITE)], 1),
            (&[on(1, READ)], 1),
            (&[on(3, FILL)], 0),
            (&[on(1, FILL)], 2),
            (&[appends(0)], 1),
            (&[appends(0)], 1),
            (&[appends(1)], 2),
        ] {
            assert_eq!(batches.place(accesses), batch, "{accesses:?}");
        }
        assert_eq!(batches.close(), 3);
        assert_eq!(batches.place(&[on(4, FILL)]), 3);
    }

    #[test]
    fn a_barrier_names_only_what_is_at_stake() {
        let mut hazards = Hazards::default();
        let mut before = |batch: &[Access]| {
            let barrier = hazards.before(batch.iter());
            (barrier.from, barrier.to)
        };
        let none = Default::default();
        assert_eq!(before(&[on(1, FILL), on(9, READ)]), none);
        assert_eq!(before(&[on(1, READ), on(2, WRITE)]), (FILL, READ));
        // The fill is visible already.
        assert_eq!(before(&[on(1, READ), on(2, READ)]), (WRITE, READ));
        assert_eq!(before(&[on(1, READ), on(2, READ)]), none);
        // A write after a read flushes nothing.
        let reader = Scope::new(Stage::COMPUTE_SHADER, Flags::NONE);
        assert_eq!(before(&[on(9, FILL)]), (reader, FILL));
    }
}
