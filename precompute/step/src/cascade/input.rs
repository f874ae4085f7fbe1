//! The numbers of OpenCASCADE's binary format, which are little-endian, and its headings of text.

use glam::DVec3;

use crate::error::{Error, Result};

pub struct Input<'a>(pub &'a [u8]);

pub fn damaged(what: &str) -> Error {
    Error::new(None, format!("the shape is damaged: {what}"))
}

impl Input<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) =
            (self.0.split_first_chunk()).ok_or_else(|| damaged("it is cut short"))?;
        self.0 = rest;
        Ok(*bytes)
    }

    pub fn skip(&mut self, bytes: usize) -> Result<()> {
        self.0 = (self.0.get(bytes..)).ok_or_else(|| damaged("it is cut short"))?;
        Ok(())
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take::<1>()?[0])
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.byte()? != 0)
    }

    pub fn degree(&mut self) -> Result<usize> {
        Ok(u16::from_le_bytes(self.take()?).into())
    }

    pub fn integer(&mut self) -> Result<i32> {
        Ok(i32::from_le_bytes(self.take()?))
    }

    /// A count or an index. A negative one becomes too large to be either.
    pub fn number(&mut self) -> Result<usize> {
        Ok(self.integer()? as u32 as usize)
    }

    pub fn real(&mut self) -> Result<f64> {
        let real = f64::from_le_bytes(self.take()?);
        (real.is_finite().then_some(real)).ok_or_else(|| damaged("a number is not finite"))
    }

    pub fn pair(&mut self) -> Result<[f64; 2]> {
        Ok([self.real()?, self.real()?])
    }

    /// In a plane, z is 0.
    pub fn vector(&mut self, in_space: bool) -> Result<DVec3> {
        let [x, y] = self.pair()?;
        Ok(DVec3::new(x, y, if in_space { self.real()? } else { 0.0 }))
    }

    /// The next line that is not empty.
    pub fn line(&mut self) -> Result<&str> {
        let text = self.0.trim_ascii_start();
        let end = memchr::memchr(b'\n', text).ok_or_else(|| damaged("it is cut short"))?;
        self.0 = &text[end + 1..];
        str::from_utf8(&text[..end]).map_err(|_| damaged("a heading is not text"))
    }

    /// Room is taken only as items are read, so a wrong count costs no memory.
    pub fn list<T>(
        &mut self,
        count: usize,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }

    /// The items after a heading that gives their name and their count.
    pub fn table<T>(
        &mut self,
        name: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = self.line()?.strip_prefix(name);
        let count = count.and_then(|count| count.trim().parse().ok());
        self.list(
            count.ok_or_else(|| damaged(&format!("it has no {name}")))?,
            item,
        )
    }
}

/// Tables are numbered from 1.
pub fn entry<T>(table: &[T], number: usize) -> Result<&T> {
    (table.get(number.wrapping_sub(1))).ok_or_else(|| damaged("an index is out of range"))
}
