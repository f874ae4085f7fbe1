//! The view map: a planar graph of lines with exact visibility.
