/** The test's side of the scripted model. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

import type { ModelReply, ModelRequest } from "../model/exchange";
import { eventually } from "./eventually";

export class ScriptedModel {
  /** The agent's requests. Chat's own, such as for a title, offer no tools and are left out. */
  readonly requests: ModelRequest[] = [];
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
    this.requests.length = this.replies.length = 0;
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
    if (request.tools.length === 0) {
      return { text: "Cart discounts" };
    }
    this.requests.push(request);
    return this.replies.shift() ?? { text: "Understood." };
  }
}
