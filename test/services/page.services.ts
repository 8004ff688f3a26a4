import { Readable } from "node:stream";
import { chromium } from "playwright-core";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { startRelay } from "../../index.ts";
import { tempFolder, tempMemory } from "../fixtures.ts";
import { listening, overHttp, ownModel, soon } from "./masread.ts";
import { kill } from "./servers.ts";

const defer = true;
const MARKUP = '<img src="x" onerror="document.title=1"><b>bold</b>';

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: process.env["CHROMIUM"] ?? "/usr/bin/chromium" });
});
afterAll(() => browser.close());

/** At the end of the test, the page must have thrown nothing, broken no policy, and asked no other host. */
async function opened(url: string) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  page.setDefaultTimeout(120_000);
  const faults: string[] = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const textOf = (place: Locator) => soon(async () => (await place.allInnerTexts()).join("\n"));
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

/** Reaches it with Tab alone, and presses a key there. */
async function press(target: Locator, key = "Enter") {
  const { keyboard } = target.page();
  await target.waitFor();
  for (let tabs = 0; !(await target.evaluate((element) => element.matches(":focus"))); tabs++) {
    expect(tabs).toBeLessThan(40);
    await keyboard.press("Tab");
  }
  await keyboard.press(key);
}

test("an answer streams in, with its walk, its readings and the colocated read", async () => {
  vi.stubEnv("MASREAD_MEANING", "off");
  const memory = await tempMemory();
  await memory.add(["The gate code is 9027.", "The gate is painted green."], { writer: "guard", defer });
  const page = await opened((await listening(memory.path, ["ui"])).url);
  await page.getByLabel("Question").fill("What is the gate code?");
  expect(page.url()).not.toContain("token");
  const streamed = page.waitForFunction(() => document.querySelector(".streaming:not(.muted)")?.textContent, null, {
    polling: 5,
  });
  await page.keyboard.press("Enter");
  await streamed;
  await textOf(region(page, "Answer")).toMatch(/tokens.*9027/s);
  await textOf(region(page, "Readings")).toMatch(
    /code is 9027.*Source.*guard.*Masked read.*sure.*9027.*painted green/s,
  );
  expect(await region(page, "The walk").locator(".link.taken").count()).toBe(2);
  await press(page.getByRole("button", { name: /^Note 2: The gate is painted/ }));
  await textOf(page.locator("li:focus")).toContain("painted green");
  await press(page.getByLabel("Compare with the colocated read"), "Space");
  await textOf(region(page, "Colocated read")).toMatch(/\d+ tokens/);

  await page.getByLabel("Question").fill("Who owns the kayak?");
  await page.keyboard.press("Enter");
  await textOf(region(page, "Answer")).toContain("No evidence");
});

test("a list shows the reading of each of its sources, and that code combined them", async () => {
  vi.stubEnv("MASREAD_MEANING", "");
  const memory = await tempMemory();
  await memory.add(
    Array.from({ length: 10 }, (_, i) => `Pump ${i + 11} is offline.`),
    { defer },
  );
  const page = await opened((await listening(memory.path, ["ui"])).url);
  await page.getByLabel("Question").fill("Which pumps are offline?");
  await page.keyboard.press("Enter");
  const readings = region(page, "Readings");
  await readings.getByText("by code, from the readings").waitFor();
  await textOf(readings).toMatch(/score [01]\.\d\d · similarity 0\.\d\d/);
  await soon(() => readings.getByText("Masked read", { exact: true }).count()).toBe(10);
  await textOf(region(page, "The walk")).toContain("8 of 10 notes");
  const places = await page
    .locator("button.node")
    .evaluateAll((nodes) => nodes.map((node) => node.getBoundingClientRect()));
  expect(places.filter(({ x, bottom }, i) => x < (places[i - 1]?.x ?? 0) || bottom > 800)).toEqual([]);
});

test("the walk is there before the model's turn comes, and Stop ends the wait", async () => {
  const { model, hold, waiting } = await ownModel();
  const memory = await tempMemory({ model });
  await memory.add("Pump 7 is offline.");
  const page = await opened((await listening(memory.path, ["ui"])).url);
  await hold();
  await page.getByLabel("Question").fill("Which pump is offline?");
  await page.keyboard.press("Enter");
  await textOf(region(page, "The walk")).toContain("Pump 7 is offline.");
  await soon(waiting).toBe(1);
  await press(button(page, "Stop"));
  await soon(waiting).toBe(0);
  await textOf(region(page, "Answer")).toContain("Stopped");
  expect(await button(page, "Stop").count()).toBe(0);
});

test("with the keyboard alone, notes are added, found, replaced and forgotten, and markup stays text", async () => {
  const memory = await tempMemory({ model: (await ownModel()).model });
  const page = await opened((await listening(memory.path, ["ui", "--writer", "owner"])).url);
  const [notes, dialog] = [page.getByRole("list", { name: "Notes" }), page.getByRole("dialog")];
  await press(page.getByRole("link", { name: "Notes" }).first());
  await press(button(page, "Add a note"));
  await page.locator("textarea:focus").waitFor();
  await page.keyboard.type("The gate code is 4410.");
  await press(button(page, "Save"));
  await textOf(notes).toMatch(/4410.*owner/s);
  await textOf(page.locator(":focus")).toBe("Add a note");

  await memory.add({ text: MARKUP, subject: MARKUP, writer: MARKUP, scope: MARKUP, ref: MARKUP }, { defer });
  await textOf(notes).toContain(MARKUP);
  expect(await notes.locator("img, b").count()).toBe(0);
  await press(page.getByLabel("Search the notes"), "g");
  await page.keyboard.type("ate");
  await soon(() => notes.getByRole("listitem").allInnerTexts()).toEqual([expect.stringContaining("4410")]);

  await press(notes.getByRole("button"));
  await press(button(page, "Replace"));
  await page.locator("textarea:focus").fill("The gate code is 9027.");
  await press(button(page, "Save the replacement"));
  await textOf(dialog.getByRole("region", { name: "History" })).toMatch(/9027.*Live.*owner.*4410.*Replaced/s);
  await press(button(page, "Forget"));
  await press(button(page, "Forget this note"));
  await textOf(page.getByRole("main")).toContain("Nothing found");
  expect((await memory.list()).notes).toMatchObject([{ text: MARKUP }]);
});

test("streams, findings, state and sync are shown live, and every view fits a phone in light and dark", async () => {
  const memory = await tempMemory({ model: (await ownModel()).model });
  const page = await opened((await listening(memory.path, ["ui"])).url);
  const main = page.getByRole("main");
  const visit = (view: string) => page.getByRole("navigation").getByRole("link", { name: view }).click();
  const csv = (...rows: string[]) => Readable.from([Buffer.from(rows.join("\n"))]);

  await visit("Streams");
  await textOf(main).toContain("No streams yet");
  await memory.sketch(csv("user,site", "a,x", "b,x", `c,${MARKUP.slice(-11)}`, "d,x"), {
    stream: "web",
    id: "user",
    by: "site",
  });
  await memory.sketch(csv("user", "d", "e"), { stream: "app", id: "user" });
  await textOf(region(page, "Pairs")).toMatch(/web and app\s+1\s+5\s+20%/);
  await soon(() => region(page, "Overlaps").locator("svg").textContent()).toContain("25%50%");
  await button(page, "2 groups").click();
  await soon(() => page.getByRole("dialog").locator("svg").textContent()).toContain("<b>");
  await page.keyboard.press("Escape");

  await visit("Findings");
  const row = (_: unknown, i: number) =>
    `${new Date(17e11 + 6e4 * i).toISOString()},${i === 900 ? 95 : 20 + Math.sin(i * i)}`;
  await memory.sense(
    `${tempFolder({ "pump.csv": ["time,heat", ...Array.from({ length: 1000 }, row)].join("\n") })}/pump.csv`,
    { defer },
  );
  await textOf(main).toMatch(/Spike\s+95/);

  await visit("State");
  await memory.state.set("stock", 4, { writer: "stores" });
  await memory.state.add("stock", 5);
  await textOf(region(page, "History of stock")).toMatch(/stock \+ 5\s+9.*stores/s);

  await visit("Store");
  await textOf(region(page, "Disk")).toContain("of a budget of 5 GB");
  await textOf(region(page, "Sync")).toContain("This machine only");
  const relay = await startRelay({ port: 0, data: tempFolder(), token: "admin" });
  onTestFinished(() => relay.close());
  await memory.sync({ url: relay.url, create: "admin" });
  await textOf(region(page, "Sync")).toContain("Connected");
  await relay.close();
  await textOf(region(page, "Sync")).toContain("Out of touch");

  await memory.add(`Gate ${"w".repeat(300)}`, { defer });
  await visit("Ask");
  await page.getByLabel("Question").fill("Which gate?");
  await page.keyboard.press("Enter");
  await page.setViewportSize({ width: 360, height: 740 });
  for (const [view, sign] of Object.entries({
    Ask: ".node",
    Notes: ".rows",
    Streams: ".chart svg",
    Findings: ".chart svg",
    State: ".chart svg",
    Store: ".chart svg",
  })) {
    await visit(view);
    await page.locator(`${sign}:visible`).first().waitFor();
    await soon(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
  const brightness = async (colorScheme: "light" | "dark") => {
    await page.emulateMedia({ colorScheme });
    return parseInt((await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).slice(4));
  };
  expect(await brightness("light")).toBeGreaterThan(200);
  expect(await brightness("dark")).toBeLessThan(50);
});

test("the agents' server has the page too: it asks for the token, keeps to the terms, and tells when it is gone", async () => {
  await ownModel();
  const memory = await tempMemory();
  await memory.add([{ text: "Pump 7 is offline.", scope: "ops" }, "Gate 2 is shut."], { defer });
  const { url, token, child } = await overHttp(memory.path, ["--scope", "ops", "--read-only"]);
  const page = await opened(new URL("/#notes", url).href);
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("alert")).toContain("does not know");
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await soon(() => page.getByRole("listitem").allInnerTexts()).toEqual([expect.stringContaining("Pump 7")]);
  expect(await page.getByRole("link").allInnerTexts()).toEqual(["Ask", "Notes", "Findings", "Store"]);
  expect(await button(page, "Add a note").count()).toBe(0);
  await kill(child);
  await textOf(page.getByRole("status")).toContain("Reconnecting");
});
