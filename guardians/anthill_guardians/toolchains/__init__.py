"""Makes a toolchain usable in a job's tree."""
