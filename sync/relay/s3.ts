import { openAsBlob } from "node:fs";
import { AwsClient } from "aws4fetch";
import { MasreadError, messageOf } from "../../errors.ts";
import type { Blobs } from "./blobs.ts";

/** On 429 and 5xx, after which the replica's own retries take over. */
const RETRIES = 3;

export interface S3Options {
  /** The bucket, which must exist, and any prefix: `https://s3.eu-west-1.amazonaws.com/BUCKET/PREFIX`. */
  url: string;
  /** Default: `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and `AWS_SESSION_TOKEN`. */
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  /** Default: `AWS_REGION`, else the one in the host's name, else us-east-1. */
  region?: string;
}

function clientOf({ credentials, region = process.env["AWS_REGION"] }: S3Options): AwsClient {
  const { accessKeyId, secretAccessKey, sessionToken } = credentials ?? {
    accessKeyId: process.env["AWS_ACCESS_KEY_ID"],
    secretAccessKey: process.env["AWS_SECRET_ACCESS_KEY"],
    sessionToken: process.env["AWS_SESSION_TOKEN"],
  };
  if (!accessKeyId || !secretAccessKey) {
    throw new MasreadError("INVALID_INPUT", "--s3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
  }
  return new AwsClient({ accessKeyId, secretAccessKey, sessionToken, region, service: "s3", retries: RETRIES });
}

export async function openS3(options: S3Options): Promise<Blobs> {
  const url = URL.parse(options.url);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.search) {
    const example = "https://s3.eu-west-1.amazonaws.com/BUCKET";
    throw new MasreadError("INVALID_INPUT", `Give --s3 like ${example}, with the credentials in the environment.`);
  }
  const base = url.href.replace(/\/+$/, "");
  const client = clientOf(options);

  /** Returns nothing when there is no such object. */
  const send = async (key: string, init: RequestInit): Promise<Response | undefined> => {
    // Where it may have to follow a redirect, fetch keeps a copy of the whole body.
    const response = await client.fetch(`${base}/${key}`, { ...init, redirect: "error" }).catch((cause: Error) => {
      throw new MasreadError("FAILED", `Cannot reach S3 at ${base} (${messageOf(cause.cause ?? cause)}).`, { cause });
    });
    if (response.ok && init.method === "GET") return response;
    const reason = /<Code>(\w+)</.exec(await response.text())?.[1] ?? `HTTP ${response.status}`;
    if (response.ok) return response;
    if (response.status === 404 && init.method !== "PUT" && reason !== "NoSuchBucket") return undefined;
    throw new MasreadError("FAILED", `S3 at ${base} refuses to ${init.method} (${reason}). Check the bucket and keys.`);
  };

  await send("writable", { method: "PUT", body: "" });
  return {
    async put(store, hash, path) {
      // A block's name is the hash that the signature covers, so S3 checks the bytes once more.
      const headers = { "x-amz-content-sha256": hash };
      await send(`${store}/${hash}`, { method: "PUT", headers, body: await openAsBlob(path) });
    },
    has: async (store, hash) => (await send(`${store}/${hash}`, { method: "HEAD" })) !== undefined,
    async read(store, hash, offset) {
      const headers: Record<string, string> = offset > 0 ? { range: `bytes=${offset}-` } : {};
      return (await send(`${store}/${hash}`, { method: "GET", headers }))?.body ?? undefined;
    },
    async remove(store, hash) {
      await send(`${store}/${hash}`, { method: "DELETE" });
    },
  };
}
