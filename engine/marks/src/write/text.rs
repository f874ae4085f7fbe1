use std::fmt;

use glam::Vec2;

use crate::Color;

/// The text of a file. Most of it is coordinates, which `fmt` would write ten times slower.
#[derive(Default)]
pub struct Text(pub Vec<u8>);

impl Text {
    #[inline]
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    /// What `write!` calls.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) {
        self.put(&fmt::format(arguments));
    }

    /// Rounded to `DECIMALS` places, with no trailing zeros and no exponent.
    #[inline]
    pub fn fixed<const DECIMALS: u32>(&mut self, value: f64) -> &mut Self {
        let unit = 10_u64.pow(DECIMALS);
        let scaled = (value.abs() * unit as f64 + 0.5) as i64 as u64;
        if value < 0.0 && scaled > 0 {
            self.0.push(b'-');
        }
        self.put(itoa::Buffer::new().format(scaled / unit));
        let (mut rest, mut place) = (scaled % unit, unit);
        if rest > 0 {
            self.0.push(b'.');
        }
        while rest > 0 {
            place /= 10;
            self.0.push(b'0' + (rest / place) as u8);
            rest %= place;
        }
        self
    }

    /// To a hundredth of a pixel.
    #[inline]
    pub fn number(&mut self, value: f32) -> &mut Self {
        self.fixed::<2>(value.into())
    }

    #[inline]
    pub fn point(&mut self, point: Vec2) -> &mut Self {
        self.number(point.x).put(",").number(point.y)
    }

    /// As `#rrggbb`.
    pub fn color(&mut self, color: Color) -> &mut Self {
        self.put("#");
        color[..3]
            .iter()
            .fold(self, |text, &channel| text.hex(channel))
    }

    pub fn hex(&mut self, channel: f32) -> &mut Self {
        let byte = (channel * 255.0 + 0.5) as u8;
        self.0
            .extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
        self
    }

    /// Writes each item, with `separator` between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.put(separator);
            }
            write(self, item);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_plain() {
        let mut text = Text::default();
        text.list(
            " ",
            [0.0, -0.004, 1.05, -2.5, 9.999, 1e7, f32::NAN],
            |text, value| {
                text.number(value);
            },
        );
        assert_eq!(text.0, b"0 0 1.05 -2.5 10 10000000 0");
    }
}
