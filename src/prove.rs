//! One run of `prove`.
