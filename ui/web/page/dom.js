// Elements are made here alone, and a string always becomes a text node.

const svgTags = new Set(['svg', 'path']);

// h makes an element. An attribute that is false or missing is left out, as is such a child.
function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = svgTags.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  const all = {...attributes, class: [...classes, attributes?.class].filter(Boolean).join(' ') || null};
  for (const [key, value] of Object.entries(all)) {
    if (value !== false && value != null) setAttribute(element, key, value === true ? '' : value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

function setAttribute(element, key, value) {
  if (key === 'style') element.style.cssText = value; // the page's policy forbids the attribute
  else element.setAttribute(key, value);
}

// patch gives an element the children of another, and keeps those that it can, with their focus, selection and scrolling.
function patch(element, wanted) {
  const kind = node => node.nodeName + ' ' + (node.dataset?.key ?? node.classList?.[0] ?? '');
  const spare = new Map();
  for (const node of element.childNodes) {
    if (!spare.has(kind(node))) spare.set(kind(node), []);
    spare.get(kind(node)).push(node);
  }
  const children = [...wanted.childNodes].map(node => update(spare.get(kind(node))?.shift(), node));
  for (const nodes of spare.values()) nodes.forEach(node => node.remove());
  let next = element.firstChild;
  for (const node of children) {
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
  }
}

function update(node, wanted) {
  if (!node) return wanted;
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return node;
  }
  for (const key of node.getAttributeNames()) {
    if (!wanted.hasAttribute(key)) node.removeAttribute(key);
  }
  for (const {name, value} of wanted.attributes) {
    if (node.getAttribute(name) !== value) setAttribute(node, name, value);
  }
  if (node.nodeName === 'INPUT' && node.value !== wanted.value) node.value = wanted.value;
  patch(node, wanted);
  return node;
}

function words(w, name = 'span') {
  return w.text && h(name + '.words', {class: w.tone}, w.text);
}

function clock(millis) {
  const s = Math.max(0, Math.round(millis / 1000));
  const two = n => String(Math.floor(n)).padStart(2, '0');
  return s >= 3600 ? `${Math.floor(s / 3600)}h${two(s / 60 % 60)}` : `${Math.floor(s / 60)}:${two(s % 60)}`;
}

function timeOfDay(time) {
  return new Date(time).toLocaleTimeString([], {hour12: false});
}

// scroller is a region that a keyboard can scroll too.
function scroller(name, label, ...children) {
  return h(name + '.scroller', {tabindex: 0, role: 'group', 'aria-label': label}, children);
}
