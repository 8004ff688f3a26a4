/** The options that settle what a table leaves ambiguous. */
import { Option } from "commander";
import { DATE_ORDERS, DECIMAL_MARKS } from "../../writers/index.ts";

export function dateOrderOption(): Option {
  return new Option("--date-order <order>", "how to read 01/02/2024, if no other date shows it").choices(DATE_ORDERS);
}

export function decimalOption(): Option {
  return new Option("--decimal <mark>", "how to read 1,234 and 1.234, if no other number shows it").choices(
    DECIMAL_MARKS,
  );
}
