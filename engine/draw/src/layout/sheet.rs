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

/// The room that a view takes.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub size: DVec2,
    /// For its annotation: to the left and above, and to the right and below.
    pub margins: [DVec2; 2],
}

impl Arrangement {
    /// Views that each have a page to themselves.
    pub fn stack(views: &[Footprint]) -> Self {
        Self {
            size: views
                .iter()
                .map(|view| view.size)
                .fold(DVec2::ZERO, DVec2::max),
            middles: vec![DVec2::ZERO; views.len()],
        }
    }

    pub fn sheet(cells: &[IVec2], views: &[Footprint]) -> Self {
        let gap = GAP * Self::stack(views).size.max_element();
        let [(width, xs), (height, ys)] = [0, 1].map(|axis| {
            // How far each column's views reach from its middle, and their annotation to either
            // side; and likewise for rows.
            let mut tracks: BTreeMap<i32, [f64; 3]> = BTreeMap::new();
            for (cell, view) in cells.iter().zip(views) {
                let (track, half) = (tracks.entry(cell[axis]).or_default(), view.size[axis] / 2.0);
                let margins = [0.0, view.margins[0][axis], view.margins[1][axis]];
                *track = [0, 1, 2].map(|k| track[k].max(half + margins[k]));
            }
            let (mut middles, mut free_from, mut end) = (BTreeMap::new(), 0.0, 0f64);
            for (index, [half, before, after]) in tracks {
                let middle = (end + before).max(free_from + half);
                (free_from, end) = (middle + half + gap, middle + after);
                middles.insert(index, middle);
            }
            (end, middles)
        });
        let size = DVec2::new(width, height);
        let middle = |cell: &IVec2| DVec2::new(xs[&cell.x], ys[&cell.y]) - size / 2.0;
        Self {
            size,
            middles: cells.iter().map(middle).collect(),
        }
    }
}

/// Each view's column and row. A view that has no place of its own in the projection, or no
/// direction, takes a free cell, or one in a new column; with `grows_down`, in a new row.
pub fn cells(sheet: Sheet, views: &[Option<NamedView>], grows_down: bool) -> Vec<IVec2> {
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
        let own = fixed.iter().find(|(named, _)| Some(*named) == *view);
        let own = own.map(|(_, cell)| *cell);
        cells.push(own.filter(|_| !cells.contains(&own)));
    }
    // A second elevation, such as a section, stays level with the front view.
    for (index, view) in views.iter().enumerate() {
        let is_elevation = view.is_some_and(|own| own.elevation == 0.0 && own.is_orthographic());
        if cells[index].is_none() && is_elevation && !grows_down {
            let mut row = (1..).map(|x| Some(IVec2::X * x));
            cells[index] = row.find(|cell| !cells.contains(cell)).flatten();
        }
    }
    let turned = |cell: IVec2| {
        if grows_down {
            IVec2::new(cell.y, cell.x)
        } else {
            cell
        }
    };
    let taken = cells.iter().flatten().copied().map(turned);
    let low = taken.clone().reduce(IVec2::min).unwrap_or_default();
    let high = taken.reduce(IVec2::max).unwrap_or_default();
    let all = (low.x..).flat_map(|x| (low.y..=high.y).map(move |y| turned(IVec2::new(x, y))));
    let mut free = all.filter(|&cell| !cells.contains(&Some(cell)));
    cells
        .iter()
        .filter_map(|cell| cell.or_else(|| free.next()))
        .collect()
}
