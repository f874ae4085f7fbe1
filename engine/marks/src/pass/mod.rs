//! The mark pass: a drawing as pixels, on a Vulkan device (the paper's section 5).

mod bins;
mod ground;
mod strips;
#[cfg(test)]
mod tests;
mod tooth;

use std::sync::Arc;

use bytemuck::Pod;
use drypoint_gpu::{Bindings, Buffer, Commands, Gpu, Memory, Pipeline, Result, Slot, Timing};
use drypoint_shaders::marks::MarkBlock;
use glam::UVec2;

use self::bins::Bins;
use self::strips::Strips;
use self::tooth::Tooth;
use crate::Drawing;

/// Pixels along the side of the largest block that goes to the device at once.
const BLOCK: u32 = 2048;
/// Workgroups in a row of the dispatch, well under what every device allows.
const ROW_OF_TILES: u32 = 256;

/// In the order of their bindings in `marks.comp`.
#[derive(Clone, Copy)]
enum Input {
    Pixels,
    Tiles,
    Entries,
    Segments,
    Strips,
    Texels,
}

const INPUTS: usize = Input::Texels as usize + 1;

/// Keep one for many drawings: its pipelines and buffers are made once.
pub struct MarkPass {
    gpu: Arc<Gpu>,
    commands: Commands,
    /// For plain strokes, and for textured ones.
    pipelines: [Option<Pipeline>; 2],
    bindings: Bindings,
    buffers: [Option<Buffer>; INPUTS],
    tooth: Tooth,
}

impl MarkPass {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            commands: Commands::new(gpu)?,
            pipelines: Default::default(),
            bindings: Bindings::new(gpu, &[Slot::Storage; INPUTS])?,
            buffers: Default::default(),
            tooth: Tooth::default(),
        })
    }

    /// The `size` pixels of `drawing` whose top left is `origin`, as rows of RGBA8 with straight
    /// alpha. Tiles of one drawing meet without a seam, and may be of any size.
    pub fn draw(&mut self, drawing: &Drawing, origin: UVec2, size: UVec2) -> Result<Vec<u8>> {
        if drawing.canvas.tooth > 0.0 || drawing.strokes().any(|stroke| stroke.mark.grain > 0.0) {
            self.tooth.rescale(drawing.canvas.scale);
        }
        let mut picture = ground::paint(drawing, &self.tooth, origin, size);
        let strips = Strips::new(
            drawing,
            &self.tooth,
            [origin, origin + size].map(|corner| corner.as_vec2()),
        );
        self.upload(Input::Texels, &strips.texels)?;
        for y in (0..size.y).step_by(BLOCK as usize) {
            for x in (0..size.x).step_by(BLOCK as usize) {
                let corner = UVec2::new(x, y);
                let block = MarkBlock {
                    origin: origin + corner,
                    size: (size - corner).min(UVec2::splat(BLOCK)),
                    tooth_side: self.tooth.side,
                    tile_count: 0,
                };
                let first = y as usize * size.x as usize + x as usize;
                self.draw_block(&strips, block, &mut picture[first..], size.x as usize)?;
            }
        }
        Ok(bytemuck::cast_vec(picture))
    }

    /// Draws on the block at the start of `picture`, whose rows are `stride` pixels apart.
    fn draw_block(
        &mut self,
        strips: &Strips,
        block: MarkBlock,
        picture: &mut [[u8; 4]],
        stride: usize,
    ) -> Result<()> {
        let (width, area) = (block.size.x as usize, block.size.element_product() as usize);
        let pixels = self.reserve::<[u8; 4]>(Input::Pixels, area)?;
        for (to, from) in pixels.chunks_mut(width).zip(picture.chunks(stride)) {
            to.copy_from_slice(&from[..width]);
        }
        let mut rest = &strips.segments[..];
        while !rest.is_empty() {
            let bins = Bins::of_first(rest, &block);
            let (batch, later) = rest.split_at(bins.segment_count);
            rest = later;
            if !bins.tiles.is_empty() {
                self.upload(Input::Tiles, &bins.tiles)?;
                self.upload(Input::Entries, &bins.entries)?;
                // A batch's strips are numbered from its own first.
                let (first, last) = (batch[0].strip, batch[batch.len() - 1].strip);
                self.upload(
                    Input::Strips,
                    &strips.strips[first as usize..=last as usize],
                )?;
                for (to, from) in self
                    .reserve(Input::Segments, batch.len())?
                    .iter_mut()
                    .zip(batch)
                {
                    *to = drypoint_shaders::marks::StripSegment {
                        strip: from.strip - first,
                        ..*from
                    };
                }
                self.dispatch(
                    MarkBlock {
                        tile_count: bins.tiles.len() as u32,
                        ..block
                    },
                    strips.textured,
                )?;
            }
        }
        let pixels = self.reserve::<[u8; 4]>(Input::Pixels, area)?;
        for (from, to) in pixels.chunks(width).zip(picture.chunks_mut(stride)) {
            to[..width].copy_from_slice(from);
        }
        Ok(())
    }

    fn dispatch(&mut self, block: MarkBlock, textured: bool) -> Result<()> {
        let pipeline = match &mut self.pipelines[usize::from(textured)] {
            Some(pipeline) => pipeline,
            none => none.insert(Pipeline::compute(
                &self.bindings,
                "marks.comp",
                &[textured.into()],
                None,
            )?),
        };
        self.commands.run(Timing::None, |recorder| {
            recorder.bind(&self.bindings);
            recorder.push(&block);
            recorder.dispatch(
                pipeline,
                [ROW_OF_TILES, block.tile_count.div_ceil(ROW_OF_TILES)],
            );
        })?;
        Ok(())
    }

    /// The first `count` values of a buffer, which is replaced if it is too small.
    fn reserve<T: Pod>(&mut self, input: Input, count: usize) -> Result<&mut [T]> {
        let (slot, bytes) = (&mut self.buffers[input as usize], count * size_of::<T>());
        let buffer = match slot.take().filter(|buffer| buffer.size() >= bytes) {
            Some(buffer) => buffer,
            None => {
                let memory = if matches!(input, Input::Pixels) {
                    Memory::Readback
                } else {
                    Memory::Upload
                };
                let buffer = Buffer::new(&self.gpu, "marks", bytes.next_power_of_two(), memory)?;
                self.bindings.bind(input as u32, &buffer)?;
                buffer
            }
        };
        Ok(&mut slot.insert(buffer).mapped_mut()[..count])
    }

    fn upload<T: Pod>(&mut self, input: Input, values: &[T]) -> Result<()> {
        self.reserve(input, values.len())?.copy_from_slice(values);
        Ok(())
    }
}

fn to_bytes(color: glam::Vec4) -> [u8; 4] {
    color
        .to_array()
        .map(|channel| (channel * 255.0 + 0.5) as u8)
}

fn from_bytes(bytes: [u8; 4]) -> glam::Vec4 {
    glam::Vec4::from(bytes.map(f32::from)) / 255.0
}
