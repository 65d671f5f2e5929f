// Backs off exponentially, with jitter, from 100 ms to a minute, and has short timeouts.
import { readEvents, Review, sleep } from "../review.js";

const wait = (attempt) => Math.min(60_000, 100 * 4 ** attempt) * (0.5 + Math.random() / 2);

export default function mount(options) {
  const review = new Review(options);
  (async () => {
    await review.submit({ wait, timeout: 3000 });
    for (let failures = 0; !review.done; await sleep(wait(failures++))) {
      const { response, alive, close } = review.connect(20_000);
      let expired = false;
      try {
        for await (const { type, data } of readEvents((await response).body, alive)) {
          review.apply(data);
          options.render(review.view);
          expired = type === "snapshot-required";
          if (review.done || review.syncing) break;
          failures = 0;
        }
      } catch {}
      close();
      if (expired || review.syncing) await review.snapshot({ wait, timeout: 3000 });
      options.render(review.view);
    }
  })();
  return () => review.unmounted.abort();
}
