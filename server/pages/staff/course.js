// What holds for the whole term, the service's status, and the audit log.
import { read } from "../api.js";
import { el, fill, update } from "../dom.js";
import { counted, exact, fullTime, time } from "../format.js";
import { poll } from "../poll.js";
import { card, facts, notice, table } from "../widgets.js";
import { OWN_ZONE, changeButton, field, zoneField } from "./change.js";
import { actions, heading, searchable } from "./layout.js";

/** @type {(visit: StaffVisit, course: Replies["course show"]) => Child} */
const settingsCard = (visit, { late_days: lateDays, timezone }) => card("Settings",
  facts([["Late days for each student", exact(lateDays)], ["Time zone", timezone || "not set"]]),
  actions(changeButton(visit, {
    operation: "course set", label: "Change the late days",
    fields: () => field("Late days for each student", "days",
      { type: "number", min: 0, value: lateDays, required: true }),
    prepare: ({ days }) => ({ setting: `late_days=${days}` }),
  }), changeButton(visit, {
    operation: "course set", label: "Change the time zone",
    fields: () => zoneField("zone", timezone || OWN_ZONE, "New assignments get it."),
    prepare: ({ zone }) => ({ setting: `timezone=${zone}` }),
  })));

/** @type {(status: Replies["status"]) => Child} */
const describe = ({ broker, queue, workers }) => [
  facts([["Waiting", exact(queue.waiting)], ["Being graded", exact(queue.running)],
    ["Longest wait", counted(queue.oldest_wait_seconds, "second")], ["Broker", broker || "none"]]),
  el("h3", {}, "Workers"),
  workers.length === 0 ? notice("No worker is running.") : table(workers, [
    ["Worker", "name", (row) => row.worker],
    ["State", "", (row) => row.state],
    ["Busy", "number", (row) => `${row.busy} of ${row.slots}`],
    ["Graded", "number", (row) => exact(row.graded)],
  ]),
];

/** @param {StaffVisit} visit */
export async function showCourse(visit) {
  const course = await read("course show", {}, visit.signal);
  const status = el("div", { class: "service" }), trouble = el("div");
  fill(visit.root, heading("Course"), el("div", { class: "pair" },
    el("div", {}, settingsCard(visit, course)), card("Service", trouble, status)));
  await poll(visit.signal, trouble, async () => {
    update(status, describe(await read("status", {}, visit.signal)));
    return true;
  });
}

/** @param {StaffVisit} visit */
export async function showAudit(visit) {
  const entries = await read("audit", {}, visit.signal);
  fill(visit.root, heading("Audit log"),
    searchable("Who, or what", entries.reverse(), ({ actor, action }) => [actor, action], [
      ["When", "when soft", ({ done_at }) =>
        el("time", { title: fullTime(done_at) }, time(done_at))],
      ["Who", "name", (entry) => entry.actor],
      ["What", "what", (entry) => el("div", {}, entry.action)],
    ]));
}
