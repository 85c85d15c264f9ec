const TIMELINE_ROWS = 10;
const DAY = 86400000;

/** A row for each value, with a dot wherever it was mentioned. Null if nothing has a date. */
function drawTimeline(view, first, choose) {
  const dated = view.values.map(() => []);
  let [start, end] = [Infinity, -Infinity];
  for (const edge of view.edges) {
    for (const { day } of edge.excerpts.filter((excerpt) => excerpt.day)) {
      const time = Date.parse(day);
      dated[edge.value].push({ time, day, record: edge.record });
      [start, end] = [Math.min(start, time), Math.max(end, time)];
    }
  }
  const rows = [...dated.keys()].filter((index) => dated[index].length);
  if (!rows.length) return null;
  const shown = rows.slice(0, TIMELINE_ROWS);
  if (rows.includes(first) && !shown.includes(first)) shown.splice(-1, 1, first);

  const [left, right, bottom] = [235, WIDTH - 45, shown.length * 24 + 6];
  const x = (time) => left + (right - left) * (end > start ? (time - start) / (end - start) : 0.5);
  const days = (end - start) / DAY;
  const intervals = Math.min(4, days);
  const ticks = Array.from({ length: intervals + 1 }, (_, index) =>
    start + Math.round((index * days) / (intervals || 1)) * DAY);

  const row = (index, position) => {
    const value = view.values[index];
    const y = 15 + position * 24;
    const bins = new Map();
    for (const mention of dated[index].sort((a, b) => a.time - b.time)) {
      const bin = Math.round(x(mention.time) / 10);
      (bins.get(bin) ?? bins.set(bin, []).get(bin)).push(mention);
    }
    const dot = (mentions) => {
      const [from, to] = [mentions[0].day, mentions.at(-1).day];
      const records = [...new Set(mentions.map((mention) => mention.record))];
      const label = `${value.label}, ${from === to ? from : `${from} to ${to}`}`;
      const r = Math.min(9, 4 + Math.log2(records.length));
      return svg("circle",
        { cx: x(mentions[0].time), cy: y, r, ...pressable(label, () => choose({ value: index, records, label })) },
        svg("title", {}, `${label}: ${counted(records.length, "record")}`));
    };
    return svg("g", { class: value.weak ? "weak" : null },
      svg("line", { x1: left - 12, x2: right + 12, y1: y, y2: y, class: "axis" }),
      svg("text", { x: 0, y: y + 4 }, shortened(`${value.kind} ${value.label}`, 32)),
      [...bins.values()].map(dot));
  };
  const tick = (time) => [
    svg("line", { x1: x(time), x2: x(time), y1: 2, y2: bottom, class: "axis" }),
    svg("text", { x: x(time), y: bottom + 14, class: "tick", "text-anchor": "middle" },
      new Date(time).toISOString().slice(0, 10)),
  ];
  const figure = svg("svg", { viewBox: `0 0 ${WIDTH} ${bottom + 20}`, class: "timeline", role: "group" },
    ticks.map(tick), shown.map(row));
  return { figure, hidden: rows.length - shown.length };
}
