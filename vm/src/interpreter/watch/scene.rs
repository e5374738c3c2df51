//! One look at the objects: which of them the roots reach, and what their slots hold.
//!
//! It runs no barrier and changes nothing. It reads only objects that the follower knows, so a reference
//! that a dead object has kept leads nowhere.

use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpts::{Excerpts, is_programs};
use crate::base::recording::{Position, Slot as Drawn};
use crate::classes::Body;
use crate::compiler::Role;
use crate::heap::{Followed, Format, Recorder};
use crate::interpreter::frames::Activation;
use crate::interpreter::safepoint::Safepoint;
use crate::interpreter::{Interpreter, MAX_OWN_CAPTURES};
use crate::object::{
    ClassId, ENTRY_SLOT, FIRST_CAPTURE_SLOT, Family, MethodId, Object, Slot, Value, WORD,
};
use crate::syntax::{MethodSyntax, Node, Place};

/// Further slots of an object are drawn as one, and so are further variables.
const MOST_SLOTS: usize = 5;
const MOST_VARIABLES: usize = 12;
const MOST_LETTERS: usize = 12;

pub(super) struct Stage<'a> {
    pub vm: &'a Interpreter,
    pub recorder: &'a Recorder,
    pub excerpts: &'a mut Excerpts,
}

/// An object's slots as they are drawn, and each that refers to a drawn object, by its index.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Contents {
    pub slots: Vec<Drawn>,
    pub references: Vec<(usize, u64)>,
}

pub(super) struct Scene {
    pub reachable: FxHashSet<u64>,
    pub roots: Vec<Drawn>,
    /// The slots that were read for it.
    pub work: usize,
}

/// What names an object's slots.
#[derive(Clone)]
pub(super) struct Layout {
    pub class: ClassId,
    /// Of a closure.
    captures: Vec<String>,
}

/// A variable's name is not kept, but every use of it starts with that.
fn role_name(syntax: &MethodSyntax, role: Role) -> Option<&str> {
    let Role::Variable(variable) = role else { return (role == Role::Receiver).then_some("self") };
    let first_use = syntax.tree.expressions.iter().find(|it| {
        matches!(it.node, Node::Read(Place::Local(id)) | Node::Assign(Place::Local(id), _) if id == variable)
    })?;
    let text = syntax.source.text.get(first_use.position as usize..)?;
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()
}

impl Stage<'_> {
    /// The innermost frame that runs a method of the program, and how many frames were passed on the way.
    pub fn programs_frame(&self, at: Safepoint) -> (Option<Activation<'_>>, usize) {
        let mut passed = 0;
        let mut frames = self.vm.activations(at).inspect(|_| passed += 1);
        let found = frames.find(|it| is_programs(self.vm, it.code));
        drop(frames);
        (found, passed)
    }

    pub fn position(&mut self, at: Safepoint) -> Option<Position> {
        let vm = self.vm;
        let frame = vm.activations(at).find(|it| is_programs(vm, it.code))?;
        self.excerpts.position(vm, frame.code, frame.op)
    }

    /// Whether the program has given the class a method.
    pub fn is_programs_class(&self, class: ClassId) -> bool {
        let classes = &self.vm.runtime.classes;
        let is_own = |&method: &MethodId| matches!(&classes[method].body, Body::Source(it) if it.source.folder.is_none());
        !class.is_kernel() && classes[class].methods.values().any(is_own)
    }

    fn target(&self, value: Value) -> Option<Followed> {
        self.recorder.follower().at(self.vm.runtime.heap.present_address(value.as_object()?))
    }

    /// Its slots as far as it is known to go.
    fn slots_of(object: &Followed) -> impl Iterator<Item = Value> + use<> {
        let whole = Self::object(object).map(|it| it.traced_slots().slots().map(Slot::get));
        whole.into_iter().flatten().take(object.bytes as usize / WORD - 1)
    }

    fn object(object: &Followed) -> Option<Object> {
        Value::from_address(object.address)
            .as_object()
            .filter(|it| it.header().forwarded().is_none())
    }

    pub fn count_of(&self, object: &Followed) -> Option<u32> {
        let counted = Self::object(object).filter(|_| self.vm.runtime.heap.shape().counts_heap());
        counted.map(|it| it.header().field())
    }

    /// As it is now, since `become:` may have changed the class.
    pub fn layout_of(&self, object: &Followed) -> Layout {
        let class = Self::object(object).map_or(object.class, |it| it.header().class());
        let entry = Self::slots_of(object).nth(ENTRY_SLOT).filter(|_| class.is_closure());
        let unit =
            entry.and_then(|entry| self.vm.code.of_closure(entry)).map(|it| &self.vm.code[it].unit);
        let names = unit.filter(|it| it.captures.len() <= MAX_OWN_CAPTURES).map(|unit| {
            let name = |role| role_name(&unit.syntax, role).unwrap_or("home frame").to_owned();
            unit.captures.iter().map(|it| name(it.role)).collect()
        });
        Layout { class, captures: names.unwrap_or_default() }
    }

    pub fn slot_name(&self, &Layout { class, ref captures }: &Layout, index: usize) -> String {
        let (classes, described) = (&self.vm.runtime.classes, &self.vm.runtime.classes[class]);
        let field = index.saturating_sub(described.first_field());
        match described.fields.get(field) {
            _ if class == ClassId::CELL => "value".to_owned(),
            _ if class.is_closure() => captures
                .get(index - FIRST_CAPTURE_SLOT)
                .map_or("captured".to_owned(), String::clone),
            Some(&name) => classes.symbols.text(name).to_owned(),
            None => format!("[{}]", field - described.fields.len() + 1),
        }
    }

    fn immediate(&self, value: Value) -> String {
        let symbol =
            || value.as_symbol().map(|it| format!("#{}", self.vm.runtime.classes.symbols.text(it)));
        let text = (value.as_integer().map(|it| it.to_string()))
            .or_else(|| value.as_float().map(|it| format!("{it:?}")))
            .or_else(|| value.as_boolean().map(|it| it.to_string()))
            .or_else(symbol)
            .or_else(|| (value == Value::NIL).then(|| "nil".to_owned()));
        text.map_or_else(|| "·".to_owned(), |text| shortened(&text))
    }

    /// What a reachable object of bytes holds, if that is plain to see.
    fn bytes_of(&self, object: Object) -> Option<String> {
        let (runtime, value) = (&self.vm.runtime, object.value());
        let is_narrow = || object.traced_slots().slots().all(|slot| slot.get().address().is_none());
        let text = || {
            let bytes = object.units::<u8>(&runtime.heap);
            format!("'{}'", String::from_utf8_lossy(&bytes[..bytes.len().min(4 * MOST_LETTERS)]))
        };
        let is_text = object.header().class() == ClassId::STRING
            || runtime.classes[object.header().class()].family == Family::Text;
        (runtime.double(value).map(|it| format!("{it:?}")))
            .or_else(|| runtime.small_integer(value).map(|it| it.to_string()))
            .or_else(|| (is_text && is_narrow()).then(text))
    }

    pub fn contents(
        &self,
        object: &Followed,
        is_reachable: bool,
        is_drawn: impl Fn(u64) -> bool,
    ) -> Contents {
        let (layout, mut contents) = (self.layout_of(object), Contents::default());
        let class = layout.class;
        let bytes =
            Self::object(object).filter(|it| is_reachable && it.header().format() == Format::Bytes);
        let text = bytes.and_then(|it| self.bytes_of(it));
        contents
            .slots
            .extend(text.map(|text| Drawn { text: shortened(&text), ..Drawn::default() }));
        let first = if class.is_closure() {
            FIRST_CAPTURE_SLOT
        } else {
            self.vm.runtime.classes[class].first_field()
        };
        for (index, value) in Self::slots_of(object).enumerate().skip(first) {
            let target = self.target(value).map(|it| it.id).filter(|&id| is_drawn(id));
            contents.references.extend(target.map(|id| (index, id)));
            if contents.slots.len() < MOST_SLOTS {
                let text = if target.is_some() { String::new() } else { self.immediate(value) };
                contents.slots.push(Drawn {
                    name: self.slot_name(&layout, index),
                    text,
                    targets: Vec::new(),
                });
            } else if index == first + MOST_SLOTS {
                contents.slots[MOST_SLOTS - 1].name += " and on";
                contents.slots[MOST_SLOTS - 1].text.clear();
            }
            contents.slots.last_mut().into_iter().for_each(|slot| slot.targets.extend(target));
        }
        contents
    }

    /// The variables of the program's frames, outermost first, with their methods.
    fn variables(&self, at: Safepoint) -> Vec<(Slot, String, String)> {
        let mut variables = Vec::new();
        for Activation { frame, code, op } in
            self.vm.activations(at).filter(|it| is_programs(self.vm, it.code))
        {
            for held in
                code.bytecode.held_at(op).filter(|it| frame.get(it.register).address().is_some())
            {
                let name = role_name(&code.unit.syntax, held.content.role);
                let method = || self.vm.runtime.classes.method_name(code.method);
                variables.extend(
                    name.map(|name| (frame.slot(held.register), name.to_owned(), method())),
                );
            }
        }
        variables.reverse();
        variables
    }

    /// `operands` are roots too. Without `at`, there is no stack.
    pub fn scene(
        &self,
        at: Option<Safepoint>,
        operands: Vec<Slot>,
        is_drawn: impl Fn(u64) -> bool,
    ) -> Scene {
        let (runtime, mut stack) = (&self.vm.runtime, operands);
        stack.extend(at.into_iter().flat_map(|at| self.vm.live_slots(at)));
        let on_stack = FxHashSet::from_iter(stack.iter().copied());
        let slots = runtime.heap.references(stack);
        let drawn = |slot: Slot| self.target(slot.get()).map(|it| it.id).filter(|&id| is_drawn(id));

        let mut roots = Vec::new();
        let mut unnamed =
            FxHashMap::from_iter(slots.iter().filter_map(|&slot| Some((slot, drawn(slot)?))));
        let mut name = |slot, name: &str, text: &str| {
            if let Some(id) =
                (roots.len() < MOST_VARIABLES).then(|| unnamed.remove(&slot)).flatten()
            {
                roots.push(Drawn {
                    name: name.to_owned(),
                    text: text.to_owned(),
                    targets: vec![id],
                });
            }
        };
        at.into_iter().flat_map(|at| self.variables(at)).for_each(|it| name(it.0, &it.1, &it.2));
        let globals = runtime.globals.iter().filter(|(_, root)| drawn(root.slot()).is_some());
        let mut globals = Vec::from_iter(
            globals.map(|(&it, root)| (runtime.classes.symbols.text(it), root.slot())),
        );
        globals.sort_by_key(|it| it.0);
        globals.into_iter().for_each(|(global, slot)| name(slot, global, "global"));

        let mut pending = Vec::from_iter(slots.iter().filter_map(|slot| self.target(slot.get())));
        let (mut reachable, mut from_undrawn, mut work) =
            (FxHashSet::default(), Vec::new(), slots.len());
        while let Some(object) = pending.pop() {
            if reachable.insert(object.id) {
                let first = pending.len();
                pending.extend(
                    Self::slots_of(&object).inspect(|_| work += 1).filter_map(|it| self.target(it)),
                );
                if !is_drawn(object.id) {
                    from_undrawn
                        .extend(pending[first..].iter().map(|it| it.id).filter(|&id| is_drawn(id)));
                }
            }
        }

        // A value that waits to be passed on is mostly in a variable too.
        let named = Vec::from_iter(roots.iter().map(|root| root.targets[0]));
        let others = |is_on_stack: bool| {
            let those = unnamed.iter().filter(|it| on_stack.contains(it.0) == is_on_stack);
            Vec::from_iter(those.map(|it| *it.1).filter(|id| !is_on_stack || !named.contains(id)))
        };
        for (name, mut targets) in
            [("(stack)", others(true)), ("(literals)", others(false)), ("(library)", from_undrawn)]
        {
            targets.sort_unstable();
            targets.dedup();
            roots.extend((!targets.is_empty()).then(|| Drawn {
                name: name.to_owned(),
                targets,
                ..Drawn::default()
            }));
        }
        Scene { reachable, roots, work }
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MOST_LETTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
