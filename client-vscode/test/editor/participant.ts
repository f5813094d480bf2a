/** Tests `@ctxls`, and the basket in chat. These tests share the editor of chat.test.ts. */

import assert from "node:assert/strict";

import type { Editor } from "./harness/editor";
import { assertHolds } from "./harness/holds";
import type { Body } from "./harness/suite";
import type { Window } from "./harness/window";
import type { ModelReply, ModelRequest } from "./model/exchange";
import { CALLER, IN_TOTAL, MARKED_UP, RULE } from "./shop";
import { basketIsEmpty, press, previewed, times } from "./sidebar";

const TAX = "RATES.get(region, 0)";
let turns = 0;

/** About 550 tokens: just short enough for the small model's window to take whole. */
function ballast(digit: number): string {
  return `${digit} `.repeat(275).trim();
}

async function say(window: Window, text: string): Promise<void> {
  await window.chatInput.click();
  await window.page.keyboard.press("Control+A");
  await window.page.keyboard.insertText(`@ctxls ${text}`);
  await window.page.keyboard.press("Enter");
}

/** Returns the last request of the turn. */
async function ask(
  window: Window,
  { model }: Editor,
  text: string,
  reply = "",
  ...calls: ModelReply[]
): Promise<ModelRequest> {
  const end = `End of answer ${++turns}.`;
  model.script(...calls, { text: `${reply} ${end}` });
  await say(window, text);
  await window.chatReply(end);
  return model.request(model.requests.length - 1);
}

export const PARTICIPANT: Record<string, Body> = {
  "chat gets the basket as previewed, without the rules of the conversation before": async (
    window,
    { model },
  ) => {
    const earlier = "Never rename the cart.";
    await window.serverReady();
    await window.openChat();
    await window.askChat(`Look around. ${earlier}`);
    await window.row("Task", earlier).waitFor();
    await window.chatReply("Understood.");
    await window.openChat();
    await window.goTo("tax.py", "return round");
    await window.command("ctxls: Add Symbol or Selection to Basket");
    await window.command("ctxls: Preview Basket");
    const preview = await previewed(window, TAX);

    await window.row("Context", "Send to chat").click();

    const { text } = await model.request(1);
    assertHolds(text, preview);
    assert.ok(!text.includes(earlier));
    await basketIsEmpty(window);
    await window.chatReply("Understood.");
  },

  "@ctxls attaches what a command or a reference names, and its model can ask for more": async (
    window,
    editor,
  ) => {
    await window.serverReady();
    await window.openChat();
    await window.goTo("cart.py", IN_TOTAL);
    const plain = await ask(window, editor, "Are you there?");
    assert.deepEqual(plain.tools.toSorted(), ["get_project_context", "read_ref"]);
    assert.doesNotMatch(plain.text, /subtotal|ctxls run/);
    assertHolds(
      (await ask(window, editor, "/scoped What does this return?")).text,
      IN_TOTAL,
      CALLER,
      "End of answer",
    );
    assertHolds((await ask(window, editor, "/brief What is this project?")).text, "Carts and checkout");

    await say(window, "/scoped Cart.totl is slow");
    await window.page.locator(".interactive-response").last().getByText("Cart.total").waitFor();

    await window.openChat();
    assertHolds((await ask(window, editor, "#projectContext add_tax is wrong")).text, TAX);
    assertHolds((await ask(window, editor, "/full tests/ Is that enough?")).text, "test_total_includes_tax");

    await window.openChat();
    await window.goTo("checkout.py", "return receipt");
    await window.command("Chat: Add File to Chat");
    const call = { tool: "get_project_context", input: { scope_name: "add_tax" } };
    const { text, toolResults } = await ask(window, editor, "Review this file.", "", call);
    assertHolds(text, "# shop/checkout.py:1-7", CALLER);
    assertHolds(toolResults[0], TAX);
  },

  "a first question that fails, is retried or is run again keeps the draft's task, which no other chat gets":
    async (window, editor) => {
      const { model } = editor;
      const rule = "Leave the receipts alone.";
      const reply = window.page.locator(".interactive-response").last();
      await window.serverReady();
      await window.openChat();
      await window.showConversation("The next conversation");
      await window.addConstraint(rule);
      model.script({ error: "The model is overloaded." }, { text: "Second try." }, { text: "Third try." });

      await say(window, "Where do I start?");
      await window.chatReply("The model is overloaded.");
      for (const [at, text] of ["Second try.", "Third try."].entries()) {
        await press(reply, "Retry");
        await window.chatReply(text);
        const request = await model.request(at + 1);
        assertHolds(request.text, rule);
        assert.equal(times(request.text, "Where do I start?"), 1);
      }

      await window.openChat();
      assert.ok(!(await ask(window, editor, "Where do I start?")).text.includes(rule));
      await window.showConversation("The active conversation");
    },

  "a first question that is edited keeps the draft's task, and the model gets only its new words": async (
    window,
    editor,
  ) => {
    const { page } = window;
    const rule = "Leave the prices alone.";
    await window.serverReady();
    await window.openChat();
    await window.showConversation("The next conversation");
    await window.addConstraint(rule);
    await ask(window, editor, "Where is the tux?");

    await page.locator(".interactive-request").getByText("Where is the tux?").click();
    await page.locator(".interactive-request .monaco-editor.focused").waitFor();
    await page.keyboard.press("Control+A");
    await page.keyboard.insertText("@ctxls Where is the tax?");
    await page.keyboard.press("Enter");

    const { text } = await editor.model.request(1);
    assertHolds(text, rule, "Where is the tax?");
    assert.ok(!text.includes("tux"));
    await window.chatReply("Understood.");
    await window.showConversation("The active conversation");
  },

  "a rule of the first turn outlasts a slide, and /task and /budget need no model": async (
    window,
    editor,
  ) => {
    const buried = "The moon is made of quince";
    const reply = window.page.locator(".interactive-response").last();
    await window.serverReady();
    await window.openChat();
    await window.command("Chat with the Small Model");
    await window.page.getByText("Small model chosen").waitFor();
    await ask(window, editor, `Add discounts. ${RULE}`, `${"7 ".repeat(300)} ${buried} ${"7 ".repeat(300)}`);
    await window.row("Task", RULE).waitFor();
    const early = await ask(window, editor, "Go on.", ballast(0));
    assert.ok(!early.text.includes(buried));
    const call = { tool: "read_ref", input: { ref: /ref:[0-9a-f]+/.exec(early.text)?.[0] } };
    const reread = await ask(window, editor, "Read it again.", ballast(1), call);
    assertHolds(reread.toolResults[0], buried);
    assertHolds(reread.text, ballast(0));
    for (let digit = 2; digit <= 8; digit++) {
      await ask(window, editor, "Go on.", ballast(digit));
    }

    const { text } = await ask(window, editor, "Finish it.");

    assertHolds(text, RULE, "Finish it.", ballast(8));
    assert.ok(!text.includes(ballast(0)));
    const requests = editor.model.requests.length;
    await say(window, "/budget ");
    await reply.getByText(/Slides so far: \d/).waitFor();
    await window.addConstraint(MARKED_UP);
    await say(window, "/task Ship discounts");
    await reply.getByText(MARKED_UP).waitFor();
    assertHolds(await reply.innerText(), "Goal: Ship discounts", "Suggestions", `${RULE} (not binding)`);
    assert.equal(await reply.locator(".rendered-markdown").locator("a, img, .codicon-bug").count(), 0);
    assert.equal(editor.model.requests.length, requests);

    await press(window.row("Task", RULE), "Withdraw Suggestion");
    await window.row("Task", RULE).waitFor({ state: "detached" });
    const after = await ask(window, editor, "Anything else?");
    assertHolds(after.text, "Ship discounts", MARKED_UP);
    await window.openChat();
    assert.ok(!(await ask(window, editor, "Hello there.")).text.includes(MARKED_UP));
  },
};
