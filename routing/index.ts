export type { QuestionTerm } from "./question.ts";
export { route } from "./route.ts";
export type { Route, RoutedNote } from "./route.ts";
export { Tagger } from "./tagger.ts";
export { compareWords, spareWords } from "./tags.ts";
