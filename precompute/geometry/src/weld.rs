//! Finds equal positions, through a hash table that all threads fill at once.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3A;
use rayon::prelude::*;

use crate::{GRAIN, NONE};

/// For each position, the lowest index of one that equals it, or `NONE` if it is not finite.
/// Zeros must all have one sign.
pub fn first_equal(positions: &[Vec3A]) -> Vec<u32> {
    let size = (positions.len() * 3 / 2).next_power_of_two().max(2);
    let table: Vec<_> = (0..size).map(|_| AtomicU32::new(NONE)).collect();
    let insert = |(index, &position): (usize, &Vec3A)| {
        if !position.is_finite() {
            return NONE;
        }
        let mut slot = (hash(position) >> (64 - size.trailing_zeros())) as usize;
        loop {
            match table[slot].compare_exchange(NONE, index as u32, Relaxed, Relaxed) {
                Ok(_) => return slot as u32,
                Err(held) if positions[held as usize] == position => {
                    if held > index as u32 {
                        table[slot].fetch_min(index as u32, Relaxed);
                    }
                    return slot as u32;
                }
                Err(_) => slot = (slot + 1) & (size - 1),
            }
        }
    };
    let mut slots: Vec<u32> = positions
        .par_iter()
        .enumerate()
        .with_min_len(GRAIN)
        .map(insert)
        .collect();
    slots
        .par_iter_mut()
        .with_min_len(GRAIN)
        .filter(|slot| **slot != NONE)
        .for_each(|slot| {
            *slot = table[*slot as usize].load(Relaxed);
        });
    slots
}

fn hash(position: Vec3A) -> u64 {
    position
        .to_array()
        .iter()
        .fold(0, |mixed: u64, coordinate| {
            (mixed.rotate_left(29) ^ u64::from(coordinate.to_bits()))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
}
