import { fetchEventSource } from "@microsoft/fetch-event-source";
import { page } from "./trusting.js";

export default page((url, headers, signal, onData) =>
  fetchEventSource(url, {
    headers,
    signal,
    onmessage: ({ data }) => data && onData(data),
    onclose() {
      throw new Error("ended early");
    },
  }),
);
