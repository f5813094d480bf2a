/** Turns the editor's diagnostics into items of the basket. */

import * as vscode from "vscode";

import { requireAnswer, plainItem } from "../commands";
import { type Place, placeAt } from "../packs/places";

export type Problem = Place & { note: string };

/** Indexed by `vscode.DiagnosticSeverity`. The words are for the model, and are also the names of the icons. */
const SEVERITIES = ["error", "warning", "info"];

function isProblem(uri: vscode.Uri, { severity }: vscode.Diagnostic): boolean {
  return severity in SEVERITIES && uri.scheme === "file" && !!vscode.workspace.getWorkspaceFolder(uri);
}

function problemOf(uri: vscode.Uri, { range, severity, message, source, code }: vscode.Diagnostic): Problem {
  const origin = [source, typeof code === "object" ? code.value : code].filter(Boolean).join(" ");
  const note = `${SEVERITIES[severity] ?? ""} at line ${range.start.line + 1}: ${message}${origin && ` (${origin})`}`;
  return { ...placeAt(uri, range.start), note };
}

export async function askProblems(): Promise<Problem[]> {
  const items = vscode.languages
    .getDiagnostics()
    .flatMap(([uri, diagnostics]) =>
      diagnostics.filter((each) => isProblem(uri, each)).map((each) => ({ uri, each })),
    )
    .sort((a, b) => a.each.severity - b.each.severity)
    .map(({ uri, each }) => {
      const problem = problemOf(uri, each);
      return {
        ...plainItem(each.message, problem.scope),
        iconPath: new vscode.ThemeIcon(SEVERITIES[each.severity] ?? ""),
        problem,
      };
    });
  if (items.length === 0) {
    throw new Error(vscode.l10n.t("No problems have been reported in this workspace's files."));
  }
  const options = { title: vscode.l10n.t("Add a problem to the basket"), matchOnDescription: true };
  return [(await requireAnswer(vscode.window.showQuickPick(items, options))).problem];
}

/** The Problems view has no menu for extensions, but it lists the quick fixes of each problem. */
export function offerProblems(): vscode.Disposable {
  const kind = vscode.CodeActionKind.QuickFix.append("ctxls");
  return vscode.languages.registerCodeActionsProvider(
    { scheme: "file" },
    {
      provideCodeActions({ uri }, _range, context) {
        const diagnostics = context.diagnostics.filter((each) => isProblem(uri, each));
        if (diagnostics.length === 0 || !vscode.workspace.getConfiguration("ctxls").get("basket.quickFix")) {
          return [];
        }
        const title = vscode.l10n.t("Add Problem to ctxls Basket");
        const problems = diagnostics.map((each) => problemOf(uri, each));
        const command = { title, command: "ctxls.basket.addProblem", arguments: [problems] };
        return [Object.assign(new vscode.CodeAction(title, kind), { diagnostics, command })];
      },
    },
    { providedCodeActionKinds: [kind] },
  );
}
