// Every element is built here. A string becomes a text node, so nobody's text is ever read as markup.

/** `h("p.muted", { id: "note" }, "text", child)`. The attributes are optional, and "onclick" adds a listener. */
export const h = (tag, ...content) => build("http://www.w3.org/1999/xhtml", tag, content);
export const svg = (tag, ...content) => build("http://www.w3.org/2000/svg", tag, content);

/** Children may be nested lists. Null, undefined and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

function build(namespace, tag, content) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElementNS(namespace, name);
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (isGiven(value)) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, content);
}

const isGiven = (value) => value != null && value !== false;
