import type { Spend } from "./types";

export const number = new Intl.NumberFormat("en").format;
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;

export const percent = (share: number | null | undefined): string =>
  share == null ? "–" : `${Math.round(share * 100)}%`;

export const count = (amount: number, noun: string): string => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** In cents, or as finely as a small sum needs. */
export const dollars = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  maximumSignificantDigits: 2,
  maximumFractionDigits: 2,
  roundingPriority: "morePrecision",
}).format;

/** An unknown price is not zero. */
export function price({ usd, unpriced_tokens }: Spend): string {
  if (!unpriced_tokens) return dollars(usd);
  return usd ? `${dollars(usd)}+` : "no price";
}

export function clock(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (part: number) => String(part).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

export const date = (ts: number): string =>
  new Date(ts * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A name from the API, as words: `budget_exhausted` is "Budget exhausted". */
export const words = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
