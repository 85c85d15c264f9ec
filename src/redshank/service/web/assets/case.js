const here = `/cases/${settings.case}`;
const focusedRow = () => document.activeElement.closest(".message");
const rowsAt = (line, root) => all(`.message[data-line="${line}"]`, root);
/** In an account's case, the section of a row's conversation. */
const excerptOf = (row) => row.closest("[data-excerpt]") ?? document;

/** Posts a form's fields. On failure it says why in `notice`, and gives null. */
async function post(path, fields, notice) {
  const body = new URLSearchParams(fields);
  body.set("csrf", byId("next").elements.csrf.value);
  let reason = "The service cannot be reached. Try again.";
  try {
    const answer = await fetch(path, { method: "POST", body });
    if (answer.redirected) {
      reason = "Your session has ended. Sign in again.";
    } else if (answer.ok) {
      notice.hidden = true;
      return answer;
    } else {
      const { detail } = await answer.json();
      reason = detail[0].msg ?? detail;
    }
  } catch {
    // The reason above stands.
  }
  fill(notice, reason).hidden = false;
  notice.scrollIntoView({ block: "nearest" });
  return null;
}

function textPiece([text, decoded]) {
  if (decoded === null) return text;
  return [el("mark", {}, text), decoded !== text && el("bdi", { class: "decoded", dir: "ltr" }, `→\u00a0${decoded}`)];
}

function wording({ pieces, dir }, index, wordings) {
  const text = el("span", { class: "words", dir }, pieces.map(textPiece));
  if (wordings.length === 1) return text;
  const label = index === wordings.length - 1 ? "Now" : "Before an edit";
  return el("span", { class: "wording" }, el("span", { class: "badge" }, label), " ", text);
}

/** With null for `wordings`, the text leaves the document again. */
function show(row, wordings) {
  const [veil, text] = [row.querySelector(".veil"), row.querySelector(".text")];
  if (!veil) return;
  if (veil === document.activeElement) row.focus();
  fill(text, wordings?.map(wording)).hidden = wordings === null;
  veil.hidden = wordings !== null;
}

async function reveal(rows) {
  const wanted = rows.filter((row) => row?.querySelector(".veil:not([hidden])"));
  const [veiled, reports] = ["line", "report"].map((kind) => wanted.filter((row) => row.dataset[kind]));
  if (reports.length) {
    const answer = await post(`${here}/reports`, reports.map((row) => ["report", row.dataset.report]), byId("trouble"));
    const texts = (await answer?.json()) ?? {};
    for (const row of reports) show(row, texts[row.dataset.report] ?? null);
  }
  for (const root of new Set(veiled.map(excerptOf))) {
    const fields = veiled.filter((row) => excerptOf(row) === root).map((row) => ["line", row.dataset.line]);
    if (root !== document) fields.push(["excerpt", root.dataset.excerpt]);
    const answer = await post(`${here}/reveal`, fields, byId("trouble"));
    for (const [line, wordings] of Object.entries((await answer?.json()) ?? {})) {
      for (const row of rowsAt(line, root)) show(row, wordings);
    }
  }
}

const revision = byId("deciding").querySelector("[name=revision]");
const shownRevision = Number(revision.value);
let ownCorrections = 0;

/** What has happened to the case since this page was made, or null if nothing or unknown. */
async function news() {
  const now = await fetch(`${here}/news`).then((answer) => answer.json()).catch(() => ({}));
  const changes = now.revision - shownRevision - ownCorrections;
  if (!(changes > 0)) return null;
  const lines = (now.received ?? 0) - (settings.received ?? 0);
  const onlyLines = changes === lines;
  const arrived = lines > 0 ? `${counted(lines, "new message")} since you opened this case. ` : "";
  const words = onlyLines ? arrived : `${arrived}The case has changed: it has new evidence, or someone has worked on it. `;
  const href = lines > 0 ? `${here}?line=${settings.received + 1}#line-${settings.received + 1}` : here;
  return { revision: now.revision, onlyLines, words, href };
}

async function showNews() {
  const found = document.hidden ? null : await news();
  if (!found || byId("news").dataset.revision === String(found.revision)) return;
  // A link to the page's own address would only scroll, so this one loads it.
  const again = (event) => {
    event.preventDefault();
    history.replaceState(null, "", found.href);
    location.reload();
  };
  byId("news").dataset.revision = found.revision;
  fill(byId("news"), found.words, el("a", { href: found.href, click: again }, "Look again")).hidden = false;
}
setInterval(showNews, 5000);

let wasTold = false;

/** Stops a decision on a page that is out of date. In a busy room no page is ever up to date, so
 * a reviewer who has been told of messages that add no evidence can decide without them. */
async function mayDecide(fields, notice) {
  const found = fields.get("decision") === "note" ? null : await news();
  if (!found) return true;
  if (found.onlyLines && wasTold) {
    fields.set("revision", found.revision);
    return true;
  }
  wasTold = true;
  const link = el("a", { href: found.href, target: "_blank" }, "Look in a new tab");
  fill(notice, found.words, link, found.onlyLines ? ", or save again to decide without them." : ".").hidden = false;
  return false;
}

function prepareDialog(id, saved, may = () => true) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  const notice = dialog.querySelector(".notice");
  let saving = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = true;
    const fields = new FormData(form);
    if ((await may(fields, notice)) && (await post(form.action, fields, notice))) {
      dialog.close();
      saved(fields);
    }
    saving = false;
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());
  return (title, set) => {
    set(form.elements);
    fill(dialog.querySelector("h2"), title);
    notice.hidden = true;
    dialog.showModal();
  };
}

const askDecision = prepareDialog("deciding", (fields) =>
  ["note", "reopen"].includes(fields.get("decision")) ? location.reload() : byId("next").submit(), mayDecide);

const askLabels = byId("labelling") && prepareDialog("labelling", (fields) => {
  const labels = fields.getAll("label");
  ownCorrections += 1;
  for (const row of rowsAt(fields.get("line"))) {
    row.dataset.labels = JSON.stringify(labels);
    row.classList.toggle("marked", labels.length > 0);
    fill(row.querySelector(".labels"),
      labels.map((name) => el("span", { class: "badge warn" }, name.replaceAll("_", " "))),
      el("span", { class: "badge" }, "corrected"));
  }
});

function relabel(row) {
  if (!row?.querySelector(".relabel")) return;
  askLabels(`The author of line ${row.dataset.line} shows`, (fields) => {
    fields.line.value = row.dataset.line;
    for (const box of fields.label) box.checked = JSON.parse(row.dataset.labels).includes(box.value);
  });
}

const DECISION_TITLES = {
  escalate: "Escalate this case",
  dismiss: "Dismiss this case. It stays watched.",
  reopen: "Reopen this case",
  wrong_person: "Dismiss this case, since it names the wrong person",
  note: "Add a note",
  undo: "Undo the escalation, and dismiss this case. Say why.",
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { decision, reveal: section } = button.dataset;
  if (decision) {
    askDecision(DECISION_TITLES[decision], (fields) => {
      fields.decision.value = decision === "undo" ? "dismiss" : decision;
      fields.note.required = decision === "undo";
      if (!fields.author) return;
      byId("right-author").hidden = fields.author.disabled = decision !== "wrong_person";
    });
  } else if (section) reveal(all(".message", byId(section)));
  else if (button.id === "veil") all(".message").forEach((row) => show(row, null));
  else if (button.matches(".veil")) reveal([button.closest(".message")]);
  else if (button.matches(".relabel")) relabel(button.closest(".message"));
});
keyActions.set("r", () => reveal([focusedRow()]));
keyActions.set("l", () => relabel(focusedRow()));

const drawChart = () => fill(byId("chart"), riskChart(settings.chart, byId("chart").clientWidth));
if (settings.chart) {
  addEventListener("resize", drawChart);
  drawChart();
}
