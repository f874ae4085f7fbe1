use std::io::{self, Write};

use glam::UVec2;
use png::{BitDepth, ColorType, Compression, Encoder, Filter, PixelDimensions, Unit};

/// The channels that a picture needs. Fewer are quicker to encode, and smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channels {
    pub color: bool,
    pub alpha: bool,
}

impl Channels {
    /// Of RGBA pixels.
    pub fn of(rgba: &[u8]) -> Self {
        let pixels = rgba
            .as_chunks()
            .0
            .iter()
            .map(|&pixel| u32::from_le_bytes(pixel));
        let (differing, common) = pixels.fold((0, !0), |(differing, common), pixel| {
            (differing | (pixel ^ pixel >> 8), common & pixel)
        });
        Self {
            color: differing & 0xffff != 0,
            alpha: common >> 24 != 0xff,
        }
    }
}

/// RGBA pixels with straight alpha, in rows from the top.
pub fn png(size: UVec2, rgba: &[u8], pixel_mm: Option<f64>) -> io::Result<Vec<u8>> {
    png_in_bands(size, Channels::of(rgba), pixel_mm, |take| take(rgba))
}

/// As [`png()`], from the bands of whole rows that `paint` hands to its argument, so that a huge
/// picture is never held at once.
pub fn png_in_bands(
    size: UVec2,
    channels: Channels,
    pixel_mm: Option<f64>,
    paint: impl FnOnce(&mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()>,
) -> io::Result<Vec<u8>> {
    type Pick = fn(&[[u8; 4]], &mut Vec<u8>);
    let (color, pick): (ColorType, Pick) = match (channels.color, channels.alpha) {
        (false, false) => (ColorType::Grayscale, |row, to| {
            to.extend(row.iter().map(|p| p[0]))
        }),
        (false, true) => (ColorType::GrayscaleAlpha, |row, to| {
            to.extend(row.iter().flat_map(|p| [p[0], p[3]]));
        }),
        (true, false) => (ColorType::Rgb, |row, to| {
            to.extend(row.iter().flat_map(|p| [p[0], p[1], p[2]]));
        }),
        (true, true) => (ColorType::Rgba, |row, to| to.extend(row.as_flattened())),
    };
    let mut file = Vec::new();
    let mut encoder = encoder(&mut file, size, color, BitDepth::Eight);
    encoder.set_pixel_dims(pixel_mm.map(|mm| PixelDimensions {
        xppu: (1e3 / mm).round() as u32,
        yppu: (1e3 / mm).round() as u32,
        unit: Unit::Meter,
    }));
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    let mut samples = Vec::new();
    paint(&mut |band| {
        for row in band.as_chunks().0.chunks(size.x as usize) {
            samples.clear();
            pick(row, &mut samples);
            stream.write_all(&samples)?;
        }
        Ok(())
    })?;
    stream.finish()?;
    writer.finish()?;
    Ok(file)
}

/// One big-endian 16-bit value for each pixel.
pub fn png_16(size: UVec2, values: &[[u8; 2]]) -> io::Result<Vec<u8>> {
    whole(
        size,
        ColorType::Grayscale,
        BitDepth::Sixteen,
        values.as_flattened(),
    )
}

pub fn png_rgb(size: UVec2, pixels: &[[u8; 3]]) -> io::Result<Vec<u8>> {
    whole(size, ColorType::Rgb, BitDepth::Eight, pixels.as_flattened())
}

fn whole(size: UVec2, color: ColorType, depth: BitDepth, samples: &[u8]) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut writer = encoder(&mut file, size, color, depth).write_header()?;
    writer.write_image_data(samples)?;
    writer.finish()?;
    Ok(file)
}

pub(super) fn encoder<W: Write>(
    file: W,
    size: UVec2,
    color: ColorType,
    depth: BitDepth,
) -> Encoder<'static, W> {
    let mut encoder = Encoder::new(file, size.x, size.y);
    encoder.set_color(color);
    encoder.set_depth(depth);
    // Most of a drawing is paper, which this filter turns into the runs of zeros that the fast
    // deflater is made for.
    encoder.set_compression(Compression::Fast);
    encoder.set_filter(Filter::Up);
    encoder
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_keeps_only_the_channels_that_it_uses() {
        for (pixel, expected) in [
            ([9, 9, 9, 255], &[255, 9][..]),
            ([9, 9, 9, 7], &[255, 255, 9, 7]),
            ([9, 9, 8, 255], &[255, 255, 255, 9, 9, 8]),
            ([8, 9, 9, 7], &[255, 255, 255, 255, 8, 9, 9, 7]),
        ] {
            let file = png(UVec2::new(1, 2), &[[255; 4], pixel].concat(), None).unwrap();
            let mut reader = png::Decoder::new(io::Cursor::new(file))
                .read_info()
                .unwrap();
            let mut samples = vec![0; reader.output_buffer_size().unwrap()];
            reader.next_frame(&mut samples).unwrap();
            assert_eq!(samples, expected);
        }
    }
}
