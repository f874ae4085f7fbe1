use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// The vertical angle in degrees.
    Perspective { fov: f64 },
    /// The height of the view in the file's units.
    Parallel { height: f64 },
}

/// A camera as the user gives it, in the file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    pub target: DVec3,
    pub up: DVec3,
    pub projection: Projection,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CameraError {
    #[error("the camera's eye, target and up must be finite numbers")]
    NotFinite,
    #[error("the eye is at the target, so the camera looks nowhere")]
    EyeAtTarget,
    #[error("the up direction is zero or lies along the line of sight; give another with --up")]
    UpAlongView,
    #[error("the field of view must lie between 0 and 180 degrees")]
    FieldOfView,
    #[error("the height of a parallel view must be a positive number")]
    Height,
    #[error("the picture must be at least one pixel wide and high")]
    Size,
}

/// A checked camera with a picture size. View space has x to the right, y down and z forward
/// from the eye, in the file's units. Pixels have their origin at the top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub size: UVec2,
    /// From the file's directions to view space.
    pub rotation: DMat3,
    /// Pixels to one unit: at depth 1 in perspective, at any depth in a parallel view.
    pub focal: f64,
    /// The pixel that the line of sight passes through. A tile of a larger picture moves it.
    pub centre: DVec2,
    /// The depths of the camera's own near and far planes. Nothing outside them is drawn or hides.
    pub clip: [f64; 2],
}

impl View {
    pub const NO_CLIP: [f64; 2] = [0.0, f64::INFINITY];

    /// The same view in pixels `factor` times finer.
    pub fn resampled(&self, factor: f64) -> Self {
        let size = self.size.as_dvec2() * factor;
        Self {
            size: size.round().max(DVec2::ONE).as_uvec2(),
            focal: self.focal * factor,
            centre: self.centre * factor,
            ..*self
        }
    }

    pub fn new(camera: Camera, size: UVec2) -> Result<Self, CameraError> {
        if !(camera.eye.is_finite() && camera.target.is_finite() && camera.up.is_finite()) {
            return Err(CameraError::NotFinite);
        }
        if size.min_element() == 0 {
            return Err(CameraError::Size);
        }
        let forward = (camera.target - camera.eye)
            .try_normalize()
            .ok_or(CameraError::EyeAtTarget)?;
        let right = forward.cross(camera.up.normalize_or_zero());
        if right.length() < 1e-9 {
            return Err(CameraError::UpAlongView);
        }
        let right = right.normalize();
        let height = match camera.projection {
            Projection::Perspective { fov } if fov > 0.0 && fov < 180.0 => {
                2.0 * (fov.to_radians() / 2.0).tan()
            }
            Projection::Perspective { .. } => return Err(CameraError::FieldOfView),
            Projection::Parallel { height } if height > 0.0 && height.is_finite() => height,
            Projection::Parallel { .. } => return Err(CameraError::Height),
        };
        Ok(Self {
            camera,
            size,
            rotation: DMat3::from_cols(right, forward.cross(right), forward).transpose(),
            focal: f64::from(size.y) / height,
            centre: size.as_dvec2() / 2.0,
            clip: Self::NO_CLIP,
        })
    }

    #[inline]
    pub fn is_perspective(&self) -> bool {
        matches!(self.camera.projection, Projection::Perspective { .. })
    }

    /// From the file's coordinates to view space.
    #[inline]
    pub fn to_view(&self, point: DVec3) -> DVec3 {
        self.rotation * (point - self.camera.eye)
    }

    /// From a part's coordinates to view space. The eye is taken off first, so that survey
    /// coordinates lose nothing.
    pub fn part_to_view(&self, transform: &DAffine3) -> DAffine3 {
        DAffine3 {
            matrix3: self.rotation * transform.matrix3,
            translation: self.to_view(transform.translation),
        }
    }

    /// The width of a pixel at `depth`, in the file's units.
    #[inline]
    pub fn pixel_size(&self, depth: f64) -> f64 {
        (if self.is_perspective() { depth } else { 1.0 }) / self.focal
    }

    /// From view space to pixels.
    #[inline]
    pub fn project(&self, point: DVec3) -> DVec2 {
        point.truncate() / self.pixel_size(point.z) + self.centre
    }

    /// From a pixel and a depth to view space.
    #[inline]
    pub fn lift(&self, pixel: DVec2, depth: f64) -> DVec3 {
        ((pixel - self.centre) * self.pixel_size(depth)).extend(depth)
    }

    /// From a pixel and a depth to the file's coordinates.
    #[inline]
    pub fn unproject(&self, pixel: DVec2, depth: f64) -> DVec3 {
        self.rotation.transpose() * self.lift(pixel, depth) + self.camera.eye
    }

    /// The depth before which nothing is drawn and nothing hides, for a model within `bounds`.
    pub fn near(&self, bounds: [DVec3; 2]) -> f64 {
        let to_target = self.camera.eye.distance(self.camera.target);
        (1e-4 * bounds[0].distance(bounds[1]).min(10.0 * to_target)).max(self.clip[0])
    }
}

/// Pixels to the unit in which styles and selection measure: 1 in a picture whose shorter side is
/// 1080, and in proportion in others. In a thumbnail it stops shrinking, or lines would fade away.
pub fn unit_of(size: UVec2) -> f32 {
    (size.min_element() as f32 / 1080.0).max(0.6)
}
