const COLOURS = new Map([
  ["coder", "#e0703a"],
  ["tester", "#45b8e0"],
  ["manager", "#f2c94c"],
  ["architect", "#b493f5"],
  ["reviewer", "#f27fae"],
  ["researcher", "#4fd1b0"],
]);

export const casteColour = (caste: string): string => COLOURS.get(caste) ?? "#d9cfc0";
