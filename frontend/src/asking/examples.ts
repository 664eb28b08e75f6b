import { refusal, unreachable } from "../api/errors";

const URLS = import.meta.glob<string>("../../../examples/*.pdf", {
  query: "?url",
  import: "default",
  eager: true,
});

export const EXAMPLE_COUNT = Object.keys(URLS).length;

export const EXAMPLE_QUESTIONS = [
  "Does Italy-111.pdf meet the rules in australia-rules.pdf?",
  "Tell me more about the Italy document I have.",
  "What is the warranty on the rice cooker?",
];

const TRIP_AHEAD_MS = 60 * 24 * 3600 * 1000;

export function exampleTasks() {
  const date = new Date(Date.now() + TRIP_AHEAD_MS).toISOString().slice(0, 10);
  return [
    { domain: "travel", query: `Book a flight from New York to Paris on ${date} and generate my itinerary.` },
    {
      domain: "party",
      query: "Invite Bob and Alice, compute the budget, and book venue Cozy Club for 15 guests.",
    },
  ];
}

export function exampleFiles(): Promise<File[]> {
  return Promise.all(
    Object.entries(URLS).map(async ([path, url]) => {
      const response = await fetch(url).catch(() => Promise.reject(unreachable()));
      if (!response.ok) throw refusal(response.status, null);
      return new File([await response.blob()], path.slice(path.lastIndexOf("/") + 1));
    }),
  );
}
