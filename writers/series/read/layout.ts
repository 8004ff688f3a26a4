import {
  anyTimeOf,
  fieldKey,
  inputError,
  isBareClock,
  isNumber,
  type Row,
  type Table,
  textOf,
} from "../../table/index.ts";
import type { ReadOptions } from "./options.ts";

interface Field {
  name: string;
  key: string;
}

/** Which fields hold what. */
export interface Layout {
  /** The parts of the time, each with the text that joins it to the one before. */
  time: (Field & { joint: string })[];
  values: Field[];
  by: Field[];
}

/** A field with its cells in the first rows. */
interface Column extends Field {
  cells: string[];
  filled: string[];
}

const TIME_NAME = /^[@_]?(?:time|date|datetime|ts|t|when|day|month|year)$|timestamp|epoch|unix/;
const SOURCE_NAME = /^(?:host|server|node|instance|machine|sensor|device|station|service|metric|series)(?:id|name)?$/;
const ID_NAME =
  /(?:^|[\s_.-])(?:[Ii][Dd]|[Ii]ndex)$|[a-z]I[Dd]$|^(?:#|[Nn][or]\.?|[Rr]ow|idx|seq|pid|port|Unnamed: \d+)$/;
const CALENDAR_PARTS = [
  ["year", ""],
  ["month", "-"],
  ["day", "-"],
  ["hour", " "],
  ["minute", ":"],
  ["second", ":"],
] as const;
/** A column of plain numbers with no telling name is a time only within these. */
const LIKELY_TIMES = { from: Date.UTC(2005, 0), to: Date.UTC(2060, 0) };

/** What exports write where nothing was measured. */
const MISSING = /^(?:[-–—?.]*|[+-]?(?:nan|inf(?:inity)?)|null|nil|none|undefined|missing|#?n\/?a|nat|\\n)$/i;

export function isMissing(text: string): boolean {
  return MISSING.test(text);
}

/** Empty for anything but text and numbers. */
export function cellOf(row: Row, key: string): string {
  const cell = row.get(key);
  return typeof cell === "string" || typeof cell === "number" ? String(cell).trim() : "";
}

export function findLayout(table: Table, options: ReadOptions): Layout {
  const { sample } = table;
  const columnOf = (name: string): Column => {
    const key = fieldKey(name);
    const cells = sample.map((row) => cellOf(row, key));
    return { name, key, cells, filled: cells.filter((cell) => !isMissing(cell)) };
  };
  const columns = table.fields.map(columnOf);
  const named = (name: string): Column => {
    const wanted = fieldKey(name);
    const column = columns.find(({ key }) => key === wanted);
    if (column || sample.some((row) => row.get(wanted) !== undefined)) return column ?? columnOf(name);
    throw table.lacks(`no field is named "${name}".`, "Use one of those.");
  };

  const givenValues = options.value?.length ? [...new Set(options.value.map(named))] : undefined;
  const givenBy = options.by?.map(named);
  const free = columns.filter((column) => !givenValues?.includes(column) && !givenBy?.includes(column));
  const time = findTime(free, options.time === undefined ? undefined : named(options.time));
  const [first] = time;
  if (!first) {
    const problem = "no field holds dates, such as 2024-05-18 14:05, or seconds since 1970.";
    const { name, filled: [cell] = [] } = free.find(({ key }) => TIME_NAME.test(key)) ?? {};
    if (cell === undefined) throw table.lacks(problem, "Name the one with --time.");
    const way = isNumber(cell) ? "A spreadsheet's day numbers must be saved as dates" : "Write the year, month and day";
    throw table.lacks(
      problem,
      `"${name}" has ${JSON.stringify(cell.slice(0, 40))}. ${way}, or name another with --time.`,
    );
  }
  if (!isNumber(first.name) && !Number.isNaN(anyTimeOf(first.name))) {
    throw inputError(table.name, undefined, "there is no header. Put the names of the columns in the first row.");
  }

  const rest = free.filter((column) => !time.some(({ key }) => key === column.key) && !holdsTimes(column));
  const times = sample.map((_, row) => time.map(({ cells }) => cells[row]).join(" "));
  const by = givenBy ?? findBy(rest, times);
  const values = givenValues ?? rest.filter((column) => !by.includes(column) && holdsValues(column));
  const isNested = ({ key }: Field): boolean => sample.some((row) => textOf(row, key) === undefined);
  if (!givenValues && values.every(isNested)) {
    throw table.lacks("no field holds numbers to watch.", "Name one with --value.");
  }
  return { time, values, by };
}

function findTime(columns: Column[], given: Column | undefined): (Column & { joint: string })[] {
  const parts = CALENDAR_PARTS.map(([part, joint]) => ({ joint, column: columns.find(({ key }) => key === part) }))
    .flatMap(({ column, joint }) =>
      column && mostly(column, (cell) => /^\d+$/.test(cell)) ? { ...column, joint } : [],
    )
    .filter(({ key }, i) => key === CALENDAR_PARTS[i]?.[0]);
  const rank = (column: Column): number =>
    8 * Number(!mostly(column, isNumber) || TIME_NAME.test(column.key)) +
    4 * Number(new Set(column.filled.map(anyTimeOf)).size > 1) +
    2 * Number(hasClock(column)) +
    Number(TIME_NAME.test(column.key));
  const dates = columns.filter(holdsTimes).sort((a, b) => rank(b) - rank(a));
  const clocks = columns.filter((column) => mostly(column, (cell) => /^\d\d?:\d\d/.test(cell) && isBareClock(cell)));

  const givenClock = clocks.find((column) => column === given);
  const date = givenClock ? dates.find((column) => !hasClock(column)) : (given ?? dates[0]);
  if (!date) return [];
  if (date.key === "year" && parts.length > 1) return parts;
  const clock = hasClock(date) ? undefined : (givenClock ?? clocks[0]);
  return [{ ...date, joint: "" }, ...(clock ? [{ ...clock, joint: " " }] : [])];
}

function holdsTimes(column: Column): boolean {
  const isNumeric = mostly(column, isNumber);
  if (isNumeric && column.key !== "year" && !mostly(column, (cell) => /^\d{8}/.test(cell))) return false;
  const times = column.filled.map(anyTimeOf).filter(Number.isFinite);
  if (times.length <= column.filled.length / 2) return false;
  if (!isNumeric || TIME_NAME.test(column.key)) return true;
  const steps = times.slice(1).map((time, i) => time - (times[i] ?? time));
  const isOrdered = steps.every((step) => step >= 0) || steps.every((step) => step <= 0);
  // A counter of bytes can pass for seconds since 1970, but it does not keep to one step.
  const isRegular = new Set(steps).size <= steps.length / 3 && steps.some((step) => step !== 0);
  const isNamed = /time|date|[_ ]at$|[a-z]At$/.test(column.name);
  return (
    (isNamed || (isOrdered && isRegular)) && times.every((time) => time > LIKELY_TIMES.from && time < LIKELY_TIMES.to)
  );
}

function hasClock(column: Column): boolean {
  return mostly(column, (cell) => /\d:\d\d|\dT\d|^\d{9}/.test(cell));
}

/** A column that is empty so far may fill later. */
function holdsValues(column: Column): boolean {
  return !ID_NAME.test(column.name) && (column.filled.length === 0 || mostly(column, isNumber));
}

/** The fields that name a source, and one more if rows of the same time need it to be told apart. */
function findBy(columns: Column[], times: string[]): Column[] {
  const named = columns.filter(({ key, filled }) => SOURCE_NAME.test(key) && filled.length > 0);
  const distinct = (by: Column[]): number =>
    new Set(times.map((time, row) => JSON.stringify([time, ...by.map(({ cells }) => cells[row])]))).size;
  if (distinct(named) > 0.6 * times.length) return named;
  const label = columns.find(
    (column) =>
      !holdsValues(column) &&
      new Set(column.cells).size <= times.length / 2 &&
      distinct([...named, column]) === times.length,
  );
  return columns.filter((column) => column === label || named.includes(column));
}

function mostly({ filled }: Column, test: (cell: string) => boolean): boolean {
  return filled.filter(test).length > filled.length / 2;
}
