import follow from "../../../../docs/examples/eventsource/page.js";
import { Review, sleep } from "./review.js";

function equal(got, want) {
  if (JSON.stringify(got) !== JSON.stringify(want)) throw new Error(`got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
}

async function checkTime() {
  const order = [];
  const start = Date.now();
  setTimeout(() => order.push("timer"), 20);
  clearTimeout(setTimeout(() => order.push("cleared")));
  requestAnimationFrame(() => order.push("frame"));
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data }) => order.push(data);
  port2.postMessage("message");
  queueMicrotask(() => order.push("microtask"));
  const signal = AbortSignal.any([AbortSignal.timeout(4000)]);
  await sleep(5000);
  equal(order, ["microtask", "message", "frame", "timer"]);
  equal([new Date() - start, performance.now(), signal.reason.name, new Date(0).getHours()], [5000, 5000, "TimeoutError", 0]);
}

async function checkOtherThreads() {
  const start = Date.now();
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(await new Blob(["abc"]).text()));
  equal([new Uint8Array(digest)[0], await new Response("x").blob().then((blob) => blob.text()), Date.now() - start], [0xba, "x", 0]);
  equal(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), true);
}

async function checkFetch({ ticket, auth }) {
  const path = `/reviews/${ticket}`;
  const status = async (...args) => (await fetch(...args)).status;
  // More than there are links, so some wait their turn.
  equal(await Promise.all(Array.from({ length: 20 }, () => status(path))), Array(20).fill(200));
  equal(await status(new Request(path, { credentials: "omit", headers: auth })), 200);
  const response = await fetch("/reviews/t9");
  equal([response.status, response.statusText, response.url], [404, "Not Found", `${location.origin}/reviews/t9`]);
  const controller = new AbortController();
  const aborted = [fetch(path, controller), fetch(new Request(path, controller))];
  controller.abort();
  aborted.push(fetch(path, controller));
  equal(await Promise.all(aborted.map((request) => request.catch((error) => error.name))), Array(3).fill("AbortError"));
}

export default async function mount(options) {
  console.log("this goes nowhere");
  equal([window === globalThis, self.Object === Object, typeof setImmediate, typeof Buffer, document.hidden], [true, true, "undefined", "undefined", false]);
  await checkTime();
  await checkOtherThreads();
  const review = new Review(options);
  await review.submit();
  await checkFetch(review);
  return follow({ ...options, ticket: review.ticket });
}
