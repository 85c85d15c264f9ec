const MESSAGES_PER_PAGE = 200;
const LONG_NAMES = 44;

/** While this is set, views are drawn for paper: all their rows, with no veil. */
let isPrinting = false;
const perPage = (rows) => (isPrinting ? Infinity : rows);
const signName = (sign) => sign.replaceAll("_", " ");
const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function signBadges(signs, relayed = [], rules = {}) {
  return signs.map((sign) => {
    const isRelayed = relayed.includes(sign);
    const who = isRelayed ? "Whoever wrote the words" : "The author";
    const meaning = Object.hasOwn(settings.signs, sign) ? `${who} ${settings.signs[sign]}` : null;
    return el("span", { class: "badge warn", title: meaning }, signName(sign), isRelayed && " (passed on)",
      Object.hasOwn(rules, sign) && ` (rule: ${rules[sign]})`);
  });
}

/** A name as the eye takes it. */
const looks = (name) => searchable(name).replace(/[\p{Cf}\s]/gu, "");
const spelledOut = (name) => name.replace(/\p{Cf}|^ | $| (?= )|(?! )\s/gu,
  (char) => `\\u${char.codePointAt(0).toString(16).padStart(4, "0")}`);

function noteSharedNames(chat) {
  const names = chat.people.map(([name]) => looks(name)).sort();
  chat.sharedNames = new Set(names.filter((name, index) => name === names[index - 1]));
}

/** Each part is isolated, so that a right-to-left one cannot take its neighbours along. */
function personName(chat, position) {
  const [name, key, person] = chat.people[position];
  const title = key ? `${name} (${key})` : name;
  const own = chat.sharedNames.has(looks(name))
    ? [el("bdi", { title }, spelledOut(name)), key && [" (", keyed(spelledOut(key)), ")"]]
    : el("bdi", { title }, name);
  return person && person !== name
    ? [el("bdi", {}, person), el("span", { class: "to" }, " as ", own)]
    : own;
}

const isolated = (names) => names.map((name, index) => [index > 0 && ", ", keyed(name)]);
const plainText = (pieces) => pieces.map((piece) => (typeof piece === "string" ? piece : piece[0])).join("");

/** A conversation's messages, and its gaps by the line before them. */
function readChat(chat) {
  const origins = embedded(`origins-${chat.rank}`);
  const messages = embedded(`messages-${chat.rank}`).map(([author, to, time, id, pieces, origin, row, rarer], index) => (
    { line: index + 1, author, to, time, id, pieces, origin: origins[origin], row, earlier: [], ...rarer }));
  const gaps = embedded(`gaps-${chat.rank}`).map(([line, author, time, kind, count, origin, row]) => (
    { line, author, time, kind, count, origin: origins[origin], row }));
  return { messages, gaps };
}

function textPiece(piece) {
  if (typeof piece === "string") return piece;
  const [text, type, value] = piece;
  if (type === "redacted") return el("mark", { class: "redacted" }, text);
  return [
    el("mark", { title: `${type}: ${value ?? "reading in doubt"}` }, text),
    value && value !== text && el("bdi", { class: "decoded" }, `→\u00a0${value}`),
  ];
}

/** One conversation's messages. Marked text enters the document only once it is asked for. */
class Transcript {
  /** `root` holds all of this conversation's rows, and none of another's. */
  constructor(chat, root = byId("detail"), { messages, gaps } = readChat(chat)) {
    Object.assign(this, { chat, root, messages });
    this.signs = new Map(chat.lines.map(({ line, signs }) => [line, signs]));
    this.relayed = new Map(chat.lines.map(({ line, relayed }) => [line, relayed]));
    this.rules = new Map(chat.lines.map(({ line, rules }) => [line, rules]));
    this.subjects = new Set(chat.leads.map((lead) => lead.author));
    this.revealed = new Set();
    this.gapsAfter = new Map();
    for (const gap of gaps) {
      if (!this.gapsAfter.has(gap.line)) this.gapsAfter.set(gap.line, []);
      this.gapsAfter.get(gap.line).push(gap);
    }
    this.sources = new Sources(chat.sources, [...messages, ...gaps]);
    this.list = el("ol", { class: "messages" });
    this.pager = new Pager(this.list, perPage(MESSAGES_PER_PAGE), (message) => this.rowWithGaps(message));
    this.query = el("input", {
      type: "search", placeholder: "Find in messages", "aria-label": "Find in messages",
      autocomplete: "off", spellcheck: "false", input: () => this.filter(),
    });
    this.markedOnly = el("input", { type: "checkbox", change: () => this.filter() });
    this.deletedOnly = el("input", { type: "checkbox", change: () => this.filter() });
    this.deleted = messages.filter(({ deleted }) => deleted).length;
    this.filter();
  }

  /** The first and last day, where the messages have times. */
  period() {
    const days = this.messages.map(({ time }) => time?.match(/^\d{4}-\d\d-\d\d/)?.[0]);
    const known = [...new Set(days.filter(Boolean))].sort();
    return known.length > 1 ? `${known[0]} to ${known.at(-1)}` : known[0];
  }

  section() {
    const goTo = el("input", {
      type: "number", min: 1, max: this.messages.length, placeholder: "Go to line",
      "aria-label": "Go to line", keyup: (event) => event.key === "Enter" && this.jump(+goTo.value),
    });
    this.onward = el("button", { class: "link screen-only", click: () => {
      this.jump(this.pager.items[this.pager.start + MESSAGES_PER_PAGE].line, true);
    } }, "Continue on the next page");
    const section = el("section", { id: "transcript" },
      el("div", { class: "heading" }, el("h3", {}, "Messages"), this.signs.size > 0 && [
        el("button", { class: "link screen-only", click: () => this.reveal(this.signs.keys()) },
          "Show all marked text"),
        el("button", { class: "link screen-only", click: () => this.veilAgain() }, "Veil again"),
      ]),
      el("div", { class: "tools screen-only" },
        this.query, goTo, el("label", {}, this.markedOnly, " Marked lines only"),
        this.deleted > 0 && el("label", {}, this.deletedOnly, " Deleted only")),
      this.pager.controls, this.list, this.onward);
    const showOnward = () => { this.onward.hidden = this.pager.next.ariaDisabled === "true"; };
    new MutationObserver(showOnward).observe(this.list, { childList: true });
    showOnward();
    return section;
  }

  filter() {
    const query = searchable(this.query.value.trim());
    const matches = (message) => {
      message.searchable ??= searchable([message.pieces, ...message.earlier].map(plainText).join("\n"));
      return message.searchable.includes(query);
    };
    this.narrowed = query || this.markedOnly.checked || this.deletedOnly.checked;
    this.pager.show(this.messages.filter((message) => (!this.deletedOnly.checked || message.deleted) &&
      (!this.markedOnly.checked || this.signs.has(message.line)) && (!query || matches(message))));
  }

  find(phrase) {
    this.query.value = phrase;
    this.filter();
  }

  jump(line, keepFilter = false) {
    if (!this.messages[line - 1]) return;
    if (!keepFilter) {
      this.query.value = "";
      this.markedOnly.checked = this.deletedOnly.checked = false;
      this.filter();
    }
    this.pager.show(this.pager.items, this.pager.items.indexOf(this.messages[line - 1]));
    const row = this.list.querySelector(`[data-line="${line}"]`);
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "center" });
  }

  /** Gaps go with the message after them, which may be their caption. */
  rowWithGaps(message) {
    const gaps = (line) => !this.narrowed && this.gapsAfter.get(line)?.map((gap) => this.gap(gap));
    return [
      gaps(message.line - 1), this.row(message), message.line === this.messages.length && gaps(message.line),
    ];
  }

  gap(gap) {
    const { author, kind, count } = gap;
    return el("li", { class: "message gap" },
      el("span", { class: "number" }),
      el("span", { class: "who" }, author !== null && this.who(gap)),
      el("div", { class: "body" },
        el("span", { class: "badge" }, count > 1 ? `${kind} × ${thousands(count)}` : kind),
        el("span", { class: "muted" }, "not assessed")),
      el("span", { class: "aside" }, this.whenAndWhere(gap)));
  }

  who({ author, to = null }) {
    return [personName(this.chat, author), to !== null && el("span", { class: "to" }, " to ", personName(this.chat, to))];
  }

  whenAndWhere(message) {
    return [timeOf(message), this.sources.reference(message)];
  }

  /** A message. As `evidence` it shows those signs alone, and links to its place in the chat. */
  row(message, evidence = null) {
    const { line, author, id, earlier, passedOn, sender, deleted } = message;
    const signs = evidence ?? this.signs.get(line) ?? [];
    const isAlert = line === this.chat.alertLine;
    const who = el("span", { class: `who${this.subjects.has(author) ? " subject" : ""}` }, this.who(message));
    const isLong = who.textContent.length > LONG_NAMES;
    const kind = `message${isLong ? " stacked" : ""}${signs.length ? " marked" : ""}${isAlert ? " alert-point" : ""}`;
    return el("li", { class: kind, "data-line": line, tabindex: -1 },
      el("span", { class: "number", title: id && `Message id ${id}` }, thousands(line)),
      who,
      el("div", { class: "body" },
        signs.length && !isPrinting && !this.revealed.has(line) ? this.veil(line) : this.text(line),
        deleted && el("span", { class: "badge deleted", title: "The source still held its text" }, "Deleted"),
        passedOn && el("span", { class: "badge", title: "As the export claims" },
          passedOn, sender && [" from ", el("bdi", {}, sender)]),
        earlier.length > 0 && el("span", { class: "badge" }, "Edited"),
        signBadges(signs, this.relayed.get(line), this.rules.get(line)),
        isAlert && el("span", { class: "badge urgent" }, "alert raised")),
      el("span", { class: "aside" }, this.whenAndWhere(message), (evidence || this.narrowed)
        && el("button", { class: "link screen-only", click: () => this.jump(line) }, "In context")));
  }

  text(line) {
    const { pieces, earlier } = this.messages[line - 1];
    return el("span", { class: "text", dir: "auto" },
      pieces.length ? pieces.map(textPiece) : el("i", { class: "muted" }, "no text"),
      earlier.map((wording) => el("span", { class: "earlier" },
        el("i", { class: "muted" }, "Before the edit: "), el("bdi", {}, wording.map(textPiece)))));
  }

  veil(line) {
    const click = (event) => {
      const body = event.target.parentNode;
      this.reveal([line]);
      body.firstChild.tabIndex = -1;
      body.firstChild.focus({ preventScroll: true });
    };
    return el("button", { class: "veil", click, "aria-label": `Show marked text of line ${line}` },
      "Show marked text");
  }

  reveal(lines) {
    for (const line of lines) this.revealed.add(line);
    for (const veil of this.root.querySelectorAll(".veil")) {
      const line = +veil.closest(".message").dataset.line;
      if (this.revealed.has(line)) veil.replaceWith(this.text(line));
    }
  }

  veilAgain() {
    this.revealed.clear();
    for (const text of this.root.querySelectorAll(".marked .text")) {
      text.replaceWith(this.veil(+text.closest(".message").dataset.line));
    }
  }
}
