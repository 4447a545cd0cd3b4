//! The tables of SPEC.md, which `explain` quotes so that each row is written once.

pub const SPEC: &str = include_str!("../../SPEC.md");

/// One row of a table of clauses.
pub struct ClauseRow {
    pub id: &'static str,
    pub broken_when: &'static str,
    pub class: &'static str,
    pub fault: &'static str,
    /// The heading above its table.
    pub section: &'static str,
}

/// One row of SPEC.md, "Honest causes".
#[derive(Clone, Copy)]
pub struct HonestCause {
    pub name: &'static str,
    pub what_happens: &'static str,
    clauses: &'static str,
}

impl HonestCause {
    pub fn clause_ids(self) -> impl Iterator<Item = &'static str> {
        self.clauses.split(',').map(bare)
    }
}

pub fn rows() -> impl Iterator<Item = ClauseRow> {
    let rows = rows_under("| Clause | Broken when | Class | Fault |").into_iter();
    rows.map(|(section, [id, broken_when, class, fault])| ClauseRow {
        id: bare(id),
        broken_when,
        class,
        fault: bare(fault),
        section,
    })
}

pub fn causes() -> impl Iterator<Item = HonestCause> {
    let rows = rows_under("| Cause | What happens | Clauses |").into_iter();
    rows.map(|(_, [name, what_happens, clauses])| HonestCause { name, what_happens, clauses })
}

/// The cells of each row of every table with this `header`, and the section that it stands in.
fn rows_under<const N: usize>(header: &str) -> Vec<(&'static str, [&'static str; N])> {
    let (mut rows, mut section, mut is_in_table) = (Vec::new(), "", false);
    for line in SPEC.lines() {
        if line.starts_with('#') {
            section = line.trim_start_matches(['#', ' ']);
        }
        is_in_table &= line.starts_with('|');
        if is_in_table && let Some(cells) = line.strip_prefix("| ") {
            let cells: Vec<_> = cells.trim_end_matches(" |").split(" | ").collect();
            rows.extend(cells.try_into().ok().map(|cells| (section, cells)));
        }
        is_in_table |= line == header;
    }
    rows
}

fn bare(cell: &str) -> &str {
    cell.trim_matches([' ', '`'])
}

/// A cell without Markdown's marks, and with its signs spelt out for any terminal.
pub fn plain(cell: &str) -> String {
    let signs = [("10⁻⁹", "1e-9"), ("−", "-"), ("×", "x"), ("≈", "~")];
    let unmarked = cell.replace(['`', '*', '\\'], "");
    signs.iter().fold(unmarked, |text, (sign, ascii)| text.replace(sign, ascii))
}
