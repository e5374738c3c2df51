//! The commands that take a program: `run`, `eval`, `repl` and `disasm`.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use cpu_time::ProcessTime;
use somlab_reports::units::Unit;
use somlab_results::INTERPRETER;
use somlab_results::{Axis, GROWING_HEAP, NOTHING_DISABLED};
use somlab_strategies::{Registry, Setup, SetupError, Spec, parse_size, parse_tier};
use somlab_vm::{Dialect, Error, Log, Optimizations, Options, Sandbox, Tier, Vm};
use somlab_workloads::Settings;

const SANDBOX_HEAP: u64 = 256 << 20;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run a program
    Run {
        #[command(flatten)]
        machine: Machine,
        /// A .som or .st file, a package's folder, or the name of a class; then its arguments
        #[arg(required = true, trailing_var_arg = true, value_names = ["PROGRAM", "ARGS"], num_args = 1..)]
        program: Vec<String>,
    },
    /// Evaluate statements, and print the value of the last
    Eval {
        #[command(flatten)]
        machine: Machine,
        /// They may start with `| locals |`
        #[arg(allow_hyphen_values = true)]
        statements: String,
    },
    /// Listen for statements and classes, from a terminal or a pipe
    Repl {
        #[command(flatten)]
        machine: Machine,
    },
    /// Show the bytecode and literals of a class, or with `--tier native` its machine code
    Disasm {
        #[command(flatten)]
        machine: Machine,
        /// Run the program, and show all the machine code that it was given
        #[arg(long)]
        run: bool,
        /// A class's .som file, or its name; with --run, any program
        #[arg(value_name = "CLASS")]
        file: String,
        /// The program's arguments
        #[arg(trailing_var_arg = true, requires = "run")]
        args: Vec<String>,
    },
}

#[derive(Args, Clone)]
pub struct Machine {
    /// SOM, or Smalltalk-80 [default: st80 for .st files and packages, and else som]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = PossibleValuesParser::new(Dialect::NAMES).try_map(|name| name.parse::<Dialect>()))]
    dialect: Option<Dialect>,
    /// File in a .st file or a Tonel package first; may be given more than once
    #[arg(long, value_name = "PATH")]
    load: Vec<PathBuf>,
    /// Folders to search for classes, before the embedded library; also written -cp
    #[arg(long, short_alias = 'p', value_name = "A:B", value_delimiter = ':', value_parser = |text: &str| Ok::<_, String>(PathBuf::from(text)))]
    class_path: Vec<PathBuf>,
    /// The first half of `-cp`, which reads as `-c -p`
    #[arg(short = 'c', hide = true)]
    _c: bool,
    /// See `somlab list dispatch`
    #[arg(long, value_name = "SPEC", default_value_t = Setup::default().dispatch)]
    dispatch: Spec,
    /// See `somlab list gc`
    #[arg(long, value_name = "SPEC", default_value_t = Setup::default().gc)]
    gc: Spec,
    /// The collector's whole budget, such as 64MiB [default: grow as needed, up to 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    heap: Option<u64>,
    /// See `somlab list tiers` [default: native, but interpreter while events are counted]
    #[arg(long, value_name = "SPEC")]
    tier: Option<Spec>,
    /// Switch optimisations off
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = PossibleValuesParser::new(Optimizations::NAMES))]
    without: Vec<String>,
    /// Count events, which slows the run, and write the counts as JSON
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,
    /// Print a line on standard error for each pause, miss at a call site, or change to native code
    #[arg(long, value_name = "TOPIC", value_delimiter = ',', ignore_case = true, value_parser = PossibleValuesParser::new(Log::TOPICS))]
    log: Vec<String>,
    /// Collect at every Nth safepoint
    #[arg(long, value_name = "N")]
    gc_stress: Option<NonZeroU64>,
    /// Draw the gaps of --gc-stress at random, with that mean, and force no whole collection
    #[arg(long, value_name = "SEED", requires = "gc_stress")]
    stress_seed: Option<u64>,
    /// Have the collector and the compiler work on the program's own thread, so that counts repeat
    #[arg(long)]
    in_step: bool,
    /// Check the whole heap before and after each collection
    #[arg(long)]
    verify_heap: bool,
    /// Check only each `system fullGC` and the 1st, 2nd, 4th, 16th, 64th... collection after it
    #[arg(long, requires = "verify_heap")]
    verify_sparsely: bool,
    /// Deny the program files and sockets, and bound its steps, time and heap [heap: 256MiB]
    #[arg(long)]
    sandbox: bool,
    /// Calls and loop turns that the sandbox allows
    #[arg(long, value_name = "N", default_value_t = 1_000_000_000, requires = "sandbox")]
    max_steps: u64,
    /// Real time that the sandbox allows
    #[arg(long, value_name = "N", default_value_t = 30, requires = "sandbox")]
    max_seconds: u64,
    /// Whether the program's output is thrown away.
    #[arg(skip)]
    pub is_silent: bool,
    /// Whether the process makes another VM after this one.
    #[arg(skip)]
    pub is_followed: bool,
}

pub fn run(command: Command, registry: &Registry) -> ExitCode {
    let print = |text: String| Ok(writeln!(io::stdout(), "{text}")?);
    let outcome = match command {
        Command::Run { mut machine, program } => machine
            .program(&program[0])
            .and_then(|found| machine.run(registry, |vm| found.run(vm, &program[1..]))),
        Command::Eval { machine, statements } => {
            machine.run(registry, |vm| vm.evaluate(&statements).and_then(print))
        }
        Command::Repl { machine } => machine.run(registry, crate::repl::listen),
        Command::Disasm { mut machine, run, file, args } => machine
            .program(&file)
            .and_then(|program| disassemble(machine, registry, &program, run.then_some(&args))),
    };
    outcome.map_or_else(report, |()| ExitCode::SUCCESS)
}

/// With `arguments`, runs the program and shows what was compiled for it.
fn disassemble(
    mut machine: Machine,
    registry: &Registry,
    program: &Program,
    arguments: Option<&[String]>,
) -> Result<(), SetupError> {
    let usual = if arguments.is_some() { "native" } else { "interpreter" };
    let is_native = parse_tier(machine.tier.get_or_insert(usual.parse()?))? != Tier::Interpreter;
    if arguments.is_some() && !is_native {
        return Err("--run shows machine code, and the interpreter makes none".to_owned().into());
    }
    machine.run(registry, |vm| {
        let text = match (arguments, program) {
            (Some(arguments), _) => {
                vm.keep_native_listings();
                // The code of a program that fails is the code that one most wants to see.
                let outcome = program.run(vm, arguments);
                writeln!(io::stdout(), "{}", vm.take_native_listings().trim_end())?;
                return outcome;
            }
            (None, Program::Class(class)) if is_native => vm.disassemble_native(class)?,
            (None, Program::Class(class)) => vm.disassemble(class)?,
            (None, Program::Path(path)) => {
                let path = path.display();
                return Err(Error::Source(format!(
                    "{path}: name one of its classes, after --load {path}"
                )));
            }
        };
        Ok(writeln!(io::stdout(), "{}", text.trim_end())?)
    })
}

pub fn conclude(outcome: Result<(), Error>) -> ExitCode {
    outcome.map_or_else(|error| report(error.into()), |()| ExitCode::SUCCESS)
}

pub fn report(error: SetupError) -> ExitCode {
    match &error {
        SetupError::Vm(Error::Exit(_) | Error::Reported) => {}
        // Whoever read the output has seen enough.
        SetupError::Vm(Error::Output(cause)) if cause.kind() == ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        _ => _ = writeln!(io::stderr(), "error: {error}"),
    }
    ExitCode::from(error.exit_status())
}

/// Steps do not bound time: one may sleep, or collect a full heap.
fn end_after(seconds: u64) {
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_secs(seconds));
        _ = writeln!(io::stderr(), "error: the sandbox's limit of {seconds} seconds is reached");
        std::process::exit(1);
    });
}

/// What a command line names to run.
pub enum Program {
    Class(String),
    /// A file of Smalltalk-80, or a package.
    Path(PathBuf),
}

impl Program {
    pub fn run(&self, vm: &mut Vm, arguments: &[String]) -> Result<(), Error> {
        match self {
            Self::Class(class) => vm.run_class(class, arguments),
            Self::Path(path) => {
                vm.set_arguments(arguments);
                vm.load(path)
            }
        }
    }
}

impl Machine {
    pub fn load_also(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.load.extend(paths);
    }

    pub fn is_native_by_choice(&self) -> Result<bool, SetupError> {
        Ok(self
            .tier
            .as_ref()
            .map(parse_tier)
            .transpose()?
            .is_some_and(|it| it != Tier::Interpreter))
    }

    pub fn writes_counts(&self) -> bool {
        self.stats.is_some()
    }

    /// For a run without probes, which one that counts may follow. Both must have the same tier.
    pub fn for_first_run(&self) -> Self {
        let tier = self.tier.clone().or_else(|| INTERPRETER.parse().ok());
        Self { tier, stats: None, is_followed: true, ..self.clone() }
    }

    /// Whether the command line chooses any of what settings do.
    pub fn has_own_strategies(&self) -> bool {
        let usual = Setup::default();
        (&self.dispatch, &self.gc, self.heap, &self.tier)
            != (&usual.dispatch, &usual.gc, None, &None)
            || !self.without.is_empty()
    }

    /// Also checks the strategies, so that a slip in one run's is found before another is made.
    pub fn with_settings(
        mut self,
        settings: &Settings,
        registry: &Registry,
    ) -> Result<Self, SetupError> {
        for (axis, level) in &settings.0 {
            match axis {
                Axis::Dispatch => self.dispatch = level.parse()?,
                Axis::Gc => self.gc = level.parse()?,
                Axis::Heap if level.eq_ignore_ascii_case(GROWING_HEAP) => self.heap = None,
                Axis::Heap => self.heap = Some(parse_size(level)?),
                Axis::Tier => self.tier = Some(level.parse()?),
                Axis::Disabled => {
                    let switches = level.split('+').filter(|&it| it != NOTHING_DISABLED);
                    self.without = switches.map(String::from).collect();
                }
                Axis::Workload | Axis::Vm => {
                    return Err(format!(
                        "`{}` is a setting only for a results folder",
                        axis.column()
                    )
                    .into());
                }
            }
        }
        self.without.iter().try_for_each(|name| Optimizations::default().set(name, false))?;
        self.tier.as_ref().map(parse_tier).transpose()?;
        registry.check_dispatch(&self.dispatch)?;
        registry.check_collector(&self.gc)?;
        Ok(self)
    }

    /// The strategies, and whatever else settings could have changed.
    pub fn label(&self) -> String {
        let heap =
            self.heap.map(|bytes| Axis::Heap.describe(&Unit::Bytes.format_exactly(bytes as f64)));
        let without =
            (!self.without.is_empty()).then(|| Axis::Disabled.describe(&self.without.join("+")));
        let parts = [
            Some(self.gc.to_string()),
            heap,
            Some(self.dispatch.to_string()),
            self.tier.as_ref().map(Spec::to_string),
            without,
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" · ")
    }

    /// Of the collector, and of the dispatch strategy.
    pub fn summaries(&self, registry: &Registry) -> [String; 2] {
        let gc =
            registry.collectors().iter().find(|it| it.name == self.gc.name()).map(|it| it.summary);
        let dispatch = registry.dispatch().iter().find(|it| it.name == self.dispatch.name());
        [gc, dispatch.map(|it| it.summary)].map(|summary| summary.unwrap_or_default().to_owned())
    }

    /// That which was asked for, or else that of the files to load.
    pub fn dialect(&self) -> Dialect {
        self.dialect.unwrap_or(if self.load.is_empty() { Dialect::Som } else { Dialect::St80 })
    }

    /// A file of Smalltalk-80 also chooses the dialect.
    pub fn program(&mut self, argument: &str) -> Result<Program, SetupError> {
        let (path, is_smalltalk) = (Path::new(argument), self.dialect() == Dialect::St80);
        let class_file = self.find_class(argument);
        match (Dialect::of_path(path), class_file) {
            (Some(Dialect::St80) | None, Ok(class)) if !path.is_file() => {
                return Ok(Program::Class(class));
            }
            (Some(Dialect::Som), found) => return found.map(Program::Class),
            (Some(Dialect::St80), _) if self.dialect == Some(Dialect::Som) => {
                return Err(format!(
                    "{argument}: this is Smalltalk-80, which --dialect som cannot run"
                )
                .into());
            }
            (Some(Dialect::St80), _) => {}
            (None, _) if path.is_dir() || is_smalltalk && path.exists() => {}
            // The class may be one that is loaded first, or the library's.
            (None, _) if is_smalltalk && argument.chars().all(char::is_alphanumeric) => {
                return Ok(Program::Class(argument.to_owned()));
            }
            (None, found) => return found.map(Program::Class),
        }
        self.dialect = Some(Dialect::St80);
        Ok(Program::Path(path.to_owned()))
    }

    /// The class that a command line names. If it is a file, its folder leads the class path.
    pub fn find_class(&mut self, argument: &str) -> Result<String, SetupError> {
        let path = Path::new(argument);
        let class = Vm::without_class_extension(argument).unwrap_or(argument);
        let (folder, class) =
            class.rsplit_once('/').map_or((None, class), |(folder, class)| (Some(folder), class));
        let beside = path.parent().unwrap_or(path);
        if Vm::class_file(beside, class).is_some() {
            self.class_path.insert(0, beside.to_owned());
        } else if path.is_file() {
            return Err(format!(
                "{argument}: a program's file must be named after its class, as Name.som, or end in .st"
            )
            .into());
        } else if folder.is_some()
            || !self.class_path.iter().any(|folder| Vm::class_file(folder, class).is_some())
        {
            return Err(
                format!("{argument}: there is no such file, here or on the class path").into()
            );
        }
        Ok(class.to_owned())
    }

    fn run(
        self,
        registry: &Registry,
        work: impl FnOnce(&mut Vm) -> Result<(), Error>,
    ) -> Result<(), SetupError> {
        self.run_with(registry, Options::default(), |vm| {
            vm.stop_recording_pauses();
            Ok(work(vm)?)
        })
    }

    /// `base` has the options that the command line does not set.
    pub fn run_with(
        self,
        registry: &Registry,
        base: Options,
        work: impl FnOnce(&mut Vm) -> Result<(), SetupError>,
    ) -> Result<(), SetupError> {
        let dialect = self.dialect();
        let Self {
            dialect: _,
            load,
            class_path,
            dispatch,
            gc,
            heap,
            tier,
            without,
            stats,
            log,
            gc_stress,
            stress_seed,
            in_step,
            verify_heap,
            verify_sparsely,
            sandbox,
            max_steps,
            max_seconds,
            is_silent,
            is_followed,
            _c,
        } = self;
        let heap = heap.or(sandbox.then_some(SANDBOX_HEAP));
        let sandbox = sandbox.then_some(Sandbox { max_steps }).inspect(|_| end_after(max_seconds));
        // Optimised code leaves out most of the events that one would count.
        let probes = base.probes || stats.is_some();
        let usual = if probes { "interpreter" } else { "native" };
        let tier = parse_tier(&tier.unwrap_or(usual.parse()?))?;
        let mut options = Options {
            dialect,
            class_path,
            tier,
            probes,
            in_step,
            gc_stress,
            stress_seed,
            verify_heap,
            verify_sparsely,
            sandbox,
            log: Log::of(|topic| log.iter().any(|it| it.eq_ignore_ascii_case(topic))),
            ..base
        };
        if verify_heap {
            crate::conformance::explain_panics();
        }
        without.iter().try_for_each(|name| options.optimizations.set(name, false))?;
        let mut vm = registry.build(&Setup { dispatch, gc, heap, options })?;
        if is_silent {
            vm.set_output(Box::new(io::sink()));
            vm.set_error_output(Box::new(io::sink()));
        }

        // Created first, so that a long run does not end in a path that cannot be written.
        let refuse =
            |path: &Path, error: io::Error| format!("cannot write {}: {error}", path.display());
        let file = stats
            .as_ref()
            .map(|path| File::create(path).map_err(|error| refuse(path, error)))
            .transpose()?;
        let (start, processor) = (Instant::now(), ProcessTime::now());
        let loaded = load.iter().try_for_each(|path| vm.load(path));
        let outcome = loaded.map_err(SetupError::from).and_then(|()| work(&mut vm));
        if let Some((path, mut file)) = stats.zip(file) {
            let mut counters = vm.counters();
            let times = [("time_ns", start.elapsed()), ("cpu_time_ns", processor.elapsed())];
            counters.extend(times.map(|(name, time)| (name.to_owned(), time.as_nanos() as u64)));
            let json = serde_json::json!(counters);
            file.write_all(format!("{json:#}\n").as_bytes())
                .map_err(|error| refuse(&path, error))?;
        }
        if !is_followed {
            // The process is about to end, and freeing each class and method would only delay it.
            std::mem::forget(vm);
        }
        outcome
    }
}
