from tests.support.marks import check_marks


def test_modules_barrels_and_manifests(project):
    check_marks(
        project.add(
            """
        --- tsconfig.json
        { // comments and trailing commas are allowed
          "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["src/*"], }, },
        }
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
        kit()  // @calls index.ts::kit
        legacy()  // @calls old.cjs:1
        theirs()  // @not sum.ts::sum
    """.replace("index.ts::kit", "kit/src/index.ts::kit")
        )
    )


def test_receivers(project):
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


def test_jsx_shadowing_and_values(project):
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
