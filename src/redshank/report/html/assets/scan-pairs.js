const accountsByKey = new Map(accounts.map((account) => [account.account ?? account.name, account]));

/** A pair in the shape of a conversation. `asOne` is its own result, if it was scanned as one chat. */
function asChat(overview, index) {
  const lineCounts = new Map(overview.chats.map(([id, count]) => [chatsById.get(id), count]));
  const own = [...lineCounts.keys()];
  // A group's alert may be somebody else's.
  const whole = own.filter((chat) => lineCounts.get(chat) === chat.messages);
  const keys = overview.people.map(([name, key]) => key ?? name);
  const pair = {
    assessed: own.every((chat) => chat.assessed), languages: [], mutual: [], leads: [], relays: [],
    ...overview, ...overview.asOne, keys, rank: index + 1, chats: own, lineCounts, whole,
    people: overview.people.map(([name, key, person], side) => {
      const account = !person && accountsByKey.get(keys[side]);
      return account ? [account.name, account.account] : [name, key];
    }),
    hasText: own.every((chat) => chat.hasText),
    oneSided: own.some((chat) => chat.oneSided),
    sources: [],
    names: () => [personName(pair, 0), " and ", personName(pair, 1)],
    title: () => el("h2", {}, pair.names()),
  };
  // An alert can rest on these two although, read as one chat, they raise none.
  pair.alert ||= overview.cited || whole.some((chat) => chat.alert);
  pair.urgent ||= whole.some((chat) => chat.urgent);
  pair.relayed ||= !overview.cited && whole.some((chat) => chat.relayed);
  noteSharedNames(pair);
  return pair;
}

const pairs = embedded("pair-overviews").map(asChat);
const pairPager = new Pager(byId("pairs"), CHATS_PER_PAGE, pairItem);
let selectedPair = pairs[0];

function pairItem(pair) {
  const click = (event) => {
    showPair(pair);
    focusDetail(event.currentTarget);
  };
  return el("li", {}, el("button", { click, "aria-current": pair === selectedPair },
    el("strong", {}, pair.names()),
    el("span", { class: "risk" }),
    el("span", { class: "standing" }, standing(pair),
      el("span", { class: "muted" }, `${counted(pair.messages, "message")} in ${counted(pair.chats.length, "chat")}`))));
}

function listPairs() {
  const query = searchable(byId("pair-search").value.trim());
  pairPager.show(pairs.filter((pair) => searchable(pair.people.flat().join("\n")).includes(query)
    || pair.chats.some((chat) => hasKeywords(chat, query) || hasPhrase(chat, query))));
}

function timelineLinks(account) {
  const key = account.account ?? account.name;
  const link = (pair) => el("button", { class: "link", click: () => openPair(pair) },
    "Timeline with ", personName(pair, 1 - pair.keys.indexOf(key)));
  const own = pairs.filter((pair) => pair.keys.includes(key));
  return own.length > 0 && el("p", { class: "references screen-only" }, own.slice(0, CITED_PER_PAGE).map(link));
}

function chatsSection(pair) {
  return pagedTable("Conversations", ["Conversation", "Lines", "On its own"], pair.chats, (chat) => [
    el("button", { class: "link", click: () => openChat(chat) }, keyed(chat.id)),
    pair.whole.includes(chat)
      ? `all ${thousands(chat.messages)}`
      : `${thousands(pair.lineCounts.get(chat))} that one addressed to the other, in a group`,
    pair.whole.includes(chat) && [standing(chat), chat.oneSided && " one side only"],
  ]);
}

function showPair(pair) {
  selectedPair = pair;
  redraw = () => showPair(pair);
  pair.chats.forEach(noteSharedNames);
  const timeline = pair.hasText ? new Timeline(pair) : null;
  const basis = pair.alert && !pair.asOne?.alert && el("p", { class: "notice" },
    "An alert on an account or a conversation rests on lines in this timeline.");
  fill(byId("detail"), detailHeader(pair, timeline), basis, timeline
    ? [
      timeline.lanesSection(chartWidth()), timeline.movesSection(), evidenceSections(pair, timeline),
      timeline.section(), chatsSection(pair), timeline.sources.section(),
    ]
    : [
      chatsSection(pair),
      el("p", { class: "muted" }, "The text of this timeline is not in this file. Scan with ",
        el("code", {}, "--full"), " to include pairs without an alert."),
    ]);
}

function openPair(pair) {
  selectedPair = pair;
  showList("pair");
  byId("pair-search").value = "";
  pairPager.show(pairs, pair.rank - 1);
  showPair(pair);
  focusDetail(byId("pairs").querySelector('[aria-current="true"]'));
}

byId("pair-ranking").append(pairPager.controls);
byId("pair-search").addEventListener("input", listPairs);
byId("pairs").addEventListener("keydown", moveInList);
byId("by-pair").addEventListener("click", () => openPair(selectedPair));
showAccounts();
