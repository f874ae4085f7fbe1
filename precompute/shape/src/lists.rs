//! A list of neighbours for each vertex or node, and a walk along sixteen of them at once.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use crate::lanes::{Ids, LANES, Mask, gather_with};

/// A walk reads this many items of each list at a time.
pub const READ_AHEAD: usize = 8;

/// Lists, end to end.
#[derive(Clone, Copy)]
pub struct Lists<'a> {
    /// Where each list starts, and where the last one ends.
    pub starts: &'a [u32],
    /// A walk needs [`READ_AHEAD`] more after the last list.
    pub items: &'a [u32],
}

impl<'a> Lists<'a> {
    #[inline]
    pub fn get(&self, list: u32) -> &'a [u32] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }

    /// The first item of each of these lists, then the second, and so on. A list that has ended
    /// gives its own number.
    #[inline(always)]
    pub fn walk<S: Simd>(&self, simd: S, lists: &Ids) -> Walk<'a, S> {
        let [mut starts, mut ends] = [[0; LANES]; 2];
        for lane in 0..LANES {
            ends[lane] = self.starts[lists[lane] as usize + 1];
            starts[lane] = self.starts[lists[lane] as usize];
        }
        let (starts, ends) = (u32x16::simd_from(simd, starts), ends.simd_into(simd));
        Walk {
            items: bytemuck::cast_slice(self.items),
            lists: (*lists).simd_into(simd),
            starts,
            ends,
            step: 0,
            steps: (ends - starts).reduce_max(),
            ahead: [[0; LANES]; READ_AHEAD],
        }
    }
}

pub struct Walk<'a, S: Simd> {
    /// As floats, which is what [`gather_with`] moves.
    items: &'a [f32],
    lists: u32x16<S>,
    starts: u32x16<S>,
    ends: u32x16<S>,
    step: u32,
    steps: u32,
    ahead: [Ids; READ_AHEAD],
}

impl<S: Simd> Walk<'_, S> {
    #[inline(always)]
    pub fn step(&mut self) -> Option<&Ids> {
        if self.step == self.steps {
            return None;
        }
        let index = self.step as usize % READ_AHEAD;
        if index == 0 {
            self.read_ahead();
        }
        self.step += 1;
        Some(&self.ahead[index])
    }

    #[inline(always)]
    pub fn into_steps(mut self) -> Vec<Ids> {
        let mut steps = Vec::with_capacity(self.steps as usize);
        while let Some(items) = self.step() {
            steps.push(*items);
        }
        steps
    }

    /// The lanes in which the latest step gave an item.
    #[inline(always)]
    pub fn unfinished(&self) -> Mask<S> {
        (self.starts + self.step).simd_le(self.ends)
    }

    #[inline(always)]
    fn read_ahead(&mut self) {
        let (places, items) = ((self.starts + self.step).min(self.ends), self.items);
        let columns = gather_with::<S, READ_AHEAD>(
            places.simd,
            #[inline(always)]
            |lane| items[places[lane] as usize..].first_chunk().unwrap(),
        );
        for (index, ahead) in self.ahead.iter_mut().enumerate() {
            let is_item = (places + index as u32).simd_lt(self.ends);
            *ahead = *is_item.select(columns[index].to_bits(), self.lists);
        }
    }
}
