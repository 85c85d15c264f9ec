const CHATS_PER_PAGE = 50;
const SHORTEST_PHRASE = 3;
const utf8 = new TextEncoder();
const FILTERS = {
  All: () => true,
  Alerts: (chat) => chat.alert,
  Urgent: (chat) => chat.urgent,
  Relayed: (chat) => chat.relays.length > 0,
  "Not assessed": (chat) => !chat.assessed,
  "No alert": (chat) => chat.assessed && !chat.alert,
  "Stated minor": (chat) => chat.minor,
  Marked: (chat) => chat.lines.length > 0,
  Contacts: (chat) => chat.contacts.length > 0,
};

const chats = embedded("overviews").map((chat, index) => ({ ...chat, rank: index + 1 }));
const chatPager = new Pager(byId("chats"), CHATS_PER_PAGE, chatItem);
let selected = chats[0];
let foundByText = new Set();

function gist(chat) {
  const lead = chat.leads[0];
  if (lead) {
    return [el("bdi", {}, chat.people[lead.author][0]), `, from line ${thousands(lead.line)}`];
  }
  if (chat.relayed) return ["passed on by ", el("bdi", {}, chat.people[chat.relays[0].by][0])];
  return [counted(chat.messages, "message"), chat.lines.length > 0 && `, ${thousands(chat.lines.length)} marked`];
}

/** After a click in a list: marks the `button`, and brings the detail into view. */
function focusDetail(button) {
  for (const each of button.closest("ol").querySelectorAll("button")) each.ariaCurrent = each === button;
  const { top } = byId("detail").getBoundingClientRect();
  const below = top >= button.closest(".ranking").getBoundingClientRect().bottom;
  if (top < 0 || below) byId("detail").scrollIntoView();
  byId("detail").focus({ preventScroll: true });
}

function chatItem(chat) {
  const isByText = foundByText.has(chat);
  const click = (event) => {
    selected = chat;
    const transcript = showDetail(chat);
    focusDetail(event.currentTarget);
    if (isByText) transcript.find(byId("search").value);
  };
  return el("li", {}, el("button", { click, "aria-current": chat === selected },
    el("strong", {}, keyed(chat.id)),
    el("span", { class: "risk" }, chat.assessed || chat.alert ? riskText(chat.risk) : "–"),
    el("span", { class: "standing" }, standing(chat), el("span", { class: "muted" }, isByText ? "found in its messages" : gist(chat)))));
}

function keywords(chat) {
  chat.keywords ??= searchable([
    chat.id,
    chat.people,
    chat.relays.map(({ senders }) => senders),
    chat.sources.map(([file]) => file),
    chat.lines.map(({ signs }) => signs.map((sign) => [sign, signName(sign)])),
    chat.contacts.map(({ type, value }) => [type, value]),
  ].flat(Infinity).join("\n"));
  return chat.keywords;
}

function hasKeywords(chat, query) {
  // A phone number is typed with brackets and dashes, and stored without.
  return query.split(/\s+/).every((term) => !term || keywords(chat).includes(term)
    || (/^[\d()+.-]*\d[\d()+.-]*$/.test(term) && keywords(chat).includes(term.replace(/\D/g, ""))));
}

function hasPhrase(chat, phrase) {
  // One or two Latin letters are in every chat, but one Chinese letter is a word.
  if (!chat.hasText || utf8.encode(phrase).length < SHORTEST_PHRASE) return false;
  chat.text ??= searchable(embedded(`messages-${chat.rank}`)
    .flatMap(([, , , , pieces, , , rarer]) => [pieces, ...rarer?.earlier ?? []].map(plainText)).join("\n"));
  return chat.text.includes(phrase);
}

/** Those whose names, files, signs or contacts fit come before those found by their text. */
function listChats() {
  const query = searchable(byId("search").value.trim());
  const shown = chats.filter(FILTERS[byId("filter").value]);
  const named = new Set(shown.filter((chat) => hasKeywords(chat, query)));
  foundByText = new Set(shown.filter((chat) => !named.has(chat) && hasPhrase(chat, query)));
  chatPager.show([...named, ...foundByText]);
}

function moveInList(event) {
  const item = event.target.closest("li");
  const neighbour = { ArrowDown: item?.nextSibling, ArrowUp: item?.previousSibling }[event.key];
  if (!neighbour) return;
  event.preventDefault();
  neighbour.firstChild.focus();
}

fill(byId("filter"), Object.keys(FILTERS).map((name) => el("option", {}, name)));
byId("ranking").append(chatPager.controls);
byId("search").addEventListener("input", listChats);
byId("filter").addEventListener("change", listChats);
byId("chats").addEventListener("keydown", moveInList);
byId("detail").addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !(event.target.type === "search" && event.target.value)) byId("back")?.click();
});
listChats();
if (selected) showDetail(selected);
else fill(byId("detail"), el("p", { class: "muted" }, "No conversations were read."));
