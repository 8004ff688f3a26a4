/** Made-up stores in five shapes. A story is the notes that one question needs. Stories of one shape are look-alikes. */

export interface Story {
  /** The last holds the answer, unless the story is symmetric. */
  notes: string[];
  /** Notes of the story that its question does not need. */
  spare?: string[];
  question: string;
  answer: string;
  /** An answer that has this is wrong, whatever else it has. */
  rival?: string;
}

export interface Draw {
  /** Never the same twice. */
  name: () => string;
  number: () => string;
  /** One of these. */
  among: <Item>(...items: Item[]) => Item;
}

export function seeded(seed: number): Draw {
  let state = seed;
  const below = (bound: number): number => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * bound);
  const among = <Item>(...items: Item[]): Item => items[below(items.length)]!;
  const used = new Set<string>();
  const fresh = (make: () => string) => (): string => {
    for (;;) {
      const text = make();
      if (!used.has(text) && used.add(text)) return text;
    }
  };
  const starts = "Bal Cor Dun Fen Gar Hal Kel Lor Mar Nor Pel Ros Sil Tal Ven Wil".split(" ");
  const ends = "brook dan dor ford ham mir mont rick ton vik wick worth".split(" ");
  return {
    name: fresh(() => among(...starts) + among("", "a", "e", "i", "o") + among(...ends)),
    number: fresh(() => String(1000 + below(9000))),
    among,
  };
}

/** Each note leads to the next. */
function chain({ name, number, among }: Draw): Story {
  const [crate, bay, depot, answer] = [name(), name(), name(), number()];
  const code = `The ${depot} depot has the gate code ${answer}.`;
  return among(
    {
      notes: [`The ${crate} crate is kept in the ${depot} depot.`, code],
      question: `What is the gate code where the ${crate} crate is kept?`,
      answer,
    },
    {
      notes: [`The ${crate} crate is kept in the ${bay} bay.`, `The ${bay} bay belongs to the ${depot} depot.`, code],
      question: `What is the gate code of the depot whose bay holds the ${crate} crate?`,
      answer,
    },
  );
}

/** One stage's output is the next one's input. */
function pipeline({ name, number }: Draw): Story {
  const [job, queue, worker, answer] = [name(), name(), name(), number()];
  return {
    notes: [
      `The ${job} job writes its output to the ${queue} queue.`,
      `The ${queue} queue is consumed by the ${worker} worker.`,
      `The ${worker} worker listens on port ${answer}.`,
    ],
    question: `Which port does the worker that consumes the output of the ${job} job listen on?`,
    answer,
  };
}

/** Two notes of one form, of which neither comes first. */
function symmetric({ name, number, among }: Draw): Story {
  const tanks = [name(), name()].map((tank) => ({ tank, litres: number() }));
  const more = among(true, false);
  const [answer, rival] = tanks
    .toSorted((a, b) => (more ? 1 : -1) * (Number(b.litres) - Number(a.litres)))
    .map(({ tank }) => tank);
  return {
    notes: tanks.map(({ tank, litres }) => `The ${tank} tank holds ${litres} litres.`),
    question: `Which holds ${more ? "more" : "fewer"} litres, the ${tanks[0]!.tank} tank or the ${tanks[1]!.tank} tank?`,
    answer: answer!,
    rival,
  };
}

/** One note leads to several, and only the roles that it gives them tell which is meant. */
function hub({ name, number, among }: Draw): Story {
  const project = name();
  const spokes = ["owner", "tester", "auditor"].map((role) => ({ role, team: name(), room: number() }));
  const asked = among(...spokes);
  const noteOf = ({ team, room }: typeof asked): string => `Team ${team} sits in room ${room}.`;
  return {
    notes: [
      `In project ${project}, ${spokes.map(({ role, team }) => `the ${role} is ${team}`).join(", ")}.`,
      noteOf(asked),
    ],
    spare: spokes.filter((spoke) => spoke !== asked).map(noteOf),
    question: `Which room does the ${asked.role} of project ${project} sit in?`,
    answer: asked.room,
  };
}

/** Loose, lower-case notes, asked about in other words. */
function natural({ name, number, among }: Draw): Story {
  const [one, other, answer] = [name().toLowerCase(), name().toLowerCase(), number()];
  const [first, second, question] = among(
    [
      `we ended up getting the ${one} valves from ${other}`,
      `if you need to ring ${other}, it's extension ${answer}`,
      `what extension do i call for the supplier of the ${one} valves?`,
    ],
    [
      `heads up, ${one} got moved onto the ${other} cluster last night`,
      `${other} is costing us about ${answer} a month now`,
      `how much does the cluster that ${one} runs on cost?`,
    ],
    [
      `the ${one} outage was traced back to the ${other} patch`,
      `${other} went out in build ${answer}, by the way`,
      `which build shipped the patch behind the ${one} outage?`,
    ],
  );
  return { notes: [first!, second!], question: question!, answer };
}

export const SHAPES = { chain, pipeline, symmetric, hub, natural };
export type Shape = keyof typeof SHAPES;
