const LANE_HEIGHT = 46;

/** A pair's lines, gathered from their conversations. `pair` gets their signs and contacts. */
function readPair(pair) {
  const parts = pair.chats.map((chat) => ({ chat, ...readChat(chat), places: new Map(), sides: new Map() }));
  const numbers = embedded(`timeline-${pair.rank}`);
  const messages = [];
  for (let at = 0; at < numbers.length; at += 3) {
    const { chat, messages: own, places, sides } = parts[numbers[at]];
    const message = own[numbers[at + 1] - 1];
    places.set(message.line, messages.length + 1);
    sides.set(message.author, numbers[at + 2]);
    const moment = momentOf(message.time);
    messages.push(Object.assign(message, {
      chat, moment, account: message.author, author: numbers[at + 2], ownLine: message.line, line: messages.length + 1,
    }));
  }
  const placed = ({ places }, lines) => lines.map((line) => places.get(line)).filter(Boolean);
  const marks = parts.flatMap((part) => part.chat.lines.flatMap((mark) => placed(part, [mark.line])
    .map((line) => ({ ...mark, line, author: messages[line - 1].author }))));
  // A line keeps its own conversation's signs, and may show more among its new neighbours.
  const byLine = new Map();
  for (const mark of [...marks, ...pair.asOne?.lines ?? []]) {
    const known = byLine.get(mark.line) ?? mark;
    byLine.set(mark.line, { ...known, signs: [...new Set([...known.signs, ...mark.signs])] });
  }
  pair.lines = [...byLine.values()].sort((a, b) => a.line - b.line);
  pair.contacts = parts.flatMap((part) => part.chat.contacts
    .map((contact) => ({ ...contact, author: part.sides.get(contact.author), lines: placed(part, contact.lines) }))
    .filter(({ lines }) => lines.length)).sort((a, b) => a.lines[0] - b.lines[0]);
  const timed = messages.filter(({ moment }) => !Number.isNaN(moment));
  // A group's photos are for nobody in particular.
  const gaps = parts.filter((part) => pair.whole.includes(part.chat)).flatMap((part) =>
    part.gaps.map((gap) => ({ ...gap, chat: part.chat, account: gap.author, line: lineBefore(gap, part.places, timed) })));
  pair.gaps = gaps.reduce((sum, { count }) => sum + count, 0);
  return { messages, gaps: gaps.sort((a, b) => a.line - b.line || momentOf(a.time) - momentOf(b.time) || 0) };
}

/** A gap goes by its time, but stays between its neighbours in its own conversation. */
function lineBefore(gap, places, timed) {
  const moment = momentOf(gap.time);
  let [low, high] = [0, timed.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timed[middle].moment <= moment) low = middle + 1;
    else high = middle;
  }
  const next = places.get(gap.line + 1) ?? Infinity;
  return Math.min(Math.max(timed[low - 1]?.line ?? 0, places.get(gap.line) ?? 0), next - 1);
}

const appOf = ({ origin, chat }) => origin.app ?? chat.id;

/** Both people's messages in time order. Its lines are numbered anew. */
class Timeline extends Transcript {
  constructor(pair) {
    super(pair, byId("detail"), readPair(pair));
  }

  /** The message before `message`, if that was in another app or conversation. */
  movedFrom(message) {
    const before = this.messages[message.line - 2];
    return before && (before.chat !== message.chat || appOf(before) !== appOf(message)) && before;
  }

  who({ chat, account }) {
    return personName(chat, account);
  }

  rowWithGaps(message) {
    const before = !this.narrowed && this.movedFrom(message);
    const [gaps, ...rest] = super.rowWithGaps(message);
    if (!before) return [gaps, rest];
    const [from, to] = [before, message].map((each) => el("bdi", {}, appOf(each)));
    const move = el("li", { class: "move" },
      el("strong", {}, appOf(before) === appOf(message) ? ["Moves to another conversation in ", to] : ["Moves from ", from, " to ", to]),
      (before.origin.doubt || message.origin.doubt) && el("em", { class: "doubt" }, " order uncertain"), " · ",
      el("button", { class: "link", click: () => openChat(message.chat, message.ownLine) }, keyed(message.chat.id)));
    const theirs = (this.gapsAfter.get(before.line) ?? []).findIndex((gap) => gap.chat === message.chat);
    return theirs < 0 ? [gaps, move, rest] : [gaps.slice(0, theirs), move, gaps.slice(theirs), rest];
  }

  movesSection() {
    const moves = this.messages.filter((message) => {
      const before = this.movedFrom(message);
      return before && appOf(before) !== appOf(message);
    });
    return moves.length > 0 && pagedTable("Moves to another app", ["Line", "Time", "From", "To", "First to write"], moves,
      (message) => [
        lineLink(message.line, this), timeOf(message), el("bdi", {}, appOf(this.movedFrom(message))),
        el("bdi", {}, appOf(message)), this.who(message),
      ]);
  }

  /** A lane for each app on one time axis, with a tick for each message and a dot for each sign. */
  lanesSection(width) {
    const timed = this.messages.filter(({ moment }) => !Number.isNaN(moment));
    if (!timed.length) return null;
    const lanes = new Map([...new Set(timed.map(appOf))].map((app, index) => [app, LANE_HEIGHT * index + 30]));
    const [first, last, left, right] = [timed[0], timed.at(-1), 8, width - 8];
    const x = ({ moment }) => Math.round(left + (right - left) * (moment - first.moment) / (last.moment - first.moment || 1));
    const y = (message) => lanes.get(appOf(message));
    const path = (kind, pieces) => svg("path", { class: kind, d: [...new Set(pieces)].join("") });
    const ticks = (isDoubted) => timed.filter(({ origin }) => Boolean(origin.doubt) === isDoubted)
      .map((message) => `M${x(message)} ${y(message) - 7}v14`);
    const moves = timed.flatMap((message, at) => (at && y(timed[at - 1]) !== y(message)
      ? `M${x(timed[at - 1])} ${y(timed[at - 1])}L${x(message)} ${y(message)}` : []));
    const marked = timed.filter(({ line }) => this.signs.has(line));
    const dots = new Map(marked.toReversed().map((message) => [`${x(message)} ${y(message)}`, message]));
    const height = LANE_HEIGHT * lanes.size + 14;
    return el("section", {}, el("h3", {}, "Apps over time"),
      el("figure", { class: "chart lanes" },
        svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Messages in ${counted(lanes.size, "app")} over time` },
          path("axis", [...lanes.values()].map((at) => `M${left} ${at}H${right}`)),
          path("moves", moves), path("sent", ticks(false)), path("sent doubted", ticks(true)),
          [...lanes].map(([app, at]) => svg("text", { class: "app", x: left, y: at - 13 }, `\u2068${app}\u2069`)),
          [...dots.values()].map((message) => svg("circle",
            { class: "sign", cx: x(message), cy: y(message), r: 4.5, click: () => this.jump(message.line) },
            svg("title", {}, `Line ${message.line}: ${this.signs.get(message.line).map(signName).join(", ")}`))),
          svg("text", { x: left, y: height - 3 }, clockTime(first.time)),
          svg("text", { x: right, y: height - 3, "text-anchor": "end" }, clockTime(last.time))),
        el("figcaption", { class: "muted" },
          el("span", { class: "key sent" }, "Message"), el("span", { class: "key doubted" }, "Uncertain time"),
          el("span", { class: "key sign" }, "Marked line"), el("span", { class: "key moves" }, "Move"),
          timed.length < this.messages.length
            && el("span", {}, `Not drawn: ${counted(this.messages.length - timed.length, "line")} with no time`))));
  }
}
