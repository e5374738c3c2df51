//! The objects that are drawn, and a step with a sentence for each thing that the collector does to them.

use std::collections::{BTreeMap, BTreeSet};

use super::scene::{Layout, Stage};
use crate::base::recording::{Action, Colour, Figure, Location, Moment, Position, Slot, Step};
use crate::base::{counted, listed};
use crate::heap::{Address, Deed, Freeing, Moving, SlotOf, Space};

/// One collection stops adding steps here, so that the story is bounded even if it is a long one.
const MOST_STEPS: usize = 2500;

/// An object that is drawn.
#[derive(Clone)]
pub(super) struct Role {
    pub figure: Figure,
    pub layout: Layout,
    /// The slots that refer to drawn objects, by their indices.
    pub references: Vec<(usize, u64)>,
}

#[derive(Default)]
pub(super) struct Cast {
    pub roles: BTreeMap<u64, Role>,
    pub steps: Vec<Step>,
    /// In all steps.
    pub figures: usize,
    /// Since the last step.
    changed: BTreeSet<u64>,
    /// These are not to be seen before the program's step that makes them.
    unborn: Vec<u64>,
    roots: Vec<Slot>,
    shown_roots: Vec<Slot>,
    /// The collector's spaces now, and then those that it had at the last look.
    spaces: Vec<Space>,
    latest_spaces: usize,
    moment: Moment,
    position: Option<Position>,
    collection: Option<u64>,
}

/// The reference that the collector has just looked at.
type Reference = (Option<SlotOf>, u64, bool);

impl Cast {
    /// Sets what the next steps have in common.
    pub fn begin(&mut self, stage: &Stage, position: Option<Position>, collection: Option<u64>) {
        (self.moment, self.position, self.collection) =
            (stage.recorder.moment(), position, collection);
        let mut spaces = stage.vm.runtime.heap.spaces();
        let count = spaces.len();
        spaces.extend(self.spaces.drain(..).take(self.latest_spaces));
        (self.spaces, self.latest_spaces) = (spaces, count);
    }

    pub fn locate(&self, stage: &Stage, address: Address) -> Location {
        Self::locate_among(self.spaces.iter(), stage, address)
    }

    fn locate_among<'a>(
        mut spaces: impl Iterator<Item = &'a Space>,
        stage: &Stage,
        address: Address,
    ) -> Location {
        let space = spaces.find(|space| space.range.contains(&address));
        let name = |it: &Space| {
            it.number.map_or(it.name.to_owned(), |number| format!("{} {number}", it.name))
        };
        Location {
            offset: stage.recorder.offset(address),
            space: space.map_or("heap".to_owned(), name),
            space_start: space.map_or(0, |it| stage.recorder.offset(it.range.start)),
        }
    }

    pub fn enter(&mut self, id: u64, role: Role) {
        if self.roles.get(&id).is_none_or(|old| old.figure != role.figure) {
            self.changed.insert(id);
        }
        self.roles.insert(id, role);
    }

    pub fn change(&mut self, id: u64, change: impl FnOnce(&mut Figure)) {
        if let Some(mut role) = self.roles.get(&id).cloned() {
            change(&mut role.figure);
            self.enter(id, role);
        }
    }

    /// Changes the count of each object that `holder` refers to.
    pub fn count_references_of(&mut self, holder: u64, change: i32) {
        for (_, target) in
            self.roles.get(&holder).map(|it| it.references.clone()).unwrap_or_default()
        {
            self.change(target, |figure| {
                figure.count = figure.count.map(|it| it.saturating_add_signed(change))
            });
        }
    }

    pub fn set_roots(&mut self, roots: Vec<Slot>) {
        self.roots = roots;
    }

    pub fn forget_trace(&mut self) {
        for id in Vec::from_iter(self.roles.keys().copied()) {
            self.change(id, |figure| (figure.colour, figure.origin) = (Colour::Unseen, None));
        }
    }

    pub fn names(&self, ids: &[u64]) -> String {
        let name = |id| {
            self.roles.get(id).map_or("the object that has just been freed".to_owned(), |it| {
                format!("`{}`", it.figure.name)
            })
        };
        listed(ids.iter().map(name))
    }

    pub fn add_step(&mut self, action: Action, sentence: String, subjects: Vec<u64>) {
        if self.steps.len() >= MOST_STEPS && action != Action::Resume {
            return;
        }
        let changed = self.changed.extract_if(.., |id| !self.unborn.contains(id));
        let objects = BTreeMap::from_iter(
            changed.map(|id| (id, self.roles.get(&id).map(|it| it.figure.clone()))),
        );
        self.figures += objects.len();
        let roots = (self.roots != self.shown_roots).then(|| self.roots.clone());
        self.shown_roots.clone_from(&self.roots);
        let (moment, collection, position) = (self.moment, self.collection, self.position);
        self.steps.push(Step {
            moment,
            action,
            sentence,
            collection,
            position,
            subjects,
            objects,
            roots,
        });
    }

    /// The start of a sentence about `object`, if that is what the collector was looking at, and its holder.
    fn describe_reference(
        &self,
        stage: &Stage,
        reference: Option<Reference>,
        object: u64,
    ) -> (String, Vec<u64>) {
        let name = self.names(&[object]);
        let Some((slot, ..)) = reference.filter(|it| it.1 == object) else {
            return (String::new(), vec![object]);
        };
        match slot.map(|(holder, index)| (self.roles.get(&holder), holder, index)) {
            None => (format!("A root refers to {name}. "), vec![object]),
            Some((None, ..)) => {
                (format!("An object that is not drawn refers to {name}. "), vec![object])
            }
            Some((Some(role), holder, index)) => {
                let slot = stage.slot_name(&role.layout, index);
                (
                    format!("The slot `{slot}` of `{}` refers to {name}. ", role.figure.name),
                    vec![object, holder],
                )
            }
        }
    }

    /// Nothing has come of a reference. A root that repeats another is not worth a step.
    fn tell_of_repeat(&mut self, stage: &Stage, reference: Option<Reference>) {
        let Some((Some(_), object, has_moved)) =
            reference.filter(|it| self.roles.contains_key(&it.1))
        else {
            return;
        };
        let (start, subjects) = self.describe_reference(stage, reference, object);
        let end = match has_moved {
            true => {
                "That has been copied already, so the collector reads its forwarding pointer, and points the slot to the copy."
            }
            false => "That has a mark already, so there is nothing to do.",
        };
        self.add_step(Action::Scan, start + end, subjects);
    }

    fn remove(&mut self, ids: &[u64]) {
        for id in ids {
            self.roles.remove(id);
            self.changed.insert(*id);
        }
    }

    fn tell_of_freeing(&mut self, dead: Vec<u64>, why: Freeing) {
        if dead.is_empty() {
            return;
        }
        let (names, bytes) =
            (self.names(&dead), dead.iter().map(|id| self.roles[id].figure.bytes).sum::<u64>());
        let whose = if dead.len() == 1 { "its" } else { "their" };
        let mut sentence = match why {
            Freeing::Unmarked => {
                format!("The sweep finds no mark on {names}, and frees {whose} {bytes} bytes.")
            }
            Freeing::Uncounted => {
                format!("The count of {names} is zero, so {whose} {bytes} bytes are freed.")
            }
            Freeing::LeftBehind => format!(
                "The collector has not kept {names}, so {whose} {bytes} bytes count as free from now on."
            ),
        };
        if why == Freeing::Uncounted && dead.iter().any(|id| !self.roles[id].references.is_empty())
        {
            sentence += " Each object that it refers to loses that reference.";
            dead.iter().for_each(|&id| self.count_references_of(id, -1));
        }
        self.remove(&dead);
        self.add_step(Action::Free, sentence, dead);
    }

    fn tell_of_move(
        &mut self,
        (start, subjects): (String, Vec<u64>),
        to: Location,
        how: Moving,
        overwritten: Vec<u64>,
    ) {
        let (id, name) = (subjects[0], self.names(&subjects[..1]));
        let from = self.roles[&id].figure.site.clone();
        let way = match from.space == to.space {
            true => format!("to another place in {}", to.space),
            false => format!("from {} to {}", from.space, to.space),
        };
        let it = if start.is_empty() { &name } else { "it" };
        let mut sentence = match how {
            Moving::Copy => format!(
                "{start}The collector copies {it} {way}, and leaves a forwarding pointer behind."
            ),
            Moving::Slide => {
                format!("The collector slides {name} down by {} bytes.", from.offset - to.offset)
            }
            Moving::ByBarrier => format!(
                "The program reads a reference to {name}, which has not been copied yet. The read barrier copies it {way}, and gives the program the copy."
            ),
            Moving::Untold => format!("The collector has moved {name} {way}."),
        };
        if !overwritten.is_empty() {
            sentence += &format!(" That overwrites the garbage {}.", self.names(&overwritten));
        }
        self.remove(&overwritten);
        self.change(id, |figure| {
            (figure.site, figure.origin) = (to, (how != Moving::Slide).then_some(from));
            figure.colour = if how == Moving::Slide { figure.colour } else { Colour::Found };
        });
        self.add_step(Action::Move, sentence, subjects);
    }

    /// Answers a sentence about what the deeds have done to objects that are not drawn, if anything.
    pub fn narrate<'a>(
        &mut self,
        stage: &Stage,
        deeds: impl Iterator<Item = &'a Deed>,
        unborn: &[u64],
    ) -> Option<String> {
        self.unborn = unborn.to_vec();
        let (mut deeds, mut reference, mut opened) = (deeds.peekable(), None, Vec::new());
        let (mut gathered, mut others) = (Vec::new(), [0; 3]);
        while let Some(deed) = deeds.next() {
            let (subject, tally) = match *deed {
                Deed::Marked(it) | Deed::Kept(it) => (Some(it.id), Some(0)),
                Deed::Moved(it, ..) => (Some(it.id), Some(1)),
                Deed::Freed(it, ..) | Deed::Overwritten(it) => (Some(it.id), Some(2)),
                Deed::Scanned(id) | Deed::Counted(id, _) => (Some(id), None),
                _ => (None, None),
            };
            let is_drawn = subject.is_some_and(|id| self.roles.contains_key(&id));
            tally.filter(|_| !is_drawn).into_iter().for_each(|index| others[index] += 1);
            let is_outcome = matches!(deed, Deed::Marked(_) | Deed::Moved(..) | Deed::Counted(..));
            let earlier = match deed {
                Deed::Overwritten(_) | Deed::Opened(_) => None,
                _ => reference.take(),
            };
            if !is_outcome || earlier.map(|it: Reference| it.1) != subject {
                self.tell_of_repeat(stage, earlier);
            }
            let lead = subject
                .filter(|_| is_drawn)
                .map(|id| self.describe_reference(stage, earlier.filter(|_| is_outcome), id));
            match (deed, lead) {
                (&Deed::Reached { slot, object, has_moved }, _) => {
                    reference = Some((slot, object, has_moved))
                }
                (Deed::Opened(space), _) => opened.push(space.clone()),
                (Deed::Remark(sentence), _) => {
                    self.add_step(Action::Remark, sentence.clone(), Vec::new())
                }
                (Deed::Marked(object), Some((start, subjects))) => {
                    let it = if start.is_empty() { self.names(&subjects) } else { "it".to_owned() };
                    self.change(object.id, |figure| figure.colour = Colour::Found);
                    self.add_step(
                        Action::Mark,
                        format!("{start}The collector marks {it}."),
                        subjects,
                    );
                }
                (&Deed::Scanned(id), Some((_, subjects))) => {
                    self.change(id, |figure| figure.colour = Colour::Scanned);
                    let sentence = format!(
                        "The collector scans {}: it reads each slot, to find references.",
                        self.names(&subjects)
                    );
                    self.add_step(Action::Scan, sentence, subjects);
                }
                (&Deed::Counted(id, count), Some((start, subjects))) => {
                    self.change(id, |figure| figure.colour = Colour::Found);
                    let sentence = format!(
                        "{start}The collector counts the reference, and the count of {} is now {count}.",
                        self.names(&[id])
                    );
                    self.add_step(Action::Count, sentence, subjects);
                }
                (&Deed::Moved(_, to, how), lead) => {
                    let overwritten = std::mem::take(&mut gathered);
                    let to = Self::locate_among(opened.iter().rev().chain(&self.spaces), stage, to);
                    match lead {
                        Some(lead) => self.tell_of_move(lead, to, how, overwritten),
                        None => self.tell_of_freeing(overwritten, Freeing::LeftBehind),
                    }
                }
                (Deed::Overwritten(object), Some(_)) => gathered.push(object.id),
                (&Deed::Freed(object, why, group), lead) => {
                    gathered.extend(lead.map(|_| object.id));
                    if !matches!(deeds.peek(), Some(&&Deed::Freed(_, _, next)) if next == group) {
                        self.tell_of_freeing(std::mem::take(&mut gathered), why);
                    }
                }
                (Deed::Kept(object), lead) => {
                    gathered.extend(lead.map(|_| object.id));
                    if !matches!(deeds.peek(), Some(Deed::Kept(_))) && !gathered.is_empty() {
                        gathered.iter().for_each(|&id| {
                            self.change(id, |figure| figure.colour = Colour::Found)
                        });
                        let sentence =
                            format!("The collector has kept {} in place.", self.names(&gathered));
                        self.add_step(Action::Mark, sentence, std::mem::take(&mut gathered));
                    }
                }
                _ => {}
            }
        }
        self.tell_of_repeat(stage, reference);
        self.unborn.clear();
        let done = ["kept", "moved", "freed"].into_iter().zip(others).filter(|it| it.1 > 0);
        let done = listed(
            done.map(|(verb, count): (_, u64)| format!("{verb} {}", counted(count, "object"))),
        );
        (!done.is_empty())
            .then(|| format!("Of the library's and the VM's own, which are not drawn, it {done}."))
    }
}
