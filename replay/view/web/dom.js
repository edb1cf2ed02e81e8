// Builds elements. A string only ever becomes a text node, so names from game data stay text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

const svgTags = new Set(["svg", "path", "rect", "circle", "line"]);

/**
 * Returns a new element. An attribute or a child that is false or undefined is left out.
 * @param {string} name a tag, with any classes after dots, as in "td.raw"
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = svgTags.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) {
      made.setAttribute(key, String(value));
    }
  }
  if (classes.length > 0) {
    made.classList.add(...classes);
  }
  made.append(...children.flat().filter(isGiven));
  return made;
}

/**
 * Returns the names whose conditions hold, as a class attribute.
 * @param {Record<string, boolean | undefined>} conditions
 */
export function classes(conditions) {
  const names = Object.keys(conditions).filter((name) => conditions[name]);
  return names.length > 0 && names.join(" ");
}

/**
 * @param {Child} child
 * @returns {child is Node | string}
 */
const isGiven = (child) => child !== false && child != null && child !== "";

/**
 * Gives an element new children. It keeps the nodes that it can, so that focus, scrolling and a
 * click that is under way outlast playback.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function render(parent, ...children) {
  patchChildren(parent, [...h("div", {}, ...children).childNodes]);
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function patchChildren(parent, wanted) {
  const present = [...parent.childNodes];
  for (const [i, node] of wanted.entries()) {
    if (i < present.length) {
      patch(present[i], node);
    } else {
      parent.append(node);
    }
  }
  for (const spare of present.slice(wanted.length)) {
    spare.remove();
  }
}

/**
 * @param {ChildNode} present
 * @param {Node} wanted
 */
function patch(present, wanted) {
  if (present.isEqualNode(wanted)) {
    return;
  }
  if (!(present instanceof Element && wanted instanceof Element) || present.tagName !== wanted.tagName) {
    present.replaceWith(wanted);
    return;
  }
  for (const name of present.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) {
      present.removeAttribute(name);
    }
  }
  for (const { name, value } of wanted.attributes) {
    if (present.getAttribute(name) !== value) {
      present.setAttribute(name, value);
    }
  }
  patchChildren(present, [...wanted.childNodes]);
}

/**
 * Returns an element of index.html.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typed(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${type.name} #${id}`);
  }
  return found;
}

/** @param {string} id */
export const element = (id) => typed(id, HTMLElement);

/**
 * Returns a button for one of the actions in actions.js.
 * @param {string} action
 * @param {string} text
 * @param {Attributes} [attributes]
 */
export const button = (action, text, attributes) =>
  h("button", { type: "button", "data-action": action, ...attributes }, text);

/**
 * Gives "1 tick" or "2 ticks".
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/**
 * Lets a path wrap between its names.
 * @param {string} path
 * @returns {Child[]}
 */
export const breakable = (path) => path.split(/(?<=[\w\]]\.)/).flatMap((name, i) => (i > 0 ? [h("wbr"), name] : name));
