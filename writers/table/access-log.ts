import type { Row } from "./row.ts";
import type { LineFormat } from "./line-log.ts";

const QUOTED = String.raw`"([^"\\]*(?:\\.[^"\\]*)*)"`;

/** The common log format, after a virtual host if there is one, then as much of the combined format as is whole. */
const LINE = new RegExp(
  String.raw`^\s*(?:(\S+:\d+|[^\s,a-z]*[a-z][^\s,]*) )??([^\s,]+)(?:, \S+)* (\S+) (\S+|"") \[([^\]]{20,30})\] ${QUOTED} (\d{3}|-) (\d+|-)(?: ${QUOTED}(?: ${QUOTED})?)?`,
);

const [VHOST, IP, IDENT, USER, TIME, REQUEST, STATUS, BYTES, REFERER, AGENT] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

interface Field {
  /** The usual name, then the keys of others that people use, nginx's among them. */
  names: [string, ...string[]];
  group: number;
  /** Picks the field out of the request. */
  part?: RegExp;
}

const FIELDS: Field[] = [
  { names: ["ip", "client", "clientip", "host", "remoteaddr", "remotehost", "address"], group: IP },
  { names: ["user", "remoteuser"], group: USER },
  { names: ["time", "timestamp", "date", "timelocal"], group: TIME },
  { names: ["method", "verb", "requestmethod"], group: REQUEST, part: /^([A-Z-]+) / },
  { names: ["path", "uri", "page"], group: REQUEST, part: /^[A-Z-]+ ([^ ?]*)/ },
  { names: ["query", "querystring", "args"], group: REQUEST, part: /^[A-Z-]+ [^ ?]*\?(\S*)/ },
  { names: ["url", "requesturi"], group: REQUEST, part: /^[A-Z-]+ (\S*)/ },
  { names: ["protocol", "serverprotocol"], group: REQUEST, part: / (HTTP\/\S+)$/ },
  { names: ["request"], group: REQUEST },
  { names: ["status", "code", "statuscode", "response"], group: STATUS },
  { names: ["bytes", "size", "bodybytessent"], group: BYTES },
  { names: ["referer", "referrer", "httpreferer"], group: REFERER },
  { names: ["agent", "useragent", "ua", "httpuseragent"], group: AGENT },
  { names: ["vhost"], group: VHOST },
  { names: ["ident"], group: IDENT },
];

const FIELD_NAMES = FIELDS.map(({ names }) => names[0]);
const FIELDS_BY_KEY = new Map(FIELDS.flatMap((field) => field.names.map((key) => [key, field])));

/** The access logs of Apache and nginx. */
export const ACCESS_LOG: LineFormat = {
  fields: FIELD_NAMES,
  mismatch: "not a whole line of an Apache or nginx log.",
  parse(text, line, ended) {
    const match = LINE.exec(text);
    return match ? new AccessRow(match, line, ended) : undefined;
  },
};

class AccessRow implements Row {
  readonly fields = FIELD_NAMES;
  readonly line: number;
  private readonly match: RegExpExecArray;
  readonly mayBeCut: Row["mayBeCut"];

  constructor(match: RegExpExecArray, line: number, ended: boolean) {
    this.match = match;
    this.line = line;
    this.mayBeCut = ended ? undefined : (key) => mayBeCut(match, FIELDS_BY_KEY.get(key)?.group ?? IP);
  }

  get(key: string): string | undefined {
    const field = FIELDS_BY_KEY.get(key);
    if (!field) return undefined;
    const text = this.match[field.group] ?? "";
    // A hyphen stands for nothing, and for no bytes.
    if (text === "-" || text === '""') return field.group === BYTES ? "0" : "";
    return field.part ? (field.part.exec(text)?.[1] ?? "") : text;
  }
}

/** The fields before the size are whole in any line that matches, and so is a quoted one that is there. */
function mayBeCut(match: RegExpExecArray, group: number): boolean {
  if (group === BYTES) return match[REFERER] === undefined && match[0].length === match.input.length;
  return group > BYTES && match[group] === undefined;
}
