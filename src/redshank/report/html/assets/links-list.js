const overviews = embedded("overviews").map((overview, index) => ({ ...overview, index }));
const named = new Map(overviews.map((overview) => [overview.name, overview]));
let current = null;

const listPager = new Pager(byId("subjects"), 50, (overview) =>
  el("li", {},
    el("button", { "data-index": overview.index, "aria-current": overview === current, click: () => openSubject(overview) },
      el("strong", {}, overview.name),
      el("span", { class: overview.kind === "group" ? "badge" : "badge warn" }, counted(overview.size, "record")),
      el("span", { class: "muted" },
        (overview.values.length ? overview.values : overview.ids).slice(0, 4)
          .map((value, index) => [index > 0 && ", ", el("bdi", {}, value)])))));

function openSubject(overview) {
  current = overview;
  for (const button of byId("subjects").querySelectorAll("button")) {
    button.ariaCurrent = Number(button.dataset.index) === overview.index;
  }
  showDetail(overview, byId("search").value);
  if (byId("detail").getBoundingClientRect().top < 0) byId("detail").scrollIntoView();
}

function isListed(name) {
  return named.has(name);
}

function openNamed(name) {
  openSubject(named.get(name));
  byId("detail").focus({ preventScroll: true });
}

function refreshList() {
  const matches = matcher(byId("search").value);
  const kind = byId("filter").value;
  const found = overviews.filter((overview) =>
    (!kind || overview.kind === kind) &&
    (matches(overview.name) || overview.values.some(matches) || overview.ids.some(matches)));
  listPager.show(found);
  if (found.length) openSubject(found.includes(current) ? current : found[0]);
  else fill(byId("detail"), el("p", { class: "muted" }, overviews.length ? "Nothing matches." : "No links were found."));
}

byId("listing").append(listPager.controls);
byId("search").addEventListener("input", refreshList);
byId("filter").addEventListener("change", refreshList);
refreshList();
