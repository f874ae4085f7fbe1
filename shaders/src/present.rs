//! What the window shares with `present.comp`.

use glam::UVec2;

crate::shared! {
    constants {
        PRESENT_GROUP: u32 = 64;
    }

    struct Presentation {
        size: UVec2,
        /// 1 if the window takes blue first.
        is_bgra: u32,
        unused: u32,
    }
}
