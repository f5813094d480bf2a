"""Tests how JavaScript and TypeScript code is read. `tests/support/marks.py` explains the `@calls` marks."""

from tests.support.marks import check_marks


def test_calls_resolve_through_modules_barrels_and_manifests(project):
    check_marks(
        project.add("""
        --- tsconfig.json
        { // comments and trailing commas are allowed
          "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["src/*"], }, },
        }
        --- package.json
        { "dependencies": { "lodash": "4" } }
        --- packages/kit/package.json
        { "name": "@shop/kit", "main": "src/index.ts" }
        --- packages/kit/src/index.ts
        export const kit = () => 1
        --- src/lib/sum.ts
        export function sum() {}
        export default function main() {}
        --- src/lib/index.ts
        export * from './sum'
        export { default as start, sum as add } from './sum.js'
        --- src/old.cjs
        function legacy() {}
        module.exports = { legacy }
        --- src/app.ts
        import { sum, add, start } from './lib'
        import * as all from '@/lib/sum'
        import { kit } from '@shop/kit'
        import { sum as theirs } from 'lodash'
        const { legacy } = require('./old.cjs')
        sum()  // @calls sum.ts::sum
        add()  // @calls sum.ts::sum
        start()  // @calls main
        all.sum()  // @calls sum.ts::sum
        kit()  // @calls kit/src/index.ts::kit
        legacy()  // @calls old.cjs:1
        theirs()  // @not sum.ts::sum
    """)
    )


def test_a_method_call_resolves_by_the_type_of_its_receiver(project):
    check_marks(
        project.add("""
        --- shapes.ts
        export interface Shape { area(): number }
        export class Base { constructor() {} name() {} }
        export class Square extends Base implements Shape {
          area() {
            return super.name()  // @calls Base.name
          }
          twice = () => this.area()  // @calls Square.area
        }
        export class Other { area() {} }
        --- app.ts
        import { type Shape, Square } from './shapes'
        async function load(): Promise<Square> { return new Square() }  // @calls Square
        class Holder {
          constructor(private square: Square) {}
          async use(many: Square[], shape: Shape, unknown: any) {
            this.square.area();  // @calls Square.area @not Other.area
            (await load()).area()  // @calls Square.area
            many.map((each) => each.area())  // @calls Square.area
            shape.area()  // @calls Shape.area @may Square.area
            unknown.area()  // @may Other.area
          }
        }
    """)
    )


def test_uses_are_found_despite_jsx_and_shadowing(project):
    check_marks(
        project.add("""
        --- ui.tsx
        export const Button = () => <button />
        export function format() {}
        --- page.jsx
        import { Button, format } from './ui'
        export function Page({ items }) {
          items.map(format)  // @calls format
          items.map((format) => format())  // @not format
          return <Button />  // @calls Button
        }
    """)
    )


def test_overloaded_call_signatures_type_a_callback(project):
    check_marks(
        project.add("""
        --- app.ts
        class Context { text() {} }
        class Other { text() {} }
        interface Route {
          <T>(handler: (c: Context) => T): Array<T>
          <T>(path: string, handler: (c: Context) => T): Array<T>
        }
        declare const get: Route
        get('/', (c) => c.text())  // @calls Context.text @not Other.text
    """)
    )


def test_calls_resolve_through_global_declarations(project):
    check_marks(
        project.add("""
        --- globals.d.ts
        declare function track(name: string): void
        interface String { shout(): string }
        --- hook.ts
        export class Editor { undo() {} }
        declare global {
          interface Window { editor: Editor }
        }
        --- app.ts
        window.editor.undo()  // @calls Editor.undo
        track('undo')  // @calls track
        String(1)  // @not String
        function own(track) {
          track()  // @not track
        }
    """)
    )


def test_calls_resolve_through_members_assigned_to_functions(project):
    check_marks(
        project.add("""
        --- menu.tsx
        const Entry = () => <li />
        export const Menu = () => <ul />
        Menu.Item = Entry
        export function delayed() {
          const run = () => {}
          run.cancel = () => {}
          return run
        }
        --- app.tsx
        import { Menu, delayed } from './menu'
        delayed().cancel()  // @calls menu.tsx:6
        const item = <Menu.Item />  // @calls Entry
    """)
    )


def test_a_variable_that_may_hold_another_function_is_not_certain(project):
    check_marks(
        project.add("""
        --- a.ts
        function join() {}
        function run(like: typeof join, options: { join?: () => void }) {
          like()  // @may a.ts:1
          const chosen = options.join ?? join
          chosen()  // @may a.ts:1
        }
    """)
    )


def test_a_value_may_hold_itself(project):
    check_marks(
        project.add("""
        --- a.js
        function go() {}
        let options = { go, next: options.next }
        options = Object.assign(options, {})
        options.next()
        options.missing()
        go()  // @calls a.js:1
    """)
    )


def test_calls_resolve_through_commonjs_and_constructor_functions(project):
    check_marks(
        project.add("""
        --- package.json
        { "name": "shop", "main": "lib/shop.js" }
        --- lib/shop.js
        const Cart = require('./cart')
        exports.open = function () { return new Cart() }
        --- lib/cart.js
        function Till() {}
        Till.prototype = {
          ring() {},
          close() { this.ring() },  // @calls Till.ring
        }
        function Cart() {
          this.till = new Till()
          this.clear = function () {}
        }
        Cart.prototype.pay = function () {
          this.till.close()  // @calls Till.close
          this.clear()  // @calls Cart.clear
        }
        module.exports = Cart
        --- test/pay.js
        require('..').open().pay()  // @calls Cart.pay @calls open
    """)
    )
    pack = project.pack("Cart.pay")
    assert "Cart.prototype.pay = function () {" in pack
    assert "Till.close" in pack
    assert "test/pay.js" in pack


def test_declarations_beside_javascript_give_its_results(project):
    check_marks(
        project.add("""
        --- server.js
        function create() { return build() }
        module.exports = create
        --- server.d.ts
        interface Server { listen(): void }
        declare function create(): Server
        export = create
        --- app.js
        require('./server')().listen()  // @calls Server.listen @calls server.js::create
    """)
    )


def test_calls_resolve_through_types_in_comments_and_plain_classes(project):
    check_marks(
        project.add("""
        --- cart.js
        module.exports = class Cart { total() {} }
        --- order.js
        /** @typedef {import('./cart')} Cart */
        class Order {
          /** @type {Cart} */
          saved
          /**
           * @param {Cart[]} carts
           * @param {?Order} [other]
           */
          constructor(carts, other) {
            this.carts = carts
            other.total()  // @calls Order.total @not Cart.total
          }
          /** @returns {Promise<Cart | null>} */
          load() { return fetchIt() }
          async total() {
            this.saved.total()  // @calls Cart.total
            this.carts[0].total();  // @calls Cart.total
            (await this.load()).total()  // @calls Cart.total
          }
        }
    """)
    )
    assert "async total() {" in project.pack("Order.total")


def test_a_static_method_is_not_its_namesake_on_instances(project):
    check_marks(
        project.add("""
        --- parser.js
        export class Parser {
          static parse() {
            new this().parse()  // @calls parser.js:5 @not parser.js:2
          }
          parse() {}
          static load() { this.parse() }  // @calls parser.js:2 @not parser.js:5
          again() { this.parse() }  // @calls parser.js:5 @not parser.js:2
        }
        --- use.js
        import { Parser } from './parser'
        class Strict extends Parser {}
        Strict.parse()  // @calls parser.js:2 @not parser.js:5
        Parser.load()  // @calls load
        new Strict().parse()  // @calls parser.js:5 @not parser.js:2
    """)
    )
