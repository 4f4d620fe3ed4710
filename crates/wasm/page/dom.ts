// Text from a dataset goes into the page only as text nodes, never as markup.

export function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (string | Node)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function row(tag: "td" | "th", cells: string[]): HTMLTableRowElement {
  return element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
}
