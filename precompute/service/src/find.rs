use std::fs;
use std::path::{Path, PathBuf};

/// The models in a folder and below it, sorted. Hidden names, and links to folders, are left out.
pub fn find_models(folder: &Path) -> Vec<PathBuf> {
    find_files(folder, drypoint_import::is_model)
}

pub(crate) fn find_files(folder: &Path, accept: fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        for child in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = child.path();
            if is_hidden(child.file_name().as_ref()) {
                continue;
            } else if child.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if accept(&path) && path.is_file() {
                found.push(path);
            }
        }
    }
    found.sort();
    found
}

/// Version control, and editors' locks and drafts, go by such names.
pub(crate) fn is_hidden(relative: &Path) -> bool {
    let mut names = relative.iter();
    names.any(|name| name.as_encoded_bytes().starts_with(b"."))
}
