//! What the host and the real-time passes share.
//!
//! A point on the page is (x, y, closeness): pixels, and a depth that is 1 at the near plane, 0 on
//! empty paper, and linear across a triangle. Clip space is that times w.

use drypoint_cache::{Cluster, Face, Jet, LineKind, LinePoint, Polyline};
use drypoint_lines::{CurveId, CurveSource};
use glam::{UVec2, UVec4, Vec2, Vec4};

crate::shared! {
    constants {
        CONTOUR: u32 = LineKind::Contour as u32;
        CREASE: u32 = LineKind::Crease as u32;
        BORDER: u32 = LineKind::Border as u32;
        INTERSECTION: u32 = LineKind::Intersection as u32;
        WIRE: u32 = LineKind::Wire as u32;
        TANGENT: u32 = LineKind::Tangent as u32;
        SUGGESTIVE: u32 = LineKind::Suggestive as u32;
        RIDGE: u32 = LineKind::Ridge as u32;
        VALLEY: u32 = LineKind::Valley as u32;
        APPARENT_RIDGE: u32 = LineKind::ApparentRidge as u32;
        SUGGESTIVE_HIGHLIGHT: u32 = LineKind::SuggestiveHighlight as u32;
        PRINCIPAL_HIGHLIGHT: u32 = LineKind::PrincipalHighlight as u32;
        DEMARCATING: u32 = LineKind::Demarcating as u32;
        HATCH: u32 = LineKind::Hatch as u32;
        /// The curvature families that are found anew in each frame.
        VIEW_CURVATURE_KINDS: u32 = 1 << SUGGESTIVE | 1 << APPARENT_RIDGE | 1 << SUGGESTIVE_HIGHLIGHT | 1 << PRINCIPAL_HIGHLIGHT | 1 << DEMARCATING;
        CURVATURE_KINDS: u32 = drypoint_cache::LineKinds::CURVATURE.0;

        FACE_SHARP_EDGE: u32 = Face::SHARP_EDGE as u32;
        FACE_FACETED: u32 = Face::FACETED as u32;
        CLUSTER_FACES: u32 = Cluster::MOST_FACES as u32;
        CLUSTER_CLOSED: u32 = Cluster::CLOSED;
        CLUSTER_HAS_SMOOTH: u32 = Cluster::HAS_SMOOTH;
        CLUSTER_HAS_FACETED: u32 = Cluster::HAS_FACETED;
        REFERENCE_X: f32 = Jet::REFERENCE.x;
        REFERENCE_Y: f32 = Jet::REFERENCE.y;
        REFERENCE_Z: f32 = Jet::REFERENCE.z;
        MIDDLE_TURN: f32 = Jet::MIDDLE_TURN;
        PEAK_WORTH: f32 = Jet::PEAK_WORTH;
        /// A line fades in over this share of the threshold, to either side of it.
        FADE: f32 = 0.12;
        /// A line that is under way goes on down to this share of the threshold.
        HYSTERESIS: f32 = 0.55;
        /// A faint curvature line must be long, while a sharp one, such as an eyelid, may be short.
        /// These are shares of the least length: for a line on the threshold, and for one whose
        /// importance is `SHARP` above it.
        FAINT_LENGTH: f32 = 2.2;
        SHARP_LENGTH: f32 = 0.6;
        SHARP: f32 = 0.28;
        /// The most by which an oblique view strengthens a ridge.
        MOST_FORESHORTENING: f32 = 3.0;
        PEAK_NOISE: f32 = Jet::PEAK_NOISE;
        NONE: u32 = u32::MAX;
        /// Of a smooth contour, before eq. 4's emphasis. With no step in depth it is only a bump, and
        /// ranks with other lines.
        CONTOUR_IMPORTANCE: f32 = 0.55;
        /// The width of a tapered stroke's tip, as a share of the stroke's.
        TIP_WIDTH: f32 = 0.3;
        /// Lengths along curves are counted in this many parts of a pixel: sums of whole numbers are
        /// the same in any order.
        ARC_SCALE: f32 = 16.0;
        /// An instance's index times this parts the names of its curves from those of its twins.
        INSTANCE_NAMES: u32 = 0x85eb_ca77;
        /// The ids from this one on are of curves that are found anew in each view.
        FIRST_VIEW_CURVE: u32 = CurveId::new(CurveSource::View, 0).0;

        BIND_UNIFORMS: u32 = 0;
        BIND_VERTICES: u32 = 1;
        BIND_FACES: u32 = 2;
        BIND_TWINS: u32 = 3;
        BIND_CLUSTERS: u32 = 4;
        BIND_CURVATURE: u32 = 5;
        BIND_SALIENCY: u32 = 6;
        BIND_COLORS: u32 = 7;
        BIND_MATERIALS: u32 = 8;
        BIND_LINE_POINTS: u32 = 9;
        BIND_POLYLINES: u32 = 10;
        /// The bindings before this one, but for the frame's, are texel buffers. The rest are storage.
        BIND_INSTANCES: u32 = 11;
        BIND_BATCHES: u32 = 12;
        BIND_HIDDEN: u32 = 13;
        BIND_VISIBLE_CLUSTERS: u32 = 14;
        BIND_BANDS: u32 = 15;
        BIND_CANDIDATES: u32 = 16;
        BIND_SEGMENTS: u32 = 17;
        BIND_RUNS: u32 = 18;
        BIND_CURVES: u32 = 19;
        BIND_SAMPLES: u32 = 20;
        BIND_DEPTH: u32 = 21;
        BIND_BUCKETS: u32 = 22;
        BIND_CANDIDATE_SAMPLES: u32 = 23;
        BIND_VALUES: u32 = 24;
        BIND_DENSITY: u32 = 25;
        BIND_IMPORTANCE: u32 = 26;
        /// From here they are not fetched as texels.
        BIND_PICTURE: u32 = 27;
        BIND_GROUND: u32 = 28;
        BIND_DRAWS: u32 = 29;
        BIND_QUEUES: u32 = 30;
        BINDINGS: u32 = 31;
        /// Added to a storage binding: the same buffer, to read as texels.
        AS_TEXELS: u32 = BINDINGS - BIND_INSTANCES;

        /// Clusters to draw into the depth buffer.
        QUEUE_DEPTH: u32 = 0;
        /// Clusters to search for contours along edges; for smooth contours alone; and for those and
        /// the view-dependent curvature lines.
        QUEUE_EDGES: u32 = 1;
        QUEUE_CONTOURS: u32 = 2;
        QUEUE_CURVED: u32 = 3;
        /// Rows of large triangles. The queues before this one hold clusters.
        QUEUE_BANDS: u32 = 4;
        /// Faces that hold a view-dependent line.
        QUEUE_CANDIDATES: u32 = 5;
        QUEUE_SEGMENTS: u32 = 6;
        QUEUE_SAMPLES: u32 = 7;
        /// The samples that may get ink.
        QUEUE_CANDIDATE_SAMPLES: u32 = 8;
        /// One for each round of pointer jumping. A round with nothing to do has no workgroups.
        QUEUE_ROUNDS: u32 = 9;
        /// A round joins so many runs into one. A walk round a loop ends within four laps, so the most
        /// rounds serve a curve of more segments than a buffer holds.
        RUNS_A_ROUND: u32 = 16;
        ROUNDS: u32 = 7;
        QUEUES: u32 = QUEUE_ROUNDS + ROUNDS + 1;

        /// Items to a workgroup, where each thread takes one.
        GROUP: u32 = 64;
        /// Workgroups to a row of a dispatch; only 65,535 are guaranteed.
        GROUPS_ACROSS: u32 = 4096;
        /// The cells of the density buffer that one thread filters.
        FILTER_ROWS: u32 = 8;
        /// The words of an indexed draw's arguments.
        DRAW_WORDS: u32 = 5;
        /// The pixels in a unit of [`Queue::area`].
        AREA_UNIT: u32 = 4096;
        /// The most line points in a [`Batch`].
        BATCH_POINTS: u32 = 128;
        /// Values of each sample, in arrays of their own since passes scan them along the curve.
        VALUE_ARRAYS: u32 = 5;
        /// Buckets of the hash table of ends, to each segment that there is room for.
        BUCKETS: u32 = 4;
        /// The importance buffers, which are the four channels of one image.
        DIRECTIONS: u32 = 4;

        /// The backs of its closed shells cannot show: the eye is outside it, the near plane does not
        /// cut it, and it does not pass through itself.
        INSTANCE_HIDES_BACKS: u32 = 1;
        INSTANCE_MIRRORED: u32 = 2;
        INSTANCE_HAS_SHAPE: u32 = 4;
        /// Its contours follow the mesh's edges, even on smooth faces.
        INSTANCE_FOLLOWS_EDGES: u32 = 8;
        /// It hides its backs, and all its shells are closed.
        INSTANCE_IS_SOLID: u32 = 16;
        /// It is transparent, and stays out of the depth buffer.
        INSTANCE_HIDES_NOTHING: u32 = 32;

        /// What a pipeline is built for: the frame has a depth buffer; vertex colours weight its lines.
        WITH_DEPTH: u32 = 1;
        WITH_PAINT: u32 = 2;

        /// The low bits of `flags` are the line's kind.
        KIND_BITS: u32 = 0xff;
        /// The line is a real edge, with corners that must stay sharp and ends that do not taper.
        LINE_HARD: u32 = 1 << 8;
        /// The surface may end at the line, as the eye sees it.
        LINE_OCCLUDES: u32 = 1 << 9;
        LINE_CLOSED: u32 = 1 << 10;
        LINE_OUTLINE: u32 = 1 << 11;
        /// There is a step in depth across the line.
        LINE_EMPHASISED: u32 = 1 << 12;
        LINE_VISIBLE: u32 = 1 << 13;
        /// The line lies on the mesh's edges, so depth can judge it closely.
        LINE_EXACT: u32 = 1 << 14;

        SHOW_DRAWING: u32 = 0;
        SHOW_SHADED: u32 = 1;
        SHOW_COLOR: u32 = 2;
        SHOW_SALIENCY: u32 = 3;
        SHOW_CURVATURE: u32 = 4;
        SHOW_DEPTH: u32 = 5;
        SHOW_DENSITY: u32 = 6;
        SHOW_IMPORTANCE: u32 = 7;
    }

    stored {
        Cluster { centre, radius, axis, cos_spread, first_face, face_count, flags }
        LinePoint { position, importance, normals, edge, polyline }
        Polyline { first_point, point_count, kinds, length }
    }

    /// What every pass of a frame reads.
    struct Uniforms {
        /// By kind of line, for as many as a set of kinds can hold.
        weights: [Vec4; 8],
        /// A point on the page, the radius of full importance round it, and how much is lost outside.
        focus: Vec4,
        /// The first and the last pixel of the box in which lines may lie, with bare paper round them.
        window: UVec4,
        size: UVec2,
        /// The grids cover that box alone. These are their first cells, and how many they have.
        density_origin: UVec2,
        density_size: UVec2,
        importance_origin: UVec2,
        importance_size: UVec2,
        /// One pixel's worth of depth at closeness c is `x c + y`.
        depth_unit: Vec2,
        /// The step in depth that gets full emphasis, at closeness c, is `x c² + y`.
        emphasis_unit: Vec2,
        /// The closeness of the far and the near side of the model's box.
        closeness_range: Vec2,
        padding: Vec2,
        /// Pixels to the unit in which settings are measured: 1 in a picture 1080 high.
        unit: f32,
        /// Pixels between samples along a curve.
        spacing: f32,
        density_cell: f32,
        importance_cell: f32,
        /// α s and β of eq. 5.
        pen: f32,
        crowding: f32,
        /// α of eq. 4.
        emphasis: f32,
        outline_weight: f32,
        /// Pixels within which a line suppresses a parallel one.
        reach: f32,
        threshold: f32,
        least_length: f32,
        taper: f32,
        painted: f32,
        kinds: u32,
        flat_contours: u32,
        eliminate: u32,
        show: u32,
        instances: u32,
        /// Clusters, counting every instance.
        placements: u32,
        batches: u32,
        band_capacity: u32,
        candidate_capacity: u32,
        segment_capacity: u32,
        sample_capacity: u32,
        /// The most by which a surface strays from its full mesh, in pixels.
        reduction_error: f32,
        /// A factor on the height of a large triangle's bands. It is 1 unless they overflow a binding.
        band_scale: u32,
        /// Shorter segments are dropped, in pixels. It is 0 unless they overflow a binding.
        least_segment: f32,
        spare_0: u32,
        spare_1: UVec2,
    }

    struct Instance {
        to_clip: [Vec4; 4],
        /// In the part's coordinates: the eye, or with w = 0 the direction towards it.
        eye: Vec4,
        /// In the part's coordinates: the direction towards the light, and in w how far its lines
        /// follow that, from 0 to 1.
        light: Vec4,
        first_vertex: u32,
        first_face: u32,
        /// The first [`drypoint_cache::Curvature`] of the two levels.
        first_jets: UVec2,
        first_saliency: u32,
        /// [`NONE`] where the part has no vertex colours.
        first_color: u32,
        first_material: u32,
        flags: u32,
        /// The share of the wider level.
        blend: f32,
        /// Pixels to one unit of the part, at w = 1.
        scale: f32,
        weight: f32,
        /// How far the part's own scale lets curvature lines through, from 0 to 1.
        shape_weight: f32,
        /// Of the blend, in the part's coordinates.
        sigma: f32,
        /// Factors on the turn of its curvature lines: of ridges, and of the others.
        ridge_gain: f32,
        gain: f32,
        /// Pixels to one unit of the part, were the whole model to fill a 1080p picture.
        usual_scale: f32,
        first_cluster: u32,
        /// How many clusters the instances before it have.
        first_placement: u32,
        padding_0: u32,
        padding_1: u32,
    }

    /// A run of cached line points, placed by one instance.
    struct Batch {
        instance: u32,
        first_point: u32,
        point_count: u32,
        /// Added to each point's polyline.
        first_polyline: u32,
        /// Added to it to give the curve's id.
        first_curve: u32,
        weight: f32,
        /// The greatest importance on any of its polylines.
        peak: f32,
        padding: u32,
    }

    /// A list that shaders append to, with the arguments to dispatch or draw it.
    struct Queue {
        groups: UVec4,
        vertices: u32,
        /// What was asked for. Past the list's capacity the frame is void, and is drawn again.
        count: u32,
        first_vertex: u32,
        first_instance: u32,
        /// Of the bands: no less than they cover, in [`AREA_UNIT`]s.
        area: u32,
        spare: u32,
        padding: UVec2,
    }

    /// One of the submissions among which a pass is dealt out.
    struct Slice {
        index: u32,
        count: u32,
        /// What a slice of the bands may cover, in [`AREA_UNIT`]s.
        most_area: u32,
        padding: u32,
    }

    struct Segment {
        /// Points on the page, with their importance.
        start: Vec4,
        end: Vec4,
        /// Ends that meet have one key: a hash of the mesh edge or vertex that they lie on.
        keys: UVec2,
        /// For each end, the next end in its bucket.
        links: UVec2,
        instance: u32,
        face: u32,
        flags: u32,
        /// The surface's slope in depth, in pixels a pixel, as two half floats.
        slope: u32,
        /// The id of its cached polyline, or [`FIRST_VIEW_CURVE`].
        curve: u32,
        /// As [`Curve::model_length`].
        model_length: f32,
        /// Its length, by [`ARC_SCALE`].
        arc: u32,
        /// A name that does not depend on the order of appending.
        identity: u32,
    }

    /// Linking stores it at the index of the segment that begins it.
    struct Curve {
        first_sample: u32,
        /// One fewer than its samples.
        steps: u32,
        arc: u32,
        /// Importance times length, of what passes the threshold. For a hard line, the length over
        /// which it hides something instead, with the outline counting much more.
        mass: u32,
        instance: u32,
        /// A [`CurveId`].
        id: u32,
        /// The length of a cached polyline at the instance's usual scale, which no camera changes.
        model_length: f32,
        /// It is hashed to settle ties. Edges that run on into each other share it, so that none
        /// suppresses the next.
        name: u32,
    }

    /// Curves are resampled evenly, each into a run of these.
    struct Sample {
        /// The point on the page as found, with its importance.
        found: Vec4,
        /// The point after smoothing.
        position: Vec2,
        /// A unit normal on the page.
        across: Vec2,
        /// As [`Segment::slope`].
        slope: u32,
        curve: u32,
        /// How many samples of the curve lie before and after this one.
        before: u32,
        after: u32,
        flags: u32,
        /// The importance after smoothing.
        importance: f32,
        /// The verdict, from 0 to 1.
        kept: f32,
        width: f32,
        /// A factor on the width of the real-time ink, which tapers its ends and fades it in.
        taper: f32,
        face: u32,
        /// The rank and name with which it claims cells of the importance buffers.
        claim: u32,
        /// Its direction, from 0 to [`DIRECTIONS`] in half a turn.
        bearing: f32,
        /// The step in depth across its line. A step of 1 gets the full emphasis.
        step: f32,
        /// Of its surface, packed.
        normal: u32,
        /// From -1 where that surface faces the light to 1 where it is turned away.
        shade: f32,
        padding: u32,
    }
}
