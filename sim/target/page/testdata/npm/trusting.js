// The least page: it shows each event as it comes, and trusts a package to resume.
import { Review } from "../review.js";

export function page(subscribe) {
  return (options) => {
    const review = new Review(options);
    const { signal } = review.unmounted;
    function onData(data) {
      const event = JSON.parse(data);
      if (event.text) review.items.set(event.replaces ?? event.seq, event.text);
      review.status = event.status ?? review.status;
      options.render({ status: review.status, items: review.view.items, cursor: event.seq });
      if (review.done) review.unmounted.abort();
    }
    review.submit().then(() => subscribe(`${options.baseUrl}/reviews/${review.ticket}/events`, review.auth, signal, onData));
    return () => review.unmounted.abort();
  };
}
