import { Paperclip } from "lucide-react";
import type { ToolCall } from "../api/types";
import { type Content, contentOf, type Row } from "./kinds";
import { type Data, isRecord } from "./reading";

/** `covers` are the calls whose results the card shows: its own, and an itinerary's bookings. */
export type ResultCard = Content & { call: ToolCall; data: Data; files: string[]; covers: ToolCall[] };

const BOOKED_AS = new Map<unknown, string>([
  ["flights", "flight_booking"],
  ["hotels", "hotel_booking"],
]);

function filesOf({ attachments }: Data): string[] {
  const names = (Array.isArray(attachments) ? attachments : [])
    .filter((item) => isRecord(item) && typeof item.text === "string")
    .map((item) => item.filename)
    // Any other name would make the link point somewhere else.
    .filter((name) => typeof name === "string" && !/^\.{0,2}$|[/\\]|\p{Surrogate}/u.test(name));
  return [...new Set(names)];
}

function cardOf(call: ToolCall): ResultCard[] {
  if (call.is_error || !isRecord(call.data)) return [];
  const { data } = call;
  const files = filesOf(data);
  const content = contentOf(data);
  if (content) return [{ ...content, call, data, files, covers: [call] }];
  if (files.length === 0) return [];
  return [{ icon: Paperclip, title: `Files from ${call.name}`, rows: [], call, data, files, covers: [] }];
}

function absorb(itinerary: ResultCard, booking: ResultCard): boolean {
  const [booked] = booking.rows;
  if (itinerary.data.kind !== "itinerary" || booking.data.kind === "itinerary" || !booked?.code) return false;
  if (!itinerary.rows.some(({ code }) => code === booked.code)) return false;
  const fuller = (row: Row) => ({
    ...booked,
    detail: [booked.detail, row.detail].filter(Boolean).join(" · "),
  });
  itinerary.rows = itinerary.rows.map((row) => (row.code === booked.code ? fuller(row) : row));
  itinerary.covers.push(booking.call);
  return true;
}

/** Each thing shows once: a booking takes the place of its search, and an itinerary that of its bookings. */
export function cardsOf(calls: ToolCall[]): ResultCard[] {
  const cards = calls.flatMap(cardOf);
  return cards.filter((card, index) => {
    const later = cards.slice(index + 1);
    // Of two files with one name, the server gives the later.
    card.files = card.files.filter((name) => !later.some(({ files }) => files.includes(name)));
    const bookedAs = BOOKED_AS.get(card.data.kind);
    const replaced = later
      .filter(({ call }) => call.server === card.call.server)
      .some((other) => (bookedAs ? other.data.kind === bookedAs : absorb(other, card)));
    return !replaced && card.rows.length + card.files.length > 0;
  });
}
