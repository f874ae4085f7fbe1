//! One looping file from the PNG files of its frames.

use std::io::{self, Cursor};

use glam::UVec2;
use png::{BitDepth, ColorType, Decoder, Transformations};

use super::png::encoder;

/// How hard the search for a frame's 256 colours tries, from 1 (hardest) to 30.
const PALETTE_EFFORT: i32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnimationFormat {
    Gif,
    Png,
}

/// `frames` are PNG files of one size, of which only one is unpacked at a time.
pub fn animation(format: AnimationFormat, frames: &[Vec<u8>], fps: f64) -> io::Result<Vec<u8>> {
    let size = rgba(frames.first().ok_or(io::Error::other("it has no frames"))?)?.0;
    let pixels = frames.iter().map(|frame| match rgba(frame)? {
        (own, pixels) if own == size => Ok(pixels),
        _ => Err(io::Error::other("its frames differ in size")),
    });
    // Each frame ends at the tick nearest to its true end, so that rounding does not add up.
    let ticks = |frame: usize, per_second: f64| {
        let end = |frame: usize| (frame as f64 * per_second / fps).round();
        (end(frame + 1) - end(frame)) as u16
    };
    let mut file = Vec::new();
    match format {
        AnimationFormat::Png => {
            let mut encoder = encoder(&mut file, size, ColorType::Rgba, BitDepth::Eight);
            encoder.set_animated(frames.len() as u32, 0)?;
            let mut writer = encoder.write_header()?;
            for (index, pixels) in pixels.enumerate() {
                writer.set_frame_delay(ticks(index, 600.0), 600)?;
                writer.write_image_data(&pixels?)?;
            }
            writer.finish()?;
        }
        AnimationFormat::Gif => {
            let [width, height] = size.to_array().map(u16::try_from);
            let too_large = |_| io::Error::other("a GIF is at most 65,535 pixels a side");
            let (width, height) = (width.map_err(too_large)?, height.map_err(too_large)?);
            // Each frame has its own palette. But where that is just the greys, Pillow takes this one.
            let greys = Vec::from_iter((0..=u8::MAX).flat_map(|grey| [grey; 3]));
            let mut writer =
                gif::Encoder::new(&mut file, width, height, &greys).map_err(io::Error::other)?;
            writer
                .set_repeat(gif::Repeat::Infinite)
                .map_err(io::Error::other)?;
            for (index, pixels) in pixels.enumerate() {
                let mut pixels = pixels?;
                // A GIF's pixel is either clear or opaque.
                for pixel in pixels
                    .as_chunks_mut::<4>()
                    .0
                    .iter_mut()
                    .filter(|pixel| pixel[3] < 128)
                {
                    *pixel = [0; 4];
                }
                let mut frame =
                    gif::Frame::from_rgba_speed(width, height, &mut pixels, PALETTE_EFFORT);
                (frame.delay, frame.dispose) =
                    (ticks(index, 100.0), gif::DisposalMethod::Background);
                writer.write_frame(&frame).map_err(io::Error::other)?;
            }
        }
    }
    Ok(file)
}

fn rgba(file: &[u8]) -> io::Result<(UVec2, Vec<u8>)> {
    let mut decoder =
        Decoder::new_with_limits(Cursor::new(file), png::Limits { bytes: usize::MAX });
    decoder.set_transformations(Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let info = reader.next_frame(&mut samples)?;
    if info.color_type == ColorType::GrayscaleAlpha {
        let pairs = samples.as_chunks().0.iter();
        samples = pairs
            .flat_map(|&[grey, alpha]| [grey, grey, grey, alpha])
            .collect();
    }
    Ok((UVec2::new(info.width, info.height), samples))
}
