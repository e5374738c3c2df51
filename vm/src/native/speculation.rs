//! What optimised code guesses, and what is remembered of the guesses that have failed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiler::Label;
use crate::interpreter::CodeId;

/// What code relies on and checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Speculation {
    /// The op meets only the types that it has met before.
    Types,
    /// The op takes its usual course: no overflow, no index out of bounds.
    Usual,
    /// The op needs nothing that only the interpreter can do, such as sending `ifTrue:` for real.
    Compilable,
    /// A check that was moved ahead of a loop passes.
    Hoisted,
    /// A proxy holds the kind of object that it held when the code was compiled.
    Example,
    /// A double fits in a word.
    ImmediateDouble,
    /// None: the interpreter does what is rare, such as collecting or ending a slice.
    Nothing,
    /// None: the fall-back is forced.
    Stress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct DeoptPoint {
    pub code: CodeId,
    pub op: Label,
    pub guess: Speculation,
}

/// What went wrong at one op.
#[derive(Clone, Copy, Default)]
pub(super) struct DeoptHistory {
    pub is_unusual: bool,
    /// How often code was retired for the types that came here.
    pub type_failures: u32,
}

/// What the compiler must not guess again.
#[derive(Default)]
pub(super) struct DeoptLog {
    pub ops: FxHashMap<(CodeId, Label), DeoptHistory>,
    /// Units that keep needing the interpreter, and would drag down whatever they were inlined in.
    pub never_inlined: FxHashSet<CodeId>,
    /// By the unit that is compiled: the methods that need frames there, for a non-local return to find.
    pub homes: FxHashSet<(CodeId, CodeId)>,
    /// By the unit that is compiled: the loops ahead of which a check has failed.
    pub loops: FxHashSet<(CodeId, CodeId, Label)>,
    /// The units whose code has met other proxies than those that it was compiled for.
    pub bad_examples: FxHashSet<CodeId>,
}

impl DeoptLog {
    pub fn at(&self, code: CodeId, op: Label) -> DeoptHistory {
        self.ops.get(&(code, op)).copied().unwrap_or_default()
    }

    pub fn retain(&mut self, is_live: &dyn Fn(CodeId) -> bool) {
        self.ops.retain(|&(code, _), _| is_live(code));
        self.never_inlined.retain(|&code| is_live(code));
        self.bad_examples.retain(|&code| is_live(code));
        self.homes.retain(|&(compiled, home)| is_live(compiled) && is_live(home));
        self.loops.retain(|&(compiled, code, _)| is_live(compiled) && is_live(code));
    }
}
