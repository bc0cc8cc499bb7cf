/** The process that runs the editor's scripts and keeps their results. */
import { serve } from '../process/serve';
import { scriptService } from './service';

const CANCEL_MILLISECONDS = 3000;

serve(scriptService, CANCEL_MILLISECONDS);
