const FIRST_HOUR = 7;
export const TICKS_AN_HOUR = 4;
export const TICKS_A_DAY = 24 * TICKS_AN_HOUR;

export const timeOfDay = (hour: number): string =>
  [hour, (hour % 1) * 60].map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");

const hoursAt = (tick: number) => FIRST_HOUR + tick / TICKS_AN_HOUR;
export const dayAt = (tick: number): number => Math.floor(hoursAt(tick) / 24) + 1;
export const when = (tick: number): string => `Day ${dayAt(tick)}, ${timeOfDay(hoursAt(tick) % 24)}`;
