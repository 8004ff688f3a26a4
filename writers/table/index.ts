/** The one reader of users' files: bytes, text, lines, rows, and the times and numbers in them. */
export { inputError, invalid, pastLimit, placed, unreadable } from "./faults.ts";
export { endingOf, TABLE_FORMATS, type TableFormat, tableFormatOf } from "./format.ts";
export { type Input, nameOf, sizeOf, statOf } from "./input.ts";
export { compilePattern } from "./line-log.ts";
export { countLineFeeds } from "./lines.ts";
export { DECIMAL_MARKS, isNumber, type NumberColumn, readDecimal } from "./numbers.ts";
export { detached, remembering } from "./remember.ts";
export { fieldKey, requireText, type Row, textOf } from "./row.ts";
export { readRows } from "./rows.ts";
export { type NotationOptions, readTable, streamTable, type Table } from "./table.ts";
export { decodeText, readWholeText } from "./text.ts";
export { anyTimeOf, isBareClock, namesItsDate, type TimeColumn } from "./times.ts";
