//! The story of a small program's objects.
//!
//! The program's part comes from a look at the heap before each send, and what has changed since the
//! last. The collector's part comes from its own deeds, which [`narration`](super::narration) puts in words.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpts::class_name;
use super::narration::{Cast, Role};
use super::scene::Stage;
use crate::base::listed;
use crate::base::recording::{Action, Colour, Figure, Position, Story};
use crate::heap::{Cause, Deed, Followed, Moving};
use crate::interpreter::safepoint::Safepoint;
use crate::object::{ClassId, Slot};

const MOST_OBJECTS: usize = 100;
const MOST_STEPS: usize = 1500;
const MOST_FIGURES: usize = 5000;
/// Slots and frames read, in all looks together.
const MOST_WORK: usize = 5_000_000;

#[derive(Default)]
pub(super) struct Teller {
    cast: Cast,
    /// How many objects of each class have been drawn.
    serials: FxHashMap<String, u64>,
    was_in_program: bool,
    /// Of the program's latest send.
    position: Option<Position>,
    work: usize,
    cut_short: Option<String>,
}

impl Teller {
    pub fn is_over(&self) -> bool {
        self.cut_short.is_some()
    }

    pub fn finish(self) -> Story {
        Story { steps: self.cast.steps, cut_short: self.cut_short }
    }

    fn take_deeds(&mut self, stage: &Stage) -> Option<Vec<Deed>> {
        stage.vm.runtime.heap.update_recorder(stage.recorder);
        let deeds = stage.recorder.take_deeds().filter(|_| self.work <= MOST_WORK);
        let is_long = self.cast.steps.len() >= MOST_STEPS || self.cast.figures >= MOST_FIGURES;
        self.cut_short = match deeds {
            None => Some("the program is too large to be followed object by object".to_owned()),
            _ if self.cast.roles.len() > MOST_OBJECTS => {
                Some(format!("there are over {MOST_OBJECTS} objects to draw"))
            }
            _ if is_long => Some("it has as many steps as a page has room for".to_owned()),
            _ => return deeds,
        };
        stage.recorder.stop_detail();
        None
    }

    /// Gives each new object of the program's a role. Objects of classes are left out, like the library's.
    fn cast_newborn(&mut self, stage: &Stage, deeds: &[Deed], is_in_program: bool) -> Vec<u64> {
        let mut made = Vec::new();
        for deed in deeds {
            let Deed::Born(object) = deed else { continue };
            if object.class.is_metaclass() && object.class != ClassId::STACK
                || matches!(object.class, ClassId::METACLASS | ClassId::SYSTEM)
                || !is_in_program && !stage.is_programs_class(object.class)
            {
                continue;
            }
            let class = match object.class {
                class if class.is_closure() => "block",
                class => stage.vm.name_of_allocated(class).trim_matches(['(', ')']),
            };
            let serial =
                self.serials.entry(class.to_owned()).and_modify(|it| *it += 1).or_insert(1);
            let figure = Figure {
                name: format!("{class} {serial}"),
                bytes: object.bytes,
                site: self.cast.locate(stage, object.address),
                origin: None,
                slots: Vec::new(),
                count: None,
                is_reachable: true,
                colour: Colour::Unseen,
            };
            self.cast.enter(
                object.id,
                Role { figure, layout: stage.layout_of(object), references: Vec::new() },
            );
            made.push(object.id);
        }
        made
    }

    /// Brings the roles up to date, but for their counts. Answers what that has found, in sentences,
    /// and the objects that those are about.
    fn update(
        &mut self,
        stage: &Stage,
        at: Option<Safepoint>,
        operands: Vec<Slot>,
        made: &[u64],
        deeds: &[Deed],
    ) -> (Vec<String>, Vec<u64>) {
        let drawn: BTreeMap<u64, Followed> = stage
            .recorder
            .follower()
            .all()
            .filter(|it| self.cast.roles.contains_key(&it.id))
            .map(|it| (it.id, *it))
            .collect();
        let scene = stage.scene(at, operands, |id| drawn.contains_key(&id));
        self.work += scene.work + stage.recorder.follower().all().len();
        self.cast.set_roots(scene.roots);
        let (mut sentences, mut subjects, mut lost) = (Vec::new(), made.to_vec(), Vec::new());
        for (&id, object) in &drawn {
            let (mut role, is_reachable) =
                (self.cast.roles[&id].clone(), scene.reachable.contains(&id));
            // What has been garbage for longer may refer to memory that has been used again.
            if is_reachable || role.figure.is_reachable {
                let mut contents =
                    stage.contents(object, is_reachable, |id| drawn.contains_key(&id));
                if contents.slots.is_empty() && !is_reachable {
                    contents.slots = role.figure.slots.clone();
                }
                let layout = stage.layout_of(object);
                let class = layout.class;
                if std::mem::replace(&mut role.layout, layout).class != class {
                    let class = class_name(stage.vm, class);
                    sentences.push(format!(
                        "`{}` has become an instance of `{class}`.",
                        role.figure.name
                    ));
                    role.figure.name = format!(
                        "{} → {class}",
                        role.figure.name.split(" → ").next().unwrap_or_default()
                    );
                    subjects.push(id);
                } else if !made.contains(&id) {
                    let is_noted = |index| {
                        deeds
                            .iter()
                            .any(|it| matches!(*it, Deed::Noted(slot) if slot == (id, index)))
                    };
                    let stores = self.describe_stores(stage, id, &contents.references, is_noted);
                    subjects.extend((!stores.is_empty()).then_some(id));
                    sentences.extend(stores);
                }
                (role.figure.slots, role.references) = (contents.slots, contents.references);
            }
            lost.extend((role.figure.is_reachable && !is_reachable).then_some(id));
            role.figure.is_reachable = is_reachable;
            role.figure.site = self.cast.locate(stage, object.address);
            self.cast.enter(id, role);
        }
        if !lost.is_empty() {
            let (names, verb) =
                (self.cast.names(&lost), if lost.len() == 1 { "it is" } else { "they are" });
            sentences
                .push(format!("No path leads from a root to {names} any more, so {verb} garbage."));
        }
        subjects.extend(lost);
        (sentences, subjects)
    }

    fn describe_stores(
        &self,
        stage: &Stage,
        holder: u64,
        now: &[(usize, u64)],
        is_noted: impl Fn(usize) -> bool,
    ) -> Vec<String> {
        const MOST_STORES: usize = 3;
        let Role { references: before, layout, figure } = &self.cast.roles[&holder];
        let gained = now.iter().filter(|it| !before.contains(it)).map(|it| (it, "now refers"));
        let dropped = before.iter().filter(|it| !now.iter().any(|other| other.0 == it.0));
        let stores = Vec::from_iter(gained.chain(dropped.map(|it| (it, "no longer refers"))));
        if stores.len() > MOST_STORES {
            return vec![format!("{} slots of `{}` have changed.", stores.len(), figure.name)];
        }
        let describe = |(&(index, target), verb)| {
            let (slot, target) = (stage.slot_name(layout, index), self.cast.names(&[target]));
            let noted = if is_noted(index) {
                ", and the write barrier tells the collector of that store"
            } else {
                ""
            };
            format!("The slot `{slot}` of `{}` {verb} to {target}{noted}.", figure.name)
        };
        stores.into_iter().map(describe).collect()
    }

    fn update_counts(&mut self, stage: &Stage) {
        for object in stage.recorder.follower().all() {
            self.cast.change(object.id, |figure| figure.count = stage.count_of(object));
        }
    }

    /// Puts the counts back to what they were before those objects were freed.
    fn count_the_dying(&mut self, deeds: &[&Deed]) {
        let dying = deeds
            .iter()
            .filter_map(|it| if let Deed::Freed(it, ..) = it { Some(it.id) } else { None });
        for id in dying.clone() {
            self.cast.change(id, |figure| {
                (figure.count, figure.is_reachable) = (figure.count.and(Some(0)), false)
            });
        }
        dying.for_each(|id| self.cast.count_references_of(id, 1));
    }

    /// Tells what the program has done since the last look. Without `at`, it has ended.
    pub fn look(&mut self, mut stage: Stage, at: Option<Safepoint>, operands: Vec<Slot>) {
        let (frame, passed) = at.map_or((None, 0), |at| stage.programs_frame(at));
        let is_in_program = frame.is_some();
        self.work += passed / 8;
        let Some(deeds) = self.take_deeds(&stage) else { return };
        let position = at.and_then(|at| stage.position(at));
        let has_run = std::mem::replace(&mut self.was_in_program, is_in_program) || is_in_program;
        self.cast.begin(&stage, self.position.or(position), None);
        self.position = position.or(self.position);

        let made = self.cast_newborn(&stage, &deeds, has_run);
        if self.cast.roles.len() > MOST_OBJECTS {
            self.take_deeds(&stage);
            return;
        }
        // Memory that is freed may be used again at once, and the page has room for only one object there.
        let births = deeds
            .iter()
            .filter_map(|it| if let Deed::Born(it) = it { Some(it.address) } else { None });
        let births = FxHashSet::from_iter(births);
        let is_late = |deed: &&Deed| matches!(deed, Deed::Freed(it, ..) if made.contains(&it.id) || !births.contains(&it.address));
        let (late, early): (Vec<_>, Vec<_>) = deeds.iter().partition(is_late);
        self.cast.narrate(&stage, early.into_iter(), &made);
        if !has_run && made.is_empty() && late.is_empty() && at.is_some() {
            return;
        }

        let (mut sentences, subjects) = self.update(&stage, at, operands, &made, &deeds);
        if !made.is_empty() {
            let sizes = made.iter().map(|id| &self.cast.roles[id].figure);
            let sizes = sizes.map(|it| format!("`{}` ({} bytes)", it.name, it.bytes));
            sentences.insert(0, format!("The program makes {}.", listed(sizes)));
        }
        if at.is_none() {
            sentences.push("The program has ended.".to_owned());
        }
        self.update_counts(&stage);
        self.count_the_dying(&late);
        if !sentences.is_empty() {
            self.cast.add_step(Action::Program, sentences.join(" "), subjects);
        }
        self.cast.narrate(&stage, late.into_iter(), &[]);
        self.update_counts(&stage);
    }

    /// The look before the collection has been taken.
    pub fn tell_of_collection(&mut self, mut stage: Stage, at: Safepoint, cause: Cause) {
        let Some(deeds) = self.take_deeds(&stage) else { return };
        let (number, kind) = (stage.vm.runtime.heap.collections, stage.recorder.kind());
        // The library may collect before the program has made anything.
        if self.cast.roles.is_empty() {
            return;
        }
        let position = stage.position(at).or(self.position);
        self.cast.begin(&stage, position, Some(number));
        let why = match cause {
            Cause::Explicit => "It has asked for one itself",
            Cause::Stress => "`--gc-stress` has asked for one",
            Cause::Collector => "The collector has asked for one, though there is still room",
            _ => "It has used up the room that the collector gave it",
        };
        self.cast.add_step(
            Action::Pause,
            format!("The program stops for collection {number}, of the kind `{kind}`. {why}."),
            Vec::new(),
        );
        let others = self.cast.narrate(&stage, deeds.iter(), &[]);
        let is_untold =
            deeds.iter().any(|it| matches!(it, Deed::Kept(_) | Deed::Moved(.., Moving::Untold)));

        self.update(&stage, Some(at), Vec::new(), &[], &[]);
        self.update_counts(&stage);
        let is_tracing = stage.vm.runtime.heap.is_tracing();
        if !is_tracing {
            self.cast.forget_trace();
        }
        let mut sentence = match is_tracing {
            true => "The program goes on, though the trace is not finished.".to_owned(),
            false => format!("Collection {number} is over, and the program goes on."),
        };
        let garbage = self.cast.roles.iter().filter(|it| !it.1.figure.is_reachable).map(|it| *it.0);
        let garbage = Vec::from_iter(garbage);
        if !garbage.is_empty() && !is_tracing {
            sentence +=
                &format!(" It has not freed {}, which no root reaches.", self.cast.names(&garbage));
        }
        sentence.extend(others.map(|others| format!(" {others}")));
        if is_untold {
            sentence += " This collector does not tell its steps, so only their outcome was shown.";
        }
        self.cast.add_step(Action::Resume, sentence, Vec::new());
    }
}
