use drypoint_cache::{HalfEdge, LineKinds, LinePoint, Lines, Part, Polyline};
use glam::Vec3;

/// A part's lines, gathered anew a segment at a time.
#[derive(Default)]
pub struct LinesBuilder {
    points: Vec<LinePoint>,
    polylines: Vec<Polyline>,
}

impl LinesBuilder {
    /// Adds the segment from `start` to `end`: to the last polyline if it `continues` that, else
    /// as a new one.
    pub fn push(&mut self, kinds: LineKinds, start: LinePoint, end: Vec3, continues: bool) {
        let joint = self.points.pop_if(|_| continues);
        if joint.is_none() {
            self.polylines.push(Polyline {
                first_point: self.points.len() as u32,
                point_count: 1,
                kinds,
                length: 0.0,
            });
        }
        let index = self.polylines.len() - 1;
        let start = LinePoint {
            polyline: index as u32,
            ..start
        };
        let end = LinePoint {
            position: end,
            edge: HalfEdge::NONE,
            ..start
        };
        self.points.extend([start, end]);
        self.polylines[index].point_count += 1;
        self.polylines[index].length += start.position.distance(end.position);
    }

    /// Moves the end of the last segment further along its line.
    pub fn lengthen(&mut self, end: Vec3) {
        if let Some((point, line)) = self.points.last_mut().zip(self.polylines.last_mut()) {
            line.length += point.position.distance(end);
            point.position = end;
        }
    }

    /// `part` with these lines for its own, and a key that says so.
    pub fn finish(self, part: &Part) -> Part {
        let mut part = part.clone();
        part.key = part
            .key
            .then("staged lines")
            .with(&self.points)
            .with(&self.polylines)
            .finish();
        part.geometry.lines = Lines {
            points: self.points.into(),
            polylines: self.polylines.into(),
            is_abandoned: false,
        };
        part
    }
}

/// Each segment's polyline, and the index of its first point.
pub fn segments(lines: &Lines) -> impl Iterator<Item = (&Polyline, usize)> {
    let polylines = lines.polylines.iter();
    polylines.flat_map(|line| line.points().skip(1).map(move |end| (line, end - 1)))
}
