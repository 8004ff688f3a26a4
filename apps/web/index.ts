export { listen } from "./server.ts";
export { givenToken, keptToken, newToken } from "./token.ts";
