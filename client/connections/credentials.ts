import * as vscode from 'vscode';
import { parseServer, type SignIn } from '../../core/databases/sqlserver/settings';
import { ask, confirm } from '../ui/prompts';
import { SIGN_IN_NAMES, usesPassword, type Profile } from './profiles';

const SQL_SCOPE = 'https://database.windows.net/.default';

/**
 * A secret is filed under where and how it is sent, so no setting can send it elsewhere or with less protection.
 * A sign-in without a password stores an empty one, as the user's consent to give this server their identity.
 */
function keyOf(profile: Profile): string {
  const { host, port, instance } = parseServer(profile.server);
  const protection = [profile.encrypt ?? 'mandatory', profile.trustServerCertificate === true];
  return JSON.stringify([
    host.toLowerCase(),
    port ?? instance?.toLowerCase(),
    profile.signIn,
    profile.user ?? '',
    ...protection,
  ]);
}

export class Credentials {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  /** Never asks. Undefined when the user has to sign in first. */
  async find(profile: Profile): Promise<SignIn | undefined> {
    const password = await this.secrets.get(keyOf(profile));
    if (password === undefined) return undefined;
    switch (profile.signIn) {
      case 'singleSignOn':
        return { kind: 'singleSignOn' };
      case 'entra': {
        const session = await entraSession(profile, { silent: true });
        return session && { kind: 'entra', accessToken: session.accessToken };
      }
      default:
        return { kind: profile.signIn, user: profile.user ?? '', password };
    }
  }

  /** `chosen`: the user has just typed this server's address, so needs no question about it. */
  async ask(profile: Profile, chosen = false): Promise<void> {
    let password = '';
    if (usesPassword(profile)) {
      const title = `Password for ${profile.user} on ${profile.server}`;
      const exposure = profile.encrypt === 'optional' ? ' Encryption is optional for this connection.' : '';
      password = await ask({ title, password: true, prompt: `It is kept in VS Code's secret storage.${exposure}` });
    } else if (!chosen) {
      await confirm(
        `Sign in to ${profile.server}?`,
        `${SIGN_IN_NAMES[profile.signIn]} gives your identity to this server.`,
        'Sign In',
      );
    }
    if (profile.signIn === 'entra') await entraSession(profile, { createIfNone: true, clearSessionPreference: true });
    await this.secrets.store(keyOf(profile), password);
  }

  isFiledUnder(profile: Profile, key: string): boolean {
    return keyIfValid(profile) === key;
  }

  /** For a change that the user made to the same server and account, such as trusting its certificate. */
  async copy(from: Profile, to: Profile): Promise<void> {
    const password = await this.secrets.get(keyOf(from));
    if (password !== undefined) await this.secrets.store(keyOf(to), password);
  }

  /** Keeps the secret when one of `remaining` uses it too. */
  async forget(profile: Profile, remaining: Profile[]): Promise<void> {
    const key = keyIfValid(profile);
    if (key && !remaining.some((other) => keyIfValid(other) === key)) await this.secrets.delete(key);
  }
}

function keyIfValid(profile: Profile): string | undefined {
  try {
    return keyOf(profile);
  } catch {
    return undefined;
  }
}

function entraSession(
  profile: Profile,
  options: vscode.AuthenticationGetSessionOptions,
): Thenable<vscode.AuthenticationSession | undefined> {
  const tenant = profile.tenant ? [`VSCODE_TENANT:${profile.tenant}`] : [];
  return vscode.authentication.getSession('microsoft', [SQL_SCOPE, ...tenant], options);
}
