/** Lets the tree of a panel that starts folded take the keyboard's focus. */

import { Tree } from "./tree";

export class FoldedTree extends Tree {
  /** VS Code's own command gives the focus to the welcome text, and loses it when the rows arrive. */
  async focusFirstRow(): Promise<void> {
    const [first] = this.getChildren();
    if (first) {
      await this.view.reveal(first, { focus: true, select: false });
    }
  }

  /** VS Code's `reveal` requires this method. Only a row at the top is ever revealed. */
  getParent(): undefined {
    return undefined;
  }
}
