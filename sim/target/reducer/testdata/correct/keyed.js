// Relies on the order of an object's keys, shows no status at first, leaves its flags undefined
// until they are set, tracks its connection, and logs as it goes.
const verdicts = ["APPROVED", "REJECTED", "CANCELED"];

export const init = (ticket) => ({ ticket, cursor: 0, status: null, rows: {} });

export function onEvent(state, event) {
  console.log("event", event.seq);
  if (event.ticket !== state.ticket || event.seq <= state.cursor) return state;
  if (event.status && !["REVIEW", ...verdicts].includes(event.status)) return state;
  const next = { ...structuredClone(state), offline: false };
  if (event.seq > state.cursor + 1) next.target = Math.max(state.target ?? 0, event.seq);
  else if (verdicts.includes(state.status)) next.conflict = true;
  else {
    next.cursor = event.seq;
    if (event.status) next.status = event.status;
    else next.rows[`row${event.replaces ?? event.seq}`] = event.text;
  }
  return next;
}

export function onSnapshot(state, { seq, status, items }) {
  process.stdout.write("snapshot\n");
  if (seq <= state.cursor) return state;
  return { ...state, cursor: seq, status, rows: Object.fromEntries(items.map(({ id, text }) => [`row${id}`, text])) };
}

export const onDisconnect = (state) => ({ ...state, offline: true });

export const view = ({ ticket, status, cursor, rows, target, conflict, offline }) => ({
  ticket, status, cursor, conflict, offline, items: Object.values(rows), syncing: target === undefined ? undefined : target > cursor,
});
