//! The orthographic views of an engineering drawing, each in line with its neighbours.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2};

use crate::NamedView;
use crate::options::Sheet;

/// The space between views, as a share of the largest view's longer side.
const GAP: f64 = 0.15;

/// Views laid out together, in the file's units, y down.
pub struct Arrangement {
    pub size: DVec2,
    /// Of each view, from the middle of the whole.
    pub middles: Vec<DVec2>,
}

impl Arrangement {
    /// Views that each have a page to themselves.
    pub fn stack(sizes: &[DVec2]) -> Self {
        Self {
            size: sizes.iter().copied().fold(DVec2::ZERO, DVec2::max),
            middles: vec![DVec2::ZERO; sizes.len()],
        }
    }

    pub fn sheet(sheet: Sheet, views: &[NamedView], sizes: &[DVec2], least_gap: f64) -> Self {
        let cells = cells(sheet, views);
        let gap = least_gap.max(GAP * Self::stack(sizes).size.max_element());
        let [(width, xs), (height, ys)] = [0, 1].map(|axis| {
            // Each column's width, then its middle; and likewise for rows.
            let mut tracks: BTreeMap<i32, f64> = BTreeMap::new();
            for (cell, size) in cells.iter().zip(sizes) {
                let track = tracks.entry(cell[axis]).or_default();
                *track = track.max(size[axis]);
            }
            let mut end = -gap;
            for track in tracks.values_mut() {
                end += gap + *track;
                *track = end - *track / 2.0;
            }
            (end, tracks)
        });
        let size = DVec2::new(width, height);
        let middle = |cell: &IVec2| DVec2::new(xs[&cell.x], ys[&cell.y]) - size / 2.0;
        Self {
            size,
            middles: cells.iter().map(middle).collect(),
        }
    }
}

/// Each view's column and row. Pictorial views take the free cells, or new columns.
fn cells(sheet: Sheet, views: &[NamedView]) -> Vec<IVec2> {
    let turn = if sheet == Sheet::ThirdAngle { 1 } else { -1 };
    let fixed = [
        (NamedView::FRONT, IVec2::ZERO),
        (NamedView::RIGHT, IVec2::X * turn),
        (NamedView::LEFT, IVec2::NEG_X * turn),
        (NamedView::TOP, IVec2::NEG_Y * turn),
        (NamedView::BOTTOM, IVec2::Y * turn),
        (NamedView::BACK, IVec2::X * 2),
    ];
    let mut cells: Vec<Option<IVec2>> = Vec::new();
    for view in views {
        let own = fixed
            .iter()
            .find(|(named, _)| named == view)
            .map(|(_, cell)| *cell);
        cells.push(own.filter(|_| !cells.contains(&own)));
    }
    let taken = cells.iter().flatten().copied();
    let low = taken.clone().reduce(IVec2::min).unwrap_or_default();
    let high = taken.reduce(IVec2::max).unwrap_or_default();
    let all = (low.x..).flat_map(|x| (low.y..=high.y).map(move |y| IVec2::new(x, y)));
    let mut free = all.filter(|&cell| !cells.contains(&Some(cell)));
    cells
        .iter()
        .filter_map(|cell| cell.or_else(|| free.next()))
        .collect()
}
