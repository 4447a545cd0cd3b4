//! The `prove` command.

use super::args::Args;
use super::output::print;
use crate::{Error, ProveOptions, draw, prove, write_models, write_models_as_json};

pub const HELP: &str = "\
Usage: sealcheck prove [MODEL [--config NAME] [--set NAME=VALUE]...] [OPTIONS]
       sealcheck prove --list

With a model, checks every property in every reachable state, and prints a shortest
counterexample for each one that fails. With none, checks the quick bundled configurations,
negative controls included, against their pinned counts and verdicts.

A pass speaks for the model, not for a running system.

Options:
  --list            Show the models, their configurations and their constants
  --config NAME     Start from this configuration, not the model's first
  --set NAME=VALUE  Change a constant; a set is written 50,70,95
  --max-states N    Give up, with no verdict, rather than store more states (default 50 million)
  --format FORMAT   text (default), json, or dot for a graph of up to 500 states
  --threads N       Use N threads (default: one a core); the output is the same

Examples:
  sealcheck prove
  sealcheck prove governance --config ungated
  sealcheck prove DistributedCBF --set N=4 --format json
  sealcheck prove governance --config ungated --format dot | dot -Tsvg > ungated.svg

Exit codes: 0 all holds; 1 a violation, a pin that differs, or a search cut short; 2 bad arguments.
";

pub fn run(args: &mut Args) -> Result<u8, Error> {
    if args.switch("--list")? {
        let is_json = args.format(&["text", "json"], |name| name)? == "json";
        args.finish("prove --list")?;
        return print(if is_json { write_models_as_json } else { write_models }).map(|()| 0);
    }
    let assignment = |text: &str| text.split_once('=').map(|(name, it)| (name.into(), it.into()));
    let mut options = ProveOptions::default();
    options.model = args.operand().map(|name| name.to_string_lossy().into());
    options.config = args.text("--config")?;
    options.set = args.each("--set", "NAME=VALUE", assignment)?;
    options.max_states = args.number("--max-states")?;
    options.threads = args.threads()?;
    let format = args.format(&["text", "json", "dot"], |name| name)?;
    args.finish("prove")?;

    let proof = if format == "dot" { draw(&options) } else { prove(&options) }?;
    print(|out| match format {
        "dot" => proof.write_dot(out),
        "json" => proof.write_json(out),
        _ => proof.write_text(out),
    })?;
    Ok(proof.verdict().exit_code())
}
