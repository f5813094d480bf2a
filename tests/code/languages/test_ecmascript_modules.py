"""Tests CommonJS, lazy imports and bundlers' aliases. `tests/support/marks.py` explains the `@calls` marks."""

import pytest

from ctxls.code.service.callers import find_uses
from tests.support.marks import check_marks


@pytest.mark.parametrize(
    "exporter",
    [
        "exports.send = logged(checked(async () => 1))",
        "exports['send'] = function () {}",
        "exports.send = exports.post = void 0; exports.send = () => 1",
        "module.exports = { send: logged(() => 1) }",
        "module.exports = exports = { send() {} }",
        "module.exports = function make() {}; module.exports.send = () => 1",
        "module.exports = { other() {} }; module.exports.send = () => 1",
        "var mail = exports = module.exports = {}; mail.send = function () {}",
        "Object.assign(module.exports, { send() {} })",
        "Object.defineProperty(exports, 'send', { value: () => 1 })",
        "function send() {}; Object.defineProperty(exports, 'send', { get: function () { return send } })",
        "module.exports = (function () { function send() {} return { send } })()",
        "(function (root, make) { module.exports = make() })(this, function () { return { send() {} } })",
    ],
)
def test_each_form_of_export_is_found(project, exporter):
    project.write("mail.js", exporter)
    project.add("""
        --- all.js
        __exportStar(require('./mail'), exports)
        --- use.js
        const mail = require(`./mail`)
        const compiled = __importDefault(require('./mail'))
        mail.send();  // @calls send
        (0, compiled.default.send)()  // @calls send
        require('./all').send()  // @calls send
    """)
    check_marks(project)


def test_an_export_hides_no_name_of_its_file(project):
    project.add("""
        --- store/save.js
        module.exports = function () {}
        --- routes/save.js
        const save = require('../store/save')
        module.exports = () =>
          save()  // @calls store/save.js::save @not routes/save.js::save
        --- jobs.js
        exports.run = () =>
          run()  // @calls jobs.js:3
        function run() {}
        exports.stop = () => {}
        exports.stop()  // @calls stop
        module.exports.stop()  // @calls stop
    """)
    check_marks(project)


def test_a_module_may_be_assigned_after_its_variable_is_declared(project):
    project.add("""
        --- pool.js
        exports.Pool = class { drain() {} }
        exports.label = () => ''
        --- pool.test.js
        describe('pool', () => {
          let Pool, pool
          function make() { return new Pool() }  // @calls Pool
          beforeEach(() => {
            ({ Pool } = require('./pool'));
            pool = require('./pool')
          })
          it(`drains ${require('./pool').label()}`, () => {  // @calls label
            make().drain()  // @calls drain
            pool.label()  // @calls label
          })
        })
    """)
    check_marks(project)


def test_a_stated_type_holds_for_every_assignment(project):
    project.add("""
        --- link.js
        export class Link { cut() {} }
        --- chain.js
        /** @import { Link as Piece } from './link' */
        class Chain {
          constructor(first) {
            /** @type {Piece} */
            this.head = first
          }
          step() {
            this.head = this.head.next
            this.head.cut()  // @calls cut
          }
        }
    """)
    check_marks(project)


def test_a_lazy_import_leads_to_its_component(project):
    project.add("""
        --- views.jsx
        export default function Home() {}
        export function About() {}
        --- app.jsx
        const First = React.lazy(() => import('./views'))
        const Second = dynamic(() => import('./views').then((m) => m.About))
        const routes = [{ component: () => import('./views') }]
        const one = <First />  // @calls Home @not About
        const two = <Second />  // @calls About @not Home
    """)
    check_marks(project)
    uses, _ = find_uses(project.workspace.code, "Home", every_use=True)
    assert ("app.jsx", 3) in {(each.path, each.line) for each in uses.calls}


@pytest.mark.parametrize(
    ("config", "text"),
    [
        ("vite.config.ts", "export default { resolve: { alias: { kit: fileURLToPath(new URL('./src/kit', u)) } } }"),
        ("vite.config.js", "export default { resolve: { alias: [{ find: /^kit\\//, replacement: '/src/kit/' }] } }"),
        ("webpack.config.js", "const src = path.join(__dirname, 'src'); const alias = { kit: `${src}/kit` }"),
        ("config/webpack.config.js", "module.exports = { alias: { kit: path.resolve(__dirname, '../src', 'kit') } }"),
        ("vue.config.js", "config.resolve.alias.set('a', 'b').set('kit', resolve('src/kit'))"),
        ("next.config.js", "config.resolve.alias['kit'] = path.resolve('src/kit')"),
        ("jest.config.js", "module.exports = { moduleNameMapper: { '^kit/(.*)$': '<rootDir>/src/kit/$1' } }"),
        ("package.json", '{ "_moduleAliases": { "kit": "src/kit" } }'),
    ],
)
def test_an_alias_is_read_from_a_config(project, config, text):
    project.write("src/kit/text.js", "export function trim() {}")
    project.write("src/app.js", "import { trim } from 'kit/text'\nfunction run() { trim() }")
    assert project.callers("trim") == {("run", "possible")}
    project.write(config, text)
    assert project.callers("trim") == {("run", "resolved")}


def test_only_a_known_package_rules_a_call_out(project):
    project.add("""
        --- package.json
        { "devDependencies": { "@acme/text": "1" } }
        --- text.js
        export function join() {}
        --- a.js
        import join from 'somewhere'
        import * as theirs from '@acme/text/join'
        join()  // @may text.js::join
        theirs.join()  // @not text.js::join
        require('path').join()  // @not text.js::join
        require('node:path').join()  // @not text.js::join
        --- b.js
        const join = require('somewhere')
        join()  // @may text.js::join
    """)
    check_marks(project)
