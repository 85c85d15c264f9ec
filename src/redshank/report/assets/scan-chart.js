const settings = embedded("settings");

/** Rounded down, so that a risk just under the threshold never reads as the threshold. */
const riskText = (risk) => (Math.floor(risk * 100 + 1e-9) / 100).toFixed(2);

/** Round line numbers, about `wanted` of them, from 1 to `last`. */
function lineTicks(last, wanted) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, last / wanted)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => last / size <= wanted);
  const ticks = new Set([1]);
  for (let line = step; line <= last; line += step) ticks.add(line);
  return [...ticks];
}

/** Risk by line, with the threshold, the marked lines and the point of the alert. */
function riskChart(chat, width) {
  const [height, left, right, top, bottom] = [180, 30, width - 16, 8, 148];
  const last = Math.max(chat.messages, 1);
  const x = (line) => left + ((right - left) * line) / last;
  const y = (risk) => bottom - (bottom - top) * risk;
  const rule = (kind, risk) =>
    svg("line", { class: kind, x1: left, x2: right, y1: y(risk), y2: y(risk) });
  const steps = chat.steps.map(([line, risk]) => `H${x(line)}V${y(risk)}`).join("");
  const curve = `M${left} ${bottom}${steps}H${right}`;
  const ticks = chat.lines.map(({ line }) => `M${x(line)} ${bottom + 2}v7`).join("");

  // The curve passes the threshold at the alert, so the label goes where the curve is not.
  function threshold(name, risk, passedAt) {
    const atLeft = passedAt === undefined || x(passedAt) > width / 2;
    const place = atLeft ? { x: left + 4 } : { x: right, "text-anchor": "end" };
    const label = svg("text", { class: "label", y: y(risk) + 14, ...place }, name);
    return [rule("threshold", risk), label];
  }
  const passes = (level) => chat.steps.find(([, risk]) => risk >= level)?.[0];

  function alertPoint(line) {
    const risk = chat.steps.findLast(([from]) => from <= line)?.[1] ?? settings.alert;
    const beside = x(line) > left + 130
      ? { x: x(line) - 9, y: Math.max(y(risk) - 7, 12), "text-anchor": "end" }
      : { x: x(line) + 9, y: y(risk) + (risk > 0.62 ? 16 : -9) };
    return [
      svg("circle", { class: "point", cx: x(line), cy: y(risk), r: 6 }),
      svg("text", { class: "label alert", ...beside }, `Alert at line ${thousands(line)}`),
    ];
  }

  const outcome = chat.alertLine ? `alert at line ${chat.alertLine}` : "no alert";
  const description = `Risk over ${counted(chat.messages, "line")}: ${outcome}`;
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
    svg("path", { class: "area", d: `${curve}V${bottom}Z` }),
    [0, 1].map((risk) => rule("axis", risk)),
    [0, settings.alert, 1].map((risk) =>
      svg("text", { x: left - 6, y: y(risk) + 4, "text-anchor": "end" }, risk.toFixed(1))),
    lineTicks(last, Math.max(2, width / 80)).map((line) =>
      svg("text", { x: x(line), y: bottom + 24, "text-anchor": "middle" }, thousands(line))),
    svg("path", { class: "curve", d: curve }),
    svg("path", { class: "tick", d: ticks }),
    threshold("Alert threshold", settings.alert, passes(settings.alert)),
    chat.urgent && threshold("Urgent", settings.urgent, passes(settings.urgent)),
    chat.alertLine && alertPoint(chat.alertLine),
  );
}
