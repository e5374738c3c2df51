//! What a native frame stands for at one point.

use crate::base::{block_of, entries_of};
use crate::compiler::{Label, Register};
use crate::interpreter::CodeId;
use crate::object::{Header, Value};

#[derive(Default)]
pub(crate) struct Snapshot {
    /// Outermost first.
    pub frames: Vec<SavedFrame>,
    pub virtualized: Vec<Virtualized>,
    /// Whether the innermost frame, if it stands at a hotness counter, is to run that.
    pub enters_counter: bool,
}

pub(crate) struct SavedFrame {
    pub code: CodeId,
    pub op: Label,
    /// Where it would lie, from the native frame.
    pub base: Register,
    pub registers: Vec<(Register, Source)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    Slot(Register),
    Constant(Value),
    /// An index into the stub's roots.
    Root(u32),
    /// An index into what was virtualized.
    Virtualized(usize),
}

/// A value that native code has not made.
pub(crate) enum Virtualized {
    Object(Header, Vec<Source>),
    /// Its bits lie in two slots.
    Double(Register),
    HomeMark,
}

impl Snapshot {
    pub(super) fn bytes(&self) -> usize {
        let Self { frames, virtualized, .. } = self;
        let registers =
            frames.iter().map(|it| block_of::<(Register, Source)>(it.registers.capacity()));
        let lists = block_of::<SavedFrame>(frames.len());
        lists + entries_of::<Virtualized>(virtualized.len()) + registers.sum::<usize>()
    }
}
