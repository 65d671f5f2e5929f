// Queues events and applies them every 100 ms, paints in animation frames, and never stops its interval.
import { Review } from "../review.js";

export default function mount(options) {
  const review = new Review(options);
  const queue = [];
  let source;
  let busy = true;
  let heard = 0;

  const paint = () => requestAnimationFrame(() => options.render({ ...review.view, now: Date.now() }));
  async function after(work) {
    busy = true;
    await work;
    paint();
    busy = false;
  }
  function open() {
    source?.close();
    heard = Date.now();
    source = new EventSource(review.eventsUrl);
    for (const type of ["message", "item"]) source.addEventListener(type, ({ data }) => (queue.push(data), (heard = Date.now())));
    source.addEventListener("snapshot-required", () => source.close());
  }

  setInterval(() => {
    if (queue.length > 0) paint();
    for (const data of queue.splice(0)) review.apply(data);
    if (review.done) return source?.close();
    if (busy) return;
    if (!source || Date.now() - heard > 40_000) open();
    else if (source.readyState === EventSource.CLOSED) after(review.snapshot({ timeout: 3000 }).then(() => (source = null)));
    else if (review.syncing) after(review.snapshot({ timeout: 3000 }));
  }, 100);
  after(review.submit({ timeout: 3000 }));
  return () => review.unmounted.abort();
}
