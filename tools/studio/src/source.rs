use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use drypoint_cache::Model;
use drypoint_import::Sequence;
use drypoint_service::{Job, Params};

use crate::options::MendingOptions;
use crate::{Error, Result};

const SAMPLE_PREFIX: &str = "sample:";

/// The options about mending, as the loader takes them.
pub fn params(mending: MendingOptions) -> Params {
    Params {
        crease_angle: mending.crease_angle,
    }
}

/// Where a model comes from: a path, a numbered sequence such as `cloth_####.obj`, or `sample:NAME`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    File(PathBuf),
    Sample(String),
}

impl Source {
    /// The model's parts and instances, through the cache.
    pub fn open(&self, job: &mut Job, mending: MendingOptions) -> Result<Model> {
        let opened = match self {
            Self::File(path) => job.open(path, &params(mending)),
            Self::Sample(name) if job.moment.is_some() && name == drypoint_samples::ANIMATED => job
                .open_animated(
                    name.as_bytes(),
                    &params(mending),
                    drypoint_samples::animated_sample,
                ),
            Self::Sample(name)
                if job.moment.is_some() && drypoint_samples::NAMES.contains(&&**name) =>
            {
                return Err(Error::Input(format!("{self}: it holds no animation")));
            }
            Self::Sample(name) => {
                let scene = drypoint_samples::sample(name).ok_or_else(|| {
                    let known = drypoint_samples::NAMES.join(", ");
                    Error::Usage(format!("no sample is called '{name}'; there are {known}"))
                })?;
                job.open_scene(scene, &params(mending))
            }
        };
        opened.map_err(Error::load)
    }

    /// `None` for a sample.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Sample(_) => None,
        }
    }

    /// Its path, but for the place of the number in that of a sequence.
    fn named_path(&self) -> Option<PathBuf> {
        let path = self.path()?;
        Some(Sequence::name_of(path).unwrap_or_else(|| path.to_owned()))
    }

    /// What follows the [stem](Self::stem) and its dot, such as `obj` or `ply.gz`.
    pub fn extension(&self) -> String {
        let path = self.named_path().unwrap_or_default();
        let name = path.file_name().unwrap_or_default();
        let rest = name.as_encoded_bytes().get(self.stem().len() + 1..);
        String::from_utf8_lossy(rest.unwrap_or_default()).into_owned()
    }

    /// The name with no folder and no extension.
    pub fn stem(&self) -> OsString {
        match self {
            Self::File(_) => {
                drypoint_import::stem(&self.named_path().unwrap_or_default()).to_owned()
            }
            Self::Sample(name) => name.into(),
        }
    }
}

/// Text may name a sample; a path never does.
impl From<OsString> for Source {
    fn from(text: OsString) -> Self {
        let sample = text.to_str().and_then(|t| t.strip_prefix(SAMPLE_PREFIX));
        match sample {
            Some(name) => Self::Sample(name.to_owned()),
            None => Self::File(text.into()),
        }
    }
}

impl From<&str> for Source {
    fn from(text: &str) -> Self {
        OsString::from(text).into()
    }
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        Self::File(path.to_owned())
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Sample(name) => write!(f, "{SAMPLE_PREFIX}{name}"),
        }
    }
}
