/** How much one function remembers, in characters of its keys. It holds five years of hours. */
const ROOM = 2 ** 21;
const ENTRY = 16;

/** For a slow function of a key that comes again row after row. It forgets all when it is full. */
export function remembering<Key extends string | number, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new Map<Key, Result>();
  let used = 0;
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      if (used > ROOM) results.clear();
      used = (results.size > 0 ? used : 0) + ENTRY + String(key).length;
      const own = detached(key);
      results.set(own, (result = compute(own)));
    }
    return result;
  };
}

/** A copy. To keep a piece of a line would keep the whole chunk of the file that it was cut from. */
export function detached<Value>(value: Value): Value {
  return structuredClone(value);
}
