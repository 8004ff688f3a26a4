/** BM25's inverse document frequency, scaled so that a tag of one note has rarity 1 in a store of any size. */
export function rarity(frequency: number, notes: number): number {
  const inverse = (holders: number): number => Math.log((Math.max(notes, holders) + 1) / (holders + 0.5));
  return inverse(Math.max(frequency, 1)) / inverse(1);
}
