import { endWithParent } from '../../core/process/orphan';
import { HplsqlAdapter, PATIENCE_MILLISECONDS } from './adapter';

const adapter = new HplsqlAdapter();
process.on('SIGTERM', () => adapter.shutdown());
adapter.start(process.stdin, process.stdout);
endWithParent(PATIENCE_MILLISECONDS);
