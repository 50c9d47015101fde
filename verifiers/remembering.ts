import { LRUCache } from "lru-cache";

/** Asks once for each key, and keeps the last `max` answers. A rejection is not remembered. */
export function remembering<T>(max = 20_000): (key: string, ask: () => Promise<T>) => Promise<T> {
  const answers = new LRUCache<string, Promise<T>>({ max });
  return (key, ask) => {
    const answer = answers.get(key) ?? ask();
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}

/** The same for a reading of a task's text, which every reply to that task needs. Callers must not change it. */
export function rememberingByText<T>(read: (text: string) => T): (text: string) => T {
  const readings = new LRUCache<string, { value: T }>({
    max: 2000,
    maxSize: 2 ** 22,
    sizeCalculation: (_, text) => text.length + 1,
  });
  return (text) => {
    const known = readings.get(text);
    if (known) return known.value;
    const value = read(text);
    readings.set(text, { value });
    return value;
  };
}
