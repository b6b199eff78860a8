// Indexing, downloads and exports: start one, and show it until it ends.

import { address, call, forgetPictures, request } from "./api.js";
import { counted, el, lastName } from "./dom.js";
import { refreshLibrary } from "./library.js";
import { complain, newMessage, say } from "./messages.js";

const VERBS = {
  index: { running: "Indexing", done: "Indexed", failed: "Could not index", stopped: "Stopped indexing" },
  download: {
    running: "Downloading",
    done: "Downloaded",
    failed: "Could not download",
    stopped: "Stopped downloading",
  },
  export: {
    running: "Exporting",
    done: "Exported",
    failed: "Could not export",
    stopped: "Stopped exporting",
  },
};
const POLL_MS = 400;
const POLLS_PER_REFRESH = 5;

const titleOf = ({ kind, state, subject }) => `${VERBS[kind][state]} ${lastName(subject)}`;

/** Gives the job's outcome, or nothing if it failed or was stopped; the user has then been told. */
export async function runJob(kind, order) {
  try {
    return await follow(await call(`/jobs/${kind}`, { json: order }));
  } catch (error) {
    complain(titleOf({ kind, state: "failed", subject: order.name ?? order.folder }), error);
  }
}

/** Jobs go on while the page is closed or reloaded. */
export async function resumeJobs() {
  const jobs = await call("/jobs").catch(() => []);
  jobs.filter((job) => job.state === "running").forEach(follow);
}

async function follow(job) {
  const path = `/jobs/${job.id}`;
  const [message, stage, bar] = [newMessage(), el("p"), el("progress")];
  const stop = el("button", {}, "Stop");
  stop.onclick = () => {
    stop.disabled = true;
    request(path, { method: "DELETE" }).catch(() => (stop.disabled = false));
  };
  const title = titleOf({ ...job, state: "running" });
  message.append(el("div", {}, el("strong", {}, title), el("div", { ariaLive: "off" }, stage, bar)), stop);

  for (let polls = 1; job.state === "running"; polls++) {
    stage.textContent = stageOf(job);
    if (job.total) bar.value = job.done / job.total;
    else bar.removeAttribute("value");
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    job = await call(path).catch((error) => ({ ...job, state: "failed", error: error.message }));
    if (job.kind === "index" && polls % POLLS_PER_REFRESH === 0) refreshLibrary();
  }

  const { summary, notes = [], file } = job.outcome ?? {};
  const failed = job.state === "failed";
  const stays = failed || (job.kind === "index" && notes.length > 0); // the user may be away when it ends
  say(titleOf(job), job.error ?? summary, { failed, stays, details: listOf(notes), message });
  if (file) el("a", { href: address(`${path}/file`), download: file }).click();
  if (job.kind === "index") forgetPictures();
  refreshLibrary({ changed: job.kind === "index" });
  return job.outcome;
}

function stageOf({ kind, stage, done, total }) {
  if (!total) return stage;
  if (kind === "index") return `${stage} ${done.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  return `${stage}: ${Math.floor((100 * done) / total)}%`;
}

function listOf(notes) {
  if (!notes.length) return undefined;
  const list = el("ul", {}, ...notes.map((note) => el("li", {}, note)));
  return el("details", { open: notes.length < 3 }, el("summary", {}, counted(notes.length, "note")), list);
}
