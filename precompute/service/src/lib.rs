//! Opens models through the cache, and keeps it fresh as files change.
