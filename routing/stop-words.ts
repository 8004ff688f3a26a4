/** Rarity already discounts common words. These are listed because a small store cannot tell that they are common. */
const ENGLISH = `a about also am an and any are as at be been being both but by can could did do does for from had has have
  he her hers him his how i if in into is it its many me much my of on or our she should so some than that the their them
  then there these they this those to us was we were what when where which while who whom whose why with would you your`;

/** Function words of other languages, except those that are words or names in English: "die", "war", "MIT". */
const OTHER = `aber als auch auf aus bei dann das dass dem der des diese diesem diesen dieser dieses durch ein eine einem
  einen einer eines für gibt haben hatte ihr ihre ihrem ihren ihrer ihres im ist kann nach oder sein seinem seinen seiner
  seines sich sie sind soll sollte über und viele vom von vor wann waren warum welche welchem welchen welcher welches wem
  wen wenn wer werden wie wird wo wurde wurden zu zum zur
  combien dans est les où pourquoi quand que quel quelle quelles quels qui quoi une
  cuál cuáles cuándo cuánto cuántos cómo dónde qué quién una
  где как какая какие какой когда кто почему сколько что
  的 了 是 吗 呢 什 么 哪 谁 の は が を に か`;

/** In lower case and with their accents, so that one language's stop word does not hide another's noun. */
export const STOP_WORDS: ReadonlySet<string> = new Set(`${ENGLISH} ${OTHER}`.split(/\s+/));

const [ENGLISH_WORDS, OTHER_WORDS] = [new Set(ENGLISH.split(/\s+/)), new Set(OTHER.split(/\s+/))];

/** Whether its function words are rather those of another language than English. */
export function isForeign(text: string): boolean {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const count = (known: Set<string>): number => words.filter((word) => known.has(word)).length;
  return count(OTHER_WORDS) >= Math.max(1, count(ENGLISH_WORDS));
}
