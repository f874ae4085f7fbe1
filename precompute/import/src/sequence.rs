//! Numbered mesh files, one for each frame, as simulations write them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{Fault, ImportError, Parsed};
use crate::motion::{self, Frame, Kind, Motion, ScenePose};
use crate::{Moment, RawMesh, RawScene, SideFileObserver};

/// A file name with a place for a number: a run of `#`, or `%d` or `%04d` as C has it.
struct Pattern<'a> {
    before: &'a str,
    /// The least number of digits.
    width: usize,
    after: &'a str,
}

impl<'a> Pattern<'a> {
    /// A file that really has such a name is no pattern.
    fn of(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let hashes = || {
            let (head, after) = name.rsplit_once('#')?;
            let before = head.trim_end_matches('#');
            Some((before, head.len() - before.len() + 1, after))
        };
        let percent = || {
            let (before, tail) = name.rsplit_once('%')?;
            let (digits, after) = tail.split_once('d')?;
            let width = format!("0{digits}").parse::<u8>().ok()?;
            Some((before, width.into(), after))
        };
        let (before, width, after) = hashes().or_else(percent)?;
        path.symlink_metadata().is_err().then_some(Self {
            before,
            width,
            after,
        })
    }

    /// A place for one digit takes numbers with any zeros before them.
    fn number_in(&self, name: &str) -> Option<u64> {
        let digits = name.strip_prefix(self.before)?.strip_suffix(self.after)?;
        let number: u64 = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
        (self.width <= 1 || digits == format!("{number:0width$}", width = self.width))
            .then_some(number)
    }
}

/// The files that a name such as `cloth_####.obj` stands for. Their numbers rise in equal steps.
#[derive(Clone, Debug)]
pub struct Sequence {
    /// The name that all its frames go by.
    name: PathBuf,
    files: Vec<PathBuf>,
    /// The file that would come after the last.
    next: PathBuf,
}

impl Sequence {
    /// Files to a second, unless a frame rate is given.
    pub const USUAL_FPS: f64 = 24.0;

    /// `cloth.obj` for `cloth_####.obj`, or `None` if the path is not a pattern.
    pub fn name_of(path: &Path) -> Option<PathBuf> {
        let Pattern { before, after, .. } = Pattern::of(path)?;
        let name = format!("{}{after}", before.trim_end_matches(['_', '-', '.', ' ']));
        Some(path.with_file_name(match name.starts_with('.') {
            true => format!("sequence{name}"),
            false => name,
        }))
    }

    /// `None` if the path is not a pattern.
    pub fn find(path: &Path) -> Result<Option<Self>, ImportError> {
        let listed = (Pattern::of(path).zip(Self::name_of(path)))
            .map(|(pattern, name)| Self::list(path, &pattern, name));
        listed.transpose().map_err(|fault| fault.in_file(path))
    }

    fn list(path: &Path, pattern: &Pattern, name: PathBuf) -> Parsed<Self> {
        let folder = path.with_file_name(".");
        let mut names = BTreeMap::new();
        for entry in std::fs::read_dir(folder).map_err(Fault::whole)? {
            let file = entry.map_err(Fault::whole)?.file_name();
            let file = file.to_string_lossy().into_owned();
            if let Some(number) = pattern.number_in(&file)
                && let Some(other) = names.insert(number, file.clone())
            {
                let (a, b) = ((&other).min(&file), (&other).max(&file));
                return Err(Fault::whole(format!(
                    "{a} and {b} have one number: write a # for each digit"
                )));
            }
        }
        let numbers: Vec<u64> = names.keys().copied().collect();
        let (Some(first), Some(last)) = (names.values().next(), numbers.last()) else {
            return Err(Fault::whole(
                "there is no such file, and none with a number in that place",
            ));
        };
        let Pattern { before, after, .. } = pattern;
        let width = first.len() - before.len() - after.len();
        let file_name = |number: u64| format!("{before}{number:0width$}{after}");
        let steps = numbers.array_windows().map(|[a, b]| b - a);
        let step = steps.fold(0, greatest_divisor).max(1);
        if let Some([a, b]) = numbers.array_windows().find(|[a, b]| b - a != step) {
            return Err(Fault::whole(format!(
                "{} is missing from the sequence, between {} and {}",
                file_name(a + step),
                names[a],
                names[b]
            )));
        }
        Ok(Self {
            name,
            next: path.with_file_name(file_name(last.saturating_add(step))),
            files: names.values().map(|own| path.with_file_name(own)).collect(),
        })
    }

    pub fn first(&self) -> &Path {
        &self.files[0]
    }

    /// The scene at rest is that of the first file, whose `bytes` are given.
    pub fn parse(
        self,
        bytes: &[u8],
        moment: &Moment,
        observer: &mut SideFileObserver,
    ) -> Result<(RawScene, Motion), ImportError> {
        let fps = moment.fps.unwrap_or(Self::USUAL_FPS);
        let scene = self.parse_file(0, bytes, fps, observer)?;
        motion::chosen(&scene.clips, moment.clip.as_deref())
            .map_err(|fault| fault.in_file(self.first()))?;
        Ok((scene, Motion(Kind::Sequence(self, fps))))
    }

    fn parse_file(
        &self,
        index: usize,
        bytes: &[u8],
        fps: f64,
        observer: &mut SideFileObserver,
    ) -> Result<RawScene, ImportError> {
        let mut scene = crate::parse(bytes, &self.name, observer).map_err(|error| ImportError {
            path: self.files[index].clone(),
            ..error
        })?;
        scene.clips = vec![motion::clip(0, "sequence", self.files.len() as f64 / fps)];
        Ok(scene)
    }

    /// Each file is shown until the next is due.
    pub(crate) fn read(&self, fps: f64, time: f64) -> Result<RawScene, ImportError> {
        /// Of a frame: a time that was rounded to milliseconds still gives the file that was meant.
        const EARLY: f64 = 0.05;
        let index = ((time * fps + EARLY) as usize).min(self.files.len() - 1);
        let bytes = crate::load(&self.files[index])?;
        self.parse_file(index, &bytes, fps, &mut |_, _| {})
    }

    pub(crate) fn has_changed(&self) -> bool {
        self.next.exists() || !self.files[self.files.len() - 1].exists()
    }
}

fn greatest_divisor(a: u64, b: u64) -> u64 {
    if b == 0 {
        a
    } else {
        greatest_divisor(b, a % b)
    }
}

/// A later file is a pose of the first if only its positions, normals and places differ.
pub(crate) fn frame(rest: &RawScene, scene: RawScene) -> Frame {
    let is_alike = |(a, b): (&RawMesh, &RawMesh)| {
        a.positions.len() == b.positions.len()
            && (&a.triangles, &a.wires, &a.colors) == (&b.triangles, &b.wires, &b.colors)
            && (&a.materials, &a.face_materials) == (&b.materials, &b.face_materials)
            && (&a.groups, &a.element_groups) == (&b.groups, &b.element_groups)
            && a.brep_faces.is_empty()
    };
    let instances = |scene: &'_ RawScene| {
        let instances = scene.instances.iter();
        Vec::from_iter(instances.map(|own| (own.mesh, own.parent, own.name.clone())))
    };
    let is_pose = rest.meshes.len() == scene.meshes.len()
        && rest.meshes.iter().zip(&scene.meshes).all(is_alike)
        && (&rest.materials, &rest.groups) == (&scene.materials, &scene.groups)
        && instances(rest) == instances(&scene);
    if !is_pose {
        return Frame::Other(scene.into());
    }
    let mut scene = scene;
    let meshes = std::mem::take(&mut scene.meshes).into_iter();
    Frame::Posed(ScenePose::of_positions(
        &scene,
        meshes.map(|mesh| mesh.positions),
    ))
}
