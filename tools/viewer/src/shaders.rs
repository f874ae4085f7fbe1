//! Shaders, compiled anew as their GLSL is saved.

use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;

use drypoint_service::{Cause, Notice, WatchError, WatchOptions, Watcher};
use drypoint_shaders::source::{Source, folder};
use parking_lot::Mutex;

use crate::updates::{Problem, Update, UpdateSender};

/// Watches the `shaders` folder that `DRYPOINT_SHADERS` names, or else the one it was built from.
#[cfg_attr(not(feature = "shader-reload"), allow(dead_code))]
pub fn watch(options: WatchOptions, sender: UpdateSender) -> Result<Watcher, WatchError> {
    let folder = std::env::var_os("DRYPOINT_SHADERS").map_or(folder().into(), PathBuf::from);
    let glsl = folder.join("glsl");
    let compiler = Mutex::new(Compiler::new(folder));
    let options = WatchOptions {
        accept: |_| true,
        ..options
    };
    Watcher::start(&[glsl], options, move |notice| {
        if matches!(notice, Notice::Changed(change) if change.cause == Cause::Saved) {
            match compiler.lock().refresh() {
                Ok(shaders) => sender.send(Update::Shaders(shaders)),
                Err(error) => sender.fail(Problem::Shader, error),
            }
        }
    })
}

type Shaders = Vec<(String, Vec<u8>)>;

struct Compiler {
    folder: PathBuf,
    /// The text of each shader in use, by its name.
    in_use: HashMap<String, String>,
}

impl Compiler {
    fn new(folder: PathBuf) -> Self {
        let sources = Source::all(&folder).unwrap_or_default().into_iter();
        let built_in = sources.filter(|source| source.is_compiled(self::folder()));
        let in_use = built_in.map(|source| (source.name, source.text)).collect();
        Self { folder, in_use }
    }

    /// Every shader that has changed, itself or by an include, or none if any is at fault.
    fn refresh(&mut self) -> Result<Shaders, Box<dyn Error>> {
        let mut changed = Source::all(&self.folder)?;
        changed.retain(|source| self.in_use.get(&source.name) != Some(&source.text));
        let mut shaders = Vec::new();
        for source in &changed {
            shaders.push((
                source.name.clone(),
                drypoint_shader_compiler::compile(source)?,
            ));
        }
        self.in_use
            .extend(changed.into_iter().map(|source| (source.name, source.text)));
        Ok(shaders)
    }
}

#[test]
fn a_saved_include_recompiles_its_users_and_a_fault_has_its_line() {
    let copy = tempfile::tempdir().unwrap();
    let write = |name, text| std::fs::write(copy.path().join("glsl").join(name), text).unwrap();
    std::fs::create_dir(copy.path().join("glsl")).unwrap();
    write("user.comp", "#include \"shared.glsl\"\nvoid main() {}\n");
    write("other.comp", "void main() {}\n");
    write("shared.glsl", "");
    let mut compiler = Compiler::new(copy.path().into());
    assert_eq!(compiler.refresh().unwrap().len(), 2);

    write("shared.glsl", "\nconst int ONE = nonsense;\n");
    let fault = compiler.refresh().unwrap_err().to_string();
    assert!(fault.contains("shared.glsl:2"), "{fault}");
    write("shared.glsl", "const int ONE = 1;\n");
    let names: Vec<_> = compiler
        .refresh()
        .unwrap()
        .into_iter()
        .map(|s| s.0)
        .collect();
    assert_eq!(names, ["user.comp"]);
}
