import { fetchEventSource } from "@microsoft/fetch-event-source";

export default function mount({ baseUrl, token, ticket, render }) {
  const controller = new AbortController();
  fetchEventSource(baseUrl + (ticket ? `/reviews/${ticket}/events` : "/reviews"), {
    method: ticket ? "GET" : "POST",
    headers: { Authorization: `Bearer ${token}`, "Idempotency-Key": crypto.randomUUID() },
    signal: controller.signal,
    onmessage: ({ data }) => data && render(JSON.parse(data)),
  });
  return () => controller.abort();
}
