//! Describes the build and the machine that measure.

use std::process::Command;
use std::time::SystemTime;
use std::{env, fs, thread};

use somlab_results::{Build, FORMAT_VERSION, Machine, Manifest, Shard, Strategies};
use somlab_strategies::{Registry, Setup};
use somlab_vm::Optimizations;

use crate::{Error, Launcher, Plan, terms_of};

/// The manifest of an experiment that is about to begin.
pub fn new_manifest(
    plan: &Plan,
    registry: &Registry,
    launcher: &Launcher,
    command: String,
    shard: Option<Shard>,
) -> Result<Manifest, Error> {
    let executable = fs::read(launcher.executable());
    let executable =
        executable.map_err(|source| Error::Launch { program: "somlab itself".into(), source })?;
    Ok(Manifest {
        format_version: FORMAT_VERSION,
        started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        command,
        experiment: plan.experiment.clone(),
        seed: plan.seed(),
        build: Build {
            version: env!("CARGO_PKG_VERSION").into(),
            compiler: env!("SOMLAB_COMPILER").into(),
            target: env!("SOMLAB_TARGET").into(),
            profile: env!("SOMLAB_PROFILE").into(),
            fingerprint: digest(&executable),
        },
        strategies: strategies(registry),
        terms: terms_of(&plan.experiment, registry),
        machine: Machine {
            cpu: cpu_model().unwrap_or("unknown CPU".into()),
            cores: cores(),
            os: env::consts::OS.into(),
            arch: env::consts::ARCH.into(),
        },
        shard,
        ..Manifest::default()
    })
}

impl Plan {
    /// The manifest of this plan, if it begins together with that of `other`.
    pub fn manifest_like(&self, other: &Manifest, registry: &Registry) -> Manifest {
        let terms = terms_of(&self.experiment, registry);
        Manifest { experiment: self.experiment.clone(), seed: self.seed(), terms, ..other.clone() }
    }

    fn seed(&self) -> u64 {
        // Small enough for every JSON reader to keep exactly.
        self.seed.unwrap_or_else(|| fastrand::u32(..).into())
    }
}

pub(crate) fn strategies(registry: &Registry) -> Strategies {
    let defaults = Setup::default();
    Strategies {
        dispatch: registry.dispatch().iter().map(|entry| entry.name.to_string()).collect(),
        gc: registry.collectors().iter().map(|entry| entry.name.to_string()).collect(),
        optimizations: Optimizations::NAMES.map(String::from).into(),
        default_dispatch: defaults.dispatch.to_string(),
        default_gc: defaults.gc.to_string(),
    }
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh64::xxh64(bytes, 0))
}

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

fn cpu_model() -> Option<String> {
    if cfg!(target_os = "macos") {
        let output =
            Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]).output().ok()?;
        return Some(String::from_utf8_lossy(&output.stdout).trim().into());
    }
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let field = |name: &str| {
        let line = info.lines().find(|line| line.starts_with(name))?;
        Some(line.split_once(':')?.1.trim().to_owned())
    };
    // Arm kernels give numbers in place of a name.
    field("model name")
        .or_else(|| Some(format!("CPU {} {}", field("CPU implementer")?, field("CPU part")?)))
}
