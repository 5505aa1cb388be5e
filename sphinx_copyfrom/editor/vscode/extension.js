// Starts `copyfrom lsp`, which does all the work.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function restart() {
  if (client?.isRunning()) await client.stop();
  const command = vscode.workspace.getConfiguration("copyfrom").get("command");
  client = new LanguageClient(
    "copyfrom",
    { command, args: ["lsp"] },
    {
      // By suffix, since VS Code does not know reST without another extension.
      documentSelector: [{ scheme: "file", pattern: "**/*.{rst,md,py,pyi}" }],
      initializationOptions: { runCode: vscode.workspace.isTrusted },
    },
  );
  await client.start();
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("copyfrom")) restart();
    }),
  );
  return restart();
};

exports.deactivate = () => client?.stop();
