/** Remembers the results of a pure function, for all runs. It forgets them all when it holds `maxCount`. */
export function memoized<K, V>(compute: (key: K) => V, maxCount = 1024): (key: K) => V {
  const results = new Map<K, V>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      if (results.size >= maxCount) results.clear();
      result = compute(key);
      results.set(key, result);
    }
    return result;
  };
}
