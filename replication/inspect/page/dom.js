// Builds elements, and updates the page from them without disturbing whoever is using it.

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */

const svgTags = new Set(["svg", "path", "rect", "circle", "title"]);

/**
 * Spells out the characters that are invisible, or that reorder their neighbours.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
}

/**
 * Makes an element. A string only ever becomes text.
 * @param {string} spec a tag and its classes, such as "td.number"
 * @param {...(Child | object)} children after an optional object of attributes, whose style is an object too
 */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const el = svgTags.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  const { style = {}, ...attributes } = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) el.setAttribute(name, value);
  }
  for (const [name, value] of Object.entries(style)) el.style.setProperty(name, value);
  if (classes.length) el.classList.add(...classes);
  el.append(...nodes(children));
  return el;
}

/** Shows text of several lines, such as a stack. */
export function lines(text) {
  const el = h("pre");
  el.textContent = text.split("\n").map((line) => visible(line.replaceAll("\t", "    "))).join("\n");
  return el;
}

/**
 * Keeps a place for an element that manages itself. Put straight into each new tree, it would leave the page and
 * lose the focus.
 */
export function slot(key, element) {
  const place = h("div.slot", { "data-key": key });
  queueMicrotask(() => place.isConnected && place.append(element));
  return place;
}

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child !== false && child != null && child !== "")
    .map((child) => (child instanceof Node ? child : document.createTextNode(visible(String(child)))));
}

/**
 * Makes parent's children look like these, keeping the nodes that it has, and so their focus and scrolling.
 * Children with a data-key are matched by it. Those of a data-steady parent keep their places while it is in use.
 * @param {Element} parent
 * @param {...Child} children
 */
export function patch(parent, ...children) {
  const old = [...parent.childNodes];
  const keyed = new Map(old.filter(keyOf).map((node) => [keyOf(node), node]));
  const unkeyed = old.filter((node) => !keyOf(node));
  const wanted = nodes(children).map((fresh) => {
    const node = keyOf(fresh) ? keyed.get(keyOf(fresh)) : unkeyed.shift();
    if (node?.nodeName !== fresh.nodeName) return fresh;
    update(node, fresh);
    return node;
  });

  const kept = new Set(wanted);
  if (parent.dataset.steady && inUse(parent)) {
    const gone = old.filter((node) => !kept.has(node));
    for (const node of gone) node.removeAttribute("aria-current");
    // Rows that have gone stay, so only a list that has lost none may grow: that bounds it.
    if (!gone.length) parent.append(...wanted.filter((node) => node.parentNode !== parent));
    return;
  }
  for (const node of old) if (!kept.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

const keyOf = (node) => node.dataset?.key;

const inUse = (el) => el.matches(":hover, :has(:focus-visible)") || selected(el);

function selected(node) {
  const selection = getSelection();
  return selection.type === "Range" && selection.getRangeAt(0).intersectsNode(node);
}

const open = CSS.supports("selector(:open)") ? "select:open" : "select:focus";

function update(node, fresh) {
  if (node instanceof Text) {
    if (node.data !== fresh.data && !selected(node)) node.data = fresh.data;
    return;
  }
  if (node.matches(`.slot, ${open}`)) return;
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) === value) continue;
    if (name === "style") node.style.cssText = value; // the content security policy forbids setting the attribute
    else node.setAttribute(name, value);
  }
  const { value } = fresh;
  patch(node, [...fresh.childNodes]);
  const follows = node instanceof HTMLSelectElement || (node instanceof HTMLInputElement && node !== document.activeElement);
  if (follows && node.value !== value) node.value = value;
}
