//! Drawing options, and the way from a model file to a finished drawing.
