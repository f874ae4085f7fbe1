//! Mends a mesh as imported into welded, oriented, clustered geometry.
