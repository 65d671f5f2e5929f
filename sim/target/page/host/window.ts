import { unsupported } from "./globals.ts";
import type { Tab } from "./tab.ts";

/** It starts empty at each mount, since a reloaded page knows only its ticket. */
class Storage {
  readonly #items = new Map<string, string>();
  get length(): number {
    return this.#items.size;
  }
  key(index: number): string | null {
    return [...this.#items.keys()][index] ?? null;
  }
  getItem(key: unknown): string | null {
    return this.#items.get(String(key)) ?? null;
  }
  setItem(key: unknown, value: unknown): void {
    this.#items.set(String(key), String(value));
  }
  removeItem(key: unknown): void {
    this.#items.delete(String(key));
  }
  clear(): void {
    this.#items.clear();
  }
}

class Document extends EventTarget {
  hidden = false;
  readyState = "complete";
  cookie = "";
  onvisibilitychange: ((event: Event) => void) | null = null;
  get visibilityState(): string {
    return this.hidden ? "hidden" : "visible";
  }
  hasFocus(): boolean {
    return !this.hidden;
  }
}

const sendBeacon = unsupported("navigator.sendBeacon");

/** Makes a tab's global object. What the page leaves on it is gone with the tab. */
export function newWindow(tab: Tab, shared: Record<string, unknown>): object {
  const events = new EventTarget();
  const document = new Document();
  document.cookie = tab.mount.cookie ?? "";
  tab.setHidden = (hidden) => {
    document.hidden = hidden;
    const event = new Event("visibilitychange");
    events.dispatchEvent(new Event(hidden ? "blur" : "focus"));
    document.dispatchEvent(event);
    document.onvisibilitychange?.(event);
    events.dispatchEvent(event);
  };
  const window = Object.create(shared);
  window.window = window.self = window.globalThis = window.global = window;
  window.document = document;
  window.origin = tab.origin;
  window.location = new URL(tab.origin);
  window.navigator = { onLine: true, userAgent: "sseprove", language: "en-US", sendBeacon };
  window.localStorage = new Storage();
  window.sessionStorage = new Storage();
  // Bundlers let a page use global and process.env.
  window.process = { env: {} };
  for (const name of ["console", "crypto", "performance"]) window[name] = Object.create(window[name]);
  window.addEventListener = events.addEventListener.bind(events);
  window.removeEventListener = events.removeEventListener.bind(events);
  window.dispatchEvent = events.dispatchEvent.bind(events);
  window.reportError = (error: unknown) => tab.note(error);
  return window;
}
