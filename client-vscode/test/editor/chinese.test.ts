/** Tests the UI in Simplified Chinese. Its words come from three places: the manifest, the extension and the webview. */

import assert from "node:assert/strict";

import { assertHolds } from "./harness/holds";
import { editorSuite } from "./harness/suite";
import { IN_TOTAL, SHOP } from "./shop";
import { shows } from "./sidebar";

editorSuite(
  "in Chinese",
  { folders: { shop: SHOP }, locale: "zh-cn" },
  {
    "the panels, commands and messages are in Chinese, and a Chinese rule reaches the pack": async (
      window,
    ) => {
      const rule = "金额一律用整数，不要用浮点数。";
      await window.serverReady();
      await window.budget.getByRole("button", { name: "选择模型" }).waitFor();
      await window.panel("任务").getByRole("button", { name: "添加约束" }).last().click();
      await window.answer("添加约束", rule);
      await window.row("任务", rule).waitFor();
      await window.goTo("cart.py", IN_TOTAL);
      await window.command("ctxls: 将符号或选区添加到篮子");
      await shows(window.row("上下文", "篮子"), "/ 15,000 token");

      await window.row("上下文", "复制到剪贴板").click();

      await window.notification("已复制").waitFor();
      const pack = await window.clipboard();
      assertHolds(pack, rule, IN_TOTAL);
      assert.doesNotMatch(pack.replaceAll(rule, ""), /\p{Script=Han}/u);
    },
  },
);
