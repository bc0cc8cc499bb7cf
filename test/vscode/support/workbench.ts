import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { glob } from 'tinyglobby';
import { cache } from '../../../scripts/tools/paths';

type Text = string | RegExp;

/** VS Code shows no toast for a fourth notification within this time, which only a test is fast enough to cause. */
const TOAST_SPAM_MILLISECONDS = 800;

async function retrying(step: () => Promise<void>, recover?: () => Promise<void>, attempts = 6): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await step();
    } catch (error) {
      if (attempt === attempts) throw error;
      await recover?.();
    }
  }
}

/** What a user does in the window. Every step waits for what it needs. */
export class Workbench {
  constructor(
    readonly page: Page,
    /** Holds VS Code's own data, settings and logs. */
    readonly home: string,
    readonly workspace: string,
    readonly close: () => Promise<void>,
  ) {}

  get quickInput(): Locator {
    return this.page.locator('.quick-input-widget');
  }

  /** A list that has been answered is only hidden, and keeps its rows. */
  quickPickRow(text: Text): Locator {
    return this.quickInput.locator('.quick-input-list .monaco-list-row:visible').filter({ hasText: text }).first();
  }

  /** Runs a command from the palette, by its title as shown there. */
  async command(title: string): Promise<void> {
    if ((await this.toasts.count()) > 1) await this.page.waitForTimeout(TOAST_SPAM_MILLISECONDS);
    await this.quickOpen(`>${title}`, title);
  }

  /** `file` is relative to the workspace. */
  async open(file: string): Promise<void> {
    await this.quickOpen(path.join(this.workspace, file), path.basename(file));
    const editor = `.editor-group-container.active .monaco-editor[data-uri$="${encodeURI(file)}"]`;
    // A webview that had the focus can take it back as the list closes.
    await this.page.locator(editor).getByRole('textbox').first().focus();
    await this.page.locator(`${editor}.focused`).waitFor();
  }

  /** Finds and clicks in one step: between the steps of `click`, a list can reuse the row for another item. */
  async pick(text: Text): Promise<void> {
    await this.quickPickRow(text).locator('.label-name').first().dispatchEvent('click');
  }

  /** Waits for an input box whose title or prompt holds `prompt`, and answers it. */
  async answer(prompt: Text, text: string): Promise<void> {
    const heading = this.quickInput.locator('.quick-input-title:visible, .quick-input-message:visible');
    await heading.filter({ hasText: prompt }).first().waitFor();
    await this.quickInput.locator('.quick-input-box input').fill(text);
    await this.page.keyboard.press('Enter');
  }

  async showSidebar(): Promise<void> {
    await this.command('View: Show ETL Ops');
    await this.pane('SSIS Catalog').waitFor();
  }

  pane(title: string): Locator {
    return this.page.locator('.pane').filter({ has: this.page.locator(`.pane-header[aria-label^="${title}"]`) });
  }

  treeRow(pane: string, text: Text): Locator {
    return this.pane(pane).getByRole('treeitem').filter({ hasText: text }).first();
  }

  async expand(pane: string, ...labels: string[]): Promise<void> {
    for (const label of labels) {
      const row = this.pane(pane)
        .getByRole('treeitem')
        .filter({ has: this.page.getByText(label, { exact: true }) })
        .first();
      // A row that is being replaced loses the click.
      await retrying(async () => {
        if ((await row.getAttribute('aria-expanded')) === 'false') await row.locator('.monaco-tl-twistie').click();
        await row.and(this.page.locator('[aria-expanded="true"]')).waitFor({ timeout: 5000 });
      });
    }
  }

  /** Clicks a button that shows on a row under the pointer. */
  async rowAction(row: Locator, title: string): Promise<void> {
    await row.hover();
    await row.getByRole('button', { name: title }).click();
  }

  /** Picks from an open context menu, which ignores a click that follows too soon on its opening. */
  async menuItem(title: string): Promise<void> {
    await this.page.getByRole('menuitem', { name: title }).hover();
    await this.page.keyboard.press('Enter');
  }

  /** Asks for completions until one matches, since the editor offers plain words while the language server starts. */
  async suggestion(text: Text): Promise<Locator> {
    const row = this.page.locator('.suggest-widget.visible .monaco-list-row').filter({ hasText: text }).first();
    const askAgain = async () => {
      await this.page.keyboard.press('Escape');
      await this.page.keyboard.press('Control+Space');
    };
    await retrying(() => row.waitFor({ timeout: 2000 }), askAgain, 20);
    return row;
  }

  private get toasts(): Locator {
    return this.page.locator('.notifications-toasts .notification-list-item');
  }

  notification(text: Text): Locator {
    return this.toasts.filter({ hasText: text }).first();
  }

  async clearNotifications(): Promise<void> {
    if ((await this.toasts.count()) === 1) await this.page.waitForTimeout(TOAST_SPAM_MILLISECONDS);
    await this.command('Notifications: Clear All Notifications');
  }

  get dialog(): Locator {
    return this.page.locator('.monaco-dialog-box');
  }

  /** The content of a visible webview, by the name of its page: `monitor`, `results`. */
  async webview(name: string, timeout = 45_000): Promise<Locator> {
    for (const deadline = Date.now() + timeout; Date.now() < deadline; await this.page.waitForTimeout(50)) {
      for (const frame of this.page.frames()) {
        const isShown = async () =>
          (await frame.locator(`body[data-page="${name}"]`).count()) > 0 &&
          (await (await frame.frameElement()).getAttribute('id')) === 'active-frame' &&
          (await (await frame.parentFrame()!.frameElement()).isVisible());
        if (await isShown().catch(() => false)) return frame.locator('body');
      }
    }
    throw new Error(`No ${name} webview is visible.`);
  }

  async setTheme(theme: 'Light Modern' | 'Dark Modern' | 'Dark High Contrast'): Promise<void> {
    await this.command('Preferences: Color Theme');
    await this.quickPickRow('Browse Additional').or(this.quickPickRow('Modern')).first().waitFor();
    await this.quickInput.locator('.quick-input-box input').fill(theme);
    await this.pick(theme);
    const style = { 'Light Modern': 'vs', 'Dark Modern': 'vs-dark', 'Dark High Contrast': 'hc-black' }[theme];
    await this.page.locator(`.monaco-workbench.${style}`).waitFor();
  }

  /** The settings, logs, stored state and workspace files that hold one of `secrets`. */
  async filesHolding(...secrets: string[]): Promise<string[]> {
    const holding: string[] = [];
    for (const file of await glob('**', { cwd: this.home, dot: true, absolute: true, ignore: ['extensions/**'] })) {
      // The editor is running, and its temporary files come and go.
      const bytes = await readFile(file).catch((error) =>
        error.code === 'ENOENT' ? undefined : Promise.reject(error),
      );
      if (secrets.some((secret) => bytes?.includes(secret))) holding.push(path.relative(this.home, file));
    }
    return holding;
  }

  /** Saved in .cache/screenshots, for a person to look at. */
  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(cache, 'screenshots', `${name}.png`) });
  }

  /** A list that is still loading, or a view that takes the focus, can swallow the first try. */
  private async quickOpen(query: string, label: string): Promise<void> {
    const name = this.quickInput.locator('.quick-input-list .label-name:visible');
    const [like, exact] = [name.filter({ hasText: label }), name.getByText(label, { exact: true })];
    const choose = async () => {
      await this.page.keyboard.press('F1');
      await this.quickInput.locator('.quick-input-box input').fill(query, { timeout: 3000 });
      await like.first().waitFor({ timeout: 5000 });
      await ((await exact.count()) > 0 ? exact : like).first().dispatchEvent('click', {}, { timeout: 5000 });
    };
    await retrying(choose, () => this.page.keyboard.press('Escape'));
  }
}
