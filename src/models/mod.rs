//! The bundled models.

pub mod governance;
