// XML as the server writes it. The browser's DOMParser is several times slower on large answers, and the page's
// Trusted Types policy rules it out.

export interface XmlElement {
  /** Without its prefix, like the names of attributes. */
  name: string;
  attributes: Readonly<Record<string, string>>;
  children: XmlElement[];
  text: string;
}

const entities = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" }));
const noAttributes = Object.freeze({});

function unescape(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(/&(#?\w+);/g, (whole, name: string) =>
    name.startsWith('#') ? String.fromCodePoint(Number(name.replace('#', '0'))) : (entities.get(name) ?? whole),
  );
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

function readAttributes(text: string): Record<string, string> {
  const attributes: Record<string, string> = {};
  for (let at = 0, equals = text.indexOf('="'); equals >= 0; equals = text.indexOf('="', at)) {
    const name = localName(text.slice(at, equals).trim());
    at = text.indexOf('"', equals + 2) + 1;
    attributes[name] = unescape(text.slice(equals + 2, at - 1));
  }
  return attributes;
}

/** Returns an element with no name, which holds those of the text. */
export function parseXml(text: string): XmlElement {
  const tag = /<([^\s/>]+)((?:\s+[^\s=]+="[^"]*")*)\s*(\/?)>/y;
  const open: XmlElement[] = [];
  let current: XmlElement | undefined = { name: '', attributes: noAttributes, children: [], text: '' };
  let at = text.startsWith('<?') ? text.indexOf('?>') + 2 : 0;
  for (let start = text.indexOf('<', at); current && start >= 0; start = text.indexOf('<', at)) {
    if (start > at) current.text += unescape(text.slice(at, start));
    if (text[start + 1] === '/') {
      at = text.indexOf('>', start) + 1;
      current = at > 0 ? open.pop() : undefined;
      continue;
    }
    tag.lastIndex = start;
    const match = tag.exec(text);
    if (!match) throw new Error("The server's answer is not well-formed XML.");
    const attributes = match[2] ? readAttributes(match[2]) : noAttributes;
    const element: XmlElement = { name: localName(match[1] ?? ''), attributes, children: [], text: '' };
    current.children.push(element);
    at = tag.lastIndex;
    if (match[3]) continue;
    open.push(current);
    current = element;
  }
  if (!current || open.length > 0) throw new Error("The server's answer is incomplete.");
  return current;
}

/** The first element along a path of names. */
export function find(from: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  for (const name of path) from = from?.children.find((child) => child.name === name);
  return from;
}

export function escapeXml(text: string): string {
  const names: Record<string, string> = { '<': 'lt', '>': 'gt', '&': 'amp', '"': 'quot', '\r': '#13' };
  return text.replace(/[<>&"\r]/g, (character) => `&${names[character] ?? ''};`);
}

/** An element for each member that has a value. */
export function textElements(members: Record<string, string | number | undefined>): string {
  return Object.entries(members)
    .map(([name, value]) => (value === undefined ? '' : `<${name}>${escapeXml(String(value))}</${name}>`))
    .join('');
}

/** The indented text of an element. */
export function writeXml(element: XmlElement, indent = ''): string {
  const attributes = Object.entries(element.attributes).map(([name, value]) => ` ${name}="${escapeXml(value)}"`);
  const children = element.children.map((child) => writeXml(child, `${indent}  `));
  const inside = children.length > 0 ? `\n${children.join('\n')}\n${indent}` : escapeXml(element.text);
  return `${indent}<${element.name}${attributes.join('')}>${inside}</${element.name}>`;
}
