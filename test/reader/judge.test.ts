import { expect, test } from "vitest";
import type { Opening } from "../../model/index.ts";
import { Judge } from "../../reader/judge.ts";
import { isAboutAnother } from "../../reader/notes/phrases.ts";
import { ageWanted, pluralIn, wantedBy } from "../../reader/wanted.ts";
import { Tagger } from "../../routing/index.ts";
import type { LiveNote } from "../../store/index.ts";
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

test("what links two notes gives way to what only the last one says", async () => {
  const tagger = new Tagger(tempStore().keys);
  const cards = ["The Tarn crate is in the Holm depot.", "The Holm depot has the code 1829."].map((text) => ({
    sidecar: tagger.sidecar({ text }),
  }));
  const openings = (
    [
      ["Holm depot", 0.6],
      ["1829", 0.2],
    ] as const
  ).map(([text, probability]) => ({
    start: text,
    probability,
    finish: async () => ({ text, probabilities: [probability] }),
  }));
  const judge = new Judge(tagger, "What is the code where the Tarn crate is?", cards);
  expect((await judge.choose(openings as [Opening, ...Opening[]])).text).toBe("1829");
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
  ["Which port do workers use?", undefined],
])("%s asks for a list of %s", (question, plural) => expect(pluralIn(question)).toBe(plural));

test.each([
  ["Who used to own billing?", "previous"],
  ["Where did Ana use to live?", "previous"],
  ["What was the code before?", "previous"],
  ["What was the code at first?", "oldest"],
  ["Which tool is used to deploy?", undefined],
  ["What is the key used to sign releases?", undefined],
  ["What did Ana use to open it?", undefined],
  ["Have we seen this error before?", undefined],
])("%s wants the %s note", (question, age) => expect(ageWanted(question)?.age).toBe(age));

test.each([
  ["Ana's sister lives in Porto.", "Where does Ana live?", true],
  ["the back gate code is 7788", "what is the gate code", true],
  ["Ana's sister lives in Porto.", "Where does Ana's sister live?", false],
  ["Ana's sister says that Ana lives in Porto.", "Where does Ana live?", false],
  ["The staging database port is 5433.", "What is the database port?", true],
  ["Ana's back in Porto.", "Where is Ana?", false],
  ["Ana's living in Porto.", "Where does Ana live?", false],
  ["Ana's new phone number is 555.", "What is the phone number of Ana?", false],
  ["The updated gate code is 7788.", "What is the gate code?", false],
  ["Ana drives the red car.", "What car does Ana drive?", false],
])("%s is beside the point of %s: %s", (text, question, expected) => {
  expect(isAboutAnother(new Tagger(tempStore().keys), { card: { text } } as LiveNote, question)).toBe(expected);
});
