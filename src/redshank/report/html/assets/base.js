"use strict";

/** Strings among `children` become text nodes; null and false are left out. */
function fill(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) fragment.append(child);
  }
  node.replaceChildren(fragment);
  return node;
}

function configure(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  return node;
}

/** An HTML element. An attribute whose value is a function is an event listener. */
function el(tag, attributes = {}, ...children) {
  return fill(configure(document.createElement(tag), attributes), children);
}

function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(configure(node, attributes), children);
}

/** A key. Its closing tag is isolated, or a right-to-left name would draw in the tag's first digits. */
const keyed = (key, attributes = {}) =>
  el("bdi", { dir: "ltr", ...attributes }, key.split(/(?=#[\da-f]+$)/).map((part) => el("bdi", {}, part)));

const byId = (id) => document.getElementById(id);
const embedded = (id) => JSON.parse(byId(id).textContent);
const thousands = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Keeps one page of a long list in the document. `controls` has its position and buttons. */
class Pager {
  constructor(container, size, render) {
    Object.assign(this, { container, size, render });
    this.position = el("span", { "aria-live": "polite" });
    this.previous = el("button", { click: () => this.turn(-1) }, "Previous");
    this.next = el("button", { click: () => this.turn(1) }, "Next");
    this.controls = el("div", { class: "pager" }, this.position, this.previous, this.next);
  }

  /** Show the page of `items` that holds the one at `index`. */
  show(items, index = 0) {
    this.items = items;
    this.start = index - (index % this.size);
    const end = Math.min(this.start + this.size, items.length);
    fill(this.container, items.slice(this.start, end).map((item) => this.render(item)));
    this.container.scrollTop = 0;
    this.position.textContent = items.length
      ? `${thousands(this.start + 1)}–${thousands(end)} of ${thousands(items.length)}`
      : "Nothing to show";
    // A button that is really disabled would drop the keyboard's focus.
    this.previous.ariaDisabled = this.start === 0;
    this.next.ariaDisabled = end === items.length;
    this.previous.hidden = this.next.hidden = items.length <= this.size;
  }

  turn(pages) {
    const index = this.start + pages * this.size;
    if (index >= 0 && index < this.items.length) this.show(this.items, index);
  }
}
