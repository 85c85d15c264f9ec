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

  function alertPoint(line) {
    const risk = chat.steps.findLast(([from]) => from <= line)?.[1] ?? settings.alert;
    // Risk never falls, so the curve is neither up to the left nor down to the right.
    const beside = x(line) > width / 2
      ? { x: x(line) - 10, y: Math.max(y(risk) - 7, 12), "text-anchor": "end" }
      : { x: x(line) + 10, y: y(risk > 0.65 ? risk : settings.alert) + 16 };
    return [
      svg("circle", { class: "point", cx: x(line), cy: y(risk), r: 6 }),
      svg("text", { class: "label", ...beside }, `Alert at line ${thousands(line)}`),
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
    rule("threshold", settings.alert),
    chat.alertLine && alertPoint(chat.alertLine),
  );
}
