// Builds and updates elements. Strings only ever become text nodes or attribute values.

export const byId = (id) => document.getElementById(id);

const isShown = (child) => child || child === 0;

export function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    // The content policy forbids style attributes, but not the style object.
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

function update(old, next) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  show(old, ...next.childNodes);
}

// Makes `nodes` the children of `parent`. It keeps the nodes that it can, matched by data-key or
// else by order, so that focus, selected text and scrolling outlast an update.
export function show(parent, ...nodes) {
  const keysOf = (list) => {
    let unkeyed = 0;
    return list.map((node) => `${node.nodeName} ${node.dataset?.key ?? unkeyed++}`);
  };
  const next = nodes.flat(Infinity).filter(isShown)
    .map((node) => (node instanceof Node ? node : new Text(node)));
  const children = [...parent.childNodes];
  const old = new Map(keysOf(children).map((key, i) => [key, children[i]]));
  const kept = keysOf(next).map((key, i) => {
    const match = old.get(key);
    old.delete(key);
    if (match) update(match, next[i]);
    return match ?? next[i];
  });
  const wanted = new Set(kept);
  children.filter((child) => !wanted.has(child)).forEach((child) => child.remove());
  kept.forEach((node, i) => {
    if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] ?? null);
  });
}

// Shows `box` only while there is something to put in it.
export function showIfAny(box, ...nodes) {
  show(box, ...nodes);
  box.hidden = !box.hasChildNodes();
}

// Scrolls so that `element`, if there is one, stays where it is on the screen through `change`.
export function keepInPlace(element, change) {
  const top = element?.getBoundingClientRect().top;
  change();
  if (element?.isConnected) scrollBy(0, element.getBoundingClientRect().top - top);
}
