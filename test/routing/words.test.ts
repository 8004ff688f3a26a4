import { describe, expect, it } from "vitest";
import { replicaOf } from "./replica.ts";

const OTHERS = ["The canteen opens at noon.", "食堂中午开门", "La cantine ouvre à midi, mais pas le dimanche."];

describe("a note is found", () => {
  it.each<[string, string[]]>([
    ["三号冷却泵温度异常", ["冷却泵", "泵"]],
    ["サーバーは東京にあります", ["サーバー", "東京"]],
    ["펌프가 고장났습니다", ["펌프"]],
    ["ปั๊มน้ำเสียแล้ว", ["น้ำ"]],
    ["Насосы остановлены", ["насос"]],
    ["المِضخة معطلة", ["مضخة"]],
    ["पंप बंद है", ["पंप"]],
    ["Nguyễn Huệ".normalize("NFC"), ["Nguyễn Huệ".normalize("NFD"), "nguyen"]],
    ["Le maïs est au silo 2", ["maïs"]],
    ["Die Straße ist gesperrt", ["STRASSE", "Straßen"]],
    ["Ines's pumps were failing", ["ines", "pump", "fails"]],
    ["It listens for tokens", ["listen", "token"]],
    ["THE BOILER IS OFF", ["boiler", "WHERE IS THE BOILER?"]],
    ["The fee is 12,500 in the US", ["12500", "１２５００", "US"]],
    ["We run v3.10.2 now", ["v3.10.2", "3.10.2", "10"]],
    ["Use db-eu_west for reads", ["db-eu_west", "eu_west", "west", "db"]],
    ["The offset is -7.25", ["-7.25", "7.25", "25"]],
    ["It died with ERR_CONN_RESET", ["ERR_CONN_RESET", "err_conn_reset", "conn", "reset"]],
    ["Call getUserById first", ["getUserById", "getuserbyid", "user", "id"]],
    ["See /var/log/nginx/error.log", ["/var/log/nginx/error.log", "nginx", "error.log"]],
    ["Write to ana.silva@example.org", ["ana.silva@example.org", "silva", "example.org"]],
  ])("%s", (note, questions) => {
    const { recall } = replicaOf([...OTHERS, note]);
    expect(questions.filter((question) => recall(question)[0] !== note)).toEqual([]);
  });
});

it.each([
  ["v3.10.2", "v3.1.2"],
  ["v3.10.2", "v3.2.10"],
  ["-7.25", "7.25"],
  ["db-eu_west", "db-west_eu"],
  ["getUserById", "getIdByUser"],
  ["10.0.0.1", "10.0.1.0"],
  ["C++", "C#"],
  ["server A", "server B"],
])("ranks %s above a newer note with %s", (asked, other) => {
  const { recall } = replicaOf([...OTHERS, `We chose ${asked} today`, { text: `We chose ${other} today`, at: 1 }]);
  expect(recall(`Who chose ${asked}?`)[0]).toBe(`We chose ${asked} today`);
});

it("finds nothing for stop words, symbols or words that no note has", () => {
  const { ask } = replicaOf([...OTHERS, "it is what it is", "?!… 🙂", "\ud83d"]);
  for (const question of ["", "what is it?", "?!… 🙂", "\ud83d", "Where is the zeppelin?"]) {
    expect(ask(question)).toMatchObject({ notes: [], chain: [] });
  }
  expect(replicaOf([]).ask("pump").notes).toEqual([]);
  expect(replicaOf(["it is"]).ask("pump").notes).toEqual([]);
});

it("says which terms of a question are specific, known and matched", () => {
  const { terms, notes } = replicaOf([...OTHERS, "Pump 7 is offline."]).ask("Pumps 7 in Oslo: is eu_west offline?");
  expect(terms.map(({ word, specific, known }) => [word, specific, known])).toEqual([
    ["Pumps", false, true],
    ["7", true, true],
    ["Oslo", true, false],
    ["eu", true, false],
    ["west", true, false],
    ["offline", false, true],
  ]);
  expect(notes[0]!.matched).toEqual([0, 1, 5]);
});
