const ROWS_PER_PAGE = 20;
const LONGEST_PHONE = 16;
const PAPER_WIDTH = 700;

function standing(chat) {
  const badge = (kind, text) => el("span", { class: `badge ${kind}` }, text);
  return el("span", { class: "badges" },
    chat.alert && (chat.urgent ? badge("urgent", "Urgent") : badge("warn", "Alert")),
    chat.relayed && badge("", "Relayed"),
    !chat.assessed && badge("", "Not assessed"),
    chat.assessed && !chat.alert && badge("", "No alert"));
}

const isScored = (chat) => chat.risk !== undefined && (chat.assessed || chat.alert);

function mutualNote(signs) {
  return [el("strong", {}, "Mutual signs: "), signs.map(signName).join(", "),
    " (shown by both sides: common between friends, but it rules nothing out)."];
}

const languageNames = new Intl.DisplayNames("en", { type: "language" });

function backButton() {
  const list = document.querySelector(".ranking:not([hidden])");
  const click = () => (list.querySelector('[aria-current="true"]') ?? list.querySelector("input")).focus();
  return el("button", { id: "back", class: "link screen-only", click }, "Back to the list");
}

const printButton = () => el("button", { id: "print", class: "screen-only", click: () => print() }, "Print whole");

function oneSideNote(chat, transcript) {
  const isAlone = transcript?.messages.every(({ author }) => author === transcript.messages[0].author);
  if (!chat.oneSided && !isAlone) return null;
  return el("p", { class: "notice warn", id: "one-sided" }, el("strong", {}, "One side only"), chat.oneSided
    ? ": a source holds only what its owner sent. Anyone else's messages there, and their signs, cannot show."
    : ": only one person's messages are here. Either nobody answered, or the source lacks the answers.");
}

function detailHeader(chat, transcript) {
  const facts = [
    !isPrinting && `Rank ${thousands(chat.rank)}`,
    counted(chat.messages, "message"),
    isScored(chat) && `Risk ${riskText(chat.risk)}`,
    transcript?.period(),
    chat.languages.map((code) => languageNames.of(code)).join(", "),
  ];
  return el("header", {},
    backButton(),
    el("div", { class: "heading" },
      chat.title?.() ?? el("h2", { class: "text" }, keyed(chat.id)), standing(chat), printButton()),
    el("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    oneSideNote(chat, transcript),
    transcript?.sources.doubts(Boolean(chat.chats)),
    transcript?.deleted > 0 && el("p", { id: "deleted" },
      el("strong", {}, `${counted(transcript.deleted, "message")} deleted`),
      ". The source still held the text, which was assessed like the rest."),
    chat.gaps > 0 && el("p", { id: "gaps" }, el("strong", {}, `${counted(chat.gaps, "other item")} not assessed`),
      ", such as photos, voice notes or deleted messages."),
    chat.minor && el("p", {}, `A person ${chat.relayed ? "in this chat" : "addressed"} has a stated age `,
      el("strong", {}, "under 18 (unverified)"), "."),
    !chat.assessed && el("p", { class: "notice warn" },
      el("strong", {}, "Not assessed"), chat.reason && [": ", el("bdi", {}, chat.reason.replace(/\.$/, ""))],
      chat.alert
        ? ". The alert stands, but the model may have missed other signs."
        : ". The model cannot judge this conversation, so it needs a person to read it."),
    chat.assessed && !chat.alert && el("p", { class: "notice" },
      `No alert was raised. That does not mean that the ${chat.chats ? "contact" : "conversation"} is safe.`),
    !chat.alert && chat.mutual.length > 0 && el("p", {}, mutualNote(chat.mutual)));
}

function chartSection(chat, width) {
  return el("section", {},
    el("h3", {}, `Risk over the ${chat.chats ? "timeline" : "conversation"}, by line`),
    el("figure", { class: "chart" }, riskChart(chat, width),
      el("figcaption", { class: "muted" },
        el("span", { class: "key dashes" }, "Alert threshold"),
        el("span", { class: "key stroke" }, "Marked line"),
        el("span", {}, "Risk is a rank, not a probability"))));
}

function evidenceSection({ evidence, line, urgent, explanation }, transcript, heading, note) {
  const signsAt = new Map();
  for (const [sign, at] of Object.entries(evidence).sort((a, b) => a[1] - b[1])) {
    signsAt.set(at, [...(signsAt.get(at) ?? []), sign]);
  }
  const rows = [...signsAt].filter(([at]) => transcript?.messages[at - 1])
    .map(([at, signs]) => transcript.row(transcript.messages[at - 1], signs));
  const revealAll = () => transcript.reveal(signsAt.keys());
  return el("section", { class: "lead" },
    el("div", { class: "heading" },
      el("h3", {}, "Evidence: ", heading),
      el("button", { class: "link screen-only", click: revealAll }, "Show these lines")),
    explanation && el("p", {}, explanation),
    el("p", { class: "muted" },
      `Passed the threshold at line ${thousands(line)}. `,
      urgent && el("strong", {}, `Urgent: a line reads as ${settings.urgent}. `),
      note),
    el("ol", { class: "messages" }, rows));
}

function leadSection(chat, lead, transcript) {
  const toward = lead.toward === null ? "the group" : personName(chat, lead.toward);
  return evidenceSection(lead, transcript,
    [personName(chat, lead.author), " shows warning signs toward ", toward],
    lead.mutual.length > 0 && mutualNote(lead.mutual));
}

function relaySection(chat, relay, transcript) {
  return evidenceSection(relay, transcript,
    ["lines passed on by ", personName(chat, relay.by)],
    [
      el("strong", {}, "Who wrote them is unknown."),
      ' Signs marked "passed on" were pasted, quoted or forwarded. ',
      relay.senders.length > 0 && ["The export gives the sender as ", isolated(relay.senders), ". "],
      "Whoever passed them on may need help, or may only be presenting their own words as another's.",
    ]);
}

function pagedTable(title, headings, items, cells) {
  const body = el("tbody");
  const pager = new Pager(body, perPage(ROWS_PER_PAGE),
    (item) => el("tr", {}, cells(item).map((cell) => el("td", {}, cell))));
  pager.show(items);
  return el("section", {},
    el("h3", {}, title),
    el("table", {}, el("thead", {}, el("tr", {}, headings.map((name) => el("th", {}, name)))), body),
    items.length > pager.size && pager.controls);
}

function lineLink(line, transcript) {
  return transcript
    ? el("button", { class: "link", "aria-label": `Go to line ${line}`, click: () => transcript.jump(line) }, thousands(line))
    : el("span", {}, thousands(line));
}

function contactSection(chat, transcript) {
  const reference = (line) => lineLink(line, transcript);
  return pagedTable("Contact details", ["Type", "Value", "Sent by", "Line"], chat.contacts,
    (contact) => [
      contact.platform ?? contact.type,
      contact.value
        ? el("bdi", { class: contact.value.length <= LONGEST_PHONE ? "unbroken" : null }, contact.value)
        : el("i", { class: "muted" }, chat.hasText ? "reading in doubt" : "not in this file"),
      [personName(chat, contact.author), contact.relayed && " (passed on)"],
      el("span", { class: "references" }, contact.lines.map(reference)),
    ]);
}

function withheldSections(chat) {
  return [
    chat.lines.length > 0 && pagedTable("Marked lines", ["Line", "Sent by", "Signs"], chat.lines,
      ({ line, author, signs, relayed }) => [
        thousands(line), personName(chat, author), el("span", { class: "badges" }, signBadges(signs, relayed)),
      ]),
    el("p", { class: "muted" }, "The text of this conversation is not in this file. Scan with ",
      el("code", {}, "--full"), " to include conversations without an alert."),
  ];
}

function chartWidth() {
  if (isPrinting) return PAPER_WIDTH;
  const style = getComputedStyle(byId("detail"));
  return byId("detail").clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
}

function evidenceSections(chat, transcript) {
  window.onresize = () => {
    byId("detail").querySelector(".chart:not(.lanes) svg")?.replaceWith(riskChart(chat, chartWidth()));
  };
  return [
    // A flat line would pass for an all-clear where the model could not judge.
    isScored(chat) && chartSection(chat, chartWidth()),
    chat.leads.map((lead) => leadSection(chat, lead, transcript)),
    chat.relays.map((relay) => relaySection(chat, relay, transcript)),
    chat.contacts.length > 0 && contactSection(chat, transcript),
  ];
}

/** Draws the open conversation, pair or account again. */
let redraw = () => {};

/** Gives the transcript, if the file holds the text. */
function showDetail(chat) {
  redraw = () => showDetail(chat);
  noteSharedNames(chat);
  const transcript = chat.hasText ? new Transcript(chat) : null;
  fill(byId("detail"),
    detailHeader(chat, transcript),
    evidenceSections(chat, transcript),
    transcript ? transcript.section() : withheldSections(chat),
    (transcript?.sources ?? new Sources(chat.sources, [])).section());
  return transcript;
}

/** The view on screen is put aside, and comes back with its page, search and veils as they were. */
let putAside = null;
const paper = matchMedia("print");
let isInDialog = false;

function updatePrinting() {
  const wanted = isInDialog || paper.matches;
  if (wanted === isPrinting) return;
  isPrinting = wanted;
  if (wanted) {
    putAside = { nodes: [...byId("detail").childNodes], top: scrollY };
    redraw();
  } else {
    fill(byId("detail"), putAside.nodes);
    scrollTo(0, putAside.top);
  }
}

paper.addEventListener("change", updatePrinting);
for (const type of ["beforeprint", "afterprint"]) {
  addEventListener(type, () => {
    isInDialog = type === "beforeprint";
    updatePrinting();
  });
}
