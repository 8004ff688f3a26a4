import { expect, test } from "vitest";
import type { Opening } from "../../model/index.ts";
import { Judge } from "../../reader/judge.ts";
import { pluralIn, wantedBy } from "../../reader/wanted.ts";
import { Tagger } from "../../routing/index.ts";
import { tempStore } from "../fixtures.ts";

const NOTE = "The Holm bridge opened on 24 August 1886. Its three arches were designed by the town mason.";

/** The openings are made up, since the subject is the choice among them. */
async function choose(question: string, ...answers: [string, number][]) {
  const tagger = new Tagger(tempStore().keys);
  let finished = 0;
  const openings = answers.map(([text, probability]) => ({
    start: text,
    probability,
    finish: async () => (finished++, { text, probabilities: [probability] }),
  }));
  const judge = new Judge(tagger, question, [{ sidecar: tagger.sidecar({ text: NOTE }) }]);
  const { text, rejected } = await judge.choose(openings as [Opening, ...Opening[]]);
  return [rejected ? null : text, finished];
}

test("a sound answer is taken without a second try", async () => {
  expect(await choose("Who designed it?", ["the town mason", 0.5], ["Holm", 0.4])).toEqual(["the town mason", 1]);
});

test.each([
  ["repeats the question", "Who designed the Holm bridge?", "Holm bridge", "the town mason"],
  ["is not in the note", "Who designed it?", "a royal engineer", "the town mason"],
  ["is half made up", "Who designed it?", "the mason's wife", "the town mason"],
  ["has no number", "How many arches has it?", "the town mason", "three"],
  ["is a bare year", "When did it open?", "1886", "24 August 1886"],
])("an answer that %s gives way to a less likely one", async (_, question, likeliest, better) => {
  expect(await choose(question, [likeliest, 0.7], [better, 0.2])).toEqual([better, 2]);
});

test("a year stays where a year is asked for, or the other date is of another year", async () => {
  expect(await choose("In what year did it open?", ["1886", 0.7], ["24 August 1886", 0.2])).toEqual(["1886", 1]);
  expect(await choose("When did it open?", ["1886", 0.7], ["24 August", 0.2])).toEqual(["1886", 2]);
});

test("the model's own word that the note does not say is final", async () => {
  expect(await choose("Who paid?", ["unknown", 0.5], ["the town mason", 0.4])).toEqual([null, 1]);
});

test.each([
  ["When did it open?", "date"],
  ["How many arches are there?", "number"],
  ["Who was mayor when it opened?", "anything"],
])("%s wants %s", (question, wanted) => expect(wantedBy(question)).toBe(wanted));

test.each([
  ["Which pumps are offline?", "pumps"],
  ["What languages does Ana speak?", "languages"],
  ["List the open tickets", "tickets"],
  ["Who are the owners of billing?", "owners"],
  ["Which pump is offline?", undefined],
  ["What status does the build have?", undefined],
  ["What does Ana drive?", undefined],
  ["What address is it at?", undefined],
])("%s asks for a list of %s", (question, plural) => expect(pluralIn(question)).toBe(plural));
