import { get, path } from "./api.js";
import { moment, words } from "./format.js";
import { badge, link, table } from "./widgets.js";

const PAUSE_MS = 500;
const TONES = { succeeded: "good", failed: "bad", cancelled: "neutral" };

/** The job once it has finished, or null if the page was left first. It waits out a restart of the service. */
export async function follow(job, signal, onChange) {
  while (!job.finished_at) {
    onChange?.(job);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (signal.aborted) return null;
    try {
      job = await get(path`jobs/${job.id}`);
    } catch (error) {
      if (error.status < 500 && !signal.aborted) throw error;
      job = { ...job, stage: "waiting for the service to answer" };
    }
  }
  return signal.aborted ? null : job;
}

export function jobTable(jobs) {
  const columns = [
    ["Model", (job) => link(`jobs/${job.id}`, job.model)],
    ["Status", (job) => badge(TONES[job.status] ?? "info", words(job.status))],
    ["Dataset", (job) => job.request.dataset],
    ["Started", (job) => moment(job.created_at), "unbroken"],
  ];
  return table("Training runs", columns, jobs);
}
