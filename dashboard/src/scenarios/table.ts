import { city } from "../city/scenario";
import { quiz } from "../lab/scenario";
import { build, life } from "./coding";
import type { Scenario } from "./scenario";

/** By the kernel's name for each. */
export const SCENARIOS: Record<string, Scenario> = { build, life, quiz, city };

export const scenarioOf = (colony: { scenario: string }): Scenario => SCENARIOS[colony.scenario] ?? build;
