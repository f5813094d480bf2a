/** Sets up another agent: the user picks it, sees the change and confirms. */

import * as vscode from "vscode";

import { requireAnswer, registerCommands } from "../commands";
import type { Focus } from "../editor/focus";
import { textTabs } from "../editor/tabs";
import type { HostStatus, SetupParams } from "../protocol";
import type { Server } from "../server/server";
import { withoutIcons, withoutLinks } from "../plainText";
import { CAN_OFFER_TOOLS } from "../tools";

const PREVIEW = vscode.Uri.parse("ctxls-setup:/ctxls setup.diff");

function stateName({ state }: HostStatus["user"]): string {
  return {
    "not set up": vscode.l10n.t("not set up"),
    "set up": vscode.l10n.t("set up"),
    provided: vscode.l10n.t("set up"),
    "partly set up": vscode.l10n.t("partly set up"),
    "out of date": vscode.l10n.t("out of date"),
    unreadable: vscode.l10n.t("unreadable"),
  }[state];
}

function choices(status: HostStatus): (vscode.QuickPickItem & SetupParams)[] {
  const labels = {
    project: [vscode.l10n.t("Set up for this project"), vscode.l10n.t("Remove from this project")],
    user: [vscode.l10n.t("Set up for all my projects"), vscode.l10n.t("Remove from all my projects")],
  } as const;
  return (["project", "user"] as const).flatMap((scope) => {
    const { state, detail } = status[scope];
    const [add, remove] = labels[scope];
    const common = {
      host: status.host,
      scope,
      description: stateName(status[scope]),
      detail: withoutIcons(detail),
    };
    return [
      ...(state === "set up" ? [] : [{ ...common, label: add, remove: false }]),
      ...(state === "not set up" ? [] : [{ ...common, label: remove, remove: true }]),
    ];
  });
}

function summary({ present, project, user }: HostStatus): string {
  const states = [
    project.state !== "not set up" && vscode.l10n.t("{0} for this project", stateName(project)),
    user.state !== "not set up" && vscode.l10n.t("{0} for all my projects", stateName(user)),
  ];
  return states.filter(Boolean).join(", ") || (present ? vscode.l10n.t("found, not set up") : "");
}

/** Without the API for tools, this editor's own agent needs the MCP server like any other. */
async function askHost(hosts: HostStatus[]): Promise<HostStatus> {
  const others = hosts
    .filter(({ host }) => host !== "vscode" || !CAN_OFFER_TOOLS)
    .sort((a, b) => Number(b.present) - Number(a.present))
    .map((status) => ({ label: status.title, description: summary(status), status }));
  return (await requireAnswer(vscode.window.showQuickPick(others, { title: vscode.l10n.t("Which agent?") })))
    .status;
}

/** Set-up merges into the repository's own agent config, and leads the user to start an agent that obeys it. */
async function askForTrust(): Promise<void> {
  const message = vscode.l10n.t("ctxls sets up agents only in a workspace that you trust.");
  if (await vscode.window.showWarningMessage(message, vscode.l10n.t("Manage Workspace Trust"))) {
    await vscode.commands.executeCommand("workbench.trust.manage");
  }
}

async function closePreview(): Promise<void> {
  await vscode.window.tabGroups.close(textTabs(({ scheme }) => scheme === PREVIEW.scheme));
}

export function registerSetup(server: Server, focus: Focus): vscode.Disposable {
  let diff = "";
  let previews = 0;

  /** `named` is a host's name. A menu passes something else, and the user is then asked. */
  async function setUp(named: unknown): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      await askForTrust();
      return;
    }
    const folder = focus.folder?.uri.toString();
    const { hosts } = await server.request("ctxls/hosts", { folder });
    const status = hosts.find(({ host }) => host === named) ?? (await askHost(hosts));
    const { title } = status;
    const { host, scope, remove } = await requireAnswer(
      vscode.window.showQuickPick(choices(status), { title }),
    );

    const params = { folder, host, scope, remove };
    const { files } = await server.request("ctxls/setup", { ...params, dryRun: true });
    if (files.length === 0) {
      void vscode.window.showInformationMessage(vscode.l10n.t("There is nothing to change for {0}.", title));
      return;
    }
    diff = files.map((file) => file.diff).join("\n");
    await vscode.window.showTextDocument(PREVIEW.with({ query: String(++previews) }));
    try {
      // Unlike a dialog, it leaves the diff free to scroll.
      const apply = {
        label: vscode.l10n.t("Apply"),
        description: withoutIcons(files.map(({ path }) => path).join(", ")),
      };
      const options = { title: vscode.l10n.t("Make this change for {0}?", title), ignoreFocusOut: true };
      if (
        (await vscode.window.showQuickPick([apply, { label: vscode.l10n.t("Cancel") }], options)) !== apply
      ) {
        return;
      }
    } finally {
      await closePreview();
    }
    const { next } = await server.request("ctxls/setup", params);
    const done = remove
      ? vscode.l10n.t("ctxls is removed from {0}.", title)
      : vscode.l10n.t("{0} is set up. {1}", title, next);
    void vscode.window.showInformationMessage(withoutLinks(done));
    await vscode.commands.executeCommand("setContext", "ctxls.hasSetUp", !remove);
  }

  const pause = (paused: boolean) => () => server.request("ctxls/pause", { paused });

  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(PREVIEW.scheme, {
      provideTextDocumentContent: () => diff,
    }),
    registerCommands({ setUp, pause: pause(true), resume: pause(false) }),
  );
}
