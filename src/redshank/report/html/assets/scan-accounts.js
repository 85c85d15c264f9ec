const CITED_PER_PAGE = 20;
const LISTS = { account: "account-ranking", pair: "pair-ranking", conversation: "ranking" };
const ACCOUNT_FILTERS = {
  All: () => true,
  Alerts: (account) => account.alert,
  Urgent: (account) => account.urgent,
  Relayed: (account) => account.relayed,
  "Stated minor": (account) => account.minors > 0,
  "Not assessed": (account) => !account.assessed,
  Marked: (account) => account.evidence.length > 0,
};

const accounts = embedded("account-results").map((account, index) => ({ ...account, rank: index + 1 }));
const chatsById = new Map(chats.map((chat) => [chat.id, chat]));
const accountPager = new Pager(byId("accounts"), CHATS_PER_PAGE, accountItem);
let selectedAccount = accounts[0];

const reach = ({ approached, people }) =>
  `signs to ${thousands(approached)} of ${thousands(people)} ${people === 1 ? "person" : "people"}`;

function accountStanding(account) {
  if (account.alert || !(account.chat_alerts.length || account.pair_alerts.length)) return standing(account);
  return el("span", { class: "badges" }, el("span", { class: "badge warn" }, "Chat alert"));
}

function accountItem(account) {
  const click = (event) => {
    showAccount(account);
    focusDetail(event.currentTarget);
  };
  return el("li", {}, el("button", { click, "aria-current": account === selectedAccount },
    el("span", {}, el("strong", {}, el("bdi", {}, account.name)),
      account.account && el("span", { class: "muted own-line" }, keyed(account.account))),
    el("span", { class: "risk" }, account.assessed || account.alert ? riskText(account.risk) : "–"),
    el("span", { class: "standing" }, accountStanding(account), el("span", { class: "muted" }, reach(account)))));
}

function listAccounts() {
  const terms = searchable(byId("account-search").value).split(/\s+/).filter(Boolean);
  const words = (account) => account.keywords ??= searchable([
    account.name, account.account, account.accounts, account.evidence.map(([id, , sign]) => [id, sign, signName(sign)]),
  ].flat(Infinity).join("\n"));
  accountPager.show(accounts.filter(ACCOUNT_FILTERS[byId("account-filter").value])
    .filter((account) => terms.every((term) => words(account).includes(term))));
}

function showList(kind) {
  for (const [each, id] of Object.entries(LISTS)) {
    byId(id).hidden = each !== kind;
    byId(`by-${each}`).ariaPressed = each === kind;
  }
}

function openChat(chat, line) {
  selected = chat;
  showList("conversation");
  foundByText.clear();
  byId("search").value = "";
  byId("filter").value = "All";
  chatPager.show(chats, chat.rank - 1);
  const transcript = showDetail(chat);
  focusDetail(byId("chats").querySelector('[aria-current="true"]'));
  if (line) transcript?.jump(line);
}

/** One conversation's share of an account's evidence, with the line before and after each sign. */
function citedSection([id, evidence]) {
  const chat = chatsById.get(id);
  const signsAt = new Map();
  for (const [, line, sign] of evidence) signsAt.set(line, [...(signsAt.get(line) ?? []), sign]);
  const section = el("section", { class: "lead" });
  noteSharedNames(chat);
  let rows = [...signsAt].sort(([a], [b]) => a - b).map(([line, signs]) => el("li", { class: "message" },
    el("span", { class: "number" }, thousands(line)), el("span", { class: "who muted" }, "text not in this file"),
    el("div", { class: "body" }, signBadges(signs, chat.lines.find((one) => one.line === line)?.relayed))));
  let reveal = null;
  let sources = new Sources(chat.sources, []);
  if (chat.hasText) {
    const transcript = new Transcript(chat, section);
    sources = transcript.sources;
    transcript.jump = (line) => openChat(chat, line);
    const near = new Set([...signsAt.keys()].flatMap((line) => [line - 1, line, line + 1]));
    rows = [...near].sort((a, b) => a - b).filter((line) => transcript.messages[line - 1])
      .map((line) => transcript.row(transcript.messages[line - 1], signsAt.get(line)));
    reveal = el("button", { class: "link screen-only", click: () => transcript.reveal(near) }, "Show these lines");
  }
  return fill(section,
    el("div", { class: "heading" },
      el("h3", {}, keyed(chat.id), " ", (chat.alert || !chat.assessed) && standing(chat)),
      reveal,
      el("button", { class: "link screen-only", click: () => openChat(chat) }, "Open the conversation")),
    chat.oneSided && oneSideNote(chat),
    el("ol", { class: "messages" }, rows),
    isPrinting && sources.lines());
}

function accountHeader(account) {
  const facts = [
    !isPrinting && `Rank ${thousands(account.rank)}`,
    (account.assessed || account.alert) && `Risk ${riskText(account.risk)}`,
    `${counted(account.messages, "message")} in ${counted(account.conversations, "conversation")}`,
    reach(account),
  ];
  return el("header", {},
    backButton(),
    el("div", { class: "heading" }, el("h2", { class: "text" }, account.name),
      account.account && keyed(account.account, { class: "muted" }), accountStanding(account), printButton()),
    el("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    account.accounts.length > 0 && el("p", { id: "joined" },
      `The people file joins ${counted(account.accounts.length, "account")}`,
      account.accounts[0] === null ? "." : [": ", isolated(account.accounts)]),
    timelineLinks(account),
    account.explanation && el("p", { class: "notice warn", id: "why" }, account.explanation),
    account.relayed && el("p", {}, el("strong", {}, "This names no suspect."),
      " Whoever passed the lines on may need help, or may only be presenting their own words as another's."),
    account.minors > 0 && el("p", {}, `Of those people, ${thousands(account.minors)} gave an age `,
      el("strong", {}, "under 18 (unverified)"), "."),
    !account.alert && el("p", { class: "notice" }, account.chat_alerts.length
      ? `${counted(account.chat_alerts.length, "conversation")} alerted alone, but no pattern runs across them.`
      : account.pair_alerts.length ? "A timeline alerts, but this is one of many people that they write to."
      : "No alert was raised. That does not mean that the account is safe."),
    !account.assessed && el("p", { class: "notice warn" }, el("strong", {}, "Not fully assessed"),
      ": the model cannot judge some of this account's conversations."));
}

function showAccount(account) {
  selectedAccount = account;
  redraw = () => showAccount(account);
  const cited = new Map();
  for (const one of account.evidence) cited.set(one[0], [...(cited.get(one[0]) ?? []), one]);
  const list = el("div", { class: "cited" });
  const pager = new Pager(list, perPage(CITED_PER_PAGE), citedSection);
  pager.show([...cited]);
  fill(byId("detail"), accountHeader(account), cited.size > pager.size && pager.controls, list);
}

function showAccounts() {
  showList("account");
  if (selectedAccount) showAccount(selectedAccount);
  else fill(byId("detail"), el("p", { class: "muted" }, "No author has a key of their own."));
}

fill(byId("account-filter"), Object.keys(ACCOUNT_FILTERS).map((name) => el("option", {}, name)));
byId("account-ranking").append(accountPager.controls);
byId("account-search").addEventListener("input", listAccounts);
byId("account-filter").addEventListener("change", listAccounts);
byId("accounts").addEventListener("keydown", moveInList);
byId("by-account").addEventListener("click", showAccounts);
byId("by-conversation").addEventListener("click", () => selected && openChat(selected));
listAccounts();
