use std::fmt;

/// Why a file, or something in it, could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The number that the file gives the entity at fault.
    pub entity: Option<u64>,
    pub cause: String,
    /// The file is sound, but holds something that is not read. Only the face that needs it is lost.
    pub(crate) is_unsupported: bool,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn new(entity: Option<u64>, cause: impl fmt::Display) -> Self {
        Self {
            entity,
            cause: cause.to_string(),
            is_unsupported: false,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.entity {
            Some(entity) => write!(f, "entity #{entity}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Error {}
