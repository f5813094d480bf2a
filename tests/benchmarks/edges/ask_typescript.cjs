// Prints what the TypeScript compiler makes of the calls on a sample of lines. Run by `oracles`.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");

const request = JSON.parse(fs.readFileSync(0, "utf8"));
const known = new Set(request.paths);
const relative = (file) => path.relative(request.root, file.fileName);
const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;

function calleeOf(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) return node.expression;
  if (ts.isDecorator(node) && !ts.isCallExpression(node.expression)) return node.expression;
  if (ts.isTaggedTemplateExpression(node)) return node.tag;
  if (ts.isJsxOpeningLikeElement(node) && !/^[a-z][\w-]*$/.test(node.tagName.getText())) return node.tagName;
}

const nameOf = (callee) => (ts.isPropertyAccessExpression(callee) ? callee.name : callee);

/** `f.call()` and `f.apply()` count as calls of `f` too. */
function callSites(file) {
  const sites = [];
  (function visit(node) {
    let callee = calleeOf(node);
    while (callee && (ts.isNonNullExpression(callee) || ts.isParenthesizedExpression(callee))) callee = callee.expression;
    if (callee && ts.isPropertyAccessExpression(callee) && ["call", "apply"].includes(callee.name.text)) {
      sites.push({ call: node, name: nameOf(callee.expression) });
    }
    if (callee) sites.push({ call: node, name: nameOf(callee) });
    ts.forEachChild(node, visit);
  })(file);
  return sites;
}

const isCode = (node) => ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isClassExpression(node);

/** A function, a method or a class, also where it is the value that a name starts with. */
function isCallable(node) {
  if (ts.isPropertyAccessExpression(node) && ts.isBinaryExpression(node.parent)) return isCode(node.parent.right);
  if (ts.isExportAssignment(node)) return isCode(node.expression);
  if (ts.isParameter(node) || ts.isBindingElement(node) || ts.isAccessor(node)) return false;
  return ts.isFunctionLike(node) || ts.isClassLike(node) || Boolean(node.initializer && isCode(node.initializer));
}

function place(node) {
  const file = relative(node.getSourceFile());
  const name = ts.getNameOfDeclaration(node);
  const word = ts.isConstructorDeclaration(node) ? "constructor" : (name?.text ?? "");
  return [known.has(file) ? file : "", lineOf(name ?? node), word, isCallable(node)];
}

/** As "go to definition" does, takes `a` in `const { a } = b` to mean the property. */
function destructured(checker, node) {
  if (!ts.isBindingElement(node) || !ts.isObjectBindingPattern(node.parent)) return undefined;
  const owner = checker.getNonNullableType(checker.getTypeAtLocation(node.parent));
  return checker.getPropertyOfType(owner, (node.propertyName ?? node.name).text ?? "")?.declarations;
}

function answer(checker, { call, name }) {
  if (name.kind === ts.SyntaxKind.SuperKeyword) {
    const constructor = checker.getResolvedSignature(call)?.declaration;
    return ["constructor", constructor ? [place(constructor)] : [], []];
  }
  if (!ts.isMemberName(name)) return ["", [], []];
  let symbol = checker.getSymbolAtLocation(name);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const values = (symbol?.declarations ?? []).flatMap((each) => destructured(checker, each) ?? each).filter(
    (each) => !(ts.isInterfaceDeclaration(each) || ts.isTypeAliasDeclaration(each) || ts.isModuleDeclaration(each)),
  );
  if (values.every(isCallable)) return [name.text, values.map(place), []];
  const type = checker.getNonNullableType(checker.getTypeAtLocation(name));
  const held = (type.isUnion() ? type.types : [type]).flatMap((each) => each.symbol?.declarations ?? []);
  return [name.text, values.map(place), held.filter((each) => isCallable(each) && (each.body || each.members)).map(place)];
}

function optionsOf(config) {
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  const own = config ? ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options : {};
  const defaults = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve, jsx: ts.JsxEmit.Preserve };
  return { ...defaults, ...own, allowJs: true, noEmit: true, types: [] };
}

const lines = new Map();
for (const each of request.paths) {
  const name = path.join(request.root, each);
  const file = ts.createSourceFile(name, ts.sys.readFile(name), ts.ScriptTarget.Latest, true);
  for (const site of callSites(file)) lines.set(`${each}:${lineOf(site.name)}`, name);
}
const shuffled = [...lines.keys()].map((key) => [createHash("sha1").update(request.seed + key).digest("hex"), key]);
const chosen = new Set(shuffled.sort().slice(0, request.lines).map((each) => each[1]));

// Each file is checked with the options of the nearest tsconfig.json.
const programs = new Map();
for (const name of new Set([...chosen].map((key) => lines.get(key)))) {
  const config = ts.findConfigFile(path.dirname(name), (each) => each.startsWith(request.root) && fs.existsSync(each));
  programs.set(config, [...(programs.get(config) ?? []), name]);
}
const sites = [];
for (const [config, names] of programs) {
  const program = ts.createProgram(names, optionsOf(config));
  const checker = program.getTypeChecker();
  for (const file of names.map((name) => program.getSourceFile(name))) {
    for (const site of callSites(file)) {
      const line = lineOf(site.name);
      if (chosen.has(`${relative(file)}:${line}`)) sites.push([relative(file), line, ...answer(checker, site)]);
    }
  }
}
process.stdout.write(JSON.stringify({ lines: lines.size, sites }));
