//! What the views of a proof share.

use std::io::{self, Write};

use crate::explore::Variables;
use crate::models::entry::Instance;

/// The configuration, and each constant that was set to something else.
pub fn setting(instance: &Instance) -> String {
    let changes = instance.changes().map(|(name, value)| format!(" {name}={value}"));
    changes.fold(instance.config.into(), |all, change| all + &change)
}

pub fn assignments(variables: &Variables) -> Vec<String> {
    variables.0.iter().map(|(name, value)| format!("{name} = {value}")).collect()
}

/// Writes indented rows in columns, those at the places in `numbers` set flush right.
pub fn write_table<const N: usize>(
    out: &mut dyn Write,
    rows: &[[String; N]],
    numbers: &[usize],
) -> io::Result<()> {
    let widths: [_; N] = std::array::from_fn(|i| rows.iter().map(|row| row[i].len()).max());
    for row in rows {
        let cells = (0..N).map(|i| match (&row[i], widths[i].unwrap_or(0)) {
            (cell, width) if numbers.contains(&i) => format!("  {cell:>width$}"),
            (cell, width) => format!("  {cell:width$}"),
        });
        writeln!(out, "{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}
