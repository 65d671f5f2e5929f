import { tab } from "./tab.ts";
import type { Arrival } from "./wire.ts";

type Handler = ((event: Event) => unknown) | null;

const STATES = { CONNECTING: 0, OPEN: 1, CLOSED: 2 };

/** The face of an EventSource. The simulator parses the stream, and says which events to fire. */
export class EventSource extends EventTarget {
  readonly url: string;
  readonly withCredentials: boolean;
  readyState = STATES.CONNECTING;
  onopen: Handler = null;
  onmessage: Handler = null;
  onerror: Handler = null;
  readonly #id = ++tab.lastRequestId;
  readonly #origin: string;
  #reconnection = 0;

  constructor(address: string | URL, init?: { withCredentials?: boolean }) {
    super();
    const url = new URL(address, tab.origin);
    this.url = url.href;
    this.#origin = url.origin;
    this.withCredentials = Boolean(init?.withCredentials);
    for (const type of ["open", "message", "error"] as const) this.addEventListener(type, (event) => this[`on${type}`]?.(event));
    tab.receivers.set(this.#id, (arrival) => this.#fire(arrival));
    const cookies = this.withCredentials || url.origin === tab.origin;
    tab.emit({ op: "source", id: this.#id, method: "GET", url: url.href, headers: [], cookies });
  }

  close(): void {
    this.readyState = STATES.CLOSED;
    tab.timers.clear(this.#reconnection);
    if (tab.receivers.delete(this.#id)) tab.emit({ op: "abort", id: this.#id });
  }

  #fire(arrival: Arrival): void {
    if (arrival.op !== "fire") return;
    const { type, data, retry, lastId = "", state = STATES.CONNECTING } = arrival;
    this.readyState = state;
    if (retry !== undefined) this.#reconnection = tab.setTimer(() => tab.emit({ op: "reconnect", id: this.#id }), retry);
    this.dispatchEvent(data === undefined ? new Event(type) : new MessageEvent(type, { data, lastEventId: lastId, origin: this.#origin }));
  }
}

Object.assign(EventSource, STATES);
Object.assign(EventSource.prototype, STATES);
