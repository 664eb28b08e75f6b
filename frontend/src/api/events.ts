import { EventSourceParserStream } from "eventsource-parser/stream";
import { api, body } from "./client";
import { unreachable } from "./errors";
import type { Question, RunEvent } from "./types";

async function* read(stream: Response["body"]): AsyncGenerator<RunEvent> {
  if (!stream) return;
  const frames = stream
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (;;) {
    const frame = await frames.read().catch(() => Promise.reject(unreachable()));
    if (frame.done) return;
    yield JSON.parse(frame.value.data);
  }
}

/** Hangs up once the run has begun: new runs and reattached ones are then followed in the same way. */
export async function startRun(question: Question) {
  const connection = new AbortController();
  const options = { body: question, parseAs: "stream", signal: connection.signal } as const;
  try {
    for await (const event of read(await body(api.POST("/orchestrate/stream", options)))) {
      if (event.type === "run_started") return event;
    }
    throw unreachable();
  } finally {
    connection.abort();
  }
}

export async function* followRun(id: string, after: number, signal: AbortSignal) {
  const params = { path: { id }, header: { "last-event-id": after } };
  yield* read(await body(api.GET("/runs/{id}/events", { params, parseAs: "stream", signal })));
}
