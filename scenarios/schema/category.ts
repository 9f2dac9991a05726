export const CATEGORIES = ["published-bug", "by-design", "found-by-highwater"] as const;

/** What sort of failure a scenario shows. */
export type Category = (typeof CATEGORIES)[number];

const WORDS: Readonly<Record<Category, string>> = {
  "published-bug": "a published bug",
  "by-design": "by design",
  "found-by-highwater": "a flaw that highwater found",
};

export function categoryText(category: Category): string {
  return WORDS[category];
}
