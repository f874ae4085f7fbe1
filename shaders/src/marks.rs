//! What the mark pass shares with `marks.comp`.

use glam::{UVec2, Vec2};

crate::shared! {
    constants {
        /// Pixels along the side of a tile, which one workgroup draws.
        MARK_TILE: u32 = 8;
        MEDIUM_THICK: u32 = 0;
        MEDIUM_WET: u32 = 1;
        MEDIUM_DRY: u32 = 2;
    }

    /// A piece of a stroke's strip, about its middle line. Each pair is for its two ends.
    struct StripSegment {
        /// In pixels of the whole drawing.
        start: Vec2,
        end: Vec2,
        radii: Vec2,
        /// Pixels along the stroke.
        along: Vec2,
        /// RGBA8.
        colors: UVec2,
        strip: u32,
        unused: u32,
    }

    /// What a stroke's segments have in common.
    struct Strip {
        /// Where along the stroke its ends are cut square; far outside it for round caps.
        cuts: Vec2,
        /// From pixels along the stroke to repeats of the texture: a factor, then an offset.
        mapping: Vec2,
        /// Zero with no texture.
        texture_size: UVec2,
        first_texel: u32,
        /// 1 if the texture repeats, 0 if it spans the stroke.
        repeats: u32,
        medium: u32,
        grain: f32,
    }

    /// A tile that some stroke touches.
    struct MarkTile {
        /// Its top left pixel, in the block.
        corner: UVec2,
        /// The first of its entries, and the one past its last.
        entries: UVec2,
    }

    /// The part of the drawing that the pixel buffer holds.
    struct MarkBlock {
        origin: UVec2,
        size: UVec2,
        /// The paper's tooth is a square of this side, first among the texels.
        tooth_side: u32,
        tile_count: u32,
    }
}
