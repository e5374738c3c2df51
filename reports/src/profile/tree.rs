//! Sampled stacks, merged where they start alike.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Part;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub name: String,
    pub role: Role,
}

/// A stack has methods, and then perhaps a site and the work that the VM did for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// Stands for frames that are not known.
    Gap,
    Method,
    Site,
    Work(Part),
}

/// How a method ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Interpreted,
    Native,
    Inlined,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Node {
    /// It comes before this one.
    pub parent: Option<usize>,
    pub frame: usize,
    /// The nanoseconds of the stacks that end here.
    pub own: f64,
    /// Those of the stacks that pass through here, by [`Form`].
    pub by_form: [f64; 3],
}

/// One that has been deserialized can be read, but not added to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CallTree {
    pub(super) frames: Vec<Frame>,
    pub(super) nodes: Vec<Node>,
    #[serde(skip)]
    frame_numbers: HashMap<Frame, usize>,
    #[serde(skip)]
    children: HashMap<(Option<usize>, usize), usize>,
}

/// All the time that was spent with just these frames on the stack.
pub struct Stack<'a> {
    /// Outermost first.
    pub frames: Vec<&'a Frame>,
    pub nanoseconds: f64,
}

impl CallTree {
    /// `frames` are outermost first.
    pub fn add(&mut self, frames: impl IntoIterator<Item = (Frame, Form)>, nanoseconds: f64) {
        let innermost = frames.into_iter().fold(None, |parent, (frame, form)| {
            let node = self.child(parent, &frame);
            self.nodes[node].by_form[form as usize] += nanoseconds;
            Some(node)
        });
        self.nodes[innermost.expect("a stack has a frame")].own += nanoseconds;
    }

    /// Adds the other's times, multiplied by `weight`.
    pub fn merge(&mut self, other: &Self, weight: f64) {
        let mut places = Vec::with_capacity(other.nodes.len());
        for Node { parent, frame, own, by_form } in &other.nodes {
            let place = self.child(parent.map(|parent| places[parent]), &other.frames[*frame]);
            let node = &mut self.nodes[place];
            node.own += weight * own;
            node.by_form.iter_mut().zip(by_form).for_each(|(sum, time)| *sum += weight * time);
            places.push(place);
        }
    }

    fn child(&mut self, parent: Option<usize>, frame: &Frame) -> usize {
        let frame = self.frame_numbers.get(frame).copied().unwrap_or_else(|| {
            self.frame_numbers.insert(frame.clone(), self.frames.len());
            self.frames.push(frame.clone());
            self.frames.len() - 1
        });
        *self.children.entry((parent, frame)).or_insert_with(|| {
            self.nodes.push(Node { parent, frame, own: 0.0, by_form: [0.0; 3] });
            self.nodes.len() - 1
        })
    }

    pub fn nanoseconds(&self) -> f64 {
        self.nodes.iter().fold(0.0, |sum, node| sum + node.own)
    }

    pub fn stacks(&self) -> impl Iterator<Item = Stack<'_>> {
        self.nodes.iter().filter(|node| node.own > 0.0).map(|innermost| {
            let nodes = std::iter::successors(Some(innermost), |it| Some(&self.nodes[it.parent?]));
            let mut frames = Vec::from_iter(nodes.map(|node| &self.frames[node.frame]));
            frames.reverse();
            Stack { frames, nanoseconds: innermost.own }
        })
    }

    /// The input of flamegraph.pl, inferno and speedscope, in microseconds.
    pub fn folded(&self) -> String {
        let line = |Stack { frames, nanoseconds }: Stack| {
            let plain = |frame: &&Frame| frame.name.replace([';', '\n', '\r'], " ");
            let names = Vec::from_iter(frames.iter().map(plain));
            format!("{} {:.0}\n", names.join(";"), (nanoseconds / 1e3).max(1.0))
        };
        let mut lines = Vec::from_iter(self.stacks().map(line));
        lines.sort();
        lines.concat()
    }
}

impl<'a> Stack<'a> {
    /// That of the innermost work.
    pub fn part(&self) -> Part {
        match self.frames.last().map(|frame| &frame.role) {
            Some(Role::Work(part)) => part.clone(),
            _ => Part::Program,
        }
    }

    fn names_of(&self, role: Role) -> impl DoubleEndedIterator<Item = &'a str> {
        self.frames.iter().filter(move |frame| frame.role == role).map(|frame| &*frame.name)
    }

    /// Outermost first.
    pub fn methods(&self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.names_of(Role::Method)
    }

    /// Where the VM's work was caused, and in which method.
    pub fn site(&self) -> Option<(&'a str, &'a str)> {
        self.names_of(Role::Site).next().zip(self.methods().next_back())
    }
}
