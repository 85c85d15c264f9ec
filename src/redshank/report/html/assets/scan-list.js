const CHATS_PER_PAGE = 50;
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
  const click = (event) => {
    selected = chat;
    showDetail(chat);
    focusDetail(event.currentTarget);
  };
  return el("li", {}, el("button", { click, "aria-current": chat === selected },
    el("strong", { class: "clip", title: chat.id }, el("bdi", {}, chat.id)),
    el("span", { class: "risk" }, chat.assessed || chat.alert ? riskText(chat.risk) : "–"),
    el("span", { class: "standing" }, standing(chat), el("span", { class: "muted clip" }, gist(chat)))));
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

function listChats() {
  const terms = searchable(byId("search").value).split(/\s+/).filter(Boolean);
  // A phone number is typed with brackets and dashes, and stored without.
  const found = (chat, term) => keywords(chat).includes(term)
    || (/^[\d()+.-]*\d[\d()+.-]*$/.test(term) && keywords(chat).includes(term.replace(/\D/g, "")));
  chatPager.show(chats.filter(FILTERS[byId("filter").value])
    .filter((chat) => terms.every((term) => found(chat, term))));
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
