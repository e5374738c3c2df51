//! The sampler's stacks, in the form and the words of a report.

use std::time::Duration;

use somlab_reports::profile::{CallTree, Form, Frame, Part, Role};
use somlab_vm::profile::{Detail, FrameForm, Location, TimeProfile, TimedStack, Work};

/// The mean time between samples. `docs/profiling.md` has what that costs.
pub const SAMPLING_INTERVAL: Duration = Duration::from_millis(1);

pub fn call_tree(profile: &TimeProfile) -> CallTree {
    let mut tree = CallTree::default();
    profile.stacks.iter().for_each(|stack| tree.add(frames(stack), stack.nanoseconds));
    if profile.stacks.is_empty() {
        let frame =
            Frame { name: format!("[{}]", Part::Unsampled), role: Role::Work(Part::Unsampled) };
        tree.add([(frame, Form::Interpreted)], profile.elapsed.as_nanos() as f64);
    }
    tree
}

/// What a reader must know if the executable does not say all that the sampler asks of it.
pub fn caution_of(detail: Detail) -> Option<String> {
    let loss = match detail {
        Detail::Lines => return None,
        Detail::Functions => {
            "has no line tables, so the interpreter's calls count as guards, and its barriers and \
             allocation in line as the program's own code"
        }
        Detail::Nothing => {
            "is stripped, so outside pauses and machine code all the VM's work counts as the program's own code"
        }
    };
    Some(format!("This executable {loss}. Build somlab-vm with `debug = \"line-tables-only\"`."))
}

fn frames(stack: &TimedStack) -> Vec<(Frame, Form)> {
    let other = |name: String, role| (Frame { name, role }, Form::Interpreted);
    let gap = match stack.frames.is_empty() {
        true => (stack.work != [Work::Preempted]).then_some("[outside any method]"),
        false => stack.is_cut_short.then_some("[older frames]"),
    };
    let mut frames = Vec::from_iter(gap.map(|name| other(name.into(), Role::Gap)));
    frames.extend(stack.frames.iter().map(|location| method(location)));
    let site = stack.frames.last().filter(|_| !stack.work.is_empty());
    frames.extend(site.map(|location| other(site_name(location), Role::Site)));
    let mut part = Part::Program;
    for work in &stack.work {
        part = part_of(work, part);
        let name = match work {
            Work::Pause(kind) => format!("[pause: {kind}]"),
            Work::Blocked => format!("[{}]", Part::Blocked),
            _ => format!("[{part}]"),
        };
        frames.push(other(name, Role::Work(part.clone())));
    }
    frames
}

fn method(location: &Location) -> (Frame, Form) {
    let form = match location.form {
        FrameForm::Interpreted => Form::Interpreted,
        FrameForm::Native => Form::Native,
        FrameForm::Inlined => Form::Inlined,
    };
    (Frame { name: location.place.method.clone(), role: Role::Method }, form)
}

fn site_name(Location { place, selector, .. }: &Location) -> String {
    let selector = selector.as_ref().map(|selector| format!("#{selector} ")).unwrap_or_default();
    format!("{selector}{}:{}:{}", place.file.trim_start_matches("./"), place.line, place.column)
}

/// `outer` is the part of the work within which this was done.
fn part_of(work: &Work, outer: Part) -> Part {
    match work {
        Work::Guard => Part::Guards,
        Work::Lookup => Part::Lookups,
        Work::Barrier => Part::Barriers,
        Work::Allocation => Part::Allocation,
        Work::Primitive => Part::Primitives,
        Work::Reflection => Part::Reflection,
        Work::Stacks => Part::Stacks,
        Work::Loading => Part::Loading,
        Work::Compiling => Part::Compiling,
        Work::Tiering => Part::Tiering,
        Work::Pause(kind) => Part::Collection((*kind).into()),
        Work::Phase(phase) => Part::Collection(phase.clone()),
        // To wait for the threads of a collector or a compiler is to spend time on their work.
        Work::Blocked if matches!(outer, Part::Collection(_) | Part::Compiling) => outer,
        Work::Blocked => Part::Blocked,
        Work::Preempted => Part::Preempted,
    }
}
