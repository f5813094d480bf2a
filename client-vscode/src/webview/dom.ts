/** Builds the webview's nodes. Strings only ever become text nodes, never markup. */

import type { Action, FromChart } from "./messages";

interface Host {
  postMessage(message: FromChart): void;
  /** What outlasts the webview, which VS Code destroys whenever it is hidden. */
  getState(): { by: "zones" | "layers" } | undefined;
  setState(state: ReturnType<Host["getState"]>): void;
}

declare function acquireVsCodeApi(): Host;

export const host = acquireVsCodeApi();

export type Child = Node | string | false | undefined;

export function element(tag: string, className: string, ...children: Child[]): HTMLElement {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter((child) => child !== false && child !== undefined));
  return node;
}

export function shape(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: Node[]
): Element {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, String(value));
  }
  node.append(...children);
  return node;
}

/** `id` keeps the keyboard's focus on it through a redraw. */
export function button(id: string, className: string, press: () => void, ...children: Child[]): HTMLElement {
  const node = element("button", className, ...children);
  node.id = id;
  node.addEventListener("click", press);
  return node;
}

export function action(name: Action, label: Child, className = "link"): HTMLElement {
  return button(name, className, () => host.postMessage(name), label);
}

export function heading(title: Child, aside: string): HTMLElement {
  return element("div", "spread", element("h2", "", title), element("span", "muted", aside));
}

/** Makes a line of a legend: the sample of a mark, and what it stands for. */
export function key(className: string, label: string): HTMLElement {
  return element("li", "", element("span", `key ${className}`), label);
}
