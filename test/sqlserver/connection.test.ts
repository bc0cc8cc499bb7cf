import { connect as connectSocket, createServer, type AddressInfo } from 'node:net';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { query } from '../../core/databases/query';
import { connectSqlServer } from '../../core/databases/sqlserver/connect';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { pooled } from '../../core/databases/sqlserver/pool';
import type { SqlServerSettings } from '../../core/databases/sqlserver/settings';
import { startSandbox } from '../../sandbox';
import { events } from '../databases/support';
import { behavesAsSqlServer } from './contract';

let sandbox: Awaited<ReturnType<typeof startSandbox>>;
let settings: SqlServerSettings;

beforeAll(async () => {
  sandbox = await startSandbox({ ssisdb: false });
  settings = parseConnectionString(sandbox.connectionString);
});
afterAll(() => sandbox.close());

async function connect(changes: Partial<SqlServerSettings> = {}) {
  const connection = await connectSqlServer({ ...settings, ...changes });
  onTestFinished(() => connection.close());
  return connection;
}

describe('a session', () => {
  behavesAsSqlServer(connect, () => sandbox);

  it("signs in once, and keeps the login's language and date order", async () => {
    const sent: string[] = [];
    onTestFinished(sandbox.onBatch(({ sql }) => sent.push(sql)));
    const before = await sandbox.counts();
    await connect();
    expect((await sandbox.counts()).logins).toBe(before.logins + 1);
    expect(sent.join()).toMatch(/set ansi_nulls/);
    expect(sent.join()).not.toMatch(/language|dateformat|datefirst/i);
  });

  it('leaves no transaction in a pool after a query was given up', async () => {
    const pool = pooled(() => connectSqlServer(settings));
    onTestFinished(() => pool.close());
    const giveUp = new AbortController();
    const reading = (async () => {
      for await (const event of pool.execute(
        `BEGIN TRAN; RAISERROR('in', 0, 1) WITH NOWAIT; WAITFOR DELAY '01:00:00'`,
        { signal: giveUp.signal },
      )) {
        if (event.kind === 'message') giveUp.abort(new Error('too slow'));
      }
    })();
    await expect(reading).rejects.toThrow('too slow');
    expect(await query(pool, 'SELECT @@TRANCOUNT AS open_count')).toEqual([{ open_count: 0 }]);
  });

  it('leaves no transaction in a pool after a batch has failed', async () => {
    const pool = pooled(() => connectSqlServer(settings));
    onTestFinished(() => pool.close());
    await expect(query(pool, `BEGIN TRAN; THROW 50000, 'no', 1;`)).rejects.toThrow('no');
    expect(await query(pool, 'SELECT @@TRANCOUNT AS open_count')).toEqual([{ open_count: 0 }]);
  });

  it('is replaced in a pool when it is lost', async () => {
    const pool = pooled(() => connectSqlServer(settings));
    onTestFinished(() => pool.close());
    await sandbox.dropAt({ when: 'after', containing: 'doomed' });
    await expect(query(pool, `SELECT 'doomed' AS a`)).rejects.toThrow('was lost');
    expect(await query(pool, 'SELECT 1 AS one')).toEqual([{ one: 1 }]);
  });
});

describe('replies that only a real server sends, written from MS-TDS', () => {
  let plain: typeof sandbox;
  beforeAll(async () => void (plain = await startSandbox({ tls: false, ssisdb: false })));
  afterAll(() => plain.close());

  /** Signs in to the sandbox through a relay, which answers one batch itself. */
  async function eventsOf(tokens: string) {
    const body = Buffer.from(tokens.replace(/\s/g, ''), 'hex');
    const reply = Buffer.concat([Buffer.of(4, 1, 0, body.length + 8, 0, 0, 1, 0), body]);
    const relay = createServer((client) => {
      const server = connectSocket(plain.port, '127.0.0.1').on('error', () => {});
      server.pipe(client).on('error', () => {});
      client.on('data', (bytes) => (bytes.includes('canned', 'utf16le') ? client.write(reply) : server.write(bytes)));
      onTestFinished(() => void server.destroy());
    }).listen(0, '127.0.0.1');
    await once(relay, 'listening');
    onTestFinished(() => void relay.close());
    const address = { host: '127.0.0.1', port: (relay.address() as AddressInfo).port };
    return events(
      await connect({ ...parseConnectionString(plain.connectionString), encrypt: 'optional', address }),
      'canned',
    );
  }

  it('hides the count of an assignment, and keeps that of a SELECT or UPDATE', async () => {
    const [assignment, update] = ['fd 1100 c100 0100000000000000', 'fd 1000 c500 0200000000000000'];
    const select = `81 0100 00000000 0000 38 00  d1 07000000  ${assignment}`;
    expect(await eventsOf([assignment, select, assignment, update].join(''))).toMatchObject([
      { kind: 'columns' },
      { rows: [[7]] },
      { count: 1 },
      { count: 2 },
    ]);
  });

  it('gives a geography as its bytes', async () => {
    const udt = `f0 ffff 00 00 09 ${Buffer.from('geography', 'utf16le').toString('hex')} 0000`;
    const row = 'd1 0200000000000000 02000000 e610 00000000';
    expect(await eventsOf(`81 0100 00000000 0000 ${udt} 00 ${row} fd 0000 c100 0000000000000000`)).toMatchObject([
      { columns: [{ type: 'geography' }] },
      { rows: [['0xE610']] },
    ]);
  });

  it('loses only the connection to a token that the driver does not know', async () => {
    await expect(eventsOf('a5 0300 010100 fd 0000 c100 0000000000000000')).rejects.toThrow('was lost');
  });
});

describe('signing in', () => {
  const scheme = async (changes: Partial<SqlServerSettings>) =>
    (await query(await connect(changes), `SELECT CAST(CONNECTIONPROPERTY('auth_scheme') AS nvarchar(20)) AS s`))[0]?.s;

  it('works as a SQL login, a Windows account and with a token', async () => {
    expect(await scheme({})).toBe('SQL');
    expect(await scheme(parseConnectionString(sandbox.windowsAccount.connectionString))).toBe('NTLM');
    expect(await scheme({ signIn: { kind: 'entra', accessToken: sandbox.accessToken } })).not.toMatch(/^(SQL|NTLM)$/);
  });

  it('names a wrong password, without repeating it', async () => {
    const error = await connect({ signIn: { kind: 'sqlLogin', user: sandbox.user, password: 'wrong-one' } }).catch(
      (e) => e,
    );
    expect(error).toMatchObject({
      message: expect.stringContaining('Check the user name and password'),
      details: { refusal: 'login', number: 18456 },
    });
    expect(error.message).not.toContain('wrong-one');
  });

  it('names a missing database', async () => {
    await expect(connect({ database: 'Nowhere' })).rejects.toThrow(/database Nowhere .* does not exist/);
  });

  it('sends no password to a server whose certificate is not trusted', async () => {
    const before = await sandbox.counts();
    await expect(connect({ trustServerCertificate: false })).rejects.toMatchObject({
      details: { refusal: 'certificate' },
    });
    expect((await sandbox.counts()).loginAttempts).toBe(before.loginAttempts);
  });

  it('sends no password to a server without TLS, unless encryption is optional', async () => {
    const plain = await startSandbox({ tls: false, ssisdb: false });
    onTestFinished(() => plain.close());
    const target = parseConnectionString(plain.connectionString);
    await expect(connect({ ...target, encrypt: 'mandatory' })).rejects.toThrow('offers no encryption');
    expect((await plain.counts()).loginAttempts).toBe(0);
    await connect({ ...target, encrypt: 'optional' });
    expect((await plain.counts()).logins).toBe(1);
  });

  it('names a server that does not answer, and one that is not there', async () => {
    const silent = createServer((socket) => socket.resume());
    await new Promise<void>((resolve) => silent.listen(0, '127.0.0.1', resolve));
    const address = { host: '127.0.0.1', port: (silent.address() as AddressInfo).port };
    await expect(connect({ address, connectTimeoutSeconds: 1 })).rejects.toThrow(
      /Cannot reach .* did not answer in time/,
    );
    await new Promise((resolve) => silent.close(resolve));
    await expect(connect({ address })).rejects.toThrow(
      /Cannot reach .* nothing accepts connections there. Check the address/,
    );
  });
});
