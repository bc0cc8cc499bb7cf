/** The process that runs the editor's scripts and keeps their results. */
import { setFlagsFromString } from 'node:v8';
import { serve } from '../process/serve';
import { scriptService } from './service';

const CANCEL_MILLISECONDS = 3000;

// Rows only pass through, but V8 would let their garbage grow to four times the heap before collecting it.
setFlagsFromString('--heap-growing-percent=30');
serve(scriptService, CANCEL_MILLISECONDS);
