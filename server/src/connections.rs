//! Keeps connections that do no useful work from using up file descriptors and memory.
//!
//! A connection is anonymous until one of its requests has a valid credential. Only so many
//! anonymous connections are kept, and at that limit a new connection closes an older anonymous
//! connection. Any connection is closed if its peer stops reading.

use std::{
    collections::HashMap,
    convert::Infallible,
    future::{Ready, ready},
    io::{self, IoSlice},
    net::IpAddr,
    pin::Pin,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{Router, http::Request, response::Response};
use axum_server::accept::Accept;
use futures_util::task::AtomicWaker;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Sleep, sleep},
};
use tower::Service;

/// With the live sockets, this leaves half of a limit of 1,024 open files for everything else.
const MAX_ANONYMOUS: usize = 256;

/// How long a peer may take none of a response that is waiting for it.
const WRITE_TIMEOUT: Duration = Duration::from_secs(15);

/// The anonymous connections.
pub struct Admission {
    permits: Arc<Semaphore>,
    /// The anonymous connections, oldest first. The list may still have some that have since closed
    /// or shown a credential.
    anonymous: Mutex<Vec<Weak<Connection>>>,
}

impl Admission {
    pub fn new() -> Self {
        Self { permits: Arc::new(Semaphore::new(MAX_ANONYMOUS)), anonymous: Mutex::default() }
    }

    /// Makes room for a new connection. The accept loop waits for this, so the limit is exact.
    pub async fn admit(&self, peer: IpAddr) -> Arc<Connection> {
        if self.permits.available_permits() == 0 {
            self.evict_one();
        }
        let permit = Mutex::new(self.permits.clone().acquire_owned().await.ok());
        let (evicted, waker) = Default::default();
        let connection = Arc::new(Connection { peer, permit, evicted, waker });
        let mut anonymous = self.anonymous.lock();
        anonymous.retain(|other| other.upgrade().is_some_and(|other| other.is_evictable()));
        anonymous.push(Arc::downgrade(&connection));
        connection
    }

    /// Closes the oldest connection of the address that has the most, so that a flood from one
    /// address does not push out a phone that is still sending its first request.
    fn evict_one(&self) {
        let all: Vec<_> = self.anonymous.lock().iter().filter_map(Weak::upgrade).collect();
        let candidates = || all.iter().filter(|connection| connection.is_evictable());
        let mut counts = HashMap::<IpAddr, usize>::new();
        candidates().for_each(|connection| *counts.entry(connection.peer).or_default() += 1);
        // Among equal items, `max_by_key` gives the last.
        if let Some(victim) = candidates().rev().max_by_key(|connection| counts[&connection.peer]) {
            victim.evicted.store(true, Ordering::Release);
            victim.waker.wake();
        }
    }
}

/// One connection. Each of its requests has it as an extension.
pub struct Connection {
    peer: IpAddr,
    /// Held while the connection is open and anonymous.
    permit: Mutex<Option<OwnedSemaphorePermit>>,
    evicted: AtomicBool,
    waker: AtomicWaker,
}

impl Connection {
    /// Stops counting the connection as anonymous, so that it is never closed to make room.
    pub fn release(&self) {
        self.permit.lock().take();
    }

    fn is_evictable(&self) -> bool {
        self.permit.lock().is_some() && !self.evicted.load(Ordering::Acquire)
    }

    fn check_not_evicted(&self, context: &Context<'_>) -> io::Result<()> {
        self.waker.register(context.waker());
        match self.evicted.load(Ordering::Acquire) {
            true => Err(io::ErrorKind::ConnectionAborted.into()),
            false => Ok(()),
        }
    }
}

/// The router, as it serves one connection.
#[derive(Clone)]
pub struct ConnectionService {
    pub router: Router,
    pub connection: Arc<Connection>,
}

impl<B> Service<Request<B>> for ConnectionService
where
    Router: Service<Request<B>, Response = Response, Error = Infallible>,
{
    type Response = Response;
    type Error = Infallible;
    type Future = <Router as Service<Request<B>>>::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.router.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<B>) -> Self::Future {
        request.extensions_mut().insert(self.connection.clone());
        self.router.call(request)
    }
}

/// Wraps each socket in a [`Stream`]. The stream is below TLS, so a stalled handshake is covered
/// too.
#[derive(Clone)]
pub struct Acceptor;

impl Accept<TcpStream, ConnectionService> for Acceptor {
    type Stream = Stream;
    type Service = ConnectionService;
    type Future = Ready<io::Result<(Stream, ConnectionService)>>;

    fn accept(&self, socket: TcpStream, service: ConnectionService) -> Self::Future {
        let connection = service.connection.clone();
        let stream = Stream { socket, connection, write_deadline: None };
        ready(stream.socket.set_nodelay(true).map(|()| (stream, service)))
    }
}

/// A socket that fails once it has been evicted, or once a write has waited for too long.
pub struct Stream {
    socket: TcpStream,
    connection: Arc<Connection>,
    write_deadline: Option<Pin<Box<Sleep>>>,
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.connection.release();
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.connection.check_not_evicted(context)?;
        Pin::new(&mut self.socket).poll_read(context, buffer)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.connection.check_not_evicted(context)?;
        let written = Pin::new(&mut self.socket).poll_write_vectored(context, slices);
        if written.is_ready() {
            self.write_deadline = None;
            return written;
        }
        let deadline = self.write_deadline.get_or_insert_with(|| Box::pin(sleep(WRITE_TIMEOUT)));
        ready!(deadline.as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn room_is_made_at_the_cost_of_the_busiest_address_and_never_of_a_device() {
        let admission = Admission::new();
        let admit = |last: u8| admission.admit([192, 0, 2, last].into()).now_or_never();
        let (phone, device) = (admit(1).unwrap(), admit(2).unwrap());
        device.release();
        let flood: Vec<_> = (1..MAX_ANONYMOUS).map(|_| admit(2).unwrap()).collect();
        assert!(admit(2).is_none(), "it waits until the evicted one has closed");
        let evicted = |connection: &Arc<Connection>| connection.evicted.load(Ordering::Acquire);
        assert!(!evicted(&phone) && !evicted(&device));
        assert!(evicted(&flood[0]) && !flood[1..].iter().any(evicted));
    }
}
