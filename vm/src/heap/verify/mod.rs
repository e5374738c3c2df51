//! `--verify-heap`: a collection must change nothing that the program can see.
//!
//! Before a collection the verifier copies the graph that the roots reach, and afterwards compares
//! the heap with the copy. That needs no help from the collector. It keeps the copy until the next
//! collection: no room may be handed out over it, and it tells what the program has changed meanwhile.

mod comparison;
mod diagnosis;
mod graph;
mod history;
mod reader;

use std::cell::Cell;
use std::ops::Range;

use super::{Address, Cause, Heap};
use crate::base::Options;
use crate::object::Slot;
use diagnosis::Inquiry;
use graph::{Damage, Fault, Graph};
pub(crate) use reader::Names;
use reader::Reader;

thread_local! {
    static UNDER_WAY: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Takes the number of the verified collection that this thread has begun and not ended. It serves
/// the report of a panic.
pub fn take_unfinished_collection() -> Option<u64> {
    UNDER_WAY.take()
}

#[derive(Default)]
pub(super) struct Verifier {
    is_sparse: bool,
    since_explicit: u64,
    /// As of the last check, unless a collection has gone unchecked since.
    graph: Option<Graph>,
    /// Found at an allocation, which cannot report it.
    fault: Option<Fault>,
    last_kind: &'static str,
    /// The collections after which the barrier was logging for the latest snapshot.
    marking: Range<u64>,
}

impl Verifier {
    pub fn for_options(options: &Options) -> Option<Box<Self>> {
        let is_sparse = options.verify_sparsely;
        options.verify_heap.then(|| Box::new(Self { is_sparse, ..Self::default() }))
    }

    fn is_due(&mut self, cause: Cause) -> bool {
        let count = if cause == Cause::Explicit { 0 } else { self.since_explicit + 1 };
        self.since_explicit = count;
        !self.is_sparse || count <= 2 || count.is_power_of_two() && count.ilog2().is_multiple_of(2)
    }
}

impl Heap {
    /// `stack` is the live slots of the stack.
    pub fn verify_before(
        &mut self,
        stack: &[Slot],
        cause: Cause,
        names: &dyn Names,
    ) -> Result<(), String> {
        let Some(verifier) = &mut self.verifier else { return Ok(()) };
        let (earlier, fault) = (verifier.graph.take(), verifier.fault.take());
        let (is_due, last_kind) = (verifier.is_due(cause), verifier.last_kind);
        let moment = || match self.collections {
            0 => "before collection 1".to_owned(),
            last => format!("between collection {last} ({last_kind}) and the next"),
        };
        if let Some((fault, earlier)) = fault.zip(earlier.as_ref()) {
            return Err(self.inquiry(earlier, names).explain(&moment(), fault, None));
        }
        if !is_due {
            return Ok(());
        }
        let mut graph = Graph::default();
        if let Err(fault) = graph.read(&Reader::new(self, names), stack) {
            let subject = earlier.as_ref().and_then(|earlier| earlier.node_at(fault.address));
            return Err(self.inquiry(&graph, names).explain(&moment(), fault, subject));
        }
        graph.recall(earlier.as_ref(), self.collections);
        self.verify_collector(&graph, stack, names, moment)?;
        UNDER_WAY.set(Some(self.collections + 1));
        self.keep_graph(graph);
        Ok(())
    }

    /// `kind` is what the collector has called the collection.
    pub fn verify_after(
        &mut self,
        stack: &[Slot],
        (cause, kind): (Cause, &'static str),
        names: &dyn Names,
    ) -> Result<(), String> {
        UNDER_WAY.set(None);
        let (number, is_marking) = (self.collections, self.collector.barrier().is_logging());
        let Some(verifier) = &mut self.verifier else { return Ok(()) };
        verifier.last_kind = kind;
        match (is_marking, verifier.marking.end == u64::MAX) {
            (true, false) => verifier.marking = number..u64::MAX,
            (false, true) => verifier.marking.end = number,
            _ => {}
        }
        let Some(mut graph) = verifier.graph.take() else { return Ok(()) };
        let moment = || format!("in collection {number} ({kind})");
        let must_clear = cause == Cause::Explicit && self.frees_all_garbage();
        let allocator = &self.allocators[self.active];
        graph
            .follow_collection(&Reader::new(self, names), must_clear)
            .and_then(|()| graph.check_room(allocator.cursor..allocator.limit))
            .map_err(|fault| self.inquiry(&graph, names).explain(&moment(), fault, None))?;
        self.verify_collector(&graph, stack, names, moment)?;
        self.keep_graph(graph);
        Ok(())
    }

    /// Whether a new object and the region may have the room that the collector has given them. If
    /// not, the allocation must be refused, so that the next collection reports it.
    #[cold]
    pub(super) fn verify_room(&mut self, object: Range<Address>) -> bool {
        let (is_counting, allocator) =
            (self.shape().counts_heap(), &mut self.allocators[self.active]);
        // Counting frees objects at any time.
        let Some(verifier) = self.verifier.as_mut().filter(|_| !is_counting) else { return true };
        let Some(graph) = &verifier.graph else { return true };
        let checked =
            graph.check_room(object).and(graph.check_room(allocator.cursor..allocator.limit));
        verifier.fault = verifier.fault.or(checked.err());
        if verifier.fault.is_some() {
            allocator.limit = allocator.cursor;
        }
        verifier.fault.is_none()
    }

    fn keep_graph(&mut self, graph: Graph) {
        self.verifier.as_mut().expect("only a verifier reads a graph").graph = Some(graph);
    }

    fn verify_collector(
        &self,
        graph: &Graph,
        stack: &[Slot],
        names: &dyn Names,
        moment: impl Fn() -> String,
    ) -> Result<(), String> {
        let roots = self.all_roots(stack.to_vec());
        let verdict = self.collector.verify(&self.allocators[self.active], &roots);
        verdict.map_err(|why| self.inquiry(graph, names).annotate(&moment(), &why))
    }

    fn inquiry<'a>(&'a self, graph: &'a Graph, names: &'a dyn Names) -> Inquiry<'a> {
        let marking = self.verifier.as_ref().map_or(0..0, |verifier| verifier.marking.clone());
        let barrier = self.collector.barrier();
        Inquiry { graph, names, barrier, marking }
    }
}

impl Graph {
    fn check_room(&self, room: Range<Address>) -> Result<(), Fault> {
        self.node_within(room).map_or(Ok(()), |id| Err(self.fault_of(id, Damage::HandedOut)))
    }
}
