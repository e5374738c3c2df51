//! Has Cranelift turn a function into bytes.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{ExternalName, Function};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget};

/// Machine code that has no place yet.
pub(super) struct Assembly {
    pub bytes: Vec<u8>,
    pub alignment: usize,
    pub calls: Vec<Relocation>,
    /// What a call of it takes of the processor's stack, at least.
    pub frame_bytes: usize,
    /// Where each run of bytes starts, and its [origin](super::origins).
    pub origins: Vec<(u32, u32)>,
    pub listing: Option<String>,
}

/// A direct call.
#[derive(Clone, Copy)]
pub(super) struct Relocation {
    /// As the function numbers its callees.
    pub callee: usize,
    /// Where the four bytes that say how far it goes are.
    pub offset: usize,
    pub encoding: Encoding,
}

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    /// x86-64's `call`: a distance in bytes, from the end of the instruction.
    Call,
    /// aarch64's `bl`: a distance in instructions, in the low 26 bits.
    BranchAndLink,
}

impl Relocation {
    /// `None` for anything but a direct call that can be patched.
    fn of(relocation: &FinalizedMachReloc, function: &Function) -> Option<Self> {
        let encoding = match (relocation.kind, relocation.addend) {
            (Reloc::X86CallPCRel4, -4) => Encoding::Call,
            (Reloc::Arm64Call, 0) => Encoding::BranchAndLink,
            _ => return None,
        };
        let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = relocation.target else {
            return None;
        };
        let callee = function.params.user_named_funcs()[name].index as usize;
        Some(Self { callee, offset: relocation.offset as usize, encoding })
    }
}

pub(super) struct CodeGenerator {
    isa: OwnedTargetIsa,
    context: Context,
}

impl CodeGenerator {
    /// `None` on a processor that Cranelift does not know.
    pub fn new() -> Option<Self> {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        let chosen = [
            ("opt_level", "none"),
            ("enable_verifier", verifies),
            ("unwind_info", "false"),
            ("preserve_frame_pointers", "true"),
        ];
        for (name, value) in chosen {
            flags.set(name, value).expect("Cranelift has that setting");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        Some(Self { isa, context: Context::new() })
    }

    pub fn convention(&self) -> CallConv {
        self.isa.default_call_conv()
    }

    pub fn assemble(&mut self, function: Function, lists: bool) -> Option<Assembly> {
        self.context.clear();
        self.context.func = function;
        self.context.set_disasm(lists);
        let failure = self.context.compile(&*self.isa, &mut Default::default()).err();
        debug_assert!(failure.is_none(), "{failure:?}");
        let compiled = self.context.compiled_code()?;
        // Any other relocation is a library call, on a processor that lacks an instruction.
        let calls =
            compiled.buffer.relocs().iter().map(|it| Relocation::of(it, &self.context.func));
        let runs = compiled.buffer.get_srclocs_sorted().iter().filter(|run| !run.loc.is_default());
        let mut origins: Vec<_> = runs.map(|run| (run.start, run.loc.bits())).collect();
        origins.dedup_by_key(|run| run.1);
        let below_links =
            compiled.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset);
        Some(Assembly {
            frame_bytes: 2 * size_of::<usize>() + below_links as usize,
            origins,
            bytes: compiled.code_buffer().to_vec(),
            alignment: compiled.buffer.alignment as usize,
            calls: calls.collect::<Option<_>>()?,
            listing: compiled.vcode.clone(),
        })
    }
}
