//! A TCP relay that can stall. A stalled relay holds whatever is sent, and delivers it afterwards.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::Arc,
    thread,
};

use parking_lot::{RwLock, RwLockWriteGuard};

pub struct Relay {
    pub address: String,
    gate: Arc<RwLock<()>>,
}

impl Relay {
    pub fn to(target: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay =
            Self { address: listener.local_addr().unwrap().to_string(), gate: Arc::default() };
        let gate = relay.gate.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = TcpStream::connect(&target) else { continue };
                pump(near.try_clone().unwrap(), far.try_clone().unwrap(), gate.clone());
                pump(far, near, gate.clone());
            }
        });
        relay
    }

    /// Stalls the relay until the returned guard is dropped.
    pub fn stall(&self) -> RwLockWriteGuard<'_, ()> {
        self.gate.write()
    }
}

fn pump(mut from: TcpStream, mut to: TcpStream, gate: Arc<RwLock<()>>) {
    thread::spawn(move || {
        let mut buffer = [0; 16384];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            drop(gate.read());
            if to.write_all(&buffer[..count]).is_err() {
                break;
            }
        }
        _ = to.shutdown(Shutdown::Both);
    });
}
