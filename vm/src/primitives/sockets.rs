//! TCP for Socket, and waiting for Clock. No call blocks but those two that exist to.

use std::io::{self, ErrorKind, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::declaration::words::*;
use crate::heap::{Outcome, Trap};
use crate::object::Value;
use crate::runtime::{Connection, Data, Reply, Runtime, Socket};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) const SOCKET_CLASS: &[Primitive] = &[
    once("bind:port:", &[Any, Kind::Text, Integer], Fields, |rt, x| {
        let address = address(rt, x)?;
        reply(TcpListener::bind(address).and_then(|listener| {
            listener.set_nonblocking(true).map(|()| rt.sockets.add(Socket::Listener(listener)))
        }))
    }),
    once("connect:port:", &[Any, Kind::Text, Integer], Fields, |rt, x| {
        let address = address(rt, x)?;
        reply(connect(address).and_then(|stream| rt.sockets.add_connection(stream)))
    }),
    once("portOf:", &[Any, Integer], Fields, |rt, x| {
        let address = match socket(rt, x[1])? {
            Socket::Listener(listener) => listener.local_addr(),
            Socket::Connection(connection) => connection.stream.local_addr(),
        };
        reply(address.map(|address| Data::Integer(address.port().into())))
    }),
    once("close:", &[Any, Integer], Fields, |rt, x| {
        let handle = rt.expect_integer(x[1])?;
        rt.sockets.open.remove(&handle);
        Ok(Reply::Receiver)
    }),
    once("acceptFrom:", &[Any, Integer], Fields, |rt, x| {
        let Socket::Listener(listener) = socket(rt, x[1])? else {
            return Err(Trap::failed("not a listener"));
        };
        reply(listener.accept().and_then(|(stream, _)| rt.sockets.add_connection(stream)))
    }),
    once("queue:for:", &[Any, Kind::Text, Integer], Fields, |rt, x| {
        let text = rt.expect_text(x[1])?.to_string();
        reply(connection(rt, x[2])?.queue(text.as_bytes()))
    }),
    once("flush:", &[Any, Integer], Fields, |rt, x| reply(connection(rt, x[1])?.flush())),
    once("receiveFrom:", &[Any, Integer], Fields, |rt, x| reply(connection(rt, x[1])?.receive())),
];

pub(super) const CLOCK_CLASS: &[Primitive] =
    &[once("waitFor:microseconds:", &[Any, Array, Any], Fields, wait)];

fn reply(result: io::Result<Data>) -> Outcome<Reply> {
    match result {
        Ok(data) => Ok(Reply::Data(data)),
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            Ok(Reply::Data(Data::Boolean(false)))
        }
        Err(error) => Err(Trap::failed(error.to_string())),
    }
}

fn address(rt: &mut Runtime, operands: &[Value]) -> Outcome<(String, u16)> {
    rt.check_outside_access()?;
    rt.has_had_effects = true;
    let port = rt.expect_integer(operands[2])?;
    let port = port.try_into().map_err(|_| Trap::failed(format!("{port} is not a port")))?;
    Ok((rt.expect_text(operands[1])?.to_string(), port))
}

fn connect(address: (String, u16)) -> io::Result<TcpStream> {
    let mut attempts = address
        .to_socket_addrs()?
        .map(|address| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
    let first = attempts.next().unwrap_or_else(|| Err(ErrorKind::AddrNotAvailable.into()));
    first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
}

fn socket(rt: &mut Runtime, handle: Value) -> Outcome<&mut Socket> {
    let handle = rt.expect_integer(handle)?;
    rt.sockets.open.get_mut(&handle).ok_or_else(|| Trap::failed("the socket is closed"))
}

fn connection(rt: &mut Runtime, handle: Value) -> Outcome<&mut Connection> {
    match socket(rt, handle)? {
        Socket::Connection(connection) => Ok(connection),
        Socket::Listener(_) => Err(Trap::failed("a listener carries no strings")),
    }
}

/// Answers the handles on which a process need wait no longer. A closed one is among them.
fn wait(rt: &mut Runtime, operands: &[Value]) -> Outcome<Reply> {
    let handles =
        rt.heap.load_all(rt.expect_array(operands[1])?).map(|handle| rt.expect_integer(handle));
    let handles = handles.collect::<Outcome<Vec<_>>>()?;
    let microseconds =
        (operands[2] != Value::NIL).then(|| rt.expect_integer(operands[2])).transpose()?;
    let (open, mut ready): (Vec<_>, Vec<_>) =
        handles.into_iter().partition(|handle| rt.sockets.open.contains_key(handle));
    let limit = microseconds
        .map(|count| Duration::from_micros(count.max(0) as u64))
        .or((open.is_empty()).then_some(Duration::ZERO));
    let limit = if ready.is_empty() { limit } else { Some(Duration::ZERO) };
    if limit != Some(Duration::ZERO) {
        rt.output.flush()?;
    } else if open.is_empty() {
        return Ok(Reply::Data(Data::Array(ready.into_iter().map(Data::Integer).collect())));
    }

    let descriptors = open.iter().map(|handle| match &rt.sockets.open[handle] {
        Socket::Listener(listener) => PollFd::new(listener, PollFlags::IN),
        Socket::Connection(Connection { stream, unsent, .. }) if unsent.is_empty() => {
            PollFd::new(stream, PollFlags::IN)
        }
        Socket::Connection(Connection { stream, .. }) => {
            PollFd::new(stream, PollFlags::IN | PollFlags::OUT)
        }
    });
    let mut descriptors: Vec<_> = descriptors.collect();
    // The sampler's signals interrupt the wait, which must not start afresh each time.
    let start = Instant::now();
    let left = || Timespec::try_from(limit?.saturating_sub(start.elapsed())).ok();
    rustix::io::retry_on_intr(|| poll(&mut descriptors, left().as_ref()))
        .map_err(|error| Trap::failed(error.to_string()))?;
    ready.extend(
        open.iter()
            .zip(&descriptors)
            .filter(|pair| !pair.1.revents().is_empty())
            .map(|pair| *pair.0),
    );
    Ok(Reply::Data(Data::Array(ready.into_iter().map(Data::Integer).collect())))
}
