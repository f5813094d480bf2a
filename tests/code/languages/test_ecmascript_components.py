"""Tests Vue, Svelte and Astro components. `tests/support/marks.py` explains the `@calls` marks."""

import pytest

from ctxls.code.languages import extract
from tests.support.marks import check_marks

SHOP = """
    --- shop.ts
    export class Item { price() {} }
    export function load(): Item[] { return [] }
    export function money(amount) {}
"""


def test_a_vue_template_uses_what_its_setup_script_has(project):
    project.add(SHOP).add("""
        --- price-tag.vue
        <template><b>é</b></template>
        --- Button.vue
        <template><slot /></template>
        --- Cart.vue
        <template>
          <!-- {{ money(0) }} @not money -->
          <button @click="pay">money(1)</button>  <!-- @calls pay @not Button @not money -->
          <price-tag  data-note="@calls PriceTag "
            v-for="(item, at) in items"
            :amount="at > 0 && money(
              item.price()  /* @calls Item.price */
            )"
          />
          <List #row="{ money }">{{ money(2) }}</List>  <!-- @not money -->
          {{ money(3) }} {{ half( }}  <!-- @calls money -->
          <Button />  <!-- @may Button -->
        </template>
        <script setup lang="ts" generic="T extends Array<string>">
        import PriceTag from './price-tag.vue'
        import { load, money } from './shop'
        const items = load()  // @calls load
        function pay() {}
        </script>
        <style>.a { width: money(1) } /* @not money */</style>
        --- main.ts
        import Root from './Cart.vue'
        new Root()  // @calls Cart
    """)
    check_marks(project)
    assert ("Cart", "resolved") in project.callers("money")
    assert "Cart.vue:18" in project.pack("Cart.pay")


def test_vue_options_are_the_members_of_their_component(project):
    project.add(SHOP).add("""
        --- paging.js
        export default { methods: { turn() {} } }
        --- Pager/index.vue
        <script>export default {}</script>
        --- List.vue
        <template>
          <pages @change="turn" />  <!-- @calls index.vue::Pager @calls turn -->
          <a @click="on = 1; load()">{{ total }}</a>  <!-- @calls List.load @not shop.ts::load @calls List.vue:14 -->
        </template>
        <script>
        import Pager from './Pager'
        import paging from './paging'
        import { load } from './shop'
        export default defineComponent({
          components: { Pages: Pager },
          mixins: [paging],
          watch: { total() {} },
          computed: {
            total() {},
          },
          created() { this.load() },  // @calls List.load
          methods: {
            load() {
              load()  // @calls shop.ts::load
              this.turn()  // @calls turn
            },
          },
        })
        </script>
    """)
    check_marks(project)


def test_svelte_markup_is_read_with_its_blocks(project):
    project.add(SHOP.replace("shop.ts", "src/lib/shop.ts")).add("""
        --- package.json
        { "devDependencies": { "@sveltejs/kit": "2" } }
        --- src/lib/Row.svelte
        <li>It's {name}</li>
        --- src/routes/+page.svelte
        <script>
          import Row from '$lib/Row.svelte'
          import { load, money } from '$lib/shop'
          const basket = writable()
          function focus() {}
        </script>
        {#each load() as item, at (item.id)}  <!-- @calls load -->
          <Row title="a {item.price("}")}" {...rest} />  <!-- @calls Row @calls Item.price -->
        {:else}
          <input use:focus onclick={() => at > 1 && money(1)}>  <!-- @calls focus @calls money -->
        {/each}
        {#await later then money}{money()}{/await}  <!-- @not money -->
        {#snippet line(text)}{money($basket)}{/snippet}  <!-- @calls money @calls basket -->
        {#if a}{@render line(1)}{:else if money(2)}{/if}  <!-- @calls line @calls money -->
    """)
    check_marks(project)


def test_astro_has_front_matter_markup_and_scripts(project):
    project.add(SHOP).add("""
        --- Card.astro
        <p>Plain</p>
    """)
    lines = [
        "---",
        "import Card from './Card.astro'",
        "import { load } from './shop'",
        "const items = load()  // @calls load",
        "---",
        "{items.map((item) => <Card>It's {item.price()}</Card>)}  <!-- @calls Card @calls Item.price -->",
        "{shown && <br><Card />}  <!-- @calls Card -->",
        "<script>",
        "  import { money } from './shop'",
        "  money(1)  // @calls money",
        "</script>",
    ]
    project.write("index.astro", "\n".join(lines))
    check_marks(project)


@pytest.mark.parametrize("suffix", [".vue", ".svelte", ".astro"])
def test_a_component_may_be_cut_off_anywhere(suffix, caplog):
    text = '<script>\nf()\n</script>\n<template><A v-for="a in b"\n c={d}>{#each e as f}{{ g }}</A></template>'
    for cut in [*(text[:end] for end in range(len(text))), "{" * 5000, "<a " * 5000]:
        facts = extract(f"Half{suffix}", cut)
        assert facts.definitions[0].name == "Half"
        assert all(line <= cut.count("\n") + 1 for lines in facts.uses.values() for line in lines)
    assert not caplog.text
