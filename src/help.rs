//! The examples at the end of each command's help, and shell completions.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Command;
use clap_complete::Shell;

/// The first of each command is also in the help of `somlab` itself.
const EXAMPLES: &[&str] = &[
    "run --dispatch inline-cache --gc semispace --heap 16MiB Hello.som",
    "run -cp library:tests Harness.som first second",
    "run --tier interpreter Hello.som",
    "run --log gc,sites,native Hello.som",
    "run --sandbox Homework.som",
    "eval '(1 to: 10) sum'",
    "eval --gc baker --stats counts.json '(1 to: 100000) collect: [ :i | i asString ]. 0'",
    "repl --gc refcount",
    "disasm --without inline-control Hello.som",
    "disasm --run --tier native:threshold=100 Hello.som",
    "test src/Parser src/Parser-Tests",
    "test --only 'ParserTest>>testNumbers' --gc train Parser.st ParserTest.st",
    "list gc",
    "profile --dispatch inline-cache richards",
    "profile --tier native --out flames compiler",
    "profile --only counts --out tables Hello.som",
    "profile --load src/Parser src/Parser-Tests",
    "profile --load Lisp.st --eval 'LispInterpreter example12'",
    "watch --lesson copying --out copying.html",
    "watch --gc immix --heap 4MiB trees --out trees.html",
    "watch --a dispatch=inline-cache --b dispatch=pic --view sites Hello.som --out sites.html",
    "conform --gc train --seeds 5",
    "compare",
    "compare --invocations 20",
    "compare mine.toml --dry-run",
    "compare mine.toml --out results/mine",
    "report results/mine",
    "report results/mine --without workload=xml --baseline semispace --sort longest-pause",
    "report results/mine --paper paper",
    "explain richards --a dispatch=pic --b dispatch=lookup",
    "explain trees --a 'gc=semispace heap=16MiB' --b 'gc=mark-sweep heap=16MiB' --out why",
    "explain results/before results/after",
    "minheap trees:depth=10 --gc semispace",
    "characterize suite:size=small --out traits",
    "characterize mine.toml --out traits",
    "characterize --load src/Parser src/Parser-Tests Script.st --out traits",
    "export suite:size=small --out plain",
    "merge shard-1 shard-2 --out merged",
    "reproduce inline-cache-hits boxing",
    "reproduce dispatch --programs mine.toml",
    "check --save --baseline base",
    "check --baseline base --instruction-threshold 2",
    "history runs/first runs/second --out site",
    "completions bash",
];

fn examples_of(command: &Command) -> impl Iterator<Item = &'static str> {
    EXAMPLES.iter().copied().filter(|line| line.split(' ').next() == Some(command.get_name()))
}

fn section(examples: impl Iterator<Item = &'static str>) -> String {
    examples.fold("Examples:".to_owned(), |text, line| text + "\n  somlab " + line)
}

pub fn with_examples(root: Command) -> Command {
    let overview =
        section(root.get_subcommands().filter_map(|command| examples_of(command).next()));
    let call = "As other SOM VMs are called, `somlab -cp A:B FILE.som [ARGS...]` is `somlab run`.";
    root.after_help(format!("{call}\n\n{overview}")).mut_subcommands(|command| {
        let examples = section(examples_of(&command));
        command.after_help(examples)
    })
}

pub fn print_completions(shell: Shell, mut root: Command) -> ExitCode {
    // clap_complete panics if it cannot write, as into a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, "somlab", &mut script);
    crate::programs::conclude(io::stdout().write_all(&script).map_err(Into::into))
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::Cli;

    #[test]
    fn every_command_has_an_example_and_each_is_valid() {
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            assert!(examples_of(command).next().is_some(), "{}", command.get_name());
        }
        for example in EXAMPLES {
            let words = shlex::split(&format!("somlab {example}")).unwrap();
            Cli::try_parse_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
        }
    }
}
