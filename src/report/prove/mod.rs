//! Views of what `prove` found.
