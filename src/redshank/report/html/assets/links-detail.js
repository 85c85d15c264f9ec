const EXCERPTS_AT_FIRST = 3;

/** Whether `text` holds what was typed. "(207) 555-0116" finds +12075550116. */
function matcher(typed) {
  const words = typed.trim().toLowerCase().replace(/^[@$]/, "");
  const digits = /^[\d\s()+.-]{5,}$/.test(words) && words.replace(/\D/g, "").replace(/^0+/, "");
  return (text) => text.toLowerCase().includes(words) || (Boolean(digits) && text.includes(digits));
}

function excerptNodes({ day, date, where, pieces }) {
  const piece = ([text, kind]) =>
    [text, el("mark", {}, text), el("span", { class: "withheld" }, text)][kind];
  const place = [day ?? date, where].filter(Boolean).join(" · ");
  return [
    place ? el("span", { class: "muted text" }, place) : null,
    pieces.length
      ? el("p", { class: "text" }, pieces.map(piece))
      : el("p", { class: "withheld" }, "The input gave entities without their text."),
  ];
}

function evidenceItem(view, edge) {
  const [record, value] = [view.records[edge.record], view.values[edge.value]];
  const jump = (name, text) =>
    isListed(name) ? el("button", { class: "link", click: () => openNamed(name) }, text) : text;
  const excerpts = el("div", {}, edge.excerpts.slice(0, EXCERPTS_AT_FIRST).map(excerptNodes));
  if (edge.excerpts.length > EXCERPTS_AT_FIRST) {
    const click = () => fill(excerpts, edge.excerpts.map(excerptNodes));
    excerpts.append(el("button", { class: "link", click }, `All ${counted(edge.excerpts.length, "mention")}`));
  }
  return el("li", { class: value.weak ? "weak" : null },
    el("div", {},
      el("strong", { class: "text" }, record.id),
      record.kind === "author" && el("span", { class: "badge" }, "chat author"),
      record.steps > 0 && el("span", { class: "muted" }, `${counted(record.steps, "step")} from the seed`),
      view.kind !== "group" && record.group ? jump(`Group ${record.group}`, `In group ${record.group}`) : null,
      el("span", { class: "muted text" }, record.source)),
    el("div", {},
      el("span", { class: value.weak ? "badge warn" : "badge" }, value.kind),
      el("span", { class: "text" }, value.label),
      value.elsewhere > 0 && jump(`Similar text ${value.label}`, `${thousands(value.elsewhere)} more outside this group`)),
    excerpts);
}

function introduction(overview, view) {
  const records = counted(overview.size, "record");
  if (overview.kind === "hub") {
    const examples = view.records.length < overview.size ? ` The first ${view.records.length} come with their text.` : "";
    return el("p", { class: "notice warn" },
      `This value is on ${records} and links none of them: ${overview.reason}.${examples}`);
  }
  if (overview.kind === "text") {
    return el("p", { class: "notice warn" },
      `Weaker evidence: ${records} with nearly the same wording. Strangers copy texts and sites offer templates, so this joins no groups.`);
  }
  return el("p", { class: "muted" }, `${records} joined by ${counted(overview.values.length, "shared contact")}.`);
}

/** The ids of a hub's records beyond those that come with their text. */
function furtherRecords(overview, view) {
  const ids = overview.ids.slice(view.records.length);
  if (view.kind !== "hub" || !ids.length) return null;
  const list = el("ol", { id: "further" });
  const pager = new Pager(list, 200, (id) => el("li", { class: "badge text" }, id));
  pager.show(ids);
  return el("section", {}, el("h3", {}, counted(ids.length, "more record")), list, pager.controls);
}

function showDetail(overview, typed) {
  const view = { ...embedded(`view-${overview.index}`), kind: overview.kind };
  const firstDay = (edge) => edge.excerpts[0].day ?? "9";
  const edges = [...view.edges].sort((a, b) =>
    a.value - b.value || (firstDay(a) > firstDay(b)) - (firstDay(a) < firstDay(b)));
  const list = el("ol", { id: "evidence" });
  const pager = new Pager(list, 50, (edge) => evidenceItem(view, edge));
  const graph = el("section", { id: "graph" });
  const timeline = el("section", { id: "timeline" });
  const narrowed = el("p", { id: "narrowed", class: "muted", "aria-live": "polite" });
  const search = el("input", {
    type: "search", class: "screen-only", placeholder: "Contact or id",
    "aria-label": "Find a contact or id in this group", input: () => find(search.value),
  });
  let isPartial = false;

  function choose({ value, records, label }) {
    const wanted = records && new Set(records);
    pager.show(edges.filter((edge) =>
      (value === undefined || edge.value === value) && (!wanted || wanted.has(edge.record))));
    fill(narrowed, "Only ", el("bdi", {}, label), ". ", el("button", { class: "link", click: reset }, "Show all"));
    if (isPartial && !records) draw(value);
  }

  function find(text) {
    const matches = matcher(text);
    const found = edges.filter((edge) =>
      matches(view.values[edge.value].label) || matches(view.records[edge.record].id));
    pager.show(found);
    fill(narrowed);
    if (isPartial && found.length) draw(found[0].value);
    return found.length;
  }

  function reset() {
    search.value = "";
    graph.querySelector(".chosen")?.classList.remove("chosen");
    fill(narrowed);
    pager.show(edges);
  }

  function draw(centre) {
    if (view.kind === "hub") return;
    const drawn = drawGraph(view, centre, choose);
    isPartial = drawn.hidden > 0;
    fill(graph, el("h3", {}, "Graph"), el("div", { class: "drawing" }, drawn.figure),
      el("p", { class: "muted" },
        "Squares are what is shared. Circles are records, or counts of them, purple for chat authors. ",
        drawn.hasTexts && "Dashes are similar text. ",
        "Choose any part for its evidence.",
        isPartial && el("strong", {}, ` ${counted(drawn.hidden, "more node")} lie further out: choose a square, or search below, to move there.`)));
    const dots = drawTimeline(view, centre, choose);
    const undated = view.edges.filter((edge) => !edge.excerpts.some((excerpt) => excerpt.day)).length;
    const remarks = [
      dots ? undated && `Not shown, for want of a date: ${counted(undated, "link")}.` : "No record here has a clear date.",
      dots?.hidden && `${counted(dots.hidden, "more value")} can be reached through the graph or the search.`,
      view.ambiguous && "Some dates could be day or month first: say which with --date-order.",
    ].filter(Boolean);
    isPartial ||= dots?.hidden > 0;
    fill(timeline, el("h3", {}, "Timeline"), dots && el("div", { class: "drawing" }, dots.figure),
      remarks.length > 0 && el("p", { class: "muted" }, remarks.join(" ")));
  }

  draw(Math.max(0, view.values.findIndex((value) => value.seed)));
  fill(byId("detail"),
    el("header", {}, el("h2", {}, overview.name), introduction(overview, view)),
    view.kind !== "hub" && [graph, timeline],
    el("section", {},
      el("div", { class: "heading" }, el("h3", {}, view.kind === "hub" ? "Records" : "Evidence"), search),
      narrowed, list, pager.controls),
    furtherRecords(overview, view));
  search.value = view.records.length > BUNDLE_ABOVE ? typed : "";
  if (!search.value || !find(typed)) reset();
}
