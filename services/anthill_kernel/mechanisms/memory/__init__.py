"""Memory: a colony's episodes and facts, and the skills that are shared between colonies."""
