/** An invite is one line that holds a store's key, and a token of its own if the store has a relay. */
import { createHash } from "node:crypto";
import { z } from "zod";
import { MasreadError, newerFormat, unlessDamaged } from "../errors.ts";
import { pack, SECRET_BYTES } from "../store/index.ts";
import { unpackMessage } from "./message.ts";
import { Bytes, Role } from "./protocol.ts";

const INVITE_FORMAT = 1;
const CHECK_BYTES = 4;

const Invite = z.object({
  secret: Bytes.refine((bytes) => bytes.length === SECRET_BYTES),
  latentOnly: z.boolean(),
  /** Present, as `false`, for a store that does without vectors. */
  meaning: z.boolean().optional(),
  /** The model that a new replica starts with. */
  model: z.string().optional(),
  relay: z.object({ url: z.string(), token: z.base64url(), role: Role }).optional(),
});
export type Invite = z.infer<typeof Invite>;

const checkOf = (body: Uint8Array): Buffer => createHash("sha256").update(body).digest().subarray(0, CHECK_BYTES);

export function lineOf(invite: Invite): string {
  const body = pack({ ...invite, secret: Buffer.from(invite.secret) });
  return `masread${INVITE_FORMAT}:${Buffer.concat([body, checkOf(body)]).toString("base64url")}`;
}

/** Takes the line as mail and chat leave it: wrapped, indented or in quotes. No message repeats any of it. */
export function parseInvite(line: string): Invite {
  const [, format, text = ""] = /^["'`<]*masread(\d{1,9}):([\w-]+)["'`>]*$/.exec(line.replaceAll(/\s/g, "")) ?? [];
  if (!format)
    throw new MasreadError("INVALID_INPUT", "This is no invite. Paste the line that `masread invite` prints.");
  if (Number(format) > INVITE_FORMAT) throw newerFormat("This invite", Number(format));
  const bytes = Buffer.from(text, "base64url");
  const body = bytes.subarray(0, -CHECK_BYTES);
  const invite =
    checkOf(body).equals(bytes.subarray(-CHECK_BYTES)) && unlessDamaged(() => unpackMessage(body, Invite, "invite"));
  if (!invite) throw new MasreadError("INVALID_INPUT", "The invite is cut short or mistyped. Copy the whole line.");
  return invite;
}
