// Mends a gap by reconnecting, and takes a snapshot only when its cursor has expired.
import { readEvents, Review, sleep } from "../review.js";

export default function mount(options) {
  const review = new Review(options);
  (async () => {
    for (await review.submit(); !review.done; await sleep(1000)) {
      const { response, alive, close } = review.connect();
      let expired = false;
      try {
        for await (const { type, data } of readEvents((await response).body, alive)) {
          const { highest } = review;
          review.apply(data);
          options.render(review.view);
          expired = type === "snapshot-required";
          if (review.done || (review.syncing && review.highest > highest)) break;
        }
      } catch {}
      close();
      if (expired) await review.snapshot();
      options.render(review.view);
    }
  })();
  return () => review.unmounted.abort();
}
