//! All that is done to a graph once it is built, here or on a second thread.
//!
//! This is most of the time that compiling takes, and it needs nothing of the VM. So that thread shares
//! nothing with the program but a count for each job, by which it chooses the next.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::assembly::{Assembly, CodeGenerator};
use super::graph::{Graph, Memory, Names};
use super::lowering::{Callee, Setting, Tables, glue, lower};
use super::origins::Origins;
use super::passes::{NeedFrames, optimize};
use crate::base::NativeOptions;
use crate::interpreter::CodeId;
use crate::interpreter::tiering::CompiledId;

/// Cranelift and the builder both recurse.
pub(super) const STACK_BYTES: usize = 8 << 20;

pub(super) struct Job {
    pub id: CompiledId,
    pub graph: Graph,
    pub options: NativeOptions,
    pub setting: Setting,
    /// The piece's unit, if it starts where that does.
    pub whole_unit: Option<CodeId>,
    pub demand: Demand,
}

/// How often the program has asked for a piece that is not finished.
#[derive(Clone, Default)]
pub(super) struct Demand(Arc<AtomicU32>);

impl Demand {
    pub fn raise(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

impl Job {
    fn urgency(&self) -> f32 {
        (1 + self.demand.0.load(Ordering::Relaxed)) as f32 / self.graph.size() as f32
    }

    /// The cache has let go of its piece.
    fn is_cancelled(&self) -> bool {
        Arc::strong_count(&self.demand.0) == 1
    }
}

pub(super) struct Product {
    pub assembly: Assembly,
    pub callees: Vec<Callee>,
    pub tables: Tables,
    pub origins: Origins,
    /// All that it can write, if that is known.
    pub writes: Option<Memory>,
}

pub(super) enum Failure {
    NeedFrames(Vec<CodeId>),
    /// Cranelift does not know the processor, or needs a library for it.
    Unsupported,
}

pub(super) struct Finished {
    pub id: CompiledId,
    pub outcome: Result<Product, Failure>,
    /// The first job of a back end also makes the [`glue`].
    pub glue: Option<[Assembly; 3]>,
    pub time: Duration,
}

#[derive(Default)]
pub(super) struct Backend {
    generator: Option<CodeGenerator>,
}

impl Backend {
    /// With `names`, the assembly has a listing.
    pub fn run(&mut self, job: Job, names: Option<&dyn Names>) -> Finished {
        let (started, id, mut shared) = (Instant::now(), job.id, None);
        if self.generator.is_none() {
            self.generator = CodeGenerator::new();
            shared = self.generator.as_mut().and_then(|generator| {
                let [gate, stand_in, detour] = glue(job.setting.vm, generator.convention())
                    .map(|it| generator.assemble(it, false));
                Some([gate?, stand_in?, detour?])
            });
        }
        let outcome = self
            .generator
            .as_mut()
            .ok_or(Failure::Unsupported)
            .and_then(|it| compile(it, job, names));
        Finished { id, outcome, glue: shared, time: started.elapsed() }
    }
}

fn compile(
    generator: &mut CodeGenerator,
    job: Job,
    names: Option<&dyn Names>,
) -> Result<Product, Failure> {
    let Job { mut graph, options, setting, whole_unit, .. } = job;
    let writes = optimize(&mut graph, options, setting.shape, whole_unit)
        .map_err(|NeedFrames(units)| Failure::NeedFrames(units))?;
    let (function, callees, tables) = lower(&graph, &setting, generator.convention());
    let mut assembly = generator.assemble(function, names.is_some()).ok_or(Failure::Unsupported)?;
    assembly.listing =
        names.zip(assembly.listing).map(|(names, code)| format!("{}\n{code}", graph.print(names)));
    let origins = Origins { runs: std::mem::take(&mut assembly.origins), places: graph.places };
    Ok(Product { assembly, callees, tables, origins, writes })
}

/// The second thread. It takes the most urgent job first, and ends when this is dropped.
pub(super) struct Background {
    jobs: Sender<Job>,
    finished: Receiver<Finished>,
}

impl Background {
    /// `None` if there is no second core, or the system gives no thread.
    pub fn start() -> Option<Self> {
        std::thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
        let ((jobs, waiting), (answers, finished)) = (channel(), channel());
        let work = move || -> Option<()> {
            let (mut backend, mut queue) = (Backend::default(), Vec::<Job>::new());
            loop {
                queue.extend(waiting.try_iter());
                queue.retain(|job| !job.is_cancelled());
                let urgencies = queue.iter().map(Job::urgency).enumerate();
                let job = match urgencies.max_by(|left, right| left.1.total_cmp(&right.1)) {
                    Some((index, _)) => queue.swap_remove(index),
                    None => waiting.recv().ok()?,
                };
                answers.send(backend.run(job, None)).ok()?;
            }
        };
        std::thread::Builder::new()
            .name("compiler".into())
            .stack_size(STACK_BYTES)
            .spawn(work)
            .ok()?;
        Some(Self { jobs, finished })
    }

    pub fn submit(&self, job: Job) {
        self.jobs.send(job).expect("the compiler's thread has not panicked");
    }

    pub fn take_finished(&self) -> Option<Finished> {
        self.finished.try_recv().ok()
    }
}
