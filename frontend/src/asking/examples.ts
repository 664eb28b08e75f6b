import { refusal, unreachable } from "../api/errors";

const URLS = import.meta.glob<string>("../../../examples/*.pdf", {
  query: "?url",
  import: "default",
  eager: true,
});

export const EXAMPLE_COUNT = Object.keys(URLS).length;

export const EXAMPLE_QUESTIONS = [
  "can you tell me from my italy-111 document what i need to change for it to work in australia",
  "tell me more about the italy document i have",
  "What is the warranty on the rice cooker?",
];

export function exampleFiles(): Promise<File[]> {
  return Promise.all(
    Object.entries(URLS).map(async ([path, url]) => {
      const response = await fetch(url).catch(() => Promise.reject(unreachable()));
      if (!response.ok) throw refusal(response.status, null);
      return new File([await response.blob()], path.slice(path.lastIndexOf("/") + 1));
    }),
  );
}
