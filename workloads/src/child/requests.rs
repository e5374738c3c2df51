//! Times the requests of a program that has the suite's hooks, `beginRequest` and `endRequest`.

use std::cell::RefCell;
use std::fs;
use std::rc::Rc;
use std::time::Instant;

use somlab_results::pauses::Pause;
use somlab_results::queue::Request;
use somlab_vm::{Data, Dialect, Error, Vm};

use crate::job::Program;
use crate::{catalog, suite};

/// The class that gives the suite its hooks.
const SUITE_PROGRAM: &str = "SuiteProgram";
const HOOKS: [&str; 2] = ["beginRequest", "endRequest"];
const CLOCK_CLASS: &str = "MeasuredRequestClock";
const CLOCK: &str = "MeasuredRequests";

/// The name and text of the program's class that has the hooks, with bodies that tell the clock.
pub(super) fn hooked_class(program: &Program) -> Option<(String, String)> {
    let candidates = match &program.embedded {
        _ if !program.iterates_a_class() || program.dialect != Dialect::Som => return None,
        Some(name) => {
            suite::application(name).filter(|application| application.serves_requests)?;
            catalog::sources(name)
        }
        None => {
            let file = format!("{SUITE_PROGRAM}.som");
            let inherited = program.class_path.iter().map(|it| (SUITE_PROGRAM, it.join(&file)));
            let files = [(&*program.class, program.file.clone())].into_iter().chain(inherited);
            files
                .filter_map(|(name, at)| Some((name.into(), fs::read_to_string(at).ok()?)))
                .collect()
        }
    };
    let hooked = |(name, text)| Some((name, HOOKS.into_iter().try_fold(text, fill)?));
    candidates.into_iter().find_map(hooked)
}

/// `None` unless `text` defines `hook` as a method that does nothing.
fn fill(mut text: String, hook: &str) -> Option<String> {
    let body = text.match_indices(hook).find_map(|(at, _)| {
        let definition = text[at + hook.len()..].trim_start().strip_prefix('=')?;
        let rest = definition.trim_start().strip_prefix('(')?.trim_start();
        rest.starts_with(')').then(|| text.len() - rest.len())
    })?;
    text.insert_str(body, &format!("{CLOCK} {hook} "));
    Some(text)
}

#[derive(Default)]
struct Readings {
    begun: Option<Instant>,
    served: Vec<(Instant, Instant)>,
}

pub(super) struct Clock(Rc<RefCell<Readings>>);

impl Clock {
    pub fn install(vm: &mut Vm) -> Result<Self, Error> {
        let readings = Rc::new(RefCell::new(Readings::default()));
        let (at_begin, at_end) = (readings.clone(), readings.clone());
        vm.host_class::<()>(CLOCK_CLASS)?
            .constructor("new", |_| Ok(()))
            .method(HOOKS[0], move |_, _| {
                at_begin.borrow_mut().begun = Some(Instant::now());
                Ok(Data::Nil)
            })
            .method(HOOKS[1], move |_, _| {
                let (now, mut readings) = (Instant::now(), at_end.borrow_mut());
                let begun = readings.begun.take();
                readings.served.extend(begun.map(|begun| (begun, now)));
                Ok(Data::Nil)
            });
        vm.evaluate_to_data(&format!("system global: #{CLOCK} put: {CLOCK_CLASS} new. nil"))?;
        Ok(Self(readings))
    }

    /// The requests since the last call. `pauses` are those of the same time, counted from `origin`.
    pub fn take(&self, origin: Instant, pauses: &[Pause]) -> Vec<Request> {
        let since = |time: Instant| (time - origin).as_nanos() as u64;
        let mut readings = self.0.borrow_mut();
        // Draining keeps the room, so that only a first iteration pays for growing it.
        requests(readings.served.drain(..).map(|(begin, end)| (since(begin), since(end))), pauses)
    }
}

/// A pause before the first request or after the last finds no server to stall.
fn requests(spans: impl Iterator<Item = (u64, u64)>, pauses: &[Pause]) -> Vec<Request> {
    let before = |time: u64| pauses.partition_point(|pause| (pause.start as u64) < time);
    let mut last_end = None;
    let request = |(begin, end): (u64, u64)| {
        let between = &pauses[before(last_end.replace(end).unwrap_or(begin))..before(begin)];
        let stall = between.iter().map(|pause| pause.duration as u64).sum();
        Request { stall, service: end - begin }
    };
    spans.map(request).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pause_between_two_requests_is_a_stall() {
        let pause = |(start, duration)| Pause {
            iteration: 1,
            start,
            duration,
            label: String::new(),
            bytes_before: 0.0,
            bytes_after: 0.0,
        };
        let pauses = [(0.0, 9.0), (12.0, 5.0), (21.0, 2.0), (25.0, 4.0), (50.0, 7.0)].map(pause);
        let served = requests([(10, 20), (30, 33), (40, 41)].into_iter(), &pauses);
        let expected = [(0, 10), (6, 3), (0, 1)].map(|(stall, service)| Request { stall, service });
        assert_eq!(served, expected);
    }

    #[test]
    fn only_an_empty_hook_is_filled() {
        let fill = |text: &str| fill(text.into(), "endRequest");
        assert_eq!(
            fill("a = ( self endRequest ) endRequest=(\r\n)").unwrap(),
            "a = ( self endRequest ) endRequest=(\r\nMeasuredRequests endRequest )"
        );
        assert_eq!(fill("endRequest = ( count := count + 1 )"), None);
    }
}
