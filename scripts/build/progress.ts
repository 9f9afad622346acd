const running = new Map<string, number>();

function secondsSince(start: number): string {
  return `${Math.round((Date.now() - start) / 1000)} s`;
}

/** Redraws the last line of a terminal with the tasks in hand. */
function redraw(): void {
  const { stderr } = process;
  if (!stderr.isTTY) return;
  const tasks = [...running].map(([title, start]) => `${title} (${secondsSince(start)})`);
  stderr.write(`\r\x1b[K${tasks.join(", ").slice(0, stderr.columns - 1)}`);
}

/** Prints a line that stays, above the line that is redrawn. */
export function report(line: string): void {
  process.stderr.write(`${process.stderr.isTTY ? "\r\x1b[K" : ""}${line}\n`);
  redraw();
}

/** Shows a task while it runs: with a ticking clock on a terminal, as one line in a log. */
export async function withProgress<T>(title: string, task: () => Promise<T>): Promise<T> {
  const start = Date.now();
  running.set(title, start);
  if (!process.stderr.isTTY) report(title);
  redraw();
  const clock = setInterval(redraw, 1000);
  try {
    return await task();
  } finally {
    clearInterval(clock);
    running.delete(title);
    if (process.stderr.isTTY) report(`${title} (${secondsSince(start)})`);
  }
}
