//! What `--log` prints: a line on standard error for each event, as it happens.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

/// The topics that are logged.
#[derive(Clone, Copy, Debug, Default)]
pub struct Log {
    /// Each pause.
    pub gc: bool,
    /// Misses and invalidations of call sites.
    pub sites: bool,
    /// What becomes of machine code.
    pub native: bool,
}

impl Log {
    pub const TOPICS: [&str; 3] = ["gc", "sites", "native"];

    /// Those of [`Self::TOPICS`] that are `wanted`.
    pub fn of(wanted: impl Fn(&str) -> bool) -> Self {
        let [gc, sites, native] = Self::TOPICS.map(wanted);
        Self { gc, sites, native }
    }
}

/// `time` counts from the start of the VM. A log that cannot be written does not stop the program.
#[cold]
pub(crate) fn log_line(topic: &str, time: Duration, text: impl Display) {
    let line = format!("[{:.3}s {topic}] {text}\n", time.as_secs_f64());
    _ = std::io::stderr().write_all(line.as_bytes());
}

/// Such as "1 object" or "3 objects".
pub(crate) fn counted(count: impl Display, noun: &str) -> String {
    let (count, ending) = (count.to_string(), if noun.ends_with('s') { "es" } else { "s" });
    format!("{count} {noun}{}", if count == "1" { "" } else { ending })
}

/// Such as "A, B and C". A long list ends with how many more there are.
pub(crate) fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    const MOST: usize = 6;
    let mut names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
    if names.len() > MOST {
        let more = names.drain(MOST - 1..).count();
        names.push(format!("{more} more"));
    }
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}
