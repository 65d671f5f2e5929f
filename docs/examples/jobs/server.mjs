// A job queue, in memory. Any value of the cookie `session` is a user.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * @typedef {import("node:http").IncomingMessage} Request
 * @typedef {import("node:http").ServerResponse} Response
 * @typedef {{ version: number, job: { id: string, state?: string }, log?: { line: string } }} Update
 * @typedef {{ id: string, owner: string, state: string, updates: Update[], watchers: Set<() => void> }} Job
 */

/** @type {Record<string, string[]>} */
const MOVES = { queued: ["running", "cancelled"], running: ["succeeded", "failed", "cancelled"] };
/** @type {Map<string, Job>} */
const jobs = new Map();
/** @type {Map<string, string>} */
const idsByKey = new Map();

/** @type {(job: Job) => boolean} */
const finished = (job) => !MOVES[job.state];

/** @type {(response: Response, status: number, body: object) => void} */
function reply(response, status, body) {
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
}

/** @type {(owner: string, request: Request, response: Response) => void} */
function create(owner, request, response) {
  const key = JSON.stringify([owner, request.headers["idempotency-key"] ?? randomUUID()]);
  const id = idsByKey.get(key) ?? randomUUID();
  idsByKey.set(key, id);
  if (!jobs.has(id)) jobs.set(id, { id, owner, state: "queued", updates: [], watchers: new Set() });
  reply(response, 202, { version: 0, job: { id, state: "queued" } });
}

/** @type {(job: Job, response: Response) => void} */
function describe({ id, state, updates }, response) {
  reply(response, 200, { version: updates.length, job: { id, state, logs: updates.flatMap(({ log }) => log ?? []) } });
}

/**
 * A worker reports a new state, or a line of the log.
 * @type {(job: Job, request: Request, response: Response) => Promise<void>}
 */
async function report(job, request, response) {
  const body = /** @type {Partial<Update> | null} */ (await json(request).catch(() => null));
  const [state, line] = [body?.job?.state, body?.log?.line];
  if (!state && typeof line !== "string") return reply(response, 400, { error: "send job.state or log.line" });
  if (state ? !MOVES[job.state]?.includes(state) : finished(job)) return reply(response, 409, { error: `the job is ${job.state}` });
  const update = { version: job.updates.length + 1, job: { id: job.id, state }, log: state ? undefined : body?.log };
  job.updates.push(update);
  job.state = state || job.state;
  reply(response, 200, update);
  for (const wake of job.watchers) wake();
}

/** @type {(job: Job, since: string, response: Response) => void} */
function watch(job, since, response) {
  if (!/^\d+$/.test(since)) return reply(response, 400, { error: "since is a version" });
  let sent = Number(since);
  if (finished(job) && sent === job.updates.length) return void response.writeHead(204).end();
  response.writeHead(200, { "Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no" });
  if (sent > job.updates.length) return void response.end("event: resync\ndata: {}\n\n");
  response.write("retry: 1000\n\n");
  const heartbeat = setInterval(() => response.write(":\n\n"), 15_000);
  const leave = () => {
    clearInterval(heartbeat);
    job.watchers.delete(wake);
  };
  // Replay and live updates come from the one list, so none can fall between them.
  const wake = () => {
    for (const update of job.updates.slice(sent)) {
      response.write(`event: ${update.log ? "job.log" : "job.updated"}\nid: ${update.version}\ndata: ${JSON.stringify(update)}\n\n`);
    }
    sent = job.updates.length;
    if (!finished(job)) return;
    leave();
    response.end();
  };
  response.on("close", leave);
  job.watchers.add(wake);
  wake();
}

const server = createServer((request, response) => {
  const user = request.headers.cookie?.match(/(?:^|; )session=([^;]+)/)?.[1];
  if (!user) return reply(response, 401, { error: "sign in" });
  const [path, query] = String(request.url).split("?");
  if (request.method === "POST" && path === "/api/jobs") return create(user, request, response);
  const [, id, action = ""] = path.match(/^\/api\/jobs\/([^/]+)(\/\w+)?$/) ?? [];
  const job = jobs.get(id);
  if (job?.owner !== user) return reply(response, 404, { error: "no such job" });
  switch (request.method + action) {
    case "GET":
      return describe(job, response);
    case "GET/updates":
      return watch(job, String(request.headers["last-event-id"] ?? new URLSearchParams(query).get("since") ?? 0), response);
    case "POST/report":
      return report(job, request, response);
    default:
      return reply(response, 404, { error: "no such route" });
  }
});

server.listen(Number(process.env.PORT ?? 8080), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
});
