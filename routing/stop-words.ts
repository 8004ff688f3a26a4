/** Rarity already discounts common words. These are listed because a small store cannot tell that they are common. */
const ENGLISH = `a about also am an and any are as at be been being both but by can could did do does for from had has have
  he her hers him his how i if in into is it its many me much my of on or our she should so some than that the their them
  then there these they this those to us was we were what when where which while who whom whose why with would you your`;

/** Articles and question words, except those that mean something in English, such as "die", "war" and "comment". */
const OTHER = `auf aus bei das dem der des ein eine einem einen einer eines für ist mit sich sind und viele vom von wann warum
  welche welchem welchen welcher welches wem wen wer werden wie wird wo wurde wurden zu zum zur
  combien dans est les où pourquoi quand que quel quelle quelles quels qui quoi une
  cuál cuáles cuándo cuánto cuántos cómo dónde qué quién una
  где как какая какие какой когда кто почему сколько что
  的 了 是 吗 呢 什 么 哪 谁 の は が を に か`;

/** In lower case and with their accents, so that one language's stop word does not hide another's noun. */
export const STOP_WORDS: ReadonlySet<string> = new Set(`${ENGLISH} ${OTHER}`.split(/\s+/));
