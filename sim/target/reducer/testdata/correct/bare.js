// CommonJS, with only the parts of a view that are required. A gap is left for the next reconnect to close.
const verdicts = ["APPROVED", "REJECTED", "CANCELED"];

exports.init = (ticket) => [ticket, 0, "PENDING"];
exports.onEvent = (state, event) => {
  const [ticket, cursor, status] = state;
  const known = "text" in event || ["REVIEW", ...verdicts].includes(event.status);
  const next = known && event.ticket === ticket && event.seq === cursor + 1 && !verdicts.includes(status);
  return next ? [ticket, event.seq, event.status ?? status] : state;
};
exports.onSnapshot = (state, { ticket, seq, status }) => (seq < state[1] ? state : [ticket, seq, status]);
exports.view = ([, cursor, status]) => ({ status, cursor });
