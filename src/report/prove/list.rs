//! The bundled models, with their configurations and constants.

use std::io::{self, Write};

use super::layout::write_table;
use crate::json::Json;
use crate::models::constants::Constant;
use crate::models::entry::Config;
use crate::prove::registry::MODELS;

/// Writes what `prove --list` prints. It fails only if `out` does.
pub fn write_list(out: &mut dyn Write) -> io::Result<()> {
    for model in MODELS {
        writeln!(out, "{}: {}", model.name, model.about)?;
        let configs = model.configs.iter().map(|(name, changes)| {
            let changes: Vec<_> = changes.iter().map(|(name, it)| format!("{name}={it}")).collect();
            let changes = if changes.is_empty() { "the default".into() } else { changes.join(" ") };
            [format!("--config {name}"), changes]
        });
        let constants = model.constants.iter();
        let constants =
            constants.map(|(name, range, it)| [format!("--set {name}={it}"), range.to_string()]);
        write_table(out, &configs.chain(constants).collect::<Vec<_>>(), &[])?;
        writeln!(out)?;
    }
    writeln!(out, "Each --set shows the constant's default, then its range.")
}

/// Writes the same list as JSON.
pub fn write_list_as_json(out: &mut dyn Write) -> io::Result<()> {
    let config = |&(name, changes): &Config| {
        (name, Json::object(changes.iter().map(|&(name, value)| (name, value.into()))))
    };
    let constant = |&(name, range, default): &Constant| {
        (name, Json::object([("default", default.into()), ("range", range.to_string().into())]))
    };
    let models = MODELS.iter().map(|model| {
        Json::object([
            ("model", model.name.into()),
            ("about", model.about.into()),
            ("configs", Json::object(model.configs.iter().map(config))),
            ("constants", Json::object(model.constants.iter().map(constant))),
        ])
    });
    out.write_all(Json::array(models).pretty().as_bytes())
}
