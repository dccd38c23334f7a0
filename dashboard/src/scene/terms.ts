/** Wording and behaviour of the shared views that differ between scenarios. */

import type { Ant, Scene } from "./types";

interface Terms {
  /** What regret is the share of. */
  regretted: string;
  /** What the mound is made of. */
  merged: string;
  /** Why a task is solved. */
  solved: string;
  /** Its work is done in projects, which are colonies of their own. */
  hasProjects: boolean;
  /** Its ants keep lessons, whether or not memory is switched on. */
  keepsLessons: boolean;
  /** Replaces the default explanation of an idle ant. */
  whyIdle?: (ant: Ant, scene: Scene) => string;
}

const USUAL: Terms = {
  regretted: "the tests that failed at the start which still fail",
  merged: "merge",
  solved: "Its work is done.",
  hasProjects: false,
  keepsLessons: false,
};

const TERMS: Record<string, Terms> = {
  life: {
    regretted: "projects that failed",
    merged: "project",
    solved: "Its ant has made a proposal.",
    hasProjects: true,
    keepsLessons: true,
    whyIdle: (ant, { tasks }) =>
      [...tasks.values()].some((task) => task.state === "open" && task.holder === ant.id)
        ? "It waits for a model slot, to make its next proposal."
        : "It is resting before its next proposal.",
  },
};

export const termsOf = (colony: { scenario: string }): Terms => TERMS[colony.scenario] ?? USUAL;
