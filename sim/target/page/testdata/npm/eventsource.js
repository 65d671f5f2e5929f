import { EventSource } from "eventsource";
import { page } from "./trusting.js";

export default page((url, headers, signal, onData) => {
  const source = new EventSource(url, { fetch: (url, init) => fetch(url, { ...init, headers: { ...init.headers, ...headers } }) });
  for (const type of ["message", "item"]) source.addEventListener(type, ({ data }) => onData(data));
  signal.addEventListener("abort", () => source.close());
});
