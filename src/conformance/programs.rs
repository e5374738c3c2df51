//! Programs whose output is known: the language tests, and the examples, in both dialects.

use include_dir::{Dir, File, include_dir};
use somlab_strategies::Setup;
use somlab_vm::Dialect;

use super::case::Case;
use super::{Runner, Verdict};

static FOLDERS: [(Dialect, Dir); 4] = [
    (Dialect::Som, include_dir!("$CARGO_MANIFEST_DIR/tests/language")),
    (Dialect::Som, include_dir!("$CARGO_MANIFEST_DIR/examples/reflection")),
    (Dialect::St80, include_dir!("$CARGO_MANIFEST_DIR/tests/st80/language")),
    (Dialect::St80, include_dir!("$CARGO_MANIFEST_DIR/examples/st80")),
];

/// It keeps a million objects alive, which is too many to verify at each allocation.
const LARGE_PROGRAM: &str = "LongChain";

fn class<'a>(file: &'a File) -> Option<(&'a str, &'a str)> {
    let name = file.path().file_name()?.to_str()?;
    Some((name.strip_suffix(".som").or(name.strip_suffix(".st"))?, file.contents_utf8()?))
}

/// Every `of`th program, from the one at `first` on. Shares with successive `first`s cover them all.
#[derive(Clone, Copy)]
pub struct Share {
    pub first: usize,
    pub of: usize,
}

impl Share {
    pub const ALL: Self = Self { first: 0, of: 1 };
}

pub fn known_programs<'a>(runner: impl Into<Runner<'a>>, setup: &Setup) -> Verdict {
    some_known_programs(runner, setup, Share::ALL)
}

pub fn some_known_programs<'a>(
    runner: impl Into<Runner<'a>>,
    setup: &Setup,
    share: Share,
) -> Verdict {
    let runner = runner.into();
    for (dialect, folder) in &FOLDERS {
        let support: Vec<_> = folder.dirs().flat_map(Dir::files).filter_map(class).collect();
        for program @ (name, _) in
            folder.files().filter_map(class).skip(share.first % share.of).step_by(share.of)
        {
            let mut setup = setup.clone();
            setup.options.dialect = *dialect;
            setup.options.sources.extend(
                support
                    .iter()
                    .chain([&program])
                    .map(|(name, text)| (name.to_string(), text.to_string())),
            );
            if name == LARGE_PROGRAM {
                setup.options.gc_stress = setup.options.gc_stress.and(700_000.try_into().ok());
                setup.options.verify_heap = false;
            }
            let expected = folder.get_file(format!("{name}.out")).and_then(File::contents_utf8);
            let case = Case { setup, main: name.to_owned() };
            let title = case.file_name(name);
            case.check(runner, &title, expected.ok_or(format!("{title} has no .out file"))?)?;
        }
    }
    Ok(())
}
