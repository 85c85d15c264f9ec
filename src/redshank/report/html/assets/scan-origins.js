const DOUBTS = {
  "no zone": ["the source gives no zone", "Such a time is placed as if in UTC, and can be up to 14 hours out.", "--timezone"],
  "no time": ["the source gives no time", "Such a line follows the one before it in its own conversation, or comes last."],
  "date order": ["the day and the month may be the other way round", "", "--date-order"],
  "clock change": ["the clocks changed, so the time can be an hour out"],
};
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(Z|[+-]\d\d:\d\d)?$/;

/** A time with its zone spelled out, if it has one. */
function clockTime(time) {
  const [, day, clock, zone] = time.match(ISO_TIME) ?? [];
  if (!day) return time;
  return `${day} ${clock}${zone ? ` UTC${zone.replace(/^(Z|\+00:00)$/, "").replace("-", "−")}` : ""}`;
}

/** In milliseconds, or NaN. As in the scan, a time with no zone is taken to be in UTC. */
function momentOf(time) {
  const [, day, clock, zone = "Z"] = time?.match(ISO_TIME) ?? [];
  return Date.parse(day ? `${day}T${clock}${zone}` : time?.match(/^\d{4}-\d\d-\d\d$/)?.[0]);
}

function timeOf({ time, written, origin }) {
  return time && el("span", { class: "time" }, el("bdi", {}, clockTime(time)),
    origin.doubt && [" ", el("em", { class: "doubt" }, el("bdi", {}, origin.doubt))],
    written && el("span", { class: "own-line" }, "written ", el("bdi", {}, clockTime(written))));
}

/** Folder by folder from left to right, whatever their scripts. */
const pathOf = (file) => el("span", { class: "path" }, file.split(/([/\\])/).map((part) => el("bdi", {}, part)));

/** The files behind some `rows`, numbered so that each row can cite its own. */
class Sources {
  constructor(sources, rows) {
    this.files = new Map(sources.map(([file, hash], index) => [file, { number: index + 1, hash }]));
    this.counts = new Map();
    for (const { origin } of rows) this.counts.set(origin, (this.counts.get(origin) ?? 0) + 1);
    for (const { file, hash } of this.counts.keys()) {
      if (file && !this.files.has(file)) this.files.set(file, { number: this.files.size + 1, hash });
    }
  }

  reference({ origin: { file, part, unit, app }, row, id }) {
    if (!file) return null;
    const { number, hash } = this.files.get(file);
    const place = [part && pathOf(part), unit && `${unit} ${row}`, id && !unit && ["id ", el("bdi", {}, id)]]
      .filter(Boolean).map((each, index) => [index > 0 && ", ", each]);
    return el("span", { class: "trace", title: `${file}\n${hash ? `SHA-256 ${hash}` : "No hash was recorded"}` },
      app && [el("bdi", {}, app), " "], `[${number}] `, place);
  }

  /** Which times are uncertain. A chat with no times at all has none to doubt, unless `isTimeline`. */
  doubts(isTimeline) {
    const byDoubt = new Map();
    for (const [{ doubt, file }, count] of this.counts) {
      if (!byDoubt.has(doubt)) byDoubt.set(doubt, { lines: 0, numbers: new Set() });
      byDoubt.get(doubt).lines += count;
      if (file) byDoubt.get(doubt).numbers.add(`[${this.files.get(file).number}]`);
    }
    if (!isTimeline && byDoubt.size === 1) byDoubt.delete("no time");
    byDoubt.delete(null);
    const sentence = ([doubt, { lines, numbers }]) => {
      const [cause, placing, option] = Object.hasOwn(DOUBTS, doubt) ? DOUBTS[doubt] : [el("bdi", {}, doubt)];
      return [` For ${counted(lines, "row")}`, numbers.size > 0 && ` from ${[...numbers].join(" ")}`, ", ", cause, ". ",
        isTimeline && placing, option && [" Scan with ", el("code", {}, option), " to settle it."]];
    };
    return byDoubt.size > 0 && el("p", { class: "notice warn", id: "doubts" },
      el("strong", {}, "Uncertain times."), [...byDoubt].map(sentence));
  }

  lines() {
    return [...this.files].map(([file, { number, hash }]) => el("p", { class: "muted source" },
      `[${number}] `, pathOf(file), el("br"), hash ? el("code", {}, `SHA-256 ${hash}`) : "No hash was recorded"));
  }

  section() {
    return this.files.size > 0 && el("section", { id: "sources" }, el("h3", {}, "Sources"), this.lines());
  }
}
