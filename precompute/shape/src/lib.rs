//! Curvature, saliency, ridges and valleys of a mesh.
