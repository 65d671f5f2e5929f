// Takes no snapshots, so a gap is closed by reconnecting.
export { init, onEvent, view } from "../../../../../docs/examples/reducer-ts/reducer.ts";
