//! What `explain` says of a model, or of one of its properties.

use std::io::{self, Write};

use super::layout::{setting, write_table};
use crate::explore::{Judgement, PropertyKind};
use crate::models::constants::is_same_name;
use crate::models::entry::ModelEntry;
use crate::prove::lifecycle;
use crate::prove::pins::{pins, properties_of};
use crate::prove::registry::MODELS;

const LIFECYCLE: &str = "\
The gateway promises that whatever ran used a seal of its own, once and in time, for a sound
decision; that the records of a request agree; that each debit is confirmed or rolled back, once
and within the hour; and that no floor changes without a loading of thresholds. The exact words
are in SPEC.md, \"The promise\".

Three searches feed logs to the very functions with which verify judges a stream:
  --config anything  A writer may append any record at all. No broken promise may pass.
  --config honest    A gateway logs the truth, and nothing goes wrong. It must get no finding.
  --config faults    It also crashes, loses records, restarts and so on. It must not be accused,
                     though a hole in its chain is a firm finding whatever caused it.

The logs are of any length, but are made from few values: at most two seals, decisions, debits,
actions and streams at a time. The faults are those seen in the gateway's source, which was not run.
";

/// The page on the model or property with this name, such as `governance`, `NoDirectBind` or `P5`.
/// A property that several models have gets a page for each.
pub fn explain_model(name: &str) -> Option<String> {
    let mut page = Vec::new();
    write_pages(&mut page, name).ok()?;
    String::from_utf8(page).ok().filter(|page| !page.is_empty())
}

fn write_pages(out: &mut Vec<u8>, name: &str) -> io::Result<()> {
    if let Some(model) = MODELS.iter().find(|model| is_same_name(model.name, name)) {
        return write_model(out, model);
    }
    for model in MODELS {
        for property in properties_of(model).iter().filter(|property| answers_to(property, name)) {
            if !out.is_empty() {
                writeln!(out)?;
            }
            write_property(out, model, property)?;
        }
    }
    Ok(())
}

/// A published number, such as P5, opens what a property says.
fn answers_to(property: &Judgement, name: &str) -> bool {
    let opening = property.says.split([' ', ',', ':']).next().unwrap_or("");
    let is_number = opening.strip_prefix('P').is_some_and(|digits| digits.parse::<u8>().is_ok());
    is_same_name(property.name, name) || is_number && is_same_name(opening, name)
}

fn write_model(out: &mut dyn Write, model: &ModelEntry) -> io::Result<()> {
    writeln!(out, "{}: {}\n", model.name, model.about)?;
    if model.name == lifecycle::ENTRY.name {
        writeln!(out, "{LIFECYCLE}")?;
    }
    writeln!(
        out,
        "What a pass shows, of the model and not of a running system\n  {}\n",
        model.shows
    )?;
    writeln!(out, "Its properties")?;
    let rows = properties_of(model).into_iter().map(|it| [it.name, it.says].map(String::from));
    write_table(out, &rows.collect::<Vec<_>>(), &[])?;
    write_controls(out, model, None)?;
    writeln!(out, "\nTo check it: sealcheck prove {}", model.name)
}

fn write_property(out: &mut dyn Write, model: &ModelEntry, property: &Judgement) -> io::Result<()> {
    writeln!(out, "{}: a property of the model {}\n", property.name, model.name)?;
    writeln!(out, "What it claims\n  {}\n", property.says)?;
    let range = match property.kind {
        PropertyKind::Invariant => "In every state that the model can reach.",
        PropertyKind::Step => "On every step that the model can take.",
        PropertyKind::Liveness => "On every endless run in which no fair action waits for ever.",
        PropertyKind::Cases => "In every case of a finite list.",
    };
    writeln!(out, "Where it is checked\n  {range}")?;
    write_controls(out, model, Some(property.name))?;
    writeln!(out, "\nTo check it: sealcheck prove {}", model.name)
}

/// The model's negative controls, or just those that must break `property`.
fn write_controls(
    out: &mut dyn Write,
    model: &ModelEntry,
    property: Option<&str>,
) -> io::Result<()> {
    let mut rows = Vec::new();
    for pin in pins().filter(|pin| pin.instance.model.name == model.name && pin.is_control()) {
        let broken: Vec<_> = pin.must_break().collect();
        let is_plain = pin.instance.changes().next().is_none();
        if is_plain && property.is_none_or(|property| broken.contains(&property)) {
            let config = format!("--config {}", setting(&pin.instance));
            rows.push([config, format!("must break {}", broken.join(", "))]);
        }
    }
    if !rows.is_empty() {
        writeln!(out, "\nNegative controls, each with a safeguard removed on purpose")?;
    }
    write_table(out, &rows, &[])
}
