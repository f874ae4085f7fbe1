use std::fmt;
use std::path::PathBuf;

/// Inside the crate every failure is a Luau error, so that it passes through a user's function.
pub(crate) type Result<T> = mlua::Result<T>;

/// Why a style could not be read or drawn.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StyleError {
    #[error("no style is called '{name}'{hint}; `drypoint styles` lists them")]
    Unknown { name: String, hint: String },
    #[error("{}: {reason}", path.display())]
    Read { path: PathBuf, reason: String },
    /// A value in the settings does not suit the style's parameters.
    #[error("{0}")]
    Setting(String),
    #[error("{0}")]
    Script(ScriptError),
    #[error("the drawing was cancelled")]
    Cancelled,
}

/// A fault in a style's text.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptError {
    pub file: String,
    /// The line's number, from 1, and its text.
    pub line: Option<(usize, String)>,
    pub message: String,
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, message, .. } = self;
        match &self.line {
            Some((number, text)) => write!(f, "{file}:{number}: {message}\n{number:>5} | {text}"),
            None => write!(f, "{file}: {message}"),
        }
    }
}

/// What Luau calls the user's file and our own script in its messages.
pub(crate) const STYLE_CHUNK: &str = "style";
pub(crate) const BRIDGE_CHUNK: &str = "bridge";

impl ScriptError {
    pub(crate) fn new(file: &str, source: &str, error: &mlua::Error) -> Self {
        let (message, number) = unwrap(error);
        // Luau's own words for a rule that reached a comparison by way of a variable.
        let is_comparison = message.starts_with("attempt to compare")
            && (message.contains("userdata") || message.contains("Field"));
        let message = if is_comparison {
            COMPARISON.into()
        } else {
            message
        };
        let text = |number: usize| source.lines().nth(number.wrapping_sub(1)).unwrap_or("");
        Self {
            file: file.to_owned(),
            line: number.map(|number| (number, printable(text(number).trim()))),
            message: printable(&message),
        }
    }
}

/// The innermost message, and the innermost line of the style that led to it.
fn unwrap(error: &mlua::Error) -> (String, Option<usize>) {
    match error {
        mlua::Error::CallbackError {
            traceback: place,
            cause,
        }
        | mlua::Error::WithContext {
            context: place,
            cause,
        } => {
            let (message, line) = unwrap(cause);
            (message, line.or_else(|| line_in(place)))
        }
        mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => {
            let text = message
                .split("\nstack traceback:")
                .next()
                .unwrap_or(message);
            let placed = [STYLE_CHUNK, BRIDGE_CHUNK]
                .iter()
                .find_map(|chunk| located(text, chunk));
            (
                placed.map_or(text, |(_, rest)| rest.trim()).to_owned(),
                line_in(message),
            )
        }
        mlua::Error::MemoryError(_) => (OUT_OF_MEMORY.to_owned(), None),
        other => (other.to_string(), None),
    }
}

/// A built-in's error, in a form that can leave its thread.
pub(crate) struct Fault(String, Option<usize>);

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Self {
        let (message, line) = unwrap(&error);
        Self(message, line)
    }
}

impl From<Fault> for mlua::Error {
    fn from(Fault(message, line): Fault) -> Self {
        line.into_iter().fold(Self::runtime(message), at_line)
    }
}

pub(crate) const COMPARISON: &str =
    "a rule cannot be compared with < or >; write its.length:above(10) or its.length:below(10)";
pub(crate) const OUT_OF_MEMORY: &str = "the style went over its memory limit";

fn line_in(text: &str) -> Option<usize> {
    text.lines()
        .find_map(|line| Some(located(line.trim(), STYLE_CHUNK)?.0))
}

/// Splits `chunk:12: rest`.
fn located<'a>(text: &'a str, chunk: &str) -> Option<(usize, &'a str)> {
    let (number, rest) = text
        .strip_prefix(chunk)?
        .strip_prefix(':')?
        .split_once(':')?;
    Some((number.parse().ok()?, rest))
}

/// A stranger's text must not drive the terminal, nor flood it.
pub(crate) fn printable(text: &str) -> String {
    let plain = |c: char| if c.is_control() { ' ' } else { c };
    text.chars().take(400).map(plain).collect()
}

pub(crate) fn fault<T>(message: impl fmt::Display) -> Result<T> {
    Err(mlua::Error::runtime(message))
}

/// The innermost line of the style that is running now.
pub(crate) fn running_line(lua: &mlua::Lua) -> Option<usize> {
    let in_style = |level| {
        lua.inspect_stack(level, |frame| {
            (frame.source().short_src.as_deref() == Some(STYLE_CHUNK))
                .then(|| frame.current_line())?
        })
    };
    (0..).map_while(in_style).flatten().next()
}

/// Blames `line` of the style for an error that names no line of its own.
pub(crate) fn at_line(error: mlua::Error, line: usize) -> mlua::Error {
    mlua::Error::WithContext {
        context: format!("{STYLE_CHUNK}:{line}:"),
        cause: error.into(),
    }
}

/// "; did you mean 'x'?" for the known name nearest to `name`, or nothing if none is near.
pub(crate) fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    let name = printable(name).to_lowercase();
    let likeness = |known: &str| {
        let last = known.rsplit('.').next().unwrap_or(known);
        strsim::normalized_damerau_levenshtein(&name, last) + strsim::jaro_winkler(&name, last)
    };
    let scored = known
        .into_iter()
        .map(|known| (likeness(known.as_ref()), known));
    match scored.max_by(|a, b| {
        a.0.total_cmp(&b.0)
            .then_with(|| b.1.as_ref().cmp(a.1.as_ref()))
    }) {
        Some((score, nearest)) if score > 1.25 => format!("; did you mean '{}'?", nearest.as_ref()),
        _ => String::new(),
    }
}

/// Says that `name` is none of a few `known` names of a `what`.
pub(crate) fn not_among<S: AsRef<str>>(what: &str, name: &str, known: &[S]) -> String {
    let names: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    match suggestion(name, &names) {
        _ if names.is_empty() => format!("no {what} is called '{name}'; there are none"),
        hint if hint.is_empty() => format!(
            "no {what} is called '{name}'; there are {}",
            names.join(", ")
        ),
        hint => format!("no {what} is called '{name}'{hint}"),
    }
}
