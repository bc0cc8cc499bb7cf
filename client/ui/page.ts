import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type * as vscode from 'vscode';

/**
 * Loads one of the pages in client/webview. Pages build their content from messages, so no data is ever parsed as HTML.
 * A page fetches nothing: files come through a service worker, which VS Code 1.100 replaces whenever another webview
 * opens, and a page whose script is lost that way stays blank.
 */
export function loadPage(webview: vscode.Webview, name: string): void {
  const read = (extension: string): string => readFileSync(path.join(__dirname, 'webview', name + extension), 'utf8');
  const nonce = randomBytes(16).toString('hex');
  webview.options = { enableScripts: true, localResourceRoots: [] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; font-src data:; script-src 'nonce-${nonce}'">
    <style nonce="${nonce}">${read('.css')}</style>
    <script nonce="${nonce}" type="module">${read('.js')}</script>
  </head>
  <body data-page="${name}"></body>
</html>`;
}
