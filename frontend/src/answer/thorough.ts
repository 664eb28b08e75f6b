const ADVICE = / ?[^.]*`thorough(?:: true)?`.*$/;

/** Whether the server says that asking with `thorough` would cover more. */
export const advisesThorough = (text: string) => text.includes("`thorough");

/** That advice is worded for the API. The page has a button in its place. */
export const withoutThoroughAdvice = (text: string) =>
  advisesThorough(text) ? text.replace(ADVICE, "") : text;
