//! One program under one setup, and the report that is made if it fails.

use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

use somlab_strategies::{Registry, Setup};
use somlab_vm::{Dialect, NativeOptions, Optimizations, Pass, Sandbox, Tier};

use super::runner::{Failure, Runner, Symptom};
use super::{Verdict, shrink};

/// A shrunk program of up to this many lines is shown in the report.
const SHOWN_LINES: usize = 30;
/// These stop a program that shrinking has left without an end.
const SHRUNK_STEPS: u64 = 100_000_000;
const SHRUNK_HEAP: u64 = 1 << 30;

#[derive(Clone)]
pub(super) struct Case {
    /// Its `sources` are all the classes, the main one among them. In Smalltalk-80 that one is a script.
    pub setup: Setup,
    pub main: String,
}

impl Case {
    /// The error names the case by `title`, and says how to run a shrunk form of it.
    pub fn check(&self, runner: Runner, title: &str, expected: &str) -> Verdict {
        let Err(failure) = runner.expect(self, expected) else { return Ok(()) };
        let (case, failure) = self.clone().sharpened(runner, expected, failure);
        let (case, failure) = case.shrunk(runner, failure);
        let mut report = format!("{title}: {}", failure.message);
        match case.keep() {
            Ok(folder) => {
                let lines = [self, &case].map(|it| it.text().lines().count());
                let file = case.file_in(&folder);
                _ = write!(
                    report,
                    "\n  program: {} ({} lines of {})",
                    file.display(),
                    lines[1],
                    lines[0]
                );
                if lines[1] <= SHOWN_LINES {
                    case.text().lines().for_each(|line| _ = write!(report, "\n    {line}"));
                }
                _ = write!(report, "\n  run it again: {}", runner.command_line(&case, &folder));
            }
            Err(error) => _ = write!(report, "\n  the program could not be saved: {error}"),
        }
        Err(report)
    }

    /// What the program prints with no cache and no collector.
    pub fn plain_output(&self, change: impl FnOnce(&mut Setup)) -> Verdict<String> {
        let mut setup =
            Setup { dispatch: "lookup".parse()?, gc: "none".parse()?, ..Setup::default() };
        setup.options.sources = self.setup.options.sources.clone();
        setup.options.dialect = self.setup.options.dialect;
        change(&mut setup);
        let plain = Self { setup, main: self.main.clone() };
        let output = Runner::from(&Registry::standard()).output(&plain);
        output.map_err(|failure| format!("with no cache and no collector, {}", failure.message))
    }

    /// A failure says more if the heap is verified throughout, and repeats if no thread is involved.
    fn sharpened(
        mut self,
        runner: Runner,
        expected: &str,
        mut failure: Failure,
    ) -> (Self, Failure) {
        let mut in_step = self.clone();
        in_step.setup.options.in_step = true;
        if !self.setup.options.in_step && failure.symptom != Symptom::Hang {
            match runner.expect(&in_step, expected) {
                Err(again) => (self, failure) = (in_step, again),
                Ok(()) => failure.message += "\n  it passes with --in-step, so threads may race",
            }
        }

        if self.setup.options.verify_sparsely && failure.symptom != Symptom::Hang {
            let mut verified = self.clone();
            verified.setup.options.verify_sparsely = false;
            if let Err(again @ Failure { symptom: Symptom::Verification, .. }) =
                runner.expect(&verified, expected)
            {
                return (verified, again);
            }
        }
        (self, failure)
    }

    fn shrunk(self, runner: Runner, mut failure: Failure) -> (Self, Failure) {
        if !runner.shrinks || failure.symptom == Symptom::Hang || !self.setup.options.in_step {
            return (self, failure);
        }
        let text = shrink::shrink(self.text(), |text| {
            let candidate = self.with_text(text);
            let expected = candidate.plain_output(|setup| {
                setup.options.sandbox = Some(Sandbox { max_steps: SHRUNK_STEPS });
                setup.heap = Some(SHRUNK_HEAP);
            });
            let again = expected.ok().and_then(|it| runner.expect(&candidate, &it).err());
            again.filter(|it| it.is_like(&failure)).map(|it| failure = it).is_some()
        });
        (self.with_text(&text), failure)
    }

    fn position_of_main(&self) -> usize {
        let position = self.setup.options.sources.iter().position(|class| class.0 == self.main);
        position.expect("the main class is among the sources")
    }

    pub fn text(&self) -> &str {
        &self.setup.options.sources[self.position_of_main()].1
    }

    fn with_text(&self, text: &str) -> Self {
        let mut case = self.clone();
        case.setup.options.sources[self.position_of_main()].1 = text.to_owned();
        case
    }

    fn file_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.file_name(&self.main))
    }

    pub fn file_name(&self, source: &str) -> String {
        format!(
            "{source}.{}",
            if self.setup.options.dialect == Dialect::Som { "som" } else { "st" }
        )
    }

    /// Writes its classes to a new folder.
    pub fn save(&self) -> io::Result<tempfile::TempDir> {
        let folder = tempfile::Builder::new().prefix("somlab-conform-").tempdir()?;
        for (name, text) in &self.setup.options.sources {
            std::fs::write(folder.path().join(self.file_name(name)), text)?;
        }
        Ok(folder)
    }

    fn keep(&self) -> io::Result<PathBuf> {
        self.save().map(tempfile::TempDir::keep)
    }

    /// The arguments with which `somlab` runs it, once it is saved in `folder`.
    pub fn arguments(&self, folder: &Path) -> Vec<String> {
        let Setup { dispatch, gc, heap, options } = &self.setup;
        let tier = match options.tier {
            Tier::Interpreter => "interpreter".to_owned(),
            Tier::Native(NativeOptions { level, threshold, stress, has_thread, without }) => {
                let (level, stress) =
                    (format!("{level:?}").to_lowercase(), stress.map_or(0, u32::from));
                let threads = u8::from(has_thread);
                let off = Pass::ALL.into_iter().filter(|&pass| without.contains(pass));
                let off: String = off.map(|pass| format!(",{}=false", pass.name())).collect();
                format!(
                    "native:level={level},threshold={threshold},stress={stress},threads={threads}{off}"
                )
            }
        };
        let is_off = |name: &&str| options.optimizations.get(name) == Some(false);
        let off: Vec<_> = Optimizations::NAMES.into_iter().filter(is_off).collect();
        let valued = [
            ("--dispatch", Some(dispatch.to_string())),
            ("--gc", Some(gc.to_string())),
            ("--tier", Some(tier)),
            ("--heap", heap.map(|it| it.to_string())),
            ("--gc-stress", options.gc_stress.map(|it| it.to_string())),
            ("--stress-seed", options.gc_stress.and(options.stress_seed).map(|it| it.to_string())),
            ("--without", (!off.is_empty()).then(|| off.join(","))),
        ];
        let flags = [
            ("--in-step", options.in_step),
            ("--verify-heap", options.verify_heap),
            ("--verify-sparsely", options.verify_heap && options.verify_sparsely),
        ];
        let valued = valued.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?]));
        let flags = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.to_owned());
        let file = self.file_in(folder).display().to_string();
        ["run".to_owned()].into_iter().chain(valued.flatten()).chain(flags).chain([file]).collect()
    }
}
