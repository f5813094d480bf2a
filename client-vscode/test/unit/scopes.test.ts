import assert from "node:assert/strict";
import { test } from "node:test";

import { locate } from "../../src/packs/scopes";

const shop = { fsPath: "/code/shop" };
const site = { fsPath: "/code/shop/site" };

test("an absolute path picks the innermost folder, and keeps its lines", () => {
  assert.deepEqual(locate("/code/shop/cart.py:3-9", [site, shop]), { folder: shop, scope: "cart.py:3-9" });
  assert.deepEqual(locate("/code/shop/site/page.ts", [shop, site]), { folder: site, scope: "page.ts" });
});

test("a folder's own path leaves no scope", () => {
  assert.deepEqual(locate("/code/shop/", [shop]), { folder: shop, scope: undefined });
});

test("names, relative paths and outside paths pick no folder", () => {
  for (const scope of ["", "Cart.total", "site/page.ts", "/code/shopping/list.py", "/code/shop/../key"]) {
    assert.equal(locate(scope, [shop, site]), undefined, scope);
  }
});
