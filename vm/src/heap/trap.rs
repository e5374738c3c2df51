//! Why an operation of the VM has no result.

use crate::base::Error;
use crate::object::Value;

/// Why an operation has no result yet. Boxed, so that an [`Outcome`] travels in two registers.
#[derive(Debug)]
pub(crate) struct Trap(pub Box<Reason>);

#[derive(Debug)]
pub(crate) enum Reason {
    /// The heap refused an allocation. Nothing has changed: collect, then start again.
    NeedMemory,
    /// A primitive refused its operands. The program sees an exception of that class.
    Failed {
        class: &'static str,
        why: String,
    },
    /// As a failure, but no handler can catch it.
    Abort(String),
    Stop(Error),
}

pub(crate) type Outcome<T = Value> = Result<T, Trap>;

impl Trap {
    #[cold]
    pub fn need_memory() -> Self {
        Self(Box::new(Reason::NeedMemory))
    }

    #[cold]
    pub fn failed(message: impl Into<String>) -> Self {
        Self(Box::new(Reason::Failed { class: "Error", why: message.into() }))
    }

    /// A failure that is an everyday case, which the library's statements go on to handle. It makes no text.
    #[cold]
    pub fn declined() -> Self {
        Self::failed(String::new())
    }

    #[cold]
    pub fn zero_divide() -> Self {
        Self(Box::new(Reason::Failed { class: "ZeroDivide", why: "division by zero".into() }))
    }

    #[cold]
    pub fn abort(message: impl Into<String>) -> Self {
        Self(Box::new(Reason::Abort(message.into())))
    }

    pub fn needs_memory(&self) -> bool {
        matches!(*self.0, Reason::NeedMemory)
    }
}

impl<E: Into<Error>> From<E> for Trap {
    #[cold]
    fn from(error: E) -> Self {
        Self(Box::new(Reason::Stop(error.into())))
    }
}
