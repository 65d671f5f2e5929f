// Takes a snapshot before every stream, and on a gap waits for another without reading on.
import { readEvents, Review, sleep } from "../review.js";

export default async function mount(options) {
  const review = new Review(options);
  const refresh = () => review.snapshot().then(() => options.render(review.view));
  (async () => {
    await review.submit();
    for (await refresh(); !review.done; await sleep(1000).then(refresh)) {
      const { response, alive, close } = review.connect();
      try {
        for await (const { data } of readEvents((await response).body, alive)) {
          review.apply(data);
          options.render(review.view);
          if (review.syncing) await refresh();
          if (review.done) break;
        }
      } catch {}
      close();
    }
  })();
  return () => review.unmounted.abort();
}
