import { writeSync } from 'node:fs';

const BUFFER_SIZE = 1 << 16;

/**
 * Buffered standard output. It writes straight to the descriptor where it can, because setting up `process.stdout`
 * takes longer than most scripts do.
 */
export class Output {
  private buffer = '';
  private flushIsDue = false;
  /** A Windows console needs the stream to show text that is not ASCII, and so does a pipe that will not block. */
  private needsStream = process.platform === 'win32' && process.stdout.isTTY;
  private written: Promise<void> | undefined;

  constructor(private readonly onFailure: (error: NodeJS.ErrnoException) => void) {}

  /** Returns a promise when the script should wait for the reader. */
  write(text: string): Promise<void> | undefined {
    this.buffer += text;
    if (this.buffer.length >= BUFFER_SIZE) return this.flush();
    if (!this.flushIsDue) {
      this.flushIsDue = true;
      setImmediate(() => {
        this.flushIsDue = false;
        void this.flush();
      });
    }
    return undefined;
  }

  flush(): Promise<void> | undefined {
    let bytes = Buffer.from(this.buffer);
    this.buffer = '';
    try {
      while (bytes.length > 0 && !this.needsStream) bytes = bytes.subarray(writeSync(1, bytes));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN')
        return void this.onFailure(error as NodeJS.ErrnoException);
      this.needsStream = true;
    }
    if (bytes.length === 0) return this.written;
    if (!this.written) process.stdout.on('error', this.onFailure);
    return (this.written = new Promise((resolve) => process.stdout.write(bytes, () => resolve())));
  }
}
