import { STATUS_CODES } from "node:http";
import { tab } from "./tab.ts";

export function fetch(input: string | URL | Request, init?: RequestInit | null): Promise<Response> {
  // Building a Request would cost more than the rest of a step.
  const given = input instanceof Request ? input : undefined;
  return new Promise((resolve, reject) => {
    const url = new URL(given?.url ?? String(input), tab.origin);
    const headers = init?.headers ?? given?.headers;
    const method = (init?.method ?? given?.method ?? "GET").toUpperCase();
    const credentials = init?.credentials ?? given?.credentials;
    const signal = init?.signal ?? given?.signal;
    if (method === "GET" && init?.body != null) throw new TypeError("A GET request cannot have a body");
    signal?.throwIfAborted();

    const { receivers } = tab;
    const id = ++tab.lastRequestId;
    const cookies = credentials === "include" || (credentials !== "omit" && url.origin === tab.origin);
    tab.emit({ op: "fetch", id, method, url: url.href, headers: headers ? [...new Headers(headers)] : [], cookies });

    let body: ReadableStreamDefaultController<Uint8Array> | undefined;
    const finish = (): void => {
      receivers.delete(id);
      signal?.removeEventListener("abort", onAbort);
    };
    const cancel = (): void => {
      if (receivers.has(id)) tab.emit({ op: "abort", id });
      finish();
    };
    const onAbort = (): void => {
      cancel();
      // A Request passes on an abort only for as long as something holds it.
      const { reason } = init?.signal ?? given!.signal;
      reject(reason);
      body?.error(reason);
    };
    signal?.addEventListener("abort", onAbort);

    receivers.set(id, (arrival) => {
      switch (arrival.op) {
        case "head": {
          const { status, headers } = arrival;
          if (arrival.body !== undefined) finish();
          const content = arrival.body ?? new ReadableStream({ start: (controller) => void (body = controller), cancel });
          const response = new Response(content || null, { status, headers, statusText: STATUS_CODES[status] });
          return resolve(Object.defineProperty(response, "url", { value: url.href }));
        }
        case "read":
          for (const read of arrival.reads) body!.enqueue(new Uint8Array(Buffer.from(read, "base64")));
          return;
        case "end":
          finish();
          return body!.close();
        case "reset":
          finish();
          return body ? body.error(new TypeError("network error")) : reject(new TypeError("Failed to fetch"));
      }
    });
  });
}
