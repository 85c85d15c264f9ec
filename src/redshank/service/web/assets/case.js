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
  return [el("mark", {}, text), decoded !== text && el("bdi", { class: "decoded" }, `→\u00a0${decoded}`)];
}

function wording(pieces, index, wordings) {
  const text = pieces.map(textPiece);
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
  const veiled = rows.filter((row) => row?.querySelector(".veil:not([hidden])"));
  for (const root of new Set(veiled.map(excerptOf))) {
    const fields = veiled.filter((row) => excerptOf(row) === root).map((row) => ["line", row.dataset.line]);
    if (root !== document) fields.push(["excerpt", root.dataset.excerpt]);
    const answer = await post(`${here}/reveal`, fields, byId("trouble"));
    for (const [line, wordings] of Object.entries((await answer?.json()) ?? {})) {
      for (const row of rowsAt(line, root)) show(row, wordings);
    }
  }
}

function prepareDialog(id, saved) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  const notice = dialog.querySelector(".notice");
  let saving = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = true;
    const fields = new FormData(form);
    if (await post(form.action, fields, notice)) {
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
  fields.get("decision") === "note" ? location.reload() : byId("next").submit());

const askLabels = byId("labelling") && prepareDialog("labelling", (fields) => {
  const labels = fields.getAll("label");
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
