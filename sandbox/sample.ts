/** The database `Sample`: a load that is split into ranges, and a queue that hands them out. */
import type { PluginHost } from './plugin';

const BATCHES = [
  `CREATE TABLE dbo.work_queue (
    work_id int IDENTITY PRIMARY KEY,
    [group] nvarchar(128) NOT NULL,
    assignment nvarchar(max) NULL,
    is_active bit NOT NULL DEFAULT 0,
    is_done bit NOT NULL DEFAULT 0
);
CREATE TABLE dbo.SourceTable ([Range] int, [Value] int);
CREATE TABLE dbo.Staging1 ([Range] int, [Value] int);

INSERT dbo.work_queue ([group], assignment) SELECT N'SSISLoad', value FROM GENERATE_SERIES(1000, 9000, 1000);
INSERT dbo.SourceTable SELECT (value / 100 + 1) * 1000, value * 37 % 1000 FROM GENERATE_SERIES(0, 999);`,

  `-- Claims the first waiting item of a group. Both outputs are NULL when none is left.
CREATE PROCEDURE dbo.sp_get_work
    @group nvarchar(128) = NULL,            -- The group to take from; any group when NULL
    @work_id int = NULL OUTPUT,             -- The item that was claimed
    @assignment nvarchar(max) = NULL OUTPUT -- What that item asks for
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;
    SELECT @work_id = NULL, @assignment = NULL;

    BEGIN TRANSACTION;
    WITH next_item AS (
        SELECT TOP (1) work_id, assignment, is_active
        FROM dbo.work_queue WITH (UPDLOCK, READPAST, ROWLOCK)
        WHERE is_active = 0 AND is_done = 0 AND ([group] = @group OR @group IS NULL)
        ORDER BY work_id
    )
    UPDATE next_item SET is_active = 1, @work_id = work_id, @assignment = assignment;

    -- A drain would otherwise take an item that was reset by hand for one of its own to try again.
    IF OBJECT_ID(N'dbo.work_queue_state') IS NOT NULL
        UPDATE dbo.work_queue_state SET state = 'released', claim = NULL WHERE work_id = @work_id AND state <> 'done';
    COMMIT;
END`,

  `-- Puts the items of a group back to waiting.
CREATE PROCEDURE dbo.sp_reset_queue
    @group nvarchar(128),          -- The group to reset
    @include_done bit = 1,         -- 0 leaves finished items as they are
    @reset_count int = NULL OUTPUT -- How many items were put back
AS
BEGIN
    SET NOCOUNT ON;

    UPDATE dbo.work_queue SET is_active = 0, is_done = 0
    WHERE [group] = @group AND (is_active = 1 OR is_done = 1) AND (is_done = 0 OR @include_done = 1);
    SET @reset_count = @@ROWCOUNT;
END`,
];

export async function installSample(host: PluginHost): Promise<void> {
  const database = host.createDatabase('Sample');
  for (const batch of BATCHES) await database.run(batch);
}
