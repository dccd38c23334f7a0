import type { Scenario } from "../panels/scenario";
import { city } from "./city/scenario";
import { build, life } from "./coding/scenario";
import { quiz } from "./quiz/scenario";

/** Every scenario, by the kernel's name for it. */
export const SCENARIOS: Record<string, Scenario> = { build, life, quiz, city };

export const scenarioOf = (colony: { scenario: string }): Scenario => SCENARIOS[colony.scenario] ?? build;
