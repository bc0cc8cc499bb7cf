import type { DatabaseError } from '../../core/databases/connection';
import { parseEncryption, parseServer, type SqlServerSettings } from '../../core/databases/sqlserver/settings';
import { messageOf } from '../../core/errors';
import { RemediableError } from '../ui/errors';
import type { Credentials } from './credentials';
import { SIGN_IN_NAMES, type Profile } from './profiles';
import { Server, type Use } from './server';

/** A server from the `etlops.connections` setting. */
export class ProfileServer extends Server {
  readonly contextValue = 'connection';
  /** Set while the stored sign-in is known to be wrong: sending it again and again would lock the account. */
  private readonly rejections = new Map<Use, DatabaseError>();

  constructor(
    public profile: Profile,
    private readonly credentials: Credentials,
  ) {
    super();
  }

  get name(): string {
    return this.profile.name;
  }

  get description(): string {
    return [this.profile.server, this.profile.database].filter(Boolean).join(' / ');
  }

  get address(): string {
    return this.profile.server;
  }

  get signInName(): string {
    return SIGN_IN_NAMES[this.profile.signIn];
  }

  get production(): boolean {
    return this.profile.production !== false;
  }

  async settings(use: Use = 'database'): Promise<SqlServerSettings> {
    if (this.rejections.has(use)) throw this.rejections.get(use);
    const target = this.target();
    const signIn = await this.credentials.find(this.profile);
    if (!signIn) throw this.remediable(`Sign in to use ${this.name}.`, { 'Sign In': 'signIn' }, { refusal: 'login' });
    return { ...target, signIn };
  }

  async signIn(use: Use = 'database'): Promise<void> {
    this.target();
    if (this.rejections.has(use) || !(await this.credentials.find(this.profile))) await this.signInAgain();
  }

  async signInAgain(): Promise<void> {
    this.target();
    await this.credentials.ask(this.profile);
    this.rejections.clear();
  }

  /** Another window may have stored the right password. */
  secretChanged(key: string): void {
    if (this.credentials.isFiledUnder(this.profile, key)) this.rejections.clear();
  }

  explain(error: DatabaseError, use: Use = 'database'): DatabaseError {
    const { refusal } = error.details;
    const edit = { 'Edit Connection': 'editConnection' };
    if (refusal === 'login') {
      const rejection = this.remediable(error.message, { 'Sign In Again': 'signIn', ...edit }, error.details);
      this.rejections.set(use, rejection);
      return rejection;
    }
    if (refusal === 'certificate') {
      const message = `${error.message} If you know that this is the right server, you can trust it.`;
      return this.remediable(message, { 'Trust This Server': 'trustServer', ...edit }, error.details);
    }
    return refusal ? this.remediable(error.message, edit, error.details) : error;
  }

  /** Checks the profile, which may have been written by hand. */
  private target(): Omit<SqlServerSettings, 'signIn'> {
    const { server, database, signIn, encrypt = 'mandatory', trustServerCertificate } = this.profile;
    try {
      if (!Object.hasOwn(SIGN_IN_NAMES, signIn))
        throw new Error(`signIn must be one of ${Object.keys(SIGN_IN_NAMES).join(', ')}.`);
      return {
        address: parseServer(server ?? ''),
        database: database || undefined,
        encrypt: parseEncryption(String(encrypt)),
        trustServerCertificate: trustServerCertificate === true,
      };
    } catch (error) {
      throw this.remediable(`The settings of ${this.name} are wrong. ${messageOf(error)}`, {
        'Edit Connection': 'editConnection',
      });
    }
  }

  private remediable(
    message: string,
    commands: Record<string, string>,
    details?: DatabaseError['details'],
  ): RemediableError {
    const remedies = Object.entries(commands).map(([title, command]) => ({
      title,
      command: `etlops.${command}`,
      arguments: [this.name],
    }));
    return new RemediableError(message, remedies, details);
  }
}
