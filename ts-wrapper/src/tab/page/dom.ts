// Builds elements, and patches them into the page. A string only ever becomes a text node.

export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined>;
export type Props = { [name: string]: Attributes[string] | ((event: Event) => void) };

const EVENTS = ["onclick", "onchange", "onscroll"] as const;
type Live = HTMLElement | SVGElement;

export function h(tag: string, props: Props = {}, ...children: Child[]): HTMLElement {
  return fill(document.createElement(tag), props, children);
}

export function svg(tag: string, props: Props = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

function fill<Made extends Live>(element: Made, props: Props, children: Child[]): Made {
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== false && value !== null && value !== undefined)
      setAttribute(element, name, value === true ? "" : String(value));
  }
  append(element, children);
  return element;
}

function append(parent: Element, child: Child): void {
  if (Array.isArray(child)) child.forEach((each) => append(parent, each));
  else if (child) parent.append(child);
}

function setAttribute(element: Live, name: string, value: string): void {
  // The content security policy forbids the attribute, but not the object.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value);
}

/**
 * Gives `live` the children of `wanted`, keeping each node that is still there, and with it the reader's
 * scroll position, focus and selected text. Children that come and go need a `data-key`.
 */
export function patch(live: Element, wanted: Element): void {
  const fresh = identified(wanted);
  const old = identified(live);
  for (const [identity, node] of old) if (!fresh.has(identity)) node.remove();
  let next = live.firstChild;
  for (const [identity, node] of fresh) {
    const kept = old.get(identity);
    if (kept) update(kept, node);
    if (kept === next) next = next.nextSibling;
    else live.insertBefore(kept ?? node, next);
  }
}

/** Names each child by its tag, its key, and its place among those that share both. */
function identified(parent: Element): Map<string, ChildNode> {
  const counts = new Map<string, number>();
  const entries = [...parent.childNodes].map((node) => {
    const kind = `${node.nodeName} ${(node as Partial<Live>).dataset?.key ?? ""}`;
    const place = counts.get(kind) ?? 0;
    counts.set(kind, place + 1);
    return [`${place} ${kind}`, node] as const;
  });
  return new Map(entries);
}

function update(kept: ChildNode, node: ChildNode): void {
  if (kept instanceof Text) {
    if (kept.data !== node.nodeValue) kept.nodeValue = node.nodeValue;
    return;
  }
  const [live, wanted] = [kept as Live, node as Live];
  for (const name of live.getAttributeNames()) if (!wanted.hasAttribute(name)) live.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (live.getAttribute(name) !== value) setAttribute(live, name, value);
  for (const event of EVENTS) Object.assign(live, { [event]: wanted[event] });
  patch(live, wanted);
}
