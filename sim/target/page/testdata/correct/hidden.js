// Closes its EventSource while it is hidden, and asks for snapshots beside the open stream.
import { Review } from "../review.js";

export default function mount(options) {
  const review = new Review(options);
  let source, reopening;
  let fetching = false;

  function close() {
    source?.close();
    clearTimeout(reopening);
  }
  function reopenIn(delay) {
    clearTimeout(reopening);
    reopening = setTimeout(open, delay);
  }
  function changed() {
    options.render(review.view);
    if (review.done) close();
    else if (review.syncing) refresh();
  }
  async function refresh() {
    if (fetching) return;
    fetching = true;
    await review.snapshot();
    fetching = false;
    changed();
  }
  function open() {
    close();
    if (document.hidden || review.done || !review.ticket) return;
    source = new EventSource(review.eventsUrl);
    reopenIn(45_000);
    source.onmessage = ({ data }) => (review.apply(data), changed());
    source.addEventListener("item", source.onmessage);
    const recover = () => (source.close(), refresh(), reopenIn(1000));
    source.addEventListener("snapshot-required", recover);
    source.onerror = () => source.readyState === source.CLOSED && recover();
  }

  document.addEventListener("visibilitychange", open);
  review.submit().then(open);
  return () => (review.unmounted.abort(), close());
}
