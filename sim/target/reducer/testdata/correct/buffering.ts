// Keeps events that come early, and applies them once the gap closes.
import * as plain from "../../../../../docs/examples/reducer-ts/reducer.ts";

type State = { shown: plain.State; early: Record<number, plain.Event> };

export const init = (ticket: string): State => ({ shown: plain.init(ticket), early: {} });

export function onEvent({ shown, early }: State, event: plain.Event): State {
  const next = plain.onEvent(shown, event);
  const isEarly = event.ticket === shown.ticket && event.seq > shown.seq + 1;
  return drain(next, isEarly ? { ...early, [event.seq]: event } : early);
}

export const onSnapshot = ({ shown, early }: State, snapshot: plain.Snapshot): State => drain(plain.onSnapshot(shown, snapshot), early);

function drain(shown: plain.State, early: State["early"]): State {
  for (const event of Object.values(early)) {
    if (event.seq === shown.seq + 1) shown = plain.onEvent(shown, event);
  }
  return { shown, early: Object.fromEntries(Object.entries(early).filter(([, event]) => event.seq > shown.seq)) };
}

export const view = ({ shown }: State) => plain.view(shown);
