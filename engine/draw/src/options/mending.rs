use super::options;

options! {
    /// The options that change what is cached. The commands that draw nothing take them too.
    #[derive(Copy)]
    pub struct MendingOptions under "Drawing" {
        /// Faces that meet at more than this angle make a crease, whatever the file's normals say
        /// [default: 30, or the file's normals]
        crease_angle: Option<f32> = None, "DEG" in 0.0..=180.0;
    }
}
