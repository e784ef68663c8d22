// The tasks of all queues that have not started. Closing the tab would drop them.
let waiting = 0;
addEventListener("beforeunload", (event) => waiting > 0 && event.preventDefault());

/** A queue. Each task that it is given starts when the one before has ended, however that went. */
export function turns() {
  let last: Promise<unknown> = Promise.resolve();
  return <T>(task: () => Promise<T>): Promise<T> => {
    waiting++;
    const done = last.then(() => {
      waiting--;
      return task();
    });
    last = done.catch(() => null);
    return done;
  };
}
