//! The GLSL of a checkout, for the shader compiler and for the test that its output is current.

use std::path::{Path, PathBuf};
use std::{fs, io};

use xxhash_rust::xxh3::xxh3_64;

use crate::HEADERS;

const STAGES: [&str; 4] = ["comp", "vert", "geom", "frag"];
const PREAMBLE: &str = "#version 450\n#extension GL_GOOGLE_cpp_style_line_directive : require\n";

/// The `shaders` folder of the checkout that this was built from.
pub fn folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A shader with its includes in place.
pub struct Source {
    pub name: String,
    /// `#line` directives keep the files' own names and lines in the compiler's messages.
    pub text: String,
}

impl Source {
    /// Every shader in `folder/glsl`, and each that reads texels again, to do so
    /// [`by_address`](crate::by_address).
    pub fn all(folder: &Path) -> io::Result<Vec<Self>> {
        let glsl = folder.join("glsl");
        let mut sources = Vec::new();
        for entry in fs::read_dir(&glsl)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if name
                .rsplit_once('.')
                .is_some_and(|(_, end)| STAGES.contains(&end))
            {
                let mut body = String::new();
                expand(&glsl, &name, &mut Vec::new(), &mut body)?;
                if body.contains("#ifdef BY_ADDRESS") {
                    sources.push(Self {
                        name: crate::by_address(&name),
                        text: format!("{PREAMBLE}#define BY_ADDRESS\n{body}"),
                    });
                }
                let text = format!("{PREAMBLE}{body}");
                sources.push(Self { name, text });
            }
        }
        sources.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(sources)
    }

    /// Whether `folder/spirv` holds the compilation of this very text.
    pub fn is_compiled(&self, folder: &Path) -> bool {
        fs::read_to_string(self.output(folder, "hash")).is_ok_and(|hash| hash == self.hash())
    }

    pub fn save_compiled(&self, folder: &Path, spirv: &[u8]) -> io::Result<()> {
        fs::write(self.output(folder, "spv"), spirv)?;
        fs::write(self.output(folder, "hash"), self.hash())
    }

    fn hash(&self) -> String {
        format!("{:016x}", xxh3_64(self.text.as_bytes()))
    }

    fn output(&self, folder: &Path, extension: &str) -> PathBuf {
        folder.join(format!("spirv/{}.{extension}", self.name))
    }
}

/// Appends a file or a generated header, unless it is among `seen`.
fn expand(glsl: &Path, name: &str, seen: &mut Vec<String>, text: &mut String) -> io::Result<()> {
    if seen.iter().any(|known| known == name) {
        return Ok(());
    }
    seen.push(name.to_owned());
    let source = match HEADERS.iter().find(|(header, _)| *header == name) {
        Some((_, generate)) => generate(),
        None => fs::read_to_string(glsl.join(name))
            .map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))?,
    };
    *text += &format!("#line 1 \"{name}\"\n");
    for (index, line) in source.lines().enumerate() {
        if let Some(included) = line.strip_prefix("#include ") {
            expand(glsl, included.trim_matches(['"', '<', '>']), seen, text)?;
            *text += &format!("#line {} \"{name}\"\n", index + 2);
        } else {
            *text += line;
            text.push('\n');
        }
    }
    Ok(())
}

#[test]
fn the_committed_spirv_is_current() {
    for source in Source::all(folder()).unwrap() {
        assert!(
            source.is_compiled(folder()) && crate::spirv(&source.name).is_some(),
            "{} is stale: cargo run --release -p drypoint-shader-compiler",
            source.name
        );
    }
}
