/** The test's side of the scripted model. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

import type { ModelReply, ModelRequest } from "../model/exchange";
import { eventually } from "./eventually";

/** This summary holds none of the user's rules. */
export const SUMMARY = "The user and I are working on the cart.";
/** What the provider reports for a request, unless the script says otherwise. */
export const PROMPT_TOKENS = 21_000;

const ASKS_FOR_SUMMARY = /Your task is to create a (comprehensive, )?detailed summary/;

export class ScriptedModel {
  /** The agent's requests. Chat's own, such as for a title or a summary, are left out. */
  readonly requests: ModelRequest[] = [];
  summaries = 0;
  private readonly replies: ModelReply[] = [];

  private readonly server = createServer((incoming, response) => {
    void json(incoming).then((request) => response.end(JSON.stringify(this.answer(request as ModelRequest))));
  });

  async listen(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  forget(): void {
    this.requests.length = this.replies.length = this.summaries = 0;
  }

  /** Queues the replies to the agent's next requests. After them, the model just acknowledges. */
  script(...replies: ModelReply[]): void {
    this.replies.push(...replies);
  }

  /** Waits for a request. The first is number 0. */
  request(number: number): Promise<ModelRequest> {
    return eventually(() => {
      const request = this.requests[number];
      assert.ok(request, `The model has had only ${this.requests.length} requests.`);
      return request;
    });
  }

  private answer(request: ModelRequest): ModelReply {
    if (ASKS_FOR_SUMMARY.test(request.text)) {
      this.summaries++;
      return { text: `<summary>${SUMMARY}</summary>` };
    }
    if (request.tools.length === 0) {
      return { text: "Cart discounts" };
    }
    this.requests.push(request);
    return { promptTokens: PROMPT_TOKENS, ...(this.replies.shift() ?? { text: "Understood." }) };
  }
}
