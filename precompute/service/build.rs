//! Folds the sources that make cache entries into their keys, so that no build is served the
//! work of another. A published package has no such neighbours: its version stands for them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

const SOURCES: [&str; 6] = [
    "../../cache/src",
    "../geometry/src",
    "../import/src",
    "../service/src",
    "../shape/src",
    "../step/src",
];

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let children = fs::read_dir(path)?.map(|child| Ok(child?.path()));
        let mut children = children.collect::<io::Result<Vec<_>>>()?;
        children.sort();
        children
            .iter()
            .try_for_each(|child| hash_tree(child, hasher))
    } else {
        fs::read(path).map(|bytes| bytes.hash(hasher))
    }
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut hasher = DefaultHasher::new();
    for folder in SOURCES.map(Path::new).into_iter().filter(|f| f.is_dir()) {
        println!("cargo::rerun-if-changed={}", folder.display());
        hash_tree(folder, &mut hasher)?;
    }
    let version = env!("CARGO_PKG_VERSION");
    println!("cargo::rustc-env=BUILD_ID={version}+{:x}", hasher.finish());
    Ok(())
}
