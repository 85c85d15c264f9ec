const WIDTH = 880;
const MAX_NODES = 70;
const BUNDLE_ABOVE = 30;

const shortened = (text, most) => {
  const letters = [...text];
  // Ids and addresses often differ only at their ends.
  const half = Math.floor((most - 1) / 2);
  return letters.length > most ? [...letters.slice(0, half), "…", ...letters.slice(-half)].join("") : text;
};

/** Attributes that make part of a drawing work as a button, for mouse and keyboard. */
function pressable(label, action) {
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  };
  return { role: "button", tabindex: 0, "aria-label": label, click: action, keydown };
}

/** In a large group, records that carry the same contacts are one node, and texts are left out. */
function graphNodes(view) {
  const isLargeGroup = view.kind === "group" && view.records.length > BUNDLE_ABOVE;
  const values = view.values
    .filter((value) => !(isLargeGroup && value.weak))
    .map((value, index) => ({ value, index, links: [] }));
  const carried = view.records.map(() => []);
  for (const edge of view.edges) if (values[edge.value]) carried[edge.record].push(edge.value);
  const bundles = new Map();
  view.records.forEach((record, index) => {
    const key = view.records.length > BUNDLE_ABOVE ? `${record.kind} ${carried[index]}` : index;
    if (!bundles.has(key)) {
      const bundle = { record, members: [], links: carried[index].map((at) => values[at]) };
      for (const node of bundle.links) node.links.push(bundle);
      bundles.set(key, bundle);
    }
    bundles.get(key).members.push(index);
  });
  return { values, count: values.length + bundles.size };
}

/** The nodes nearest to `start`. Each record brings a value along, so that none hangs loose. */
function neighbourhood(start) {
  const reached = new Set([start]);
  const size = (node) => node.members?.length ?? node.links.length;
  for (const node of reached) {
    for (const next of [...node.links].sort((a, b) => size(b) - size(a))) {
      if (reached.size >= MAX_NODES) return [...reached];
      reached.add(next);
      const onward = next.links.find((other) => other.value && !reached.has(other));
      if (onward) reached.add(onward);
    }
  }
  return [...reached];
}

/** Stress layout: distance on the page follows distance in the graph. It is deterministic. */
function layOut(nodes, height) {
  const distances = nodes.map((start) => {
    const steps = new Map([[start, 0]]);
    for (const [node, step] of steps) {
      for (const next of node.drawn) if (!steps.has(next)) steps.set(next, step + 1);
    }
    return steps;
  });
  nodes.forEach((node, index) => {
    const ring = distances[0].get(node);
    Object.assign(node, { x: ring * Math.cos(index * 2.4), y: ring * Math.sin(index * 2.4) });
  });
  for (let round = 0; round < 120; round++) {
    const pace = 30 * 0.94 ** round;
    nodes.forEach((a, index) => {
      for (const b of nodes.slice(0, index)) {
        const wanted = distances[index].get(b);
        const apart = Math.hypot(a.x - b.x, a.y - b.y) || 0.01;
        const pull = (Math.min(1, pace / wanted ** 2) * (apart - wanted)) / (2 * apart);
        const [dx, dy] = [(a.x - b.x) * pull, (a.y - b.y) * pull];
        [a.x, a.y, b.x, b.y] = [a.x - dx, a.y - dy, b.x + dx, b.y + dy];
      }
    });
  }
  fit(nodes, height);
  separate(nodes, height);
}

const radius = (node) => (node.members?.length > 1 ? 7 + 3 * String(node.members.length).length : 7);

function separate(nodes, height) {
  for (let round = 0; round < 40; round++) {
    nodes.forEach((a, index) => {
      for (const b of nodes.slice(0, index)) {
        const apart = Math.hypot(a.x - b.x, a.y - b.y) || 0.01;
        const room = radius(a) + radius(b) + (a.value || b.value ? 40 : 14);
        const push = Math.max(0, room - apart) / (2 * apart);
        const [dx, dy] = [(a.x - b.x) * push, (a.y - b.y) * push];
        [a.x, a.y, b.x, b.y] = [a.x + dx, a.y + dy, b.x - dx, b.y - dy];
      }
      a.x = Math.min(Math.max(a.x, 60), WIDTH - 60);
      a.y = Math.min(Math.max(a.y, 32), height - 32);
    });
  }
}

/** Puts each caption in the first free place around its node. A record's may find none. */
function captioner(nodes) {
  const taken = nodes.map((node) => ({ x: node.x, y: node.y, w: radius(node), h: radius(node) }));
  return (node, text) => {
    const [w, h, r] = [text.length * (node.value ? 4 : 3.4), 6, radius(node) + 8];
    const up = node.value ? -1 : 1;
    const offsets = [[0, up * r], [0, -up * r], [w + r - 4, 0], [4 - w - r, 0], [0, up * (r + 13)], [0, -up * (r + 13)]];
    const places = offsets.map(([dx, dy]) => ({ x: node.x + dx, y: node.y + dy, w, h }));
    const isFree = (a) => a.x > w && a.x < WIDTH - w &&
      taken.every((b) => Math.abs(a.x - b.x) >= a.w + b.w || Math.abs(a.y - b.y) >= a.h + b.h);
    const place = places.find(isFree) ?? (node.value && places[0]);
    if (!place) return null;
    taken.push(place);
    return svg("text", { x: place.x, y: place.y + 4, "text-anchor": "middle" }, text);
  };
}

/** Turn the longest direction to lie across the page, then fill the frame. */
function fit(nodes, height) {
  const mean = (of) => nodes.reduce((sum, node) => sum + of(node), 0) / nodes.length;
  const [midX, midY] = [mean((node) => node.x), mean((node) => node.y)];
  const spread = mean((node) => (node.x - midX) ** 2 - (node.y - midY) ** 2);
  const angle = Math.atan2(2 * mean((node) => (node.x - midX) * (node.y - midY)), spread) / 2;
  for (const node of nodes) {
    const [x, y] = [node.x - midX, node.y - midY];
    node.x = x * Math.cos(angle) + y * Math.sin(angle);
    node.y = y * Math.cos(angle) - x * Math.sin(angle);
  }
  for (const [axis, size, margin] of [["x", WIDTH, 95], ["y", height, 42]]) {
    const places = nodes.map((node) => node[axis]);
    const [low, high] = [Math.min(...places), Math.max(...places)];
    const scale = Math.min((size - 2 * margin) / (high - low || 1), 220);
    for (const node of nodes) node[axis] = size / 2 + (node[axis] - (low + high) / 2) * scale;
  }
}

/** `choose` gets {value, records, label}: what the evidence list should be narrowed to. */
function drawGraph(view, centre, choose) {
  const { values, count } = graphNodes(view);
  const nodes = neighbourhood(values[centre] ?? values[0]);
  const shown = new Set(nodes);
  for (const node of nodes) node.drawn = node.links.filter((other) => shown.has(other));
  const height = nodes.length <= 3 ? 110 : Math.min(620, 170 + nodes.length * 12);
  layOut(nodes, height);

  const figure = svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, class: "graph", role: "group" });
  const part = (classes, choice, ...children) => {
    const group = svg("g", { class: classes, ...pressable(choice.label, () => {
      figure.querySelector(".chosen")?.classList.remove("chosen");
      group.classList.add("chosen");
      choose(choice);
    }) }, svg("title", {}, choice.label), children);
    return group;
  };
  const name = (node) => {
    if (node.value) return `${node.value.kind} ${node.value.label}`;
    const noun = node.record.kind === "author" ? "chat author" : "document";
    return node.members.length > 1 ? counted(node.members.length, noun) : node.record.id;
  };
  const edge = (from, to) => {
    const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
    const choice = { value: to.index, records: from.members, label: `${name(from)} and ${name(to)}` };
    return part(`edge${to.value.weak ? " weak" : ""}`, choice,
      svg("line", { ...ends, class: "reach" }), svg("line", { ...ends, class: "line" }));
  };
  const caption = captioner(nodes);
  const recordNode = (node) => {
    const { x, y, members, record } = node;
    const group = view.kind === "text" && record.group ? ` (group ${record.group})` : "";
    return part(`node ${record.kind}`, { records: members, label: name(node) },
      svg("circle", { cx: x, cy: y, r: radius(node), class: "shape" }),
      members.length > 1
        ? svg("text", { x, y: y + 4, class: "count", "text-anchor": "middle" }, String(members.length))
        : caption(node, shortened(record.id, 22) + group));
  };
  const valueNode = (node) => {
    const { kind, label, weak, seed } = node.value;
    const text = kind === "phone" || kind === "email" ? label : `${kind} ${label}`;
    return part(`node value${weak ? " weak" : ""}`, { value: node.index, label: name(node) },
      svg("rect", { x: node.x - 7, y: node.y - 7, width: 14, height: 14, rx: 2, class: "shape" }),
      caption(node, shortened(text, 28) + (seed ? " (seed)" : "")));
  };
  const records = nodes.filter((node) => node.record);
  const squares = nodes.filter((node) => node.value).map(valueNode);
  fill(figure,
    records.map((node) => node.drawn.map((value) => edge(node, value))),
    records.map(recordNode),
    squares);
  return { figure, hidden: count - nodes.length, hasTexts: nodes.some((node) => node.value?.weak) };
}
