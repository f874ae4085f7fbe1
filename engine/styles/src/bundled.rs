//! The styles that come with drypoint: the files in `styles/`.

/// A style that needs no file.
#[derive(Clone, Copy, Debug)]
pub struct Bundled {
    pub name: &'static str,
    pub source: &'static str,
}

impl Bundled {
    /// The comment on its first line.
    pub fn summary(&self) -> &'static str {
        self.source
            .lines()
            .next()
            .unwrap_or("")
            .trim_start_matches('-')
            .trim()
    }
}

macro_rules! bundle {
    ($($name:literal)*) => {
        &[$(Bundled { name: $name, source: include_str!(concat!("../styles/", $name, ".luau")) }),*]
    };
}

/// In the order of their names.
pub fn bundled() -> &'static [Bundled] {
    bundle!(
        "angular" "ballpoint" "blueprint" "brush" "calligraphy" "chalk" "charcoal"
        "comic" "depth-groups" "diffusion" "emphasis" "engraving" "grille" "halo" "hatching"
        "indication" "ligne-claire" "marker" "material" "neon" "patent" "pencil" "pruning"
        "renaissance" "stipple" "stitch"
        "technical" "wash" "weighted" "woodcut" "x-ray"
    )
}
