//! Many models and views in one call: which files to write, settled before any work is done.

mod loops;
mod run;
mod template;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use drypoint_marks::write::AnimationFormat;
pub use run::Event;
use template::Template;

use crate::output::{Identities, Inputs, identity};
use crate::{
    Animation, Error, Format, Image, ImageFormat, Result, Source, Studio, extension,
    wrong_extension,
};

/// The most files of one call. Their names are all held, to compare them.
const MOST_FILES: usize = 50_000_000;

const MOST_FRAMES: usize = 1_000_000;

/// One of the files that each picture is written to.
#[derive(Clone, Debug)]
pub struct Output {
    content: Content,
    template: Template,
}

#[derive(Clone, Copy, Debug)]
enum Content {
    Drawing(Format),
    Image(Image, ImageFormat),
    Camera,
    /// Every picture that has its name is a frame.
    Loop(AnimationFormat),
}

impl Output {
    /// The drawing, in the format of the name's extension. In any output's name, `{model}`, `{ext}`,
    /// `{view}` and `{frame}` stand for those names. A `.gif` or an `.apng` is one file that loops.
    pub fn drawing(name: &str) -> Result<Self> {
        let content = match extension(name.as_ref()).as_str() {
            "gif" => Content::Loop(AnimationFormat::Gif),
            "apng" => Content::Loop(AnimationFormat::Png),
            _ => Content::Drawing(Format::of(name.as_ref())?),
        };
        Self::new(content, name)
    }

    /// An image of the surfaces under the drawing, as `.png` or `.npy`.
    pub fn image(image: Image, name: &str) -> Result<Self> {
        Self::new(Content::Image(image, ImageFormat::of(name.as_ref())?), name)
    }

    /// The camera, as `.json`.
    pub fn camera(name: &str) -> Result<Self> {
        match extension(name.as_ref()).as_str() {
            "json" => Self::new(Content::Camera, name),
            _ => Err(wrong_extension(name.as_ref(), ".json")),
        }
    }

    fn new(content: Content, name: &str) -> Result<Self> {
        let template = Template::new(name)?;
        Ok(Self { content, template })
    }
}

/// One of several equal shares of a batch, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("give I/N with I from 1 to N, such as 3/8".into()),
        }
    }
}

/// A model, and what `{model}` stands for: its name, after its folders below one that was given.
#[derive(Clone, Debug)]
struct Entry {
    source: Source,
    name: OsString,
    /// Each frame of an animation is an entry.
    frame: Option<(Arc<Animation>, u32)>,
}

/// One picture: indices into a batch's models and views.
type Job = (usize, usize);

/// The pictures to make, and the files to write them to.
pub struct Batch {
    models: Vec<Entry>,
    views: Vec<String>,
    outputs: Vec<Output>,
    /// In order.
    jobs: Vec<Job>,
    /// The number of frames of each file that loops.
    loops: HashMap<PathBuf, usize>,
}

impl Batch {
    /// Every picture of every model; a folder stands for the models in and below it. Refuses two
    /// outputs of one name, and an output that is an input.
    pub fn new(studio: &Studio, sources: &[Source], mut outputs: Vec<Output>) -> Result<Self> {
        let is_drawing =
            |output: &Output| matches!(output.content, Content::Drawing(_) | Content::Loop(_));
        if studio.options().page.sheet.is_some() && !outputs.iter().all(is_drawing) {
            let cause =
                "a sheet has several cameras, so no depth, normals, ids or camera of its own";
            return Err(Error::Usage(cause.into()));
        }
        let (models, views) = (entries(sources)?, studio.engine().picture_names());
        let models = with_frames(studio, models)?;
        if studio.options().motion.fps.is_none()
            && outputs.iter().any(|own| own.template.has_frame())
        {
            return Err(Error::Usage("{frame} in a name needs --fps".into()));
        }
        for output in outputs
            .iter_mut()
            .filter(|_| studio.options().motion.fps.is_some())
        {
            if matches!(output.content, Content::Drawing(Format::Png))
                && !output.template.has_frame()
            {
                output.content = Content::Loop(AnimationFormat::Png);
            }
        }
        if models.len().saturating_mul(views.len() * outputs.len()) > MOST_FILES {
            return Err(Error::Usage(format!(
                "one call writes at most {MOST_FILES} files"
            )));
        }
        let pictures = |model| (0..views.len()).map(move |view| (model, view));
        let mut batch = Self {
            jobs: (0..models.len()).flat_map(pictures).collect(),
            models,
            views,
            outputs,
            loops: HashMap::new(),
        };
        batch.check_names(studio)?;
        Ok(batch)
    }

    fn check_names(&mut self, studio: &Studio) -> Result<()> {
        let files = studio.engine().files();
        let models = self.models.iter().filter_map(|model| model.source.path());
        let inputs = Inputs::new(models.chain(files.iter().map(PathBuf::as_path)));
        let mut writers = HashMap::with_capacity(self.jobs.len() * self.outputs.len());
        let (mut loops, mut identities) = (HashMap::new(), Identities::default());
        for &job in &self.jobs {
            for (index, (path, output)) in self.paths(job).zip(&self.outputs).enumerate() {
                let is_loop = matches!(output.content, Content::Loop(_));
                let file = inputs.check_among(&path, &mut identities)?;
                let first = *writers.entry(file).or_insert((job, index));
                // A loop runs through the views of one moment, or the moments of one view.
                let (earlier, is_same_model) = (
                    first.0,
                    self.models[first.0.0].source == self.models[job.0].source,
                );
                let runs_on = is_loop
                    && first.1 == index
                    && is_same_model
                    && (earlier.0 == job.0 || earlier.1 == job.1);
                if first != (job, index) && !runs_on {
                    return Err(self.clash(&path, earlier, job));
                }
                if is_loop {
                    *loops.entry(path).or_default() += 1;
                }
            }
        }
        self.loops = loops;
        Ok(())
    }

    /// Whether any file is a loop of several pictures, which one share of them could not write.
    pub fn has_loops(&self) -> bool {
        self.loops.values().any(|&frames| frames > 1)
    }

    fn clash(&self, path: &Path, a: Job, b: Job) -> Error {
        let (first, second) = (&self.models[a.0], &self.models[b.0]);
        let both = |a: &dyn fmt::Display, b: &dyn fmt::Display, cure: &str| {
            format!(
                "{a} and {b} would both be written to {}; {cure}",
                path.display()
            )
        };
        let is_same_file = |other: &PathBuf| other != path && identity(other) == identity(path);
        let through_link = self.paths(a).find(is_same_file).filter(|other| {
            [other.as_path(), path]
                .iter()
                .any(|own| own.ancestors().any(Path::is_symlink))
        });
        Error::Usage(if let Some(other) = through_link {
            let (other, path) = (other.display(), path.display());
            format!(
                "{other} and {path} are one file, through a symbolic link; give one of them another name"
            )
        } else if a == b {
            format!("{} is named for two outputs", path.display())
        } else if a.0 == b.0 {
            let (a, b) = (&self.views[a.1], &self.views[b.1]);
            let cure = if a == b {
                "give each view once"
            } else {
                "put {view} in the name"
            };
            both(&format!("the views {a:?}"), &format!("{b:?}"), cure)
        } else if first.source == second.source && first.frame.is_some() {
            format!(
                "every frame would be written to {}; put {{frame}} in the name",
                path.display()
            )
        } else if first.name != second.name {
            both(&first.source, &second.source, "put {model} in the name")
        } else if first.source.extension() != second.source.extension() {
            both(
                &first.source,
                &second.source,
                "put {model} and {ext} in the name",
            )
        } else {
            let cure = "they have one name in different folders, so give a folder above them, \
                and {model} will hold their own folders too, or draw each folder in a call of its own";
            both(&first.source, &second.source, cure)
        })
    }

    fn paths(&self, (model, view): Job) -> impl Iterator<Item = PathBuf> {
        let outputs = self.outputs.iter();
        outputs.map(move |output| {
            output
                .template
                .path(&self.models[model], (view, &self.views[view]))
        })
    }

    /// The number of pictures left to make.
    pub fn len(&self) -> usize {
        self.jobs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Keeps one share of the pictures. Shares are runs, so each loads as few models as it can.
    pub fn keep_shard(&mut self, Shard { number, count }: Shard) {
        let end =
            |number: u32| (self.jobs.len() as u64 * u64::from(number) / u64::from(count)) as usize;
        self.jobs = self.jobs[end(number - 1)..end(number)].to_vec();
    }

    /// Keeps the pictures that lack any of their files. A power cut may leave a new file empty.
    pub fn keep_missing(&mut self) {
        let mut jobs = std::mem::take(&mut self.jobs);
        let is_made = |path: PathBuf| path.metadata().is_ok_and(|f| f.is_file() && f.len() > 0);
        jobs.retain(|&job| !self.paths(job).all(is_made));
        self.jobs = jobs;
    }

    /// Keeps the pictures of the models in these files.
    pub fn keep_models(&mut self, files: &[PathBuf]) {
        let files = Inputs::new(files);
        let is_named = |model: &Entry| model.source.path().is_some_and(|path| files.holds(path));
        let kept: Vec<bool> = self.models.iter().map(is_named).collect();
        self.jobs.retain(|job| kept[job.0]);
    }
}

/// A model whose animation cannot be read stays one entry, and its fault is met when its turn comes.
fn with_frames(studio: &Studio, models: Vec<Entry>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for model in models {
        let Ok(Some(animation)) = studio.animation(&model.source) else {
            entries.push(model);
            continue;
        };
        if entries.len() + animation.frames as usize > MOST_FRAMES {
            return Err(Error::Usage(format!(
                "one call draws at most {MOST_FRAMES} frames"
            )));
        }
        let animation = Arc::new(animation);
        entries.extend((0..animation.frames).map(|frame| Entry {
            frame: Some((animation.clone(), frame)),
            ..model.clone()
        }));
    }
    Ok(entries)
}

fn entries(sources: &[Source]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for source in sources {
        let Some(folder) = source.path().filter(|path| path.is_dir()) else {
            let (source, name) = (source.clone(), source.stem());
            entries.push(Entry {
                source,
                name,
                frame: None,
            });
            continue;
        };
        let found = drypoint_service::find_models(folder);
        if found.is_empty() {
            return Err(Error::Input(format!(
                "{source}: this folder holds no models"
            )));
        }
        entries.extend(found.into_iter().map(|path| {
            Entry {
                name: path
                    .strip_prefix(folder)
                    .unwrap_or(&path)
                    .with_file_name(drypoint_import::stem(&path))
                    .into(),
                source: Source::File(path),
                frame: None,
            }
        }));
    }
    // A model that is given twice, by itself and in its folder say, is drawn once.
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert((entry.source.clone(), entry.name.clone())));
    Ok(entries)
}
