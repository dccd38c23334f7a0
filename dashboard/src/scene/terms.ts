/** How the views that scenarios share differ between them. It is apart from `table.ts`, which imports those views. */

import type { Ant, Scene } from "./types";

interface Terms {
  /** Regret is the share of these. */
  regretted: string;
  /** What the mound is made of. */
  merged: string;
  /** Why a task is solved. */
  solved: string;
  /** Its work is done in projects, which are colonies of their own. */
  hasProjects: boolean;
  /** Its ants keep lessons, whether or not memory is switched on. */
  keepsLessons: boolean;
  /** In place of the reasons that the board gives. */
  whyIdle?: (ant: Ant, scene: Scene) => string;
}

const USUAL: Terms = {
  regretted: "the tests that failed at the start which still fail",
  merged: "merge",
  solved: "Its tests pass.",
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
