//! The answer of a primitive that cannot run twice. It is made into a value afterwards, which can be
//! tried again if the heap refuses.

use super::{Data, Runtime};
use crate::heap::Outcome;
use crate::object::{ClassId, Value};

/// An answer that is not yet a value.
pub(crate) enum Reply {
    Receiver,
    Immediate(Value),
    Data(Data),
    Bytes(Vec<u8>),
    Class(ClassId),
    Classes(Vec<Option<ClassId>>),
    /// An instance of the receiver that stands for a Rust value.
    HostObject(usize),
}

impl Runtime {
    pub(crate) fn new_reply(&mut self, reply: &Reply, receiver: Value) -> Outcome {
        match reply {
            Reply::Receiver => Ok(receiver),
            Reply::Immediate(value) => Ok(*value),
            Reply::Data(data) => self.new_data(data),
            Reply::Bytes(bytes) => self.new_byte_array(bytes),
            Reply::Class(class) => self.class_object(*class),
            Reply::Classes(classes) => {
                let objects = classes
                    .iter()
                    .map(|class| class.map_or(Ok(Value::NIL), |class| self.class_object(class)));
                let objects: Outcome<Vec<_>> = objects.collect();
                self.heap.new_array(objects?.into_iter())
            }
            Reply::HostObject(handle) => self.new_host_object(receiver, *handle),
        }
    }
}
