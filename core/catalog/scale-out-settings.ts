/** What the keys of the Scale Out services' settings files mean. */

interface Setting {
  meaning: string;
  default: string;
}

const SET_UP = 'set by the installer';

const MASTER: Record<string, [meaning: string, byDefault: string]> = {
  PortNumber: [
    "The HTTPS port on which the master listens for workers. Each worker's MasterEndpoint must name it.",
    '8391',
  ],
  SSLCertThumbprint: [
    "Picks the TLS certificate that the master shows to workers. Each worker's MasterHttpsCertThumbprint must equal it.",
    SET_UP,
  ],
  SqlServerName: [
    'The SQL Server that holds SSISDB, as Server or Server\\Instance.',
    'the one installed with the master',
  ],
  CleanupCompletedJobsIntervalInMs: ['Milliseconds between two clean-ups of finished jobs.', '43200000 (12 hours)'],
  DealWithExpiredTasksIntervalInMs: [
    'Milliseconds between two checks for jobs that have expired.',
    '300000 (5 minutes)',
  ],
  MasterHeartbeatIntervalInMs: [
    'Milliseconds between two updates of LAST_ONLINE_TIME in catalog.master_properties. ETL Ops calls the master silent after it misses three.',
    '30000 (30 seconds)',
  ],
  SqlConnectionTimeoutInSecs: ['Seconds that the master waits for a connection to SSISDB.', '15'],
};

const WORKER: typeof MASTER = {
  DisplayName: ['A name for this worker. SQL Server 2017 ignores it.', "the machine's name"],
  Description: ['A description of this worker. SQL Server 2017 ignores it.', 'empty'],
  MasterEndpoint: [
    "The master's address, as https://machine:port. The name must match the master's certificate.",
    SET_UP,
  ],
  MasterHttpsCertThumbprint: [
    "The certificate by which this worker recognises the master: the master's SSLCertThumbprint.",
    SET_UP,
  ],
  WorkerHttpsCertThumbprint: ['The certificate with which this worker proves itself to the master.', SET_UP],
  StoreLocation: ["Whose certificate stores hold the worker's certificate.", 'LocalMachine'],
  StoreName: ["The certificate store that holds the worker's certificate.", 'My'],
  AgentHeartbeatInterval: [
    'The time between two heartbeats of this worker. ETL Ops calls a worker silent after 3 minutes without one.',
    '00:01:00',
  ],
  TaskHeartbeatInterval: ["The time between two reports of a running task's state to the master.", '00:00:10'],
  HeartbeatErrorTolerance: [
    'A task is ended when its reports have been answered only with errors for this long.',
    '00:10:00',
  ],
  TaskRequestMaxCPU: ['The worker asks for no new task while CPU use is above this percentage.', '70.0'],
  TaskRequestMinMemory: [
    'The worker asks for no new task while fewer megabytes of memory than this are free.',
    '100.0',
  ],
  MaxTaskCount: ['The most tasks that this worker holds at one time.', '10'],
  LeaseInterval: ["How long the worker's lease on a task lasts.", '00:01:00'],
  TasksRootFolder: ['Where task logs go.', "empty, for a folder under the service account's AppData\\Local\\SSIS"],
  TaskLogLevel: [
    'What task logs hold, as a sum of 1 verbose, 2 information, 4 warning, 8 error, 16 progress, 32 critical error and 64 audit.',
    '126 (all but verbose)',
  ],
  TaskLogSegment: ['How much time one task log file covers.', '00:00:00'],
  TaskLogEnabled: ['Whether task logs are written.', 'true'],
  ExecutionLogCacheFolder: [
    'Where execution logs wait on their way to SSISDB.',
    "empty, for a folder under the service account's AppData\\Local\\SSIS",
  ],
  ExecutionLogMaxBufferLogCount: ['The most execution log entries in one buffer in memory.', '10000'],
  ExecutionLogMaxInMemoryBufferCount: ['The most buffers of execution log entries kept in memory.', '10'],
  ExecutionLogRetryCount: ['How often a failed write of the execution log is tried again.', '3'],
  ExecutionLogRetryTimeout: [
    'How long failed writes of the execution log are tried again, whatever ExecutionLogRetryCount says.',
    '7.00:00:00 (7 days)',
  ],
  AgentId: ["This worker's WorkerAgentId in catalog.worker_agents.", 'generated'],
};

/** As Microsoft's documentation for SQL Server 2017 spelled them. */
const OLD_SPELLINGS = new Map([
  ['heartbeaterrortollerance', 'heartbeaterrortolerance'],
  ['leaseinternval', 'leaseinterval'],
]);

export function scaleOutSetting(fileName: string, key: string): Setting | undefined {
  const wanted = OLD_SPELLINGS.get(key.toLowerCase()) ?? key.toLowerCase();
  const settings = /WorkerSettings\.config$/i.test(fileName) ? WORKER : MASTER;
  const [, found] = Object.entries(settings).find(([name]) => name.toLowerCase() === wanted) ?? [];
  return found && { meaning: found[0], default: found[1] };
}
