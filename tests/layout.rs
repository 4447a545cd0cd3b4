//! The layout of `src/`: which way imports point, and that a type's name has one meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

// Here `cli/` is compiled outside the library, where it can reach the public API alone.
use sealcheck::*;
#[path = "../src/cli/mod.rs"]
#[allow(dead_code, reason = "it is only compiled")]
mod cli;

/// What a module must know nothing of, though it lies below.
const UNKNOWN_TO: &[(&str, &[&str])] = &[
    ("rules", &["json", "input", "threads", "memory"]),
    ("input", &["models", "explore", "rule"]),
    ("models", &["id", "place", "rule"]),
    ("explore", &["id", "place", "rule"]),
];

/// Names that mean the same in each file of some folders: a model's types, and a processor's kernel.
const TWINS: &[(&str, &[&str])] =
    &[("State", MODELS), ("Action", MODELS), ("Kernel", &["crypto/"])];
const MODELS: &[&str] = &["models/", "prove/lifecycle/"];

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The product's code by module, with no comments and no tests.
fn sources() -> BTreeMap<Module, String> {
    fn read(path: &Path, module: &[String], all: &mut BTreeMap<Module, String>) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = module.to_vec();
        module.extend((!["src", "lib", "mod"].contains(&name)).then(|| name.into()));
        if ["tests", "testing", "main"].contains(&name) {
            return;
        }
        if path.is_dir() {
            fs::read_dir(path)
                .unwrap()
                .for_each(|entry| read(&entry.unwrap().path(), &module, all));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            all.insert(module, Vec::from_iter(code).join("\n"));
        }
    }
    let mut all = BTreeMap::new();
    read(Path::new("src"), &[], &mut all);
    all
}

/// Names, and every other character but white space. A `::` is one `:`, and a lone `:` is `;`.
fn tokens(code: &str) -> Vec<String> {
    let marked = code.replace("::", "\0").replace(':', ";").replace('\0', ":");
    let spaced = marked.chars().map(|c| match c.is_alphanumeric() || c == '_' {
        true => c.to_string(),
        false => format!(" {c} "),
    });
    String::from_iter(spaced).split_whitespace().map(String::from).collect()
}

/// Adds each path of the tree at the start of `tokens`, such as `a::{b, c::d}`, and gives the rest.
fn expand<'a>(mut path: Module, mut tokens: &'a [String], out: &mut Vec<Module>) -> &'a [String] {
    if tokens[0] == "{" {
        while tokens[0] != "}" && tokens[1] != "}" {
            tokens = expand(path.clone(), &tokens[1..], out);
            tokens = &tokens[tokens.iter().position(|it| it == "," || it == "}").unwrap()..];
        }
        return &tokens[if tokens[0] == "}" { 1 } else { 2 }..];
    }
    match tokens[0].as_str() {
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        "self" => {}
        name => path.push(name.into()),
    }
    if tokens.get(1).is_some_and(|next| next == ":") {
        return expand(path, &tokens[2..], out);
    }
    out.push(path);
    &tokens[1..]
}

/// The paths into the crate that a module uses, and apart from them those that it only passes on.
fn paths(module: &Module, sources: &BTreeMap<Module, String>) -> [Vec<Module>; 2] {
    let tokens = tokens(&sources[module]);
    let (mut used, mut passed_on, mut rest) = (Vec::new(), Vec::new(), &tokens[..]);
    while let [first, second, ..] = rest {
        let is_child = sources.contains_key(&[&module[..], std::slice::from_ref(first)].concat());
        rest = if second == ":" && (is_child || first == "crate" || first == "super") {
            let before = &tokens[..tokens.len() - rest.len()];
            let is_passed_on =
                matches!(before, [.., a, b] if (a == "pub" || a == ")") && b == "use");
            expand(module.clone(), rest, if is_passed_on { &mut passed_on } else { &mut used })
        } else {
            &rest[1..]
        };
    }
    [used, passed_on]
}

/// Each pair of a module and another whose file defines something that it uses.
fn imports() -> BTreeSet<(Module, Module)> {
    let sources = sources();
    let paths: BTreeMap<_, _> =
        sources.keys().map(|module| (module, paths(module, &sources))).collect();
    let definer = |path: &Module| {
        let mut path = path;
        loop {
            let depth =
                (0..=path.len()).rfind(|&depth| sources.contains_key(&path[..depth])).unwrap();
            let [_, passed_on] = &paths[&path[..depth].to_vec()];
            match passed_on
                .iter()
                .find(|origin| origin.last() == path.get(depth) && *origin != path)
            {
                Some(origin) => path = origin,
                None => return path[..depth].to_vec(),
            }
        }
    };
    let pairs = paths
        .iter()
        .flat_map(|(&module, [used, _])| used.iter().map(|path| (module.clone(), definer(path))));
    pairs.filter(|(from, to)| from != to && !from.is_empty() && !to.is_empty()).collect()
}

/// The names in the first column of the reading guide's table that has this `heading`.
fn guide(heading: &str) -> Vec<&'static str> {
    let lines = include_str!("../src/lib.rs").lines();
    let rows = lines.skip_while(|line| !line.starts_with(&format!("//! | {heading} |")));
    let cells = rows.map_while(|row| row.strip_prefix("//! |")?.split('|').next());
    let names = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    names.map(|name| name.trim_end_matches('/')).collect()
}

#[test]
fn the_reading_guide_names_every_module_and_no_other() {
    let sources = sources();
    for (heading, parent) in [("Read", &[][..]), ("Files", &["verify".to_owned()])] {
        let children = sources.keys().filter_map(|module| module.strip_prefix(parent)?.first());
        let children = BTreeSet::from_iter(children.map(String::as_str));
        assert_eq!(BTreeSet::from_iter(guide(heading)), children, "the guide in src/lib.rs");
    }
}

fn shown((from, to): &(Module, Module)) -> String {
    format!("{} uses {}", from.join("/"), to.join("/"))
}

#[test]
fn each_module_imports_only_from_those_before_it_in_the_guide() {
    let imports = imports();
    assert!(imports.contains(&(vec!["cli".into(), "verify".into()], vec!["verdict".into()])));
    let layers = guide("Read");
    let layer = |module: &Module| layers.iter().position(|layer| *layer == module[0]);
    let is_unknown = |from: &Module, to: &Module| {
        UNKNOWN_TO.iter().any(|(name, unknown)| *name == from[0] && unknown.contains(&&*to[0]))
    };
    let wrong = imports.iter().filter(|(from, to)| layer(from) < layer(to) || is_unknown(from, to));
    let wrong = Vec::from_iter(wrong.map(shown));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_files_import_each_other_even_through_others() {
    // An import that is on no cycle leads from a file that none uses, or to one that uses none.
    let mut imports = imports();
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
        let count = imports.len();
        imports.retain(|(from, to)| used.contains(from) && users.contains(to));
        if imports.len() == count {
            break;
        }
    }
    let in_cycles = Vec::from_iter(imports.iter().map(shown));
    assert!(in_cycles.is_empty(), "{in_cycles:#?}");
}

#[test]
fn no_two_types_share_a_name() {
    let mut homes = BTreeMap::<String, BTreeSet<String>>::new();
    for (module, code) in sources() {
        for line in code.lines() {
            // An indented `type` is a trait's, and the trait gives it its one meaning.
            let keywords = if line.starts_with(' ') {
                &["struct", "enum"][..]
            } else {
                &["struct", "enum", "trait", "type"]
            };
            let mut words = line.split_whitespace().skip_while(|word| word.starts_with("pub"));
            if let (Some(keyword), Some(name)) = (words.next(), words.next())
                && keywords.contains(&keyword)
                && name.starts_with(char::is_uppercase)
            {
                homes.entry(tokens(name).remove(0)).or_default().insert(module.join("/"));
            }
        }
    }
    assert!(homes.contains_key("Audit"));
    homes.retain(|name, modules| {
        let folders = TWINS.iter().find(|(twin, _)| twin == name).map_or(&[][..], |it| it.1);
        let is_twin = |module: &String| folders.iter().any(|folder| module.starts_with(folder));
        modules.len() > 1 && !modules.iter().all(is_twin)
    });
    assert!(homes.is_empty(), "{homes:#?}");
}
