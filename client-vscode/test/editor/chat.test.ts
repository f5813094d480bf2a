/** Tests what reaches the model when the user sends a pack. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";

import { percent } from "../../src/figures";
import { eventually } from "./harness/eventually";
import { assertHolds } from "./harness/holds";
import { PROMPT_TOKENS } from "./harness/model";
import { editorSuite } from "./harness/suite";
import { PARTICIPANT } from "./participant";
import { CALLER, EDIT, IN_TOTAL, RULE, SHOP } from "./shop";
import { startEditing } from "./sidebar";

editorSuite(
  "chat",
  { folders: { shop: SHOP }, chat: true },
  {
    "one key sends unsaved code, a caller and a constraint, and the panels follow the chat": async (
      window,
      { model, root },
    ) => {
      await startEditing(window);
      assert.equal(await window.figure("sent"), 0);

      await window.page.keyboard.press("Control+Alt+J");

      assertHolds((await model.request(0)).text, EDIT, CALLER, RULE);
      assert.equal(readFileSync(path.join(root, "shop/shop/cart.py"), "utf8"), SHOP["shop/cart.py"]);
      await window.statusBar.getByText(`${percent(PROMPT_TOKENS, 89_600)} of 89.6k`).waitFor();
      await window.row("Task", RULE).waitFor();
      await window
        .row("Task", "Constraints")
        .filter({ hasText: /Constraints\s*1$/ })
        .waitFor();
    },

    "the editor's menu sends a pack and keeps what the user was typing, and attaches one to a question":
      async (window, { model }) => {
        await window.serverReady();
        await window.openChat();
        // With no hooks, the budget is of what ctxls itself delivers.
        await window.command("ctxls: Pause");
        await window.hooksStatus.getByText("ctxls paused").waitFor();
        await window.showNextConversation();
        await window.resetBudget();
        await window.typeInChat("Is this rounding right?");
        await window.goTo("cart.py", IN_TOTAL);
        model.script({ text: "I have the pack." });

        await window.editorMenu(IN_TOTAL, "Send Scoped Context to Chat");

        const { text } = await model.request(0);
        assertHolds(text, CALLER);
        assert.ok(!text.includes("Is this rounding right?"));
        await window.chatReply("I have the pack.");
        await window.chatInput.getByText("Is this rounding right?").waitFor();

        await window.goTo("tax.py", "return round");
        await window.editorMenu("return round", "Attach Scoped Context to Chat");
        await window.page.locator(".interactive-input-part").getByText("add_tax.pack.txt").waitFor();
        const sent = await window.figure("sent");
        await window.askChat(" Check it.");

        assertHolds(
          (await model.request(1)).text,
          "Is this rounding right? Check it.",
          "add_tax.pack.txt",
          "RATES.get(region, 0)",
        );
        await eventually(async () => assert.ok((await window.figure("sent")) > sent));
        assert.ok(!text.includes("ctxls run"));
        await window.hooksStatus.click();
        await window.hooksStatus.waitFor({ state: "hidden" });
      },

    ...PARTICIPANT,
  },
);
