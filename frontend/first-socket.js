// Opens the live socket while the wasm loads. app/src/client/socket.rs takes it over, with what it has received.
{
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/live`);
  /** @type {Event[]} */
  const events = [];
  /** @type {(event: Event) => void} */
  const keep = (event) => void events.push(event);
  socket.onmessage = keep;
  socket.onclose = keep;
  // If the wasm is this late, it opens a socket of its own.
  const limit = setTimeout(() => socket.close(), 20_000);
  Object.assign(window, {
    takeFirstSocket: () => {
      clearTimeout(limit);
      const first = socket.readyState <= 1 ? { socket, events } : undefined;
      Reflect.deleteProperty(window, "takeFirstSocket");
      return first;
    },
  });
}
